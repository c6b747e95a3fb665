/* The round kernel for any expression. */
#include "field_kernels.cuh"
#include "kernels/sweep/interpret.h"

/* A warp folds all columns of its tile, and reads them back through `later` while they are in cache. */
static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    interpret_kernel(const __grid_constant__ sweep s, const __grid_constant__ sweep later,
                     const __grid_constant__ claim_pass claim, ext *scratch) {
    extern __shared__ ext shared_elements[];
    __shared__ point_weights weights[MAX_INTERPRETED_POINTS];
    __shared__ block_sums<MAX_INTERPRETED_POINTS> totals;
    unsigned rounds = s.pass.look.bits, points = grid_points(claim.code.degree, rounds);
    static_assert(MAX_INTERPRETED_POINTS <= (int)BLOCK_THREADS, "a thread a point");
    if (threadIdx.x < points)
        weights[threadIdx.x] = point_weights_of(threadIdx.x, claim.code.degree, rounds);
    totals.start();
    fp largest = 0;
    ext *memory = scratch ? scratch + grid_thread() : shared_elements + threadIdx.x;
    uint64_t step = scratch ? grid_threads() : (uint64_t)BLOCK_THREADS;
    const interpreter machine = {&later, &claim, weights, points, memory, step, &largest};
    interpreter_start(&machine);
    uint64_t groups = s.pass.look.groups;
    for (uint64_t first = grid_thread() - lane_index(); first < groups; first += grid_threads()) {
        for (uint32_t index = 0; s.pass.out && index < s.pass.columns.count; index++)
            fold_tile(&s, index, first, nullptr, &largest);
        __syncwarp();
        if (first + lane_index() < groups)
            interpreter_add_group(&machine, first + lane_index());
    }
    report_words(s.pass.saw_bad_word, largest);
    for (unsigned point = 0; point < points; point++)
        totals.add(point, *interpreter_sum(&machine, point));
    totals.publish(claim.sums, points);
}

void PER_FIELD(cuda_sum_interpreted)(backend *self, const sweep *s, const claim_pass *claim) {
    sweep later;
    sweep_after(&later, s);
    interpreter_plan plan = plan_interpreter(self, &claim->code, s->pass.look.bits, s->pass.look.groups);
    launch(self, interpret_kernel, plan.blocks, plan.shared_bytes, *s, later, *claim,
           plan.scratch_bytes ? (ext *)s->pass.scratch : nullptr);
}
