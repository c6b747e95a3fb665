/* A layer's first three rounds in one read. Ordinary cores weigh each parent, so that its summand is
 * u0 * q1 + u1 * q0 with u0 = eq * (a * p0 + b * q0) and u1 = eq * a * p1. The tensor cores then sum u at
 * each vertex times q at each vertex, and take a subcube's two children as they would take two subcubes. */
#include "kernels/cuda/sumcheck/bernstein.cuh"
#include "kernels/cuda/sumcheck/byte_sums.cuh"
#include "sums.cuh"
#include "tile.cuh"

constexpr unsigned VERTICES = 1 << TENSOR_LAYER_ROUNDS, SUBCUBES = TILE_CHILDREN / 2 / VERTICES;
constexpr unsigned LANE_CHILDREN = TILE_CHILDREN / WARP_LANES, MOST_BLOCK_TILES = 256, RESIDENT_BLOCKS = 2;

static_assert(VERTICES == LANE_ROWS && MOST_BLOCK_TILES <= BLOCK_WARPS * MOST_WARP_TILES);

/* A warp's tile in shared memory. */
struct landed_tile {
    ext numerators[TILE_CHILDREN], denominators[TILE_CHILDREN];

    /* Eight adjacent lanes get different banks, when they read and when they copy in either order. */
    static METHOD unsigned place(unsigned subcube, unsigned vertex, unsigned child) {
        return (child * SUBCUBES + subcube) * VERTICES +
               (vertex + 2 * subcube + subcube / 4 + 4 * child) % VERTICES;
    }
};

struct warp_memory {
    landed_tile tiles[2];
    tile_weights of_subcubes[SUBCUBES];
    ext lane_weights[WARP_LANES]; /* here, as no register is to spare */
};

/* What a lane hands to the tensor cores: its row's vertex, of both children of four subcubes. */
struct vertex_part {
    static constexpr unsigned LIMBS = ELEMENT_LIMBS, WORDS = ELEMENT_LIMBS;
    uint32_t words[LANE_CHILDREN][WORDS];

    static constexpr __device__ unsigned vertex_of(unsigned slice, unsigned) { return slice; }

    METHOD void set(unsigned turn, ext value) { memcpy(words[turn], value.limbs, sizeof value); }
};

/* Starts to copy a value; the words of a base one that are not copied are zero. */
template <node_layout LAYOUT>
DEVICE void request_value(ext *to, const column &source, const char *from, bool is_numerator) {
    if (LAYOUT == OWN_BASE_NUMERATORS && is_numerator) {
        UNROLL
        for (unsigned limb = 0; limb < BASE_LIMBS; limb++)
            start_copy<LIMB_BYTES>(&to->limbs[limb], from + limb * LIMB_BYTES, true);
    } else if (LAYOUT != ANY_NODES || (source.is_ext && source.is_aligned)) {
        start_copy<sizeof(ext)>(to, from, true);
    } else {
#pragma unroll 1
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            start_copy<LIMB_BYTES>(&to->limbs[limb], from + limb * LIMB_BYTES,
                                   source.is_ext || limb < BASE_LIMBS);
    }
}

/* Adjacent lanes copy adjacent rows: in low order a lane takes one child of every second subcube, and in high
 * order one child of all of a subcube's parents. */
template <node_layout LAYOUT> DEVICE void request_tile(landed_tile *to, const tile_run &run, unsigned tile) {
    const layer_job &job = run.tiled.job;
    const bool is_low = job.look.subcube_step != 1;
    unsigned lane = lane_index(), child = is_low ? lane % 2 : lane / SUBCUBES;
    unsigned subcube = is_low ? lane / (2 * VERTICES) : lane % SUBCUBES,
             vertex = is_low ? lane / 2 % VERTICES : 0;
    const child_columns &view = run.views[child];
    tile_place at = run.place_of(tile);
    uint64_t first_subcube = (at.tile << run.tiled.subcube_bits) - run.tiled.lead;
    uint64_t parent = vertex_row(&job.look, first_subcube + subcube, vertex);
    uint64_t apart = is_low ? 2 * VERTICES : job.look.vertex_step;
    column p = column_of_run(&view.nodes.numerators, at.index),
           q = column_of_run(&view.nodes.denominators, at.index);
    const char *numerator = p.data + parent * p.stride, *denominator = q.data + parent * q.stride;
    uint64_t p_apart = apart * p.stride, q_apart = apart * q.stride;
    UNROLL
    for (unsigned turn = 0; turn < LANE_CHILDREN; turn++) {
        unsigned place = landed_tile::place(subcube, vertex, child);
        if (first_subcube + subcube < job.look.subcubes && parent < view.fold.rows) {
            request_value<LAYOUT>(&to->numerators[place], p, numerator, true);
            request_value<LAYOUT>(&to->denominators[place], q, denominator, false);
        } else {
            to->numerators[place] = element_zero();
            to->denominators[place] = ext_from_base(q.is_canonical ? 1 : FP_ONE);
        }
        (is_low ? subcube : vertex) += is_low ? 2 : 1;
        parent += apart;
        numerator += p_apart;
        denominator += q_apart;
    }
}

/* Lane 2i + 1 has subcube i's factor for b/2, and the lane before it that for a. They also bring u to the
 * internal form. */
DEVICE ext lane_weight(const layer_sweep *s, const tile_run &run) {
    const fraction_columns &nodes = run.tiled.job.from;
    ext eq = run.eq_of_subcube(s, lane_index() / 2);
    return lane_index() % 2 ? column_convert(&nodes.denominators.first, ext_add(eq, eq), true)
                            : column_convert(&nodes.numerators.first, eq, true);
}

template <node_layout LAYOUT>
DEVICE void weigh_tile(vertex_part *weighed, const landed_tile &from, const tile_weights *of_subcubes) {
    constexpr int NUMERATOR_WORDS = LAYOUT == OWN_BASE_NUMERATORS ? 1 : EXT_DEGREE;
    UNROLL
    for (unsigned turn = 0; turn < LANE_CHILDREN; turn++) {
        unsigned subcube = turn / 2 * ROW_LANES + lane_in_row(),
                 place = landed_tile::place(subcube, lane_row(), turn % 2);
        ext_sum sum = ext_sum_zero();
        ext_sum_add_terms(&sum, from.numerators[place], NUMERATOR_WORDS, &of_subcubes[subcube].of_numerator);
        if (turn % 2 == 0)
            ext_sum_add_terms(&sum, from.denominators[place], EXT_DEGREE,
                              &of_subcubes[subcube].of_denominator);
        weighed->set(turn, ext_sum_reduce(&sum));
    }
}

using vertex_sums = byte_sums<vertex_part, vertex_part>;

/* The next tile is on its way while this one is multiplied. */
template <node_layout LAYOUT>
DEVICE void add_tiles(vertex_sums *sums, warp_memory *own, const tile_run &run, const fraction *of_tiles) {
#pragma unroll 1
    for (unsigned next = warp_index(), turn = 0; next < run.count + BLOCK_WARPS;
         next += BLOCK_WARPS, turn++) {
        __syncwarp();
        if (next < run.count)
            request_tile<LAYOUT>(&own->tiles[turn % 2], run, next);
        if (turn > 0) {
            const fraction &weights = of_tiles[next - BLOCK_WARPS];
            tile_weights &to = own->of_subcubes[lane_index() / 2];
            (lane_index() % 2 ? to.of_denominator : to.of_numerator) = ext_prepare(ext_mul(
                lane_index() % 2 ? weights.denominator : weights.numerator, own->lane_weights[lane_index()]));
        }
        await_earlier_copies();
        if (turn == 0)
            continue;
        const landed_tile &landed = own->tiles[(turn - 1) % 2];
        vertex_part weighed, others;
        weigh_tile<LAYOUT>(&weighed, landed, own->of_subcubes);
        __syncwarp(); /* or the compiler keeps more values than there are registers */
        UNROLL
        for (unsigned i = 0; i < LANE_CHILDREN; i++)
            others.set(i, landed.denominators[landed_tile::place(i / 2 * ROW_LANES + lane_in_row(),
                                                                 lane_row(), 1 - i % 2)]);
        sums->add_tile(weighed, others);
    }
}

static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    tensor_layer_kernel(const __grid_constant__ layer_sweep s,
                        const __grid_constant__ job_list<tiled_job> jobs) {
    extern __shared__ warp_memory of_warps[];
    __shared__ tile_run run;
    __shared__ fraction of_tiles[MOST_BLOCK_TILES];
    __shared__ bernstein_sums<TENSOR_LAYER_ROUNDS> totals;
    run.fetch(jobs);
    for (unsigned tile = threadIdx.x; tile < run.count; tile += BLOCK_THREADS)
        of_tiles[tile] = run.weighed_eq(&s, tile);
    of_warps[warp_index()].lane_weights[lane_index()] = lane_weight(&s, run);
    totals.start();
    vertex_sums sums = {};
    node_layout layout = layout_of(run.tiled.job.from);
    if (layout == OWN_NODES)
        add_tiles<OWN_NODES>(&sums, &of_warps[warp_index()], run, of_tiles);
    else if (layout == OWN_BASE_NUMERATORS)
        add_tiles<OWN_BASE_NUMERATORS>(&sums, &of_warps[warp_index()], run, of_tiles);
    else
        add_tiles<ANY_NODES>(&sums, &of_warps[warp_index()], run, of_tiles);
    sums.hand_over(&totals);
    totals.publish(s.sums, column{}, run.tiled.job.from.denominators.first, true);
}

/* A block adds one limb to a word. */
void PER_FIELD(cuda_sum_layer_on_tensor_cores)(backend *self, const layer_sweep *s, const layer_pass *pass) {
    constexpr size_t SHARED_BYTES = BLOCK_WARPS * sizeof(warp_memory);
    cuda_enter(self);
    cuda_check(
        self,
        cudaFuncSetAttribute(tensor_layer_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED_BYTES),
        "to size a kernel");
    launch_tiles(self, {tensor_layer_kernel, BLOCK_THREADS, RESIDENT_BLOCKS, MOST_BLOCK_TILES, SHARED_BYTES},
                 s, pass);
}
