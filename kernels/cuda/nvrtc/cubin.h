/* Machine code for one GPU architecture. */
#pragma once

#include <stddef.h>

/* Whoever receives one frees `bytes` with free. */
typedef struct cubin {
    void *bytes;
    size_t size;
} cubin;
