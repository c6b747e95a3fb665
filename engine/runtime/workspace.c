#include "workspace.h"

#include <math.h>

size_t workspace_reserve(size_t *block, uint64_t count, uint64_t item_bytes) {
    size_t offset = *block, bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2 || offset > SIZE_MAX / 2)
        *block = SIZE_MAX;
    else
        *block += round_up(bytes, BLOCK_ALIGNMENT);
    return offset;
}

typedef struct size_text {
    char text[32];
} size_text;

/* Rounded up, so that a need will do as a limit. */
static size_text describe_size(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; bytes /= 1024)
        unit++;
    size_text shown;
    snprintf(shown.text, sizeof shown.text, "%.2f %s", ceil(100 * bytes) / 100, units[unit]);
    return shown;
}

static size_text describe_need(const cubesum_context *context, size_t bytes) {
    return describe_size((double)context->usage.held_bytes + (double)bytes);
}

cubesum_status workspace_check_limit(const cubesum_context *context, size_t bytes, cubesum_error *error) {
    if (bytes <= bytes_left(context->memory_limit, context->usage.held_bytes))
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "a rank needs at least %s, and %s is %s",
                        describe_need(context, bytes).text,
                        context->options.memory_limit ? "the memory limit" : "the memory that is free for it",
                        describe_size((double)context->memory_limit).text);
}

typedef struct held_block {
    cubesum_context *context;
    char *bytes;
    size_t size;
    region_piece piece;
} held_block;

static void release(void *owner) {
    held_block *block = owner;
    if (!block->bytes)
        return;
    cubesum_context *context = block->context;
    if (context->options.release) {
        if (!context->comm->is_broken)
            context->main->ops->finish(context->main, NULL);
        context->options.release(context->options.user, block->bytes, block->size);
    } else if (block->piece.lender) {
        region_give_back(&block->piece);
    } else {
        context->main->ops->release(context->main, block->bytes);
    }
    usage_release(&context->usage, block->size);
}

static char *allocate(held_block *block) {
    cubesum_context *context = block->context;
    if (context->options.allocate)
        return context->options.allocate(context->options.user, block->size);
    char *piece = region_take(&context->phase_memory, &block->piece, block->size);
    return piece ? piece : context->main->ops->allocate(context->main, block->size);
}

cubesum_status workspace_take(cubesum_context *context, arena *memory, char **block, size_t bytes,
                              cubesum_error *error) {
    backend *main = context->main;
    *block = NULL;
    if (bytes == 0)
        return CUBESUM_OK;
    CUBESUM_TRY(workspace_check_limit(context, bytes, error));
    held_block *held = arena_take_owner(memory, sizeof *held, release);
    if (!held)
        return OUT_OF_MEMORY(error);
    *held = (held_block){context, .size = bytes};
    *block = held->bytes = allocate(held);
    if (!*block) {
        CUBESUM_TRY(backend_status(main, error));
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory on %s: a rank needs at least %s",
                            main->name, describe_need(context, bytes).text);
    }
    usage_hold(&context->usage, bytes);
    if ((uintptr_t)*block % sizeof(element) != 0)
        return INVALID(error, "the allocator's block is not aligned to %zu bytes", sizeof(element));
    return CUBESUM_OK;
}
