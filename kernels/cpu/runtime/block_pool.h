/* Host memory that is used again, because the page faults of a fresh block cost as much as a pass over it. */
#pragma once

#include <stddef.h>

/* Zeroed, it holds no block. */
typedef struct block_pool {
    struct block_header *blocks; /* lent or spare */
    size_t most_lent_bytes;
} block_pool;

/* A large block may be the front of a larger spare, so that the phases of a proof share their pages. The pool
 * gives back pages that would raise the peak. Aligned to a cache line; NULL without memory. */
void *block_pool_take(block_pool *pool, size_t bytes);

void block_pool_give(void *block);
void block_pool_free_spares(block_pool *pool);
