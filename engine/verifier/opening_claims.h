/* What an opening proves, and the weight of each word column; see "Claims" in docs/commitment.md. */
#pragma once

#include "engine/math/row_point.h"
#include "engine/statement/lanes.h"

/* A column's own evaluation, and that of its next row. Each has its kernel. */
enum { KERNEL_OWN, KERNEL_NEXT, KERNELS };

typedef struct table_claim {
    bool is_made;
    row_point point;
    cubesum_next next;
    uint32_t *next_columns, next_count; /* among the commitment's columns of the table */
} table_claim;

typedef struct opening_claims {
    const lane_layout *layout;
    table_claim *tables;
    element *evaluations; /* of the claims that are made, in turn */
    size_t evaluation_count;
    element (*weights)[KERNELS]; /* of each word column, once lambda is drawn */
} opening_claims;

/* With no claim made yet, and space for any. */
cubesum_status opening_claims_start(opening_claims *self, arena *memory, const lane_layout *layout,
                                    cubesum_error *error);

void opening_claims_weigh(const opening_claims *self, const element *powers_of_lambda);

/* The row whose next-row kernel has the weight of the last row. */
static inline uint64_t claim_edge_row(const table_claim *claim, const laid_table *table) {
    return claim->next == CUBESUM_NEXT_WRAP ? 0 : table->height - 1;
}
