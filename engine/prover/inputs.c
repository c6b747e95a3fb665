#include "inputs.h"

#include "engine/base/fingerprint.h"
#include "engine/math/value_text.h"
#include "engine/statement/statement.h"

/* Checks that a source has the table's columns from `first` on. */
static cubesum_status check_source(const cubesum_source *source, size_t number, const air_table *table,
                                   size_t first, cubesum_error *error) {
    if (source->columns > table->declared.columns - first)
        return INVALID(error, "source %zu runs past its last column", number);
    for (size_t index = first; index < first + source->columns; index++) {
        if (table->types[index] != source->type)
            return INVALID(error, "source %zu is not of the type of its column %zu", number, index);
        if (table->is_counted[index])
            return INVALID(error, "source %zu runs into column %zu, which is counted and has no source",
                           number, index);
        if (table->is_witness[index] != table->is_witness[first])
            return INVALID(error, "source %zu has both fixed and witness columns", number);
    }
    return CUBESUM_OK;
}

/* Takes source `*next`, for the table's columns from `first` on. */
static cubesum_status take_source(cubesum_source *source, const cubesum_data *data, size_t *next,
                                  const air_table *table, size_t first, cubesum_error *error) {
    if (*next == data->source_count)
        return INVALID(error, "table \"%s\": the sources end before its column %zu", table->name, first);
    CUBESUM_TRY(READ_SIZED(cubesum_source, source, data->sources, *next, error));
    TRY_AT(check_source(source, (*next)++, table, first, error), error, "table \"%s\"", table->name);
    return CUBESUM_OK;
}

static cubesum_status check_all_taken(const cubesum_data *data, size_t taken, cubesum_error *error) {
    if (taken < data->source_count)
        return INVALID(error, "there are %zu sources, and the tables take %zu", data->source_count, taken);
    return CUBESUM_OK;
}

/* The first column from this one on that has a source, or the end. */
static size_t given_column(const air_table *table, size_t index) {
    while (index < table->declared.columns && table->is_counted[index])
        index++;
    return index;
}

#define FOR_EACH_GIVEN_RUN(first, table, width)                                                              \
    for (size_t(first) = given_column(table, 0); (first) < (table)->declared.columns;                        \
         (first) = given_column(table, (first) + (width)))

static size_t like_columns(const air_table *table, size_t first) {
    size_t end = first;
    while (end < table->declared.columns && table->types[end] == table->types[first] &&
           table->is_witness[end] == table->is_witness[first] && !table->is_counted[end])
        end++;
    return end - first;
}

/* With `has_witness`, the given sources have the witness columns too, and those are passed over. */
static cubesum_status stand_in_for_witness(cubesum_data *data, arena *memory, const constraint_system *system,
                                           const cubesum_data *given, bool has_witness,
                                           cubesum_error *error) {
    cubesum_source *sources = NULL;
    size_t count = 0, taken = 0;
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++) {
        FOR_EACH_GIVEN_RUN(first, table, sources[count++].columns) {
            if (!ARENA_GROW(memory, sources, count))
                return OUT_OF_MEMORY(error);
            bool is_read = given && !table->is_witness[first], is_given = is_read || has_witness;
            if (is_given)
                CUBESUM_TRY(take_source(&sources[count], given, &taken, table, first, error));
            if (!is_read)
                sources[count] = (cubesum_source){0, CUBESUM_RANDOM, table->types[first],
                                                  .columns = is_given ? sources[count].columns
                                                                      : like_columns(table, first)};
            sources[count].size = sizeof *sources;
        }
    }
    if (given)
        CUBESUM_TRY(check_all_taken(given, taken, error));
    data->sources = sources;
    data->source_count = count;
    return CUBESUM_OK;
}

cubesum_status inputs_make_up_data(cubesum_data *data, arena *memory, const constraint_system *system,
                                   cubesum_error *error) {
    *data = (cubesum_data){.size = sizeof *data};
    return stand_in_for_witness(data, memory, system, NULL, false, error);
}

/* The data has the witness's sources if it has more columns than are fixed. */
static cubesum_status leave_out_witness(cubesum_data *data, arena *memory, const constraint_system *system,
                                        cubesum_error *error) {
    size_t fixed = 0, given = 0;
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++)
        fixed += table->column_count - table->witness_count;
    for (size_t i = 0; i < data->source_count; i++) {
        cubesum_source source;
        CUBESUM_TRY(READ_SIZED(cubesum_source, &source, data->sources, i, error));
        given = add_bytes(given, source.columns);
    }
    cubesum_data callers = *data;
    return stand_in_for_witness(data, memory, system, &callers, given > fixed, error);
}

static cubesum_status describe_traces(proof_inputs *self, const planner *for_rank, cubesum_error *error) {
    const constraint_system *system = self->instance->system;
    machine rank = inputs_machine(self, for_rank->machine);
    size_t taken = 0;
    ARENA_TRY(self->traces, for_rank->memory, system->table_count, error);
    for (size_t i = 0; i < system->table_count; i++) {
        const instance_table *table = &self->instance->tables[i];
        size_t first = taken;
        cubesum_source source;
        FOR_EACH_GIVEN_RUN(index, table->air, source.columns)
            CUBESUM_TRY(take_source(&source, &self->data, &taken, table->air, index, error));
        self->traces[i] =
            (trace){system->field, machine_shard(&rank, system->order, table->height, table->variables), i,
                    table->air->name, .next = table->air->next};
        CUBESUM_TRY(
            trace_describe(&self->traces[i], for_rank, self->data.sources, first, taken - first, error));
    }
    return check_all_taken(&self->data, taken, error);
}

static cubesum_status start_key(proof_inputs *self, arena *memory, cubesum_error *error) {
    const cubesum_key *given = self->data.key;
    if (self->data.commitment)
        return INVALID(error, "a statement with witness columns or a key takes no commitment of yours");
    self->key_start = (key_writer){.memory = memory};
    CUBESUM_TRY(key_write_system(&self->key_start, self->instance, error));
    if (given && (given->byte_count < self->key_start.count ||
                  memcmp(given->bytes, self->key_start.bytes, self->key_start.count) != 0))
        return INVALID(error, "the key is for another statement");
    return committed_lay_out(self->commitments, memory, self->instance, error);
}

cubesum_status inputs_read_for(proof_inputs *self, inputs_use use, const planner *for_rank,
                               const cubesum_statement *statement, const cubesum_data *data,
                               cubesum_error *error) {
    CUBESUM_TRY(statement_check_finished(statement, error));
    *self = (proof_inputs){use, .instance = &statement->instance};
    CUBESUM_TRY(READ_SIZED(cubesum_data, &self->data, data, 0, error));
    if (!self->data.commitment != !self->data.commitment_bytes)
        return INVALID(error, "a commitment and its size come together");
    self->layout = skip_layout_to_prove(self->instance, self->data.commitment != NULL);
    if (use != INPUTS_PLAIN)
        CUBESUM_TRY(start_key(self, for_rank->memory, error));
    if (use == INPUTS_FOR_KEY)
        CUBESUM_TRY(leave_out_witness(&self->data, for_rank->memory, &statement->system, error));
    return describe_traces(self, for_rank, error);
}

bool inputs_are_committed(const cubesum_statement *statement, const cubesum_data *data) {
    cubesum_data given = {0};
    (void)READ_SIZED(cubesum_data, &given, data, 0, NULL);
    return given.key || (statement && statement->system.has_witness);
}

cubesum_status inputs_read(proof_inputs *self, const planner *for_rank, const cubesum_statement *statement,
                           const cubesum_data *data, cubesum_error *error) {
    inputs_use use = inputs_are_committed(statement, data) ? INPUTS_COMMITTED : INPUTS_PLAIN;
    return inputs_read_for(self, use, for_rank, statement, data, error);
}

static uint64_t fingerprint_of(const proof_inputs *self, uint64_t print) {
    const instance *claimed = self->instance;
    print = fingerprint_bytes(print, &claimed->digests[layout_skip(self->layout)], sizeof(digest));
    print = fingerprint_bytes(print, self->data.commitment, self->data.commitment_bytes);
    print = fingerprint_bytes(print, self->key_start.bytes, self->key_start.count);
    if (self->data.key)
        print = fingerprint_bytes(print, self->data.key->digest, sizeof(digest));
    for (size_t i = 0; self->use != INPUTS_FOR_KEY && i < claimed->system->table_count; i++)
        print = fingerprint_number(print, claimed->tables[i].height);
    for (size_t i = 0; self->use != INPUTS_FOR_KEY && i < claimed->system->public_count; i++)
        print = fingerprint_bytes(print, &claimed->publics[claimed->system->sorted_publics[i]],
                                  sizeof(cubesum_value));
    return print;
}

cubesum_status inputs_agree(cubesum_context *context, const proof_inputs *self, uint64_t purpose,
                            cubesum_error *error) {
    return comm_agree(context->comm, CUBESUM_OK, context->comm->ranks > 1 ? fingerprint_of(self, purpose) : 0,
                      error);
}

cubesum_status inputs_check_sums(const proof_inputs *self, const cubesum_value *found, cubesum_error *error) {
    const constraint_system *system = self->instance->system;
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++) {
        for (size_t i = 0; i < table->sum_count; i++, found++) {
            const cubesum_value *claimed = self->instance->sums[table->first_sum + i].equals;
            if (claimed && memcmp(claimed, found, sizeof *found) != 0)
                return REJECTED(error,
                                "table \"%s\", sum %zu: the claim is false: modulo p, the sum is %s, not %s",
                                table->name, i, value_text_of(system->field, found, false).text,
                                value_text_of(system->field, claimed, false).text);
        }
    }
    return CUBESUM_OK;
}
