/* The unit of work: fold a table by its pending challenges, and in the same sweep sum what the next rounds
 * need. Pointers are to the back end's memory unless they say "host". */
#pragma once

#include "bytecode.h"
#include "field/element.h"

enum {
    MAX_FOLD_BITS = 5,
    MAX_PASS_ROUNDS = 5,
    MAX_INTERPRETED_ROUNDS = 3,
    MAX_INTERPRETED_POINTS = 64,
    MAX_PRODUCT_CORNERS = 4, /* on ordinary cores, as are the points */
    MAX_PRODUCT_POINTS = 9
};

/* The tensor cores take groups of up to 128 bytes a column: 8 extension values, or 16 or 32 base values. */
enum { TENSOR_GROUP_BYTES = 128, FEWEST_TENSOR_BITS = 3 };

#define TENSOR_BITS(value_bytes) ((value_bytes) == 4 ? 5u : (value_bytes) == 8 ? 4u : 3u)

/* Row i of an array stands for index first + (i / run) * stride + i % run of the whole table. */
typedef struct row_map {
    uint64_t first, run, stride;
} row_map;

INLINE uint64_t row_map_at(row_map map, uint64_t row) {
    return map.first + (map.run == map.stride ? row : row / map.run * map.stride + row % map.run);
}

/* How `bits` variables split an array into groups of 2^bits members. Members at `rows` or beyond are zero. */
typedef struct grouping {
    uint64_t rows, groups;
    uint64_t group_step, member_step;
    unsigned bits;
} grouping;

INLINE uint64_t grouping_row(const grouping *split, uint64_t group, unsigned member) {
    return group * split->group_step + member * split->member_step;
}

/* A column as its owner stored it. Address and stride are multiples of 4 bytes. */
typedef struct column {
    const char *data;
    uint64_t stride;
    bool is_ext;
    bool is_aligned;   /* both are multiples of 16 */
    bool is_canonical; /* else in the field's internal form */
} column;

/* Either a list of stored columns, or folded ones, which lie `pitch` elements apart. */
typedef struct column_set {
    const column *list;
    const element *folded;
    uint64_t pitch;
    uint32_t count;
} column_set;

/* A claim's, or one of its terms', part in a pass of k rounds. The result is a grid of (degree + 1)^k points,
 * where point t_0 + t_1 * (degree + 1) + ... gives bit i of a group's member index the value t_i. At each
 * point it is the sum, over the groups, of eq(group) * (expression - at_zero). */
typedef struct claim_pass {
    bytecode code;
    const element *constants;
    element at_zero;         /* the expression where all columns are zero, so that padding adds nothing */
    const element *eq_point; /* host: a coordinate for each bit of a group's index, or NULL */
    element *eq_factors;     /* room for eq_factor_entries; adjacent ones with one point share it */
    uint64_t *sums;          /* ELEMENT_LIMBS words a point, added to */
} claim_pass;

typedef struct table_pass {
    column_set columns;
    grouping fold;          /* a folded row is the weighted sum of a group of rows */
    const element *weights; /* host: any 2^fold.bits; unused without bits */
    element *out;           /* where the folded columns go, `out_pitch` apart; NULL to drop them */
    uint64_t out_pitch;
    bool folds_on_tensor_cores; /* only where TENSOR_BITS allows it, and the fold is kept */
    grouping look;              /* the folded rows, split by the pass's rounds */
    row_map rest;               /* a look group's index in the whole table, which has `rest_variables` bits */
    unsigned rest_variables;
    const claim_pass *claims; /* host */
    size_t claim_count;
    uint64_t *saw_bad_word; /* becomes 1 if a stored word is p or more */
    void *scratch;          /* the largest scratch_bytes of the claims */
} table_pass;

INLINE unsigned grid_points(unsigned degree, unsigned rounds) {
    unsigned points = 1;
    while (rounds--)
        points *= degree + 1;
    return points;
}

/* eq is kept as two factors, for the low half of the variables and for the rest, one after the other. */
INLINE uint64_t eq_factor_entries(unsigned variables) {
    return power_of_two(variables / 2) + power_of_two(variables - variables / 2);
}

/* Whether claim `index` has eq, and other factors than the one before it has filled in. */
INLINE bool needs_eq_factors(const table_pass *pass, size_t index) {
    const element *point = pass->claims[index].eq_point;
    return point && (index == 0 || point != pass->claims[index - 1].eq_point);
}

/* The most rounds of a product whose sums fit the registers of ordinary cores. */
INLINE unsigned ordinary_product_rounds(unsigned factors) { return factors <= 2 ? 2 : 1; }

/* Elements that one thread of the interpreter keeps: a sum for each point, then the slots. */
INLINE uint64_t interpreter_elements(const bytecode *code, unsigned rounds) {
    return (uint64_t)grid_points(code->degree, rounds) + code->slots;
}
