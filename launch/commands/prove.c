#include "claims.h"
#include "commands.h"
#include "engine/prover/prover.h"
#include "launch/read/compare.h"
#include "launch/read/proof_file.h"

typedef struct proving {
    rank_usage usage;
    prover_times times;
    proved_claims claims;
    double joined, read, opened; /* when each step before loading ended */
} proving;

/* The phases add up to the total. */
static json_t *timings_as_json(const job *self, const proving *run) {
    const double *ms = run->times.stage_ms;
    double now = milliseconds_now(),
           proved = run->opened + ms[STAGE_LOAD] + ms[STAGE_BIND] + ms[STAGE_PROVE] + ms[STAGE_CHECK];
    return json_pack("{sfsfsfsfsfsfsfsfsf}", "join", run->joined - self->started, "statement",
                     run->read - run->joined, "start", run->opened - run->read, "load", ms[STAGE_LOAD],
                     "bind", ms[STAGE_BIND], "prove", ms[STAGE_PROVE], "check", ms[STAGE_CHECK], "finish",
                     now - proved, "total", now - self->started);
}

static json_t *report_as_json(const job *self, const proving *run) {
    json_t *report = with_machine(claims_as_json(&run->claims), self->info);
    json_object_update_new(report,
                           json_pack("{sisososo}", "threads", self->info->threads, "usage",
                                     usage_to_json(run->usage), "timings_ms", timings_as_json(self, run),
                                     "phases_ms", activities_to_json(&run->times.proving)));
    return report;
}

static void report_as_text(const job *self, const proving *run) {
    claims_print(&run->claims);
    printf("wrote %s: %zu bytes, from %d %s rank%s in %.0f ms\n", printable_from(self->output.name).text,
           self->proof->byte_count, self->info->ranks, output_backend(self->info->backend),
           self->info->ranks == 1 ? "" : "s", milliseconds_now() - self->started);
}

static cubesum_status prove(job *self, proving *run, cubesum_error *error) {
    const char *key_path = self->options.key;
    CUBESUM_TRY(claims_read(self, &(double){0}, error)); /* a key changes the soundness */
    if (key_path)
        CUBESUM_TRY(proof_file_read_key(&self->key, key_path, error));
    self->input.data.key = self->key;
    CUBESUM_TRY(job_plan_output(self, error));
    run->read = milliseconds_now();
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(compare_sources(self->comm, &self->input, self->info->threads, error));
    if (key_path)
        CUBESUM_TRY(compare_bytes(self->comm, key_path, self->key->digest, sizeof self->key->digest, error));
    run->opened = milliseconds_now();
    context_take_usage(self->context);
    cubesum_status status = prover_prove(self->context, &self->proof, &run->times, (stage_gate){0},
                                         self->input.statement, &self->input.data, error);
    run->usage = context_take_usage(self->context);
    status = compare_after_work(self->comm, &self->input, status, error);
    CUBESUM_TRY(claims_blame_statement(&self->input, status, error));
    CUBESUM_TRY(job_leave_and_write(self, self->proof->bytes, self->proof->byte_count, error));
    if (self->rank != 0)
        return CUBESUM_OK;
    run->claims =
        (proved_claims){self->proof, self->input.tables, self->input.table_count, run->times.soundness_bits};
    if (self->options.json)
        output_print_json(report_as_json(self, run));
    else
        report_as_text(self, run);
    return output_flush(error);
}

cubesum_status command_prove(job *self, cubesum_error *error) {
    proving run = {.joined = milliseconds_now()};
    return staged_file_finish(&self->output, prove(self, &run, error), error);
}
