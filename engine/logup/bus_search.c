/* A sketch clears nearly all tuples that cancel. The first that it does not clear is added up exactly, and
 * then the next. Where so many fail that only innocent ones are met, the search narrows to one bucket. */
#include "bus_search.h"

#include "bus_report.h"
#include "engine/runtime/failure.h"

enum { SKETCH_WORDS = SKETCH_BUCKETS * ELEMENT_LIMBS };

/* The device's memory. The sums are those of the buckets, or of one key. */
typedef struct search_block {
    tuple_sketch sketch;
    uint64_t sums[SKETCH_WORDS];
    uint64_t first_found[]; /* for each table */
} search_block;

static size_t block_bytes(const tuples_plan *plan) {
    return workspace_aligned(sizeof(search_block) + plan->reading.table_count * sizeof(uint64_t));
}

cubesum_status bus_search_plan(tuples_plan *plan, planner *total, const instance *claimed,
                               const trace *traces, cubesum_error *error) {
    CUBESUM_TRY(tuples_plan_start(plan, total, claimed, traces, false, error));
    tuples_plan_finish(plan, total, block_bytes(plan));
    planner_add_collect(total, SKETCH_WORDS);
    return CUBESUM_OK;
}

typedef struct bus_search {
    cubesum_context *context;
    arena *memory;
    const field_ops *field;
    tuple_reader tuples;
    search_block *block;
    uint64_t *totals; /* of its sums */
    tuple_sketch sketch;
    bus_report report;
} bus_search;

static cubesum_status open_search(bus_search *self, cubesum_error *error) {
    size_t bytes = block_bytes(self->tuples.plan);
    char *block;
    ARENA_TRY(self->totals, self->memory, SKETCH_WORDS, error);
    CUBESUM_TRY(tuples_open(&self->tuples, self->context, self->memory, error));
    CUBESUM_TRY(workspace_take(self->context, self->memory, &block, bytes, error));
    self->context->main->ops->clear(self->context->main, block, bytes);
    self->block = (search_block *)block;
    return CUBESUM_OK;
}

/* The job adds to `sums` of them, whose totals this collects. */
static cubesum_status sweep(bus_search *self, tuple_job job, size_t sums, cubesum_error *error) {
    const reading_plan *tables = &self->tuples.plan->reading;
    context_begin_work(self->context, "searching", reading_plan_cells(tables));
    backend_upload(self->context->main, &self->block->sketch, &self->sketch, sizeof self->sketch);
    job.sums = (limb_store){self->block->sums, sums, ELEMENT_LIMBS};
    for (size_t i = 0; i < tables->table_count; i++) {
        job.first_found = &self->block->first_found[i];
        tuples_sweep(&self->tuples, i, job);
    }
    CUBESUM_TRY(reading_check_flags(&self->tuples.rows, error));
    return sums ? context_collect(self->context, self->totals, job.sums.words, sums * ELEMENT_LIMBS, error)
                : CUBESUM_OK;
}

/* Gives the first bucket that is dirty, or SKETCH_BUCKETS. */
static cubesum_status make_sketch(bus_search *self, unsigned *first_dirty, cubesum_error *error) {
    CUBESUM_TRY(
        sweep(self, (tuple_job){TUPLES_SKETCH, .sketch = &self->block->sketch}, SKETCH_BUCKETS, error));
    *first_dirty = SKETCH_BUCKETS;
    for (unsigned bucket = SKETCH_BUCKETS; bucket-- > 0;) {
        uint64_t limbs[ELEMENT_LIMBS];
        for (size_t i = 0; i < ELEMENT_LIMBS; i++)
            limbs[i] = self->totals[i * SKETCH_BUCKETS + bucket];
        self->sketch.is_dirty[bucket] = !element_equal(self->field->from_limb_sums(limbs), element_zero());
        *first_dirty = self->sketch.is_dirty[bucket] ? bucket : *first_dirty;
    }
    return CUBESUM_OK;
}

/* The place that the last sweep found first, with its tuple and count. It has no table if there is none. */
static cubesum_status take_place(bus_search *self, tuple_place *place, cubesum_error *error) {
    const tuples_plan *plan = self->tuples.plan;
    failure first;
    program_inputs inputs;
    *place = (tuple_place){0};
    CUBESUM_TRY(failure_find_first(self->context, &first, self->block->first_found, plan->reading.table_count,
                                   error));
    if (!first.is_found)
        return CUBESUM_OK;
    const air_table *table = plan->tables[first.word].air;
    CUBESUM_TRY(reading_gather_row(&self->tuples.rows, &inputs, first.word, first.row, error));
    const element *outputs =
        program_run(table->lookups.program, self->memory, plan->instance->publics, &inputs);
    CUBESUM_TRY(comm_agree(self->context->comm, outputs ? CUBESUM_OK : OUT_OF_MEMORY(error), 0, error));
    const air_lookup *lookup = &table->lookups.items[first.output];
    *place = (tuple_place){table, first.row, lookup, outputs + lookup->first_output};
    return CUBESUM_OK;
}

static cubesum_status try_suspect(bus_search *self, tuple_place first, cubesum_error *error) {
    const field_ops *field = self->field;
    element key = tuples_key(&self->tuples, first.lookup, first.outputs);
    bool is_positive = field->to_value(tuple_place_count(first)).coefficients[0] <= field->info.modulus / 2;
    self->sketch.known[self->sketch.known_count++] = key;
    CUBESUM_TRY(sweep(self, (tuple_job){TUPLES_TALLY, .tallied = {key, is_positive}}, 1, error));
    element total = field->from_canonical(field->from_limb_sums(self->totals));
    tuple_place opposite;
    CUBESUM_TRY(take_place(self, &opposite, error));
    if (!element_equal(total, element_zero()))
        bus_report_add(&self->report, total, first, opposite);
    return CUBESUM_OK;
}

static cubesum_status try_suspects(bus_search *self, cubesum_error *error) {
    for (self->sketch.known_count = 0; self->sketch.known_count < MAX_KNOWN_KEYS && !self->report.is_full;) {
        tuple_place first;
        CUBESUM_TRY(sweep(self, (tuple_job){TUPLES_SUSPECT, .sketch = &self->block->sketch}, 0, error));
        CUBESUM_TRY(take_place(self, &first, error));
        if (!first.table)
            break;
        CUBESUM_TRY(try_suspect(self, first, error));
    }
    return CUBESUM_OK;
}

cubesum_status bus_search_run(cubesum_context *context, const tuples_plan *plan, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    const constraint_system *system = plan->instance->system;
    bus_search self = {context, &memory, system->field, .tuples.plan = plan, .report.system = system};
    CUBESUM_TRY(reading_start(&self.tuples.rows, context, open_search(&self, error), 0, error));
    tuples_draw(&self.tuples, 0); /* so that the message is always the same */
    for (unsigned bucket; self.report.tuples == 0 && self.sketch.depth < MAX_SKETCH_DEPTH;
         self.sketch.depth++) {
        CUBESUM_TRY(make_sketch(&self, &bucket, error));
        if (bucket == SKETCH_BUCKETS && self.sketch.depth == 0)
            return CUBESUM_OK;
        CUBESUM_TRY(try_suspects(&self, error));
        self.sketch.path = self.sketch.path * BUCKETS + bucket;
    }
    if (self.report.tuples == 0)
        return FAULTY_MACHINE(error, "the lookups do not add up though every tuple cancels");
    return error_shared(REJECTED(error, "%s", self.report.text), error);
}
