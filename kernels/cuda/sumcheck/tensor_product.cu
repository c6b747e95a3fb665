/* Three to five rounds of f * g in one read. Those rounds need only the sums, over all subcubes, of f at one
 * vertex times g at another, and the tensor cores form them byte by byte. */
#include "bernstein.cuh"
#include "byte_sums.cuh"
#include "products.cuh"

template <unsigned F_LIMBS, unsigned G_LIMBS, unsigned ROUNDS, bool IS_LOW>
static __global__ void __launch_bounds__(BLOCK_THREADS, 2)
    tensor_product_kernel(const __grid_constant__ table_pass pass, const __grid_constant__ claim_pass claim,
                          const __grid_constant__ tiling plan) {
    using f_landing = landing<F_LIMBS, ROUNDS, IS_LOW>;
    using g_landing = landing<G_LIMBS, ROUNDS, IS_LOW>;
    __shared__ f_landing f_landings[BLOCK_WARPS];
    __shared__ g_landing g_landings[BLOCK_WARPS];
    __shared__ bernstein_sums<ROUNDS> totals;
    __shared__ column f_source, g_source; /* here, as no register is to spare */
    if (threadIdx.x < 2)
        (threadIdx.x ? f_source : g_source) = column_at(&pass.columns, claim.code.factors[threadIdx.x]);
    totals.start();

    /* Row r of lanes holds slice r of f and of g. */
    tile_part<f_landing, LANE_ROWS, F_LIMBS == 1 && !IS_LOW> f;
    tile_part<g_landing, LANE_ROWS, F_LIMBS == 1 && !IS_LOW> g;
    byte_sums<decltype(f), decltype(g)> sums = {};
    fp largest = 0;
    uint64_t tile = grid_warp();
    f_landings[warp_index()].request(f_source, plan, tile);
    g_landings[warp_index()].request(g_source, plan, tile);
    /* The next tile is on its way while this one is multiplied. Beyond the last, it is padding. */
    do {
        tile += grid_warps();
        await_copies();
        f.receive(&f_landings[warp_index()], lane_row(), lane_in_row(), &largest);
        f_landings[warp_index()].request(f_source, plan, tile);
        g.receive(&g_landings[warp_index()], lane_row(), lane_in_row(), &largest);
        g_landings[warp_index()].request(g_source, plan, tile);
        sums.add_tile(f, g);
    } while (tile < plan.tiles);
    await_copies();
    report_words(pass.saw_bad_word, largest);
    sums.hand_over(&totals);
    totals.publish(claim.sum.sums, f_source, g_source, false);
}

typedef void (*tensor_product_entry)(table_pass, claim_pass, tiling);

/* Only a product of base columns takes more than the fewest rounds. */
template <bool IS_LOW> static tensor_product_entry pick(unsigned base_factors, unsigned rounds) {
    constexpr unsigned EXT = ELEMENT_LIMBS, BASE = BASE_LIMBS;
    static const tensor_product_entry kernels[] = {
        tensor_product_kernel<EXT, EXT, 3, IS_LOW>, tensor_product_kernel<EXT, BASE, 3, IS_LOW>,
        tensor_product_kernel<BASE, BASE, 3, IS_LOW>, tensor_product_kernel<BASE, BASE, 4, IS_LOW>,
        tensor_product_kernel<BASE, BASE, TENSOR_BITS(sizeof(fp)), IS_LOW>};
    return kernels[base_factors + rounds - FEWEST_TENSOR_BITS];
}

/* Whole waves of blocks, as few as the sums allow. A block adds one limb to each result word, and 2^40 rows
 * take 2^22 blocks beyond the first wave of each rank. */
void PER_FIELD(cuda_sum_on_tensor_cores)(backend *self, const sweep *s, const claim_pass *claim) {
    tiling plan = tiling_of(s->pass.look);
    auto kernel = (plan.is_low ? pick<true> : pick<false>)(sweep_base_factors(s, claim), plan.split.bits);
    uint64_t blocks = divide_up(plan.tiles, BLOCK_WARPS);
    uint64_t wave = blocks_at_once(self, kernel, blocks);
    launch_grid(self, kernel, wave * divide_up(blocks, wave * MOST_WARP_TILES), BLOCK_THREADS, s->pass,
                *claim, plan);
}
