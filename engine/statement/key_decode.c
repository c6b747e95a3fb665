/* Reading a key's bytes into a statement, by the calls that any caller has, with all their checks. */
#include "engine/air/numbering.h"
#include "key.h"

/* After a fault it gives only zeros. Callers check `fault` before they act on what they have taken. */
typedef struct key_reader {
    owned_key *key;
    const uint8_t *at, *end;
    const char *fault;
    arena scratch;
    const char **buses;
    size_t bus_count;
    /* Of the current table. */
    cubesum_builder *builder;
    cubesum_expr *nodes;
    size_t node_count;
} key_reader;

static uint64_t fail(key_reader *self, const char *fault) {
    self->fault = self->fault ? self->fault : fault;
    return 0;
}

static cubesum_status check(const key_reader *self, cubesum_error *error) {
    return self->fault ? INVALID(error, "%s", self->fault) : CUBESUM_OK;
}

static const uint8_t *take_bytes(key_reader *self, uint64_t count) {
    if (count > (size_t)(self->end - self->at))
        fail(self, "it is cut off");
    return self->fault ? NULL : (self->at += count) - count;
}

static uint64_t take_number(key_reader *self) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t *byte = take_bytes(self, 1);
        if (!byte || (shift == 63 && *byte > 1) || (shift > 0 && *byte == 0))
            return fail(self, "a number is too large, or not in its shortest form");
        number |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80)
            return number;
    }
}

static uint64_t take_below(key_reader *self, uint64_t limit) {
    uint64_t number = take_number(self);
    return number < limit ? number : fail(self, "a number is out of range");
}

static unsigned take_setting(key_reader *self) { return (unsigned)take_below(self, INT32_MAX); }

/* Each item takes a byte or more, so no list needs more memory than its key is long. */
static size_t take_count(key_reader *self) {
    uint64_t count = take_number(self);
    return count <= (size_t)(self->end - self->at) ? count : fail(self, "it is cut off");
}

static cubesum_status take_text(key_reader *self, const char **text, cubesum_error *error) {
    size_t length = take_below(self, MAX_NAME_BYTES + 1);
    const uint8_t *bytes = take_bytes(self, length);
    if (!bytes || memchr(bytes, 0, length))
        return INVALID(error, "%s", bytes ? "a name has a zero byte" : self->fault);
    char *copy;
    ARENA_TRY(copy, &self->scratch, length + 1, error);
    *text = memcpy(copy, bytes, length);
    return CUBESUM_OK;
}

/* Gives `values`, or NULL if the key has none. */
static const cubesum_value *take_optional_values(key_reader *self, cubesum_value *values, size_t count) {
    if (!take_below(self, 2))
        return NULL;
    for (size_t i = 0; i < count; i++)
        for (unsigned k = 0; k < self->builder->field->info.degree; k++)
            values[i].coefficients[k] = take_number(self);
    return values;
}

static cubesum_expr take_operand(key_reader *self) {
    uint64_t place = take_below(self, self->node_count);
    return self->fault ? 0 : self->nodes[place];
}

static cubesum_expr take_selector(key_reader *self) {
    unsigned selector = take_setting(self);
    return selector == ROW_INDEX_SELECTOR ? cubesum_expr_row_index(self->builder)
                                          : cubesum_expr_selector(self->builder, (cubesum_selector)selector);
}

/* A builder has its publics from node 1 on, and here its columns and its periodic ones right after those. */
static cubesum_expr take_node(key_reader *self) {
    cubesum_builder *builder = self->builder;
    node_kind kind = (node_kind)take_below(self, NODE_NEXT_PERIODIC + 1);
    cubesum_expr a = node_operand_count(kind) > 0 ? take_operand(self) : 0;
    cubesum_expr b = node_operand_count(kind) > 1 ? take_operand(self) : 0;
    if (kind == NODE_COLUMN || kind == NODE_NEXT)
        a = 1 + builder->public_count + (cubesum_expr)take_below(self, builder->column_count);
    if (kind >= NODE_PERIODIC)
        a = 1 + builder->public_count + builder->column_count +
            (cubesum_expr)take_below(self, builder->periodic_count);
    switch (kind) {
    case NODE_CONSTANT:
        return cubesum_expr_constant(builder, take_number(self));
    case NODE_COLUMN:
    case NODE_PERIODIC:
        return a;
    case NODE_PUBLIC:
        return 1 + (cubesum_expr)take_below(self, builder->public_count);
    case NODE_ADD:
        return cubesum_expr_add(builder, a, b);
    case NODE_SUB:
        return cubesum_expr_sub(builder, a, b);
    case NODE_MUL:
        return cubesum_expr_mul(builder, a, b);
    case NODE_NEG:
        return cubesum_expr_neg(builder, a);
    case NODE_POW:
        return cubesum_expr_pow(builder, a, take_number(self));
    case NODE_NEXT:
    case NODE_NEXT_PERIODIC:
        return cubesum_expr_next(builder, a);
    case NODE_SELECTOR:
        return take_selector(self);
    default:
        return (cubesum_expr)fail(self, "a node is of no known kind");
    }
}

static cubesum_status take_periodic_column(key_reader *self, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    size_t period = take_count(self);
    uint64_t *values;
    ARENA_TRY(values, &memory, period, error);
    for (size_t i = 0; i < period; i++)
        values[i] = take_number(self);
    CUBESUM_TRY(check(self, error));
    cubesum_expr_periodic(self->builder, NULL, values, period);
    return cubesum_builder_status(self->builder, error);
}

static cubesum_status take_graph(key_reader *self, cubesum_error *error) {
    for (size_t i = 0, count = take_count(self); i < count; i++) {
        uint64_t flags = take_below(self, (uint64_t)2 * KEY_COLUMN_IS_WITNESS);
        cubesum_expr_column(self->builder, NULL, flags & KEY_COLUMN_IS_EXT ? CUBESUM_EXT : CUBESUM_BASE);
        CUBESUM_TRY(
            cubesum_statement_mark_witness(self->key->statement, i, flags >= KEY_COLUMN_IS_WITNESS, error));
    }
    for (size_t left = take_count(self); left > 0; left--)
        CUBESUM_TRY(take_periodic_column(self, error));
    size_t count = take_count(self);
    ARENA_TRY(self->nodes, &self->scratch, count, error);
    for (self->node_count = 0; self->node_count < count; self->node_count++)
        self->nodes[self->node_count] = take_node(self);
    CUBESUM_TRY(check(self, error));
    return cubesum_builder_status(self->builder, error);
}

static cubesum_status take_sum(key_reader *self, const cubesum_table_spec *table, cubesum_error *error) {
    cubesum_value point[CUBESUM_MAX_VARIABLES] = {0}, equals = {0};
    cubesum_sum_spec sum = {sizeof sum, .of = take_operand(self)};
    sum.eq = take_optional_values(self, point, variables_of(table->min_rows));
    sum.equals = take_optional_values(self, &equals, 1);
    if (sum.eq && variables_of(table->min_rows) != variables_of(table->max_rows))
        fail(self, "an eq point does not fit all of its table's heights");
    CUBESUM_TRY(check(self, error));
    return cubesum_statement_add_sum(self->key->statement, &sum, error);
}

static cubesum_status take_lookup(key_reader *self, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    cubesum_statement *statement = self->key->statement;
    size_t bus = take_below(self, min_u64(self->bus_count, statement->system.bus_count + 1));
    cubesum_lookup_spec lookup = {sizeof lookup, .value_count = take_count(self)};
    cubesum_expr *values;
    ARENA_TRY(values, &memory, lookup.value_count, error);
    for (size_t i = 0; i < lookup.value_count; i++)
        values[i] = take_operand(self);
    lookup.values = values;
    lookup.count = take_operand(self);
    uint64_t flags = take_below(self, (uint64_t)2 * KEY_HAS_FREE_COUNT);
    uint64_t max_count = flags & KEY_HAS_MAX_COUNT ? take_number(self) : 0;
    CUBESUM_TRY(check(self, error));
    lookup.bus = self->buses[bus];
    lookup.max_count = flags & KEY_HAS_MAX_COUNT ? &max_count : NULL;
    lookup.free_count = flags & KEY_HAS_FREE_COUNT;
    return cubesum_statement_add_lookup(statement, &lookup, error);
}

static cubesum_status add_table(key_reader *self, cubesum_table_spec *table, cubesum_error *error) {
    cubesum_statement *statement = self->key->statement;
    if (!table->name[0] && table->next == CUBESUM_NEXT_WRAP && table->min_rows == 1 && table->max_rows == 1)
        return cubesum_statement_begin_public_lookups(statement, &self->builder, error);
    table->may_be_empty = table->min_rows == 0;
    CUBESUM_TRY(argument_height(max_u64(table->max_rows, table->may_be_empty), error));
    CUBESUM_TRY(cubesum_statement_add_table(statement, &self->builder, table, error));
    /* Here 0 is a bound too. */
    statement->system.tables[statement->system.table_count - 1].max_rows = table->max_rows;
    return CUBESUM_OK;
}

static cubesum_status take_table(key_reader *self, cubesum_error *error) {
    cubesum_statement *statement = self->key->statement;
    cubesum_table_spec table = {.size = sizeof table};
    CUBESUM_TRY(take_text(self, &table.name, error));
    table.next = (cubesum_next)take_setting(self);
    table.height = table.min_rows = take_number(self);
    table.max_rows = take_number(self);
    CUBESUM_TRY(check(self, error));
    CUBESUM_TRY(add_table(self, &table, error));

    CUBESUM_TRY(take_graph(self, error));
    for (size_t left = take_count(self); left > 0; left--)
        CUBESUM_TRY(take_sum(self, &table, error));
    for (size_t left = take_count(self); left > 0; left--) {
        cubesum_expr constraint = take_operand(self);
        CUBESUM_TRY(check(self, error));
        CUBESUM_TRY(cubesum_statement_add_zero(statement, constraint, error));
    }
    for (size_t left = take_count(self); left > 0; left--)
        CUBESUM_TRY(take_lookup(self, error));
    return check(self, error);
}

static cubesum_status take_settings(key_reader *self, cubesum_error *error) {
    cubesum_key *view = &self->key->view;
    view->field = (cubesum_field)take_setting(self);
    view->order = (cubesum_order)take_setting(self);
    view->hash = (cubesum_hash)take_setting(self);
    view->slabs = take_setting(self);
    unsigned pow_bits = take_setting(self), skip = take_setting(self);
    CUBESUM_TRY(check(self, error));
    CUBESUM_TRY(cubesum_statement_create(&self->key->statement, view->field, view->order, error));
    cubesum_statement *statement = self->key->statement;
    statement->only_verifies = true;
    CUBESUM_TRY(cubesum_statement_set_hash(statement, view->hash, error));
    CUBESUM_TRY(cubesum_statement_set_slabs(statement, view->slabs, error));
    CUBESUM_TRY(cubesum_statement_set_lookup_pow_bits(statement, pow_bits, error));
    return skip ? cubesum_statement_set_skip(statement, skip - 1, error) : CUBESUM_OK;
}

static cubesum_status take_names(key_reader *self, cubesum_error *error) {
    const char *name = "";
    for (size_t left = take_count(self); left > 0; left--) {
        const char *last = name;
        CUBESUM_TRY(take_text(self, &name, error));
        CUBESUM_TRY(cubesum_statement_add_public(self->key->statement, name, &(cubesum_value){0}, error));
        if (strcmp(last, name) > 0)
            return INVALID(error, "its publics are not sorted");
    }
    self->bus_count = take_below(self, MAX_BUSES + 1);
    ARENA_TRY(self->buses, &self->scratch, self->bus_count, error);
    for (size_t i = 0; i < self->bus_count; i++)
        CUBESUM_TRY(take_text(self, &self->buses[i], error));
    return CUBESUM_OK;
}

static cubesum_status take_height_bounds(key_reader *self, cubesum_error *error) {
    cubesum_statement *statement = self->key->statement;
    size_t tables = system_named_tables(&statement->system);
    uint64_t *weights;
    ARENA_TRY(weights, &self->scratch, tables, error);
    for (size_t left = take_count(self); left > 0; left--) {
        for (size_t i = 0; i < tables; i++)
            weights[i] = take_number(self);
        uint64_t below = take_number(self);
        CUBESUM_TRY(check(self, error));
        CUBESUM_TRY(cubesum_statement_add_height_bound(statement, weights, tables, below, error));
    }
    return check(self, error);
}

static cubesum_status take_fixed(key_reader *self, cubesum_error *error) {
    const constraint_system *system = &self->key->statement->system;
    fixed_summary *fixed = &self->key->fixed;
    const uint8_t *root = take_bytes(self, sizeof fixed->root);
    ARENA_TRY(fixed->totals, &self->key->memory, system->lookup_count, error);
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++) {
        if (table->min_rows != table->max_rows && !air_has_free_height(table))
            fail(self, "a table with a fixed column has more than one height");
        for (size_t i = 0; i < table->lookups.count; i++)
            for (unsigned sign = 0; count_has_totals(&table->lookups.items[i]) && sign < 2; sign++)
                fixed->totals[table->lookups.first + i].by_sign[sign] = take_number(self);
    }
    if (self->bus_count != system->bus_count)
        fail(self, "a bus is listed twice, or has no lookup");
    if (self->at < self->end)
        fail(self, "it goes on after its end");
    CUBESUM_TRY(check(self, error));
    memcpy(&fixed->root, root, sizeof fixed->root);
    return CUBESUM_OK;
}

static cubesum_status take_all(key_reader *self, cubesum_error *error) {
    CUBESUM_TRY(take_settings(self, error));
    CUBESUM_TRY(take_names(self, error));
    for (size_t i = 0, count = take_count(self); i < count; i++)
        TRY_AT(take_table(self, error), error, "table %zu", i);
    CUBESUM_TRY(take_height_bounds(self, error));
    CUBESUM_TRY(cubesum_statement_finish(self->key->statement, error));
    CUBESUM_TRY(count_bounds_check_system(&self->key->statement->system, error));
    return take_fixed(self, error);
}

cubesum_status key_read(owned_key *key, const uint8_t *bytes, size_t count, cubesum_error *error) {
    if (count < sizeof KEY_MAGIC || memcmp(bytes, KEY_MAGIC, sizeof KEY_MAGIC) != 0)
        return INVALID(error, "this is not a cubesum key");
    key_reader self = {key, bytes + sizeof KEY_MAGIC, .end = bytes + count};
    key->view.version = take_setting(&self);
    if (!self.fault && key->view.version != KEY_VERSION)
        return INVALID(error, "the key has format version %u, and this cubesum reads version %d",
                       key->view.version, KEY_VERSION);
    cubesum_status status = take_all(&self, error);
    arena_free(&self.scratch);
    if (status == CUBESUM_INVALID)
        error_prefix(status, error, "the key is malformed");
    return status;
}
