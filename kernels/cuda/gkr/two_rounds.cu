/* Two rounds of a layer of fractions, for passes that are large. Eight lanes hold a subcube's children, and
 * share its 18 products evenly, so no barrier is needed: each takes a finite point's, one of a point with one
 * infinity, and a coefficient of the point with two. */
#include "passes.cuh"
#include "reader.cuh"

constexpr unsigned SUBCUBE_LANES = 8, CORNERS = 4, SUMS = 3, MOST_BLOCK_TILES = 128, RESIDENT_BLOCKS = 2;

/* What to flip in a lane's index. */
enum { OTHER_CHILD = 1, ALONG_FIRST_AXIS = 2, ALONG_SECOND_AXIS = 4, OPPOSITE_CORNER = 6 };

DEVICE unsigned own_corner() { return threadIdx.x / 2 % CORNERS; }

/* Opposite corners go along the same axis. A difference's sign does not matter, as both factors have it. */
DEVICE bool takes_first_axis(unsigned corner) { return corner == 0 || corner == 3; }

DEVICE unsigned point_of(unsigned corner, unsigned sum) {
    const unsigned infinity = 2;
    bool is_first = sum == 2 || (sum == 1 && takes_first_axis(corner));
    bool is_second = sum == 2 || (sum == 1 && !takes_first_axis(corner));
    return (is_first ? infinity : corner % 2) + 3 * (is_second ? infinity : corner / 2);
}

DEVICE fp coefficient_of(ext a, unsigned index) {
    static_assert(EXT_DEGREE <= CORNERS, "each corner takes one coefficient");
    fp padded[CORNERS] = {};
    UNROLL
    for (unsigned i = 0; i < EXT_DEGREE; i++)
        padded[i] = ext_get(a, i);
    return one_of_four(padded, index);
}

struct corner_sums {
    product_sum at_corner, along_edge;
    ext_sum across;

    METHOD void add(fraction weighed, unsigned corner) {
        unsigned edge = takes_first_axis(corner) ? ALONG_FIRST_AXIS : ALONG_SECOND_AXIS;
        ext u = weighed.numerator, q = of_lane_xor(weighed.denominator, OTHER_CHILD);
        at_corner.add(u, q);
        u = ext_sub(u, of_lane_xor(u, edge));
        q = ext_sub(q, of_lane_xor(q, edge));
        along_edge.add(u, q);
        fp opposite = __shfl_xor_sync(~0u, coefficient_of(u, CORNERS - 1 - corner), OPPOSITE_CORNER);
        ext_sum_add_scaled(&across, ext_add(q, of_lane_xor(q, OPPOSITE_CORNER)), EXT_DEGREE,
                           fp_add(coefficient_of(u, corner), opposite));
    }

    METHOD ext reduce(unsigned sum, unsigned corner) const {
        if (sum < 2)
            return (sum == 0 ? at_corner : along_edge).reduce();
        ext power_of_x;
        UNROLL
        for (unsigned i = 0; i < EXT_DEGREE; i++)
            ext_set(&power_of_x, i, i == corner ? FP_ONE : 0);
        return ext_mul(ext_sum_reduce(&across), power_of_x);
    }
};

/* A block adds at most four limbs to a word. */
DEVICE void publish(const layer_sweep *s, const corner_sums &sums, unsigned corner, ext eq) {
    constexpr unsigned WARPS = TILE_CHILDREN / WARP_LANES;
    __shared__ ext of_warps[SUMS * CORNERS][WARPS];
    UNROLL
    for (unsigned sum = 0; sum < SUMS; sum++) {
        ext total = ext_mul(sums.reduce(sum, corner), eq);
        total = ext_add(total, of_lane_xor(total, OTHER_CHILD));
        for (unsigned distance = SUBCUBE_LANES; distance < WARP_LANES; distance *= 2)
            total = ext_add(total, of_lane_xor(total, distance));
        if (lane_index() == 2 * corner)
            of_warps[sum * CORNERS + corner][warp_index()] = total;
    }
    __syncthreads();
    unsigned row = threadIdx.x / WARPS, warp = threadIdx.x % WARPS, limb = warp;
    static_assert(SUMS * CORNERS * WARPS % WARP_LANES == 0);
    if (row >= SUMS * CORNERS)
        return;
    ext total = sum_over_lanes(of_warps[row][warp], WARPS);
    if (limb < ELEMENT_LIMBS)
        atomicAdd(
            (unsigned long long *)&s->sums[point_of(row % CORNERS, row / CORNERS) * ELEMENT_LIMBS + limb],
            one_of_four(total.limbs, limb));
}

/* Without a fold, the next tile is on its way while this one is multiplied. */
template <bool FOLDS, node_layout LAYOUT>
DEVICE void add_tiles(corner_sums *sums, const layer_sweep *s, const tile_run &run,
                      const tile_weights *of_tiles) {
    unsigned corner = own_corner(), tiles = run.count;
    child_reader<FOLDS, LAYOUT> reader(run, threadIdx.x / SUBCUBE_LANES, corner);
    fraction next;
    if (!FOLDS)
        next = reader.read(s);
#pragma unroll 1
    for (unsigned tile = 0; tile < tiles; tile++) {
        fraction node = FOLDS ? reader.read(s) : next;
        if (!FOLDS && tile + 1 < tiles)
            next = reader.read(s);
        sums->add(reader.weigh(node, of_tiles[tile]), corner);
    }
}

template <bool FOLDS>
static __global__ void __launch_bounds__(TILE_CHILDREN, RESIDENT_BLOCKS)
    lanes_kernel(const __grid_constant__ layer_sweep s, const __grid_constant__ job_list<tiled_job> jobs) {
    __shared__ tile_run run;
    __shared__ tile_weights of_tiles[MOST_BLOCK_TILES];
    __shared__ ext of_subcubes[TILE_CHILDREN / SUBCUBE_LANES];
    run.fetch(jobs);
    if (threadIdx.x < run.count)
        of_tiles[threadIdx.x] = run.weights_of(&s, threadIdx.x);
    else if (warp_index() == MOST_BLOCK_TILES / WARP_LANES)
        of_subcubes[lane_index()] = run.eq_of_subcube(&s, lane_index());
    __syncthreads();
    corner_sums sums = {};
    node_layout layout = layout_of(run.tiled.job.from);
    if (layout == OWN_NODES)
        add_tiles<FOLDS, OWN_NODES>(&sums, &s, run, of_tiles);
    else if (layout == OWN_BASE_NUMERATORS)
        add_tiles<FOLDS, OWN_BASE_NUMERATORS>(&sums, &s, run, of_tiles);
    else
        add_tiles<FOLDS, ANY_NODES>(&sums, &s, run, of_tiles);
    publish(&s, sums, own_corner(), of_subcubes[threadIdx.x / SUBCUBE_LANES]);
}

void PER_FIELD(cuda_sum_two_layer_rounds)(backend *self, const layer_sweep *s, const layer_pass *pass) {
    auto kernel = pass->fold_bits > 0 ? lanes_kernel<true> : lanes_kernel<false>;
    launch_tiles(self, {kernel, TILE_CHILDREN, RESIDENT_BLOCKS, MOST_BLOCK_TILES}, s, pass);
}
