/* The samples of a univariate skip: the values of some subcubes' columns at the points of some cosets. */
#pragma once

#include "field/element.h"

typedef struct sampled_column {
    uint8_t end_coset; /* no claim reads it from this one on, and its samples there are left out */
    bool is_ext;
} sampled_column;

/* Subcubes go in tiles of 2^tile_bits. A tile holds its points one after the other, and a point a plane for
 * each coefficient. There a column is a line of one word a subcube, in internal form. So what a program reads
 * at one point lies together. The words beyond the last subcube are not written. The CPU takes the same
 * space, but has an order of its own. */
typedef struct sample_store {
    char *data;
    const sampled_column *columns;
    uint32_t count,
        first_selector; /* among those; the selectors and patterns are the last, if there are any */
    unsigned points, tile_bits;
    unsigned word_bytes, value_bytes; /* the latter of the widest column */
} sample_store;

INLINE uint32_t sampled_selector(const sample_store *store, unsigned selector) {
    return store->first_selector + selector;
}

/* A line takes at least the bytes of an element, so that it loads as those. */
enum { FEWEST_TILE_BITS = 2, MOST_TILE_BITS = 5 };

INLINE unsigned sample_tile_bits(uint64_t subcubes) {
    unsigned bits = FEWEST_TILE_BITS;
    while (bits < MOST_TILE_BITS && power_of_two(bits) < subcubes)
        bits++;
    return bits;
}

INLINE uint32_t sample_line_bytes(const sample_store *store) { return store->word_bytes << store->tile_bits; }

INLINE uint64_t sample_plane_bytes(const sample_store *store) {
    return (uint64_t)store->count * sample_line_bytes(store);
}

INLINE uint64_t sample_point_bytes(const sample_store *store) {
    return (uint64_t)store->count * (store->value_bytes << store->tile_bits);
}

INLINE uint64_t sample_subcube_bytes(const sample_store *store) {
    return (uint64_t)store->points * store->count * store->value_bytes;
}

/* Of a value's first word. */
INLINE char *sample_address(const sample_store *store, uint64_t subcube, unsigned point, uint32_t index) {
    uint64_t tile = subcube >> store->tile_bits, within = subcube - (tile << store->tile_bits);
    return store->data + (tile * store->points + point) * sample_point_bytes(store) +
           (uint64_t)index * sample_line_bytes(store) + within * store->word_bytes;
}
