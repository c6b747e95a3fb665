/* Counting how often each entry of a range or index table is looked up. */
#ifndef CUBESUM_MULTIPLICITIES_H
#define CUBESUM_MULTIPLICITIES_H

#include "source.h"

CUBESUM_BEGIN_DECLARATIONS

/* Base columns of one table, each of whose cells names an entry. */
typedef struct cubesum_uses {
    size_t size;
    uint64_t height;
    const cubesum_source *indices;
    const cubesum_source *enabled; /* NULL, or as many columns: a cell is passed over where this is 0 */
} cubesum_uses;

typedef struct cubesum_count_config {
    size_t size;
    cubesum_field field;
    cubesum_order order;
    const cubesum_uses *uses;
    size_t use_count;
} cubesum_count_config;

/* Collective. Sets counts[i], in host memory, to the number of cells on all ranks that hold i. An index of
 * `entries` or more is CUBESUM_INVALID, with its first row and column in the message. */
CUBESUM_API cubesum_status cubesum_count_multiplicities(cubesum_context *context, uint64_t *counts,
                                                        size_t entries, const cubesum_count_config *config,
                                                        cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
