#include "count_bounds.h"

#include "engine/air/numbering.h"
#include "engine/base/arguments.h"

#include <inttypes.h>

/* A product of a higher degree would slow its table by more than columns of digits do. */
enum { MOST_PRODUCT_DEGREE = 4 };

enum { READS_FIXED = 1, READS_WITNESS = 2, READS_PUBLIC = 4, READS_SELECTOR = 8, READS_ROW_INDEX = 16 };

/* Of an expression as it is written. The degree sticks just above the most that a product may have. */
typedef struct count_facts {
    unsigned reads, degree;
    bool has_leading_minus;
} count_facts;

static count_facts facts_of(const air_table *table, const numbered_node *part, const count_facts *earlier) {
    const uint64_t most = MOST_PRODUCT_DEGREE + 1;
    count_facts a = earlier[part->a], b = earlier[part->b];
    switch (part->kind) {
    case NODE_COLUMN:
    case NODE_NEXT:
        return (count_facts){table->is_witness[part->number] ? READS_WITNESS : READS_FIXED, .degree = 1};
    case NODE_PUBLIC:
        return (count_facts){.reads = READS_PUBLIC};
    case NODE_NEG:
        return (count_facts){a.reads, a.degree, true};
    case NODE_POW:
        return (count_facts){a.reads, (unsigned)min_u64(a.degree * min_u64(part->number, most), most), false};
    case NODE_ADD:
    case NODE_SUB:
        return (count_facts){a.reads | b.reads, (unsigned)max_u64(a.degree, b.degree), a.has_leading_minus};
    case NODE_MUL:
        return (count_facts){a.reads | b.reads, (unsigned)min_u64(a.degree + b.degree, most),
                             a.has_leading_minus};
    case NODE_SELECTOR:
    case NODE_PERIODIC:
    case NODE_NEXT_PERIODIC:
        return (count_facts){node_is_row_index(part->kind, part->number) ? READS_ROW_INDEX : READS_SELECTOR,
                             .degree = 1};
    default:
        return (count_facts){0};
    }
}

static count_kind kind_of(unsigned reads) {
    if (reads & READS_WITNESS || (reads & READS_FIXED && reads & READS_PUBLIC))
        return COUNT_CONSTRAINED;
    return reads & READS_FIXED ? COUNT_SUMMED : reads & READS_ROW_INDEX ? COUNT_CONSTRAINED : COUNT_KNOWN;
}

/* What makes a count constrained. */
static const char *cause_of(unsigned reads) {
    return reads & READS_WITNESS ? "a witness column"
           : reads & READS_FIXED ? "a column and a public"
                                 : ROW_INDEX_NAME;
}

/* A count, without its sign, that must lie from 0 to a bound. */
typedef struct bounded_count {
    size_t lookup;
    cubesum_expr value;
    uint64_t bound;
    unsigned degree;
} bounded_count;

typedef struct bounder {
    air_table *table;
    cubesum_builder *builder;
    arena *memory, *scratch;
    bounded_count *counts;
    size_t count;
    cubesum_expr *digit_values;
} bounder;

static cubesum_status find_kinds(bounder *self, bool constrains, cubesum_error *error) {
    lookup_list *list = &self->table->lookups;
    cubesum_expr *roots;
    numbering graph;
    count_facts *facts;
    ARENA_TRY(roots, self->scratch, list->count, error);
    for (size_t i = 0; i < list->count; i++)
        roots[i] = lookup_count_expression(list, i);
    CUBESUM_TRY(numbering_make(&graph, self->scratch, self->builder, roots, list->count, error));
    ARENA_TRY(facts, self->scratch, graph.count, error);
    for (uint32_t i = 0; i < graph.count; i++)
        facts[i] = facts_of(self->table, &graph.nodes[i], facts);

    for (size_t i = 0; i < list->count; i++) {
        air_lookup *lookup = &list->items[i];
        const numbered_node *top = &graph.nodes[graph.roots[i]];
        count_facts found = facts[graph.roots[i]];
        lookup->kind = kind_of(found.reads);
        lookup->has_constant_count = (found.reads & ~READS_PUBLIC) == 0;
        lookup->has_leading_minus = found.has_leading_minus;
        if (!constrains || lookup->kind != COUNT_CONSTRAINED ||
            (!lookup->has_max_count && lookup->has_free_count))
            continue;
        if (!lookup->has_max_count)
            return INVALID(error,
                           "lookup %zu: its count reads %s, and so needs a max_count; " FREE_COUNT_HINT, i,
                           cause_of(found.reads));
        cubesum_expr value = top->kind == NODE_NEG     ? graph.nodes[top->a].source
                             : found.has_leading_minus ? cubesum_expr_neg(self->builder, roots[i])
                                                       : roots[i];
        /* A bound of p or more is refused with its bus. */
        self->counts[self->count++] = (bounded_count){
            i, value, min_u64(lookup->max_count, self->builder->field->info.modulus - 1), found.degree};
    }
    return cubesum_builder_status(self->builder, error);
}

static cubesum_expr minus_constant(cubesum_builder *builder, cubesum_expr value, uint64_t constant) {
    return cubesum_expr_sub(builder, value, cubesum_expr_constant(builder, constant));
}

/* Its text is what a row that fails it is told. */
static cubesum_status add_constraint(const bounder *self, const bounded_count *count, cubesum_expr constraint,
                                     cubesum_error *error) {
    air_table *table = self->table;
    char text[128];
    snprintf(text, sizeof text,
             table->lookups.items[count->lookup].has_leading_minus
                 ? "the max_count of lookup %zu holds its count to -%" PRIu64 " to 0"
                 : "the max_count of lookup %zu holds its count to 0 to %" PRIu64,
             count->lookup, count->bound);
    CUBESUM_TRY(cubesum_builder_status(self->builder, error));
    self->builder->nodes[constraint].text = arena_copy_text(self->memory, text);
    return air_add_constraint(table, self->memory, constraint, table->lookups.items[count->lookup].name)
               ? CUBESUM_OK
               : OUT_OF_MEMORY(error);
}

static cubesum_status bound_by_product(const bounder *self, const bounded_count *count,
                                       cubesum_error *error) {
    cubesum_expr product = minus_constant(self->builder, count->value, 0);
    for (uint64_t root = 1; root <= count->bound; root++)
        product = cubesum_expr_mul(self->builder, product, minus_constant(self->builder, count->value, root));
    return add_constraint(self, count, product, error);
}

static cubesum_status bound_by_digits(const bounder *self, const bounded_count *count, cubesum_error *error) {
    cubesum_builder *builder = self->builder;
    cubesum_expr rest = minus_constant(builder, count->value, 0);
    for (unsigned i = 0, digits = count_digits(count->bound); i < digits; i++) {
        cubesum_expr digit = cubesum_expr_column(builder, NULL, CUBESUM_BASE);
        uint64_t weight = i + 1 < digits ? power_of_two(i) : count_last_digit_weight(count->bound);
        CUBESUM_TRY(add_constraint(
            self, count, cubesum_expr_mul(builder, digit, minus_constant(builder, digit, 1)), error));
        rest = cubesum_expr_sub(builder, rest,
                                cubesum_expr_mul(builder, digit, cubesum_expr_constant(builder, weight)));
    }
    digit_list *list = &self->table->digits;
    self->digit_values[list->count] = count->value;
    list->bounds[list->count] = count->bound;
    list->count += count->bound > 0;
    return add_constraint(self, count, rest, error);
}

/* Counts are alike exactly if their values less their bounds are one node. */
static cubesum_status bound_distinct(bounder *self, cubesum_error *error) {
    digit_list *digits = &self->table->digits;
    cubesum_expr *roots = ARENA_ARRAY(self->scratch, cubesum_expr, self->count);
    numbering graph;
    bool *is_bounded;
    ARENA_TRY(self->digit_values, self->scratch, self->count, error);
    ARENA_TRY(digits->bounds, self->memory, self->count, error);
    for (size_t i = 0; i < self->count; i++)
        roots[i] = minus_constant(self->builder, self->counts[i].value, self->counts[i].bound);
    CUBESUM_TRY(cubesum_builder_status(self->builder, error));
    CUBESUM_TRY(numbering_make(&graph, self->scratch, self->builder, roots, self->count, error));
    ARENA_TRY(is_bounded, self->scratch, graph.count, error);
    for (size_t i = 0; i < self->count; i++) {
        const bounded_count *count = &self->counts[i];
        bool is_small = count->bound < MOST_PRODUCT_DEGREE / max_u64(count->degree, 1);
        if (!is_bounded[graph.roots[i]])
            CUBESUM_TRY((is_small ? bound_by_product : bound_by_digits)(self, count, error));
        is_bounded[graph.roots[i]] = true;
    }
    return digits->count
               ? compile_program(self->builder, &digits->values, self->digit_values, digits->count, error)
               : CUBESUM_OK;
}

cubesum_status count_bounds_add(const constraint_system *system, air_table *table, arena *memory,
                                cubesum_error *error) {
    cubesum_builder *builder = table->builder;
    table->declared = (declared_part){builder->node_count, builder->column_count, table->constraint_count};
    if (table->lookups.count == 0)
        return CUBESUM_OK;
    SCOPED(arena_free) arena scratch = {0};
    bounder self = {table, builder, memory, .scratch = &scratch};
    ARENA_TRY(self.counts, &scratch, table->lookups.count, error);
    CUBESUM_TRY(find_kinds(&self, system->has_witness, error));
    return self.count > 0 ? bound_distinct(&self, error) : CUBESUM_OK;
}

void count_bounds_remove(air_table *table) {
    if (table->declared.nodes == 0)
        return;
    table->builder->node_count = table->declared.nodes;
    table->builder->column_count = table->declared.columns;
    table->constraint_count = table->declared.constraints;
    table->marked_count = min_u64(table->marked_count, table->declared.columns);
    cubesum_program_destroy(table->digits.values);
    table->digits = (digit_list){0};
    table->declared = (declared_part){0};
}
