#include "committed.h"

/* A table without rows is laid out as one without columns. */
static cubesum_status take_columns(laid_table *laid, arena *memory, const instance_table *table,
                                   bool of_witness, cubesum_error *error) {
    cubesum_type *types;
    ARENA_TRY(types, memory, table->air->column_count, error);
    *laid = (laid_table){max_u64(table->height, 1), .types = types};
    for (uint32_t i = 0; table->height > 0 && i < table->air->column_count; i++)
        if (table->air->is_witness[i] == of_witness)
            types[laid->column_count++] = table->air->types[i];
    return CUBESUM_OK;
}

cubesum_status committed_lay_out(lane_layout commitments[COMMITMENTS], arena *memory, const instance *claimed,
                                 cubesum_error *error) {
    const constraint_system *system = claimed->system;
    for (unsigned kind = 0; kind < COMMITMENTS; kind++) {
        lane_layout *layout = &commitments[kind];
        *layout = (lane_layout){system->field, system->order, system->hash, system->slabs,
                                .table_count = system->table_count};
        ARENA_TRY(layout->tables, memory, system->table_count, error);
        for (size_t i = 0; i < system->table_count; i++)
            CUBESUM_TRY(
                take_columns(&layout->tables[i], memory, &claimed->tables[i], kind == WITNESS, error));
        CUBESUM_TRY(lanes_lay_out(layout, error));
    }
    return CUBESUM_OK;
}
