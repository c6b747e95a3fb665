/* A pass over a layer of fractions. A block works on tiles, each in two steps: a thread a child folds and
 * weighs it, and then a thread a group and point multiplies. */
#include "batch.cuh"
#include "field_kernels.cuh"
#include "kernels/sweep/fractions.h"
#include "lanes.cuh"

#include <stdlib.h>
#ifndef LAYER_BLOCKS
#define LAYER_BLOCKS 4
#endif

constexpr unsigned TILE_PARENT_BITS = 7, TILE_CHILDREN = 2 << TILE_PARENT_BITS, MOST_BLOCK_TILES = WARP_LANES;

/* Tiles begin at multiples of their size in the whole tree, so that eq is a tile's factor times a lane's. */
struct tiled_job {
    layer_job job;
    uint64_t column_tiles;
    unsigned block_tiles;
    unsigned lead; /* groups of a column's first tile that come before this rank's */
};

template <unsigned ROUNDS> struct tile_shape {
    static constexpr unsigned GROUP_BITS = TILE_PARENT_BITS - ROUNDS, GROUPS = 1 << GROUP_BITS;
    static constexpr unsigned POINTS = ROUNDS == 2 ? 9 : ROUNDS == 3 ? 27 : 81;
    static constexpr unsigned THREADS = (POINTS * GROUPS + WARP_LANES - 1) / WARP_LANES * WARP_LANES;
    static_assert(GROUPS <= WARP_LANES && THREADS >= TILE_CHILDREN + WARP_LANES);

    /* By corner and child, then by group; padded against bank conflicts. */
    struct stage {
        ext weighed[2 << ROUNDS][GROUPS + 1], denominators[2 << ROUNDS][GROUPS + 1];
    };
};

struct tile_place {
    uint32_t index; /* of the column */
    uint64_t tile;
};

DEVICE tile_place place_of(const tiled_job *tiled, uint64_t tile) {
    uint32_t index = tiled->job.from.count > 1 ? tile / tiled->column_tiles : 0;
    return {index, tile - index * tiled->column_tiles};
}

/* Folds one child of a parent, and keeps it if the job does. */
DEVICE fraction fold_child(const layer_sweep *s, const layer_job *job, const child_columns *view,
                           uint32_t index, uint64_t parent, unsigned child, fp *largest) {
    fraction node = {element_zero(), element_zero()};
    column p = column_of_run(&view->nodes.numerators, index),
           q = column_of_run(&view->nodes.denominators, index);
    if (grouping_row(&view->fold, parent, 0) < view->fold.rows)
        node = {fold_row_by(&view->fold, s->weights, &p, parent, largest),
                fold_row_by(&view->fold, s->weights, &q, parent, largest)};
    node.denominator = ext_add(node.denominator, padding_weight(&view->fold, s->weights, parent));
    ext *out = folded_numerator(job, index, parent, child);
    out[0] = node.numerator;
    out[job->to.rows] = node.denominator;
    return node;
}

/* The fold alone, a thread a child. */
static __global__ void fold_kernel(const __grid_constant__ layer_sweep s,
                                   const __grid_constant__ job_list<layer_job> jobs) {
    __shared__ layer_job job;
    uint64_t cell = jobs.fetch(&job) * BLOCK_THREADS + threadIdx.x,
             rows = job.fold.groups << job.children.bits;
    unsigned child = cell & ((1u << job.children.bits) - 1);
    child_columns view = child_columns_of(&job, child);
    fp largest = 0;
    if (cell < rows * job.from.count)
        fold_child(&s, &job, &view, cell / rows, cell % rows >> job.children.bits, child, &largest);
    report_words(job.saw_bad_word, largest);
}

/* A sum of products of polynomials, which wraps around x^EXT_DEGREE only in the end. */
struct product_sum {
    fp_sum coefficients[2 * EXT_DEGREE - 1];

    METHOD void add(ext a, ext b) {
        UNROLL
        for (int k = 0; k < 2 * EXT_DEGREE - 1; k++) {
            const int first = k < EXT_DEGREE ? 0 : k - EXT_DEGREE + 1, last = k - first;
            UNROLL
            for (int i = first; i <= last; i++) {
                coefficients[k] = fp_sum_add_product(coefficients[k], ext_get(a, i), ext_get(b, k - i));
                if ((i - first) % 2 == 1 || i == last)
                    coefficients[k] = fp_sum_trim(coefficients[k]);
            }
        }
    }

    METHOD ext reduce() const {
        ext sum;
        UNROLL
        for (int k = 0; k < EXT_DEGREE; k++) {
            fp wrapped = k + 1 < EXT_DEGREE ? fp_sum_reduce(coefficients[k + EXT_DEGREE]) : 0;
            ext_set(&sum, k, fp_add(fp_sum_reduce(coefficients[k]), fp_mul_nonresidue(wrapped)));
        }
        return sum;
    }
};

/* A point's value is an alternating sum of corners: those that have its axes at 1, and any of those at
 * infinity. The sign of the whole does not matter, as it is the same in both factors. */
struct grid_point {
    unsigned ones, infinities;

    METHOD grid_point(unsigned point) : ones(0), infinities(0) {
        for (unsigned bit = 1; point > 0; bit *= 2, point /= 3) {
            ones |= point % 3 == 1 ? bit : 0;
            infinities |= point % 3 == 2 ? bit : 0;
        }
    }

    template <typename Stage>
    METHOD void add_group(product_sum *sum, const Stage &stage, unsigned group) const {
        UNROLL
        for (unsigned child = 0; child < 2; child++) {
            ext u = stage.weighed[2 * ones + child][group],
                q = stage.denominators[2 * ones + 1 - child][group];
#pragma unroll 1
            for (unsigned axes = infinities; axes; axes = (axes - 1) & infinities) {
                ext more_u = stage.weighed[2 * (ones | axes) + child][group];
                ext more_q = stage.denominators[2 * (ones | axes) + 1 - child][group];
                if (__popc(axes) % 2)
                    u = ext_sub(u, more_u), q = ext_sub(q, more_q);
                else
                    u = ext_add(u, more_u), q = ext_add(q, more_q);
            }
            sum->add(u, q);
        }
    }
};

struct alignas(16) tile_weights {
    ext_factor of_numerator, of_denominator;
};

/* One warp's work, while the others read the first tile. */
template <typename Shape>
static __device__ void find_eq(tile_weights *of_tiles, ext *of_lanes, const layer_sweep *s,
                               const tiled_job *tiled, uint64_t first_tile) {
    const layer_job *job = &tiled->job;
    unsigned lane_bits = min_u32(Shape::GROUP_BITS, job->rest_variables);
    tile_place at = place_of(tiled, first_tile + lane_index());
    uint64_t group = row_map_at(job->rest, at.tile * Shape::GROUPS - tiled->lead);
    ext eq =
        eq_of_bits(job, s->point, (uint64_t)at.index << job->rest_variables | group, lane_bits, s->variables);
    of_tiles[lane_index()] = {ext_prepare(ext_mul(eq, job->numerator_weight)),
                              ext_prepare(ext_mul(eq, job->half_denominator_weight))};
    of_lanes[lane_index()] = eq_of_bits(job, s->point, lane_index(), 0, lane_bits);
}

/* A thread's child in each of its block's tiles. Adjacent threads take adjacent rows. */
template <unsigned ROUNDS, bool FOLDS> struct child_reader {
    using Shape = tile_shape<ROUNDS>;
    const tiled_job *tiled;
    tile_place at;
    unsigned group, corner;
    fraction node;
    bool is_as_stored;
    fp largest = 0;

    METHOD child_reader(const tiled_job *own, uint64_t first_tile)
        : tiled(own), at(place_of(own, first_tile)) {
        unsigned parent = threadIdx.x / 2;
        group = own->job.is_high ? parent % Shape::GROUPS : parent >> ROUNDS;
        corner = own->job.is_high ? parent / Shape::GROUPS : parent % (1 << ROUNDS);
    }

    /* Without a fold this only starts the loads. */
    METHOD void read_next(const layer_sweep *s, const child_columns *view) {
        const layer_job *job = &tiled->job;
        uint64_t own_group = at.tile * Shape::GROUPS + group - tiled->lead;
        uint64_t parent = grouping_row(&job->look, own_group, corner);
        bool is_real = own_group < job->look.groups && parent < (FOLDS ? job->look.rows : view->fold.rows);
        is_as_stored = is_real && !FOLDS;
        if (!is_real)
            node = fraction_padding();
        else if (FOLDS)
            node = fold_child(s, job, view, at.index, parent, threadIdx.x % 2, &largest);
        else
            node = fraction_load(&view->nodes, at.index, parent);
        if (++at.tile == tiled->column_tiles)
            at = {at.index + 1, 0};
    }

    METHOD void put(typename Shape::stage *stage, const tile_weights &weights) {
        if (is_as_stored)
            node = fraction_convert(&tiled->job.from, node, &largest);
        ext_sum sum = ext_sum_zero();
        if (FOLDS || tiled->job.from.numerators.first.is_ext)
            ext_sum_add_terms(&sum, node.numerator, EXT_DEGREE, &weights.of_numerator);
        else
            ext_sum_add_terms(&sum, node.numerator, 1, &weights.of_numerator);
        ext_sum_add_terms(&sum, node.denominator, EXT_DEGREE, &weights.of_denominator);
        stage->weighed[2 * corner + threadIdx.x % 2][group] = ext_sum_reduce(&sum);
        stage->denominators[2 * corner + threadIdx.x % 2][group] = node.denominator;
    }
};

/* A block adds one limb to each word, and all but a job's last take a tile of 2^7 parents or more. */
template <unsigned ROUNDS, bool FOLDS>
static __global__ void __launch_bounds__(tile_shape<ROUNDS>::THREADS, ROUNDS == 2   ? LAYER_BLOCKS
                                                                      : ROUNDS == 3 ? 2
                                                                                    : 1)
    layer_kernel(const __grid_constant__ layer_sweep s, const __grid_constant__ job_list<tiled_job> jobs) {
    using Shape = tile_shape<ROUNDS>;
    __shared__ tiled_job tiled;
    __shared__ child_columns views[2];
    __shared__ typename Shape::stage stages[2];
    __shared__ tile_weights of_tiles[MOST_BLOCK_TILES];
    __shared__ ext of_lanes[WARP_LANES];
    uint64_t first_tile = jobs.fetch(&tiled);
    if (threadIdx.x < 2)
        views[threadIdx.x] = child_columns_of(&tiled.job, threadIdx.x);
    __syncthreads();
    first_tile *= tiled.block_tiles;
    unsigned tiles = min_u64(tiled.block_tiles, tiled.column_tiles * tiled.job.from.count - first_tile);
    if (warp_index() == TILE_CHILDREN / WARP_LANES)
        find_eq<Shape>(of_tiles, of_lanes, &s, &tiled, first_tile);

    bool has_child = threadIdx.x < TILE_CHILDREN;
    unsigned point = threadIdx.x / Shape::GROUPS, group = threadIdx.x % Shape::GROUPS;
    grid_point corners(point < Shape::POINTS ? point : 0);
    child_reader<ROUNDS, FOLDS> reader(&tiled, first_tile);
    product_sum sum = {};
#pragma unroll 1
    for (unsigned tile = 0; tile <= tiles; tile++) {
        if (has_child && tile < tiles)
            reader.read_next(&s, &views[threadIdx.x % 2]);
        __syncthreads();
        if (tile > 0)
            corners.add_group(&sum, stages[(tile - 1) % 2], group);
        if (has_child && tile < tiles)
            reader.put(&stages[tile % 2], of_tiles[tile]);
    }
    report_words(tiled.job.saw_bad_word, reader.largest);
    ext total = sum_over_lanes(ext_mul(sum.reduce(), of_lanes[group]), Shape::GROUPS);
    if (point < Shape::POINTS && group < ELEMENT_LIMBS)
        atomicAdd((unsigned long long *)&s.sums[point * ELEMENT_LIMBS + group],
                  one_of_four(total.limbs, group));
}

static tiled_job tile_job(const layer_job *job) {
    unsigned groups = 1u << (TILE_PARENT_BITS - job->look.bits), lead = job->rest.first % groups;
    return {*job, divide_up(lead + job->look.groups, groups), 0, lead};
}

template <unsigned ROUNDS> static void sum_jobs(backend *self, const layer_sweep *s, const layer_pass *pass) {
    uint64_t tiles = 0,
             blocks_at_once = (uint64_t)cuda_of(self)->multiprocessors * (ROUNDS == 2   ? LAYER_BLOCKS
                                                                          : ROUNDS == 3 ? 2
                                                                                        : 1);
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        tiles += job->look.bits > 0 ? tile_job(job).column_tiles * job->from.count : 0;
    if (tiles == 0)
        return;
    /* Whole waves of blocks, as few as there can be. */
    uint64_t waves = divide_up(tiles, blocks_at_once * MOST_BLOCK_TILES);
    batch<tiled_job> all = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++) {
        tiled_job tiled = tile_job(job);
        tiled.block_tiles = divide_up(tiles, waves * blocks_at_once);
        if (job->look.bits > 0)
            batch_add(self, &all, tiled, divide_up(tiled.column_tiles * job->from.count, tiled.block_tiles));
    }
    launch_grid(self, pass->fold_bits > 0 ? layer_kernel<ROUNDS, true> : layer_kernel<ROUNDS, false>,
                all.blocks, tile_shape<ROUNDS>::THREADS, 0, *s, post_list(self, all));
}

void PER_FIELD(cuda_run_layer_pass)(backend *self, const layer_pass *pass) {
    layer_sweep prepared;
    layer_sweep_prepare(&prepared, pass);
    if (pass->rounds > 0)
        (pass->rounds == 2   ? sum_jobs<2>
         : pass->rounds == 3 ? sum_jobs<3>
                             : sum_jobs<4>)(self, &prepared, pass);
    batch<layer_job> folds = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        if (job->look.bits == 0)
            batch_add(self, &folds, *job,
                      blocks_for((job->fold.groups << job->children.bits) * job->from.count));
    launch_grid(self, fold_kernel, folds.blocks, BLOCK_THREADS, 0, prepared, post_list(self, folds));
}
