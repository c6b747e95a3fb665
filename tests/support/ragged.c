#include "ragged.h"

#include <stdlib.h>

static cubesum_status add_sum(cubesum_statement *statement, cubesum_builder *builder, const char *text,
                              cubesum_error *error) {
    cubesum_sum_spec sum = {.size = sizeof sum, .of = cubesum_expr_parse(builder, text)};
    return cubesum_statement_add_sum(statement, &sum, error);
}

static cubesum_status add_counting(cubesum_statement *statement, cubesum_builder *builder, size_t index,
                                   cubesum_error *error) {
    static const char *const texts[RAGGED_TABLES][3] = {
        {"a", "b", "-uses"}, {"k", "k^2", "1"}, {"k'", "k'^2", "-row_index^5"}};
    if (index == 0) {
        cubesum_expr_column(builder, "uses", CUBESUM_BASE);
        CUBESUM_TRY(cubesum_statement_mark_counted(statement, 3, 1, error));
    }
    cubesum_expr values[] = {cubesum_expr_parse(builder, texts[index][0]),
                             cubesum_expr_parse(builder, texts[index][1])};
    cubesum_lookup_spec lookup = {
        sizeof lookup,           "listed", values, 2, cubesum_expr_parse(builder, texts[index][2]),
        .free_count = index == 2};
    return cubesum_statement_add_lookup(statement, &lookup, error);
}

/* The periodic column names rows of the first table. */
static cubesum_status add_derived(cubesum_statement *statement, cubesum_builder *builder, ragged_shape shape,
                                  size_t index, cubesum_error *error) {
    uint64_t values[512];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (i * i + 1) % shape.heights[0];
    cubesum_expr_periodic(builder, "k", values, COUNT_OF(values) >> shape.heights[index] % 10);
    if (shape.claims & WITH_PRODUCTS)
        CUBESUM_TRY(add_sum(statement, builder, "k * k' * (row_index + e)", error));
    if (shape.claims & WITH_CONSTRAINTS)
        CUBESUM_TRY(cubesum_statement_add_zero(
            statement, cubesum_expr_parse(builder, "a * k' - k' * row_index"), error));
    return shape.claims & WITH_WITNESS ? add_counting(statement, builder, index, error) : CUBESUM_OK;
}

static cubesum_status add_table(cubesum_statement *statement, ragged_shape shape, size_t index,
                                cubesum_error *error) {
    static const char *const constraints[] = {"is_transition * (a' - a - 1)", "b - a^2", "is_first * a * e'"};
    const char name[] = {(char)('x' + index), '\0'};
    cubesum_table_spec table = {sizeof table, name, shape.heights[index],
                                .next = index == 2 ? CUBESUM_NEXT_REPEAT : CUBESUM_NEXT_WRAP};
    cubesum_builder *builder;
    CUBESUM_TRY(cubesum_statement_add_table(statement, &builder, &table, error));
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    cubesum_expr_column(builder, "b", CUBESUM_BASE);
    cubesum_expr_column(builder, "e", CUBESUM_EXT);
    if (shape.claims & WITH_WITNESS)
        CUBESUM_TRY(cubesum_statement_mark_witness(statement, 0, index ? 3 : 2, error));
    if (shape.claims & WITH_PRODUCTS)
        CUBESUM_TRY(add_sum(statement, builder, index ? "a * e" : "a * b", error));
    for (size_t i = 0; shape.claims & WITH_CONSTRAINTS && i < COUNT_OF(constraints); i++)
        CUBESUM_TRY(
            cubesum_statement_add_zero(statement, cubesum_expr_parse(builder, constraints[i]), error));
    if (shape.claims & WITH_DERIVED)
        CUBESUM_TRY(add_derived(statement, builder, shape, index, error));
    if (!(shape.claims & WITH_LOOKUPS) || index == 2)
        return CUBESUM_OK;
    cubesum_expr values[] = {cubesum_expr_parse(builder, "a'"),
                             cubesum_expr_parse(builder, index ? "a^2" : "b")};
    cubesum_lookup_spec lookup = {sizeof lookup, "squares", values, 2,
                                  .count = cubesum_expr_parse(builder, index ? "-1" : "1")};
    CUBESUM_TRY(cubesum_statement_add_lookup(statement, &lookup, error));
    lookup.bus = "weighted";
    lookup.count = cubesum_expr_parse(builder, index ? "-a" : "a");
    lookup.max_count = &(uint64_t){shape.heights[index] - 1};
    return shape.claims & WITH_WITNESS ? cubesum_statement_add_lookup(statement, &lookup, error) : CUBESUM_OK;
}

cubesum_status ragged_statement(cubesum_statement **statement, ragged_shape shape, cubesum_error *error) {
    CUBESUM_TRY(cubesum_statement_create(statement, shape.field, shape.order, error));
    CUBESUM_TRY(cubesum_statement_set_lookup_pow_bits(*statement, 2, error));
    CUBESUM_TRY(cubesum_statement_set_skip(*statement, shape.claims & WITH_SKIP ? 3 : 0, error));
    CUBESUM_TRY(cubesum_statement_set_hash(*statement, (cubesum_hash)(shape.heights[0] % 2), error));
    for (size_t i = 0; i < RAGGED_TABLES; i++)
        CUBESUM_TRY(add_table(*statement, shape, i, error));
    return cubesum_statement_finish(*statement, error);
}

ragged_shape ragged_case(unsigned number, unsigned claims, uint64_t tallest) {
    uint64_t height = tallest - random_below(tallest / 2);
    return (ragged_shape){(cubesum_field)(1 + number % 3),
                          (cubesum_order)(number % 2),
                          claims,
                          {height, claims & WITH_LOOKUPS ? height : 1 + random_below(height),
                           1 + random_below(height / 4 + 1)}};
}

static bool is_own(cubesum_rows own, uint64_t row) {
    uint64_t on = row - own.first;
    return row >= own.first && on % own.stride < own.run &&
           on / own.stride * own.run + on % own.stride < own.count;
}

static cubesum_status fill(void *user, void *out, size_t column_stride, uint64_t first_row, uint64_t rows,
                           cubesum_error *error) {
    ragged_reader *self = user;
    const cubesum_field_info *field = cubesum_field_describe(self->job->shape.field);
    __atomic_fetch_add(&self->rows, rows, __ATOMIC_RELAXED);
    if (__atomic_add_fetch(&self->calls, 1, __ATOMIC_RELAXED) == self->failing_call)
        return CUBESUM_FAIL(error, CUBESUM_INVALID, "the disk is gone");
    for (uint64_t i = 0, row = first_row; i < rows; i++, row++) {
        if (!is_own(self->own, row))
            return CUBESUM_FAIL(error, CUBESUM_FAILED, "another rank has that row");
        uint64_t square = (row * row + (row > 0 && row == self->job->wrong_row)) % field->modulus;
        memcpy((char *)out + i * field->word_bytes, &row, field->word_bytes);
        memcpy((char *)out + column_stride + i * field->word_bytes, &square, field->word_bytes);
    }
    return CUBESUM_OK;
}

const cubesum_data *ragged_data(ragged *self, const cubesum_context *context) {
    ragged_rank *own = &self->ranks[rank_of(context)];
    for (size_t i = 0; i < RAGGED_TABLES; i++) {
        ragged_reader *reader = &own->readers[i];
        *reader = (ragged_reader){.job = self, .failing_call = reader->failing_call};
        if (self->shape.claims & WITH_WITNESS)
            cubesum_slab_rows(context, &reader->own, self->shape.order, self->shape.heights[i], 0, NULL);
        else
            cubesum_context_rows(context, &reader->own, self->shape.order, self->shape.heights[i], NULL);
        own->sources[2 * i] = (cubesum_source){sizeof(cubesum_source), CUBESUM_CALLBACK, .columns = 2,
                                               .fill = fill, .user = reader};
        own->sources[2 * i + 1] =
            (cubesum_source){sizeof(cubesum_source), CUBESUM_RANDOM, CUBESUM_EXT, .columns = 1, .seed = i};
    }
    own->data = (cubesum_data){
        .size = sizeof own->data, .sources = own->sources, .source_count = COUNT_OF(own->sources)};
    return &own->data;
}

ragged *ragged_create(ragged_shape shape) {
    ragged *self = zeroed(1, sizeof *self);
    cubesum_context *context = cpu_context();
    self->shape = shape;
    EXPECT_OK(ragged_statement(&self->statement, shape, &test_error));
    EXPECT_OK(
        cubesum_prove(context, &self->expected, self->statement, ragged_data(self, context), &test_error));
    cubesum_context_destroy(context);
    return self;
}

void ragged_destroy(ragged *self) {
    cubesum_proof_destroy(self->expected);
    cubesum_statement_destroy(self->statement);
    free(self);
}

cubesum_status ragged_prove(cubesum_context *context, void *job, cubesum_error *error) {
    ragged *self = job;
    cubesum_proof *proof;
    context_take_usage(context);
    CUBESUM_TRY(cubesum_prove(context, &proof, self->statement, ragged_data(self, context), error));
    self->ranks[rank_of(context)].usage = context_take_usage(context);
    bool is_same = memcmp(proof->bytes, self->expected->bytes, proof->byte_count) == 0;
    cubesum_proof_destroy(proof);
    return is_same ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_REJECTED, "the proof differs");
}

cubesum_status ragged_verify(cubesum_context *context, void *job, cubesum_error *error) {
    ragged *self = job;
    return cubesum_verify(context, self->statement, self->expected, ragged_data(self, context), error);
}

plan_report ragged_plan(ragged *self, team *ranks) {
    cubesum_context *context = ranks->members[0].context;
    bench_job job = {BENCH_STATEMENT, .statement = self->statement, .data = ragged_data(self, context)};
    plan_report plan;
    EXPECT_OK(plan_job(context, &plan, &job, ranks->ranks, false, DEFAULT_NETWORK, &test_error));
    return plan;
}
