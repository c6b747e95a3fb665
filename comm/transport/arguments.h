/* Checking what a communicator is made from. This is inline because both libraries need it, and neither
 * exports more than its public headers. */
#pragma once

#include "cubesum/status.h"

#include <string.h>

#define INVALID(error, ...) CUBESUM_FAIL(error, CUBESUM_INVALID, __VA_ARGS__)

/* `size` is that of the members that are read. Any after them must be zero. */
static inline cubesum_status check_size(const void *given, size_t size, const char *type,
                                        cubesum_error *error) {
    const size_t largest = 4096, claimed = *(const size_t *)given;
    if (claimed < size || claimed > largest)
        return INVALID(error, "%s.size is %zu; set it to the struct's sizeof", type, claimed);
    for (size_t i = size; i < claimed; i++)
        if (((const char *)given)[i] != 0)
            return INVALID(error, "%s sets a member that version %s does not have", type, CUBESUM_VERSION);
    return CUBESUM_OK;
}

/* The library cubesum_mpi and the core share the layout of a communicator, which any release may change. */
static inline cubesum_status check_core_version(cubesum_error *error) {
    if (strcmp(cubesum_version(), CUBESUM_VERSION) == 0)
        return CUBESUM_OK;
    return INVALID(error, "libcubesum_mpi is of version %s, and libcubesum of %s", CUBESUM_VERSION,
                   cubesum_version());
}
