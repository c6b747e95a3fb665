/* A pass on the GPU: a launch a term. The first also folds, unless the fold is a launch of its own. */
#include "cubesum/source.h"
#include "field_kernels.cuh"

struct eq_point {
    ext coordinates[CUBESUM_MAX_VARIABLES];
    unsigned variables;
};

/* `entry` is below eq_factor_entries(variables). */
static __device__ ext eq_factor_entry(const ext *point, unsigned variables, uint64_t entry) {
    unsigned low_bits = variables / 2;
    bool is_high = entry >= power_of_two(low_bits);
    uint64_t bits = is_high ? entry - power_of_two(low_bits) : entry;
    ext one = ext_from_base(FP_ONE), product = one;
    for (unsigned i = is_high ? low_bits : 0; i < (is_high ? variables : low_bits); i++, bits >>= 1)
        product = ext_mul(product, bits & 1 ? point[i] : ext_sub(one, point[i]));
    return product;
}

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
    return pass->folds_on_tensor_cores || pass->look.bits >= FEWEST_TENSOR_BITS || pass->claim_count == 0 ||
           (pass->columns.count > 16 && pass->look.groups < 1 << 14);
}

static void fold(backend *self, const sweep *s) {
    if (s->pass.folds_on_tensor_cores)
        PER_FIELD(cuda_fold_on_tensor_cores)(self, s);
    else
        launch(self, fold_kernel, blocks_for(s->pass.fold.groups * s->pass.columns.count), 0, *s);
}

static void sum(backend *self, const sweep *s, const claim_pass *claim) {
    if (!is_product(&claim->code))
        PER_FIELD(cuda_sum_interpreted)(self, s, claim);
    else if (s->pass.look.bits >= FEWEST_TENSOR_BITS)
        PER_FIELD(cuda_sum_on_tensor_cores)(self, s, claim);
    else
        PER_FIELD(cuda_sum_product)(self, s, claim);
}

void PER_FIELD(cuda_run_pass)(backend *self, const table_pass *pass) {
    sweep first, later;
    sweep_prepare(&first, pass);
    sweep_after(&later, &first);
    const sweep *next = &first;
    if (pass->out && folds_apart(pass)) {
        fold(self, &first);
        next = &later;
    }
    for (size_t i = 0; i < pass->claim_count; i++, next = &later) {
        const claim_pass *claim = &pass->claims[i];
        if (needs_eq_factors(pass, i))
            build_eq_factors(self, claim, pass->rest_variables);
        sum(self, next, claim);
    }
}
