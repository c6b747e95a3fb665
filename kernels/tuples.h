/* Sweeps over the tuples of a table's lookups: counting their uses, and searching for those that do not
 * cancel. A tuple's key is its denominator in LogUp. Pointers are to the back end's memory. */
#pragma once

#include "pass.h"

typedef struct tuple_term {
    element weight;
    uint32_t column;
} tuple_term;

/* A lookup's key and count: each is a constant, plus some terms. */
typedef struct tuple_form {
    element key, count;
    uint32_t first, first_count, end;
    uint32_t lookup;
    uint64_t first_entry; /* of a listing, on row 0 */
} tuple_form;

typedef struct tuple_rows {
    const column *columns;
    column_run computed; /* the columns from `column_count` on */
    uint32_t column_count, form_count;
    const tuple_term *terms;
    const tuple_form *forms;
    uint64_t rows;
    row_map window, map; /* from a row to one of the rank, and from that to one of the table */
    uint64_t *saw_bad_word;
} tuple_rows;

/* The listed tuples are numbered as entries, and found by open addressing. A slot has the first limbs of a
 * key, so that one load decides. In place of the last limb it has 1 plus the first entry with that key, or 0.
 */
typedef struct tuple_index {
    element *keys; /* by entry */
    element *slots;
    uint64_t entries, slot_count;
} tuple_index;

enum { ENTRY_LIMB = ELEMENT_LIMBS - 1 };

#define MAX_LISTED_TUPLES ((uint64_t)1 << 31)

/* A sketch adds each count, times a hash of its key, to one bucket in each of a few arrays. Tuples that
 * cancel add nothing, so a key whose buckets are not all dirty is innocent. */
enum {
    SKETCH_ARRAYS = 4,
    BUCKET_BITS = 10,
    BUCKETS = 1 << BUCKET_BITS,
    SKETCH_BUCKETS = SKETCH_ARRAYS * BUCKETS,
    MAX_SKETCH_DEPTH = 64 / BUCKET_BITS,
    MAX_KNOWN_KEYS = 16
};

typedef struct tuple_sketch {
    /* Only keys whose hash begins with this path of buckets count. Its next bits pick the first bucket. */
    uint64_t path;
    unsigned depth, known_count;
    element known[MAX_KNOWN_KEYS]; /* are no suspects any more */
    bool is_dirty[SKETCH_BUCKETS];
} tuple_sketch;

/* All but the first pass over a count of 0. */
typedef enum tuple_work {
    TUPLES_LIST,    /* writes the keys of the listings' entries */
    TUPLES_COUNT,   /* adds each count to its key's entry, if there is one */
    TUPLES_SKETCH,  /* adds to the buckets */
    TUPLES_SUSPECT, /* finds the first key that may not cancel */
    TUPLES_TALLY    /* adds up one key's counts, and finds the first of them that has a given sign */
} tuple_work;

/* Limb i of sum j is word i * pitch + j. A word holds the limbs of 2^32 counts, and more of small ones. */
typedef struct limb_store {
    uint64_t *words;
    uint64_t pitch;
    unsigned limbs; /* any higher ones are dropped */
} limb_store;

typedef struct tuple_job {
    tuple_work work;
    tuple_rows of;
    limb_store sums;
    uint64_t *first_found; /* is raised to a failure_key */

    union { /* by the work */
        tuple_index index;
        const tuple_sketch *sketch;

        struct {
            element key;
            bool is_negative;
        } tallied;
    };
} tuple_job;

/* Writes some entries' sums to a rank's rows of a counted column. */
typedef struct counted_job {
    limb_store sums;
    uint64_t first_entry, entry_step;
    column out;
    uint64_t rows;
    row_map map;
} counted_job;
