#include "stack_ends.h"

#include "engine/math/weights.h"
#include "pile.h"

/* Folds by so many variables share a GPU's launch. */
enum { STEP_BITS = MAX_INTERPRETED_ROUNDS };

/* A tree's nodes, as a column of numerators and one of denominators. */
typedef struct tree_end {
    column_set nodes;
    unsigned variables;         /* of the rows, that are left */
    const element *coordinates; /* of those, but for the lowest */
    const element *lowest;      /* at first the child's, which is the point's first coordinate */
    element *result;
    element weights[1 << STEP_BITS];
} tree_end;

cubesum_status stack_ends_open(stack_ends *self, arena *memory, const tree_set *trees, cubesum_error *error) {
    size_t count = trees->plan->forest->tree_count;
    *self = (stack_ends){trees, .own = ARENA_ARRAY(memory, tree_end, count)};
    ARENA_TRY(self->passes, memory, count, error);
    return CUBESUM_OK;
}

static tree_end start_tree(const tree_set *trees, const tree_plan *tree, const element *point,
                           element *result) {
    const gkr_plan *plan = trees->plan;
    const table_schedule *apart = tree->layers[tree->depth].split;
    unsigned round = apart ? apart->end->bound : 0, variables = tree->leaves.variables - round;
    size_t number = pile_at_round(plan, tree->depth, round);
    fraction_store pile = pile_start(trees, tree->depth, number);
    uint64_t first_node = number ? 2 * pile_tables(plan, tree->depth)[number].steps->input.map.first
                                 : pile_of_layer(plan, tree->depth).map.first;
    const element *first = pile.first + ((tree->first_column << variables) - first_node);
    return (tree_end){folded_columns(first, pile.rows, FRACTION_VALUES), variables, point + round, point,
                      .result = result};
}

/* A fold that is not the last takes its place from `scratch`. */
static table_pass fold_tree(const tree_set *trees, tree_end *end, uint32_t columns, element **scratch) {
    unsigned bits = min_u32(end->variables, STEP_BITS);
    element challenges[STEP_BITS];
    for (unsigned i = 0; i < bits; i++)
        challenges[i] = i == 0 ? *end->lowest : end->coordinates[i];
    weights_of_fold(trees->plan->forest->field, end->weights, CUBESUM_LOW, challenges, bits);
    uint64_t rows = (uint64_t)columns << (end->variables - bits);
    table_pass pass = {.columns = end->nodes,
                       .fold = {rows << bits, rows, power_of_two(bits), 1, bits},
                       .weights = end->weights,
                       .out = bits == end->variables ? end->result : *scratch,
                       .out_pitch = rows,
                       .look = {rows, rows, 1, 1, 0},
                       .saw_bad_word = trees_unread_flag(trees)};
    end->variables -= bits;
    end->coordinates += bits;
    end->lowest = end->coordinates;
    end->nodes = folded_columns(pass.out, rows, FRACTION_VALUES);
    *scratch += end->variables > 0 ? FRACTION_VALUES * rows : 0;
    return pass;
}

cubesum_status stack_ends_find(const stack_ends *self, const element *point, cubesum_error *error) {
    const tree_set *trees = self->trees;
    const gkr_plan *plan = trees->plan;
    backend *main = trees->context->main;
    SCOPED(activity_end) activity_span span = activity_begin(trees->context, ACTIVITY_GKR);
    result_buffer riders = trees_riders(trees);
    element *result = (element *)riders.words;
    element *scratch = (element *)(trees->memory[ON_DEVICE] + plan->piles[plan->forest->depth].scratch_at);
    for (size_t i = 0; i < plan->forest->tree_count; i++) {
        self->own[i] = start_tree(trees, &plan->trees[i], point, result);
        result += FRACTION_VALUES * (size_t)plan->trees[i].columns;
    }
    for (bool is_first = true;; is_first = false) {
        size_t count = 0;
        for (size_t i = 0; i < plan->forest->tree_count; i++)
            if (is_first || self->own[i].variables > 0)
                self->passes[count++] = fold_tree(trees, &self->own[i], plan->trees[i].columns, &scratch);
        if (count == 0)
            return context_take(trees->context, riders.totals, riders.words, plan->rider_words, error);
        backend_kernels(main, plan->forest->field)->run_passes(main, self->passes, count);
    }
}
