#include "example.h"

#include <stdlib.h>

static void add_source(example *self, cubesum_type type, size_t columns) {
    size_t index = self->data.source_count++;
    self->sources[index] = (cubesum_source){.size = sizeof(cubesum_source),
                                            .origin = CUBESUM_RANDOM,
                                            .type = type,
                                            .columns = columns,
                                            .seed = index};
}

static void add_table(example *self, const char *name, uint64_t height, size_t extra_columns) {
    cubesum_builder *builder;
    cubesum_table_spec table = {.size = sizeof table, .name = name, .height = height};
    EXPECT_OK(cubesum_statement_add_table(self->statement, &builder, &table, &test_error));
    cubesum_expr e = cubesum_expr_column(builder, "e", CUBESUM_EXT);
    cubesum_expr a = cubesum_expr_column(builder, "a", CUBESUM_BASE);
    for (size_t i = 0; i < extra_columns; i++)
        cubesum_expr_column(builder, NULL, CUBESUM_BASE);
    add_source(self, CUBESUM_EXT, 1);
    add_source(self, CUBESUM_BASE, 1 + extra_columns);
    cubesum_value point[CUBESUM_MAX_VARIABLES];
    for (uint64_t i = 0; i < COUNT_OF(point); i++)
        point[i] = (cubesum_value){{i, 3}};
    cubesum_sum_spec product = {.size = sizeof product, .of = cubesum_expr_mul(builder, a, e)};
    cubesum_sum_spec weighted = {
        .size = sizeof weighted, .of = cubesum_expr_parse(builder, "a^2 - k"), .eq = point};
    EXPECT_OK(cubesum_statement_add_sum(self->statement, &product, &test_error));
    EXPECT_OK(cubesum_statement_add_sum(self->statement, &weighted, &test_error));
}

example *example_create(cubesum_field field, cubesum_order order, uint64_t first_height,
                        uint64_t second_height, size_t extra_columns) {
    example *self = zeroed(1, sizeof *self);
    self->data = (cubesum_data){.size = sizeof self->data, .sources = self->sources};
    EXPECT_OK(cubesum_statement_create(&self->statement, field, order, &test_error));
    EXPECT_OK(cubesum_statement_add_public(self->statement, "k", &(cubesum_value){{5, 6}}, &test_error));
    add_table(self, "first", first_height, extra_columns);
    add_table(self, "second", second_height, 0);
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
    return self;
}

void example_destroy(example *self) {
    cubesum_statement_destroy(self->statement);
    free(self);
}

cubesum_proof *example_prove(const example *self, cubesum_context *context) {
    cubesum_proof *proof;
    EXPECT_OK(cubesum_prove(context, &proof, self->statement, &self->data, &test_error));
    return proof;
}

cubesum_status example_verify(const example *self, cubesum_context *context, const void *bytes,
                              size_t count) {
    cubesum_proof *proof;
    CUBESUM_TRY(cubesum_proof_decode(&proof, bytes, count, &test_error));
    cubesum_status status = cubesum_verify(context, self->statement, proof, &self->data, &test_error);
    cubesum_proof_destroy(proof);
    return status;
}
