/* A small transcript on SHA-256, which stands for whichever one a prover has. It starts as zeros. */
#pragma once

#include <cubesum/field.h>

#include <openssl/sha.h>
#include <string.h>

typedef struct transcript {
    uint64_t state[SHA256_DIGEST_LENGTH / sizeof(uint64_t)];
} transcript;

static inline void observe(transcript *self, const void *bytes, size_t count) {
    unsigned char link[2][SHA256_DIGEST_LENGTH];
    memcpy(link[0], self->state, sizeof *link);
    SHA256(bytes, count, link[1]);
    SHA256(*link, sizeof link, (unsigned char *)self->state);
}

static inline cubesum_value sample(transcript *self, cubesum_field field) {
    const cubesum_field_info *info = cubesum_field_describe(field);
    cubesum_value drawn = {{0}};
    observe(self, "sample", strlen("sample"));
    for (unsigned i = 0; i < info->degree; i++)
        drawn.coefficients[i] = self->state[i] % info->modulus;
    return drawn;
}
