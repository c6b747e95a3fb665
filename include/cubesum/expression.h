/* Expressions over a table's columns: built from calls or text, then compiled once into a program. */
#ifndef CUBESUM_EXPRESSION_H
#define CUBESUM_EXPRESSION_H

#include "field.h"

CUBESUM_BEGIN_DECLARATIONS

#define CUBESUM_MAX_DEGREE 32
#define CUBESUM_MAX_COLUMNS (1 << 20)

typedef struct cubesum_builder cubesum_builder;
typedef struct cubesum_program cubesum_program;

/* An expression of one builder. So that calls can nest, one that fails returns 0, and the builder keeps its
 * first error: every later call fails too, and cubesum_builder_status or compiling reports it. */
typedef uint32_t cubesum_expr;

typedef struct cubesum_program_info {
    unsigned degree;     /* the highest of an output as written, and at least 1 */
    size_t output_count; /* a claim has a weight for each */
    size_t public_count; /* that were declared, used or not */
} cubesum_program_info;

/* 1 on the first row, on the last real row, or on every real row but the last; else 0. */
typedef enum cubesum_selector {
    CUBESUM_IS_FIRST = 0,
    CUBESUM_IS_LAST = 1,
    CUBESUM_IS_TRANSITION = 2
} cubesum_selector;

CUBESUM_API cubesum_status cubesum_builder_create(cubesum_builder **builder, cubesum_field field,
                                                  cubesum_error *error);
CUBESUM_API void cubesum_builder_destroy(cubesum_builder *builder);
CUBESUM_API cubesum_status cubesum_builder_status(const cubesum_builder *builder, cubesum_error *error);

/* Declarations. Columns, and publics, are numbered in the order they are declared. A name is a C identifier;
 * a column's may end in an index, as in "c[3]", or be NULL if no text refers to it. Names are copied. */
CUBESUM_API cubesum_expr cubesum_expr_column(cubesum_builder *builder, const char *name, cubesum_type type);
/* A constant whose value each claim gives, so that it can change without compiling again. */
CUBESUM_API cubesum_expr cubesum_expr_public(cubesum_builder *builder, const char *name);
/* A named subexpression. It may be used before cubesum_expr_define gives its value, but not in a cycle. */
CUBESUM_API cubesum_expr cubesum_expr_let(cubesum_builder *builder, const char *name);
CUBESUM_API cubesum_expr cubesum_expr_define(cubesum_builder *builder, cubesum_expr let, cubesum_expr value);

/* A column's value on the row after this one; each table has its rule for the last row. */
CUBESUM_API cubesum_expr cubesum_expr_next(cubesum_builder *builder, cubesum_expr column);
CUBESUM_API cubesum_expr cubesum_expr_selector(cubesum_builder *builder, cubesum_selector selector);

/* `value` is below p. */
CUBESUM_API cubesum_expr cubesum_expr_constant(cubesum_builder *builder, uint64_t value);
CUBESUM_API cubesum_expr cubesum_expr_add(cubesum_builder *builder, cubesum_expr a, cubesum_expr b);
CUBESUM_API cubesum_expr cubesum_expr_sub(cubesum_builder *builder, cubesum_expr a, cubesum_expr b);
CUBESUM_API cubesum_expr cubesum_expr_mul(cubesum_builder *builder, cubesum_expr a, cubesum_expr b);
CUBESUM_API cubesum_expr cubesum_expr_neg(cubesum_builder *builder, cubesum_expr a);
CUBESUM_API cubesum_expr cubesum_expr_pow(cubesum_builder *builder, cubesum_expr a, uint64_t exponent);

/* Text with + - * ^, unary minus, parentheses, integers, declared names, a' for a column's next row, and
 * is_first, is_last and is_transition. */
CUBESUM_API cubesum_expr cubesum_expr_parse(cubesum_builder *builder, const char *text);

/* Compiles one or more outputs, which a claim combines with its weights. The program outlives the builder,
 * and serves any number of sessions and back ends at once. */
CUBESUM_API cubesum_status cubesum_program_compile(cubesum_builder *builder, cubesum_program **program,
                                                   const cubesum_expr *outputs, size_t output_count,
                                                   cubesum_error *error);
CUBESUM_API void cubesum_program_destroy(cubesum_program *program);

CUBESUM_API const cubesum_program_info *cubesum_program_describe(const cubesum_program *program);

CUBESUM_END_DECLARATIONS
#endif
