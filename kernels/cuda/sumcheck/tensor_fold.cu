/* Folding columns on the tensor cores. */
#include "fold_matrix.cuh"
#include "kernels/cuda/runtime/batch.cuh"
#include "products.cuh"

/* Lane i of a row holds slice i. */
template <typename Landing>
using fold_part = tile_part<Landing, ROW_LANES, Landing::LIMBS == 1 && !Landing::IS_LOW>;

template <typename Landing>
DEVICE void fold_landed(ext *out, const column &source, const subcube_split &split, uint64_t tile,
                        const fold_matrix &matrix, Landing *place, fp *largest) {
    using Part = fold_part<Landing>;
    Part part;
    part.receive(place, lane_in_row(), lane_row(), largest);
    UNROLL
    for (unsigned turn = 0; turn < ROW_LANES; turn += 2) {
        uint32_t limbs[2];
        fold_two_subcubes(limbs, part.words[turn], part.words[turn + 1], matrix, source);
        UNROLL
        for (unsigned i = 0; i < 2; i++) {
            uint64_t subcube = tile * TILE_SUBCUBES + Part::subcube_of(lane_row(), turn + i);
            if (subcube < split.subcubes)
                out[subcube].limbs[lane_in_row()] = limbs[i];
        }
    }
}

/* A warp fetches as many bytes of a narrow column as of a wide one: fewer would not hide the latency. */
template <typename Landing> struct tile_batch {
    static constexpr unsigned TILES = TENSOR_SUBCUBE_BYTES / LIMB_BYTES / Landing::SUBCUBE_WORDS;
    Landing places[TILES];

    METHOD void fold(ext *out, const column &source, const tiling &plan, uint64_t batch,
                     const fold_matrix &matrix, fp *largest) {
        uint64_t first = batch * TILES;
        if (first >= plan.tiles)
            return;
#pragma unroll 1
        for (unsigned i = 0; i < TILES; i++)
            places[i].request(source, plan, first + i);
        await_copies();
#pragma unroll 1
        for (unsigned i = 0; i < TILES; i++)
            fold_landed(out, source, plan.split, first + i, matrix, &places[i], largest);
    }
};

struct tiled_fold {
    column_set columns;
    tiling plan;
    ext *out;
    uint64_t out_pitch, warps;
    uint64_t *saw_bad_word;
};

struct fold_weights {
    ext_factor of[1 << TENSOR_BITS(sizeof(fp))];
};

template <unsigned BITS, bool IS_LOW>
static __global__ void __launch_bounds__(BLOCK_THREADS, 6)
    tensor_fold_kernel(const __grid_constant__ fold_weights weights,
                       const __grid_constant__ job_list<tiled_fold> jobs) {
    /* Wider folds are only for tables of base columns. */
    constexpr unsigned WIDEST_LIMBS = BITS == FEWEST_TENSOR_BITS ? (unsigned)ELEMENT_LIMBS : BASE_LIMBS;
    using base_landing = landing<BASE_LIMBS, BITS, IS_LOW>;
    using widest_landing = landing<WIDEST_LIMBS, BITS, IS_LOW>;
    __shared__ fold_matrix for_base, for_widest;

    __shared__ union {
        tile_batch<base_landing> base;
        tile_batch<widest_landing> widest;
    } batches[BLOCK_WARPS];

    __shared__ tiled_fold job;

    uint64_t block = jobs.fetch(&job);
    const tiling &plan = job.plan;
    if (job.columns.list)
        build_matrix<fold_part<base_landing>>(&for_base, weights.of);
    if (WIDEST_LIMBS > BASE_LIMBS)
        build_matrix<fold_part<widest_landing>>(&for_widest, weights.of);
    __syncthreads();
    fp largest = 0;
    uint64_t index = 0, most_batches = plan.tiles; /* of a column */
    for (uint64_t batch = block * BLOCK_WARPS + warp_index();; batch += job.warps) {
        if (batch >= most_batches) {
            index += batch / most_batches;
            batch %= most_batches;
        }
        if (index >= job.columns.count)
            break;
        column source = column_at(&job.columns, index);
        ext *out = job.out + index * job.out_pitch;
        if (WIDEST_LIMBS > BASE_LIMBS && source.is_ext)
            batches[warp_index()].widest.fold(out, source, plan, batch, for_widest, &largest);
        else
            batches[warp_index()].base.fold(out, source, plan, batch, for_base, &largest);
    }
    report_words(job.saw_bad_word, largest);
}

template <bool IS_LOW> static auto pick(unsigned bits) {
    static void (*const kernels[])(fold_weights, job_list<tiled_fold>) = {
        tensor_fold_kernel<3, IS_LOW>, tensor_fold_kernel<4, IS_LOW>,
        tensor_fold_kernel<TENSOR_BITS(sizeof(fp)), IS_LOW>};
    return kernels[bits - FEWEST_TENSOR_BITS];
}

static uint64_t tiles_of(const table_pass *pass) {
    return divide_up(pass->fold.subcubes, TILE_SUBCUBES) * pass->columns.count;
}

static bool folds_alike(const table_pass *a, const table_pass *b) {
    return a->fold.bits == b->fold.bits && (a->fold.subcube_step == 1) == (b->fold.subcube_step == 1) &&
           memcmp(a->weights, b->weights, sizeof(ext) << a->fold.bits) == 0;
}

/* Several tables take their shares of some waves of blocks, which evens out their ends. */
enum { SHARED_WAVES = 4 };

static void launch_alike(backend *self, const table_pass *first, const table_pass *end, uint64_t tiles) {
    auto kernel = (tiling_of(first->fold).is_low ? pick<true> : pick<false>)(first->fold.bits);
    uint64_t waves = tiles == tiles_of(first) ? 1 : SHARED_WAVES;
    uint64_t all_blocks = waves * blocks_at_once(self, kernel, divide_up(tiles, BLOCK_WARPS));
    uint64_t block_tiles = max_u64(divide_up(tiles, all_blocks), BLOCK_WARPS);
    batch<tiled_fold> all = {};
    for (const table_pass *pass = first; pass < end; pass++) {
        uint64_t blocks = pass->folds_on_tensor_cores ? divide_up(tiles_of(pass), block_tiles) : 0;
        if (blocks > 0)
            batch_add(self, &all,
                      {pass->columns, tiling_of(pass->fold), pass->out, pass->out_pitch, blocks * BLOCK_WARPS,
                       pass->saw_bad_word},
                      blocks);
    }
    fold_weights weights;
    prepare_weights(weights.of, first->weights, first->fold.bits);
    launch_grid(self, kernel, all.blocks, BLOCK_THREADS, weights, post_list(self, all));
}

void PER_FIELD(cuda_fold_on_tensor_cores)(backend *self, const table_pass *passes, size_t count) {
    const table_pass *first = NULL, *end = passes + count;
    uint64_t tiles = 0;
    for (const table_pass *pass = passes; pass < end; pass++) {
        if (!pass->folds_on_tensor_cores || tiles_of(pass) == 0)
            continue;
        if (first && !folds_alike(first, pass)) {
            launch_alike(self, first, pass, tiles);
            first = NULL;
        }
        tiles = (first ? tiles : 0) + tiles_of(pass);
        first = first ? first : pass;
    }
    if (first)
        launch_alike(self, first, end, tiles);
}
