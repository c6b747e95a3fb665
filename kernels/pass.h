/* The unit of work: fold a table by its pending challenges, and in the same sweep sum what the next rounds
 * need. Pointers are to the back end's memory unless they say "host". */
#pragma once

#include "bytecode.h"
#include "field/element.h"
#include "samples.h"
#include "selectors.h"

enum {
    MAX_PASS_ROUNDS = 5,
    MAX_INTERPRETED_ROUNDS = 2,
    MAX_INTERPRETED_POINTS = 100,
    MAX_PRODUCT_CORNERS = 4, /* on ordinary cores, as are the points */
    MAX_PRODUCT_POINTS = 9
};

/* The tensor cores take subcubes of up to 128 bytes a column: 8 extension values, or 16 or 32 base values. */
enum { TENSOR_SUBCUBE_BYTES = 128, FEWEST_TENSOR_BITS = 3 };

#define TENSOR_BITS(value_bytes) ((value_bytes) == 4 ? 5u : (value_bytes) == 8 ? 4u : 3u)

/* A column as its owner stored it. Address and stride are multiples of 4 bytes. */
typedef struct column {
    const char *data;
    uint64_t stride;
    bool is_ext;
    bool is_aligned;   /* both are multiples of 16 */
    bool is_canonical; /* else in the field's internal form */
} column;

/* Like columns that lie `pitch` bytes apart. */
typedef struct column_run {
    column first;
    uint64_t pitch;
} column_run;

INLINE column column_of_run(const column_run *run, uint64_t index) {
    column chosen = run->first;
    chosen.data += index * run->pitch;
    return chosen;
}

/* Either a list of stored columns, or folded ones, which lie `pitch` elements apart. */
typedef struct column_set {
    const column *list;
    const element *folded;
    uint64_t pitch;
    uint32_t count;
    bool is_uniform;   /* the list's columns are base, dense, aligned, and all in one form */
    bool is_canonical; /* that form */
} column_set;

INLINE column_set folded_columns(const element *first, uint64_t pitch, uint32_t count) {
    column_set set = {NULL, first, pitch, count, false, false};
    return set;
}

/* How a program's machine code reads its columns. There is one version of it for each. */
typedef enum column_access {
    ACCESS_FOLDED,  /* in a pass of one round, and no vertex is padding */
    ACCESS_STORED,  /* unfolded */
    ACCESS_QUADS,   /* unfolded and uniform, and a subcube is four adjacent rows, none of them padding */
    ACCESS_APART,   /* the same, but the four lie apart, as in high order */
    ACCESS_SAMPLES, /* in tiles of the full size */
    ACCESS_NONE     /* a pass that only the interpreter serves */
} column_access;

enum { ACCESS_COUNT = ACCESS_NONE };

/* Of a pass of some rounds over unfolded columns. Padding in high order may leave few whole subcubes. */
INLINE column_access unfolded_access(const subcube_split *look, bool is_uniform) {
    bool is_apart = look->subcube_step == 1 && look->rows == look->subcubes << MAX_INTERPRETED_ROUNDS;
    if (!is_uniform || look->bits < MAX_INTERPRETED_ROUNDS || (look->subcube_step == 1 && !is_apart))
        return ACCESS_STORED;
    return is_apart ? ACCESS_APART : ACCESS_QUADS;
}

/* Points of a program's grid that the host knows, and the kernels leave out. */
typedef enum known_points { KNOWN_NONE, KNOWN_CORNERS, KNOWN_ONE /* of one round */ } known_points;

/* A dense column for each of a program's outputs, on `rows` from `first` on. */
typedef struct output_store {
    void *values;
    uint64_t first, rows;
    bool is_base; /* only where all outputs are */
} output_store;

/* A claim's, or one of its terms', sums in a pass of k rounds. They are a grid of (degree + 1)^k points,
 * where point t_0 + t_1 * (degree + 1) + ... gives bit i of a subcube's vertex index the value t_i. At each
 * point it is the sum, over the subcubes, of eq(subcube) * (expression - at_zero). */
typedef struct sum_job {
    element at_zero; /* the expression where all columns are zero, so that padding adds nothing */
    known_points known;
    unsigned first_sample, samples; /* in a pass of samples, the points that are its grid */
    const element *eq_point;        /* a coordinate for each bit of a subcube's index, or NULL */
    element *eq_factors;            /* room for eq_factor_entries; adjacent ones with one point share it */
    uint64_t *sums;                 /* ELEMENT_LIMBS words a point, added to */
} sum_job;

/* What a pass does with its claims. Only the first kind folds, or has products. */
typedef enum pass_kind {
    PASS_ROUNDS,
    /* Sums over the look's subcubes, at points where the columns have been worked out already. Those are
     * read as unfolded columns are, but from the pass's samples. */
    PASS_SAMPLES,
    /* Raises a word to the largest failure_key of any output that is not zero. */
    PASS_CHECK,
    PASS_OUTPUTS
} pass_kind;

typedef struct claim_pass {
    bytecode code;
    const element *constants;

    union { /* by the pass's kind */
        sum_job sum;
        uint64_t *failure;
        output_store outputs;
    };
} claim_pass;

typedef struct table_pass {
    pass_kind kind;
    column_set columns;
    subcube_split fold;     /* a folded row is the weighted sum of a subcube of rows */
    const element *weights; /* host: any 2^fold.bits; unused without bits */
    element *out;           /* where the folded columns go, `out_pitch` apart; NULL to drop them */
    uint64_t out_pitch;
    bool folds_on_tensor_cores; /* only where TENSOR_BITS allows it, and the fold is kept */
    subcube_split look;         /* the folded rows, split by the pass's rounds */
    sample_store samples;
    bool has_eq_factors; /* an earlier pass has filled them in */
    row_map rest;        /* a look subcube's index in the whole table, which has `rest_variables` bits */
    unsigned rest_variables;
    const uint32_t *next_places; /* by column: where its next-row column is among the others */
    selector_set selectors;      /* on the folded rows */
    const claim_pass *claims;    /* host */
    size_t claim_count;
    bool always_runs_compiled; /* if that code is there, however small the pass is */
    uint64_t *saw_bad_word;    /* becomes 1 if a stored word is p or more */
    void *scratch;             /* at least what the slots.h of its back end asks for each claim */
    uint64_t scratch_bytes;
} table_pass;

/* The lowest row has the largest key, and then the lowest output. */
enum { OUTPUT_BITS = 20 };

INLINE uint64_t failure_key(uint64_t row, uint32_t output) { return ~(row << OUTPUT_BITS | output); }

INLINE unsigned grid_points(unsigned degree, unsigned rounds) {
    unsigned points = 1;
    while (rounds--)
        points *= degree + 1;
    return points;
}

/* Of a claim's sums in a pass. One that only folds has none. */
INLINE size_t grid_words(unsigned degree, unsigned rounds) {
    return rounds ? (size_t)grid_points(degree, rounds) * ELEMENT_LIMBS : 0;
}

INLINE unsigned unknown_point_count(known_points known, unsigned degree, unsigned rounds) {
    return grid_points(degree, rounds) - (known == KNOWN_CORNERS ? 1u << rounds : known == KNOWN_ONE);
}

INLINE bool has_sums(const table_pass *pass) { return pass->kind <= PASS_SAMPLES; }

/* A program that runs on single rows has one point, and no eq. */
INLINE known_points known_points_of(const table_pass *pass, const claim_pass *claim) {
    return has_sums(pass) ? claim->sum.known : KNOWN_NONE;
}

INLINE const element *eq_point_of(const table_pass *pass, const claim_pass *claim) {
    return has_sums(pass) ? claim->sum.eq_point : NULL;
}

/* The points that a program's kernels work on. */
INLINE unsigned summed_points(const table_pass *pass, const claim_pass *claim) {
    return pass->kind == PASS_SAMPLES
               ? claim->sum.samples
               : unknown_point_count(known_points_of(pass, claim), claim->code.degree, pass->look.bits);
}

/* The subcubes that it runs on. */
INLINE uint64_t first_subcube_of(const table_pass *pass, const claim_pass *claim) {
    return pass->kind == PASS_OUTPUTS ? claim->outputs.first : 0;
}

INLINE uint64_t end_subcube_of(const table_pass *pass, const claim_pass *claim) {
    return pass->kind == PASS_OUTPUTS ? claim->outputs.first + claim->outputs.rows : pass->look.subcubes;
}

/* For up to two rounds. */
INLINE unsigned unknown_point(known_points known, unsigned degree, unsigned index) {
    if (known != KNOWN_CORNERS)
        return index + (known == KNOWN_ONE && index > 0);
    return index + (index < degree - 1 ? 2 : 4);
}

/* eq is kept as two factors, for the low half of the variables and for the rest, one after the other. */
INLINE uint64_t eq_factor_entries(unsigned variables) {
    return power_of_two(variables / 2) + power_of_two(variables - variables / 2);
}

/* Whether claim `index` has eq, and other factors than the one before it has filled in. */
INLINE bool needs_eq_factors(const table_pass *pass, size_t index) {
    const element *point = eq_point_of(pass, &pass->claims[index]);
    return point && !pass->has_eq_factors && (index == 0 || point != pass->claims[index - 1].sum.eq_point);
}

/* The most rounds of a product whose sums fit the registers of ordinary cores. */
INLINE unsigned ordinary_product_rounds(unsigned factors) { return factors <= 2 ? 2 : 1; }

INLINE bool has_program(const table_pass *pass) {
    bool found = false;
    for (size_t i = 0; i < pass->claim_count; i++)
        found |= !is_product(&pass->claims[i].code);
    return found;
}

/* The pass that sees the same folded rows once this one has kept its fold, if it does. */
INLINE table_pass pass_after_fold(const table_pass *pass) {
    table_pass later = *pass;
    if (pass->out) {
        subcube_split as_stored = {pass->fold.subcubes, pass->fold.subcubes, 1, 1, 0};
        later.columns = folded_columns(pass->out, pass->out_pitch, pass->columns.count);
        later.fold = as_stored;
        later.out = NULL;
    }
    return later;
}

/* Whether base columns still yield base values. */
INLINE bool is_unfolded(const table_pass *pass) { return pass->columns.list && pass->fold.bits == 0; }
