#include "filled.h"

static bool is_filled(const air_table *air, size_t index) {
    return index >= air->declared.columns || air->is_counted[index];
}

static size_t bytes_of(const cubesum_source *source) {
    return workspace_aligned(source->columns * source->column_stride);
}

/* For the columns from `first` on: all digits, or else one counted column. It takes the form of the first
 * given source, so that the table's columns stay uniform if they are. */
static cubesum_source source_for(const trace *given, const air_table *air, uint32_t first, bool is_gpu) {
    cubesum_source source = source_in_place(is_gpu, given->field, NULL, air->types[first],
                                            first < air->declared.columns ? 1 : air->column_count - first);
    source.form = given->source_count > 0 ? given->sources->form : source.form;
    source.row_stride = source_value_bytes(given->field, &source);
    source.column_stride = round_up(given->shard.rows * source.row_stride, sizeof(element));
    return source;
}

cubesum_status filled_describe(trace *rows, planner *total, const air_table *air, bool are_read,
                               cubesum_error *error) {
    if (!filled_has_any(air))
        return CUBESUM_OK;
    const cubesum_source *given = rows->sources;
    cubesum_source *sources;
    ARENA_TRY(sources, total->memory, rows->source_count + air->column_count - rows->column_count, error);
    cubesum_source *added = sources;
    for (uint32_t first = 0; first < air->column_count; first += (uint32_t)added++->columns) {
        *added = is_filled(air, first) ? source_for(rows, air, first, total->machine.is_gpu) : *given++;
        if (!is_filled(air, first))
            continue;
        rows->row_bytes += added->columns * added->row_stride;
        if (are_read)
            total->machine = machine_holding(total->machine, bytes_of(added));
        else
            added->origin = CUBESUM_RANDOM;
    }
    rows->sources = sources;
    rows->source_count = (size_t)(added - sources);
    rows->column_count = air->column_count;
    *rows = trace_on_machine(*rows, &total->machine); /* stand-ins add to what loading copies */
    return CUBESUM_OK;
}

cubesum_status filled_allocate(cubesum_context *context, arena *memory, const trace *rows,
                               const air_table *air, cubesum_error *error) {
    size_t first = 0;
    FOR_EACH_SOURCE(source, rows) {
        char *block;
        if (is_filled(air, first) && rows->shard.rows > 0) {
            CUBESUM_TRY(workspace_take(context, memory, &block, bytes_of(source), error));
            context->main->ops->clear(context->main, block, bytes_of(source));
            ((cubesum_source *)source)->data = block;
        }
        first += source->columns;
    }
    return CUBESUM_OK;
}
