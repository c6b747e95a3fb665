#include "builder.h"

#include "engine/base/arguments.h"

#include <inttypes.h>
#include <stdlib.h>

/* Keeps every index of a compiled program within an operand. */
enum { MAX_NODES = 1 << 22, MAX_PERIODIC_VALUES = 1 << 20 };

static cubesum_expr run_out_of_memory(cubesum_builder *builder) {
    (void)OUT_OF_MEMORY(&builder->error);
    return 0;
}

static bool is_working(const cubesum_builder *builder) {
    return builder && builder->error.status == CUBESUM_OK;
}

static cubesum_expr append(cubesum_builder *builder, node added) {
    if (builder->node_count > MAX_NODES)
        return BUILDER_FAIL(builder, "a table has more than %d declarations, integers and operators",
                            MAX_NODES);
    if (!ARENA_GROW(&builder->memory, builder->nodes, builder->node_count))
        return run_out_of_memory(builder);
    builder->nodes[builder->node_count] = added;
    return builder->node_count++;
}

cubesum_status cubesum_builder_create(cubesum_builder **builder, cubesum_field field, cubesum_error *error) {
    const field_ops *ops;
    REQUIRE(builder, error);
    *builder = NULL;
    CUBESUM_TRY(argument_field(&ops, field, error));
    cubesum_builder *created = calloc(1, sizeof *created);
    if (!created)
        return OUT_OF_MEMORY(error);
    created->field = ops;
    append(created, (node){0});
    if (created->error.status != CUBESUM_OK) {
        cubesum_builder_destroy(created);
        return OUT_OF_MEMORY(error);
    }
    *builder = created;
    return CUBESUM_OK;
}

void cubesum_builder_destroy(cubesum_builder *builder) {
    if (builder)
        arena_free(&builder->memory);
    free(builder);
}

cubesum_status cubesum_builder_status(const cubesum_builder *builder, cubesum_error *error) {
    REQUIRE(builder, error);
    if (builder->error.status != CUBESUM_OK && error)
        *error = builder->error;
    return builder->error.status;
}

/* The entry that holds `name`, or the empty one where it belongs. FNV-1a, with linear probing. */
static cubesum_expr *name_entry(const cubesum_builder *builder, const char *name) {
    uint32_t hash = 2166136261u;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619u;
    for (;; hash++) {
        cubesum_expr *entry = &builder->names[hash & (builder->name_capacity - 1)];
        if (!*entry || strcmp(builder->nodes[*entry].name, name) == 0)
            return entry;
    }
}

cubesum_expr builder_find(const cubesum_builder *builder, const char *name) {
    return builder->name_count ? *name_entry(builder, name) : 0;
}

static bool reserve_name(cubesum_builder *builder) {
    uint32_t old_capacity = builder->name_capacity, capacity = old_capacity ? 2 * old_capacity : 16;
    if (builder->name_count < old_capacity / 2)
        return true;
    cubesum_expr *old = builder->names, *names = ARENA_ARRAY(&builder->memory, cubesum_expr, capacity);
    if (!names)
        return false;
    builder->names = names;
    builder->name_capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *name_entry(builder, builder->nodes[old[i]].name) = old[i];
    arena_give_back(&builder->memory, old);
    return true;
}

static cubesum_expr declare(cubesum_builder *builder, node declared, const char *name) {
    if (name_check(name, declared.kind != NODE_LET, &builder->error) != CUBESUM_OK)
        return 0;
    if (builder_find(builder, name))
        return BUILDER_FAIL(builder, "the name \"%s\" is declared twice", name);
    declared.name = arena_copy_text(&builder->memory, name);
    if (!declared.name || !reserve_name(builder))
        return run_out_of_memory(builder);
    cubesum_expr added = append(builder, declared);
    *name_entry(builder, name) = added;
    builder->name_count++;
    return added;
}

cubesum_expr cubesum_expr_column(cubesum_builder *builder, const char *name, cubesum_type type) {
    if (!is_working(builder))
        return 0;
    if ((unsigned)type > CUBESUM_EXT)
        return BUILDER_FAIL(builder, "%d is not a column type", (int)type);
    if (builder->column_count == CUBESUM_MAX_COLUMNS)
        return BUILDER_FAIL(builder, "a table has at most %d columns", CUBESUM_MAX_COLUMNS);
    node column = {.kind = NODE_COLUMN, .number = builder->column_count++, .type = type};
    return name ? declare(builder, column, name) : append(builder, column);
}

/* Makes a node that has just been added, unless that failed, the next pattern. */
static cubesum_expr add_pattern(cubesum_builder *builder, cubesum_expr added, pattern_spec spec) {
    if (!added)
        return 0;
    if (!ARENA_GROW(&builder->memory, builder->patterns, builder->pattern_count))
        return run_out_of_memory(builder);
    spec.name = builder->nodes[added].name;
    builder->nodes[added].pattern = builder->pattern_count;
    builder->patterns[builder->pattern_count++] = spec;
    return added;
}

static cubesum_status check_period(const cubesum_builder *builder, const uint64_t *values, size_t period,
                                   cubesum_error *error) {
    if (period == 0 || period > CUBESUM_MAX_PERIOD || (period & (period - 1)) != 0)
        return INVALID(error, "a period is a power of two up to %d, and not %zu", CUBESUM_MAX_PERIOD, period);
    if (period > MAX_PERIODIC_VALUES - builder->periodic_values)
        return INVALID(error, "a table's periodic columns have at most %d values", MAX_PERIODIC_VALUES);
    REQUIRE(values, error);
    for (size_t i = 0; i < period; i++)
        if (values[i] >= builder->field->info.modulus)
            return INVALID(error, "the periodic value %" PRIu64 " is not below p", values[i]);
    return CUBESUM_OK;
}

cubesum_expr cubesum_expr_periodic(cubesum_builder *builder, const char *name, const uint64_t *values,
                                   size_t period) {
    if (!is_working(builder) || check_period(builder, values, period, &builder->error) != CUBESUM_OK)
        return 0;
    pattern_spec spec = {.values = arena_copy(&builder->memory, values, period, sizeof *values),
                         .period = (uint32_t)period};
    builder->periodic_values += spec.period;
    node column = {.kind = NODE_PERIODIC, .number = builder->periodic_count++};
    return add_pattern(builder, name ? declare(builder, column, name) : append(builder, column), spec);
}

cubesum_expr cubesum_expr_row_index(cubesum_builder *builder) {
    if (!is_working(builder))
        return 0;
    node index = {.kind = NODE_SELECTOR, .number = ROW_INDEX_SELECTOR, .name = ROW_INDEX_NAME};
    if (!builder->row_index)
        builder->row_index =
            add_pattern(builder, append(builder, index), (pattern_spec){.is_row_index = true});
    return builder->row_index;
}

cubesum_expr cubesum_expr_public(cubesum_builder *builder, const char *name) {
    if (!is_working(builder))
        return 0;
    return declare(builder, (node){.kind = NODE_PUBLIC, .number = builder->public_count++}, name);
}

cubesum_expr cubesum_expr_let(cubesum_builder *builder, const char *name) {
    return is_working(builder) ? declare(builder, (node){.kind = NODE_LET}, name) : 0;
}

cubesum_status builder_check(const cubesum_builder *builder, cubesum_expr expression, cubesum_error *error) {
    if (expression == 0 || expression >= builder->node_count)
        return INVALID(error, "%u is not an expression of this builder", expression);
    return CUBESUM_OK;
}

static bool takes(cubesum_builder *builder, cubesum_expr operand) {
    return is_working(builder) && builder_check(builder, operand, &builder->error) == CUBESUM_OK;
}

cubesum_expr cubesum_expr_define(cubesum_builder *builder, cubesum_expr let, cubesum_expr value) {
    if (!takes(builder, let) || !takes(builder, value))
        return 0;
    if (builder->nodes[let].kind != NODE_LET || builder->nodes[let].a)
        return BUILDER_FAIL(builder, "only a let can be defined, and only once");
    builder->nodes[let].a = value;
    return let;
}

cubesum_expr cubesum_expr_next(cubesum_builder *builder, cubesum_expr column) {
    if (!takes(builder, column))
        return 0;
    node of = builder->nodes[column];
    if (!node_has_next_row(&of))
        return BUILDER_FAIL(builder, "only a column has a next row");
    if (of.next)
        return of.next;
    bool is_periodic = of.kind == NODE_PERIODIC;
    cubesum_expr next = append(builder, (node){.kind = is_periodic ? NODE_NEXT_PERIODIC : NODE_NEXT,
                                               .number = of.number,
                                               .name = of.name,
                                               .type = of.type});
    if (is_periodic) {
        pattern_spec shifted = builder->patterns[of.pattern];
        shifted.is_next = true;
        next = add_pattern(builder, next, shifted);
    }
    return builder->nodes[column].next = next;
}

cubesum_expr cubesum_expr_selector(cubesum_builder *builder, cubesum_selector selector) {
    if (!is_working(builder))
        return 0;
    if ((unsigned)selector >= SELECTOR_COUNT)
        return BUILDER_FAIL(builder, "%d is not a selector", (int)selector);
    return append(builder, (node){.kind = NODE_SELECTOR, .number = selector});
}

cubesum_expr cubesum_expr_constant(cubesum_builder *builder, uint64_t value) {
    if (!is_working(builder))
        return 0;
    if (value >= builder->field->info.modulus)
        return BUILDER_FAIL(builder, "the constant %" PRIu64 " is not below p", value);
    return append(builder, (node){.kind = NODE_CONSTANT, .number = value});
}

static cubesum_expr binary(cubesum_builder *builder, node_kind kind, cubesum_expr a, cubesum_expr b) {
    return takes(builder, a) && takes(builder, b) ? append(builder, (node){.kind = kind, .a = a, .b = b}) : 0;
}

cubesum_expr cubesum_expr_add(cubesum_builder *builder, cubesum_expr a, cubesum_expr b) {
    return binary(builder, NODE_ADD, a, b);
}

cubesum_expr cubesum_expr_sub(cubesum_builder *builder, cubesum_expr a, cubesum_expr b) {
    return binary(builder, NODE_SUB, a, b);
}

cubesum_expr cubesum_expr_mul(cubesum_builder *builder, cubesum_expr a, cubesum_expr b) {
    return binary(builder, NODE_MUL, a, b);
}

cubesum_expr cubesum_expr_neg(cubesum_builder *builder, cubesum_expr a) {
    return takes(builder, a) ? append(builder, (node){.kind = NODE_NEG, .a = a}) : 0;
}

cubesum_expr cubesum_expr_pow(cubesum_builder *builder, cubesum_expr a, uint64_t exponent) {
    return takes(builder, a) ? append(builder, (node){.kind = NODE_POW, .a = a, .number = exponent}) : 0;
}
