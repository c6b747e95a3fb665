/* How a pass is cut into tasks. A task takes a tile of subcubes: it folds or extends the tile's columns, and
 * sums all claims while those are in cache. If even the smallest tile is too much for a task, as in a short
 * and wide table, the threads first share its columns, and after a barrier its claims' pieces. */
#pragma once

#include "kernels/cpu/runtime/state.h"

typedef struct tiling {
    uint64_t first, end; /* subcubes */
    uint64_t tile_subcubes, tiles;
    uint64_t column_parts; /* of a tile; 0 if its one task does the columns too */
    uint64_t claim_parts;
} tiling;

/* A rough count of a pass's operations. */
uint64_t tiling_work(const table_pass *pass);

/* Into tasks of about `task_work`, or less. With `shares_columns`, those are always done apart. */
tiling tiling_of(const table_pass *pass, uint64_t task_work, bool shares_columns);

/* What a tile has to fold or extend. */
static inline uint32_t tiling_columns(const table_pass *pass) {
    return pass->kind == PASS_SAMPLES ? pass->samples.count : pass->out ? pass->columns.count : 0;
}
