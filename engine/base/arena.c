#include "arena.h"

#include <stdlib.h>
#include <string.h>

typedef struct arena_block {
    struct arena_block *next;
    size_t bytes;
    void (*release)(void *owner);
    max_align_t items[];
} arena_block;

static void free_blocks(arena_block **list) {
    for (arena_block *block = *list; block; block = *list) {
        *list = block->next;
        free(block);
    }
}

static arena_block *new_block(arena *memory, size_t bytes, bool zeroes) {
    arena_block *block = memory->spare;
    if (block && block->bytes == bytes) {
        memory->spare = block->next;
        memset(block->items, 0, zeroes ? bytes : 0);
        return block;
    }
    free_blocks(&memory->spare);
    return zeroes ? calloc(1, sizeof *block + bytes) : malloc(sizeof *block + bytes);
}

static void *take(arena *memory, size_t count, size_t size, bool zeroes) {
    size_t bytes;
    arena_block *block = NULL;
    if (!memory->is_exhausted && !__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2)
        block = new_block(memory, bytes, zeroes);
    if (!block) {
        memory->is_exhausted = true;
        return NULL;
    }
    *block = (arena_block){.next = memory->newest, .bytes = bytes};
    memory->newest = block;
    return block->items;
}

void *arena_take(arena *memory, size_t count, size_t size) { return take(memory, count, size, true); }

void *arena_take_unset(arena *memory, size_t count, size_t size) { return take(memory, count, size, false); }

void *arena_take_owner(arena *memory, size_t size, void (*release)(void *owner)) {
    void *owner = arena_take(memory, 1, size);
    if (owner)
        memory->newest->release = release;
    return owner;
}

void *arena_copy(arena *memory, const void *items, size_t count, size_t size) {
    void *copy = arena_take_unset(memory, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_copy_text(arena *memory, const char *text) {
    return arena_copy(memory, text, strlen(text) + 1, 1);
}

/* The search passes the blocks that are newer. So an array that doubles passes each about once. */
static arena_block **link_to(arena *memory, const void *items) {
    arena_block **link = &memory->newest;
    while ((const void *)(*link)->items != items)
        link = &(*link)->next;
    return link;
}

void *arena_grow(arena *memory, void *items, size_t count, size_t size) {
    if (count == 0)
        return arena_take(memory, 1, size);
    if (memory->is_exhausted || count & (count - 1))
        return items;
    arena_block **link = link_to(memory, items), *larger = realloc(*link, sizeof *larger + 2 * count * size);
    memory->is_exhausted = !larger;
    if (!larger)
        return items;
    larger->bytes = 2 * count * size;
    *link = larger;
    return larger->items;
}

void arena_give_back(arena *memory, void *items) {
    if (!items)
        return;
    arena_block **link = link_to(memory, items), *block = *link;
    *link = block->next;
    free(block);
}

void arena_free(arena *memory) {
    arena_rewind(memory);
    if (memory->lender) {
        arena_block *older = memory->lender->spare;
        memory->lender->spare = memory->spare;
        memory->spare = older;
    }
    free_blocks(&memory->spare);
}

arena arena_borrow(arena *lender) {
    arena lent = {.spare = lender->spare, .lender = lender};
    lender->spare = NULL;
    return lent;
}

void arena_rewind(arena *memory) {
    free_blocks(&memory->spare);
    for (arena_block *block = memory->newest; block; block = memory->newest) {
        if (block->release)
            block->release(block->items);
        memory->newest = block->next;
        block->next = memory->spare;
        memory->spare = block;
    }
    memory->is_exhausted = false;
}
