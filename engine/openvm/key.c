#include "key.h"

#include "engine/base/arguments.h"
#include "names.h"

typedef struct name_text {
    char text[64];
} name_text;

#define NAMED(name, ...) (snprintf((name).text, sizeof(name).text, __VA_ARGS__), (name).text)

typedef struct column_part {
    cubesum_expr *columns;
    size_t width;
} column_part;

typedef struct air_reader {
    cubesum_openvm_key *key;
    size_t id;
    cubesum_openvm_air air;
    arena *scratch;
    cubesum_builder *builder;
    column_part preprocessed, *mains;
    cubesum_expr *expressions; /* by node, as are the degrees */
    unsigned *degrees;
} air_reader;

static cubesum_status declare_part(air_reader *self, column_part *part, const char *part_name, size_t width,
                                   cubesum_error *error) {
    if (width > CUBESUM_MAX_COLUMNS - self->builder->column_count)
        return INVALID(error, "an AIR has at most %d columns", CUBESUM_MAX_COLUMNS);
    ARENA_TRY(part->columns, self->scratch, part->width = width, error);
    name_text name;
    for (size_t i = 0; i < width; i++)
        part->columns[i] =
            cubesum_expr_column(self->builder, NAMED(name, "%.32s[%zu]", part_name, i), CUBESUM_BASE);
    return cubesum_builder_status(self->builder, error);
}

static cubesum_status declare_columns(air_reader *self, cubesum_error *error) {
    const cubesum_openvm_air *air = &self->air;
    name_text name;
    if (air->cached_count > CUBESUM_MAX_COLUMNS)
        return INVALID(error, "an AIR has at most %d cached mains", CUBESUM_MAX_COLUMNS);
    ARENA_TRY(self->mains, self->scratch, air->cached_count + 1, error);
    CUBESUM_TRY(
        declare_part(self, &self->preprocessed, OPENVM_PREPROCESSED_NAME, air->preprocessed_width, error));
    for (size_t i = 0; i < air->cached_count; i++) {
        REQUIRE(air->cached_widths, error);
        CUBESUM_TRY(declare_part(self, &self->mains[i], NAMED(name, OPENVM_CACHED_NAME, i),
                                 air->cached_widths[i], error));
    }
    CUBESUM_TRY(
        declare_part(self, &self->mains[air->cached_count], OPENVM_COMMON_NAME, air->common_width, error));
    return self->builder->column_count > self->preprocessed.width ? CUBESUM_OK
                                                                  : INVALID(error, "it has no main column");
}

static cubesum_status read_variable(const air_reader *self, cubesum_expr *made, cubesum_openvm_node given,
                                    cubesum_error *error) {
    bool is_main = given.op == CUBESUM_OPENVM_MAIN;
    if (is_main && given.b > self->air.cached_count)
        return INVALID(error, "it reads main part %u, and the AIR has %zu", given.b,
                       self->air.cached_count + 1);
    const column_part *part = is_main ? &self->mains[given.b] : &self->preprocessed;
    if (given.a >= part->width)
        return INVALID(error, "it reads column %u of a part that has %zu", given.a, part->width);
    if (given.offset > self->air.need_rot)
        return INVALID(error, "it reads at offset %u, and %s", given.offset,
                       self->air.need_rot ? "only 0 and 1 are known" : "need_rot is false");
    *made = given.offset ? cubesum_expr_next(self->builder, part->columns[given.a]) : part->columns[given.a];
    return CUBESUM_OK;
}

static cubesum_status read_operator(const air_reader *self, size_t index, cubesum_openvm_node given,
                                    cubesum_error *error) {
    uint32_t second = given.op == CUBESUM_OPENVM_NEG ? given.a : given.b;
    if (max_u64(given.a, second) >= index)
        return INVALID(error, "it refers to node %u, which is not an earlier one",
                       (unsigned)max_u64(given.a, second));
    cubesum_expr a = self->expressions[given.a], b = self->expressions[second];
    unsigned of_a = self->degrees[given.a], of_b = self->degrees[second];
    self->degrees[index] =
        given.op == CUBESUM_OPENVM_MUL ? min_u32(of_a + of_b, UINT16_MAX) : (unsigned)max_u64(of_a, of_b);
    self->expressions[index] = given.op == CUBESUM_OPENVM_ADD   ? cubesum_expr_add(self->builder, a, b)
                               : given.op == CUBESUM_OPENVM_SUB ? cubesum_expr_sub(self->builder, a, b)
                               : given.op == CUBESUM_OPENVM_MUL ? cubesum_expr_mul(self->builder, a, b)
                                                                : cubesum_expr_neg(self->builder, a);
    return CUBESUM_OK;
}

static cubesum_status read_node(const air_reader *self, size_t index, cubesum_error *error) {
    static const cubesum_selector selectors[] = {CUBESUM_IS_FIRST, CUBESUM_IS_LAST, CUBESUM_IS_TRANSITION};
    cubesum_openvm_node given = self->air.nodes[index];
    cubesum_expr *made = &self->expressions[index];
    name_text name;
    self->degrees[index] = given.op > CUBESUM_OPENVM_PUBLIC;
    switch (given.op) {
    case CUBESUM_OPENVM_CONSTANT:
        *made = cubesum_expr_constant(self->builder, given.a);
        break;
    case CUBESUM_OPENVM_PUBLIC:
        if (given.a >= self->air.public_count)
            return INVALID(error, "it reads public value %u, and the AIR has %zu", given.a,
                           self->air.public_count);
        *made = builder_find(self->builder, NAMED(name, OPENVM_PUBLICS_NAME "[%u]", self->id, given.a));
        break;
    case CUBESUM_OPENVM_PREPROCESSED:
    case CUBESUM_OPENVM_MAIN:
        CUBESUM_TRY(read_variable(self, made, given, error));
        break;
    case CUBESUM_OPENVM_IS_FIRST_ROW:
    case CUBESUM_OPENVM_IS_LAST_ROW:
    case CUBESUM_OPENVM_IS_TRANSITION:
        *made = cubesum_expr_selector(self->builder, selectors[given.op - CUBESUM_OPENVM_IS_FIRST_ROW]);
        break;
    case CUBESUM_OPENVM_ADD:
    case CUBESUM_OPENVM_SUB:
    case CUBESUM_OPENVM_MUL:
    case CUBESUM_OPENVM_NEG:
        CUBESUM_TRY(read_operator(self, index, given, error));
        break;
    default:
        return INVALID(error, "%d is not an operation", (int)given.op);
    }
    return cubesum_builder_status(self->builder, error);
}

/* For a constraint or an interaction. */
static cubesum_status take_node(const air_reader *self, cubesum_expr *taken, uint32_t index,
                                cubesum_error *error) {
    if (index >= self->air.node_count)
        return INVALID(error, "it refers to node %u, and the AIR has %zu", index, self->air.node_count);
    if (self->degrees[index] > self->key->degree)
        return INVALID(error, "node %u has degree %u, and max_constraint_degree is %u", index,
                       self->degrees[index], self->key->degree);
    *taken = self->expressions[index];
    return CUBESUM_OK;
}

static cubesum_status read_constraint(const air_reader *self, size_t index, cubesum_error *error) {
    cubesum_expr constraint;
    REQUIRE(self->air.constraints, error);
    CUBESUM_TRY(take_node(self, &constraint, self->air.constraints[index], error));
    return cubesum_statement_add_zero(self->key->statement, constraint, error);
}

/* OpenVM leaves it to the AIRs and their heights that counts do not wrap. Its denominators have no tag before
 * the message, and the bus plus 1 after it. */
static cubesum_status read_interaction(const air_reader *self, size_t index, cubesum_error *error) {
    cubesum_openvm_interaction given;
    CUBESUM_TRY(READ_SIZED(cubesum_openvm_interaction, &given, self->air.interactions, index, error));
    if (given.message_length == 0 || given.message_length >= CUBESUM_MAX_COLUMNS)
        return INVALID(error, "its message has %zu values", given.message_length);
    REQUIRE(given.message, error);
    cubesum_expr *values;
    ARENA_TRY(values, self->scratch, given.message_length, error);
    for (size_t i = 0; i < given.message_length; i++)
        CUBESUM_TRY(take_node(self, &values[i], given.message[i], error));
    name_text name;
    cubesum_lookup_spec lookup = {sizeof lookup, NAMED(name, "%u", given.bus_index), values,
                                  given.message_length, .free_count = true};
    CUBESUM_TRY(take_node(self, &lookup.count, given.count, error));
    CUBESUM_TRY(cubesum_statement_add_lookup(self->key->statement, &lookup, error));
    constraint_system *system = &self->key->statement->system;
    air_bus *bus = &system->buses[system->tables[self->id].lookups.items[index].bus];
    bus->first_tag = 0;
    bus->last_tag = given.bus_index + 1u;
    return CUBESUM_OK;
}

static cubesum_status read_air(cubesum_openvm_key *key, const cubesum_openvm_air *airs, size_t id,
                               cubesum_error *error) {
    SCOPED(arena_free) arena scratch = {0};
    air_reader self = {key, id, .scratch = &scratch};
    const cubesum_openvm_air *air = &self.air;
    name_text name;
    CUBESUM_TRY(READ_SIZED(cubesum_openvm_air, &self.air, airs, id, error));
    if (air->constraint_count == 0 && air->interaction_count == 0)
        return INVALID(error, "it has neither a constraint nor an interaction");
    REQUIRE(air->nodes, error);
    cubesum_table_spec table = {sizeof table, NAMED(name, OPENVM_AIR_NAME, id), .height = 1};
    CUBESUM_TRY(cubesum_statement_add_table(key->statement, &self.builder, &table, error));
    key->statement->system.tables[id].evaluates_all_next_rows = air->need_rot;
    CUBESUM_TRY(declare_columns(&self, error));
    self.degrees = ARENA_ARRAY(&scratch, unsigned, air->node_count);
    ARENA_TRY(self.expressions, &scratch, air->node_count, error);
    for (size_t i = 0; i < air->node_count; i++)
        TRY_AT(read_node(&self, i, error), error, "node %zu", i);
    for (size_t i = 0; i < air->constraint_count; i++)
        TRY_AT(read_constraint(&self, i, error), error, "constraint %zu", i);
    for (size_t i = 0; i < air->interaction_count; i++)
        TRY_AT(read_interaction(&self, i, error), error, "interaction %zu", i);
    return CUBESUM_OK;
}

static cubesum_status declare_publics(cubesum_openvm_key *key, const cubesum_openvm_air *airs, size_t id,
                                      cubesum_error *error) {
    cubesum_openvm_air air;
    name_text name;
    CUBESUM_TRY(READ_SIZED(cubesum_openvm_air, &air, airs, id, error));
    key->airs[id] = (openvm_air){key->statement->system.public_count, air.public_count, air.common_width};
    for (size_t i = 0; i < air.public_count; i++)
        CUBESUM_TRY(cubesum_statement_add_public(
            key->statement, NAMED(name, OPENVM_PUBLICS_NAME "[%zu]", id, i), &(cubesum_value){{0}}, error));
    return CUBESUM_OK;
}

static cubesum_status read_config(cubesum_openvm_key *key, const cubesum_openvm_config *config,
                                  cubesum_error *error) {
    cubesum_openvm_config given;
    CUBESUM_TRY(READ_SIZED(cubesum_openvm_config, &given, config, 0, error));
    if (given.air_count == 0 || given.air_count > MAX_TABLES)
        return INVALID(error, "a key has from 1 to %d AIRs, not %zu", MAX_TABLES, given.air_count);
    key->degree = given.max_constraint_degree;
    if (key->degree == 0 || key->degree > CUBESUM_MAX_DEGREE)
        return INVALID(error, "max_constraint_degree is from 1 to %d, not %u", CUBESUM_MAX_DEGREE,
                       key->degree);
    TRY_AT(cubesum_statement_set_skip(key->statement, given.l_skip, error), error, "l_skip");
    TRY_AT(cubesum_statement_set_lookup_pow_bits(key->statement, given.logup_pow_bits, error), error,
           "logup_pow_bits");
    ARENA_TRY(key->airs, &key->statement->memory, given.air_count, error);
    for (size_t id = 0; id < given.air_count; id++)
        TRY_AT(declare_publics(key, given.airs, id, error), error, "AIR %zu", id);
    for (size_t id = 0; id < given.air_count; id++)
        TRY_AT(read_air(key, given.airs, id, error), error, "AIR %zu", id);
    return cubesum_statement_finish(key->statement, error);
}

/* The key lies in its statement's memory. */
cubesum_status cubesum_openvm_key_create(cubesum_openvm_key **key, const cubesum_openvm_config *config,
                                         cubesum_error *error) {
    REQUIRE(key, error);
    *key = NULL;
    cubesum_openvm_key made = {0};
    CUBESUM_TRY(cubesum_statement_create(&made.statement, CUBESUM_BABYBEAR, CUBESUM_LOW, error));
    cubesum_status status = read_config(&made, config, error);
    if (status == CUBESUM_OK && !(*key = arena_copy(&made.statement->memory, &made, 1, sizeof made)))
        status = OUT_OF_MEMORY(error);
    if (status != CUBESUM_OK)
        cubesum_statement_destroy(made.statement);
    return status;
}

void cubesum_openvm_key_destroy(cubesum_openvm_key *key) {
    cubesum_statement_destroy(key ? key->statement : NULL);
}
