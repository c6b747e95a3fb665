#include "tuples.h"

#include "engine/verifier/tree_hash.h"

static const affine_term *terms_before(const lookup_list *list, uint32_t output) {
    return list->forms.terms + list->forms.starts[output];
}

/* Gives whether they read any computed atom. */
static bool choose_lookups(table_tuples *table, const constraint_system *system, bool are_listings,
                           bool only_counted_buses) {
    const lookup_list *list = &table->air->lookups;
    bool computes = false;
    for (uint32_t i = 0; i < list->count; i++) {
        const air_lookup *lookup = &list->items[i];
        if (lookup->is_counted != are_listings ||
            (only_counted_buses && !system->buses[lookup->bus].is_counted))
            continue;
        table->lookups[table->count++] = i;
        const affine_term *end = terms_before(list, lookup->first_output + lookup->value_count + 1);
        for (const affine_term *term = terms_before(list, lookup->first_output); term < end;
             term++, table->term_count++)
            computes |= affine_is_computed(&list->forms, table->air->builder, term->atom);
    }
    return computes;
}

cubesum_status tuples_plan_start(tuples_plan *self, const planner *for_rank, const instance *claimed,
                                 const trace *traces, bool only_counted_buses, cubesum_error *error) {
    arena *memory = for_rank->memory;
    *self = (tuples_plan){claimed,
                          .reading.tables = ARENA_ARRAY(memory, reader_plan, claimed->forest.tree_count)};
    ARENA_TRY(self->tables, memory, claimed->forest.tree_count, error);
    for (size_t i = 0; i < claimed->forest.tree_count; i++) {
        const instance_table *given = lookups_table(claimed, i);
        table_tuples table = {given->air, .first_entry = self->entries};
        ARENA_TRY(table.lookups, memory, given->air->lookups.count, error);
        bool computes = choose_lookups(&table, claimed->system, true, only_counted_buses);
        table.listing_count = table.count;
        computes |= choose_lookups(&table, claimed->system, false, only_counted_buses);
        if (table.count == 0)
            continue;
        reader_plan *rows = &self->reading.tables[self->reading.table_count];
        rows->depths = 1;
        CUBESUM_TRY(view_for_program(&rows->view, for_rank, &traces[given - claimed->tables],
                                     given->air->lookups.program, error));
        CUBESUM_TRY(atoms_plan_start(&table.atoms, memory, given->air, &rows->view, error));
        table.atoms.computed = computes ? table.atoms.computed : NULL;
        self->entries += given->height * table.listing_count;
        self->tables[self->reading.table_count++] = table;
    }
    return CUBESUM_OK;
}

static void lay_out(void *plan, table_needs *needs) {
    table_tuples *table = &((tuples_plan *)plan)->tables[needs->table];
    table->terms_at = workspace_reserve(needs->presets, table->term_count, sizeof(tuple_term));
    table->forms_at = workspace_reserve(needs->presets, table->count, sizeof(tuple_form));
    atoms_plan_lay_out(&table->atoms, needs);
}

void tuples_plan_finish(tuples_plan *self, planner *total, size_t own_bytes) {
    reading_plan_fit(&self->reading, machine_holding(total->machine, own_bytes), lay_out, self);
    planner_add_memory(total, add_bytes(own_bytes, self->reading.bytes));
    reading_plan_add_cost(total, &self->reading);
    for (size_t i = 0; i < self->reading.table_count; i++) {
        const reader_plan *rows = &self->reading.tables[i];
        reading_plan_add_sweep(total, rows, self->tables[i].atoms.computed);
        total->cost.work[WORK_INSTRUCTIONS] += (double)rows->view.shard.rows * self->tables[i].term_count;
    }
    planner_add_collect(total, self->reading.table_count);
}

cubesum_status tuples_open(tuple_reader *self, cubesum_context *context, arena *memory,
                           cubesum_error *error) {
    const tuples_plan *plan = self->plan;
    CUBESUM_TRY(reading_open(&self->rows, context, memory, &plan->reading, error));
    ARENA_TRY(self->drawn.powers, memory, lookups_most_powers(plan->instance), error);
    for (size_t i = 0; i < plan->reading.table_count; i++)
        atoms_open(&plan->tables[i].atoms, &self->rows, plan->instance->publics);
    return CUBESUM_OK;
}

typedef struct form_writer {
    const constraint_system *system;
    const field_ops *field;
    const table_tuples *table;
    tuple_term *terms;
    uint32_t term_count;
} form_writer;

/* Gives the output's constant, times the weight as its terms are. */
static element add_terms(form_writer *self, uint32_t output, element weight) {
    const lookup_list *list = &self->table->air->lookups;
    element constant = element_zero();
    for (const affine_term *term = terms_before(list, output); term < terms_before(list, output + 1);
         term++) {
        element product = self->field->mul(weight, affine_factor(*term));
        if (term->atom == ATOM_ONE)
            constant = self->field->add(constant, product);
        else
            self->terms[self->term_count++] = (tuple_term){product, self->table->atoms.columns[term->atom]};
    }
    return constant;
}

static tuple_form add_form(form_writer *self, const tuple_weights *drawn, uint32_t index) {
    const table_tuples *table = self->table;
    const air_lookup *lookup = &table->air->lookups.items[table->lookups[index]];
    tuple_form form = {lookups_offset(self->system, drawn, lookup), .first = self->term_count,
                       .lookup = table->lookups[index], .first_entry = table->first_entry + index};
    for (uint32_t i = 0; i < lookup->value_count; i++)
        form.key =
            self->field->add(form.key, add_terms(self, lookup->first_output + i, drawn->powers[i + 1]));
    form.first_count = self->term_count;
    form.count = add_terms(self, lookup->first_output + lookup->value_count, self->field->one);
    form.end = self->term_count;
    return form;
}

void tuples_draw(tuple_reader *self, uint64_t seed) {
    const tuples_plan *plan = self->plan;
    const field_ops *field = plan->instance->system->field;
    cubesum_transcript transcript = transcript_start(field, CUBESUM_SPONGE_DEFAULT);
    transcript_observe_number(&transcript, seed);
    lookups_sample_weights(&self->drawn, plan->instance, &transcript);
    for (const table_tuples *table = plan->tables; table < plan->tables + plan->reading.table_count;
         table++) {
        form_writer writer = {plan->instance->system, field, table,
                              .terms = (tuple_term *)(self->rows.presets + table->terms_at)};
        for (uint32_t i = 0; i < table->count; i++)
            ((tuple_form *)(self->rows.presets + table->forms_at))[i] = add_form(&writer, &self->drawn, i);
    }
    reading_upload_presets(&self->rows);
}

element tuples_key(const tuple_reader *self, const air_lookup *lookup, const element *values) {
    const field_ops *field = self->plan->instance->system->field;
    return field->add(field->dot(values, self->drawn.powers + 1, lookup->value_count),
                      lookups_offset(self->plan->instance->system, &self->drawn, lookup));
}

void tuples_sweep(const tuple_reader *self, size_t table, tuple_job job) {
    const table_tuples *own = &self->plan->tables[table];
    const reading *rows = &self->rows;
    const reader *source = &rows->readers[table];
    uint32_t first = job.work == TUPLES_COUNT ? own->listing_count : 0;
    job.of = (tuple_rows){.columns = source->unfolded.list,
                          .column_count = source->view->width,
                          .form_count = (job.work == TUPLES_LIST ? own->listing_count : own->count) - first,
                          .terms = reading_preset(rows, own->terms_at),
                          .forms = (const tuple_form *)reading_preset(rows, own->forms_at) + first,
                          .map = source->view->shard.map,
                          .saw_bad_word = reading_flag(rows, table)};
    for (chunk piece = {0};
         job.of.form_count > 0 && reader_next_chunk(source, &piece, 0, job.of.saw_bad_word);) {
        if (own->atoms.computed) {
            claim_pass program;
            table_pass pass = atoms_pass(&own->atoms, &program, rows, table, &piece);
            reading_run(rows, &pass);
            job.of.computed = atoms_of_chunk(&own->atoms, rows, table, &piece);
        }
        job.of.rows = piece.rows.rows;
        job.of.window = piece.window;
        backend_kernels(rows->context->main, source->held.field)->sweep_tuples(rows->context->main, &job);
    }
}
