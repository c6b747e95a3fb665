/* Jansson's parser takes most failed allocations for syntax errors. If the buffer for a token cannot grow, it
 * even drops the letter and goes on, to a wrong value or a crash. So the first allocation that fails gets a
 * reserve, and the text ends there. */
#include "json_load.h"

#include <stdlib.h>

/* The buffer doubles, so twice the text is enough. The reserve is only address space until it is used. */
enum { LEAST_RESERVE_BYTES = 64, MOST_RESERVE_BYTES = 1 << 28 };

typedef struct loading {
    json_text *text;
    void *reserve;
    size_t reserve_bytes;
    bool lacked_memory;
} loading;

static _Thread_local loading *active;

static void *allocate(size_t bytes) {
    void *block = malloc(bytes);
    if (block || !active)
        return block;
    active->lacked_memory = true;
    if (bytes <= active->reserve_bytes) {
        block = active->reserve;
        active->reserve = NULL;
    }
    return block;
}

/* One letter at a time, so that the parser has none in hand when the text is cut off. */
static size_t give_letter(void *buffer, size_t room, void *user) {
    (void)room;
    loading *self = user;
    if (self->text->letter == EOF || self->lacked_memory)
        return 0;
    *(char *)buffer = (char)self->text->letter;
    json_text_advance(self->text);
    return 1;
}

json_t *json_load_safely(json_text *text, size_t flags, json_error_t *problem, bool *lacked_memory) {
    size_t size = text->file->size;
    size_t reserve_bytes =
        size < MOST_RESERVE_BYTES / 2 ? 2 * size + LEAST_RESERVE_BYTES : MOST_RESERVE_BYTES;
    loading self = {text, malloc(reserve_bytes), reserve_bytes, false};
    *lacked_memory = !self.reserve;
    if (!self.reserve)
        return NULL;
    json_set_alloc_funcs(allocate, free);
    active = &self;
    json_t *root = json_load_callback(give_letter, &self, flags, problem);
    active = NULL;
    free(self.reserve);
    *lacked_memory = self.lacked_memory;
    if (!self.lacked_memory)
        return root;
    json_decref(root);
    return NULL;
}
