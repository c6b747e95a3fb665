#include "tiling.h"

#include "kernels/cpu/runtime/lanes.h"

/* A task adds one limb to each sum. A pass of more than 2^32 subcubes has at least 2^8 in a tile, so 2^40
 * rows make at most 2^31 tiles. Products are too cheap for smaller tiles in any pass. */
enum { SAFE_TILE_SUBCUBES = 1 << 8, SAFE_VARIABLES = 32, MAX_TILE_SUBCUBES = 1 << 11 };

/* What a tile writes should stay in the second-level cache. */
enum { TILE_BYTES = 256 << 10 };

_Static_assert((int)MAX_TILE_SUBCUBES <= MAX_SIMD_SUBCUBES, "a tile is summed in one call");

static uint64_t column_work(const table_pass *pass) {
    uint64_t columns = tiling_columns(pass);
    return pass->kind == PASS_SAMPLES ? 2 * columns * pass->samples.points
                                      : columns << (pass->fold.bits + pass->look.bits);
}

static uint64_t claim_work(const table_pass *pass) {
    uint64_t work = 0, words = is_unfolded(pass) && !pass->out ? 1 : 4;
    for (size_t i = 0; i < pass->claim_count; i++) {
        const bytecode *code = &pass->claims[i].code;
        work += is_product(code) ? (uint64_t)code->factor_count * grid_points(code->degree, pass->look.bits)
                                 : words * code->length * summed_points(pass, &pass->claims[i]);
    }
    return work;
}

/* Only the subcubes that some claim wants. */
static tiling whole_pass(const table_pass *pass) {
    tiling whole = {.first = pass->kind == PASS_OUTPUTS ? pass->look.subcubes : 0,
                    .end = pass->kind == PASS_OUTPUTS ? 0 : pass->look.subcubes};
    for (size_t i = 0; pass->kind == PASS_OUTPUTS && i < pass->claim_count; i++) {
        whole.first = min_u64(whole.first, first_subcube_of(pass, &pass->claims[i]));
        whole.end = max_u64(whole.end, end_subcube_of(pass, &pass->claims[i]));
    }
    whole.first = min_u64(whole.first, whole.end);
    return whole;
}

/* A strip costs the same however few of its lanes are used. */
uint64_t tiling_work(const table_pass *pass) {
    tiling whole = whole_pass(pass);
    return round_up(whole.end - whole.first, MOST_LANES) * (column_work(pass) + claim_work(pass));
}

tiling tiling_of(const table_pass *pass, uint64_t task_work, bool shares_columns) {
    tiling cut = whole_pass(pass);
    uint64_t of_columns = column_work(pass), of_claims = claim_work(pass), size = MAX_TILE_SUBCUBES;
    uint64_t bytes = pass->kind == PASS_SAMPLES ? sample_subcube_bytes(&pass->samples)
                                                : tiling_columns(pass) * sizeof(element) << pass->look.bits;
    uint64_t fewest =
        has_program(pass) && pass->rest_variables <= SAFE_VARIABLES ? MOST_LANES : SAFE_TILE_SUBCUBES;
    while (size > fewest && (size * bytes > TILE_BYTES || size * (of_columns + of_claims) > task_work))
        size /= 2;
    cut.tile_subcubes = size;
    cut.tiles = divide_up(cut.end - cut.first, size);
    size = min_u64(size, round_up(cut.end - cut.first, MOST_LANES));
    cut.claim_parts = 1;
    if (shares_columns || size * (of_columns + of_claims) / 2 > task_work) {
        cut.column_parts = min_u64(tiling_columns(pass), divide_up(size * of_columns, task_work));
        cut.claim_parts = divide_up(size * of_claims, task_work);
    }
    return cut;
}
