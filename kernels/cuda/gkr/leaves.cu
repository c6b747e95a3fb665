/* Making lookups' leaves. A warp takes a task, and a thread four rows at a time, which it merges. */
#include "gkr.h"
#include "kernels/common/leaves.h"
#include "kernels/cuda/runtime/batch.cuh"

#include <initializer_list>

constexpr unsigned THREAD_ROWS = 1 << MAX_FUSED_LAYERS, LINE_BYTES = 128;

static_assert(BOUND_TERMS == (int)WARP_LANES, "a lane binds a term");

/* A thread's rows in a turn are the vertices of one subcube, or of several that lie a warp apart. Each has a
 * place among the four. */
template <bool IS_PLAIN> struct leaf_maker {
    static constexpr int COUNT_WORDS = IS_PLAIN ? 1 : EXT_DEGREE;
    static constexpr unsigned TERMS_AT_ONCE = IS_PLAIN ? 4 : 1;
    const leaf_job &job;
    const leaf_task task;
    const unsigned bits;     /* a constant, where speed matters */
    bound_term *const terms; /* the warp's */
    const leaf_form form = job.forms[task.lookup];
    uint64_t subcube = task.first + lane_index();
    uint64_t rows[THREAD_ROWS];  /* that the columns hold */
    int turns_left[THREAD_ROWS]; /* before such a row is padding */
    fp largest = 0;

    METHOD unsigned turn_subcubes() const { return WARP_LANES * THREAD_ROWS >> bits; }

    METHOD uint64_t row_of(const subcube_split &split, uint64_t first_subcube, unsigned place) const {
        uint64_t own = first_subcube + subcube + (place >> bits) * WARP_LANES;
        subcube_split known = split;
        known.bits = bits;
        return bits ? vertex_row(&split, own, merging_vertex(&known, place % (1u << bits))) : own;
    }

    METHOD uint64_t turn_rows() const {
        return bits ? turn_subcubes() * job.held.subcube_step : turn_subcubes();
    }

    METHOD void find_rows() {
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            rows[place] = row_of(job.held, 0, place);
            uint64_t real_rows = job.held.rows - min_u64(job.held.rows, rows[place]);
            uint64_t own = subcube + (place >> bits) * WARP_LANES,
                     subcubes = task.end - min_u64(task.end, own);
            turns_left[place] = min_u32(divide_up(subcubes, turn_subcubes()),
                                        ((uint32_t)min_u64(real_rows, LEAF_TASK_ROWS) + turn_rows() - 1) /
                                            (uint32_t)turn_rows());
        }
    }

    /* Each lane also asks for its share of each term's rows. */
    METHOD void bind(uint32_t first, bool prefetches) const {
        __syncwarp();
        if (first + lane_index() < form.end)
            terms[lane_index()] = bind_term(&job, job.terms[first + lane_index()]);
        __syncwarp();
        unsigned shares = job.held.subcube_step == 1 ? WARP_LANES >> bits : WARP_LANES;
        uint64_t row = vertex_row(&job.held, task.first, lane_index() / shares) +
                       lane_index() % shares * (LEAF_TASK_ROWS / WARP_LANES);
        for (uint32_t i = 0; prefetches && row < job.held.rows && first + i < form.end; i++)
            for (unsigned offset = 0; offset < LEAF_TASK_ROWS / WARP_LANES * sizeof(fp); offset += LINE_BYTES)
                prefetch_line(terms[i].source.data + row * sizeof(fp) + offset);
    }

    METHOD bool binds_once() const { return form.end - form.first_value <= BOUND_TERMS; }

    METHOD void load(ext (&stored)[THREAD_ROWS], column source) const {
        if (IS_PLAIN)
            source = {source.data, sizeof(fp), false, false, false};
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++)
            stored[place] = turns_left[place] > 0
                                ? column_load_as(&source, rows[place], source.is_ext, source.is_aligned)
                                : element_zero();
    }

    template <int WORDS> METHOD void add_term(ext_sum *sums, const ext *stored, const bound_term &term) {
        ext weight = term.weight;
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            if (!IS_PLAIN && term.source.is_ext) {
                ext_factor factor = ext_prepare(weight);
                watch_words(&largest, stored[place]);
                ext_sum_add_terms(&sums[place], stored[place], EXT_DEGREE, &factor);
            } else {
                largest = max(largest, ext_get(stored[place], 0));
                ext_sum_add_scaled(&sums[place], weight, WORDS, ext_get(stored[place], 0));
            }
        }
    }

    template <int WORDS> METHOD void add_terms(ext_sum *sums, const bound_term *first, unsigned count) {
#pragma unroll 1
        for (unsigned done = 0; done < count; done += TERMS_AT_ONCE) {
            ext stored[TERMS_AT_ONCE][THREAD_ROWS];
            UNROLL
            for (unsigned i = 0; i < TERMS_AT_ONCE && (i == 0 || done + i < count); i++)
                load(stored[i], first[done + i].source);
            UNROLL
            for (unsigned i = 0; i < TERMS_AT_ONCE && (i == 0 || done + i < count); i++)
                add_term<WORDS>(sums, stored[i], first[done + i]);
        }
    }

    template <int WORDS>
    METHOD void sum_terms(ext (&totals)[THREAD_ROWS], uint32_t first, uint32_t end, ext constant) {
        ext_sum sums[THREAD_ROWS] = {};
#pragma unroll 1
        for (; first < end; first += BOUND_TERMS) {
            if (!binds_once())
                bind(first, false);
            add_terms<WORDS>(sums, terms + (binds_once() ? first - form.first_value : 0),
                             min_u32(end - first, BOUND_TERMS));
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
        ext *numerator = stored_numerators(to, task.lookup) + row;
        __builtin_assume(__isGlobal(numerator));
        numerator[0] = node.numerator;
        numerator[to.rows] = node.denominator;
    }

    METHOD void store_leaves(const fraction *leaves) const {
        leaf_store to = job.leaves;
        __builtin_assume(__isGlobal(to.numerators) && __isGlobal(to.denominators));
        to.has_ext_numerators &= !IS_PLAIN;
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            uint64_t cell = task.lookup * to.rows + row_of(job.whole, job.first_subcube, place);
            if (turns_left[place] > 0) {
                store_numerator(&to, cell, leaves[place].numerator);
                to.denominators[cell] = leaves[place].denominator;
            }
        }
    }

    /* A node is padding if its first leaf is. */
    METHOD void merge(const fraction *leaves) const {
        subcube_split merged = merged_subcubes(&job);
        uint64_t first = job.first_subcube + subcube;
        fraction parents[2];
        UNROLL
        for (unsigned i = 0; i < 2; i++) {
            parents[i] = fraction_add(leaves[2 * i], leaves[2 * i + 1], COUNT_WORDS);
            if (job.merged[0].first && turns_left[2 * i] > 0)
                store(job.merged[0], bits == 1 ? first + i * WARP_LANES : vertex_row(&merged, first, i),
                      parents[i]);
        }
        if (bits > 1 && turns_left[0] > 0)
            store(job.merged[1], first, fraction_add(parents[0], parents[1], EXT_DEGREE));
    }

    METHOD void add_counts(magnitudes *total, const fraction *leaves, uint64_t limit) const {
        magnitudes own[THREAD_ROWS];
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++) {
            own[place] = magnitude_of(leaves[place].numerator, false, !IS_PLAIN);
            *total = join_counts(*total, own[place], !IS_PLAIN);
        }
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS && total->largest > limit; place++)
            if (own[place].largest > limit)
                report_excess(&job, task.lookup, row_of(job.whole, job.first_subcube, place));
    }

    METHOD void take_turn(fraction constant, magnitudes *counts, uint64_t limit) {
        ext numerators[THREAD_ROWS], denominators[THREAD_ROWS];
        fraction leaves[THREAD_ROWS];
        sum_terms<EXT_DEGREE>(denominators, form.first_value, form.first_count, constant.denominator);
        sum_terms<COUNT_WORDS>(numerators, form.first_count, form.end, constant.numerator);
        UNROLL
        for (unsigned place = 0; place < THREAD_ROWS; place++)
            leaves[place] =
                turns_left[place] > 0 ? fraction{numerators[place], denominators[place]} : fraction_padding();
        if (job.counts.sums)
            add_counts(counts, leaves, limit);
        if (job.leaves.denominators)
            store_leaves(leaves);
        if (bits > 0)
            merge(leaves);
    }

    METHOD void run() {
        find_rows();
        if (binds_once())
            bind(form.first_value, IS_PLAIN);
        fraction constant = constant_leaf(&job, &form);
        magnitudes counts = {};
        uint64_t limit = job.counts.sums ? job.counts.limits[task.lookup] : 0;
#pragma unroll 1
        for (unsigned turns = divide_up((uint32_t)(task.end - task.first), turn_subcubes()); turns > 0;
             turns--) {
            take_turn(constant, &counts, limit);
            subcube += turn_subcubes();
            UNROLL
            for (unsigned place = 0; place < THREAD_ROWS; place++) {
                rows[place] += turn_rows();
                turns_left[place]--;
            }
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
    UNROLL
    for (unsigned bits = 0; bits <= (IS_PLAIN ? MAX_FUSED_LAYERS : 0); bits++)
        if (!IS_PLAIN || bits == job.held.bits)
            leaf_maker<IS_PLAIN>{job, task, IS_PLAIN ? bits : job.held.bits, terms[warp_index()]}.run();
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
