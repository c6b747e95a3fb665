/* Three rounds of a layer in one read. Ordinary cores weigh each parent, so that its summand is
 * u0 * q1 + u1 * q0 with u0 = eq * (a * p0 + b * q0) and u1 = eq * a * p1. The tensor cores then sum u at
 * each vertex times q at each vertex, and take a subcube's two children as they would take two subcubes. */
#include "kernels/cuda/sumcheck/bernstein.cuh"
#include "kernels/cuda/sumcheck/byte_sums.cuh"
#include "passes.cuh"
#include "tile.cuh"

constexpr unsigned VERTICES = 1 << TENSOR_LAYER_ROUNDS, SUBCUBES = TILE_CHILDREN / 2 / VERTICES;
constexpr unsigned LANE_CHILDREN = TILE_CHILDREN / WARP_LANES, MOST_BLOCK_TILES = 256, RESIDENT_BLOCKS = 2;

static_assert(VERTICES == LANE_ROWS && MOST_BLOCK_TILES <= BLOCK_WARPS * MOST_WARP_TILES);

/* A warp's tile in shared memory. Base numerators that are the engine's own lie closer together. */
struct landed_tile {
    ext numerators[TILE_CHILDREN], denominators[TILE_CHILDREN];

    /* Each 32 bytes of a column stay together, or they would be fetched twice. Beyond that, the lanes that
     * read at once get different banks. */
    static METHOD unsigned place(bool is_low, unsigned subcube, unsigned vertex, unsigned child) {
        return is_low ? (subcube * VERTICES + (vertex ^ subcube % ROW_LANES)) * 2 + child
                      : (child * VERTICES + vertex) * SUBCUBES + (subcube ^ vertex % 2 * ROW_LANES);
    }

    template <node_layout LAYOUT> METHOD void *numerator(unsigned place) {
        return LAYOUT == OWN_BASE_NUMERATORS ? (void *)((fp *)numerators + place) : numerators + place;
    }
};

/* Where a tile's first child lies. */
struct tile_source {
    const char *numerators, *denominators;
    uint64_t first_subcube;
    bool is_whole;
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

DEVICE tile_source source_of(const tile_run &run, unsigned tile) {
    const layer_job &job = run.tiled.job;
    tile_place at = run.place_of(tile);
    uint64_t first = (at.tile << run.tiled.subcube_bits) - run.tiled.lead, last = first + SUBCUBES - 1;
    uint64_t parent = vertex_row(&job.look, first, 0);
    column p = column_of_run(&run.views[0].nodes.numerators, at.index),
           q = column_of_run(&run.views[0].nodes.denominators, at.index);
    return {p.data + parent * p.stride, q.data + parent * q.stride, first,
            first < last && last < job.look.subcubes &&
                vertex_row(&job.look, last, VERTICES - 1) < run.views[1].fold.rows};
}

/* Starts to copy a value; the words of a base one that are not copied are zero. */
template <node_layout LAYOUT>
DEVICE void request_value(void *to, const column &source, const char *from, bool is_numerator) {
    if (LAYOUT == OWN_BASE_NUMERATORS && is_numerator) {
        UNROLL
        for (unsigned limb = 0; limb < BASE_LIMBS; limb++)
            start_copy<LIMB_BYTES>((uint32_t *)to + limb, from + limb * LIMB_BYTES, true);
    } else if (LAYOUT != ANY_NODES || (source.is_ext && source.is_aligned)) {
        start_copy<sizeof(ext)>(to, from, true);
    } else {
#pragma unroll 1
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            start_copy<LIMB_BYTES>((uint32_t *)to + limb, from + limb * LIMB_BYTES,
                                   source.is_ext || limb < BASE_LIMBS);
    }
}

/* Adjacent lanes copy adjacent rows: in low order a lane takes one child of every second subcube, and in high
 * order one child of all of a subcube's parents. */
template <node_layout LAYOUT, bool IS_LOW>
DEVICE void request_tile(landed_tile *to, const tile_run &run, const tile_source &from) {
    const layer_job &job = run.tiled.job;
    const column &p = job.from.numerators.first, &q = job.from.denominators.first;
    unsigned lane = lane_index(), child = IS_LOW ? lane % 2 : lane / SUBCUBES;
    unsigned subcube = IS_LOW ? lane / (2 * VERTICES) : lane % SUBCUBES,
             vertex = IS_LOW ? lane / 2 % VERTICES : 0;
    uint64_t row = IS_LOW ? lane : vertex_row(&job.children, subcube, child),
             apart = IS_LOW ? WARP_LANES : job.look.vertex_step * job.children.subcube_step;
    const char *numerator = from.numerators + row * p.stride,
               *denominator = from.denominators + row * q.stride;
    uint64_t p_apart = apart * p.stride, q_apart = apart * q.stride;
    auto request = [&](bool is_real) {
        unsigned place = landed_tile::place(IS_LOW, subcube, vertex, child);
        if (is_real) {
            request_value<LAYOUT>(to->numerator<LAYOUT>(place), p, numerator, true);
            request_value<LAYOUT>(&to->denominators[place], q, denominator, false);
        } else {
            memset(to->numerator<LAYOUT>(place), 0, LAYOUT == OWN_BASE_NUMERATORS ? sizeof(fp) : sizeof(ext));
            to->denominators[place] = ext_from_base(q.is_canonical ? 1 : FP_ONE);
        }
        (IS_LOW ? subcube : vertex) += IS_LOW ? 2 : 1;
        numerator += p_apart;
        denominator += q_apart;
    };
    if (LAYOUT != ANY_NODES && from.is_whole) {
        UNROLL
        for (unsigned turn = 0; turn < LANE_CHILDREN; turn++)
            request(true);
        return;
    }
#pragma unroll 1
    for (unsigned turn = 0; turn < LANE_CHILDREN; turn++)
        request(from.first_subcube + subcube < job.look.subcubes &&
                vertex_row(&job.look, from.first_subcube + subcube, vertex) < run.views[child].fold.rows);
}

/* Lane 2i + 1 has subcube i's factor for b/2, and the lane before it that for a. They also bring u to the
 * internal form. */
DEVICE ext lane_weight(const layer_sweep *s, const tile_run &run) {
    const fraction_columns &nodes = run.tiled.job.from;
    ext eq = run.eq_of_subcube(s, lane_index() / 2);
    return lane_index() % 2 ? column_convert(&nodes.denominators.first, ext_add(eq, eq), true)
                            : column_convert(&nodes.numerators.first, eq, true);
}

/* The place of a lane's child number `turn`. */
DEVICE unsigned own_place(bool is_low, unsigned turn) {
    return landed_tile::place(is_low, turn / 2 * ROW_LANES + lane_in_row(), lane_row(), turn % 2);
}

template <node_layout LAYOUT, bool IS_LOW>
DEVICE void weigh_tile(vertex_part *weighed, landed_tile *from, const tile_weights *of_subcubes) {
    constexpr bool IS_BASE = LAYOUT == OWN_BASE_NUMERATORS;
    UNROLL
    for (unsigned turn = 0; turn < LANE_CHILDREN; turn++) {
        const tile_weights &weights = of_subcubes[turn / 2 * ROW_LANES + lane_in_row()];
        const void *numerator = from->numerator<LAYOUT>(own_place(IS_LOW, turn));
        ext_sum sum = ext_sum_zero();
        ext_sum_add_terms(&sum, IS_BASE ? ext_from_base(*(const fp *)numerator) : *(const ext *)numerator,
                          IS_BASE ? 1 : EXT_DEGREE, &weights.of_numerator);
        if (turn % 2 == 0)
            ext_sum_add_terms(&sum, from->denominators[own_place(IS_LOW, turn)], EXT_DEGREE,
                              &weights.of_denominator);
        weighed->set(turn, ext_sum_reduce(&sum));
    }
}

using vertex_sums = byte_sums<vertex_part, vertex_part>;

struct block_tiles {
    tile_run run;
    tile_source sources[MOST_BLOCK_TILES];
    fraction weights[MOST_BLOCK_TILES];
};

/* The next tile is on its way while this one is multiplied. */
template <node_layout LAYOUT, bool IS_LOW>
DEVICE void add_tiles(vertex_sums *sums, warp_memory *own, const block_tiles &tiles) {
#pragma unroll 1
    for (unsigned next = warp_index(), turn = 0; next < tiles.run.count + BLOCK_WARPS;
         next += BLOCK_WARPS, turn++) {
        __syncwarp();
        if (next < tiles.run.count)
            request_tile<LAYOUT, IS_LOW>(&own->tiles[turn % 2], tiles.run, tiles.sources[next]);
        if (turn > 0) {
            const fraction &weights = tiles.weights[next - BLOCK_WARPS];
            tile_weights &to = own->of_subcubes[lane_index() / 2];
            (lane_index() % 2 ? to.of_denominator : to.of_numerator) = ext_prepare(ext_mul(
                lane_index() % 2 ? weights.denominator : weights.numerator, own->lane_weights[lane_index()]));
        }
        await_earlier_copies();
        if (turn == 0)
            continue;
        landed_tile *landed = &own->tiles[(turn - 1) % 2];
        vertex_part weighed, others;
        weigh_tile<LAYOUT, IS_LOW>(&weighed, landed, own->of_subcubes);
        __syncwarp(); /* or the compiler keeps more values than there are registers */
        UNROLL
        for (unsigned i = 0; i < LANE_CHILDREN; i++)
            others.set(i, landed->denominators[own_place(IS_LOW, i ^ 1)]);
        sums->add_tile(weighed, others);
    }
}

template <bool IS_LOW>
static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    tensor_layer_kernel(const __grid_constant__ layer_sweep s,
                        const __grid_constant__ job_list<tiled_job> jobs) {
    extern __shared__ warp_memory of_warps[];
    __shared__ block_tiles tiles;
    __shared__ bernstein_sums<TENSOR_LAYER_ROUNDS> totals;
    tiles.run.fetch(jobs);
    for (unsigned tile = threadIdx.x; tile < tiles.run.count; tile += BLOCK_THREADS) {
        tiles.sources[tile] = source_of(tiles.run, tile);
        tiles.weights[tile] = tiles.run.weighed_eq(&s, tile);
    }
    warp_memory *own = &of_warps[warp_index()];
    own->lane_weights[lane_index()] = lane_weight(&s, tiles.run);
    totals.start();
    await_last_kernel();
    vertex_sums sums = {};
    const fraction_columns &nodes = tiles.run.tiled.job.from;
    if (layout_of(nodes) == OWN_NODES)
        add_tiles<OWN_NODES, IS_LOW>(&sums, own, tiles);
    else if (layout_of(nodes) == OWN_BASE_NUMERATORS)
        add_tiles<OWN_BASE_NUMERATORS, IS_LOW>(&sums, own, tiles);
    else
        add_tiles<ANY_NODES, IS_LOW>(&sums, own, tiles);
    sums.hand_over(&totals);
    totals.publish(s.sums, column{}, nodes.denominators.first, true);
}

/* A block adds one limb to a word. */
void PER_FIELD(cuda_sum_layer_on_tensor_cores)(backend *self, const layer_sweep *s, const layer_pass *pass) {
    constexpr size_t SHARED_BYTES = BLOCK_WARPS * sizeof(warp_memory);
    auto kernel = pass->jobs->is_high ? tensor_layer_kernel<false> : tensor_layer_kernel<true>;
    cuda_enter(self);
    cuda_check(self, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED_BYTES),
               "to size a kernel");
    launch_tiles(self, {kernel, BLOCK_THREADS, RESIDENT_BLOCKS, MOST_BLOCK_TILES, true, SHARED_BYTES}, s,
                 pass);
}
