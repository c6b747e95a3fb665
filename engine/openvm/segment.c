#include "segment.h"

#include "engine/logup/stack.h"

#include <inttypes.h>
#include <stdlib.h>

static cubesum_status read_publics(segment *self, const cubesum_openvm_trace *given, cubesum_error *error) {
    const openvm_air *air = &self->key->airs[given->air_id];
    if (given->public_count != air->public_count)
        return INVALID(error, "it has %zu public values, and its AIR %zu", given->public_count,
                       air->public_count);
    for (size_t i = 0; i < air->public_count; i++) {
        REQUIRE(given->public_values, error);
        if (given->public_values[i] >= self->instance.system->field->info.modulus)
            return INVALID(error, "public value %zu is %" PRIu64 ", which is not below p", i,
                           given->public_values[i]);
        self->instance.publics[air->first_public + i].coefficients[0] = given->public_values[i];
    }
    return CUBESUM_OK;
}

static cubesum_status read_columns(segment *self, const planner *for_rank, const cubesum_openvm_trace *given,
                                   cubesum_error *error) {
    trace *rows = &self->inputs.traces[given->air_id];
    uint32_t width = self->instance.system->tables[given->air_id].column_count;
    rows->shard = machine_shard(&for_rank->machine, CUBESUM_LOW, given->height, variables_of(given->height));
    CUBESUM_TRY(trace_describe(rows, for_rank, given->sources, 0, given->source_count, error));
    if (rows->column_count != width)
        return INVALID(error, "it has %u columns, and its AIR %u", rows->column_count, width);
    FOR_EACH_SOURCE(source, rows)
        if (source->type != CUBESUM_BASE)
            return INVALID(error, "source %td is not of base values", source - rows->sources);
    return CUBESUM_OK;
}

static cubesum_status read_trace(segment *self, const planner *for_rank, const cubesum_openvm_trace *given,
                                 cubesum_error *error) {
    if (given->air_id >= self->instance.system->table_count)
        return INVALID(error, "the key has only %zu AIRs", self->instance.system->table_count);
    instance_table *table = &self->instance.tables[given->air_id];
    if (table->height > 0)
        return INVALID(error, "there are two");
    CUBESUM_TRY(argument_height(given->height, error));
    if (given->height != power_of_two(variables_of(given->height)))
        return INVALID(error, "its height is %" PRIu64 ", which is no power of two", given->height);
    table->height = given->height;
    self->air_ids[self->air_count++] = given->air_id;
    CUBESUM_TRY(read_publics(self, given, error));
    return read_columns(self, for_rank, given, error);
}

static int by_falling_height(const void *a, const void *b, void *traces) {
    return trace_compare_heights((const trace *)traces + *(const size_t *)a,
                                 (const trace *)traces + *(const size_t *)b);
}

cubesum_status segment_read(segment *self, const planner *for_rank, const cubesum_openvm_trace *traces,
                            size_t count, cubesum_error *error) {
    const instance *of_key = &self->key->statement->instance;
    const constraint_system *system = self->instance.system = of_key->system;
    arena *memory = for_rank->memory;
    if (count == 0)
        return INVALID(error, "a proof needs a trace");
    memcpy(self->instance.digests, of_key->digests,
           sizeof of_key->digests); /* by which the ranks compare keys */
    self->instance.tables = ARENA_ARRAY(memory, instance_table, system->table_count);
    self->instance.publics = ARENA_ARRAY(memory, cubesum_value, system->public_count);
    self->air_ids = ARENA_ARRAY(memory, size_t, system->table_count);
    self->inputs = (proof_inputs){INPUTS_PLAIN, &self->instance, .layout = &self->layout};
    ARENA_TRY(self->inputs.traces, memory, system->table_count, error);
    for (size_t i = 0; i < system->table_count; i++)
        self->inputs.traces[i] = (trace){system->field, machine_shard(&for_rank->machine, CUBESUM_LOW, 0, 0),
                                         i, .name = system->tables[i].name};
    for (size_t i = 0; i < count; i++) {
        cubesum_openvm_trace given;
        CUBESUM_TRY(READ_SIZED(cubesum_openvm_trace, &given, traces, i, error));
        TRY_AT(read_trace(self, for_rank, &given, error), error, "the trace of AIR %zu", given.air_id);
    }
    qsort_r(self->air_ids, count, sizeof *self->air_ids, by_falling_height, self->inputs.traces);
    return CUBESUM_OK;
}

cubesum_status segment_repeat(segment *self, cubesum_context *context, arena *memory, cubesum_error *error) {
    for (const size_t *id = self->air_ids; id < self->air_ids + self->air_count; id++) {
        trace *rows = &self->inputs.traces[*id];
        TRY_AT(trace_repeat(context, memory, rows, segment_skip(self), error), error, "the trace of AIR %zu",
               *id);
        self->instance.tables[*id].height = rows->shard.height;
    }
    CUBESUM_TRY(derive_shapes(&self->instance, memory, error));
    if (segment_layers(&self->instance) > CUBESUM_MAX_VARIABLES)
        return INVALID(error, "the traces have 2^%d interactions or more", CUBESUM_MAX_VARIABLES);
    return sumchecks_lay_out_joint(&self->layout, memory, &self->instance, segment_skip(self), error);
}

cubesum_status segment_derive(segment *self, arena *memory, cubesum_error *error) {
    CUBESUM_TRY(derive_instance(&self->instance, memory, error));
    self->inputs.layout = layout_of_today(&self->instance, 0);
    return CUBESUM_OK;
}

unsigned segment_layers(const instance *claimed) { return variables_of(stack_leaf_count(claimed) + 1); }
