#include "block_pool.h"

#include "kernels/base/portable.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Lies just before its block. The sizes include it. */
typedef struct block_header {
    alignas(64) size_t size;
    size_t lent;     /* 0 for a spare */
    size_t resident; /* no page beyond this has been touched */
    struct block_header *next;
} block_header;

static bool is_large(size_t size) { return size >= HUGE_PAGE_BYTES; }

static block_header *fresh_block(block_pool *pool, size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, is_large(size) ? HUGE_PAGE_BYTES : alignof(block_header), size) != 0)
        return NULL;
    if (is_large(size))
        madvise(memory, size, MADV_HUGEPAGE); /* only advice: it saves page faults where it is taken */
    block_header *header = memory;
    *header = (block_header){size, .next = pool->blocks};
    return pool->blocks = header;
}

static block_header *best_spare(const block_pool *pool, size_t size) {
    block_header *best = NULL;
    for (block_header *each = pool->blocks; each; each = each->next)
        if (!each->lent && (each->size == size || (is_large(size) && each->size > size)) &&
            (!best || each->size < best->size))
            best = each;
    return best;
}

static void free_spares(block_pool *pool, bool are_large) {
    for (block_header **link = &pool->blocks, *each; (each = *link);) {
        if (each->lent || is_large(each->size) != are_large) {
            link = &each->next;
        } else {
            *link = each->next;
            free(each);
        }
    }
}

/* Gives back up to about `excess` bytes from the end of a block, and returns how many are still too many. */
static size_t trim(block_header *block, size_t excess) {
    size_t kept = max_u64(block->resident - min_u64(block->resident, excess), block->lent);
    kept = round_up(max_u64(kept, 1), HUGE_PAGE_BYTES);
    if (kept >= block->resident)
        return excess;
    size_t dropped = block->resident - kept;
    madvise((char *)block + kept, dropped / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_DONTNEED);
    block->resident = kept;
    return excess - dropped;
}

/* To within a huge page or two a block. */
static void keep_to_peak(block_pool *pool) {
    size_t lent = 0, resident = 0;
    for (const block_header *each = pool->blocks; each; each = each->next) {
        lent += each->lent;
        resident += each->resident;
    }
    pool->most_lent_bytes = max_u64(pool->most_lent_bytes, lent);
    size_t excess = resident - min_u64(resident, pool->most_lent_bytes);
    for (block_header *each = pool->blocks; each; each = each->next)
        excess = trim(each, excess);
}

void *block_pool_take(block_pool *pool, size_t bytes) {
    size_t size = sizeof(block_header) + min_u64(bytes, PTRDIFF_MAX);
    block_header *block = best_spare(pool, size);
    if (!block) {
        free_spares(pool, false);
        if (is_large(size))
            free_spares(pool, true);
        if (size > PTRDIFF_MAX || !(block = fresh_block(pool, size)))
            return NULL;
    }
    block->lent = size;
    block->resident = max_u64(block->resident, size);
    keep_to_peak(pool);
    return block + 1;
}

void block_pool_give(void *block) { ((block_header *)block - 1)->lent = 0; }

void block_pool_free_spares(block_pool *pool) {
    free_spares(pool, false);
    free_spares(pool, true);
    pool->most_lent_bytes = 0;
}
