/* The jobs that make Merkle trees: of a table by SHA-256, and of a commitment. The sizes are part of the
 * proof format. */
#pragma once

#include "kernels/hash/digest.h"
#include "pass.h"

/* A leaf covers a run of rows of up to TREE_COLUMNS columns, so a wide table has several trees. A column's
 * run, padded with zeros, is a whole number of SHA-256 blocks. */
enum { RUN_BITS = 6, RUN_ROWS = 1 << RUN_BITS, TREE_COLUMNS = 32 };

/* Digests of one tree are adjacent, and trees lie `pitch` digests apart. */
typedef struct merkle_leaves {
    digest *out;
    uint64_t pitch;
    column_set columns;
    uint64_t rows;
    uint64_t *saw_bad_word;
} merkle_leaves;

/* Hashes pairs of nodes into their parents. */
typedef struct merkle_level {
    digest *out;
    uint64_t out_pitch;
    const digest *in;
    uint64_t in_pitch;
    subcube_split pairs;
    uint64_t trees;
} merkle_level;

INLINE uint64_t merkle_tree_count(uint64_t columns) { return divide_up(columns, TREE_COLUMNS); }

/* A commitment's `hash` of each row of some columns of words in internal form, or its `join` of each row of
 * some columns of digests. A long row may take several jobs, between which `out` keeps a state. All but the
 * last then have a multiple of HASHED_BYTES_AT_ONCE. */
enum { HASHED_BYTES_AT_ONCE = 64 };

typedef struct hash_job {
    bool is_poseidon2, joins;
    const char *from;
    uint64_t pitch; /* in bytes */
    uint32_t step;  /* from a row's digest to the next's; words are adjacent, and their rows come in 16s */
    uint32_t count, earlier_count;
    bool is_last;
    uint64_t rows;
    digest *out;
} hash_job;
