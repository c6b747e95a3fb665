/* What a back end keeps of the programs that it has met: their operations on the GPU, and their machine code.
 */
#pragma once

#include "kernels/cuda/cuda.cuh"
#include "kernels/cuda/nvrtc/workshop.h"
#include "operations.h"
#include "source.h"

struct code_module {
    module_layout layout;
    build *job;
    cudaKernel_t kernel; /* NULL until a pass has seen that it is loaded */
};

/* A program's code for one kind of access. It has no modules until it is ordered. */
struct machine_code {
    code_module *modules;
    size_t module_count;
    unsigned parts; /* of all modules */
};

struct stored_program {
    stored_program *next; /* in its bucket */
    uint64_t id[2];
    operation *operations;
    const operation_piece *pieces; /* in the order of pieces_by_shape, as the modules take them */
    uint32_t shared_slots;
    uint32_t distinct_length; /* of one piece of each shape, which is what has to be compiled */
    machine_code versions[ACCESS_COUNT];
};

/* Valid until cuda_trim_programs. NULL after a failure, which becomes the back end's fault. */
stored_program *cuda_find_program(backend *self, const bytecode *code);

/* Forgets all programs if they have become too many. */
void cuda_trim_programs(backend *self);

/* machine_code.cu. Whether a pass that evaluates the program at so many points would run that code. */
bool machine_code_pays(const machine_code *version, const bytecode *code, uint64_t points);

/* Takes up the modules that have been loaded since. A long pass first waits for those in the cache. */
void machine_code_update(backend *self, machine_code *version, const bytecode *code, uint64_t points);
