/* The Merkle tree on a level's positions. A rank keeps the nodes over its own range of them on the device,
 * and every host the top of the tree. */
#pragma once

#include "engine/runtime/planner.h"
#include "engine/verifier/opening_channel.h"

enum { TOP_BITS = 6, TOP_NODES = 1 << TOP_BITS, TOP_WORDS = TOP_NODES * sizeof(digest) / sizeof(uint64_t) };

/* A rank's positions end where the next rank's begin. They are whole subtrees below the top. */
static inline uint64_t tree_first_position(unsigned bits, int rank, int ranks) {
    return (uint64_t)rank * TOP_NODES / (uint64_t)ranks << (bits - TOP_BITS);
}

typedef struct position_tree {
    unsigned bits;
    uint64_t first, count;
    digest *nodes;             /* level after level, from the leaves up */
    digest top[2 * TOP_NODES]; /* the children of node i are 2i and 2i + 1 */
} position_tree;

static inline position_tree tree_of_rank(unsigned bits, int rank, int ranks) {
    uint64_t first = tree_first_position(bits, rank, ranks);
    return (position_tree){bits, first, .count = tree_first_position(bits, rank + 1, ranks) - first};
}

static inline size_t tree_bytes(uint64_t positions) { return 2 * positions * sizeof(digest); }

static inline const digest *tree_root(const position_tree *self) { return &self->top[1]; }

/* Runs a job of the layout's hash. */
void tree_run_hashes(cubesum_context *context, const lane_layout *layout, hash_job job);

/* So many messages of so many bytes. A join has one digest to start from. */
void tree_add_hashes(planner *total, const lane_layout *layout, uint64_t messages, size_t bytes, bool joins);

/* From the leaves to the rank's own among the top's lowest nodes, which lie at `lowest`. */
void tree_build(const position_tree *self, cubesum_context *context, const lane_layout *layout,
                digest *lowest);

/* From all ranks' lowest nodes of the top, on the host. */
void tree_finish(position_tree *self, tree_hasher *hasher, const void *lowest);

/* The siblings that some positions need, in the order of the opening. */
typedef struct sibling_list {
    uint32_t below_top[MAX_QUERIES * (MAX_POSITION_BITS - TOP_BITS)]; /* among `nodes`, or PICK_NONE */
    uint32_t in_top[TOP_NODES];
    size_t below_count, top_count;
} sibling_list;

void tree_find_siblings(const position_tree *self, sibling_list *found, const position_list *positions);
