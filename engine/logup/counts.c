#include "counts.h"

#include "engine/math/value_text.h"
#include "engine/runtime/failure.h"
#include "engine/verifier/lookups.h"

#include <inttypes.h>

size_t counts_bytes(const constraint_system *system) {
    return workspace_aligned(system->lookup_count * 2 * sizeof(uint64_t));
}

static bool looks_at(const count_check *self, const air_lookup *lookup) {
    return !self->summed || lookup->kind == COUNT_SUMMED;
}

/* Without a max_count, any integer will do. */
static uint64_t limit_of(const count_check *self, const air_lookup *lookup) {
    uint64_t any_integer = self->instance->system->field->info.modulus / 2;
    if (!looks_at(self, lookup))
        return ENDLESS_MAGNITUDE;
    if (lookup->has_max_count)
        return min_u64(lookup->max_count, any_integer);
    return lookup->has_free_count ? ENDLESS_MAGNITUDE : any_integer;
}

cubesum_status counts_open(count_check *self, cubesum_context *context, arena *memory,
                           const instance *claimed, count_totals *summed, result_buffer sums,
                           cubesum_error *error) {
    const constraint_system *system = claimed->system;
    size_t count = system->lookup_count;
    *self = (count_check){context,
                          memory,
                          claimed,
                          summed,
                          (magnitude_sums *)sums.words,
                          .totals = (magnitude_sums *)sums.totals};
    uint64_t *limits = ARENA_ARRAY(memory, uint64_t, count);
    ARENA_TRY(self->buses, memory, system->bus_count, error);
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++)
        for (size_t i = 0; i < table->lookups.count; i++)
            limits[table->lookups.first + i] = limit_of(self, &table->lookups.items[i]);
    char *block;
    CUBESUM_TRY(workspace_take(context, memory, &block, counts_bytes(system), error));
    self->failures = (uint64_t *)block;
    self->limits = self->failures + count;
    context->main->ops->clear(context->main, block, counts_bytes(system));
    backend_upload(context->main, self->limits, limits, count * sizeof *limits);
    return CUBESUM_OK;
}

static const lookup_list *lookups_of(const count_check *self, const trace_view *table) {
    return &self->instance->system->tables[table->trace->number].lookups;
}

magnitude_job counts_job(const count_check *self, const trace_view *table) {
    const lookup_list *list = lookups_of(self, table);
    return (magnitude_job){.count = (uint32_t)list->count,
                           .rows = table->shard.rows,
                           .map = table->shard.map,
                           .limits = self->limits + list->first,
                           .sums = self->sums + list->first,
                           .failure = self->failures + list->first};
}

static cubesum_status report_excess(count_check *self, reading *rows, size_t index, cubesum_error *error) {
    const trace_view *table = rows->readers[index].view;
    const lookup_list *list = lookups_of(self, table);
    failure first;
    program_inputs inputs;
    CUBESUM_TRY(failure_find_first(self->context, &first, self->failures + list->first, 1, error));
    if (!first.is_found)
        return FAULTY_MACHINE(error, "a count is over its bound though no row's is");
    CUBESUM_TRY(reading_gather_row(rows, &inputs, index, first.row, error));
    const element *counts = program_run(list->counts, self->memory, self->instance->publics, &inputs);
    if (!counts)
        return OUT_OF_MEMORY(error);
    const air_lookup *lookup = &list->items[first.output];
    value_text count = value_text_of_count(table->trace->field, counts[first.output]);
    cubesum_status status =
        lookup->has_max_count
            ? REJECTED(error, "the count is %s, and its max_count %" PRIu64, count.text, lookup->max_count)
            : INVALID(error, "the count is %s, which is no integer; " FREE_COUNT_HINT, count.text);
    error_prefix(status, error, "table \"%s\", row %" PRIu64 ", lookup %u%s", table->trace->name, first.row,
                 first.output, name_quoted(lookup->name).text);
    return status;
}

static uint64_t join_limbs(const uint64_t limbs[2]) {
    return limbs[1] >> 32 ? ENDLESS_MAGNITUDE : add_magnitudes(limbs[1] << 32, limbs[0]);
}

/* A tuple's counts add up to between minus the negative total and the positive one. While both are below p,
 * only 0 is a multiple of p. */
static cubesum_status add_to_buses(count_check *self, const trace_view *table, cubesum_error *error) {
    const constraint_system *system = self->instance->system;
    const lookup_list *list = lookups_of(self, table);
    const magnitude_sums *totals = self->totals + list->first;
    for (size_t i = 0; i < list->count; i++) {
        const air_lookup *lookup = &list->items[i];
        for (unsigned sign = 0; sign < 2 && !lookup->has_free_count && looks_at(self, lookup); sign++) {
            uint64_t *bus = &self->buses[lookup->bus][sign], total = join_limbs(totals[i].limbs[sign]);
            if (self->summed)
                self->summed[list->first + i].by_sign[sign] = total;
            *bus = add_magnitudes(*bus, total);
            if (*bus >= system->field->info.modulus)
                return INVALID(error,
                               "bus \"%s\": its counts could wrap: with %s, lookup %zu, the %s ones "
                               "add up to p or more in magnitude; " FREE_COUNT_HINT,
                               system->buses[lookup->bus].name,
                               air_label(&system->tables[table->trace->number]).text, i,
                               sign ? "negative" : "positive");
        }
    }
    return CUBESUM_OK;
}

static cubesum_status judge_table(count_check *self, reading *rows, size_t index, cubesum_error *error) {
    const trace_view *table = rows->readers[index].view;
    const lookup_list *list = lookups_of(self, table);
    for (size_t i = 0; i < list->count; i++)
        if (self->totals[list->first + i].excesses)
            return report_excess(self, rows, index, error);
    return add_to_buses(self, table, error);
}

cubesum_status counts_judge_leaves(count_check *self, reading *rows, cubesum_error *error) {
    for (size_t i = 0; i < rows->plan->table_count; i++)
        CUBESUM_TRY(judge_table(self, rows, i, error));
    return CUBESUM_OK;
}

static bool has_summed_count(const lookup_list *list) {
    bool found = false;
    for (const air_lookup *lookup = list->items; lookup < list->items + list->count; lookup++)
        found |= lookup->kind == COUNT_SUMMED && (lookup->has_max_count || !lookup->has_free_count);
    return found;
}

static size_t sum_bytes(const constraint_system *system) {
    return workspace_aligned(counts_words(system) * sizeof(uint64_t));
}

cubesum_status counts_plan_make(counts_plan *self, planner *total, const instance *claimed,
                                const trace *traces, bool is_for_key, cubesum_error *error) {
    const constraint_system *system = claimed->system;
    planner beside = {total->memory,
                      .machine = machine_holding(total->machine, counts_bytes(system) + sum_bytes(system)),
                      .cost = total->cost};
    ARENA_TRY(self->tables, total->memory, claimed->forest.tree_count, error);
    for (size_t i = 0; i < claimed->forest.tree_count; i++) {
        const air_table *table = lookups_table(claimed, i)->air;
        if (is_for_key && !has_summed_count(&table->lookups))
            continue;
        CUBESUM_TRY(cells_plan_make(&self->tables[self->table_count++], &beside,
                                    &traces[table - system->tables], table->lookups.counts, error));
        planner_add_collect(&beside, table->lookups.count * MAGNITUDE_WORDS);
    }
    total->cost = beside.cost;
    return CUBESUM_OK;
}

typedef struct table_sweep {
    count_check *check;
    const trace_view *table;
} table_sweep;

static void sum_cells(void *user, const column_set *cells, uint64_t first, uint64_t rows,
                      uint64_t *saw_bad_word) {
    (void)saw_bad_word;
    const table_sweep *self = user;
    magnitude_job job = counts_job(self->check, self->table);
    job.list = cells->list;
    job.run = (column_run){{(const char *)cells->folded, sizeof(element), .is_ext = true},
                           cells->pitch * sizeof(element)};
    job.first = first;
    job.rows = rows;
    backend *main = self->check->context->main;
    backend_kernels(main, self->table->trace->field)->sum_magnitudes(main, &job, 1);
}

static cubesum_status verify_table(count_check *self, const cells_plan *plan, cubesum_error *could_wrap,
                                   cubesum_error *error) {
    const lookup_list *list = lookups_of(self, &plan->table.view);
    SCOPED(arena_free) arena memory = {0};
    cell_sweep cells = {.plan = plan,
                        .publics = self->instance->publics,
                        .visit = sum_cells,
                        .user = &(table_sweep){self, &plan->table.view}};
    CUBESUM_TRY(cells_sweep(&cells, self->context, &memory, error));
    CUBESUM_TRY(reading_check_flags(&cells.reading, error));
    CUBESUM_TRY(context_collect(self->context, (uint64_t *)(self->totals + list->first),
                                (uint64_t *)(self->sums + list->first), list->count * MAGNITUDE_WORDS,
                                error));
    cubesum_status status = judge_table(self, &cells.reading, 0, error);
    if (status != CUBESUM_INVALID || !could_wrap)
        return status;
    if (could_wrap->status == CUBESUM_OK)
        *could_wrap = *error;
    return CUBESUM_OK;
}

cubesum_status counts_verify(cubesum_context *context, const counts_plan *plan, const instance *claimed,
                             count_totals *summed, cubesum_error *could_wrap, cubesum_error *error) {
    if (plan->table_count == 0)
        return CUBESUM_OK;
    SCOPED(arena_free) arena memory = {0};
    count_check self;
    char *block;
    uint64_t *totals;
    ARENA_TRY(totals, &memory, counts_words(claimed->system), error);
    CUBESUM_TRY(workspace_take(context, &memory, &block, sum_bytes(claimed->system), error));
    context->main->ops->clear(context->main, block, sum_bytes(claimed->system));
    CUBESUM_TRY(counts_open(&self, context, &memory, claimed, summed,
                            (result_buffer){(uint64_t *)block, totals}, error));
    for (size_t i = 0; i < plan->table_count; i++)
        CUBESUM_TRY(verify_table(&self, &plan->tables[i], could_wrap, error));
    return CUBESUM_OK;
}
