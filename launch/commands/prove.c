#include "claims.h"
#include "commands.h"
#include "engine/prover/prover.h"
#include "launch/read/compare.h"

typedef struct proving {
    rank_usage usage;
    prover_times times;
    double soundness_bits;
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
    const cubesum_value *sum = self->proof->sums;
    json_t *tables = json_array(), *sums = json_array();
    for (const file_table *table = self->input.tables; table < self->input.tables + self->input.table_count;
         table++) {
        json_array_append_new(tables,
                              json_pack("{sssI}", "name", table->name, "rows", (json_int_t)table->height));
        for (size_t i = 0; i < table->sum_count; i++)
            json_array_append_new(sums, json_pack("{ssso}", "table", table->name, "sum",
                                                  output_value(self->input.field, sum++)));
    }
    return json_pack("{sosososfsssssisisososo}", "tables", tables, "sums", sums, "modulus",
                     json_sprintf("%" PRIu64, self->input.field->modulus), "soundness_bits",
                     run->soundness_bits, "backend", output_backend(self->info->backend), "comm",
                     self->info->comm, "ranks", self->info->ranks, "threads", self->info->threads, "usage",
                     usage_to_json(run->usage), "timings_ms", timings_as_json(self, run), "phases_ms",
                     activities_to_json(&run->times.proving));
}

static void report_as_text(const job *self, const proving *run) {
    claims_print(&self->input, self->proof, run->soundness_bits);
    printf("wrote %s: %zu bytes, from %d %s rank%s in %.0f ms\n", printable_from(self->output.name).text,
           self->proof->byte_count, self->info->ranks, output_backend(self->info->backend),
           self->info->ranks == 1 ? "" : "s", milliseconds_now() - self->started);
}

static cubesum_status prove(job *self, proving *run, cubesum_error *error) {
    const char *path = self->options.output;
    CUBESUM_TRY(claims_read(self, &run->soundness_bits, error));
    if (self->rank == 0 && statement_file_uses(&self->input, path))
        return BAD_INPUT(error, "%s: is an input of this statement; the proof needs another name", path);
    if (self->rank == 0)
        CUBESUM_TRY(staged_file_plan(&self->output, path, error));
    run->read = milliseconds_now();
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(compare_sources(self->comm, &self->input, self->info->threads, error));
    run->opened = milliseconds_now();
    context_take_usage(self->context);
    cubesum_status status = prover_prove(self->context, &self->proof, &run->times, self->input.statement,
                                         &self->input.data, error);
    run->usage = context_take_usage(self->context);
    status = compare_after_work(self->comm, &self->input, status, error);
    CUBESUM_TRY(claims_blame_statement(&self->input, status, error));
    statement_file_close_tables(&self->input);
    /* The file comes last, when nothing but itself can still fail. */
    CUBESUM_TRY(job_leave(self, CUBESUM_OK, error));
    if (self->rank != 0)
        return CUBESUM_OK;
    CUBESUM_TRY(staged_file_write(&self->output, self->proof->bytes, self->proof->byte_count, error));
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
