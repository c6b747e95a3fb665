/* The steps over a layer that is too large to be held. Each makes it again a chunk at a time, and takes the
 * chunk through the folds of the steps before. */
#pragma once

#include "layer_jobs.h"
#include "leaves.h"

typedef struct layer_stream {
    const round_driver *driver;
    const gkr_channel *channel;
    leaf_maker *leaves;
    const table_schedule *tree;
} layer_stream;

/* Adds the step's grid to `sums`. `weights` are the tree's a and b/2. */
void layer_stream_sum(const layer_stream *self, const step *due, const element *weights, uint64_t *sums);

/* Stores the step's fold, and sums nothing: in high order a chunk's folded rows would otherwise lie apart. */
parent_rows layer_stream_fold(const layer_stream *self, const step *due, element *out);
