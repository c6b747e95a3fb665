#include "leaves_plan.h"

#include "bus_search.h"
#include "gkr_layout.h"

/* Those of an output that are constant, or the others. */
static void add_terms(table_leaves *table, size_t output, uint32_t power, bool are_constant) {
    const affine_forms *forms = &table->list->forms;
    for (const affine_term *term = forms->terms + forms->starts[output];
         term < forms->terms + forms->starts[output + 1]; term++)
        if (term->factor != 0 && (term->atom == ATOM_ONE) == are_constant)
            table->terms[table->term_count++] =
                (leaf_term){term->factor, table->atoms.columns[term->atom], power};
}

static element constant_of(const affine_forms *forms, size_t output) {
    for (uint32_t i = forms->starts[output]; i < forms->starts[output + 1]; i++)
        if (forms->terms[i].atom == ATOM_ONE)
            return affine_factor(forms->terms[i]);
    return element_zero();
}

/* Beside its outputs' terms, a lookup has its bus's tags. */
enum { OFFSET_TERMS = 2 };

static leaf_form add_form(table_leaves *table, const constraint_system *system, const air_lookup *lookup) {
    const field_ops *field = system->field;
    const air_bus *bus = &system->buses[lookup->bus];
    size_t count = lookup->first_output + lookup->value_count;
    leaf_form form = {field->mul(constant_of(&table->list->forms, count), table->count_share).pairs[0],
                      .first = table->term_count};
    table->terms[table->term_count++] =
        (leaf_term){field->from_integer(bus->first_tag).pairs[0], .power = TUPLE_POWERS};
    table->terms[table->term_count++] = (leaf_term){field->from_integer(bus->last_tag).pairs[0],
                                                    .power = TUPLE_POWERS + lookup->value_count + 1};
    for (uint32_t i = 0; i < lookup->value_count; i++)
        add_terms(table, lookup->first_output + i, TUPLE_POWERS + i + 1, true);
    form.first_value = table->term_count;
    for (uint32_t i = 0; i < lookup->value_count; i++)
        add_terms(table, lookup->first_output + i, TUPLE_POWERS + i + 1, false);
    form.first_count = table->term_count;
    add_terms(table, count, COUNT_POWER, false);
    form.end = table->term_count;
    return form;
}

static cubesum_status write_terms(table_leaves *table, arena *memory, const constraint_system *system,
                                  const air_table *air, const trace_view *view, cubesum_error *error) {
    const lookup_list *list = table->list = &air->lookups;
    const affine_forms *forms = &list->forms;
    CUBESUM_TRY(atoms_plan_start(&table->atoms, memory, air, view, error));
    table->forms = ARENA_ARRAY(memory, leaf_form, list->count);
    ARENA_TRY(table->terms, memory, forms->starts[list->output_count] + OFFSET_TERMS * list->count, error);
    table->form_count = view->shard.rows > 0 ? (uint32_t)list->count : 0;
    table->count_share = trace_count_share(view->trace);
    for (size_t i = 0; i < table->form_count; i++)
        table->forms[i] = add_form(table, system, &list->items[i]);
    table->power_count = lookups_power_count(list);
    return CUBESUM_OK;
}

/* Whatever is made of a chunk's first nodes has at most a quarter as many as it has leaves. */
static void lay_out_nodes(const leaves_plan *self, table_needs *needs) {
    const tree_plan *tree = &self->trees->trees[needs->table];
    size_t *at = self->tables[needs->table].nodes_at;
    uint64_t rows =
        needs->stream.chunk_rows ? needs->stream.chunk_rows : self->tables[needs->table].window_rows;
    at[0] = workspace_reserve(&needs->chunk, gkr_layout_leaf_bytes(self->trees, tree, rows), 1);
    at[1] = workspace_reserve(&needs->chunk, rows / 4 * tree->columns, FRACTION_VALUES * sizeof(element));
}

static void lay_out(void *plan, table_needs *needs) {
    table_leaves *table = &((leaves_plan *)plan)->tables[needs->table];
    table->terms_at = workspace_reserve(needs->presets, table->term_count, sizeof(leaf_term));
    table->forms_at = workspace_reserve(needs->presets, table->form_count, sizeof(leaf_form));
    table->powers_at = workspace_reserve(needs->presets, TUPLE_POWERS + table->power_count, sizeof(element));
    if (table->has_node_chunks)
        lay_out_nodes(plan, needs);
    atoms_plan_lay_out(&table->atoms, needs);
}

cubesum_status leaves_plan_start(leaves_plan *self, const planner *for_rank, const instance *claimed,
                                 const trace *traces, const gkr_plan *trees, cubesum_error *error) {
    size_t count = claimed->forest.tree_count;
    *self = (leaves_plan){claimed, trees,
                          .reading = {ARENA_ARRAY(for_rank->memory, reader_plan, count), .table_count = count,
                                      .result_words = BUS_SEARCH_WORDS}};
    ARENA_TRY(self->tables, for_rank->memory, count, error);
    for (size_t i = 0; i < count; i++) {
        const instance_table *table = lookups_table(claimed, i);
        trace_view *view = &self->reading.tables[i].view;
        CUBESUM_TRY(view_for_program(view, for_rank, &traces[table - claimed->tables],
                                     table->air->lookups.program, error));
        CUBESUM_TRY(
            write_terms(&self->tables[i], for_rank->memory, claimed->system, table->air, view, error));
    }
    return CUBESUM_OK;
}

/* How many of the rows' variables a chunk has to span. A streamed layer's spans the children's too. */
static unsigned chunk_bits(const tree_plan *tree, bool *streams_layers) {
    unsigned bits = tree->depth - tree->given;
    for (unsigned layer = tree->kept + 1; layer <= tree->depth; layer++) {
        const step *last = tree->layers[layer].first_to_store;
        *streams_layers |= last != NULL;
        bits = (unsigned)max_u64(bits, last ? tree->depth - layer + 1 + last->bound : 0);
    }
    return bits;
}

/* As many as keep to the bytes, but whole subcubes. */
static uint64_t window_rows(const gkr_plan *trees, const tree_plan *tree, unsigned bits, size_t bytes) {
    uint64_t rows = power_of_two(bits);
    while (rows < tree->leaves.rows && gkr_layout_leaf_bytes(trees, tree, 2 * rows) <= bytes)
        rows *= 2;
    return rows;
}

void leaves_plan_fit(leaves_plan *self, machine rank, size_t window_bytes) {
    for (size_t i = 0; i < self->reading.table_count; i++) {
        const tree_plan *tree = &self->trees->trees[i];
        table_leaves *table = &self->tables[i];
        reader_plan *rows = &self->reading.tables[i];
        bool streams_layers = false;
        unsigned bits = chunk_bits(tree, &streams_layers);
        table->has_node_chunks = streams_layers || bits > MAX_FUSED_LAYERS;
        table->window_rows = window_bytes ? window_rows(self->trees, tree, bits, window_bytes) : 0;
        *rows = (reader_plan){rows->view, power_of_two(bits),
                              .needs_chunks = table->has_node_chunks && !window_bytes};
    }
    reading_plan_fit(&self->reading, rank, lay_out, self);
}

/* One for each layer that the tree does not keep, or for each of its steps that is streamed. */
static unsigned later_sweeps(const tree_plan *tree) {
    unsigned sweeps = 0;
    for (const layer_plan *layer = tree->layers + tree->depth; layer > tree->layers + tree->kept; layer--)
        sweeps += 1 + (layer->first_to_store ? (unsigned)(layer->first_to_store - layer->split->steps) : 0);
    return sweeps;
}

void leaves_plan_add_cost(planner *total, const leaves_plan *self) {
    reading_plan_add_cost(total, &self->reading);
    for (size_t i = 0; i < self->reading.table_count; i++) {
        const tree_plan *tree = &self->trees->trees[i];
        const reader_plan *table = &self->reading.tables[i];
        total->cost.work[WORK_COLUMNS] += table->view.width;
        for (unsigned sweep = 0; sweep <= later_sweeps(tree); sweep++) {
            bool computes = sweep == 0 || reader_streams(table);
            reading_plan_add_sweep(total, table, computes ? self->tables[i].list->computed_atoms : NULL);
            total->cost.work[WORK_INSTRUCTIONS] += (double)tree->leaves.rows * self->tables[i].term_count / 4;
            total->cost.work[WORK_SWEPT_BYTES] += (double)tree->leaves.rows * tree->columns * sizeof(element);
        }
    }
}

double leaves_plan_later_cells(const leaves_plan *self) {
    double cells = 0;
    for (size_t i = 0; i < self->reading.table_count; i++) {
        const trace_view *view = &self->reading.tables[i].view;
        cells += (double)view->shard.rows * view->width * later_sweeps(&self->trees->trees[i]);
    }
    return cells;
}
