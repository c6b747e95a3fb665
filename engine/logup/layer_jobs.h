/* The kernels' jobs on some rows of a tree of fractions. */
#pragma once

#include "engine/sumcheck/driver.h"
#include "engine/verifier/gkr_channel.h"

/* What a job reads. */
typedef struct parent_rows {
    fraction_columns nodes;
    subcube_split children;
    shard rows;
} parent_rows;

static inline parent_rows parents_of_layer(fraction_columns nodes, shard children) {
    return (parent_rows){nodes, shard_subcubes(children, 1), shard_folded(children, 1)};
}

/* A parent's children lie side by side. */
static inline parent_rows parents_of_fold(const element *fold, shard rows, uint32_t columns) {
    fraction_store stored = {(element *)fold, 2 * rows.rows};
    return (parent_rows){stored_fractions(stored, columns), {stored.rows, rows.rows, 2, 1, 1}, rows};
}

/* For a copy, in which each node stands for itself. */
static inline parent_rows parents_without_children(fraction_columns nodes, shard rows) {
    return (parent_rows){nodes, shard_subcubes(rows, 0), rows};
}

/* It stores its fold at `out` unless that is NULL, and has no weights yet. */
layer_job layer_job_make(parent_rows from, unsigned fold_bits, unsigned rounds, element *out, uint64_t *flag);

/* One that puts the rank's folded rows in their places among those of all ranks. */
layer_job layer_job_gather(parent_rows from, unsigned fold_bits, element *out, uint64_t *flag);

/* One that merges so many layers, and has no place for any yet. */
merge_job layer_job_merge(fraction_columns nodes, shard rows, unsigned layers, uint64_t *flag);

/* Runs jobs that neither fold nor sum. */
void layer_jobs_copy(backend *runner, const field_ops *field, layer_pass pass);

/* Runs jobs of the channel's layer, whose folds end with this round. Either all those with rounds fold, or
 * none. This fills in what the pass lacks. */
void layer_jobs_run(const round_driver *driver, const gkr_channel *channel, location where, unsigned round,
                    layer_pass pass);
