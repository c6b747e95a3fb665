/* bench --replay-ranks. */
#include "launch/bench/replay.h"

#include "commands.h"
#include "trial.h"

#include <math.h>

static replayed_rank largest_figures(const replay_result *result, int ranks) {
    replayed_rank most = {0};
    for (const replayed_rank *each = result->by_rank; each < result->by_rank + ranks; each++) {
        most.usage = usage_largest(most.usage, each->usage);
        for (activity kind = 0; kind < ACTIVITIES; kind++)
            most.parts.ms[kind] = fmax(most.parts.ms[kind], each->parts.ms[kind]);
    }
    return most;
}

static json_t *rank_as_json(const replayed_rank *rank) {
    return json_pack("{sfsfsoso}", "work_ms", rank->ms, "waiting_ms", rank->parts.ms[ACTIVITY_WAITING],
                     "usage", usage_to_json(rank->usage), "phases_ms", activities_to_json(&rank->parts));
}

static json_t *as_json(const job *self, const replay_result *result, int ranks) {
    network assumed = self->options.network;
    replayed_rank most = largest_figures(result, ranks);
    json_t *report = json_pack("{sfsoso}", "ms", result->ms, "usage", usage_to_json(most.usage), "phases_ms",
                               activities_to_json(&most.parts));
    json_t *by_rank = json_array();
    for (int rank = 0; rank < ranks; rank++)
        json_array_append_new(by_rank, rank_as_json(&result->by_rank[rank]));
    json_object_update_new(
        report,
        json_pack("{sfsfsfsIsIsosbsssssssi}", "network_ms", network_ms(assumed, result->moved), "latency_us",
                  assumed.latency_us, "bandwidth_gb_per_s", assumed.gigabytes_per_second, "collectives",
                  (json_int_t)result->moved.collectives, "collective_bytes", (json_int_t)result->moved.bytes,
                  "by_rank", by_rank, "checked", true, "backend", output_backend(self->info->backend),
                  "device", self->info->device_name, "comm", "replay", "ranks", ranks));
    return report;
}

static void print_result(const job *self, const replay_result *result, int ranks) {
    network assumed = self->options.network;
    double on_network = network_ms(assumed, result->moved);
    printf("%s replayed as %d x %s: %.3f ms, from medians of %u checked runs of each rank\n",
           printable_from(self->options.operands[0]).text, ranks, self->info->device_name, result->ms,
           result->runs);
    printf("%" PRIu64 " collectives of %" PRIu64
           " bytes would add %.3f ms at %g us and %g GB/s: %.3f ms in all\n",
           result->moved.collectives, result->moved.bytes, on_network, assumed.latency_us,
           assumed.gigabytes_per_second, result->ms + on_network);
    printf("%4s %11s %11s %11s\n", "rank", "work ms", "waiting ms", "memory MiB");
    for (int rank = 0; rank < ranks; rank++) {
        const replayed_rank *each = &result->by_rank[rank];
        printf("%4d %11.3f %11.3f %11.1f\n", rank, each->ms, each->parts.ms[ACTIVITY_WAITING],
               mebibytes(each->usage.memory_bytes));
    }
}

cubesum_status command_replay(job *self, cubesum_error *error) {
    int ranks = (int)self->options.replayed_ranks;
    if (self->comm && self->comm->ranks > 1)
        return BAD_INPUT(error, "--replay-ranks is for one process, and this job has %d", self->comm->ranks);
    bench_job wanted;
    CUBESUM_TRY(trial_open(self, &wanted, self->options.vars.first, error));
    if (wanted.subject == BENCH_NTT)
        return BAD_INPUT(error, "ntt is not split over ranks, so there is nothing to replay");
    CUBESUM_TRY(job_open_context(self, error));
    replayed_rank by_rank[MAX_REPLAYED_RANKS];
    replay_result result = {.by_rank = by_rank};
    CUBESUM_TRY(replay_run(self->context, &result, &wanted, ranks, error));
    trial_tell_if_unprepared(self, &result.unprepared);
    if (self->options.json)
        output_print_json(as_json(self, &result, ranks));
    else
        print_result(self, &result, ranks);
    return CUBESUM_OK;
}
