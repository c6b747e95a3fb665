/* The kernels pad with 0/1. So all denominators are divided by the padding's, d. A node that is h layers
 * above the leaves then lacks a factor of d^(2^h - 1) in its numerator, and of d^(2^h) in its denominator. */
#include "stack.h"

#include "engine/math/weights.h"
#include "lookup_gkr.h"
#include "stack_ends.h"

#include <stdlib.h>

typedef struct stack_order {
    const air_claim *claims;
    const trace *traces;
} stack_order;

static int by_falling_height(const void *a, const void *b, void *user) {
    const stack_order *self = user;
    return trace_compare_heights(&self->traces[self->claims[*(const size_t *)a].table],
                                 &self->traces[self->claims[*(const size_t *)b].table]);
}

uint64_t stack_leaf_count(const instance *claimed) {
    uint64_t count = 0;
    for (size_t i = 0; i < claimed->forest.tree_count; i++)
        count += claimed->forest.trees[i].given.height * claimed->forest.trees[i].given.columns;
    return count;
}

cubesum_status stack_plan_make(stack_plan *self, planner *total, const instance *claimed, const trace *traces,
                               unsigned depth, cubesum_error *error) {
    instance *stacked = &self->stacked;
    size_t count = claimed->forest.tree_count;
    *stacked = *claimed;
    stacked->forest.depth = depth;
    stacked->tree_claims = arena_copy(total->memory, claimed->tree_claims, count, sizeof(size_t));
    ARENA_TRY(stacked->forest.trees, total->memory, count, error);
    qsort_r(stacked->tree_claims, count, sizeof(size_t), by_falling_height,
            &(stack_order){claimed->system->claims, traces});
    size_t lookups = 0;
    for (size_t i = 0; i < count; i++) {
        const instance_table *table = lookups_table(stacked, i);
        stacked->forest.trees[i] = (tree_shape){
            {.height = table->height, .columns = table->air->lookups.count}, table->variables, depth};
        lookups += table->air->lookups.count;
    }
    self->logup.gkr =
        (gkr_plan){.rider_words = lookups * NODE_WORDS, .stacked_leaves = stack_leaf_count(claimed)};
    return logup_plan_make(&self->logup, total, stacked, traces, error);
}

typedef struct stack_prover {
    const stack_inputs *inputs;
    const field_ops *field;
    lookup_gkr gkr;
    stack_ends ends;
    tree_shape whole;
    forest lone;
    element lacking[CUBESUM_MAX_VARIABLES + 1][FRACTION_VALUES]; /* by layer */
} stack_prover;

static void restore(const stack_prover *self, cubesum_value *fractions, size_t count, unsigned layer) {
    for (size_t i = 0; i < count; i++)
        fractions[i] = self->field->to_value(self->field->mul(self->field->from_value(&fractions[i]),
                                                              self->lacking[layer][i % FRACTION_VALUES]));
}

/* With the factors in a layer's weights, its rounds need none. */
static cubesum_status exchange(void *user, cubesum_value *challenges, size_t challenge_count,
                               cubesum_gkr_step kind, const cubesum_value *message, size_t count,
                               cubesum_error *error) {
    const stack_prover *self = user;
    unsigned layer = self->gkr.channel.layer;
    cubesum_value restored[CHILDREN_VALUES];
    memcpy(restored, message, count * sizeof *message);
    if (kind != CUBESUM_GKR_ROUND)
        restore(self, restored, count, layer + (kind == CUBESUM_GKR_CHILDREN));
    CUBESUM_TRY(self->inputs->exchange(self->inputs->user, challenges, challenge_count, kind, restored, count,
                                       error));
    if (kind == CUBESUM_GKR_WEIGHTS)
        restore(self, challenges, challenge_count, layer);
    return CUBESUM_OK;
}

static cubesum_status divide_weights(stack_prover *self, arena *memory, const instance *stacked,
                                     cubesum_error *error) {
    const field_ops *field = self->field;
    const tuple_weights *given = &self->inputs->drawn;
    tuple_weights *divided = &self->gkr.leaves.drawn;
    element inverse = field->inverse(self->inputs->padding);
    ARENA_TRY(divided->powers, memory, lookups_most_powers(stacked), error);
    field->scale(divided->powers, given->powers, inverse, lookups_most_powers(stacked));
    divided->gamma = field->mul(given->gamma, inverse);
    element power = self->inputs->padding;
    for (unsigned layer = stacked->forest.depth + 1; layer-- > 0; power = field->mul(power, power)) {
        self->lacking[layer][0] = field->mul(power, inverse);
        self->lacking[layer][1] = power;
    }
    return CUBESUM_OK;
}

static cubesum_status open_parts(stack_prover *self, arena *memory, const instance *stacked,
                                 cubesum_error *error) {
    self->whole.depth = stacked->forest.depth;
    self->lone =
        (forest){{.exchange = exchange, .user = self}, self->field, &self->whole, 1, self->whole.depth};
    cubesum_value *unused_proof;
    ARENA_TRY(unused_proof, memory, forest_proof_length(&self->lone), error);
    CUBESUM_TRY(lookup_gkr_open(&self->gkr, memory, &self->lone, NULL, unused_proof, error));
    CUBESUM_TRY(stack_ends_open(&self->ends, memory, &self->gkr.trees, error));
    return divide_weights(self, memory, stacked, error);
}

static void give_claims(const stack_prover *self, stack_claims *claims, const instance *stacked) {
    const element *ends = (const element *)trees_riders(&self->gkr.trees).totals;
    for (size_t i = 0; i < stacked->forest.tree_count; i++) {
        const tree_plan *tree = &self->gkr.plan->gkr.trees[i];
        size_t first = lookups_table(stacked, i)->air->lookups.first;
        unsigned of_rows = tree->leaves.variables;
        weights_of_range(self->field, claims->weights + first, claims->point + of_rows, tree->depth - of_rows,
                         tree->first_column, tree->columns);
        memcpy(claims->numerators + first, ends, tree->columns * sizeof *ends);
        self->field->scale(claims->denominators + first, ends + tree->columns, self->inputs->padding,
                           tree->columns);
        ends += (size_t)FRACTION_VALUES * tree->columns;
    }
}

cubesum_status stack_prove(cubesum_context *context, stack_claims *claims, const stack_plan *plan,
                           const stack_inputs *inputs, cubesum_error *error) {
    SCOPED(arena_free) arena memory = context_lend_memory(context, SPARE_GKR);
    const instance *stacked = &plan->stacked;
    stack_prover self = {inputs, stacked->system->field, .gkr = {context, .plan = &plan->logup}};
    CUBESUM_TRY(lookup_gkr_build(&self.gkr, open_parts(&self, &memory, stacked, error), NULL, error));
    CUBESUM_TRY(lookup_gkr_check_roots(&self.gkr, error));
    CUBESUM_TRY(lookup_gkr_prove(&self.gkr, error));
    memcpy(claims->point, self.gkr.channel.point, sizeof claims->point);
    CUBESUM_TRY(stack_ends_find(&self.ends, claims->point, error));
    give_claims(&self, claims, stacked);
    return CUBESUM_OK;
}
