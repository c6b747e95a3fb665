#include "leaves_plan.h"

#include "engine/verifier/lookups.h"

typedef struct term_writer {
    table_leaves *table;
    const uint32_t *columns; /* of the atoms */
} term_writer;

/* Those of an output that are constant, or the others. */
static void add_terms(const term_writer *self, size_t output, uint32_t power, bool are_constant) {
    const affine_forms *forms = &self->table->list->forms;
    for (const affine_term *term = forms->terms + forms->starts[output];
         term < forms->terms + forms->starts[output + 1]; term++)
        if (term->factor != 0 && (term->atom == ATOM_ONE) == are_constant)
            self->table->terms[self->table->term_count++] =
                (leaf_term){term->factor, self->columns[term->atom], power};
}

static uint64_t constant_of(const affine_forms *forms, size_t output) {
    for (uint32_t i = forms->starts[output]; i < forms->starts[output + 1]; i++)
        if (forms->terms[i].atom == ATOM_ONE)
            return forms->terms[i].factor;
    return 0;
}

/* Beside its outputs' terms, a lookup has its bus and its length. */
enum { OFFSET_TERMS = 2 };

static leaf_form add_form(const term_writer *self, const field_ops *field, const air_lookup *lookup) {
    table_leaves *table = self->table;
    size_t count = lookup->first_output + lookup->value_count;
    leaf_form form = {constant_of(&table->list->forms, count), .first = table->term_count};
    table->terms[table->term_count++] = (leaf_term){field->from_integer(lookup->bus).pairs[0], .power = 0};
    table->terms[table->term_count++] = (leaf_term){field->one.pairs[0], .power = lookup->value_count + 1};
    for (uint32_t i = 0; i < lookup->value_count; i++)
        add_terms(self, lookup->first_output + i, i + 1, true);
    form.first_value = table->term_count;
    for (uint32_t i = 0; i < lookup->value_count; i++)
        add_terms(self, lookup->first_output + i, i + 1, false);
    form.first_count = table->term_count;
    add_terms(self, count, 0, false);
    form.end = table->term_count;
    return form;
}

/* The computed atoms follow the view's columns. */
static cubesum_status write_terms(table_leaves *table, arena *memory, const air_table *air,
                                  const trace_view *view, cubesum_error *error) {
    const lookup_list *list = table->list = &air->lookups;
    const affine_forms *forms = &list->forms;
    uint32_t *columns = ARENA_ARRAY(memory, uint32_t, forms->atom_count), computed = view->width;
    table->forms = ARENA_ARRAY(memory, leaf_form, list->count);
    ARENA_TRY(table->terms, memory, forms->starts[list->output_count] + OFFSET_TERMS * list->count, error);
    for (uint32_t atom = ATOM_ONE + 1; atom < forms->atom_count; atom++) {
        const node *read = &air->builder->nodes[forms->atoms[atom]];
        columns[atom] = affine_is_computed(forms, air->builder, atom) ? computed++
                        : read->kind == NODE_NEXT                     ? view->next_places[read->number]
                                                                      : (uint32_t)read->number;
    }
    for (size_t i = 0; i < list->count; i++)
        table->forms[i] = add_form(&(term_writer){table, columns}, view->trace->field, &list->items[i]);
    table->power_count = lookups_power_count(list);
    table->has_ext_atoms = list->computed_atoms && list->computed_atoms->code.level == BASE_NEVER;
    return CUBESUM_OK;
}

static void lay_out(void *plan, table_needs *needs) {
    table_leaves *table = &((leaves_plan *)plan)->tables[needs->table];
    const cubesum_program *computed = table->list->computed_atoms;
    table->terms_at = workspace_reserve(needs->presets, table->term_count, sizeof(leaf_term));
    table->forms_at = workspace_reserve(needs->presets, table->list->count, sizeof(leaf_form));
    table->powers_at = workspace_reserve(needs->presets, table->power_count, sizeof(element));
    if (!computed)
        return;
    uint64_t chunk_rows = needs->stream.chunk_rows;
    table->constants_at = reading_plan_add_program(needs, computed);
    table->atoms_at =
        workspace_reserve(chunk_rows ? &needs->chunk : needs->buffers,
                          (chunk_rows ? chunk_rows : needs->view->shard.rows) * computed->info.output_count,
                          field_value_bytes(computed->field, table->has_ext_atoms));
}

/* A table is swept once, and again for each layer that its tree does not keep. */
static void add_cost(planner *total, const leaves_plan *self, const gkr_plan *trees) {
    reading_plan_add_cost(total, &self->reading);
    planner_add_collect(total, self->reading.table_count);
    for (size_t i = 0; i < self->reading.table_count; i++) {
        const tree_plan *tree = &trees->trees[i];
        const reader_plan *table = &self->reading.tables[i];
        for (unsigned layer = tree->kept; layer <= tree->depth; layer++) {
            bool computes = layer == tree->kept || reader_streams(table);
            reading_plan_add_sweep(total, table, computes ? self->tables[i].list->computed_atoms : NULL);
            total->cost.work[WORK_INSTRUCTIONS] += (double)tree->leaves.rows * self->tables[i].term_count / 4;
            total->cost.work[WORK_SWEPT_BYTES] += (double)tree->leaves.rows * tree->columns * sizeof(element);
        }
    }
}

cubesum_status leaves_plan_make(leaves_plan *self, planner *total, const instance *claimed,
                                const trace *traces, const gkr_plan *trees, size_t bytes_beside,
                                cubesum_error *error) {
    size_t count = claimed->forest.tree_count;
    self->instance = claimed;
    self->reading = (reading_plan){ARENA_ARRAY(total->memory, reader_plan, count), count,
                                   .result_words = BUS_SEARCH_WORDS};
    ARENA_TRY(self->tables, total->memory, count, error);
    for (size_t i = 0; i < count; i++) {
        const instance_table *table = lookups_table(claimed, i);
        reader_plan *rows = &self->reading.tables[i];
        rows->depths = power_of_two(trees->trees[i].depth - trees->trees[i].given);
        CUBESUM_TRY(view_for_program(&rows->view, total, &traces[table - claimed->tables],
                                     table->air->lookups.program, error));
        CUBESUM_TRY(write_terms(&self->tables[i], total->memory, table->air, &rows->view, error));
    }
    reading_plan_fit(&self->reading, machine_holding(total->machine, bytes_beside), lay_out, self);
    planner_add_memory(total, add_bytes(self->reading.bytes, bytes_beside));
    add_cost(total, self, trees);
    return CUBESUM_OK;
}
