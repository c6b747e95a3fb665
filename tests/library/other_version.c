/* A rank that runs another version of the library is refused. Its agreement is compiled here a second time.
 */
#include "tests/support/team.h"

#undef CUBESUM_VERSION
#define CUBESUM_VERSION "0.0.1"
#define comm_solo old_comm_solo
#define comm_share_outcome old_comm_share_outcome
#define cubesum_comm_agree old_comm_agree
#define cubesum_comm_destroy old_comm_destroy
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#include "comm/comm.c" // NOLINT(bugprone-suspicious-include)

static cubesum_status agree(cubesum_context *context, void *old_rank, cubesum_error *error) {
    return rank_of(context) == *(int *)old_rank ? old_comm_share_outcome(context->comm, CUBESUM_OK, 0, error)
                                                : comm_agree(context->comm, CUBESUM_OK, 0, error);
}

static void ranks_of_two_versions_all_refuse(void **state) {
    (void)state;
    team *three = team_create(3);
    for (int old_rank = 0; old_rank < 3; old_rank++)
        EXPECT_ERROR(team_run(three, agree, &old_rank), CUBESUM_INVALID, "version");
    EXPECT_OK(team_run(three, agree, &(int){-1}));
    team_destroy(three);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_of_two_versions_all_refuse)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
