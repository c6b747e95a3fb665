/* A GKR's trees of fractions, built from their leaves. */
#pragma once

#include "gkr_plan.h"
#include "kernels/leaves.h"

typedef struct tree_set {
    cubesum_context *context;
    const gkr_plan *plan;
    const fraction_columns *leaves; /* the caller's, or NULL */
    char *memory[LOCATIONS];
    result_buffer results;
    merge_job *merges; /* space for one a tree, as for the jobs */
    layer_job *jobs;
    element *roots;
} tree_set;

/* Allocates them, for as long as `memory` lasts. Any leaves are borrowed. */
cubesum_status trees_open(tree_set *self, cubesum_context *context, arena *memory, const gkr_plan *plan,
                          const fraction_columns *leaves, cubesum_error *error);

/* Collective, and it begins with an agreement on `status` and the shapes. It merges the layers that are
 * given. One sum then brings all trees' tops, or the bundle's roots, to every host. */
cubesum_status trees_build(tree_set *self, cubesum_context *context, cubesum_status status,
                           cubesum_error *error);

/* Builds again a layer above the caller's leaves, in the trees where it has made way for others. */
void trees_rebuild(const tree_set *self, unsigned layer);

/* On the device: where leaves that are made go, were they at that offset; and a layer above them. */
leaf_store trees_leaf_store(const tree_set *self, size_t tree, size_t offset);
fraction_store trees_store(const tree_set *self, size_t tree, unsigned layer);
fraction_columns trees_leaves_in(const tree_set *self, size_t tree, leaf_store store);

fraction_columns trees_layer(const tree_set *self, size_t tree, unsigned layer, location where);

/* The numerator, and then the denominator. */
static inline const element *trees_root(const tree_set *self, size_t tree) {
    return self->roots + FRACTION_VALUES * tree;
}

/* Lays gathered nodes out as layer_on_host says. Each is 2^child_bits fractions. */
void trees_take_nodes(const field_ops *field, element *to, const element *gathered, shard nodes,
                      uint32_t columns, unsigned child_bits);
