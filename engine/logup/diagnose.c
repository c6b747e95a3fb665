/* A bucket's sums give away a denominator if it is the only one there that does not cancel. If no bucket is
 * like that, one is split. */
#include "diagnose.h"

#include "engine/base/spelling.h"
#include "engine/math/value_text.h"
#include "engine/runtime/failure.h"

#include <inttypes.h>

/* This leaves space for two names, a count and a row. */
enum { MOST_TUPLE_BYTES = 280 };

typedef struct bus_search {
    const field_ops *field;
    reading *rows;
    leaf_maker *leaves;
    uint64_t path;
    unsigned depth;
    element suspects[BUCKETS], totals[BUCKETS]; /* by bucket; zero where none is known */
} bus_search;

static void tally_trees(const bus_search *self, const element *suspects) {
    backend *main = self->rows->context->main;
    for (size_t i = 0; i < self->rows->plan->table_count; i++) {
        row_map map = self->rows->readers[i].view->shard.map;
        uint64_t *sums = self->rows->results.words + (suspects ? i : 0);
        unsigned leaves = self->leaves->trees->plan->trees[i].depth;
        for (node_chunk made = {0}; leaves_next_chunk(self->leaves, &made, i, leaves, 0);) {
            tally_job job = {made.nodes, made.rows.rows, chunk_subcube_map(&made.piece, map),
                             self->path, self->depth,    sums,
                             suspects};
            backend_kernels(main, self->field)->tally_leaves(main, &job);
        }
    }
}

/* Gives the first bucket that does not cancel, or BUCKETS. */
static unsigned read_buckets(bus_search *self) {
    const field_ops *field = self->field;
    unsigned first = BUCKETS;
    for (unsigned bucket = BUCKETS; bucket-- > 0;) {
        element moments[BUCKET_MOMENTS];
        for (size_t i = 0; i < BUCKET_MOMENTS; i++) {
            moments[i] = field->from_limb_sums(self->rows->results.totals +
                                               ((size_t)bucket * BUCKET_MOMENTS + i) * ELEMENT_LIMBS);
            first = element_equal(moments[i], element_zero()) ? first : bucket;
        }
        bool is_lone = element_equal(field->mul(moments[0], moments[2]), field->mul(moments[1], moments[1]));
        self->totals[bucket] = moments[0];
        self->suspects[bucket] =
            is_lone ? field->mul(moments[1], field->inverse(moments[0])) : element_zero();
    }
    return first;
}

static cubesum_status find_suspect(bus_search *self, failure *first, cubesum_error *error) {
    cubesum_context *context = self->rows->context;
    uint64_t *words = self->rows->results.words;
    element *suspects = (element *)(words + TALLY_WORDS);
    _Static_assert(MAX_TREES <= (int)TALLY_WORDS, "the trees' words take the place of the sums");
    for (*first = (failure){0}; !first->is_found && self->depth < MAX_BUCKET_DEPTH; self->depth++) {
        tally_trees(self, NULL);
        CUBESUM_TRY(context_collect(context, self->rows->results.totals, words, TALLY_WORDS, error));
        unsigned bucket = read_buckets(self);
        if (bucket == BUCKETS)
            break;
        backend_upload(context->main, suspects, self->suspects, sizeof self->suspects);
        tally_trees(self, suspects);
        CUBESUM_TRY(failure_find_first(context, first, words, self->rows->plan->table_count, error));
        self->path = self->path * BUCKETS + bucket;
    }
    context->main->ops->clear(context->main, suspects, sizeof self->suspects);
    CUBESUM_TRY(comm_agree(context->comm, reading_status(self->rows, error), 0, error));
    return first->is_found ? CUBESUM_OK
                           : FAULTY_MACHINE(error, "the lookups do not add up though every tuple cancels");
}

static void describe_tuple(const field_ops *field, char *text, const element *values, size_t count) {
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        value_text shown = value_text_of_element(field, values[i]);
        bool fits = length + strlen(shown.text) + sizeof ", , ..." <= MOST_TUPLE_BYTES;
        length += (size_t)sprintf(text + length, "%s%s", i ? ", " : "", fits ? shown.text : "...");
        if (!fits)
            return;
    }
}

/* A bus that only one lookup names may be a slip for another. */
static suggestion suggest_bus(const constraint_system *system, const air_bus *lone) {
    suggestion near = {.typed = lone->name};
    for (size_t i = 0; lone->lookup_count == 1 && i < system->bus_count; i++)
        if (&system->buses[i] != lone)
            spelling_consider(&near, system->buses[i].name);
    return near;
}

static cubesum_status report(bus_search *self, failure first, cubesum_error *error) {
    const field_ops *field = self->field;
    const instance *claimed = self->leaves->plan->instance;
    const constraint_system *system = claimed->system;
    const air_table *table = &system->tables[self->rows->readers[first.word].view->trace->number];
    const air_lookup *lookup = &table->lookups.items[first.output];
    program_inputs inputs;
    CUBESUM_TRY(reading_gather_row(self->rows, &inputs, first.word, first.row, error));
    SCOPED(arena_free) arena memory = {0};
    const element *outputs = program_run(table->lookups.program, &memory, claimed->publics, &inputs);
    if (!outputs)
        return OUT_OF_MEMORY(error);
    const element *values = outputs + lookup->first_output;
    const tuple_weights *drawn = &self->leaves->drawn;
    element denominator = field->add(field->dot(values, drawn->powers + 1, lookup->value_count),
                                     lookups_offset(field, drawn, lookup));
    unsigned bucket = 0;
    while (bucket + 1 < BUCKETS && !element_equal(self->suspects[bucket], denominator))
        bucket++;
    char tuple[MOST_TUPLE_BYTES];
    describe_tuple(field, tuple, values, lookup->value_count);
    const air_bus *bus = &system->buses[lookup->bus];
    return REJECTED(
        error,
        "bus \"%s\" is not balanced: the counts of (%s) add up to %s, not 0; table \"%s\", row %" PRIu64
        ", lookup %u uses it%s",
        bus->name, tuple, value_text_of_count(field, self->totals[bucket]).text, table->name, first.row,
        first.output, suggest_bus(system, bus).text);
}

cubesum_status diagnose_buses(leaf_maker *leaves, cubesum_error *error) {
    reading *rows = &leaves->rows;
    bus_search self = {leaves->plan->instance->system->field, rows, .leaves = leaves};
    failure first;
    leaves->flags = leaves->trees->results.words; /* as the reading's results are in use */
    CUBESUM_TRY(
        comm_agree(rows->context->comm, CUBESUM_OK, 0, error)); /* meets a rank that has failed alone */
    CUBESUM_TRY(find_suspect(&self, &first, error));
    return failure_agree_on_report(rows->context, report(&self, first, error), error);
}
