/* The graph of expressions, exactly as they were written. */
#pragma once

#include "cubesum/expression.h"
#include "engine/base/arena.h"
#include "engine/math/patterns.h"
#include "names.h"

/* The values are hashed into statements, so they never change. */
typedef enum node_kind {
    NODE_CONSTANT = 1,
    NODE_COLUMN = 2,
    NODE_PUBLIC = 3,
    NODE_LET = 4,
    NODE_ADD = 5,
    NODE_SUB = 6,
    NODE_MUL = 7,
    NODE_NEG = 8,
    NODE_POW = 9,
    NODE_NEXT = 10,
    NODE_SELECTOR = 11,
    NODE_PERIODIC = 12,
    NODE_NEXT_PERIODIC = 13
} node_kind;

/* The row index is written as a fourth selector. */
enum { ROW_INDEX_SELECTOR = SELECTOR_COUNT };

/* Operands come before their node. Only a let can point forward, to its value in `a`. */
typedef struct node {
    node_kind kind;
    cubesum_expr a, b;
    uint64_t number;   /* a constant, an exponent, a selector, or the index of a column or public */
    const char *name;  /* of a declaration or of the column whose next row this is; or NULL */
    const char *text;  /* that it was first parsed from, or NULL */
    cubesum_expr next; /* of a column: its next row, once that is asked for */
    cubesum_type type;
    uint32_t pattern;        /* of a node that is one: its number */
    uint32_t walk, position; /* the last walk that reached it, and its place in that walk's order */
} node;

static inline bool node_is_row_index(node_kind kind, uint64_t number) {
    return kind == NODE_SELECTOR && number == ROW_INDEX_SELECTOR;
}

static inline bool node_is_pattern(const node *self) {
    return self->kind >= NODE_PERIODIC || node_is_row_index(self->kind, self->number);
}

static inline bool node_has_next_row(const node *self) {
    return self->kind == NODE_COLUMN || self->kind == NODE_PERIODIC;
}

static inline bool node_is_next_row(const node *self) {
    return self->kind == NODE_NEXT || self->kind == NODE_NEXT_PERIODIC;
}

struct cubesum_builder {
    arena memory;
    const field_ops *field;
    node *nodes; /* nodes[0] stands for a failure */
    uint32_t node_count, column_count, public_count;
    pattern_spec *patterns; /* the row index and next rows as they are first asked for */
    uint32_t pattern_count, periodic_count, periodic_values;
    cubesum_expr row_index; /* once that is asked for */
    cubesum_expr *names;    /* a hash table of the named nodes, at most half full */
    uint32_t name_count, name_capacity;
    uint32_t walks;
    uint64_t revisits; /* of nodes that an earlier walk had reached */
    cubesum_error error;
};

/* The periodic columns as they were declared. */
#define FOR_EACH_PERIODIC(each, builder)                                                                     \
    for (const pattern_spec *(each) = (builder)->patterns;                                                   \
         (each) && (each) < (builder)->patterns + (builder)->pattern_count; (each)++)                        \
        if ((each)->values && !(each)->is_next)

/* 0 if no declaration has this name. */
cubesum_expr builder_find(const cubesum_builder *builder, const char *name);

#define BUILDER_FAIL(builder, ...)                                                                           \
    ((builder)->error.status == CUBESUM_OK                                                                   \
         ? cubesum_error_set(&(builder)->error, CUBESUM_INVALID, __VA_ARGS__)                                \
         : (void)0,                                                                                          \
     (cubesum_expr)0)

cubesum_status builder_check(const cubesum_builder *builder, cubesum_expr expression, cubesum_error *error);

typedef struct node_order {
    cubesum_expr *nodes;
    uint32_t count;
} node_order;

/* Lists what the roots reach, operands first, and sets those nodes' positions. Refuses a let that is in a
 * cycle or has no value. It does not recurse, so any depth is safe. */
cubesum_status walk_expressions(cubesum_builder *builder, arena *memory, node_order *order,
                                const cubesum_expr *roots, size_t root_count, cubesum_error *error);
