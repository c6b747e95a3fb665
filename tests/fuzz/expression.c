/* Any text as a sum and as a constraint, on three rows. */
#include "harness.h"

static cubesum_status build(cubesum_statement *statement, const char *text, cubesum_error *error) {
    cubesum_builder *builder;
    cubesum_table_spec table = {.size = sizeof table, .name = "t", .height = 3};
    CUBESUM_TRY(cubesum_statement_add_public(statement, "k", &(cubesum_value){{2, 3}}, error));
    CUBESUM_TRY(cubesum_statement_add_table(statement, &builder, &table, error));
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    cubesum_expr_column(builder, "c[0]", CUBESUM_BASE);
    cubesum_expr_column(builder, "e", CUBESUM_EXT);
    cubesum_expr let = cubesum_expr_let(builder, "u");
    cubesum_expr_define(builder, let, cubesum_expr_parse(builder, "a * e' + k"));
    cubesum_sum_spec sum = {.size = sizeof sum, .of = cubesum_expr_parse(builder, text)};
    CUBESUM_TRY(cubesum_statement_add_sum(statement, &sum, error));
    if (strlen(text) % 4 == 0)
        CUBESUM_TRY(cubesum_statement_add_zero(statement, sum.of, error));
    return cubesum_statement_finish(statement, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    cubesum_source sources[] = {{sizeof *sources, CUBESUM_RANDOM, CUBESUM_BASE, .columns = 2},
                                {sizeof *sources, CUBESUM_RANDOM, CUBESUM_EXT, .columns = 1}};
    char *text = strndup((const char *)bytes, count);
    cubesum_statement *statement;
    cubesum_error error;
    MUST(cubesum_statement_create(&statement, (cubesum_field)(1 + count % 3), CUBESUM_LOW, &error) ==
         CUBESUM_OK);
    if (is_accepted(build(statement, text, &error), &error))
        prove_and_verify(statement, &(cubesum_data){sizeof(cubesum_data), sources, .source_count = 2});
    cubesum_statement_destroy(statement);
    free(text);
    return 0;
}
