/* A statement with each kind of claim that holds for any column, height and public. It needs only the public
 * calls that build a statement. */
#pragma once

#include "cubesum/cubesum.h"

static const cubesum_source weighted_source = {sizeof(cubesum_source), CUBESUM_RANDOM, .columns = 1,
                                               .seed = 7};

static const cubesum_data weighted_data = {sizeof(cubesum_data), &weighted_source, 1, "a commitment",
                                           .commitment_bytes = 12};

static inline cubesum_status weighted_statement(cubesum_statement **statement, uint64_t height,
                                                cubesum_value weight, cubesum_error *error) {
    cubesum_builder *builder;
    CUBESUM_TRY(cubesum_statement_create(statement, CUBESUM_KOALABEAR, CUBESUM_LOW, error));
    CUBESUM_TRY(cubesum_statement_set_lookup_pow_bits(*statement, 4, error));
    CUBESUM_TRY(cubesum_statement_set_skip(*statement, 2, error));
    CUBESUM_TRY(cubesum_statement_add_public(*statement, "weight", &weight, error));
    cubesum_table_spec table = {sizeof table, "t", .height = height};
    CUBESUM_TRY(cubesum_statement_add_table(*statement, &builder, &table, error));
    cubesum_expr column = cubesum_expr_column(builder, "a", CUBESUM_BASE);
    cubesum_sum_spec sum = {sizeof sum, .of = cubesum_expr_parse(builder, "weight * a * a'")};
    CUBESUM_TRY(cubesum_statement_add_sum(*statement, &sum, error));
    CUBESUM_TRY(cubesum_statement_add_zero(
        *statement, cubesum_expr_parse(builder, "(a + 1)^2 - a^2 - 2 * a - 1"), error));
    for (unsigned i = 0; i < 2; i++) {
        cubesum_lookup_spec lookup = {sizeof lookup, "bus", &column, 1,
                                      .count = cubesum_expr_parse(builder, i ? "-weight" : "weight")};
        CUBESUM_TRY(cubesum_statement_add_lookup(*statement, &lookup, error));
    }
    return cubesum_statement_finish(*statement, error);
}
