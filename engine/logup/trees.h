/* A GKR's trees of fractions, built from their leaves. */
#pragma once

#include "gkr_plan.h"
#include "kernels/leaves.h"
#include "layer_jobs.h"

typedef struct tree_set {
    cubesum_context *context;
    const gkr_plan *plan;
    const fraction_columns *leaves; /* the caller's, or NULL */
    char *memory[LOCATIONS];
    result_buffer results;
    uint64_t *staging; /* for gathers that pass through the host */
    merge_job *merges; /* space for one a tree */
    layer_job *jobs;   /* likewise, and for a pile's */
    element *roots;
} tree_set;

/* Allocates them, for as long as `memory` lasts. Any leaves are borrowed. */
cubesum_status trees_open(tree_set *self, cubesum_context *context, arena *memory, const gkr_plan *plan,
                          const fraction_columns *leaves, cubesum_error *error);

/* All layers that are held that way, launch after launch, for all trees at once. */
void trees_merge_layers(const tree_set *self, holding how);

/* Collective. Merges the layers that are given, and finds the roots. Its one sum over the ranks takes along
 * the flags and the riders. */
cubesum_status trees_build(const tree_set *self, cubesum_error *error);

/* Right after that: the first tree whose flag was raised, or else their count. With one, there are no roots.
 */
size_t trees_first_flagged(const tree_set *self);

static inline result_buffer trees_riders(const tree_set *self) {
    return (result_buffer){self->results.words + self->plan->riders_at,
                           self->results.totals + self->plan->riders_at};
}

/* For jobs whose flags would not reach the other ranks. What they read has been checked before. */
static inline uint64_t *trees_unread_flag(const tree_set *self) {
    return self->results.words + self->plan->result_words - 1;
}

/* Builds again a layer above the caller's leaves, in the trees where it has made way for others. */
void trees_rebuild(const tree_set *self, unsigned layer);

/* Where a layer goes, unless it is the split leaves; where those go if they are made; and the same for some
 * rows of them at another place. */
fraction_store trees_store(const tree_set *self, size_t tree, unsigned layer, holding how);
leaf_store trees_leaf_store(const tree_set *self, size_t tree);
leaf_store trees_leaves_at(const tree_set *self, size_t tree, void *place, uint64_t rows);

fraction_columns trees_leaves_in(const tree_set *self, size_t tree, leaf_store store);
fraction_columns trees_layer(const tree_set *self, size_t tree, unsigned layer, holding how);
parent_rows trees_nodes_to_copy(const tree_set *self, size_t tree, unsigned layer, holding how);

/* The numerator, and then the denominator. */
static inline const element *trees_root(const tree_set *self, size_t tree) {
    return self->roots + FRACTION_VALUES * tree;
}

/* Lays gathered nodes out as layer_on_host says. Each is 2^child_bits fractions. */
void trees_take_nodes(const field_ops *field, element *to, const element *gathered, shard nodes,
                      uint32_t columns, unsigned child_bits);
