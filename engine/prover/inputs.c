#include "inputs.h"

#include "engine/base/fingerprint.h"
#include "engine/math/value_text.h"
#include "engine/statement/statement.h"

/* Counts the sources from `first` on that make up the table's columns. */
static cubesum_status count_sources(const cubesum_data *data, size_t *count, size_t first,
                                    const air_table *table, cubesum_error *error) {
    *count = 0;
    for (size_t index = 0; index < table->column_count; ++*count) {
        cubesum_source source;
        if (first + *count == data->source_count)
            return INVALID(error, "the sources end before its column %zu", index);
        CUBESUM_TRY(READ_SIZED(cubesum_source, &source, data->sources, first + *count, error));
        if (source.columns > table->column_count - index)
            return INVALID(error, "source %zu runs past its last column", first + *count);
        for (size_t end = index + source.columns; index < end; index++)
            if (table->types[index] != source.type)
                return INVALID(error, "source %zu is not of the type of its column %zu", first + *count,
                               index);
    }
    return CUBESUM_OK;
}

cubesum_status inputs_read(proof_inputs *self, const planner *for_rank, const cubesum_statement *statement,
                           const cubesum_data *data, cubesum_error *error) {
    CUBESUM_TRY(statement_check_finished(statement, error));
    CUBESUM_TRY(READ_SIZED(cubesum_data, &self->data, data, 0, error));
    if (!self->data.commitment != !self->data.commitment_bytes)
        return INVALID(error, "a commitment and its size come together");
    const constraint_system *system = &statement->system;
    self->instance = &statement->instance;
    self->layout = skip_layout_to_prove(self->instance, self->data.commitment != NULL);
    ARENA_TRY(self->traces, for_rank->memory, system->table_count, error);
    size_t first = 0, count;
    for (size_t i = 0; i < system->table_count; i++, first += count) {
        const instance_table *table = &self->instance->tables[i];
        shard part = machine_shard(&for_rank->machine, system->order, table->height, table->variables);
        TRY_AT(count_sources(&self->data, &count, first, table->air, error), error, "table \"%s\"",
               table->air->name);
        self->traces[i] = (trace){system->field, part, i, table->air->name, .next = table->air->next};
        CUBESUM_TRY(trace_describe(&self->traces[i], for_rank, self->data.sources, first, count, error));
    }
    if (first < self->data.source_count)
        return INVALID(error, "there are %zu sources, and the tables take %zu", self->data.source_count,
                       first);
    return CUBESUM_OK;
}

cubesum_status inputs_agree(cubesum_context *context, const proof_inputs *self, uint64_t purpose,
                            cubesum_error *error) {
    purpose = fingerprint_bytes(purpose, &self->instance->digests[layout_skip(self->layout)], sizeof(digest));
    purpose = fingerprint_bytes(purpose, self->data.commitment, self->data.commitment_bytes);
    return comm_agree(context->comm, CUBESUM_OK, purpose, error);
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
