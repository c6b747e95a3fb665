#include "proving.h"

#include "commands.h"
#include "launch/job/progress.h"
#include "launch/read/compare.h"

cubesum_status proving_run(proving *run, cubesum_proof **proof, cubesum_comm *comm, cubesum_context *context,
                           stage_gate gate, const statement_file *input, cubesum_error *error) {
    context_take_usage(context);
    cubesum_status status =
        prover_prove(context, proof, &run->times, gate, input->statement, &input->data, error);
    run->usage = context_take_usage(context);
    return claims_after_work(comm, input, status, error);
}

static void log_stage(void *unused, stage next) {
    static const char *const steps[STAGES] = {"loading", "hashing", "proving", "checking"};
    (void)unused;
    progress_enter(steps[next]);
}

cubesum_status proving_run_split(proving *run, job *self, cubesum_error *error) {
    progress_enter("comparing the ranks' files");
    CUBESUM_TRY(compare_sources(self->comm, &self->input, self->info->threads, error));
    if (self->key)
        CUBESUM_TRY(
            compare_bytes(self->comm, self->options.key, self->key->digest, sizeof self->key->digest, error));
    run->compared = milliseconds_now();
    return proving_run(run, &self->proof, self->comm, self->context, (stage_gate){log_stage, NULL},
                       &self->input, error);
}

double proving_add_stages(json_t *timings, const proving *run) {
    double sum = 0;
    for (stage which = 0; which < STAGES; which++) {
        json_object_set_new(timings, stage_names[which], json_real(run->times.stage_ms[which]));
        sum += run->times.stage_ms[which];
    }
    return sum;
}

void proving_add_costs(json_t *report, const proving *run, json_t *timings) {
    json_object_update_new(report, json_pack("{sososo}", "usage", usage_to_json(run->usage), "timings_ms",
                                             timings, "phases_ms", activities_to_json(&run->times.proving)));
}
