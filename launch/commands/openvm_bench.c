#include "claims.h"
#include "launch/bench/openvm.h"
#include "openvm.h"
#include "trial.h"

static cubesum_status report(const job *self, const bench_result *result, cubesum_error *error) {
    json_auto_t *all = json_pack(
        "{sfsIsIsososs}", "ms", result->ms, "input_bytes", (json_int_t)result->input_bytes, "workspace_bytes",
        (json_int_t)result->workspace_bytes, "phases_ms", activities_to_json(&result->parts), "usage",
        usage_to_json(result->usage), "device", self->info->device_name);
    double waiting_ms = result->parts.ms[ACTIVITY_WAITING];
    CUBESUM_TRY(by_rank_gather(self->comm, all, result->ms - waiting_ms, waiting_ms, &result->usage, error));
    if (self->rank == 0 && self->options.json)
        output_print_json(with_machine(json_incref(all), self->info));
    else if (self->rank == 0)
        printf("%s on %d x %s: %.3f ms, the median of %u calls\nrank 0 has %.1f MiB of traces and %.1f MiB "
               "of workspace\n",
               printable_from(self->input.path).text, self->info->ranks, self->info->device_name, result->ms,
               result->runs, mebibytes(result->input_bytes), mebibytes(result->workspace_bytes));
    return CUBESUM_OK;
}

static cubesum_status measure(job *self, openvm_input *input, cubesum_error *error) {
    bench_result result;
    CUBESUM_TRY(openvm_input_open(input, self, error));
    cubesum_status status = openvm_bench_run(self->context, &result, &input->job, error);
    CUBESUM_TRY(claims_after_work(self->comm, &self->input, status, error));
    trial_tell_if_unprepared(self, &result.unprepared);
    return report(self, &result, error);
}

cubesum_status command_openvm_bench(job *self, cubesum_error *error) {
    openvm_input input = {0};
    cubesum_status status = measure(self, &input, error);
    openvm_input_close(&input);
    return status;
}
