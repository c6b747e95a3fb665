#include "team.h"

#include <stdlib.h>

static void take_turn(team *self) {
    if (self->takes_turns)
        pthread_mutex_lock(&self->turn);
}

static void end_turn(team *self) {
    if (self->takes_turns)
        pthread_mutex_unlock(&self->turn);
}

static cubesum_status sum(cubesum_comm *comm, uint64_t *words, size_t count, cubesum_error *error) {
    (void)error;
    member *self = (member *)comm;
    uint64_t *totals = zeroed(count, sizeof *totals);
    self->offered = words;
    end_turn(self->team);
    pthread_barrier_wait(&self->team->barrier);
    for (int rank = 0; rank < comm->ranks; rank++)
        for (size_t i = 0; i < count; i++)
            totals[i] += self->team->members[rank].offered[i];
    pthread_barrier_wait(&self->team->barrier);
    take_turn(self->team);
    memcpy(words, totals, count * sizeof *words);
    free(totals);
    return CUBESUM_OK;
}

static cubesum_status exchange(cubesum_comm *comm, const parcel *parcels, cubesum_error *error) {
    (void)error;
    member *self = (member *)comm;
    self->parcels = parcels;
    end_turn(self->team);
    pthread_barrier_wait(&self->team->barrier);
    for (int rank = 0; rank < comm->ranks; rank++) {
        const parcel *offered = &self->team->members[rank].parcels[comm->rank];
        if (offered->sent_bytes > 0)
            memcpy(parcels[rank].received, offered->sent, offered->sent_bytes);
    }
    pthread_barrier_wait(&self->team->barrier);
    take_turn(self->team);
    return CUBESUM_OK;
}

team *team_create(int ranks) {
    team *self = zeroed(1, sizeof *self);
    self->ranks = ranks;
    self->takes_turns = getenv("CUBESUM_TEST_IN_TURN") != NULL;
    pthread_mutex_init(&self->turn, NULL);
    pthread_barrier_init(&self->barrier, NULL, (unsigned)ranks);
    for (int rank = 0; rank < ranks; rank++) {
        member *one = &self->members[rank];
        one->comm = (cubesum_comm){.name = "threads",
                                   .rank = rank,
                                   .ranks = ranks,
                                   .backend = test_backend,
                                   .sum = sum,
                                   .exchange = exchange};
        one->team = self;
        one->context =
            test_context((cubesum_context_options){.comm = &one->comm, .threads = ranks == 1 ? 3 : 1});
    }
    return self;
}

void team_destroy(team *self) {
    for (int rank = 0; rank < self->ranks; rank++)
        cubesum_context_destroy(self->members[rank].context);
    pthread_barrier_destroy(&self->barrier);
    pthread_mutex_destroy(&self->turn);
    free(self);
}

void team_tune(team *self, tuning overrides) {
    for (int rank = 0; rank < self->ranks; rank++)
        self->members[rank].context->tuning = overrides;
}

void team_limit(team *self, size_t memory_limit) {
    for (int rank = 0; rank < self->ranks; rank++)
        self->members[rank].context->memory_limit = memory_limit;
}

static team *shared_teams[MAX_TEAM + 1];

team *shared_team(int ranks) {
    if (!shared_teams[ranks])
        shared_teams[ranks] = team_create(ranks);
    return shared_teams[ranks];
}

int destroy_shared_teams(void **state) {
    (void)state;
    for (int ranks = 1; ranks <= MAX_TEAM; ranks++)
        if (shared_teams[ranks])
            team_destroy(shared_teams[ranks]);
    return 0;
}

static bool differs_from_earlier_ones(tuning forced) {
    bool can_use_tensor_cores = is_on_gpu() && !forced.avoids_tuned_kernels;
    if (forced.avoids_tensor_cores)
        return can_use_tensor_cores && forced.rounds_per_pass == 0;
    return can_use_tensor_cores || forced.rounds_per_pass <= MAX_INTERPRETED_ROUNDS;
}

size_t list_tunings(tuning all[MAX_TUNINGS]) {
    size_t count = 0;
    for (unsigned i = 0; i < MAX_TUNINGS; i++) {
        tuning forced = {.rounds_per_pass = i >> 3,
                         .avoids_tuned_kernels = i & 1,
                         .avoids_host_tail = i & 2,
                         .avoids_tensor_cores = i & 4};
        if (differs_from_earlier_ones(forced))
            all[count++] = forced;
    }
    return count;
}

tuning random_tuning(void) {
    return (tuning){.rounds_per_pass = (unsigned)random_below(MAX_PASS_ROUNDS + 1),
                    .avoids_tuned_kernels = !random_below(4),
                    .avoids_host_tail = random_below(2),
                    .avoids_tensor_cores = !random_below(4),
                    .drops_layers = random_below(2),
                    .streamed_folds = random_below(3) ? 0 : 1 + (unsigned)random_below(8),
                    .chunk_bytes = (size_t)1 << (10 + random_below(10))};
}

static void *run_member(void *argument) {
    member *self = argument;
    self->error = (cubesum_error){0};
    take_turn(self->team);
    self->status = self->team->work(self->context, self->team->argument, &self->error);
    end_turn(self->team);
    return NULL;
}

cubesum_status team_run(team *self, rank_work work, void *argument) {
    pthread_t threads[MAX_TEAM] = {0};
    int ranks = self->ranks;
    self->work = work;
    self->argument = argument;
    for (int rank = 1; rank < ranks; rank++)
        assert_int_equal(pthread_create(&threads[rank], NULL, run_member, &self->members[rank]), 0);
    run_member(&self->members[0]);
    for (int rank = 1; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
    for (int rank = 1; rank < ranks; rank++) {
        assert_string_equal(self->members[rank].error.message, self->members[0].error.message);
        assert_int_equal(self->members[rank].status, self->members[0].status);
    }
    test_error = self->members[0].error;
    return self->members[0].status;
}
