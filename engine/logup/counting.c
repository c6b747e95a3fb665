#include "counting.h"

#include "engine/runtime/gather.h"

#include <sys/random.h>

/* A warp waits for its longest probe, so an index that stays in the GPU's cache is kept emptier. */
enum { LEAST_SLOTS_AN_ENTRY = 2, MOST_SLOTS_AN_ENTRY = 8, CACHED_SLOTS = 1 << 19 };

static uint64_t slots_for(uint64_t entries, const machine *rank) {
    uint64_t roomy = rank->is_gpu ? min_u64(entries * MOST_SLOTS_AN_ENTRY, CACHED_SLOTS) : 0;
    return max_u64(entries * LEAST_SLOTS_AN_ENTRY, roomy);
}

static const air_lookup *listing_of(const table_tuples *table, uint32_t index) {
    return &table->air->lookups.items[table->lookups[index]];
}

static bool has_ext_listing(const tuples_plan *tuples) {
    bool found = false;
    for (const table_tuples *table = tuples->tables; table < tuples->tables + tuples->reading.table_count;
         table++)
        for (uint32_t i = 0; i < table->listing_count; i++)
            found |= table->air->types[listing_of(table, i)->counted_column] == CUBESUM_EXT;
    return found;
}

cubesum_status counting_plan_make(counting_plan *self, planner *total, const instance *claimed,
                                  const trace *traces, cubesum_error *error) {
    CUBESUM_TRY(tuples_plan_start(&self->tuples, total, claimed, traces, true, error));
    uint64_t entries = self->tuples.entries;
    if (entries > MAX_LISTED_TUPLES)
        return INVALID(error, "counted columns list at most 2^31 rows in all");
    if (entries == 0)
        return CUBESUM_OK;
    self->slot_count = slots_for(entries, &total->machine);
    self->limbs = (unsigned)(field_value_bytes(claimed->system->field, has_ext_listing(&self->tuples)) /
                             sizeof(uint32_t));
    self->keys_at = workspace_reserve(&self->block_bytes, entries, sizeof(element));
    self->slots_at = workspace_reserve(&self->block_bytes, self->slot_count, sizeof(element));
    self->sums_at = workspace_reserve(&self->block_bytes, entries * self->limbs, sizeof(uint64_t));
    tuples_plan_finish(&self->tuples, total, self->block_bytes);
    for (size_t i = 0; i < self->tuples.reading.table_count; i++) {
        const table_tuples *table = &self->tuples.tables[i];
        if (table->listing_count > 0 && table->listing_count < table->count)
            reading_plan_add_sweep(total, &self->tuples.reading.tables[i], table->atoms.computed);
    }
    const size_t summed_words[] = {1, entries * ELEMENT_WORDS, entries * self->limbs};
    for (size_t i = 0; i < sizeof summed_words / sizeof *summed_words; i++)
        count_collective(&total->cost.sent, total->machine.ranks, summed_words[i]);
    return CUBESUM_OK;
}

typedef struct counter {
    cubesum_context *context;
    const counting_plan *plan;
    tuple_reader tuples;
    tuple_index index;
    limb_store sums;
} counter;

static cubesum_status open_counter(counter *self, arena *memory, cubesum_error *error) {
    const counting_plan *plan = self->plan;
    char *block;
    CUBESUM_TRY(tuples_open(&self->tuples, self->context, memory, error));
    CUBESUM_TRY(workspace_take(self->context, memory, &block, plan->block_bytes, error));
    self->context->main->ops->clear(self->context->main, block, plan->block_bytes);
    self->index = (tuple_index){(element *)(block + plan->keys_at), (element *)(block + plan->slots_at),
                                plan->tuples.entries, plan->slot_count};
    self->sums = (limb_store){(uint64_t *)(block + plan->sums_at), plan->tuples.entries, plan->limbs};
    return CUBESUM_OK;
}

/* No count depends on the keys unless two collide, and so nobody can choose tuples that do. */
static cubesum_status draw_keys(counter *self, cubesum_error *error) {
    uint32_t own = 0;
    (void)!getrandom(&own, sizeof own, GRND_NONBLOCK);
    uint64_t seed = own;
    CUBESUM_TRY(comm_sum(self->context->comm, &seed, 1, error));
    tuples_draw(&self->tuples, seed);
    return CUBESUM_OK;
}

static void sweep(const counter *self, tuple_work work) {
    for (size_t i = 0; i < self->plan->tuples.reading.table_count; i++)
        tuples_sweep(&self->tuples, i, (tuple_job){work, .sums = self->sums, .index = self->index});
}

static void write_columns(const counter *self, const kernel_ops *kernels, size_t index) {
    const table_tuples *table = &self->plan->tuples.tables[index];
    const trace *rows = self->plan->tuples.reading.tables[index].view.trace;
    for (uint32_t i = 0; i < table->listing_count; i++) {
        counted_job job = {self->sums,           table->first_entry + i,
                           table->listing_count, trace_column(rows, listing_of(table, i)->counted_column),
                           rows->shard.rows,     rows->shard.map};
        kernels->write_counts(self->context->main, &job);
    }
}

cubesum_status counting_fill(cubesum_context *context, const counting_plan *plan, cubesum_error *error) {
    if (plan->tuples.entries == 0)
        return CUBESUM_OK;
    SCOPED(arena_free) arena memory = {0};
    counter self = {context, plan, .tuples.plan = &plan->tuples};
    const kernel_ops *kernels = backend_kernels(context->main, plan->tuples.instance->system->field);
    SCOPED(activity_end) activity_span span = activity_begin(context, ACTIVITY_COUNTING);
    CUBESUM_TRY(reading_start(&self.tuples.rows, context, open_counter(&self, &memory, error), 0, error));
    CUBESUM_TRY(draw_keys(&self, error));
    context_begin_work(context, "counting", reading_plan_cells(&plan->tuples.reading));

    sweep(&self, TUPLES_LIST);
    CUBESUM_TRY(context_sum_in_place(context, (uint64_t *)self.index.keys, self.index.entries * ELEMENT_WORDS,
                                     error));
    kernels->index_tuples(context->main, &self.index);
    sweep(&self, TUPLES_COUNT);
    CUBESUM_TRY(context_sum_in_place(context, self.sums.words, self.sums.pitch * self.sums.limbs, error));
    for (size_t i = 0; i < plan->tuples.reading.table_count; i++)
        write_columns(&self, kernels, i);
    return reading_check_flags(&self.tuples.rows, error);
}
