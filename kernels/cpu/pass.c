/* A pass on the CPU. Each thread folds a tile of groups, and sums every claim while the tile is in cache. */
#include "field_kernels.h"
#include "kernels/sweep/interpret.h"
#include "kernels/sweep/product.h"

#include <omp.h>

/* A tile adds one limb to each sum, and a table has at most 2^40 / 2 / TILE_GROUPS = 2^31 tiles. */
enum { TILE_GROUPS = 256 };

typedef struct tile {
    uint64_t first, end;
    ext *scratch;
    fp largest;
} tile;

static void publish(uint64_t *sums, const ext *grid, unsigned points) {
    for (unsigned point = 0; point < points; point++)
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            __atomic_fetch_add(sums++, grid[point].limbs[limb], __ATOMIC_RELAXED);
}

static void fold_tile(const sweep *s, tile *part) {
    fp largest = 0;
    for (uint32_t index = 0; index < s->pass.columns.count; index++) {
        column source = column_at(&s->pass.columns, index);
        for (uint64_t group = part->first; group < part->end; group++)
            for (unsigned corner = 0; corner < 1u << s->pass.look.bits; corner++)
                fold_corner(s, &source, index, group, corner, &largest);
    }
    watch_words(&part->largest, ext_from_base(largest));
}

/* Out of line, so that the specialised loops below stay small. */
static void fold_factors(product_corners *corners, const sweep *s, const column *factors, uint64_t group,
                         product_shape shape, fp *largest) {
    for (unsigned f = 0; f < shape.factors; f++)
        for (unsigned corner = 0; corner < 1u << shape.rounds; corner++)
            corners->values[f][corner] = fold_corner(s, &factors[f], 0, group, corner, largest);
}

INLINE void sum_product_as(const sweep *s, const claim_pass *claim, tile *part, product_shape shape) {
    column factors[MAX_PRODUCT_FACTORS] = {{0}};
    for (unsigned f = 0; f < shape.factors; f++)
        factors[f] = column_at(&s->pass.columns, claim->code.factors[f]);
    ext_sum sums[MAX_PRODUCT_POINTS];
    for (unsigned point = 0; point < MAX_PRODUCT_POINTS; point++)
        sums[point] = ext_sum_zero();
    product_corners corners = {0};
    for (uint64_t group = part->first; group < part->end; group++) {
        if (s->pass.fold.bits == 0)
            product_load(&corners, s, factors, group, shape, &part->largest);
        else
            fold_factors(&corners, s, factors, group, shape, &part->largest);
        product_add_group(sums, &corners, s, claim, group, shape);
    }
    ext grid[MAX_PRODUCT_POINTS] = {{{0}}};
    product_finish(grid, sums, shape);
    publish(claim->sums, grid, PRODUCT_POINTS(shape));
}

static void sum_product(const sweep *s, const claim_pass *claim, tile *part) {
    product_shape shape = product_shape_of(s, claim);
    if (shape.rounds == 1)
        sum_product_as(s, claim, part,
                       (product_shape){min_u32(shape.factors, MAX_PRODUCT_FACTORS), 1, shape.base_factors});
    else if (shape.factors == 1)
        sum_product_as(s, claim, part, (product_shape){1, 2, shape.base_factors});
    else if (shape.base_factors == 0)
        sum_product_as(s, claim, part, (product_shape){2, 2, 0});
    else
        sum_product_as(s, claim, part, (product_shape){2, 2, shape.base_factors});
}

static void sum_interpreted(const sweep *s, const claim_pass *claim, tile *part) {
    unsigned rounds = s->pass.look.bits, points = grid_points(claim->code.degree, rounds);
    point_weights weights[MAX_GRID_POINTS];
    for (unsigned point = 0; point < points; point++)
        weights[point] = point_weights_of(point, claim->code.degree, rounds);
    interpreter machine = {s, claim, weights, points, part->scratch, 1, &part->largest};
    interpreter_start(&machine);
    for (uint64_t group = part->first; group < part->end; group++)
        interpreter_add_group(&machine, group);
    publish(claim->sums, interpreter_sum(&machine, 0), points);
}

static void sweep_tile(const sweep *first, const sweep *later, tile *part) {
    const table_pass *pass = &first->pass;
    if (pass->out)
        fold_tile(first, part);
    for (const claim_pass *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++) {
        if (is_tuned_product(&claim->code, pass->look.bits))
            sum_product(later, claim, part);
        else
            sum_interpreted(later, claim, part);
    }
    report_words(pass->saw_bad_word, part->largest);
}

void PER_FIELD(cpu_run_pass)(backend *self, const table_pass *pass) {
    sweep first, later;
    sweep_prepare(&first, pass);
    sweep_after(&later, &first);
    uint64_t thread_elements = 0;
    for (const claim_pass *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++) {
        if (!is_tuned_product(&claim->code, pass->look.bits))
            thread_elements = max_u64(thread_elements, cpu_thread_elements(&claim->code, pass->look.bits));
        for (uint64_t entry = 0; claim->eq_point && entry < eq_factor_entries(pass->rest_variables); entry++)
            claim->eq_factors[entry] = eq_factor_entry(claim->eq_point, pass->rest_variables, entry);
    }
    uint64_t groups = pass->look.groups, tiles = divide_up(groups, TILE_GROUPS);
#pragma omp parallel for num_threads(cpu_threads_for(self, tiles))
    for (uint64_t index = 0; index < tiles; index++) {
        tile part = {index * TILE_GROUPS, min_u64(groups, (index + 1) * TILE_GROUPS),
                     (ext *)pass->scratch + thread_elements * (uint64_t)omp_get_thread_num(), 0};
        sweep_tile(&first, &later, &part);
    }
}
