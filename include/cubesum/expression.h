/* Expressions over a table's columns: built from calls or text, then compiled once into a program. */
#ifndef CUBESUM_EXPRESSION_H
#define CUBESUM_EXPRESSION_H

#include "field.h"

CUBESUM_BEGIN_DECLARATIONS

#define CUBESUM_MAX_DEGREE 32
#define CUBESUM_MAX_COLUMNS (1 << 20)
#define CUBESUM_MAX_PERIOD (1 << 16)

typedef struct cubesum_builder cubesum_builder;
typedef struct cubesum_program cubesum_program;

/* An expression of one builder. So that calls can nest, one that fails returns 0, and the builder keeps its
 * first error: every later call fails too, and cubesum_builder_status or compiling reports it. Names
 * and text are copied. */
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

/* Makes an empty builder.
 * In:      `field`, that of its expressions.
 * Out:     `builder`, for cubesum_builder_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for an unknown field. */
CUBESUM_API cubesum_status cubesum_builder_create(cubesum_builder **builder, cubesum_field field,
                                                  cubesum_error *error);

/* Frees a builder and its expressions, but not the programs compiled from it.
 * In:      `builder`, or NULL; never one that a statement has lent. */
CUBESUM_API void cubesum_builder_destroy(cubesum_builder *builder);

/* Tells whether any call on the builder has failed.
 * Returns: CUBESUM_OK, or the status of the first failure, which `error` then describes. */
CUBESUM_API cubesum_status cubesum_builder_status(const cubesum_builder *builder, cubesum_error *error);

/* Declares the next column; columns are numbered in the order of these calls.
 * In:      `name`, a C identifier that may end in an index, as in "c[3]", or NULL if no text refers to the
 *          column; `type`, that of its values.
 * Returns: the column, or 0 for a name that is malformed or taken. */
CUBESUM_API cubesum_expr cubesum_expr_column(cubesum_builder *builder, const char *name, cubesum_type type);

/* Declares a periodic column, which on row x is values[x % period]. It has no source and no evaluation, and
 * is not numbered among the columns. The programs of one table that read such columns share a builder.
 * In:      `name`, as for a column; `values`, `period` integers below p; `period`, a power of two up to
 *          CUBESUM_MAX_PERIOD.
 * Returns: the column, or 0 for a bad name, value or period. */
CUBESUM_API cubesum_expr cubesum_expr_periodic(cubesum_builder *builder, const char *name,
                                               const uint64_t *values, size_t period);

/* Declares the next public: a constant whose value each claim gives, so that it can change without compiling
 * again. Publics are numbered in the order of these calls.
 * In:      `name`, a C identifier that may end in an index, as in "out[3]".
 * Returns: the public, or 0 for a name that is malformed or taken. */
CUBESUM_API cubesum_expr cubesum_expr_public(cubesum_builder *builder, const char *name);

/* Declares a named subexpression. It may be used before it is defined, but not in a cycle.
 * In:      `name`, a C identifier.
 * Returns: the let, or 0 for a name that is malformed or taken. */
CUBESUM_API cubesum_expr cubesum_expr_let(cubesum_builder *builder, const char *name);

/* Gives a let its value.
 * In:      `let`, from cubesum_expr_let; `value`, any expression.
 * Returns: `let`, or 0 if that is no let or is defined already. */
CUBESUM_API cubesum_expr cubesum_expr_define(cubesum_builder *builder, cubesum_expr let, cubesum_expr value);

/* Reads the row after this one; each table has its rule for the last row.
 * In:      `column`, from cubesum_expr_column or cubesum_expr_periodic.
 * Returns: the column's next-row value, or 0 if it is no column. */
CUBESUM_API cubesum_expr cubesum_expr_next(cubesum_builder *builder, cubesum_expr column);

/* Picks out rows.
 * In:      `selector`, which says on which rows the value is 1.
 * Returns: the expression, or 0 for an unknown selector. */
CUBESUM_API cubesum_expr cubesum_expr_selector(cubesum_builder *builder, cubesum_selector selector);

/* Numbers the rows from 0, modulo p.
 * Returns: the expression, or 0 on failure. */
CUBESUM_API cubesum_expr cubesum_expr_row_index(cubesum_builder *builder);

/* Makes a constant of the base field.
 * In:      `value`, an integer.
 * Returns: the constant, or 0 if it is not below p. */
CUBESUM_API cubesum_expr cubesum_expr_constant(cubesum_builder *builder, uint64_t value);

/* Adds expressions.
 * In:      `a` and `b`, of this builder.
 * Returns: a + b, or 0 on failure. */
CUBESUM_API cubesum_expr cubesum_expr_add(cubesum_builder *builder, cubesum_expr a, cubesum_expr b);

/* Subtracts expressions.
 * In:      `a` and `b`, of this builder.
 * Returns: a - b, or 0 on failure. */
CUBESUM_API cubesum_expr cubesum_expr_sub(cubesum_builder *builder, cubesum_expr a, cubesum_expr b);

/* Multiplies expressions.
 * In:      `a` and `b`, of this builder.
 * Returns: a * b, or 0 on failure. */
CUBESUM_API cubesum_expr cubesum_expr_mul(cubesum_builder *builder, cubesum_expr a, cubesum_expr b);

/* Negates an expression.
 * In:      `a`, of this builder.
 * Returns: -a, or 0 on failure. */
CUBESUM_API cubesum_expr cubesum_expr_neg(cubesum_builder *builder, cubesum_expr a);

/* Raises an expression to a power.
 * In:      `a`, of this builder, and the `exponent`.
 * Returns: a^exponent, or 0 on failure. */
CUBESUM_API cubesum_expr cubesum_expr_pow(cubesum_builder *builder, cubesum_expr a, uint64_t exponent);

/* Reads an expression.
 * In:      `text`, with + - * ^, unary minus, parentheses, integers, declared names, a' for a column's next
 *          row, is_first, is_last, is_transition, and row_index unless that name is declared.
 * Returns: the expression, or 0 if the text is malformed or has an unknown name. */
CUBESUM_API cubesum_expr cubesum_expr_parse(cubesum_builder *builder, const char *text);

/* Compiles expressions into a program, which outlives the builder and serves any number of sessions and back
 * ends at once.
 * In:      `outputs`, `output_count` expressions and at least one, which a claim combines with its weights.
 * Out:     `program`, for cubesum_program_destroy.
 * Returns: CUBESUM_OK; the builder's first error, if it has one; CUBESUM_INVALID for a degree over
 *          CUBESUM_MAX_DEGREE, or a let that is undefined or in a cycle. */
CUBESUM_API cubesum_status cubesum_program_compile(cubesum_builder *builder, cubesum_program **program,
                                                   const cubesum_expr *outputs, size_t output_count,
                                                   cubesum_error *error);

/* Frees a program.
 * In:      `program`, which no session uses any more, or NULL. */
CUBESUM_API void cubesum_program_destroy(cubesum_program *program);

/* Tells a program's degree and counts.
 * Returns: a description that the program owns. */
CUBESUM_API const cubesum_program_info *cubesum_program_describe(const cubesum_program *program);

CUBESUM_END_DECLARATIONS
#endif
