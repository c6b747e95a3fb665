/* A task makes one lookup's leaves on some rows. Adjacent tasks take the same rows, which are then in cache.
 */
#pragma once

#include "fractions.h"
#include "kernels/leaves.h"
#include "magnitudes.h"

/* A task adds one limb to each word of the counts' sums. */
enum { LEAF_TASK_ROWS = 2048, BOUND_TERMS = 32 };

INLINE uint64_t leaf_tasks(const leaf_job *job) {
    return divide_up(job->held.subcubes << job->held.bits, LEAF_TASK_ROWS) * job->lookup_count;
}

typedef struct leaf_task {
    uint32_t lookup;
    uint64_t first, end; /* subcubes */
} leaf_task;

INLINE leaf_task leaf_task_of(const leaf_job *job, uint64_t number) {
    uint64_t subcubes = LEAF_TASK_ROWS >> job->held.bits, range = number / job->lookup_count;
    leaf_task task = {(uint32_t)(number - range * job->lookup_count), range * subcubes,
                      min_u64((range + 1) * subcubes, job->held.subcubes)};
    return task;
}

/* A term whose weight takes the column's words as they are stored. */
typedef struct bound_term {
    ext weight;
    column source;
} bound_term;

INLINE bound_term bind_term(const leaf_job *job, leaf_term term) {
    column source = term.column < job->column_count
                        ? job->columns[term.column]
                        : column_of_run(&job->computed, term.column - job->column_count);
    source.data += job->first_row * source.stride;
    fp factor = source.is_canonical ? fp_from_canonical((fp)term.factor) : (fp)term.factor;
    bound_term bound = {ext_scale(job->powers[term.power], factor), source};
    return bound;
}

/* The fraction of a row whose columns are all 0. */
INLINE fraction constant_leaf(const leaf_job *job, const leaf_form *form) {
    fraction leaf = {ext_from_base((fp)form->count_constant), job->gamma};
    for (const leaf_term *term = job->terms + form->first; term < job->terms + form->first_value; term++)
        leaf.denominator = ext_add(leaf.denominator, ext_scale(job->powers[term->power], (fp)term->factor));
    return leaf;
}

/* The vertices are taken in the order in which they merge, which in high order is the top bit first. */
INLINE unsigned merging_vertex(const subcube_split *split, unsigned place) {
    return split->bits == 2 && split->subcube_step == 1 ? place / 2 + place % 2 * 2 : place;
}

/* How the first merged layer's rows make up the subcubes. */
INLINE subcube_split merged_subcubes(const leaf_job *job) {
    subcube_split split = {job->merged[0].rows, job->whole.subcubes, divide_up(job->whole.subcube_step, 2),
                           job->whole.vertex_step, job->whole.bits - 1};
    return split;
}

/* A task's counts of 32 bits cannot overflow. */
INLINE magnitudes join_counts(magnitudes total, magnitudes count, bool is_ext) {
    if (is_ext || sizeof(fp) > sizeof(uint32_t))
        return join_magnitudes(total, count);
    magnitudes both = {total.positive + count.positive, total.negative + count.negative,
                       (fp)total.largest > (fp)count.largest ? (fp)total.largest : (fp)count.largest};
    return both;
}

INLINE void report_excess(const leaf_job *job, uint32_t lookup, uint64_t row) {
    uint64_t in_table = row_map_at(job->counts.map, row_map_at(job->window, row));
    raise_word(job->counts.failure, failure_key(in_table, lookup));
}

INLINE void store_numerator(const leaf_store *leaves, uint64_t cell, ext numerator) {
    if (leaves->has_ext_numerators)
        ((ext *)leaves->numerators)[cell] = numerator;
    else
        ((fp *)leaves->numerators)[cell] = ext_get(numerator, 0);
}
