/* Making lookups' leaves. A warp takes a task, and a thread four rows at a time, which it merges. */
#include "gkr.h"
#include "kernels/common/leaves.h"
#include "kernels/cuda/runtime/batch.cuh"

#include <initializer_list>

constexpr unsigned THREAD_ROWS = 1 << MAX_FUSED_LAYERS;

static_assert(BOUND_TERMS == (int)WARP_LANES, "a lane binds a term");

template <bool IS_PLAIN> struct leaf_maker {
    static constexpr int COUNT_WORDS = IS_PLAIN ? 1 : EXT_DEGREE;
    const leaf_job &job;
    const leaf_task task;
    const leaf_form form;
    bound_term *const terms;    /* the warp's */
    uint64_t subcube;           /* the thread's first in this turn; any others follow a warp apart */
    uint64_t rows[THREAD_ROWS]; /* that it reads; 0 for padding */
    unsigned real;              /* a bit for each of those */
    fp largest = 0;

    METHOD uint64_t subcube_of(unsigned place) const {
        return subcube + (place >> job.held.bits) * WARP_LANES;
    }

    METHOD uint64_t row_of(const subcube_split &split, uint64_t first_subcube, unsigned place) const {
        return vertex_row(&split, first_subcube + subcube_of(place),
                          merging_vertex(&split, place & ((1u << split.bits) - 1)));
    }

    METHOD void find_rows() {
        real = 0;
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            uint64_t row = row_of(job.held, 0, place);
            bool is_real = subcube_of(place) < task.end && row < job.held.rows;
            rows[place] = is_real ? row : 0;
            real |= is_real << place;
        }
    }

    METHOD void bind(uint32_t first) const {
        __syncwarp();
        if (first + lane_index() < form.end)
            terms[lane_index()] = bind_term(&job, job.terms[first + lane_index()]);
        __syncwarp();
    }

    METHOD bool binds_once() const { return form.end - form.first_value <= BOUND_TERMS; }

    METHOD void load(ext (&stored)[THREAD_ROWS], const column &source) const {
        column dense = {source.data, sizeof(fp)};
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++)
            stored[place] = IS_PLAIN ? column_load_as(&dense, rows[place], false, false)
                                     : column_load_as(&source, rows[place], source.is_ext, source.is_aligned);
    }

    template <int WORDS> METHOD void add_term(ext_sum *sums, const ext *stored, const bound_term &term) {
        ext weight = term.weight;
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            watch_words(&largest, stored[place]);
            if (!IS_PLAIN && term.source.is_ext) {
                ext_factor factor = ext_prepare(weight);
                ext_sum_add_terms(&sums[place], stored[place], EXT_DEGREE, &factor);
            } else {
                ext_sum_add_scaled(&sums[place], weight, WORDS, ext_get(stored[place], 0));
            }
        }
    }

    /* The next term's rows are on their way while this one's are weighed. */
    template <int WORDS>
    METHOD void sum_terms(ext (&totals)[THREAD_ROWS], uint32_t first, uint32_t end, ext constant) {
        ext_sum sums[THREAD_ROWS] = {};
#pragma unroll 1
        for (; first < end; first += BOUND_TERMS) {
            if (!binds_once())
                bind(first);
            const bound_term *term = terms + (binds_once() ? first - form.first_value : 0),
                             *last = term + min_u32(end - first, BOUND_TERMS) - 1;
            ext stored[THREAD_ROWS], next[THREAD_ROWS];
            load(next, term->source);
#pragma unroll 1
            for (; term <= last; term++) {
                memcpy(stored, next, sizeof next);
                if (term < last)
                    load(next, term[1].source);
                add_term<WORDS>(sums, stored, *term);
            }
        }
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            totals[place] = element_zero();
            UNROLL
            for (int k = 0; k < WORDS; k++)
                ext_set(&totals[place], k,
                        fp_add(fp_sum_reduce(sums[place].coefficients[k]), ext_get(constant, k)));
        }
    }

    METHOD void store(fraction_store to, uint64_t row, fraction node) const {
        stored_numerators(to, task.lookup)[row] = node.numerator;
        stored_numerators(to, task.lookup)[to.rows + row] = node.denominator;
    }

    /* A node is padding if its first leaf is. */
    METHOD void merge(const fraction *leaves) const {
        subcube_split merged = merged_subcubes(&job);
        fraction parents[2];
        UNROLL
        for (unsigned i = 0; i < 2; i++) {
            parents[i] = fraction_add(leaves[2 * i], leaves[2 * i + 1], COUNT_WORDS);
            if (job.merged[0].first && real >> 2 * i & 1)
                store(job.merged[0],
                      vertex_row(&merged, job.first_subcube + subcube_of(2 * i), i & merged.bits),
                      parents[i]);
        }
        if (merged.bits > 0 && real)
            store(job.merged[1], job.first_subcube + subcube,
                  fraction_add(parents[0], parents[1], EXT_DEGREE));
    }

    METHOD void take_turn(fraction constant, magnitudes *counts, uint64_t limit) {
        ext numerators[THREAD_ROWS], denominators[THREAD_ROWS];
        fraction leaves[THREAD_ROWS];
        find_rows();
        sum_terms<EXT_DEGREE>(denominators, form.first_value, form.first_count, constant.denominator);
        sum_terms<COUNT_WORDS>(numerators, form.first_count, form.end, constant.numerator);
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            bool is_real = real >> place & 1;
            leaves[place] = is_real ? fraction{numerators[place], denominators[place]} : fraction_padding();
            if (job.counts.sums)
                add_count(counts, magnitude_of(leaves[place].numerator, false, !IS_PLAIN), &job, task.lookup,
                          limit, row_of(job.whole, job.first_subcube, place));
            if (job.leaves.denominators && is_real) {
                uint64_t cell = task.lookup * job.leaves.rows + row_of(job.whole, job.first_subcube, place);
                store_numerator(&job.leaves, cell, numerators[place]);
                job.leaves.denominators[cell] = denominators[place];
            }
        }
        if (job.held.bits > 0)
            merge(leaves);
    }

    METHOD void run() {
        fraction constant = constant_leaf(&job, &form);
        magnitudes counts = {};
        uint64_t limit = job.counts.sums ? job.counts.limits[task.lookup] : 0;
        if (binds_once())
            bind(form.first_value);
#pragma unroll 1
        for (uint64_t first = task.first; first < task.end;
             first += WARP_LANES * THREAD_ROWS >> job.held.bits) {
            subcube = first + lane_index();
            take_turn(constant, &counts, limit);
        }
        report_words(job.saw_bad_word, largest);
        if (!job.counts.sums)
            return;
        counts = magnitudes_of_warp(counts);
        if (lane_index() == 0)
            add_to_magnitude_sums(&job.counts, task.lookup, counts);
    }
};

template <bool IS_PLAIN>
static __global__ void __launch_bounds__(BLOCK_THREADS, IS_PLAIN ? 4 : 2)
    leaves_kernel(const __grid_constant__ job_list<leaf_job> jobs) {
    __shared__ leaf_job job;
    __shared__ bound_term terms[BLOCK_WARPS][BOUND_TERMS];
    uint64_t number = jobs.fetch(&job) * BLOCK_WARPS + warp_index();
    if (number >= leaf_tasks(&job))
        return;
    leaf_task task = leaf_task_of(&job, number);
    leaf_maker<IS_PLAIN>{job, task, job.forms[task.lookup], terms[warp_index()]}.run();
}

void PER_FIELD(cuda_make_leaves)(backend *self, const leaf_job *jobs, size_t count) {
    for (bool is_plain : {true, false}) {
        batch<leaf_job> alike = {};
        for (const leaf_job *job = jobs; job < jobs + count; job++)
            if (job->is_plain == is_plain)
                batch_add(self, &alike, *job, divide_up(leaf_tasks(job), BLOCK_WARPS));
        launch_grid(self, is_plain ? leaves_kernel<true> : leaves_kernel<false>, alike.blocks, BLOCK_THREADS,
                    post_list(self, alike));
    }
}
