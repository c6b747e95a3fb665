/* The CPU's kernels for the field that is being compiled. */
#pragma once

#include "cpu.h"
#include "simd/kernels.h"

/* In words read and products summed: some tens of microseconds, which pay for waking the other threads. Then
 * all of them make the team: libgomp ends the threads that a team leaves out, and allocates for any. */
enum { WORK_FOR_ALL_THREADS = 1 << 16 };

void PER_FIELD(cpu_run_passes)(backend *self, const table_pass *passes, size_t count);

/* The sweep's fold, if it is kept, has been done. */
void PER_FIELD(cpu_run_program)(backend *self, const simd_kernels *simd, const sweep *s,
                                const claim_pass *claim);

static inline void cpu_publish(uint64_t *sums, const ext *grid, unsigned points) {
    for (unsigned point = 0; point < points; point++)
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            __atomic_fetch_add(sums++, grid[point].limbs[limb], __ATOMIC_RELAXED);
}
