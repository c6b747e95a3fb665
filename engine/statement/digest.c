/* The statement's digest. Publics and lets go in by sorted name, as the order of JSON keys means nothing. */
#include "instance.h"

#include <endian.h>
#include <stdlib.h>

static void hash_number(sha256 *hasher, uint64_t number) {
    uint64_t little = htole64(number);
    sha256_add(hasher, &little, sizeof little);
}

void digest_text(sha256 *hasher, const char *text) {
    hash_number(hasher, strlen(text));
    sha256_add(hasher, text, strlen(text));
}

typedef struct digester {
    const instance *instance;
    const constraint_system *system;
    sha256 whole, part;
    arena scratch;
} digester;

static void hash_values(digester *self, const cubesum_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (unsigned k = 0; k < self->system->field->info.degree; k++)
            hash_number(&self->whole, values[i].coefficients[k]);
}

static void hash_optional_values(digester *self, const cubesum_value *values, size_t count) {
    hash_number(&self->whole, values != NULL);
    hash_values(self, values, values ? count : 0);
}

static bool has_hashed_number(node_kind kind) {
    return kind == NODE_CONSTANT || kind == NODE_COLUMN || kind >= NODE_POW;
}

/* A digest a node, from its operands' digests, so that shared parts cost nothing. A let is only its name. */
static digest *hash_nodes(digester *self, const cubesum_builder *builder) {
    digest *digests = ARENA_ARRAY(&self->scratch, digest, builder->node_count);
    for (cubesum_expr i = 1; digests && i < builder->node_count; i++) {
        const node *part = &builder->nodes[i];
        hash_number(&self->part, part->kind);
        if (part->kind == NODE_PUBLIC || part->kind == NODE_LET)
            digest_text(&self->part, part->name);
        else if (part->a)
            sha256_add(&self->part, &digests[part->a], sizeof(digest));
        if (part->b)
            sha256_add(&self->part, &digests[part->b], sizeof(digest));
        if (has_hashed_number(part->kind))
            hash_number(&self->part, part->number);
        digests[i] = sha256_finish(&self->part);
    }
    return digests;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const node *)a)->name, ((const node *)b)->name);
}

/* Hashes how many declarations of a kind there are, and lists them. `count` is 0 if memory ran out. */
static node *hash_count_of(digester *self, size_t *count, const cubesum_builder *builder, node_kind kind) {
    node *found = ARENA_ARRAY(&self->scratch, node, builder->name_count + builder->column_count);
    *count = 0;
    for (cubesum_expr i = 1; found && i < builder->node_count; i++)
        if (builder->nodes[i].kind == kind)
            found[(*count)++] = builder->nodes[i];
    if (found && kind != NODE_COLUMN)
        qsort(found, *count, sizeof *found, by_name);
    hash_number(&self->whole, *count);
    return found;
}

static void hash_table(digester *self, const instance_table *given, const digest *digests) {
    const air_table *table = given->air;
    sha256 *whole = &self->whole;
    digest_text(whole, table->name);
    hash_number(whole, given->height);
    hash_number(whole, table->next);
    size_t count;
    const node *columns = hash_count_of(self, &count, table->builder, NODE_COLUMN);
    for (size_t i = 0; i < count; i++) {
        digest_text(whole, columns[i].name ? columns[i].name : "");
        hash_number(whole, columns[i].type);
    }
    const node *lets = hash_count_of(self, &count, table->builder, NODE_LET);
    for (size_t i = 0; i < count; i++) {
        digest_text(whole, lets[i].name);
        sha256_add(whole, &digests[lets[i].a], sizeof(digest));
    }
    hash_number(whole, table->sum_count);
    for (size_t i = table->first_sum; i < table->first_sum + table->sum_count; i++) {
        const sum_values *sum = &self->instance->sums[i];
        sha256_add(whole, &digests[self->system->sums[i].of], sizeof(digest));
        hash_optional_values(self, sum->eq, given->variables);
        hash_optional_values(self, sum->equals, 1);
    }
}

static void hash_constraints(digester *self, const digest *const *digests) {
    digest_text(&self->whole, "zero");
    for (size_t i = 0; i < self->system->table_count; i++) {
        const air_table *table = &self->system->tables[i];
        hash_number(&self->whole, table->constraint_count);
        for (size_t k = 0; k < table->constraint_count; k++)
            sha256_add(&self->whole, &digests[i][table->constraints[k]], sizeof(digest));
    }
}

static void hash_lookups(digester *self, const digest *const *digests) {
    const constraint_system *system = self->system;
    sha256 *whole = &self->whole;
    digest_text(whole, "lookups");
    hash_number(whole, system->lookup_pow_bits);
    for (size_t i = 0; i < system->table_count; i++) {
        const lookup_list *list = &system->tables[i].lookups;
        hash_number(whole, list->count);
        for (size_t j = 0; j < list->count; j++) {
            const air_lookup *lookup = &list->items[j];
            digest_text(whole, system->buses[lookup->bus].name);
            hash_number(whole, lookup->value_count);
            for (size_t k = 0; k <= lookup->value_count; k++)
                sha256_add(whole, &digests[i][list->outputs[lookup->first_output + k]], sizeof(digest));
            hash_number(whole, lookup->has_max_count);
            if (lookup->has_max_count)
                hash_number(whole, lookup->max_count);
        }
    }
}

static void hash_periodic_columns(digester *self, const cubesum_builder *builder) {
    hash_number(&self->whole, builder->periodic_count);
    FOR_EACH_PERIODIC(periodic, builder) {
        digest_text(&self->whole, periodic->name ? periodic->name : "");
        hash_number(&self->whole, periodic->period);
        for (uint32_t i = 0; i < periodic->period; i++)
            hash_number(&self->whole, periodic->values[i]);
    }
}

static void hash_periodic(digester *self) {
    const constraint_system *system = self->system;
    digest_text(&self->whole, "periodic");
    for (size_t i = 0; i < system->table_count; i++)
        hash_periodic_columns(self, system->tables[i].builder);
}

static void hash_tables(digester *self) {
    const constraint_system *system = self->system;
    const digest **digests = ARENA_ARRAY(&self->scratch, const digest *, system->table_count);
    bool has_constraints = false, has_periodic = false;
    hash_number(&self->whole, system->table_count);
    for (size_t i = 0; i < system->table_count; i++) {
        if (!digests || !(digests[i] = hash_nodes(self, system->tables[i].builder)))
            return;
        hash_table(self, &self->instance->tables[i], digests[i]);
        has_constraints |= system->tables[i].constraint_count > 0;
        has_periodic |= system->tables[i].builder->periodic_count > 0;
    }
    if (has_constraints)
        hash_constraints(self, digests);
    if (system->bus_count > 0)
        hash_lookups(self, digests);
    if (has_periodic)
        hash_periodic(self);
}

/* The skip comes last, so all skips share the hash of the rest. */
static digest finish_with_skip(sha256 *rest, unsigned skip) {
    sha256 whole = sha256_copy(rest);
    if (skip > 0) {
        digest_text(&whole, "skip");
        hash_number(&whole, skip);
    }
    digest result = sha256_finish(&whole);
    rest->works &= sha256_close(&whole);
    return result;
}

cubesum_status digest_layouts(instance *claimed, cubesum_error *error) {
    const constraint_system *system = claimed->system;
    digester self = {claimed, system, sha256_open(), sha256_open(), {0}};
    digest_text(&self.whole, "cubesum statement");
    hash_number(&self.whole, FIRST_VERSION);
    digest_text(&self.whole, system->field->info.name);
    hash_number(&self.whole, system->order);
    size_t count;
    const node *publics = hash_count_of(&self, &count, system->public_names, NODE_PUBLIC);
    for (size_t i = 0; i < count; i++) {
        digest_text(&self.whole, publics[i].name);
        hash_values(&self, &claimed->publics[publics[i].number], 1);
    }
    hash_tables(&self);
    for (unsigned skip = 0; skip <= CUBESUM_MAX_SKIP; skip++)
        if (skip_is_allowed(claimed, skip, false))
            claimed->digests[skip] = finish_with_skip(&self.whole, skip);
    self.whole.works &= sha256_close(&self.part);
    cubesum_status status = close_hasher(&self.whole, error);
    if (self.scratch.is_exhausted)
        status = OUT_OF_MEMORY(error);
    arena_free(&self.scratch);
    return status;
}

cubesum_status digest_commitment(digest *binding, const void *commitment, size_t bytes,
                                 cubesum_error *error) {
    REQUIRE(commitment, error);
    sha256 hasher = sha256_open();
    digest_text(&hasher, "cubesum commitment");
    sha256_add(&hasher, commitment, bytes);
    *binding = sha256_finish(&hasher);
    return close_hasher(&hasher, error);
}
