/* One block of the main back end's, out of which a proof's phases take theirs. Left to itself, a GPU's pool
 * may map the same pages back and forth between the phases' addresses, at about a millisecond a gigabyte. */
#pragma once

#include "engine/base/arena.h"
#include "kernels/backend.h"

enum { BLOCK_ALIGNMENT = 256 };

typedef struct region_piece {
    struct region *lender; /* NULL unless it is lent */
    struct region_piece *next;
    size_t begin, end;
} region_piece;

/* Zeroed, it has no block. */
typedef struct region {
    backend *holder;
    char *block;
    size_t bytes;
    region_piece *lowest;
} region;

/* Takes over the block, and releases it once `memory` is freed and all pieces are back. It does so at once if
 * it has a block already, or `memory` is exhausted. */
void region_open(region *self, arena *memory, backend *holder, char *block, size_t bytes);

/* The lowest gap that is wide enough, or NULL. `piece` must stay in its place until it is given back. */
char *region_take(region *self, region_piece *piece, size_t bytes);
void region_give_back(region_piece *piece);
