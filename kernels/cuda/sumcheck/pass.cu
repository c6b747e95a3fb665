/* Passes on the GPU. Folds and programs share their launches. A product has its own, and a table's first also
 * folds, unless the fold is done by then. */
#include "kernels/cuda/air/preamble.cuh"
#include "kernels/cuda/air/programs.cuh"
#include "kernels/cuda/vector/vector.h"
#include "products.cuh"
#include "sumcheck.h"

/* The fold alone, a thread a folded cell. */
static __global__ void fold_kernel(const __grid_constant__ sweep s) {
    uint64_t rows = s.pass.fold.subcubes;
    fp largest = 0;
    for (uint64_t cell = grid_thread(); cell < rows * s.pass.columns.count; cell += grid_threads()) {
        uint64_t index = cell / rows, row = cell % rows;
        column source = column_at(&s.pass.columns, index);
        s.pass.out[index * s.pass.out_pitch + row] = fold_row(&s, &source, row, &largest);
    }
    report_words(s.pass.saw_bad_word, largest);
}

static bool has_product(const table_pass *pass) {
    for (size_t i = 0; i < pass->claim_count; i++)
        if (is_product(&pass->claims[i].code))
            return true;
    return false;
}

/* A round kernel's warp takes its columns one by one, which is slow when few warps face many columns. */
static bool folds_apart(const table_pass *pass) {
    return pass->folds_on_tensor_cores || pass->look.bits >= FEWEST_TENSOR_BITS || pass->claim_count == 0 ||
           has_program(pass) || (pass->columns.count > 16 && pass->look.subcubes < 1 << 14);
}

static void fold(backend *self, const table_pass *pass) {
    sweep prepared;
    sweep_prepare(&prepared, *pass);
    launch(self, fold_kernel, blocks_for(pass->fold.subcubes * pass->columns.count), prepared);
}

static void run_products(backend *self, const table_pass *pass) {
    sweep next;
    sweep_prepare(&next, folds_apart(pass) ? pass_after_fold(pass) : *pass);
    for (size_t i = 0; i < pass->claim_count; i++) {
        const claim_pass *claim = &pass->claims[i];
        if (!is_product(&claim->code))
            continue;
        if (needs_eq_factors(pass, i))
            PER_FIELD(cuda_fill_eq_factors)
        (self, claim->sum.eq_factors, claim->sum.eq_point, pass->rest_variables);
        (pass->look.bits >= FEWEST_TENSOR_BITS ? PER_FIELD(cuda_sum_on_tensor_cores)
                                               : PER_FIELD(cuda_sum_product))(self, &next, claim);
        if (next.pass.out)
            sweep_prepare(&next, pass_after_fold(pass));
    }
}

/* A lone fold is sooner launched by itself, as it then needs no upload. */
void PER_FIELD(cuda_run_passes)(backend *self, const table_pass *passes, size_t count) {
    const table_pass *end = passes + count;
    bool has_preamble = false;
    for (const table_pass *pass = passes; pass < end; pass++)
        has_preamble |= has_program(pass) || (count > 1 && preamble_takes_fold(pass));
    PER_FIELD(cuda_fold_on_tensor_cores)(self, passes, count);
    for (const table_pass *pass = passes; pass < end; pass++)
        if (pass->out && folds_apart(pass) && !pass->folds_on_tensor_cores &&
            !(has_preamble && preamble_takes_fold(pass)))
            fold(self, pass);
    if (has_preamble)
        PER_FIELD(cuda_run_programs)(self, passes, count);
    for (const table_pass *pass = passes; pass < end; pass++)
        if (has_product(pass))
            run_products(self, pass);
}
