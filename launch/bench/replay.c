#include "replay.h"

#include "playback.h"
#include "subjects.h"

#include <math.h>
#include <stdlib.h>

enum { RUNS = 9 };

typedef struct replay {
    const bench_job *wanted;
    const subject *timed;
    tape recorded;
    size_t first, end; /* of the collectives that are timed; loading comes before them */
    bench_output checked;
    double *slowest_ms; /* for each stretch */
} replay;

static cubesum_status load_and_prove(bench_setup *job, replay *self, cubesum_error *error) {
    SCOPED(bench_output_free) bench_output of_other_rank = {0};
    bench_output *made = job->context->comm->rank == 0 ? &self->checked : &of_other_rank;
    CUBESUM_TRY(setup_open(job, self->wanted, self->timed->phases, error));
    self->first = tape_recorded_position(job->context);
    CUBESUM_TRY(self->timed->prove(job, made, error));
    self->end = tape_recorded_position(job->context);
    return self->timed->verify(job, made, error);
}

static cubesum_status record_rank(cubesum_context *context, void *self, cubesum_error *error) {
    SCOPED(setup_close) bench_setup job = {.context = context};
    return comm_agree(context->comm, load_and_prove(&job, self, error), 0, error);
}

static cubesum_status play_once(const replay *self, const bench_setup *job, playback *rank,
                                activity_times *parts, cubesum_error *error) {
    SCOPED(bench_output_free) bench_output made = {0};
    activity_take_times(job->context, 0);
    playback_seek(rank, self->first);
    double start = rank->mark;
    CUBESUM_TRY(self->timed->prove(job, &made, error));
    playback_stop(rank);
    *parts = activity_take_times(job->context, rank->mark - start);
    return bench_output_compare(&made, &self->checked, error);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double ms[RUNS]) {
    qsort(ms, RUNS, sizeof *ms, ascending);
    return ms[RUNS / 2];
}

/* Each stretch and each activity has its own median, or one rank's hiccup would count for the whole job. */
static cubesum_status time_rank(replay *self, bench_setup *job, playback *rank, replay_result *result,
                                cubesum_error *error) {
    replayed_rank *own = &result->by_rank[rank->comm.rank];
    activity_times parts;
    CUBESUM_TRY(setup_open(job, self->wanted, self->timed->phases, error));
    setup_await_code(job, &result->unprepared);
    context_take_usage(job->context);
    CUBESUM_TRY(play_once(self, job, rank, &parts, error));
    *own = (replayed_rank){.usage = context_take_usage(job->context)};
    rank->checks = false;
    double activities[ACTIVITIES][RUNS], (*stretches)[RUNS];
    ARENA_TRY(stretches, &job->memory, self->end + 1, error);
    for (unsigned run = 0; run < RUNS; run++) {
        CUBESUM_TRY(play_once(self, job, rank, &parts, error));
        for (size_t i = self->first; i <= self->end; i++)
            stretches[i][run] = rank->stretch_ms[i];
        for (activity kind = 0; kind < ACTIVITIES; kind++)
            activities[kind][run] = parts.ms[kind];
    }
    for (size_t i = self->first; i <= self->end; i++) {
        double ms = median(stretches[i]);
        own->ms += ms;
        self->slowest_ms[i] = fmax(self->slowest_ms[i], ms);
    }
    own->parts.ms[ACTIVITY_HOST] = own->ms;
    for (activity kind = 0; kind < ACTIVITY_HOST; kind++)
        own->parts.ms[ACTIVITY_HOST] -= own->parts.ms[kind] = median(activities[kind]);
    return CUBESUM_OK;
}

static cubesum_status replay_rank(replay *self, cubesum_context *context, replay_result *result, int number,
                                  cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    playback rank;
    context_free_spares(context); /* as a new process has none; another rank's would have to be mapped anew */
    CUBESUM_TRY(playback_open(&rank, &memory, context, &self->recorded, self->end, number, error));
    bench_setup job = {.context = context};
    cubesum_comm *alone = context->comm;
    cubesum_status status = context_join_ranks(context, &rank.comm, error);
    if (status == CUBESUM_OK)
        status = time_rank(self, &job, &rank, result, error);
    setup_close(&job);
    context_rejoin_ranks(context, alone);
    return status;
}

static uint64_t most_moved_bytes(const collective *each, int ranks) {
    uint64_t most = 0;
    for (int rank = 0; rank < ranks; rank++) {
        uint64_t received = 0;
        for (int peer = 0; each->kind == EXCHANGE && peer < ranks; peer++)
            received += collective_parcel(each, peer, rank).count;
        most = max_u64(most, max_u64(received, each->by_rank[rank].count));
    }
    return most;
}

static cubesum_status record_and_replay(replay *self, cubesum_context *context, replay_result *result,
                                        cubesum_error *error) {
    int ranks = self->recorded.ranks;
    CUBESUM_TRY(tape_record(&self->recorded, context, record_rank, self, error));
    ARENA_TRY(self->slowest_ms, &self->recorded.memory, self->end + 1, error);
    for (int rank = 0; rank < ranks; rank++)
        CUBESUM_TRY(replay_rank(self, context, result, rank, error));
    for (size_t i = self->first; i <= self->end; i++)
        result->ms += self->slowest_ms[i];
    for (size_t i = self->first; i < self->end; i++)
        count_collective(&result->moved, ranks,
                         most_moved_bytes(&self->recorded.items[i], ranks) / sizeof(uint64_t));
    for (replayed_rank *each = result->by_rank; each < result->by_rank + ranks; each++)
        each->parts.ms[ACTIVITY_WAITING] = result->ms - each->ms;
    return CUBESUM_OK;
}

cubesum_status replay_run(cubesum_context *context, replay_result *result, const bench_job *wanted, int ranks,
                          cubesum_error *error) {
    replay self = {wanted, bench_subject_of(wanted->subject), .recorded.ranks = ranks};
    *result = (replay_result){.runs = RUNS, .by_rank = result->by_rank};
    cubesum_status status = record_and_replay(&self, context, result, error);
    bench_output_free(&self.checked);
    arena_free(&self.recorded.memory);
    return status;
}
