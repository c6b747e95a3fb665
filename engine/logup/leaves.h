/* Making a statement's leaves from its tables, as often as its trees need them. A table that cannot be read
 * raises its flag. */
#pragma once

#include "counts.h"
#include "engine/verifier/lookups.h"
#include "leaves_plan.h"
#include "trees.h"

typedef struct leaf_maker {
    const leaves_plan *plan;
    const tree_set *trees;
    reading rows;
    tuple_weights drawn;
    /* Its own. */
    leaf_job *tables; /* as far as all jobs of a table are alike */
    uint64_t *flags;  /* one for each tree */
    leaf_job *queued;
    size_t queued_count;
    claim_pass *programs;
    bool is_at_work; /* on a layer that has not been awaited */
    bool has_atoms;  /* the resident tables' are computed */
} leaf_maker;

/* Starts zeroed but for its first two members. Once the weights are drawn, it takes them, and the reading
 * starts. */
cubesum_status leaves_open(leaf_maker *self, arena *memory, cubesum_error *error);
void leaves_take_weights(leaf_maker *self);

static inline uint64_t *leaves_flag(const leaf_maker *self, size_t tree) { return self->flags + tree; }

/* The layers that merging starts from, and those below them that are kept. It also adds up the counts, unless
 * that is NULL. The flags are the trees' in this, and the reading's afterwards. */
void leaves_make_first(leaf_maker *self, const count_check *counts);

/* In the trees that neither keep nor stream it. */
void leaves_queue_layer(leaf_maker *self, unsigned layer);
void leaves_await_layer(leaf_maker *self);

/* Some rows of a layer, in one of two buffers. The other has space for a quarter of the chunk's leaves. */
typedef struct node_chunk {
    chunk piece; /* of the table */
    fraction_columns nodes;
    shard rows;
    element *buffers[2];
    unsigned used;
} node_chunk;

/* For what is made of the nodes that were made last. */
static inline element *node_chunk_next_buffer(node_chunk *self) { return self->buffers[self->used ^= 1]; }

/* for (node_chunk made = {0}; leaves_next_chunk(self, &made, tree, layer, bits);). Each holds whole subcubes
 * of the layer's next `bits` variables. The tree has buffers for chunks. */
bool leaves_next_chunk(leaf_maker *self, node_chunk *made, size_t tree, unsigned layer, unsigned bits);
