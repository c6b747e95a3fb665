/* The passes that are planned for each shape. Planning needs no GPU, as a machine is a plain value. */
#include "engine/logup/gkr_planning.h"
#include "engine/sumcheck/session_plan.h"
#include "tests/support/pair.h"

#include <stdlib.h>

typedef struct planned {
    char passes[2 * CUBESUM_MAX_VARIABLES]; /* each one's rounds, and a ' if it folds without keeping that */
    double workspace;                       /* over the input */
} planned;

typedef enum cards { ALL_NEW, ONE_OLD } cards;

static planned plan(cubesum_field field, const char *types, const char *summand, bool has_eq,
                    cards ranks_have) {
    cubesum_context *context = test_context((cubesum_context_options){0});
    context->main->has_tensor_cores = true;
    context->comm->has_old_gpu = ranks_have == ONE_OLD;
    arena memory = {0};
    planner for_rank = {&memory, .machine = context_machine(context)};
    for_rank.machine.memory_limit = SIZE_MAX;
    pair job = pair_create(field, CUBESUM_LOW, 1 << 28, types, summand);
    trace rows = {job.program->field, .shard = machine_shard(&for_rank.machine, job.order, job.height, 28)};
    claim_plan claim = {job.program, .has_eq = has_eq};
    table_plan table = {.claims = &claim, .claim_count = 1};
    session_plan session = {&table, .table_count = 1};
    EXPECT_OK(trace_describe(&rows, &for_rank, job.sources, 0, 2, &test_error));
    EXPECT_OK(view_for_program(&table.view, &for_rank, &rows, job.program, &test_error));
    EXPECT_OK(session_plan_make(&session, &for_rank, &test_error));
    planned found = {.workspace = (double)session.reading.block_bytes / (double)rows.copy_bytes};
    char *letter = found.passes;
    for (const step *next = table.schedule->steps; next < table.schedule->steps + 4; next++) {
        *letter++ = (char)('0' + next->rounds);
        if (next->fold == FOLD_RECOMPUTED && next->fold_bits > 0)
            *letter++ = '\'';
    }
    arena_free(&memory);
    pair_destroy(&job);
    cubesum_context_destroy(context);
    return found;
}

static void rounds_follow_the_shape(void **state) {
    (void)state;

    static const struct {
        const char *types, *summand;
        cubesum_field field;
        bool has_eq;
        const char *first_passes;
    } cases[] = {
        {"ee", "a * b", CUBESUM_KOALABEAR, false, "3333"},
        {"be", "a * b", CUBESUM_BABYBEAR, false, "3333"},
        {"bb", "a * b", CUBESUM_KOALABEAR, false, "5333"},
        {"bb", "a * b", CUBESUM_GOLDILOCKS, false, "4333"},
        {"bb", "(a + b) * (a - 3 * b) + 1", CUBESUM_KOALABEAR, false, "5333"},
        {"ee", "a * b", CUBESUM_KOALABEAR, true, "2222"},
        {"bb", "a * a - b", CUBESUM_KOALABEAR, true, "22'22"},
        {"bb", "a * a * b", CUBESUM_KOALABEAR, false, "11'1'1"},
        {"bb", "(a + b)^5", CUBESUM_KOALABEAR, false, "2111"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        planned found = plan(cases[i].field, cases[i].types, cases[i].summand, cases[i].has_eq, ALL_NEW);
        assert_string_equal(found.passes, cases[i].first_passes);
    }
}

static void one_old_card_keeps_all_ranks_on_ordinary_cores(void **state) {
    (void)state;
    planned found = plan(CUBESUM_KOALABEAR, "ee", "a * b", false, ONE_OLD);
    assert_string_equal(found.passes, "2222");
}

static void a_product_needs_little_workspace(void **state) {
    (void)state;
    FOR_EACH_FIELD(field)
        assert_true(plan(field, "ee", "a * b", false, ALL_NEW).workspace < 0.15);
    assert_true(plan(CUBESUM_KOALABEAR, "bb", "a * b", false, ALL_NEW).workspace < 0.15);
}

/* Trees like a segment's: a few tall ones, many middling ones, and some that are short and wide. */
static cost cost_of_trees(int ranks, int rank, uint64_t scale) {
    enum { TREES = 24 };

    cubesum_tree trees[TREES];
    for (unsigned i = 0; i < TREES; i++)
        trees[i] = i % 6 == 5 ? (cubesum_tree){sizeof *trees, 512 * scale, .columns = 500}
                              : (cubesum_tree){sizeof *trees, (1 << 22 >> i / 2) * scale, .columns = 17};
    cubesum_gkr_config config = {sizeof config, CUBESUM_BABYBEAR, CUBESUM_LOW, trees, .tree_count = TREES};
    SCOPED(arena_free) arena memory = {0};
    planner total = {
        &memory,
        .machine = {.is_gpu = true, .has_tensor_cores = true, .rank = rank, .ranks = ranks, .slabs = 16}};
    forest shapes;
    EXPECT_OK(forest_read(&shapes, &memory, &config, &test_error));
    gkr_plan made = {&shapes, .trees = ARENA_ARRAY(&memory, tree_plan, TREES)};
    for (unsigned i = 0; i < TREES; i++)
        made.trees[i].leaves =
            machine_shard(&total.machine, CUBESUM_LOW, trees[i].height, shapes.trees[i].row_variables);
    EXPECT_OK(gkr_plan_make(&made, &total, &test_error));
    gkr_plan_add_cost(&total, &made);
    assert_int_equal(made.bytes[ON_HOST], 0);
    return total.cost;
}

/* At the larger scale the wide trees are split too, and are gathered ahead of the others. */
static void the_small_end_of_many_trees_takes_no_traffic(void **state) {
    (void)state;
    for (uint64_t scale = 1; scale <= 8; scale *= 8) {
        cost alone = cost_of_trees(1, 0, scale), eight = cost_of_trees(8, 0, scale);
        cost last_of_eight = cost_of_trees(8, 7, scale), many = cost_of_trees(64, 0, scale);
        assert_memory_equal(&eight.sent, &last_of_eight.sent, sizeof eight.sent);
        assert_in_range(eight.sent.collectives, 1, scale == 1 ? 52 : 80);
        assert_in_range(eight.sent.bytes, 1, (scale == 1 ? 30 : 60) << 20);
        assert_in_range(many.sent.collectives, 1, scale == 1 ? 52 : 80);
        assert_true(many.work[WORK_MESSAGES] == alone.work[WORK_MESSAGES]);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_follow_the_shape),
        cmocka_unit_test(one_old_card_keeps_all_ranks_on_ordinary_cores),
        cmocka_unit_test(a_product_needs_little_workspace),
        cmocka_unit_test(the_small_end_of_many_trees_takes_no_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
