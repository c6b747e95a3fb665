#include "atoms.h"

cubesum_status atoms_plan_start(atoms_plan *self, arena *memory, const air_table *air, const trace_view *view,
                                cubesum_error *error) {
    const affine_forms *forms = &air->lookups.forms;
    const cubesum_program *program = air->lookups.computed_atoms;
    *self = (atoms_plan){program, .are_ext = program && program->code.level == BASE_NEVER};
    ARENA_TRY(self->columns, memory, forms->atom_count, error);
    for (uint32_t atom = ATOM_ONE + 1, computed = view->width; atom < forms->atom_count; atom++) {
        const node *read = &air->builder->nodes[forms->atoms[atom]];
        self->columns[atom] = affine_is_computed(forms, air->builder, atom) ? computed++
                              : read->kind == NODE_NEXT                     ? view->next_places[read->number]
                                                                            : (uint32_t)read->number;
    }
    return CUBESUM_OK;
}

void atoms_plan_lay_out(atoms_plan *self, table_needs *needs) {
    if (!self->computed)
        return;
    uint64_t chunk_rows = needs->stream.chunk_rows;
    self->constants_at = reading_plan_add_program(needs, self->computed);
    self->values_at = workspace_reserve(chunk_rows ? &needs->chunk : needs->buffers,
                                        (chunk_rows ? chunk_rows : needs->view->shard.rows) *
                                            self->computed->info.output_count,
                                        field_value_bytes(self->computed->field, self->are_ext));
}

void atoms_open(const atoms_plan *self, const reading *rows, const cubesum_value *publics) {
    if (self->computed)
        program_constants(self->computed, (element *)(rows->presets + self->constants_at), publics);
}

static void *values_of(const atoms_plan *self, const reading *rows, size_t table) {
    return (reader_streams(rows->readers[table].plan) ? reading_chunk_buffer
                                                      : reading_buffer)(rows, self->values_at);
}

column_run atoms_of_chunk(const atoms_plan *self, const reading *rows, size_t table, const chunk *piece) {
    return source_dense_run(rows->readers[table].held.field, values_of(self, rows, table), self->are_ext,
                            piece->rows.rows);
}

table_pass atoms_pass(const atoms_plan *self, claim_pass *job, const reading *rows, size_t table,
                      const chunk *piece) {
    *job = (claim_pass){self->computed->code, reading_preset(rows, self->constants_at),
                        .outputs = {values_of(self, rows, table), 0, piece->rows.rows, !self->are_ext}};
    return reading_row_pass(rows, table, piece, PASS_OUTPUTS, job, 1);
}
