/* Ordering a builder's graph, operands first. */
#include "builder.h"
#include "engine/base/arguments.h"

/* The position of a node whose operands are still being visited. */
#define ON_PATH UINT32_MAX

typedef struct walker {
    cubesum_builder *builder;
    arena *memory; /* both lists grow in it: a builder may have many walks that each reach a small part */
    node_order path, *order;
    size_t path_capacity;
} walker;

/* Only a let can close a cycle, so the path holds one from the node that was met again onwards. */
static const char *let_in_cycle(const walker *self) {
    const cubesum_expr *step = self->path.nodes + self->path.count - 1;
    while (self->builder->nodes[*step].kind != NODE_LET)
        step--;
    return self->builder->nodes[*step].name;
}

static cubesum_status enter(walker *self, cubesum_expr next, bool *is_new, cubesum_error *error) {
    node *entered = &self->builder->nodes[next];
    *is_new = next != 0 && entered->walk != self->builder->walks;
    if (!*is_new) {
        if (next != 0 && entered->position == ON_PATH)
            return INVALID(error, "the let \"%s\" depends on itself", let_in_cycle(self));
        return CUBESUM_OK;
    }
    if (entered->kind == NODE_LET && !entered->a)
        return INVALID(error, "the let \"%s\" has no value", entered->name);
    if (self->path.count == self->path_capacity &&
        !ARENA_GROW(self->memory, self->path.nodes, self->path_capacity++))
        return OUT_OF_MEMORY(error);
    if (entered->walk != 0) /* a program copies a periodic column's values */
        self->builder->revisits +=
            entered->kind >= NODE_PERIODIC ? self->builder->patterns[entered->pattern].period : 1;
    entered->walk = self->builder->walks;
    entered->position = ON_PATH;
    self->path.nodes[self->path.count++] = next;
    return CUBESUM_OK;
}

static cubesum_status walk_from(walker *self, cubesum_expr root, cubesum_error *error) {
    bool is_new;
    CUBESUM_TRY(enter(self, root, &is_new, error));
    while (self->path.count > 0) {
        cubesum_expr top = self->path.nodes[self->path.count - 1];
        node *current = &self->builder->nodes[top];
        CUBESUM_TRY(enter(self, current->a, &is_new, error));
        if (!is_new)
            CUBESUM_TRY(enter(self, current->b, &is_new, error));
        if (is_new)
            continue;
        if (!ARENA_GROW(self->memory, self->order->nodes, self->order->count))
            return OUT_OF_MEMORY(error);
        self->path.count--;
        current->position = self->order->count;
        self->order->nodes[self->order->count++] = top;
    }
    return CUBESUM_OK;
}

cubesum_status walk_expressions(cubesum_builder *builder, arena *memory, node_order *order,
                                const cubesum_expr *roots, size_t root_count, cubesum_error *error) {
    CUBESUM_TRY(cubesum_builder_status(builder, error));
    *order = (node_order){0};
    walker self = {builder, memory, .order = order, .path_capacity = 1};
    ARENA_TRY(self.path.nodes, memory, 1, error);
    builder->walks++;
    for (size_t i = 0; i < root_count; i++) {
        CUBESUM_TRY(builder_check(builder, roots[i], error));
        CUBESUM_TRY(walk_from(&self, roots[i], error));
    }
    return CUBESUM_OK;
}
