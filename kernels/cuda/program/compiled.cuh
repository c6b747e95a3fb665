/* The kernel of generated code. That first defines its field, DEGREE and ACCESS, and includes the machine for
 * that access. It then defines part_starts, its shapes' arguments, and RUN_PIECE. The last is a macro, as NVRTC would optimize a function anew for every
 * level through which it is inlined. */
#pragma once

/* Four blocks a multiprocessor leave a thread 128 registers. */
extern "C" __global__ void __launch_bounds__(COMPILED_BLOCK_THREADS, BLOCKS)
    sum_parts(const __grid_constant__ program_job job, bool is_first_module) {
    unsigned part = blockIdx.x / job.threads.blocks, block = blockIdx.x % job.threads.blocks;
    machine m(&job, block * COMPILED_BLOCK_THREADS + threadIdx.x);
    while (m.start_turn()) {
#pragma unroll 1
        for (unsigned piece = __ldg(part_starts + part), end = __ldg(part_starts + part + 1); piece < end; piece++) {
            m.start_piece();
            RUN_PIECE
        }
        m.end_turn(is_first_module && part == 0);
    }
    m.finish();
}
