/* A plan is what then happens, and a rank's part falls with their number. */
#include "engine/prover/phases.h"
#include "engine/prover/residence.h"
#include "tests/support/ragged.h"

#include <math.h>

static rank_usage largest_usage(const ragged *job, int ranks) {
    rank_usage most = job->ranks->usage;
    for (int rank = 1; rank < ranks; rank++) {
        rank_usage own = job->ranks[rank].usage;
        assert_int_equal(own.collectives, most.collectives);
        most.collective_bytes = max_u64(most.collective_bytes, own.collective_bytes);
        most.memory_bytes = max_u64(most.memory_bytes, own.memory_bytes);
    }
    return most;
}

static void collectives_are_exact_and_memory_is_close(void **state) {
    (void)state;
    for (unsigned i = 0; i < 48; i++) {
        unsigned claims = (1 + i % WITH_EVERYTHING) | (random_below(2) ? WITH_SKIP : 0);
        ragged *job = ragged_create(ragged_case(i, claims, (uint64_t)2 << random_below(14)));
        team *all = shared_team(1 + (int)random_below(MAX_TEAM));
        team_tune(all, i % 4 ? (tuning){0} : random_tuning());
        team_limit(all, SIZE_MAX);
        if (i % 4 == 1)
            team_limit(all, ragged_plan(job, all).least_memory_bytes * 5 / 4);
        rank_usage planned = ragged_plan(job, all).total.usage;
        EXPECT_OK(team_run(all, ragged_prove, job));
        rank_usage used = largest_usage(job, all->ranks);
        assert_int_equal(planned.collectives, used.collectives);
        assert_int_equal(planned.collective_bytes, used.collective_bytes);
        assert_in_range(planned.memory_bytes, used.memory_bytes * 95 / 100, used.memory_bytes);
        ragged_destroy(job);
    }
}

static size_t least_to_verify(ragged *job, const cubesum_context *context) {
    arena memory = {0};
    planner here = {&memory, .machine = context_machine(context)};
    proof_inputs inputs;
    size_t least;
    EXPECT_OK(inputs_read(&inputs, &here, job->statement, ragged_data(job, context), &test_error));
    EXPECT_OK(
        residence_least_memory(&least, (proof_job){&inputs, phases_of_verifying}, here.machine, &test_error));
    arena_free(&memory);
    return least;
}

/* Its pass over the counts is planned too, so it is refused at the start or not at all. */
static void a_verifier_keeps_to_the_least_memory_that_it_plans(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++) {
        ragged *job = ragged_create(ragged_case(i, WITH_EVERYTHING | (i % 4 < 2 ? WITH_SKIP : 0), 5000));
        team *all = shared_team(i % 3 ? 3 : 1);
        team_tune(all, (tuning){0});
        size_t least = least_to_verify(job, all->members->context);
        team_limit(all, least);
        EXPECT_OK(team_run(all, ragged_verify, job));
        team_limit(all, least - 1);
        EXPECT_ERROR(team_run(all, ragged_verify, job), CUBESUM_FAILED, "needs at least");
        for (int rank = 0; rank < all->ranks; rank++)
            assert_int_equal(job->ranks[rank].readers->calls, 0);
        ragged_destroy(job);
    }
}

enum { ALIKE_TABLES = 64, ALIKE_COLUMNS = 16 };

static cubesum_statement *alike_tables(uint64_t height) {
    cubesum_statement *statement;
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_KOALABEAR, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_set_skip(statement, 4, &test_error));
    for (unsigned i = 0; i < ALIKE_TABLES; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%u", i);
        cubesum_builder *builder;
        cubesum_table_spec table = {.size = sizeof table, .name = name, .height = height};
        EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
        for (unsigned k = 0; k < ALIKE_COLUMNS; k++) {
            cubesum_expr own = cubesum_expr_column(builder, NULL, CUBESUM_BASE);
            cubesum_expr cube = cubesum_expr_pow(builder, own, 3), next = cubesum_expr_next(builder, own);
            EXPECT_OK(
                cubesum_statement_add_zero(statement, cubesum_expr_sub(builder, cube, next), &test_error));
        }
    }
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    return statement;
}

/* A table that is loaded may no longer be worth streaming, and then keeps more than it did. */
static void every_limit_above_the_least_will_do(void **state) {
    (void)state;
    cubesum_source sources[ALIKE_TABLES];
    for (unsigned i = 0; i < ALIKE_TABLES; i++)
        sources[i] =
            (cubesum_source){.size = sizeof *sources, .origin = CUBESUM_RANDOM, .columns = ALIKE_COLUMNS};
    cubesum_data data = {.size = sizeof data, .sources = sources, .source_count = ALIKE_TABLES};
    for (unsigned i = 0; i < 16; i++) {
        cubesum_statement *statement = alike_tables((uint64_t)8 << i / 2);
        SCOPED(arena_free) arena memory = {0};
        SCOPED(proof_plan_close) proof_plan plan = {0};
        machine rank = {.is_gpu = i % 2, .threads = 2, .multiprocessors = 132, .ranks = 1};
        proof_inputs inputs;
        proof_job job = {&inputs, phases_of_proving};
        size_t least;
        EXPECT_OK(inputs_read(&inputs, &(planner){&memory, .machine = rank}, statement, &data, &test_error));
        EXPECT_OK(residence_least_memory(&least, job, rank, &test_error));
        for (rank.memory_limit = least; rank.memory_limit < 3 * least; rank.memory_limit += least / 32) {
            EXPECT_OK(residence_plan(&plan, job, rank, &test_error));
            assert_in_range(plan.peak_bytes, 0, rank.memory_limit);
        }
        cubesum_statement_destroy(statement);
    }
}

static struct {
    kernel_ops counting;
    backend_ops ops;
    const kernel_ops *real;
} meter;

static _Thread_local double cells_swept;

static void count_passes(backend *self, const table_pass *passes, size_t count) {
    for (size_t i = 0; i < count; i++)
        cells_swept += (double)passes[i].fold.rows * passes[i].columns.count;
    meter.real->run_passes(self, passes, count);
}

static void count_layer_pass(backend *self, const layer_pass *pass) {
    for (size_t i = 0; i < pass->job_count; i++)
        cells_swept += (double)pass->jobs[i].children.rows * pass->jobs[i].from.count;
    meter.real->run_layer_pass(self, pass);
}

static double cells_of_rank[MAX_TEAM];

static cubesum_status prove_and_count(cubesum_context *context, void *job, cubesum_error *error) {
    const backend_ops *real = context->main->ops;
    context->main->ops = &meter.ops;
    cells_swept = 0;
    cubesum_status status = ragged_prove(context, job, error);
    cells_of_rank[rank_of(context)] = cells_swept;
    context->main->ops = real;
    return status;
}

typedef struct burden {
    double memory, rows_read, cells_swept;
} burden;

static burden heaviest_burden(ragged *job, int ranks) {
    team *all = shared_team(ranks);
    meter.ops = *all->members->context->main->ops;
    meter.counting = *(meter.real = meter.ops.kernels[job->shape.field]);
    meter.counting.run_passes = count_passes;
    meter.counting.run_layer_pass = count_layer_pass;
    meter.ops.kernels[job->shape.field] = &meter.counting;
    /* A GPU would keep most of such short trees whole. */
    team_tune(all, (tuning){.avoids_host_tail = is_on_gpu() && job->shape.claims == WITH_LOOKUPS});
    team_limit(all, SIZE_MAX);
    EXPECT_OK(team_run(all, prove_and_count, job));
    burden most = {(double)largest_usage(job, ranks).memory_bytes, 0, 0};
    for (int rank = 0; rank < ranks; rank++) {
        const ragged_reader *readers = job->ranks[rank].readers;
        most.rows_read = fmax(most.rows_read, (double)(readers[0].rows + readers[1].rows + readers[2].rows));
        most.cells_swept = fmax(most.cells_swept, cells_of_rank[rank]);
    }
    return most;
}

/* Shards are up to a sixteenth over the mean, and at these heights the small ends still show. */
static void memory_and_work_fall_with_the_ranks(void **state) {
    (void)state;
    static const unsigned claims[] = {WITH_PRODUCTS, WITH_CONSTRAINTS, WITH_LOOKUPS};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        ragged *job =
            ragged_create((ragged_shape){CUBESUM_KOALABEAR, CUBESUM_LOW, claims[i], {120001, 120001, 33333}});
        burden alone = heaviest_burden(job, 1);
        for (int ranks = 2; ranks <= MAX_TEAM; ranks *= 2) {
            burden own = heaviest_burden(job, ranks);
            double part = 1.07 / ranks, on_every_rank = claims[i] == WITH_LOOKUPS ? 0.035 : 0.016;
            assert_true(own.rows_read <= part * alone.rows_read);
            assert_true(own.cells_swept <= (part + on_every_rank) * alone.cells_swept);
            assert_true(own.memory <= (part + on_every_rank) * alone.memory);
        }
        ragged_destroy(job);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collectives_are_exact_and_memory_is_close),
        cmocka_unit_test(a_verifier_keeps_to_the_least_memory_that_it_plans),
        cmocka_unit_test(every_limit_above_the_least_will_do),
        cmocka_unit_test(memory_and_work_fall_with_the_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
