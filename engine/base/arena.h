/* Host memory for bookkeeping: blocks that are freed together with what they own, and arrays that grow. */
#pragma once

#include "errors.h"

/* Starts zeroed. After one failure every request fails, so callers may check only the last of a series. */
typedef struct arena {
    struct arena_block *newest, *spare;
    struct arena *lender; /* takes the blocks back in the end, or NULL */
    bool is_exhausted;
} arena;

/* Before a local variable: `close` is called with its address on every way out of its scope. */
#define SCOPED(close) __attribute__((cleanup(close), unused))

/* Zeroed, aligned for any type, and not NULL for a count of 0. */
void *arena_take(arena *memory, size_t count, size_t size);
void *arena_copy(arena *memory, const void *items, size_t count, size_t size);
char *arena_copy_text(arena *memory, const char *text);
void arena_free(arena *memory);

/* As arena_take but not zeroed, for a large buffer that is always written before it is read. */
void *arena_take_unset(arena *memory, size_t count, size_t size);

/* A block for the handle of something else. `release` gets it when its use ends, the newest first. */
void *arena_take_owner(arena *memory, size_t size, void (*release)(void *owner));

/* Ends the use of all blocks but keeps them, so that the same series of requests again allocates nothing. */
void arena_rewind(arena *memory);

/* An arena that starts with the blocks of the last one that was borrowed from `lender`, rewound. */
arena arena_borrow(arena *lender);

#define ARENA_ARRAY(memory, type, count) ((type *)arena_take(memory, count, sizeof(type)))

/* Points `items` at such an array, or returns from the caller for want of memory. */
#define ARENA_TRY(items, memory, count, error)                                                               \
    CUBESUM_TRY(((items) = arena_take(memory, count, sizeof *(items))) ? CUBESUM_OK : OUT_OF_MEMORY(error))

/* Makes space, not zeroed, for one more item in an array of `count` that only this has allocated. The array
 * may move whenever the count reaches a power of two. False without memory, and then it has stayed. */
#define ARENA_GROW(memory, items, count)                                                                     \
    ((items) = arena_grow(memory, items, count, sizeof *(items)), !(memory)->is_exhausted)

void *arena_grow(arena *memory, void *items, size_t count, size_t size);

/* Frees one block early, unless it is NULL. */
void arena_give_back(arena *memory, void *items);
