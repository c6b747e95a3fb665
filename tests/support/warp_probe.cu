#include "warp_probe.h"

static __global__ void probe_kernel(warp_probe *probes) {
    warp_probe *probe = &probes[blockIdx.x];
    uint64_t value = probe->values[threadIdx.x];
    unsigned number = probe->numbers[threadIdx.x];
    lane_results *results = &probe->results[threadIdx.x];
    results->ballot = warp_ballot(value % 2);
    results->alike = warp_match_any(value);
    results->are_all_alike = warp_match_all(value);
    results->broadcast = warp_broadcast(value, number % WARP_LANES);
    probe_own(results, value, number);
}

void run_warp_probes_on_device(warp_probe *probes, size_t count) {
    probe_kernel<<<count, WARP_LANES>>>(probes);
    cudaDeviceSynchronize();
}
