/* A workshop without a GPU: what it loads is a copy of the cubin. */
#pragma once

#include "kernels/cuda/nvrtc/workshop.h"

#include <stdlib.h>
#include <string.h>

enum { ARCHITECTURE = 90 };

static inline cubesum_status copy_cubin(void *user, void **loaded, cubin code, cubesum_error *error) {
    (void)user;
    cubin *copy = *loaded = malloc(sizeof code + code.size);
    if (!copy)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    *copy = (cubin){memcpy(copy + 1, code.bytes, code.size), code.size};
    return CUBESUM_OK;
}

static inline workshop *open_workshop(int architecture, int threads) {
    return workshop_create(architecture, threads, (code_loader){copy_cubin, free, NULL});
}

static inline build *order_text(workshop *shop, const char *text) {
    return workshop_order(shop, (build_order){.source = strdup(text)});
}

static inline build *start_text(workshop *shop, const char *text) {
    build *job = order_text(shop, text);
    workshop_compile(shop, job);
    return job;
}
