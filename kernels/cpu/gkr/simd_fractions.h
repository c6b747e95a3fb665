/* Trees of fractions: reading and folding strips of nodes. */
#pragma once

#include "kernels/cpu/vector/simd_extension.h"
#include "kernels/cpu/vector/simd_fold.h"
#include "task.h"

typedef struct packed_fraction {
    packed numerator[EXT_DEGREE], denominator[EXT_DEGREE];
} packed_fraction;

/* Folded rows in internal form. The `lanes` that matter may go on past the strip's, as padding. */
static void read_fractions(packed_fraction *nodes, const child_columns *view, const ext_factor *weights,
                           uint32_t index, strip rows, unsigned lanes, packed *seen) {
    column p = column_of_run(&view->nodes.numerators, index),
           q = column_of_run(&view->nodes.denominators, index);
    fold_strip(nodes->numerator, &view->fold, weights, &p, rows, seen);
    fold_strip(nodes->denominator, &view->fold, weights, &q, rows, seen);
    to_internal_form(nodes->numerator, &p);
    to_internal_form(nodes->denominator, &q);
    uint64_t last_row = rows.first + (lanes - 1) * rows.step;
    if (vertex_row(&view->fold, last_row, (1u << view->fold.bits) - 1) < view->fold.rows)
        return;
    ext missing[LANES];
    packed words[EXT_DEGREE];
    for (unsigned lane = 0; lane < LANES; lane++)
        missing[lane] = lane < lanes ? padding_weight(&view->fold, weights, rows.first + lane * rows.step)
                                     : element_zero();
    packed_load_elements(words, (const char *)missing, sizeof *missing);
    for (int k = 0; k < EXT_DEGREE; k++)
        nodes->denominator[k] = packed_add(nodes->denominator[k], words[k]);
}

/* The same for the numerators or the denominators of a strip of a job's subcubes that has no padding. The
 * steps are in bytes. */
typedef struct node_stream {
    column first;
    uint64_t lane_step, corner_step, child_step, vertex_step;
    unsigned vertices;
    lookahead later;
} node_stream;

static bool is_whole_strip(const layer_job *job, strip subcubes) {
    uint64_t row = vertex_row(&job->look, subcubes.first + LANES - 1, (1u << job->look.bits) - 1);
    uint64_t parent = vertex_row(&job->fold, row, (1u << job->fold.bits) - 1);
    return subcubes.count == LANES && vertex_row(&job->children, parent, 1) < job->children.rows;
}

INLINE node_stream open_nodes(const layer_job *job, const column_run *run, uint32_t index, uint64_t subcube) {
    column first = column_of_run(run, index);
    uint64_t parent_step = job->children.subcube_step * first.stride;
    uint64_t row_step = job->fold.subcube_step * parent_step, lane_step = job->look.subcube_step * row_step;
    first.data += subcube * lane_step;
    return (node_stream){first,
                         lane_step,
                         job->look.vertex_step * row_step,
                         job->children.vertex_step * first.stride,
                         job->fold.vertex_step * parent_step,
                         1u << job->fold.bits,
                         lookahead_of(&first, lane_step, job->look.subcube_step == 1)};
}

INLINE void load_nodes(packed *words, node_stream *from, const char *address, bool is_ext, packed *seen) {
    lookahead_advance(&from->later, address, is_ext);
    if (is_ext) {
        *seen = load_watched(words, address, from->lane_step, *seen);
    } else {
        words[0] = packed_gather(address, from->lane_step);
        *seen = packed_watch(*seen, words[0]);
    }
}

INLINE void fold_nodes_as(packed *folded, node_stream *from, const ext_factor *weights, const char *address,
                          bool is_ext, packed *seen) {
    packed words[EXT_DEGREE], watched = *seen;
    load_nodes(words, from, address, is_ext, &watched);
    if (from->vertices == 1) {
#pragma GCC unroll 4
        for (int k = 0; k < EXT_DEGREE; k++)
            folded[k] = is_ext || k == 0 ? words[k] : packed_broadcast(0);
    } else {
        packed_sum sums[EXT_DEGREE];
#pragma GCC unroll 4
        for (int k = 0; k < EXT_DEGREE; k++)
            sums[k] = packed_sum_zero();
        weigh_value(sums, words, weights, is_ext, true);
        for (unsigned vertex = 1; vertex < from->vertices; vertex++) {
            load_nodes(words, from, address + vertex * from->vertex_step, is_ext, &watched);
            weigh_value(sums, words, &weights[vertex], is_ext, false);
        }
#pragma GCC unroll 4
        for (int k = 0; k < EXT_DEGREE; k++)
            folded[k] = packed_sum_reduce(sums[k]);
    }
    *seen = watched;
}

static void fold_nodes(packed *folded, node_stream *from, const ext_factor *weights, unsigned corner,
                       unsigned child, packed *seen) {
    const char *address = from->first.data + corner * from->corner_step + child * from->child_step;
    if (from->first.is_ext)
        fold_nodes_as(folded, from, weights, address, true, seen);
    else
        fold_nodes_as(folded, from, weights, address, false, seen);
    to_internal_form(folded, &from->first);
}

static void write_fractions(ext *numerators, uint64_t denominators_after, const packed_fraction *nodes,
                            strip rows) {
    write_strip(numerators, nodes->numerator, rows);
    write_strip(numerators + denominators_after, nodes->denominator, rows);
}

static void fold_fractions(const layer_task *task) {
    const layer_job *job = task->job;
    packed seen = packed_broadcast(0);
    for (unsigned child = 0; child < 1u << job->children.bits; child++) {
        child_columns view = child_columns_of(job, child);
        for (uint64_t at = task->first; at < task->end; at++) {
            uint32_t index = (uint32_t)(at / task->column_strips);
            strip rows = strip_from(at % task->column_strips * LANES, job->fold.subcubes);
            packed_fraction nodes;
            read_fractions(&nodes, &view, task->sweep->weights, index, rows, rows.count, &seen);
            write_fractions(folded_numerator(job, index, rows.first, child), job->to.rows, &nodes,
                            (strip){0, power_of_two(job->children.bits), rows.count});
        }
    }
    report_words(job->saw_bad_word, packed_largest_lane(seen));
}
