#include "affine.h"

#include "engine/base/arguments.h"

/* A longer sum is an atom, so that sums of sums cannot take more than linear space. */
enum { MOST_TERMS = 16, NO_NODE = 0 };

typedef struct sum {
    uint32_t first, count;
} sum;

/* While the nodes are expanded, a term's atom is a node, or NO_NODE for the constant. */
typedef struct expander {
    const field_ops *field;
    arena *memory;
    affine_term *terms;
    uint32_t term_count;
} expander;

/* To the sum that was begun last. Running out of memory is noticed once, from the arena. */
static void add_term(expander *self, sum *total, element factor, cubesum_expr atom) {
    for (uint32_t i = total->first; i < total->first + total->count; i++) {
        if (self->terms[i].atom == atom) {
            self->terms[i].factor = self->field->add(affine_factor(self->terms[i]), factor).pairs[0];
            return;
        }
    }
    if (ARENA_GROW(self->memory, self->terms, self->term_count)) {
        self->terms[self->term_count++] = (affine_term){factor.pairs[0], atom};
        total->count++;
    }
}

static sum one_term(expander *self, element factor, cubesum_expr atom) {
    sum total = {self->term_count, 0};
    add_term(self, &total, factor, atom);
    return total;
}

/* a + factor * b. */
static sum combined(expander *self, sum a, element factor, sum b) {
    sum total = {self->term_count, 0};
    for (uint32_t i = a.first; i < a.first + a.count; i++)
        add_term(self, &total, affine_factor(self->terms[i]), self->terms[i].atom);
    for (uint32_t i = b.first; i < b.first + b.count; i++)
        add_term(self, &total, self->field->mul(factor, affine_factor(self->terms[i])), self->terms[i].atom);
    return total;
}

static bool is_constant(const expander *self, sum part) {
    return part.count == 1 && self->terms[part.first].atom == NO_NODE;
}

static element raised(const field_ops *field, element base, uint64_t exponent) {
    element power = field->one;
    for (; exponent; exponent >>= 1, base = field->mul(base, base))
        power = exponent & 1 ? field->mul(power, base) : power;
    return power;
}

static sum expand(expander *self, const node *part, cubesum_expr number, sum a, sum b) {
    const field_ops *field = self->field;
    element minus_one = field->sub(element_zero(), field->one);
    if (part->kind == NODE_CONSTANT)
        return one_term(self, field->from_integer(part->number), NO_NODE);
    if (part->kind == NODE_LET)
        return a;
    if (part->kind == NODE_NEG)
        return combined(self, (sum){0}, minus_one, a);
    if ((part->kind == NODE_ADD || part->kind == NODE_SUB) && a.count + b.count <= MOST_TERMS)
        return combined(self, a, part->kind == NODE_ADD ? field->one : minus_one, b);
    if (part->kind == NODE_MUL && is_constant(self, a))
        return combined(self, (sum){0}, affine_factor(self->terms[a.first]), b);
    if (part->kind == NODE_MUL && is_constant(self, b))
        return combined(self, (sum){0}, affine_factor(self->terms[b.first]), a);
    if (part->kind == NODE_POW && is_constant(self, a))
        return one_term(self, raised(field, affine_factor(self->terms[a.first]), part->number), NO_NODE);
    return one_term(self, field->one, number);
}

/* `numbers` has each node's atom, by its position; 0 until it has one. */
static cubesum_status keep_term(affine_forms *self, arena *memory, affine_term *kept, uint32_t *numbers,
                                const node *nodes, cubesum_error *error) {
    cubesum_expr atom = kept->atom;
    if (atom == NO_NODE)
        return CUBESUM_OK;
    uint32_t *number = &numbers[nodes[atom].position];
    if (*number == ATOM_ONE) {
        if (!ARENA_GROW(memory, self->atoms, self->atom_count))
            return OUT_OF_MEMORY(error);
        self->atoms[ *number = self->atom_count++] = atom;
    }
    kept->atom = *number;
    return CUBESUM_OK;
}

cubesum_status affine_find(affine_forms *self, arena *memory, cubesum_builder *builder,
                           const cubesum_expr *expressions, size_t count, cubesum_error *error) {
    _Static_assert((int)NO_NODE == ATOM_ONE, "the constant keeps its number");
    SCOPED(arena_free) arena scratch = {0};
    *self = (affine_forms){.starts = ARENA_ARRAY(memory, uint32_t, count + 1)};
    if (!ARENA_GROW(memory, self->atoms, self->atom_count))
        return OUT_OF_MEMORY(error);
    self->atoms[self->atom_count++] = cubesum_expr_constant(builder, 1);
    node_order order;
    CUBESUM_TRY(walk_expressions(builder, &scratch, &order, expressions, count, error));
    uint32_t *numbers = ARENA_ARRAY(&scratch, uint32_t, order.count);
    sum *sums;
    ARENA_TRY(sums, &scratch, order.count, error);
    const node *nodes = builder->nodes;
    expander all = {builder->field, .memory = &scratch};
    ARENA_TRY(all.terms, &scratch, 0, error);
    for (uint32_t i = 0; i < order.count; i++) {
        const node *part = &nodes[order.nodes[i]];
        sums[i] =
            expand(&all, part, order.nodes[i], sums[nodes[part->a].position], sums[nodes[part->b].position]);
        if (scratch.is_exhausted)
            return OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++)
        self->starts[i + 1] = self->starts[i] + sums[nodes[expressions[i]].position].count;
    ARENA_TRY(self->terms, memory, self->starts[count], error);
    for (size_t i = 0; i < count; i++) {
        sum found = sums[nodes[expressions[i]].position];
        memcpy(self->terms + self->starts[i], all.terms + found.first, found.count * sizeof *all.terms);
    }
    for (uint32_t i = 0; i < self->starts[count]; i++)
        CUBESUM_TRY(keep_term(self, memory, &self->terms[i], numbers, nodes, error));
    return CUBESUM_OK;
}
