/* What the interpreter's values mean: one extension value, or the base values of several subcubes. Either
 * has the size of an ext, and adds and scales alike. A column's rows are asked for one read ahead, so that
 * the operations between two reads hide the wait. */
#pragma once

#include "interpreter_job.cuh"
#include "kernels/common/fold.h"
#include "kernels/cuda/runtime/launch.cuh"
#include "point.cuh"

DEVICE uint32_t place_of(const program_job *job, uint32_t read) {
    return read & READS_NEXT_ROW ? __ldg(job->next_places + (read ^ READS_NEXT_ROW)) : read;
}

/* Word i of a value belongs to the thread's subcube i. */
struct base_values {
    static constexpr unsigned SUBCUBES = subcubes_at_once(ROW_INTERPRETER);

    METHOD ext literal(fp word) {
        ext values;
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++)
            ext_set(&values, g, word);
        return values;
    }

    METHOD ext mul(operation, ext a, ext b) {
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++)
            ext_set(&a, g, fp_mul(ext_get(a, g), ext_get(b, g)));
        return a;
    }

    METHOD fp of_subcube(ext values, unsigned index) { return ext_get(values, index); }
};

/* That subcube lies i lane counts after the first. */
template <unsigned CORNERS> struct base_machine : base_values {
    static constexpr interpreter_kind KIND = CORNERS == 1 ? ROW_INTERPRETER : SUBCUBE_INTERPRETER;
    const program_job *job;
    const thread_place &place;
    point at;
    const column *list;
    uint64_t first_row, rows_apart;
    unsigned present = 0; /* a bit for each vertex of each subcube, unless it is padding or beyond the end */
    bool is_dense;        /* none is missing in the warp, and the columns are uniform */
    fp corners[SUBCUBES][CORNERS], largest = 0;
    bool is_canonical;

    METHOD base_machine(const interpreter_job *own, const thread_place &where, point on_grid)
        : job(&own->common), place(where), at(on_grid), list(job->columns.list),
          is_canonical(job->columns.is_canonical) {
        const subcube_split *look = &job->look;
        first_row = vertex_row(look, place.subcube, 0);
        rows_apart = place.lanes * look->subcube_step;
        UNROLL
        for (unsigned i = 0; i < SUBCUBES * CORNERS; i++)
            present |= (unsigned)(subcube(i / CORNERS) < job->threads.end_subcube &&
                                  i % CORNERS < 1u << look->bits &&
                                  vertex_row(look, subcube(i / CORNERS), i % CORNERS) < look->rows)
                       << i;
        is_dense = __all_sync(~0u, present + 1 == 1u << SUBCUBES * CORNERS) && job->columns.is_uniform &&
                   look->subcube_step == CORNERS && place.lanes == WARP_LANES;
    }

    METHOD uint64_t subcube(unsigned index) const { return place.subcube + index * place.lanes; }

    METHOD void ask_for(uint32_t read) {
        __builtin_assume(__isGlobal(list));
        const column *source = &list[place_of(job, read)];
        if (is_dense) {
            ask_for_dense((const fp *)source->data + first_row);
        } else {
            ask_for_any(*source);
            is_canonical = source->is_canonical;
        }
    }

    METHOD void ask_for_dense(const fp *first) {
        static_assert(CORNERS == 1 || CORNERS % EXT_DEGREE == 0, "adjacent vertices load as whole elements");
        UNROLL
        for (unsigned i = 0; i < SUBCUBES * CORNERS; i++) {
            const fp *vertices = first + i / CORNERS * CORNERS * WARP_LANES;
            corners[i / CORNERS][i % CORNERS] =
                CORNERS == 1
                    ? __ldg(vertices)
                    : ext_get(load_element((const ext *)vertices + i % CORNERS / EXT_DEGREE), i % EXT_DEGREE);
        }
    }

    METHOD void ask_for_any(column source) {
        uint64_t bytes_apart = rows_apart * source.stride;
        source.data += first_row * source.stride;
        source.stride *= job->look.vertex_step;
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++, source.data += bytes_apart) {
            UNROLL
            for (unsigned i = 0; i < CORNERS; i++)
                corners[g][i] = present >> (g * CORNERS + i) & 1
                                    ? ext_get(column_load_as(&source, i, false, false), 0)
                                    : 0;
        }
    }

    METHOD ext take() {
        ext values;
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++) {
            UNROLL
            for (unsigned i = 0; i < CORNERS; i++)
                largest = max(largest, corners[g][i]);
            ext_set(&values, g, CORNERS == 1 ? corners[g][0] : weigh<CORNERS>(corners[g], at.weights));
        }
        if (is_canonical)
            values = ext_from_canonical(values);
        return values;
    }

    METHOD ext selector(unsigned index) {
        return index < SELECTOR_COUNT ? unstored<false>(index) : unstored<true>(index);
    }

    template <bool IS_PATTERN> METHOD ext unstored(unsigned index) {
        ext values;
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++)
            ext_set(&values, g,
                    subcube(g) < job->threads.end_subcube
                        ? unstored_word<IS_PATTERN>(job, place.point_index, subcube(g), index)
                        : 0);
        return values;
    }

    template <bool IS_PATTERN>
    CALLED fp unstored_word(const program_job *job, unsigned point_index, uint64_t subcube, unsigned index) {
        return ext_get(
            read_unstored<IS_PATTERN>(job, point_in_subcube(job, point_of(job, point_index), subcube), index),
            0);
    }
};

/* The same on a skip's samples, where a thread's subcubes are adjacent. */
struct sample_machine : base_values {
    static constexpr interpreter_kind KIND = SAMPLE_INTERPRETER;
    const program_job *job;
    uint64_t first_subcube;
    const char *first;
    uint32_t line_bytes;
    ext asked;
    static constexpr fp largest = 0;

    METHOD sample_machine(const interpreter_job *own, const thread_place &place, point)
        : job(&own->common), first_subcube(place.subcube + place.lane * (SUBCUBES - 1)),
          first(sample_address(&job->samples, first_subcube < job->threads.end_subcube ? first_subcube : 0,
                               place.point_index, 0)),
          line_bytes(sample_line_bytes(&job->samples)) {}

    METHOD uint64_t subcube(unsigned index) const { return first_subcube + index; }

    METHOD ext load(uint32_t index) {
        return load_element((const ext *)(first + (uint64_t)index * line_bytes));
    }

    METHOD void ask_for(uint32_t read) { asked = load(place_of(job, read)); }

    METHOD ext take() { return asked; }

    METHOD ext selector(unsigned index) { return load(sampled_selector(&job->samples, index)); }
};

CALLED ext read_sample(const sample_store *store, uint64_t subcube, unsigned point_index, uint32_t index) {
    const char *first = sample_address(store, subcube, point_index, index);
    ext value;
    UNROLL
    for (int k = 0; k < EXT_DEGREE; k++)
        ext_set(&value, k,
                k == 0 || store->columns[index].is_ext ? *(const fp *)(first + k * sample_plane_bytes(store))
                                                       : 0);
    return value;
}

/* Of any layout, and through a fold that is not kept. */
CALLED ext read_any(const interpreter_job *job, point at, uint32_t index) {
    column source = column_at(&job->common.columns, index);
    fp largest = 0;
    ext_sum sum = ext_sum_zero();
#pragma unroll 1
    for (unsigned i = 0; i < at.vertices; i++) {
        uint64_t row = at.first_row + i * job->common.look.vertex_step;
        ext_sum_add_scaled(&sum, fold_row_by(&job->fold, job->fold_weights, &source, row, &largest),
                           EXT_DEGREE, one_of_four(at.weights, i));
    }
    report_words(job->common.saw_bad_word, largest);
    return ext_sum_reduce(&sum);
}

struct wide_machine {
    static constexpr interpreter_kind KIND = WIDE_INTERPRETER;
    static constexpr unsigned SUBCUBES = subcubes_at_once(KIND);
    const interpreter_job *job;
    const thread_place &place;
    point at;
    const ext *folded; /* the first vertex in column 0; null if the columns are stored, or need a fold */
    uint64_t pitch, vertex_step;
    ext corners[MAX_CORNERS];
    uint32_t asked;
    value_level base_up_to;
    static constexpr fp largest = 0;

    METHOD wide_machine(const interpreter_job *own, const thread_place &where, point on_grid)
        : job(own), place(where),
          at(point_in_subcube(&job->common, on_grid,
                              min_u64(place.subcube, job->common.threads.end_subcube - 1))),
          pitch(job->common.columns.pitch), vertex_step(job->common.look.vertex_step), corners{} {
        bool is_stored = job->common.columns.list, folds = job->fold.bits > 0;
        folded = is_stored || folds ? NULL : job->common.columns.folded + at.first_row;
        base_up_to = is_stored && !folds ? BASE_UNTIL_FOLDED : BASE_ALWAYS;
    }

    METHOD uint64_t subcube(unsigned) const { return place.subcube; }

    METHOD ext sample(uint32_t index) {
        return read_sample(&job->common.samples, at.first_row, place.point_index, index);
    }

    METHOD void ask_for(uint32_t read) {
        asked = place_of(&job->common, read);
        if (!folded) {
            if (job->common.samples.data)
                return;
            column source = column_at(&job->common.columns, asked);
            prefetch_line(source.data + vertex_row(&job->fold, at.first_row, 0) * source.stride);
            return;
        }
        const ext *first = folded + asked * pitch;
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            if (i < at.vertices)
                corners[i] = load_element(first + i * vertex_step);
    }

    METHOD ext take() {
        if (!folded)
            return job->common.samples.data ? sample(asked) : read_any(job, at, asked);
        return at.vertices > 2 ? weigh<4>(corners, at.weights) : weigh<2>(corners, at.weights);
    }

    METHOD ext literal(fp word) { return ext_from_base(word); }

    METHOD ext selector(unsigned index) {
        const sample_store *store = &job->common.samples;
        if (store->data)
            return sample(sampled_selector(store, index));
        return index < SELECTOR_COUNT ? read_unstored<false>(&job->common, at, index)
                                      : read_unstored<true>(&job->common, at, index);
    }

    METHOD ext mul(operation step, ext a, ext b) {
        return ext_mul_typed(a, level_at(step, LEFT_LEVEL_BIT) <= base_up_to, b,
                             level_at(step, OPERAND_LEVEL_BIT) <= base_up_to);
    }

    METHOD ext of_subcube(ext value, unsigned) { return value; }
};
