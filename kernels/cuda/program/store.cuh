/* What a back end keeps of the programs that it has met: their instructions on the GPU, and their machine
 * code. */
#pragma once

#include "kernels/cuda/cuda.cuh"
#include "kernels/cuda/nvrtc/workshop.h"
#include "source.h"

/* A pass with fewer threads than the first does not pay for loading or compiling machine code. With fewer
 * than the second it is interpreted even if there is some, in a launch that it shares, unless it has a slow
 * piece. */
enum { FEWEST_SEEKING_THREADS = 2048, FEWEST_COMPILED_THREADS = 512 };

struct loaded_module {
    build *job; /* while it is being compiled */
    cudaLibrary_t library;
    cudaKernel_t kernel;
    unsigned parts;
};

enum code_state { CODE_UNSOUGHT, CODE_MISSING, CODE_BUILDING, CODE_READY, CODE_GIVEN_UP };

/* A program's code for one kind of access. */
struct machine_code {
    code_state state;
    uint64_t threads_asked; /* of all the passes that wanted it */
    loaded_module *modules;
    size_t module_count;
    unsigned parts; /* of all modules */
};

/* On the GPU a read of a column names the piece's next read in its `b`. */
enum : uint32_t { READS_NEXT_ROW = 1u << 31, NO_READ = ~0u };

static __host__ __device__ inline uint32_t column_read(instruction step) {
    return step.op == OP_NEXT ? step.a | READS_NEXT_ROW : step.a;
}

struct alignas(instruction) stored_piece {
    uint32_t first, end, level, first_read;
};

struct stored_program {
    stored_program *next; /* in its bucket */
    uint64_t id[2];
    instruction *instructions; /* followed by the pieces, which the interpreter may also fetch as one more */
    machine_code versions[ACCESS_COUNT];
};

/* Valid until cuda_trim_programs. NULL after a failure, which becomes the back end's fault. */
stored_program *cuda_find_program(backend *self, const bytecode *code);

/* Forgets all programs if they have become too many. */
void cuda_trim_programs(backend *self);

/* machine_code.cu: makes the code ready if it is in the disk cache and worth loading, or has been compiled
 * meanwhile. Otherwise the caller will interpret that many threads; once those add up, the code is compiled
 * in the background. */
void cuda_want_machine_code(backend *self, cubesum_field field, const bytecode *code, column_access access,
                            uint64_t threads);
void machine_code_unload(machine_code *version);
