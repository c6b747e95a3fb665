/* The all-to-all and the allgather among threads: directly, by sums, and as if the CPU's memory were a GPU's.
 */
#include "engine/runtime/exchange.h"
#include "tests/support/parcels.h"

typedef enum route { DIRECT = 0, BY_SUMS = 1, STAGED = 2, ROUTES = 4 } route;

typedef struct trial {
    route way;
    size_t longest;
} trial;

static cubesum_status exchange_by(cubesum_context *context, void *argument, cubesum_error *error) {
    trial *self = argument;
    backend *main = context->main, *host = context->host, other_host = *host;
    const backend_ops *own_ops = main->ops;
    backend_ops ops = *own_ops;
    if (self->way & STAGED) {
        ops.download = ops.upload;
        main->ops = &ops;
        context->host = &other_host;
    }
    if (self->way & BY_SUMS)
        context->comm->exchange = NULL;
    cubesum_status status = exchange_ragged_parcels(context, &self->longest, error);
    if (status == CUBESUM_OK && self->longest > 0)
        status = gather_blocks(context, &self->longest, error);
    main->ops = own_ops;
    context->host = host;
    return status;
}

static void expect_all_routes_to_work(int ranks, size_t longest) {
    for (route way = DIRECT; way < (is_on_gpu() ? STAGED : ROUTES); way++) {
        team *all = team_create(ranks);
        EXPECT_OK(team_run(all, exchange_by, &(trial){way, longest}));
        team_destroy(all);
    }
}

static void parcels_arrive_on_any_number_of_ranks(void **state) {
    (void)state;
    expect_all_routes_to_work(3, 0);
    for (int ranks = 2; ranks <= MAX_TEAM; ranks += ranks < 3 ? 1 : 5)
        expect_all_routes_to_work(ranks, 16 * (100 + random_below(10000)));
}

static void long_parcels_go_in_rounds(void **state) {
    (void)state;
    expect_all_routes_to_work(3, HOST_ROUND_BYTES + 16);
}

static cubesum_status expect_too_much(cubesum_context *context, void *unused, cubesum_error *error) {
    (void)unused;
    context_parcels(context)[1 - rank_of(context)].received_bytes = 32;
    return context_exchange(context, (exchange_bounds){16, 1}, error);
}

static void parcels_beyond_their_bounds_are_not_sent(void **state) {
    (void)state;
    team *all = team_create(2);
    EXPECT_ERROR(team_run(all, expect_too_much, NULL), CUBESUM_FAILED, "larger than its plan");
    team_destroy(all);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {cmocka_unit_test(parcels_arrive_on_any_number_of_ranks),
                                       cmocka_unit_test(long_parcels_go_in_rounds),
                                       cmocka_unit_test(parcels_beyond_their_bounds_are_not_sent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
