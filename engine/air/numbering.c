#include "numbering.h"

#include "engine/base/arguments.h"
#include "engine/base/fingerprint.h"

/* Places are kept plus 1, so that 0 stands for none. */
typedef struct numberer {
    numbering *list;
    const node *nodes;
    uint32_t *places; /* by expression */
    uint32_t *table;  /* a hash table of places, at most half full */
    uint64_t mask;
    cubesum_expr *path;
} numberer;

static bool are_equal(const numbered_node *x, const numbered_node *y) {
    return x->kind == y->kind && x->a == y->a && x->b == y->b && x->number == y->number;
}

/* Once its operands have theirs. */
static uint32_t find_place(const numberer *self, cubesum_expr source) {
    const node *given = &self->nodes[source];
    if (given->kind == NODE_LET)
        return self->places[given->a];
    numbered_node wanted = {given->kind, given->a ? self->places[given->a] - 1 : 0,
                            given->b ? self->places[given->b] - 1 : 0, given->number, source};
    uint64_t hash = fingerprint_number(fingerprint_number(wanted.kind, wanted.number << 4),
                                       (uint64_t)wanted.a << 32 | wanted.b);
    while (self->table[hash & self->mask] &&
           !are_equal(&self->list->nodes[self->table[hash & self->mask] - 1], &wanted))
        hash++;
    uint32_t *entry = &self->table[hash & self->mask];
    if (!*entry) {
        self->list->nodes[self->list->count++] = wanted;
        *entry = self->list->count;
    }
    return *entry;
}

static uint32_t place_of_root(const numberer *self, cubesum_expr root) {
    self->path[0] = root;
    for (size_t depth = !self->places[root]; depth > 0;) {
        cubesum_expr top = self->path[depth - 1], a = self->nodes[top].a, b = self->nodes[top].b;
        if (a && !self->places[a]) {
            self->path[depth++] = a;
        } else if (b && !self->places[b]) {
            self->path[depth++] = b;
        } else {
            self->places[top] = find_place(self, top);
            depth--;
        }
    }
    return self->places[root] - 1;
}

cubesum_status numbering_make(numbering *self, arena *memory, const cubesum_builder *builder,
                              const cubesum_expr *roots, size_t root_count, cubesum_error *error) {
    SCOPED(arena_free) arena scratch = {0};
    size_t most = builder->node_count;
    *self = (numbering){ARENA_ARRAY(memory, numbered_node, most), .count = 0};
    ARENA_TRY(self->roots, memory, root_count, error);
    numberer work = {self, builder->nodes, ARENA_ARRAY(&scratch, uint32_t, most),
                     .mask = power_of_two(variables_of(most) + 1) - 1};
    work.table = ARENA_ARRAY(&scratch, uint32_t, work.mask + 1);
    ARENA_TRY(work.path, &scratch, most, error);
    for (size_t i = 0; i < root_count; i++)
        self->roots[i] = place_of_root(&work, roots[i]);
    return CUBESUM_OK;
}
