/* Ranks as threads of one process, so that many rank counts can be tried quickly and under the sanitizers. */
#pragma once

#include "engine/runtime/context.h"
#include "support.h"

#include <pthread.h>

enum { MAX_TEAM = 8 };

typedef struct team team;

/* cmocka cannot fail off the main thread, so a rank's work returns its outcome. */
typedef cubesum_status (*rank_work)(cubesum_context *context, void *argument, cubesum_error *error);

typedef struct member {
    cubesum_comm comm;
    team *team;
    cubesum_context *context;
    const uint64_t *offered;
    const parcel *parcels;
    cubesum_status status;
    cubesum_error error;
} member;

struct team {
    int ranks;
    member members[MAX_TEAM];
    pthread_barrier_t barrier;
    /* compute-sanitizer's initcheck reports generated columns as unwritten when threads allocate and launch
     * at once, and not when they take turns. With CUBESUM_TEST_IN_TURN set, a rank holds this lock whenever
     * it is not waiting for the others. */
    pthread_mutex_t turn;
    bool takes_turns;
    rank_work work;
    void *argument;
};

team *team_create(int ranks);
void team_destroy(team *self);
void team_tune(team *self, tuning overrides);
void team_limit(team *self, size_t memory_limit);

/* One team of each size for a whole test program, made when it is first asked for. The program gives
 * destroy_shared_teams to cmocka as its teardown. */
team *shared_team(int ranks);
int destroy_shared_teams(void **state);

enum { MAX_TUNINGS = 8 * (MAX_PASS_ROUNDS + 1) };

/* Every rounds-per-pass setting, with and without tuned kernels, tensor cores and the host's tail, as far as
 * that makes a difference on the test's back end. Gives their number. */
size_t list_tunings(tuning all[MAX_TUNINGS]);
tuning random_tuning(void);

/* Checks that all ranks end alike, and gives their status, with the message in test_error. */
cubesum_status team_run(team *self, rank_work work, void *argument);

static inline int rank_of(const cubesum_context *context) { return cubesum_context_describe(context)->rank; }
