/* The codewords and the tree of a level of WHIR after the first. Every rank has the vector, so they need no
 * exchange: of a large level each rank makes its own range of the positions, and of a small one all. */
#pragma once

#include "opener.h"

typedef struct later_level {
    whir_level shape;
    int rank, ranks; /* as the positions are dealt out */
    /* Each piece of the positions is a coset. The rank makes those that it has a position of. */
    unsigned piece_bits;
    uint64_t first_made, made;
    size_t codewords_at, tree_at;
} later_level;

/* Reserves its buffers in a block. */
later_level later_level_plan(size_t *block, const lane_layout *layout, unsigned number, const machine *rank);

static inline bool later_level_is_split(const later_level *self) { return self->ranks > 1; }

/* Of making it, with the collective for its root. */
void later_level_add_cost(planner *total, const later_level *self, const lane_layout *layout);

/* Collective if it is split. */
cubesum_status later_level_commit(const later_level *self, opener *shared, position_tree *tree,
                                  const element *vector, cubesum_error *error);

/* For each position, its place in the rank's codewords, or PICK_NONE if it is another rank's. */
void later_level_find_rows(const later_level *self, const position_tree *tree, uint32_t *places,
                           const position_list *positions);
