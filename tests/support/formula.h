/* Expressions over columns c[0], c[1], ..., lets t0, t1, ... and one public k, as text and with a naive
 * meaning. */
#pragma once

#include "kernels/bytecode.h"
#include "naive.h"

enum { MAX_TERMS = 64, MAX_FORMULA_TEXT = 1024 };

typedef enum term_kind {
    TERM_COLUMN = 'c',
    TERM_NEXT = 'x',
    TERM_SELECTOR = 's',
    TERM_LET = 't',
    TERM_PUBLIC = 'k',
    TERM_NUMBER = 'n',
    TERM_MINUS = '~',
    TERM_POWER = '^',
    TERM_ADD = '+',
    TERM_SUB = '-',
    TERM_MUL = '*'
} term_kind;

/* In postfix order. */
typedef struct formula {
    struct {
        term_kind kind;
        uint64_t number;
    } terms[MAX_TERMS];

    unsigned count, degree;
    char text[MAX_FORMULA_TEXT];
} formula;

/* What a random formula may name. */
typedef struct vocabulary {
    cubesum_field field;
    unsigned columns;
    bool has_row_order; /* next rows and selectors */
    const formula *lets;
    unsigned let_count;
} vocabulary;

typedef struct formula_inputs {
    const cubesum_value *columns, *next, *selectors, *lets;
    cubesum_value public_value;
} formula_inputs;

/* Any leaf but a let. */
formula formula_leaf(term_kind kind, uint64_t number);
formula formula_let(const formula *lets, unsigned index);
formula formula_join(formula left, term_kind operation, formula right);

formula formula_random(const vocabulary *words, unsigned depth, unsigned most_degree);
formula formula_of_degree(const vocabulary *words, unsigned degree);

/* c[first] * c[first + 1] * ..., wrapping around the columns. */
formula formula_product(unsigned factors, unsigned first, unsigned columns);

cubesum_value formula_value(const formula *self, cubesum_field field, const formula_inputs *inputs);
