/* The cells' weights as sums of a few products, in the terms of kernels/cells.h.
 *
 * In most runs of a table, a row's weight is that of its run times that of its place there. Those runs are
 * one segment. Any other run, as the last may be, is a segment by itself, with its kernels for the places'
 * factors. */
#pragma once

#include "engine/verifier/opening_claims.h"
#include "kernels/cells.h"

typedef struct segment {
    size_t table;
    uint64_t first_run, end_run; /* of the table */
    bool is_regular;
    size_t first_term, term_count;
    size_t first_factor; /* of a regular one's two tables */
} segment;

typedef struct segment_list {
    segment *items;
    size_t count, term_count, factor_count;
} segment_list;

/* From the claims' shapes alone. */
cubesum_status segments_find(segment_list *self, arena *memory, const opening_claims *claims,
                             cubesum_error *error);

/* Writes the factors of a segment's runs and those of its terms' places, each in the array of all segments.
 * Gives the former as kernels find them, if that array is uploaded to `uploaded`. */
run_factors segment_tabulate(const segment *self, const opening_claims *claims, element *factors,
                             const element *uploaded, element (*places)[RUN_ROWS]);
