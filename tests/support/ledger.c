#include "ledger.h"

#include <stdlib.h>

static void *allocate(void *user, size_t bytes) {
    ledger *books = user;
    if (++books->requests == books->failing_request)
        return NULL;
    books->held += bytes;
    books->total += bytes;
    return is_on_gpu() ? device_copy(NULL, bytes) : malloc(bytes);
}

static void release(void *user, void *block, size_t bytes) {
    ((ledger *)user)->held -= bytes;
    (is_on_gpu() ? device_free : free)(block);
}

cubesum_context_options ledger_options(ledger *books) {
    return (cubesum_context_options){.allocate = allocate, .release = release, .user = books};
}
