/* Reading a column into vectors. The inner loops work on a strip of rows at a time, one a lane. */
#pragma once

#include "kernels/common/column.h"
#include "kernels/cpu/runtime/simd.h"
#include "kernels/field/packed/packed.h"

enum { CACHE_LINE_BYTES = 64, PREFETCH_BYTES = 8192 };

/* Lane i stands for row first + i * step. The lanes from `count` on hold zeros. */
typedef struct strip {
    uint64_t first, step;
    unsigned count;
} strip;

/* The adjacent rows from `first` on that are below `end`. */
INLINE strip strip_from(uint64_t first, uint64_t end) {
    return (strip){first, 1, (unsigned)min_u64(LANES, end - first)};
}

/* One vertex of each of a strip's subcubes. */
INLINE strip strip_of_vertex(const subcube_split *split, strip subcubes, unsigned vertex) {
    strip rows = {vertex_row(split, subcubes.first, vertex), subcubes.step * split->subcube_step,
                  subcubes.count};
    while (rows.count > 0 && rows.first + (rows.count - 1) * rows.step >= split->rows)
        rows.count--;
    return rows;
}

/* Words in a value. */
INLINE unsigned column_width(const column *source) { return source->is_ext ? EXT_DEGREE : 1; }

/* Loads an element a lane, and watches its words for any that is p or more. */
INLINE packed load_watched(packed *words, const char *address, uint64_t lane_step, packed seen) {
    packed_load_elements(words, address, lane_step);
    for (int k = 0; k < EXT_DEGREE; k++)
        seen = packed_watch(seen, words[k]);
    return seen;
}

/* For the end of a column, where a vector's load would pass the last value. */
__attribute__((noinline)) static void read_last_vertices(packed *words, const column *source,
                                                         const subcube_split *split, strip subcubes,
                                                         packed *seen) {
    for (unsigned vertex = 0; vertex < 1u << split->bits; vertex++, words += column_width(source)) {
        strip rows = strip_of_vertex(split, subcubes, vertex);
        ext values[LANES];
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = element_zero();
        for (unsigned lane = 0; lane < rows.count; lane++)
            values[lane] = column_load_as(source, rows.first + lane * rows.step, source->is_ext, false);
        *seen = load_watched(words, (const char *)values, sizeof *values, *seen);
    }
}

/* What a dense column holds a few strips on: a piece for each vertex, `step` bytes apart. The processor's own
 * prefetcher does not keep memory busy during the arithmetic, which therefore asks for a piece at each of its
 * steps. A prefetch may name any address. */
typedef struct upcoming {
    const char *first;
    uint64_t step;
} upcoming;

INLINE upcoming upcoming_after(const column *source, const subcube_split *split, strip subcubes) {
    const char *now = source->data + vertex_row(split, subcubes.first, 0) * source->stride;
    if (split->subcube_step == 1)
        return (upcoming){now + (PREFETCH_BYTES >> split->bits), split->vertex_step * source->stride};
    return (upcoming){now + PREFETCH_BYTES, LANES * source->stride};
}

INLINE upcoming upcoming_at(const column *source, const subcube_split *split, uint64_t subcube) {
    return (upcoming){source->data + vertex_row(split, subcube, 0) * source->stride,
                      (split->subcube_step == 1 ? split->vertex_step : LANES) * source->stride};
}

/* For a reader that takes a tile column by column. After the last, it would go on with the next tile. */
INLINE upcoming upcoming_in_tile(const column_set *columns, const subcube_split *split,
                                 const column_tile *tile, uint32_t index, uint64_t subcube) {
    column source = column_at(columns, index);
    subcube += round_up((PREFETCH_BYTES / (source.is_ext ? sizeof(ext) : sizeof(fp))) >> split->bits, LANES);
    if (subcube >= tile->end) {
        uint64_t length = round_up(tile->end - tile->first, LANES), past = subcube - tile->first;
        uint64_t later = index + past / length;
        subcube = tile->first + past % length + (later < tile->end_column ? 0 : length);
        source = column_at(columns, later < tile->end_column ? (uint32_t)later : tile->first_column);
    }
    return upcoming_at(&source, split, subcube);
}

INLINE void prefetch_piece(upcoming later, size_t vertex, bool is_ext) {
    const char *piece = later.first + vertex * later.step;
    if (LANES > 1)
        prefetch_line(piece);
#ifdef __OPTIMIZE__ /* at -O0, gcc warns that it cannot unroll this loop */
#pragma GCC unroll 4
#endif
    for (size_t offset = CACHE_LINE_BYTES; is_ext && offset < LANES * sizeof(ext); offset += CACHE_LINE_BYTES)
        prefetch_line(piece + offset);
}

/* The same for a reader that takes a strip's vertices in any order, and asks for one piece with each. Where
 * the strip is one stretch of memory, it asks for a later stretch from front to back. */
typedef struct lookahead {
    const char *next; /* NULL if the vertices lie apart */
    uint64_t distance;
} lookahead;

INLINE lookahead lookahead_of(const column *first, uint64_t lane_step, bool lie_apart) {
    uint64_t distance = lie_apart ? lane_step * 2 * LANES : max_u64(LANES * lane_step, PREFETCH_BYTES / 2);
    return (lookahead){lie_apart ? NULL : first->data + distance, distance};
}

INLINE void lookahead_advance(lookahead *self, const char *address, bool is_ext) {
    prefetch_piece((upcoming){self->next ? self->next : address + self->distance, 0}, 0, is_ext);
    if (self->next)
        self->next += LANES * (is_ext ? sizeof(ext) : sizeof(fp));
}

/* Where vertex 0 of a strip's first subcube lies, and the steps in bytes from there. */
typedef struct vertex_layout {
    const char *address;
    uint64_t lane_step, vertex_step;
    size_t vertices;
} vertex_layout;

INLINE packed read_elements(packed *words, vertex_layout at, uint64_t lane_step, packed seen) {
    size_t i = 0;
    do
        seen = load_watched(words + i * EXT_DEGREE, at.address + i * at.vertex_step, lane_step, seen);
    while (++i < at.vertices);
    return seen;
}

/* Out of line, or its set-up would slow the other layouts too. */
__attribute__((noinline)) static void read_words(packed *words, const vertex_layout *at, packed *seen) {
    for (size_t i = 0; i < at->vertices; i++) {
        const char *address = at->address + i * at->vertex_step;
        words[i] = at->lane_step == sizeof(fp) ? packed_load(address) : packed_gather(address, at->lane_step);
        *seen = packed_watch(*seen, words[i]);
    }
}

/* The words of all vertices of a strip's subcubes, vertex after vertex and as they are stored. `words` can
 * hold as many extension values. `seen` watches them. */
static void read_vertices(packed *words, const column *source, const subcube_split *split, strip subcubes,
                          packed *seen) {
    unsigned vertices = 1u << split->bits;
    uint64_t last_row = vertex_row(split, subcubes.first + (LANES - 1) * subcubes.step, vertices - 1);
    if (subcubes.count < LANES || last_row >= split->rows) {
        read_last_vertices(words, source, split, subcubes, seen);
        return;
    }
    vertex_layout at = {source->data + vertex_row(split, subcubes.first, 0) * source->stride,
                        subcubes.step * split->subcube_step * source->stride,
                        split->vertex_step * source->stride, vertices};
    if (!source->is_ext) {
        if (at.vertex_step != sizeof(fp) || last_row + EXT_DEGREE > split->rows) {
            read_words(words, &at, seen);
            return;
        }
        /* Adjacent vertices load like the words of an element. Too few of them bring the next rows along. */
        at.vertices = divide_up(vertices, EXT_DEGREE);
        at.vertex_step = sizeof(ext);
    }
    /* The usual steps are spelt out, so that they become constants in the loads. */
    if (at.lane_step == sizeof(ext))
        *seen = read_elements(words, at, sizeof(ext), *seen);
    else if (at.lane_step == MAX_PRODUCT_CORNERS * sizeof(ext))
        *seen = read_elements(words, at, MAX_PRODUCT_CORNERS * sizeof(ext), *seen);
    else
        *seen = read_elements(words, at, at.lane_step, *seen);
}

__attribute__((noinline)) static void read_short_strip(packed *words, const column *source, strip rows,
                                                       bool pads_with_one) {
    fp one = source->is_canonical ? 1 : FP_ONE;
    ext values[LANES];
    for (unsigned lane = 0; lane < LANES; lane++)
        values[lane] = lane < rows.count
                           ? column_load_as(source, rows.first + lane * rows.step, source->is_ext, false)
                           : ext_from_base(pads_with_one ? one : 0);
    packed_load_elements(words, (const char *)values, sizeof *values);
}

/* A column's rows as extension values in internal form, with 0 or 1 in the lanes past the strip's end. */
INLINE void read_strip(packed *words, const column *source, strip rows, bool pads_with_one, packed *seen) {
    const char *address = source->data + rows.first * source->stride;
    if (rows.count < LANES)
        read_short_strip(words, source, rows, pads_with_one);
    else if (source->is_ext)
        packed_load_elements(words, address, rows.step * source->stride);
    else
        words[0] = packed_gather(address, rows.step * source->stride);
#pragma GCC unroll 4
    for (unsigned k = 0; k < EXT_DEGREE; k++) {
        packed stored = k < column_width(source) ? words[k] : packed_broadcast(0);
        *seen = packed_watch(*seen, stored);
        words[k] = source->is_canonical ? packed_from_canonical(stored) : stored;
    }
}

INLINE void write_strip(ext *rows_from_0, const packed *words, strip rows) {
    ext lanes[LANES], *out = rows_from_0 + rows.first;
    bool is_dense = rows.count == LANES && rows.step == 1;
    packed_store_elements(is_dense ? out : lanes, words);
    for (unsigned lane = 0; !is_dense && lane < rows.count; lane++)
        out[lane * rows.step] = lanes[lane];
}
