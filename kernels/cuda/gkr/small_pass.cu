/* The passes over a layer of fractions that are mostly waiting, and take up to four rounds. A tile takes two
 * steps: a thread folds and weighs a child's numerator or denominator, and then a thread a subcube and point
 * multiplies. */
#include "passes.cuh"
#include "tile.cuh"

constexpr unsigned MOST_BLOCK_TILES = WARP_LANES, FOLD_BATCH = 8, FEWEST_PARENT_BITS = 3, MOST_THREADS = 672;

/* The threads of a tile: four a parent read, and those after them find eq. Then they all take a point. */
struct tile_threads {
    unsigned subcubes, readers, points;

    __host__ __device__ constexpr tile_threads(unsigned subcube_bits, unsigned rounds)
        : subcubes(1u << subcube_bits), readers(4 * subcubes << rounds), points(rounds == 1   ? 3
                                                                                : rounds == 2 ? 9
                                                                                : rounds == 3 ? 27
                                                                                              : 81) {}

    constexpr unsigned count() const {
        unsigned first = readers + MOST_BLOCK_TILES + subcubes, second = points * subcubes;
        return ((first > second ? first : second) + WARP_LANES - 1) / WARP_LANES * WARP_LANES;
    }
};

static_assert(tile_threads(TILE_PARENT_BITS - MAX_LAYER_ROUNDS, MAX_LAYER_ROUNDS).count() == MOST_THREADS);

/* A row for each corner and child, with a value for each subcube, and one more against bank conflicts. */
struct stage {
    ext weighed[TILE_CHILDREN + (2 << MAX_LAYER_ROUNDS)],
        denominators[TILE_CHILDREN + (2 << MAX_LAYER_ROUNDS)];
};

struct value_reader {
    const tile_run &run;
    const unsigned child = threadIdx.x % 2;
    const bool is_denominator = threadIdx.x / 2 % 2;
    const unsigned corner = threadIdx.x / 4 & ((1u << run.tiled.job.look.bits) - 1);
    const unsigned subcube_in_tile = threadIdx.x / 4 >> run.tiled.job.look.bits;

    /* Words need no check: building the tree has seen them all. */
    METHOD ext fold(const layer_sweep *s, const column &source, uint64_t parent, bool is_real) const {
        const subcube_split &split = run.views[child].fold;
        uint64_t row = vertex_row(&split, parent, 0);
        fp padding = !is_denominator ? 0 : source.is_canonical ? 1 : FP_ONE;
        unsigned vertices = 1u << split.bits, real = is_real ? vertices : 0;
        while (real > 0 && row + (real - 1) * split.vertex_step >= split.rows)
            real--;
        ext_sum sum = ext_sum_zero();
#pragma unroll 1
        for (unsigned first = 0; first < vertices; first += FOLD_BATCH) {
            ext stored[FOLD_BATCH];
            column from = source;
            from.data += (row + first * split.vertex_step) * source.stride;
            load_vertices<FOLD_BATCH>(stored, from, split.vertex_step * source.stride,
                                      real - min(real, first), padding);
            if (vertices == 1)
                return stored[0];
            UNROLL
            for (unsigned i = 0; i < FOLD_BATCH; i++)
                if (i < vertices)
                    ext_sum_add_terms(&sum, stored[i], EXT_DEGREE, &s->weights[first + i]);
        }
        return ext_sum_reduce(&sum);
    }

    /* A fold is kept. */
    METHOD ext read(const layer_sweep *s, unsigned tile) const {
        const layer_job &job = run.tiled.job;
        const fraction_columns &nodes = run.views[child].nodes;
        tile_place at = run.place_of(tile);
        uint64_t subcube = (at.tile << run.tiled.subcube_bits) + subcube_in_tile - run.tiled.lead;
        uint64_t parent = vertex_row(&job.look, subcube, corner);
        bool is_real = subcube < job.look.subcubes && parent < job.look.rows;
        column source = column_of_run(is_denominator ? &nodes.denominators : &nodes.numerators, at.index);
        ext value = column_convert(&source, fold(s, source, parent, is_real), true);
        if (job.fold.bits > 0 && is_real)
            stored_numerators(job.to, at.index)[is_denominator * job.to.rows + 2 * parent + child] = value;
        return value;
    }

    /* The whole warp calls this. It gives u of layer_job, times the tile's eq, in the numerator's place. */
    METHOD void put(stage *to, ext value, const tile_weights &weights) const {
        ext_sum sum = ext_sum_zero();
        ext_sum_add_terms(&sum, value, EXT_DEGREE,
                          is_denominator ? &weights.of_denominator : &weights.of_numerator);
        ext own = ext_sum_reduce(&sum), weighed = ext_add(own, of_lane_xor(own, 2));
        unsigned place = (2 * corner + child) * ((1u << run.tiled.subcube_bits) + 1) + subcube_in_tile;
        (is_denominator ? to->denominators : to->weighed)[place] = is_denominator ? value : weighed;
    }
};

/* A point's value is an alternating sum of corners: those that have its axes at 1, and any of those at
 * infinity. The sign of the whole does not matter, as it is the same in both factors. */
struct grid_point {
    unsigned ones = 0, infinities = 0;

    METHOD grid_point(unsigned point) {
        for (unsigned bit = 1; point > 0; bit *= 2, point /= 3) {
            ones |= point % 3 == 1 ? bit : 0;
            infinities |= point % 3 == 2 ? bit : 0;
        }
    }

    METHOD void add_subcube(product_sum *sum, const stage &from, unsigned subcube, unsigned pitch) const {
        ext u[2] = {}, q[2] = {};
        unsigned axes = infinities;
#pragma unroll 1
        do {
            auto add = [&](ext &total, ext more) {
                total = __popc(axes) % 2 ? ext_sub(total, more) : ext_add(total, more);
            };
            UNROLL
            for (unsigned child = 0; child < 2; child++) {
                unsigned place = (2 * (ones | axes) + child) * pitch + subcube;
                add(u[child], from.weighed[place]);
                add(q[child], from.denominators[place]);
            }
            axes = (axes - 1) & infinities;
        } while (axes != infinities);
        sum->add(u[0], q[1]);
        sum->add(u[1], q[0]);
    }
};

/* A block adds at most two limbs to a word. */
static __global__ void __launch_bounds__(MOST_THREADS, 1)
    small_kernel(const __grid_constant__ layer_sweep s, const __grid_constant__ job_list<tiled_job> jobs) {
    __shared__ tile_run run;
    __shared__ stage stages[2];
    __shared__ tile_weights of_tiles[MOST_BLOCK_TILES];
    __shared__ ext of_subcubes[TILE_CHILDREN / 4];
    run.fetch(jobs);
    tile_threads threads(run.tiled.subcube_bits, run.tiled.job.look.bits);
    unsigned subcubes = threads.subcubes, spare = threadIdx.x - threads.readers;
    if (spare < run.count)
        of_tiles[spare] = run.weights_of(&s, spare);
    if (spare - MOST_BLOCK_TILES < subcubes)
        of_subcubes[spare - MOST_BLOCK_TILES] = run.eq_of_subcube(&s, spare - MOST_BLOCK_TILES);

    value_reader reader = {run};
    unsigned point = threadIdx.x >> run.tiled.subcube_bits, subcube = threadIdx.x & (subcubes - 1);
    bool has_point = point < threads.points;
    grid_point corners(has_point ? point : 0);
    product_sum sum = {};
#pragma unroll 1
    for (unsigned tile = 0; tile <= run.count; tile++) {
        bool reads = threadIdx.x < threads.readers && tile < run.count;
        ext value = reads ? reader.read(&s, tile) : element_zero();
        __syncthreads();
        if (reads)
            reader.put(&stages[tile % 2], value, of_tiles[tile]);
        if (tile > 0 && has_point)
            corners.add_subcube(&sum, stages[(tile - 1) % 2], subcube, subcubes + 1);
    }

    /* Adjacent threads add to adjacent words, which makes fewer requests. */
    __shared__ ext totals[2 * MAX_LAYER_POINTS];
    unsigned lanes = min_u32(subcubes, WARP_LANES), parts = subcubes / lanes;
    if (__any_sync(~0u, has_point)) {
        ext total = sum_over_lanes(ext_mul(sum.reduce(), of_subcubes[subcube]), lanes);
        if (has_point && (subcube & (lanes - 1)) == 0)
            totals[subcube / lanes * threads.points + point] = total;
    }
    __syncthreads();
    for (unsigned word = threadIdx.x; word < threads.points * ELEMENT_LIMBS; word += blockDim.x)
        for (unsigned part = 0; part < parts; part++)
            add_to_word(&s.sums[word],
                        totals[part * threads.points + word / ELEMENT_LIMBS].limbs[word % ELEMENT_LIMBS]);
}

/* Tiles are as small as leaves a multiprocessor for each. */
void PER_FIELD(cuda_sum_small_layer)(backend *self, const layer_sweep *s, const layer_pass *pass) {
    unsigned bits = max_u64(pass->rounds, FEWEST_PARENT_BITS);
    while (bits < TILE_PARENT_BITS && tiles_of(pass, bits) > (uint64_t)self->multiprocessors)
        bits++;
    launch_tiles(self,
                 {small_kernel, tile_threads(bits - pass->rounds, pass->rounds).count(), 1, MOST_BLOCK_TILES,
                  false, 0, bits},
                 s, pass);
}
