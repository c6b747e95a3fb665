/* Reading a column into vectors. The headers of this folder work on a strip of rows at a time, one a lane. */
#pragma once

#include "kernels/field/packed/packed.h"
#include "kernels/sweep/column.h"

enum { CACHE_LINE_BYTES = 64, PREFETCH_BYTES = 2048 };

/* Lane i stands for row first + i * step. The lanes from `count` on hold zeros. */
typedef struct strip {
    uint64_t first, step;
    unsigned count;
} strip;

/* The adjacent rows from `first` on that are below `end`. */
INLINE strip strip_from(uint64_t first, uint64_t end) {
    return (strip){first, 1, (unsigned)min_u64(LANES, end - first)};
}

/* One member of each of a strip's groups. */
INLINE strip strip_of_member(const grouping *split, strip groups, unsigned member) {
    strip rows = {grouping_row(split, groups.first, member), groups.step * split->group_step, groups.count};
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
static void read_last_members(packed *words, const column *source, const grouping *split, strip groups,
                              packed *seen) {
    for (unsigned member = 0; member < 1u << split->bits; member++, words += column_width(source)) {
        strip rows = strip_of_member(split, groups, member);
        ext values[LANES];
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = element_zero();
        for (unsigned lane = 0; lane < rows.count; lane++)
            values[lane] = column_load_as(source, rows.first + lane * rows.step, source->is_ext, false);
        *seen = load_watched(words, (const char *)values, sizeof *values, *seen);
    }
}

/* Asks for what read_members will want a few strips later, so that memory stays busy during the arithmetic.
 * A prefetch may name any address. */
INLINE void prefetch_members(const char *address, uint64_t lane_step, uint64_t member_step, unsigned bits) {
    unsigned run_bits = member_step < lane_step ? 0 : bits;
    uint64_t run_bytes = LANES * lane_step;
    address += max_u64(run_bytes, PREFETCH_BYTES >> run_bits);
    for (unsigned run = 0; run < 1u << run_bits; run++, address += member_step)
        for (uint64_t offset = 0; offset < run_bytes; offset += CACHE_LINE_BYTES)
            __builtin_prefetch(address + offset, 0, 2);
}

/* The words of all members of a strip's groups, member after member and as they are stored. `words` has room
 * for as many extension values. `seen` watches them. */
static void read_members(packed *words, const column *source, const grouping *split, strip groups,
                         packed *seen) {
    unsigned members = 1u << split->bits;
    uint64_t last_row = grouping_row(split, groups.first + (LANES - 1) * groups.step, members - 1);
    if (groups.count < LANES || last_row >= split->rows) {
        read_last_members(words, source, split, groups, seen);
        return;
    }
    const char *address = source->data + grouping_row(split, groups.first, 0) * source->stride;
    uint64_t lane_step = groups.step * split->group_step * source->stride;
    uint64_t member_step = split->member_step * source->stride;
    bool is_dense = source->stride == column_width(source) * sizeof(fp);
    if (LANES > 1 && is_dense)
        prefetch_members(address, lane_step, member_step, split->bits);
    packed watched = *seen;
    if (source->is_ext) {
        for (size_t i = 0; i < members; i++)
            watched = load_watched(words + i * EXT_DEGREE, address + i * member_step, lane_step, watched);
    } else if (is_dense && split->member_step == 1 && last_row + EXT_DEGREE <= split->rows) {
        /* Adjacent members load like the words of an element. Too few of them bring the next rows along. */
        for (size_t i = 0; i < members; i += EXT_DEGREE)
            watched = load_watched(words + i, address + i * member_step, lane_step, watched);
    } else {
        for (size_t i = 0; i < members; i++, address += member_step) {
            words[i] = lane_step == sizeof(fp) ? packed_load(address) : packed_gather(address, lane_step);
            watched = packed_watch(watched, words[i]);
        }
    }
    *seen = watched;
}
