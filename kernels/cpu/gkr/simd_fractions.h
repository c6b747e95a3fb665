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
    fold_strip_internally(nodes->numerator, &view->fold, weights, &p, rows, seen);
    fold_strip_internally(nodes->denominator, &view->fold, weights, &q, rows, seen);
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
