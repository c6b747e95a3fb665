#include "commands.h"
#include "launch/job/by_rank.h"
#include "launch/read/proof_file.h"
#include "prove_many.h"
#include "proving.h"

typedef struct single_proof {
    proving run;
    double joined, read; /* when each step before loading ended */
    json_t *of_ranks;    /* the part of the report that all ranks give */
} single_proof;

/* The steps add up to the total. */
static json_t *timings_as_json(const job *self, const single_proof *made) {
    double now = milliseconds_now(), opened = made->run.compared;
    json_t *timings = json_pack("{sfsfsf}", "join", made->joined - self->started, "statement",
                                made->read - made->joined, "start", opened - made->read);
    double proved = opened + proving_add_stages(timings, &made->run);
    json_object_update_new(timings,
                           json_pack("{sfsf}", "finish", now - proved, "total", now - self->started));
    return timings;
}

static void report(const job *self, const single_proof *made) {
    proved_claims claims = proving_claims(&made->run, self->proof, &self->input);
    if (self->options.json) {
        json_t *all = with_machine(claims_as_json(&claims), self->info);
        json_object_set_new(all, "threads", json_integer(self->info->threads));
        proving_add_costs(all, &made->run, timings_as_json(self, made));
        json_object_update(all, made->of_ranks);
        output_print_json(all);
        return;
    }
    claims_print(&claims);
    printf("wrote %s: %zu bytes, from %d %s rank%s in %.0f ms\n", printable_from(self->output.name).text,
           self->proof->byte_count, self->info->ranks, output_backend(self->info->backend),
           self->info->ranks == 1 ? "" : "s", milliseconds_now() - self->started);
}

static cubesum_status prove(job *self, single_proof *made, cubesum_error *error) {
    CUBESUM_TRY(claims_read(self, &(double){0}, error)); /* a key changes the soundness */
    if (self->options.key)
        CUBESUM_TRY(proof_file_read_key(&self->key, self->options.key, error));
    self->input.data.key = self->key;
    CUBESUM_TRY(job_plan_output(self, error));
    made->read = milliseconds_now();
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(proving_run_split(&made->run, self, error));
    double waiting_ms = made->run.times.waited_ms + job_take_waited_ms(self);
    CUBESUM_TRY(by_rank_gather(self->comm, made->of_ranks, milliseconds_now() - made->joined - waiting_ms,
                               waiting_ms, &made->run.usage, error));
    CUBESUM_TRY(job_leave_and_write(self, self->proof->bytes, self->proof->byte_count, error));
    if (self->rank != 0)
        return CUBESUM_OK;
    report(self, made);
    return output_flush(error);
}

cubesum_status command_prove(job *self, cubesum_error *error) {
    if (options_have_many_proofs(&self->options))
        return prove_many(self, error);
    single_proof made = {.joined = milliseconds_now(), .of_ranks = json_object()};
    cubesum_status status = prove(self, &made, error);
    json_decref(made.of_ranks);
    return staged_file_finish(&self->output, status, error);
}
