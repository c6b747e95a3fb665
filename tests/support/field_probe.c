/* Compiled per field, as C and, through field_probe.cu, as CUDA. */
#include "field_probe.h"

#include "kernels/field/field.h"

INLINE void run_probe(probe *one) {
    ext a = ext_from_canonical(one->a), b = ext_from_canonical(one->b), *results = one->results;
    fp b0 = ext_get(b, 0);
    results[PROBE_ADD] = ext_add(a, b);
    results[PROBE_SUB] = ext_sub(a, b);
    results[PROBE_MUL] = ext_mul(a, b);
    results[PROBE_SCALE] = ext_scale(a, b0);
    results[PROBE_INVERSE] = ext_inverse(a);
    results[PROBE_FROBENIUS] = ext_frobenius(a);
    results[PROBE_LINE] = ext_interpolate(a, b, a);
    ext_factor factor = ext_prepare(b);
    ext_sum sum = ext_sum_zero();
    for (int i = 0; i < PROBE_REPEATS; i++) {
        ext_sum_add_terms(&sum, a, EXT_DEGREE, &factor);
        ext_sum_add_scaled(&sum, a, EXT_DEGREE, b0);
    }
    results[PROBE_DELAYED_PRODUCTS] = ext_sum_reduce(&sum);
    for (int i = 0; i < PROBE_COUNT; i++)
        results[i] = ext_to_canonical(results[i]);
}

#ifdef __CUDACC__
static __global__ void probe_kernel(probe *probes) { run_probe(&probes[blockIdx.x]); }

static void run(probe *probes, size_t count) {
    probe_kernel<<<count, 1>>>(probes);
    cudaDeviceSynchronize();
}

const field_probe PER_FIELD(device_probe) = {run};
#else
static void run(probe *probes, size_t count) {
    for (size_t i = 0; i < count; i++)
        run_probe(&probes[i]);
}

const field_probe PER_FIELD(host_probe) = {run};
#endif
