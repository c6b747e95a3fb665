/* A pass on the GPU: a launch a claim, the first of which also folds. */
#include "cubesum/source.h"
#include "field_kernels.cuh"
#include "kernels/sweep/eq.h"

struct eq_point {
    ext coordinates[CUBESUM_MAX_VARIABLES];
    unsigned variables;
};

static __global__ void eq_kernel(ext *factors, const __grid_constant__ eq_point point) {
    for (uint64_t entry = grid_thread(); entry < eq_factor_entries(point.variables); entry += grid_threads())
        factors[entry] = eq_factor_entry(point.coordinates, point.variables, entry);
}

static void build_eq_factors(backend *self, const claim_pass *claim, unsigned variables) {
    eq_point point = {{}, variables};
    memcpy(point.coordinates, claim->eq_point, variables * sizeof(ext));
    launch(self, eq_kernel, blocks_for(eq_factor_entries(variables)), 0, claim->eq_factors, point);
}

/* The fold alone, a thread a folded cell. */
static __global__ void fold_kernel(const __grid_constant__ sweep s) {
    uint64_t rows = s.pass.fold.groups;
    fp largest = 0;
    for (uint64_t cell = grid_thread(); cell < rows * s.pass.columns.count; cell += grid_threads()) {
        uint64_t index = cell / rows, row = cell % rows;
        column source = column_at(&s.pass.columns, index);
        s.pass.out[index * s.pass.out_pitch + row] = fold_row(&s, &source, row, &largest);
    }
    report_words(s.pass.saw_bad_word, largest);
}

/* A round kernel's warp takes its columns one by one, which is slow when few warps face many columns. */
static bool folds_apart(const table_pass *pass) {
    return pass->claim_count == 0 || (pass->columns.count > 16 && pass->look.groups < 1 << 14);
}

void PER_FIELD(cuda_run_pass)(backend *self, const table_pass *pass) {
    sweep first, later;
    sweep_prepare(&first, pass);
    sweep_after(&later, &first);
    const sweep *next = &first;
    if (pass->out && folds_apart(pass)) {
        launch(self, fold_kernel, blocks_for(pass->fold.groups * pass->columns.count), 0, first);
        next = &later;
    }
    for (size_t i = 0; i < pass->claim_count; i++, next = &later) {
        const claim_pass *claim = &pass->claims[i];
        if (claim->eq_point)
            build_eq_factors(self, claim, pass->rest_variables);
        if (is_tuned_product(&claim->code, pass->look.bits))
            PER_FIELD(cuda_sum_product)(self, next, claim);
        else
            PER_FIELD(cuda_sum_interpreted)(self, next, claim);
    }
}
