#include "machine.h"

#include "kernels/cpu/air/slots.h"
#include "kernels/cuda/air/slots.h"

/* The margin holds a CUDA context, with its code and NCCL's buffers. */
enum { MOST_MARGIN_BYTES = 1 << 30 };

/* A GPU's chunk takes milliseconds to arrive, against the microseconds of its launches. */
enum { GPU_CHUNK_BYTES = 512 << 20, THREAD_CHUNK_BYTES = 8 << 20 };

/* Some tiles of a wide table, so that the threads end a turn together. They touch only one each. */
enum { THREAD_TURN_BYTES = 32 << 20 };

budget machine_budget(const machine *self) {
    size_t most = bytes_left(self->memory_limit, self->held_bytes);
    size_t margin = min_u64(self->memory_limit / (self->is_gpu ? 2 : 16), MOST_MARGIN_BYTES);
    return (budget){most, bytes_left(most, margin)};
}

size_t machine_chunk_bytes(const machine *self) {
    return self->is_gpu ? GPU_CHUNK_BYTES : THREAD_CHUNK_BYTES * (size_t)self->threads;
}

size_t machine_turn_bytes(const machine *self) {
    return self->is_gpu ? GPU_CHUNK_BYTES : THREAD_TURN_BYTES * (size_t)self->threads;
}

uint64_t machine_scratch_bytes(const machine *self, location where, const bytecode *code, uint64_t subcubes) {
    return self->is_gpu && where == ON_DEVICE
               ? gpu_scratch_bytes(code, subcubes, (uint64_t)self->multiprocessors)
               : cpu_scratch_bytes(code, subcubes, (uint64_t)self->threads);
}
