#include "opening_call.h"

#include "cubesum/statement.h"
#include "engine/statement/system.h"
#include "opening.h"

static cubesum_status read_table(laid_table *table, arena *memory, const cubesum_matrix *matrix,
                                 cubesum_error *error) {
    cubesum_type *types = NULL;
    CUBESUM_TRY(argument_height(table->height = matrix->height, error));
    for (size_t i = 0; i < matrix->source_count; i++) {
        cubesum_source source;
        CUBESUM_TRY(READ_SIZED(cubesum_source, &source, matrix->sources, i, error));
        if ((unsigned)source.type > CUBESUM_EXT || source.columns > CUBESUM_MAX_COLUMNS - table->column_count)
            return INVALID(error, "source %zu is of no known type, or takes the columns over %d", i,
                           CUBESUM_MAX_COLUMNS);
        for (size_t k = 0; k < source.columns; k++) {
            if (!ARENA_GROW(memory, types, table->column_count))
                return OUT_OF_MEMORY(error);
            types[table->column_count++] = source.type;
        }
    }
    table->types = types;
    return table->column_count > 0 ? CUBESUM_OK : INVALID(error, "it has no columns");
}

cubesum_status opening_call_read_config(lane_layout *layout, cubesum_matrix **matrices, arena *memory,
                                        const cubesum_commitment_config *config, cubesum_error *error) {
    cubesum_commitment_config given;
    CUBESUM_TRY(READ_SIZED(cubesum_commitment_config, &given, config, 0, error));
    *layout = (lane_layout){.hash = given.hash,
                            .slabs = given.slabs ? given.slabs : CUBESUM_DEFAULT_SLABS,
                            .table_count = given.matrix_count};
    CUBESUM_TRY(argument_hash(layout->hash, error));
    CUBESUM_TRY(argument_slabs(layout->slabs, error));
    if (given.matrix_count == 0 || given.matrix_count > MAX_TABLES)
        return INVALID(error, "a commitment has from 1 to %d matrices, not %zu", MAX_TABLES,
                       given.matrix_count);
    ARENA_TRY(layout->tables, memory, given.matrix_count, error);
    ARENA_TRY(*matrices, memory, given.matrix_count, error);
    for (size_t i = 0, columns = 0; i < given.matrix_count; i++) {
        cubesum_matrix *matrix = &(*matrices)[i];
        CUBESUM_TRY(READ_SIZED(cubesum_matrix, matrix, given.matrices, i, error));
        if (matrix->field != (*matrices)->field || matrix->order != (*matrices)->order)
            return INVALID(error, "matrix %zu has another field or order than the first", i);
        TRY_AT(read_table(&layout->tables[i], memory, matrix, error), error, "matrix %zu", i);
        if ((columns += layout->tables[i].column_count) > CUBESUM_MAX_STATEMENT_COLUMNS)
            return INVALID(error, "a commitment has at most %d columns", CUBESUM_MAX_STATEMENT_COLUMNS);
    }
    CUBESUM_TRY(argument_field(&layout->field, (*matrices)->field, error));
    CUBESUM_TRY(argument_order(layout->order = (*matrices)->order, error));
    return lanes_lay_out(layout, error);
}

static void observe_shapes(cubesum_transcript *transcript, const lane_layout *layout, const uint8_t *root) {
    const uint64_t numbers[] = {layout->order, layout->hash, layout->slabs, layout->table_count};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        transcript_observe_number(transcript, numbers[i]);
    transcript_observe_digest(transcript, layout->hash, root);
    for (const laid_table *table = layout->tables; table < layout->tables + layout->table_count; table++) {
        transcript_observe_number(transcript, table->height);
        transcript_observe_number(transcript, table->column_count);
        for (uint32_t i = 0; i < table->column_count; i++)
            transcript_observe_word(transcript, table->types[i]);
    }
}

static cubesum_status read_next_columns(table_claim *claim, cubesum_transcript *transcript,
                                        const laid_table *table, const cubesum_evaluation_claim *given,
                                        cubesum_error *error) {
    CUBESUM_TRY(argument_next(claim->next = given->next, error));
    transcript_observe_number(transcript, given->next);
    transcript_observe_number(transcript, given->next_count);
    for (size_t i = 0; i < given->next_count; i++) {
        REQUIRE(given->next_columns, error);
        size_t index = given->next_columns[i];
        if (index >= table->column_count || (i > 0 && index <= given->next_columns[i - 1]))
            return INVALID(error, "the next-row columns must ascend, and be below %u", table->column_count);
        transcript_observe_number(transcript, claim->next_columns[claim->next_count++] = (uint32_t)index);
    }
    return CUBESUM_OK;
}

static cubesum_status read_point(row_point *point, cubesum_transcript *transcript, arena *memory,
                                 const lane_layout *layout, uint64_t height,
                                 const cubesum_evaluation_claim *given, cubesum_error *error) {
    const field_ops *field = layout->field;
    element *skip_weights, challenge;
    ARENA_TRY(skip_weights, memory, power_of_two(given->skip), error);
    *point = row_point_start(field, layout->order, (unsigned)max_u64(variables_of(height), given->skip),
                             given->skip, skip_weights);
    for (unsigned bit = 0; bit < point->variables; bit++) {
        if (row_point_skips(point, bit))
            continue;
        REQUIRE(given->point, error);
        CUBESUM_TRY(argument_values(field, &point->coordinates[bit], &given->point[bit], 1, "point", error));
        transcript_observe_values(transcript, &given->point[bit], 1);
    }
    if (given->skip == 0)
        return CUBESUM_OK;
    CUBESUM_TRY(argument_values(field, &challenge, &given->skip_challenge, 1, "skip_challenge", error));
    transcript_observe_values(transcript, &given->skip_challenge, 1);
    subgroup_weights(field, skip_weights, given->skip, challenge);
    return CUBESUM_OK;
}

static cubesum_status read_claim(opening_claims *read, cubesum_transcript *transcript, arena *memory,
                                 size_t index, const cubesum_evaluation_claim *given, cubesum_error *error) {
    const lane_layout *layout = read->layout;
    const laid_table *table = &layout->tables[index];
    table_claim *claim = &read->tables[index];
    transcript_observe_number(transcript, claim->is_made = given->evaluations != NULL);
    if (!claim->is_made)
        return CUBESUM_OK;
    CUBESUM_TRY(argument_skip(given->skip, error));
    transcript_observe_number(transcript, given->skip);
    CUBESUM_TRY(read_next_columns(claim, transcript, table, given, error));
    CUBESUM_TRY(read_point(&claim->point, transcript, memory, layout, table->height, given, error));
    element *evaluations = read->evaluations + read->evaluation_count;
    read->evaluation_count += table->column_count + claim->next_count;
    CUBESUM_TRY(argument_values(layout->field, evaluations, given->evaluations, table->column_count,
                                "evaluations", error));
    return argument_values(layout->field, evaluations + table->column_count, given->next_evaluations,
                           claim->next_count, "next_evaluations", error);
}

cubesum_status opening_call_begin(opening_claims *read, cubesum_transcript *transcript, arena *memory,
                                  const lane_layout *layout, const uint8_t *root,
                                  const cubesum_evaluation_claim *claims, const cubesum_transcript *callers,
                                  cubesum_error *error) {
    *transcript = callers ? *callers : transcript_start(layout->field, CUBESUM_SPONGE_DEFAULT);
    if (transcript->field != layout->field)
        return INVALID(error, "the transcript is for %s, and the commitment for %s",
                       transcript->field->info.name, layout->field->info.name);
    if (!digest_is_valid(layout->field, layout->hash, root))
        return REJECTED(error, "a word of the root is not below p");
    observe_shapes(transcript, layout, root);
    CUBESUM_TRY(opening_claims_start(read, memory, layout, error));
    for (size_t i = 0; i < layout->table_count; i++) {
        cubesum_evaluation_claim given;
        CUBESUM_TRY(READ_SIZED(cubesum_evaluation_claim, &given, claims, i, error));
        TRY_AT(read_claim(read, transcript, memory, i, &given, error), error, "claim %zu", i);
    }
    return read->evaluation_count > 0 ? CUBESUM_OK : INVALID(error, "no claim has evaluations");
}

cubesum_status cubesum_opening_verify(const cubesum_commitment_config *config, const uint8_t *root,
                                      const cubesum_evaluation_claim *claims, const void *bytes,
                                      size_t byte_count, cubesum_transcript *transcript,
                                      cubesum_error *error) {
    REQUIRE(root, error);
    if (byte_count > 0)
        REQUIRE(bytes, error);
    SCOPED(arena_free) arena memory = {0};
    lane_layout layout;
    cubesum_matrix *matrices;
    opening_claims read;
    cubesum_transcript own;
    digest aligned;
    opening_bytes stream = {bytes, .length = byte_count};
    memcpy(&aligned, root, sizeof aligned);
    CUBESUM_TRY(opening_call_read_config(&layout, &matrices, &memory, config, error));
    CUBESUM_TRY(opening_call_begin(&read, &own, &memory, &layout, root, claims, transcript, error));
    CUBESUM_TRY(opening_verify(&read, &aligned, &stream, &own, error));
    if (transcript)
        *transcript = own;
    return opening_check_end(&stream, error);
}
