/* A small statement on generated columns: two tables, each with the claims a * e and eq * (a^2 - k). */
#pragma once

#include "team.h"

typedef struct example {
    cubesum_statement *statement;
    cubesum_source sources[4];
    cubesum_data data;
} example;

/* The first table has `extra_columns` that no claim reads. */
example *example_create(cubesum_field field, cubesum_order order, uint64_t first_height,
                        uint64_t second_height, size_t extra_columns);
void example_destroy(example *self);

cubesum_proof *example_prove(const example *self, cubesum_context *context);

/* Decodes and verifies, with the message in test_error. */
cubesum_status example_verify(const example *self, cubesum_context *context, const void *bytes, size_t count);
