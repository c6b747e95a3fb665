/* A pass on the CPU. Each thread folds a tile of groups, and sums every claim while the tile is in cache. */
#include "field_kernels.h"
#include "kernels/sweep/infinity.h"
#include "kernels/sweep/interpret.h"
#include "simd/kernels.h"

#include <omp.h>

/* A tile adds one limb to each sum. With at least 2^8 groups of two rows in each, 2^40 rows make 2^31 tiles.
 * The largest tile's fold of a few columns still fits the second-level cache. */
enum { MIN_TILE_GROUPS = 1 << 8, MAX_TILE_GROUPS = 1 << 11 };

_Static_assert((int)MAX_TILE_GROUPS <= MAX_SIMD_GROUPS, "a tile is summed in one call");

/* In words read and products summed: some tens of microseconds, which pay for waking the other threads. */
enum { WORK_FOR_ALL_THREADS = 1 << 16, INTERPRETER_SLOWDOWN = 16 };

static const simd_kernels *const kernels_of_set[INSTRUCTION_SET_COUNT] = {
    [SET_PORTABLE] = &PER_FIELD(simd_kernels_portable),
#ifdef __x86_64__
    [SET_AVX2] = &PER_FIELD(simd_kernels_avx2),
    [SET_AVX512] = &PER_FIELD(simd_kernels_avx512),
#endif
};

typedef struct tiled_pass {
    const simd_kernels *simd;
    sweep first, later; /* before and after a kept fold */
    uint64_t thread_elements;
} tiled_pass;

typedef struct tile {
    uint64_t first, end;
    int thread;
} tile;

static void publish(uint64_t *sums, const ext *grid, unsigned points) {
    for (unsigned point = 0; point < points; point++)
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            __atomic_fetch_add(sums++, grid[point].limbs[limb], __ATOMIC_RELAXED);
}

/* A tile's folded rows are one range if the members of a group are adjacent, and else a range a member. */
static void keep_fold(const tiled_pass *job, tile part) {
    const grouping *look = &job->first.pass.look;
    unsigned ranges = look->group_step == 1 ? 1u << look->bits : 1;
    for (unsigned i = 0; i < ranges; i++)
        job->simd->keep_fold(&job->first, grouping_row(look, part.first, i),
                             min_u64(look->rows, grouping_row(look, part.end, i)));
}

static void sum_product(const tiled_pass *job, const claim_pass *claim, tile part) {
    unsigned degree = claim->code.factor_count, rounds = job->later.pass.look.bits;
    ext grid[MAX_PRODUCT_POINTS];
    job->simd->sum_product(grid, &job->later, claim, part.first, part.end);
    grid_from_infinity(grid, degree, rounds);
    publish(claim->sums, grid, grid_points(degree, rounds));
}

static void sum_interpreted(const tiled_pass *job, const claim_pass *claim, tile part) {
    const table_pass *pass = &job->later.pass;
    unsigned rounds = pass->look.bits, points = grid_points(claim->code.degree, rounds);
    point_weights weights[MAX_INTERPRETED_POINTS];
    for (unsigned point = 0; point < points; point++)
        weights[point] = point_weights_of(point, claim->code.degree, rounds);
    ext *memory = (ext *)pass->scratch + job->thread_elements * (uint64_t)part.thread;
    fp largest = 0;
    interpreter machine = {&job->later, claim, weights, points, memory, 1, &largest};
    interpreter_start(&machine);
    for (uint64_t group = part.first; group < part.end; group++)
        interpreter_add_group(&machine, group);
    publish(claim->sums, interpreter_sum(&machine, 0), points);
    report_words(pass->saw_bad_word, largest);
}

static void sweep_tile(const tiled_pass *job, uint64_t first, uint64_t groups, int thread) {
    const table_pass *pass = &job->first.pass;
    tile part = {first, min_u64(pass->look.groups, first + groups), thread};
    if (pass->out)
        keep_fold(job, part);
    for (size_t i = 0; i < pass->claim_count; i++) {
        if (is_product(&pass->claims[i].code))
            sum_product(job, &pass->claims[i], part);
        else
            sum_interpreted(job, &pass->claims[i], part);
    }
}

/* The 2^variables values of eq, by doubling. */
static void fill_eq(ext *table, const ext *point, unsigned variables) {
    table[0] = ext_from_base(FP_ONE);
    for (unsigned i = 0; i < variables; i++) {
        for (ext *low = table, *high = table + power_of_two(i); low < table + power_of_two(i);
             low++, high++) {
            *high = ext_mul(*low, point[i]);
            *low = ext_sub(*low, *high);
        }
    }
}

static void fill_eq_factors(const claim_pass *claim, unsigned variables) {
    unsigned low_bits = variables / 2;
    fill_eq(claim->eq_factors, claim->eq_point, low_bits);
    fill_eq(claim->eq_factors + power_of_two(low_bits), claim->eq_point + low_bits, variables - low_bits);
}

/* A rough count of one group's operations. */
static uint64_t group_work(const table_pass *pass) {
    uint64_t work = pass->out ? (uint64_t)pass->columns.count << (pass->fold.bits + pass->look.bits) : 0;
    for (size_t i = 0; i < pass->claim_count; i++) {
        const bytecode *code = &pass->claims[i].code;
        uint64_t steps = is_product(code) ? code->factor_count : INTERPRETER_SLOWDOWN * (code->length + 1ull);
        work += steps * grid_points(code->degree, pass->look.bits);
    }
    return work;
}

void PER_FIELD(cpu_run_pass)(backend *self, const table_pass *pass) {
    tiled_pass job;
    job.simd = kernels_of_set[cpu_backend_of(self)->instructions];
    sweep_prepare(&job.first, pass);
    sweep_after(&job.later, &job.first);
    job.thread_elements = 0;
    for (size_t i = 0; i < pass->claim_count; i++) {
        const claim_pass *claim = &pass->claims[i];
        if (!is_product(&claim->code))
            job.thread_elements =
                max_u64(job.thread_elements, cpu_thread_elements(&claim->code, pass->look.bits));
        if (needs_eq_factors(pass, i))
            fill_eq_factors(claim, pass->rest_variables);
    }

    uint64_t groups = pass->look.groups, tile_groups = MAX_TILE_GROUPS;
    /* All threads or no team: libgomp ends the threads that a team leaves out, and allocates for any. */
    int threads = cpu_threads_for(self, groups);
    if (threads == 1 || groups <= MIN_TILE_GROUPS || groups * group_work(pass) < WORK_FOR_ALL_THREADS) {
        for (uint64_t first = 0; first < groups; first += tile_groups)
            sweep_tile(&job, first, tile_groups, 0);
        return;
    }
    while (tile_groups > MIN_TILE_GROUPS && groups / tile_groups < 4 * (uint64_t)threads)
        tile_groups /= 2;
#pragma omp parallel for num_threads(threads) schedule(guided)
    for (uint64_t first = 0; first < groups; first += tile_groups)
        sweep_tile(&job, first, tile_groups, omp_get_thread_num());
}
