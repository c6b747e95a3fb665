/* A table's Merkle trees. They merge index bits in binding order, so each rank hashes its own rows up to a
 * few nodes, and the roots are the same for any number of ranks. */
#pragma once

#include "engine/trace/reading.h"
#include "kernels/hash/sha256.h"

/* It points into itself, and so stays where it is made. A streamed table's chunks are hashed each by itself,
 * as many levels up as they span. */
typedef struct merkle_plan {
    reader_plan table;
    reading_plan reading;
    uint64_t trees;
    shard runs, top; /* this rank's leaves, and its nodes at the last level that it can make alone */
    unsigned chunk_levels;
    size_t gathered_words, levels_at[2], chunk_levels_at[2];
} merkle_plan;

/* Adds the cost of the rank's own nodes. */
cubesum_status merkle_plan_make(merkle_plan *self, planner *total, const trace *table, cubesum_error *error);

/* Brings the plan's gathered_words to the host, for the caller to sum over the ranks. */
cubesum_status merkle_make_own_nodes(cubesum_context *context, const merkle_plan *plan, uint64_t *own,
                                     cubesum_error *error);

/* From those and their sum, both of which it overwrites. Adds the roots to the hasher. */
cubesum_status merkle_hash_roots(backend *host, const merkle_plan *plan, sha256 *hasher, uint64_t *own,
                                 uint64_t *all, cubesum_error *error);
