#include "counters.h"

#include <stdlib.h>

static const char *const constraints[] = {"is_first * (b - start)", "is_transition * (b' - a - 11)",
                                          "c - a * a"};

void batch_constrain(batch *self, const char *const *texts, size_t count) {
    cubesum_builder *builder;
    cubesum_expr outputs[MOST_CONSTRAINTS];
    EXPECT_OK(cubesum_builder_create(&builder, self->field, &test_error));
    cubesum_expr_public(builder, "start");
    for (int i = 0; i < COLUMN_COUNT; i++)
        cubesum_expr_column(builder, (char[]){(char)('a' + i), '\0'}, CUBESUM_BASE);
    for (size_t i = 0; i < count; i++)
        outputs[i] = cubesum_expr_parse(builder, texts[i]);
    cubesum_program_destroy(self->program);
    EXPECT_OK(cubesum_program_compile(builder, &self->program, outputs, count, &test_error));
    cubesum_builder_destroy(builder);
}

batch *batch_of_case(unsigned number) {
    batch *self = zeroed(1, sizeof *self);
    self->field = (cubesum_field)(1 + number % 3);
    self->order = (cubesum_order)(number % 2);
    self->alignment = (cubesum_alignment)random_below(2);
    batch_constrain(self, constraints, COUNT_OF(constraints));
    self->start = naive_integer(10);
    draw_generic_values(self->field, self->weights, COUNT_OF(self->weights));
    draw_generic_values(self->field, self->eq, MOST_VARIABLES);
    draw_generic_values(self->field, self->challenges, MOST_VARIABLES);
    return self;
}

void batch_destroy(batch *self) {
    cubesum_program_destroy(self->program);
    free(self);
}

counter *batch_add_counter(batch *self, const char *name, uint64_t height) {
    counter *added = &self->tables[self->table_count++];
    *added = (counter){.field = self->field, .name = name, .height = height};
    for (uint64_t row = 0; row < height; row++) {
        added->cells[A][row] = row;
        added->cells[B][row] = row + 10;
        added->cells[C][row] = row * row;
    }
    return added;
}

static cubesum_status fill(void *user, void *out, size_t column_stride, uint64_t first_row, uint64_t rows,
                           cubesum_error *error) {
    (void)error;
    const counter *table = user;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        char *at = (char *)out + i * column_stride;
        for (uint64_t row = first_row; row < first_row + rows; row++)
            at = store_value(table->field, at, naive_integer(table->cells[i][row]), CUBESUM_BASE,
                             CUBESUM_CANONICAL);
    }
    return CUBESUM_OK;
}

cubesum_status batch_play(cubesum_context *context, void *argument, cubesum_error *error) {
    batch *self = argument;
    cubesum_claim claim = {.size = sizeof claim,
                           .program = self->program,
                           .publics = &self->start,
                           .weights = self->weights,
                           .eq = self->eq,
                           .is_zero = true};
    cubesum_source sources[COUNT_OF(self->tables)];
    cubesum_table tables[COUNT_OF(self->tables)];
    for (size_t i = 0; i < self->table_count; i++) {
        counter *given = &self->tables[i];
        sources[i] = (cubesum_source){.size = sizeof *sources,
                                      .origin = CUBESUM_CALLBACK,
                                      .columns = COLUMN_COUNT,
                                      .fill = fill,
                                      .user = given};
        tables[i] = (cubesum_table){.size = sizeof *tables,
                                    .height = given->height,
                                    .sources = &sources[i],
                                    .source_count = 1,
                                    .claims = &claim,
                                    .claim_count = 1,
                                    .name = given->name};
    }
    cubesum_session_config config = {
        sizeof config, self->field, self->order, self->alignment, tables, self->table_count, 0};
    cubesum_session *session;
    cubesum_status status = cubesum_session_create(context, &session, &config, error);
    for (unsigned round = 0; status == CUBESUM_OK && round < cubesum_session_rounds(session); round++)
        status = cubesum_session_bind(session, &self->challenges[round], error);
    cubesum_session_destroy(session);
    return status;
}
