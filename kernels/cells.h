/* Work on a commitment's cells. They are dense base words in internal form, and go in runs of RUN_ROWS. */
#pragma once

#include "merkle.h"

/* Some adjacent columns of a table, as runs of some cells. Runs that lie outside those cells are left out;
 * the first may lie before them, and its place then wraps. */
typedef struct run_band {
    uint64_t first, pitch; /* the place of the first run, and from a column's to the next's */
    uint64_t runs;         /* of each column */
    uint64_t end;          /* of all places */
    uint32_t columns;
} run_band;

INLINE uint64_t band_place(const run_band *band, uint32_t index, uint64_t run) {
    return band->first + index * band->pitch + run;
}

/* Copies stored columns to a band. An extension column gives a word column for each coefficient. */
typedef struct cell_fill {
    run_band band;
    char *cells;
    column_run from;
    uint32_t first_word_column;
    uint64_t first_row, run_stride; /* where the band's runs begin in those */
    uint64_t rows;                  /* of the band; any further ones become zero */
    uint64_t *saw_bad_word;
} cell_fill;

/* A cell's weight is a sum of three terms. Each is a product of a weight of its column, a factor of its run,
 * and one of its place in the run. The first term has the column's first weight, and the others its second.
 * The first two have the run's own factor, and the last has that of the run before it. */
enum { BAND_TERMS = 3 };

/* Run i is the table's run first + i * step, whose factor is the product of two. */
typedef struct run_factors {
    const element *low, *high;
    unsigned low_bits;
    uint64_t first, step;
    element before_scale, before_first; /* for the last term: of any other run's, and in place of run -1's */
} run_factors;

typedef struct band_job {
    run_band band;
    const element (*weights)[2];
    bool has_second_weights; /* else they are zero */
    run_factors factors;
    /* A sum adds up each term's products without the factor of the place, times the cells. */
    const char *cells;
    uint64_t *sums; /* by term and place, ELEMENT_LIMBS words each; added to */
    /* A weighing writes one weight for each run, where each term's factors of the places are bound to a
     * scale. */
    element scales[BAND_TERMS];
    element *out;
} band_job;

/* A unit of a band's work is one run of so many columns. */
enum { UNIT_COLUMNS = 64 };

INLINE uint64_t band_units(const run_band *band) {
    return band->runs * divide_up(band->columns, UNIT_COLUMNS);
}

/* Each run's cells, times their weights. */
typedef struct run_fold {
    const char *cells;
    uint64_t runs;
    element weights[RUN_ROWS];
    element *out;
} run_fold;

/* Some lanes that lie one after the other, each times its weight. */
typedef struct lane_sum {
    const char *cells;
    uint64_t length, count;
    const element *weights;
    bool adds; /* to `out` */
    element *out;
} lane_sum;

#define PICK_NONE UINT32_MAX

/* Pick i is the items at one index of some columns, side by side. Items are whole words. */
typedef struct pick_job {
    char *columns, *picks;
    uint64_t column_pitch, pick_pitch;
    const uint32_t *indices; /* PICK_NONE leaves a pick out */
    uint32_t count, column_count, item_bytes;
    bool makes_canonical; /* the picks */
    bool scatters;        /* from the picks to the columns */
} pick_job;

/* Adds row reverse_bits(i) of a column of 2^bits to row i of another. */
typedef struct reversed_sum {
    const element *from;
    unsigned bits;
    element *to;
    uint64_t rows;
} reversed_sum;

/* Writes the binary digits of a column's values to dense base columns. */
typedef struct digit_job {
    column_set values;
    uint32_t index; /* of that column */
    uint64_t rows;
    unsigned digits;
    uint64_t last_bit, last_weight; /* the last digit's place in a binary number, and what it weighs here */
    column_run out;
} digit_job;
