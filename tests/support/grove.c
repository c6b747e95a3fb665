#include "grove.h"

#include <stdlib.h>

grove *grove_create(cubesum_field field, cubesum_order order) {
    grove *self = zeroed(1, sizeof *self);
    self->field = field;
    self->order = order;
    for (size_t i = 0; i < MAX_GROVE_VALUES; i++)
        self->challenges[i] = random_value(field, CUBESUM_EXT);
    return self;
}

void grove_destroy(grove *self) {
    for (size_t i = 0; i < self->tree_count; i++) {
        free(self->numerators[i].values);
        free(self->denominators[i].values);
    }
    free(self);
}

void grove_add_tree(grove *self, uint64_t height, size_t columns, const char *types) {
    size_t index = self->tree_count++;
    self->trees[index] = (cubesum_tree){.size = sizeof(cubesum_tree), .height = height, .columns = columns};
    self->numerators[index] = matrix_create(self->field, height, columns, (cubesum_type)(types[0] == 'e'));
    self->denominators[index] = matrix_create(self->field, height, columns, (cubesum_type)(types[1] == 'e'));
    for (uint64_t i = 0; i < height * columns; i++) {
        uint64_t *word = self->denominators[index].values[i].coefficients;
        *word += *word == 0;
    }
}

static cubesum_status exchange(void *user, cubesum_value *challenges, size_t challenge_count,
                               cubesum_gkr_step step, const cubesum_value *message, size_t message_count,
                               cubesum_error *error) {
    (void)error;
    gkr_outcome *outcome = user;
    value_list *seen = &outcome->messages;
    seen->values[seen->count++] = naive_integer(step);
    for (size_t i = 0; i < message_count; i++)
        seen->values[seen->count++] = message[i];
    for (size_t i = 0; i < challenge_count; i++)
        challenges[i] = outcome->whole->challenges[outcome->drawn++];
    return CUBESUM_OK;
}

cubesum_gkr_config grove_config(const grove *self, gkr_outcome *outcome) {
    memset(outcome, 0, sizeof *outcome);
    outcome->whole = self;
    return (cubesum_gkr_config){.size = sizeof(cubesum_gkr_config),
                                .field = self->field,
                                .order = self->order,
                                .trees = self->trees,
                                .tree_count = self->tree_count,
                                .exchange = exchange,
                                .user = outcome};
}

cubesum_status grove_prove(cubesum_context *context, void *argument, cubesum_error *error) {
    grove *self = argument;
    gkr_outcome *outcome = &self->outcomes[rank_of(context)];
    cubesum_gkr_config config = grove_config(self, outcome);
    CUBESUM_TRY(cubesum_gkr_proof_length(&outcome->proof.count, &config, error));
    held_matrix held[MAX_GROVE_TREES][2];
    cubesum_tree trees[MAX_GROVE_TREES];
    for (size_t i = 0; i < config.tree_count; i++) {
        held[i][0] = matrix_hold(&self->numerators[i], context, self->order);
        held[i][1] = matrix_hold(&self->denominators[i], context, self->order);
        trees[i] = self->trees[i];
        trees[i].numerators = &held[i][0].source;
        trees[i].denominators = &held[i][1].source;
    }
    config.trees = trees;
    cubesum_status status = cubesum_gkr_prove(context, outcome->claims, outcome->proof.values,
                                              outcome->proof.count, &config, error);
    for (size_t i = 0; i < 2 * config.tree_count; i++)
        matrix_release(&held[i / 2][i % 2]);
    return status;
}
