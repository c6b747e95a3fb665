/* The interface of a back end: one rank's memory, and the work on it.
 *
 * Work is queued in order, and may still run when its call returns. The first failure is kept in `fault`,
 * later work is then pointless but harmless, and `finish` and `take` report it. */
#pragma once

#include "batching.h"
#include "cells.h"
#include "cubesum/context.h"
#include "field/ops.h"
#include "fractions.h"
#include "kernels/hash/poseidon2/poseidon2.h"
#include "leaves.h"
#include "magnitudes.h"
#include "merkle.h"
#include "multiplicities.h"
#include "ntt.h"
#include "pass.h"
#include "tuples.h"
#include "vector.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct backend backend;

/* The work that is compiled per field. The jobs of one call do not depend on each other. */
typedef struct kernel_ops {
    void (*run_passes)(backend *self, const table_pass *passes, size_t count);
    void (*batch_claims)(backend *self, const batching_pass *pass);
    void (*copy_rows)(backend *self, const row_copy *jobs, size_t count);
    void (*generate)(backend *self, const random_columns *job);
    void (*hash_leaves)(backend *self, const merkle_leaves *job);
    void (*make_leaves)(backend *self, const leaf_job *jobs, size_t count);
    void (*merge_fractions)(backend *self, const merge_job *jobs, size_t count);
    void (*run_layer_pass)(backend *self, const layer_pass *pass);
    void (*sweep_tuples)(backend *self, const tuple_job *job);
    void (*index_tuples)(backend *self, const tuple_index *index); /* whose slots are zeroed */
    void (*write_counts)(backend *self, const counted_job *job);
    void (*sum_magnitudes)(backend *self, const magnitude_job *jobs, size_t count);
    void (*count_indices)(backend *self, const count_job *job);
    void (*grind)(backend *self, const grind_job *job);
    void (*transform)(backend *self, const ntt_job *job);
    /* Extends each job's subcubes, which are all of one size, and runs the pass over those samples. */
    void (*run_turn)(backend *self, const extension_job *jobs, const table_pass *passes, size_t count);
    void (*reduce)(backend *self, const reduce_job *job);
    void (*combine)(backend *self, const combine_job *job);
    void (*fill_eq_table)(backend *self, const eq_table_job *job);
    void (*invert)(backend *self, const invert_job *job);
    void (*hash_rows)(backend *self, const hash_job *job);
    void (*fill_cells)(backend *self, const cell_fill *jobs, size_t count);
    void (*sum_bands)(backend *self, const band_job *jobs, size_t count);
    void (*weigh_bands)(backend *self, const band_job *jobs, size_t count);
    void (*fold_runs)(backend *self, const run_fold *job);
    void (*sum_lanes)(backend *self, const lane_sum *job);
    void (*pick)(backend *self, const pick_job *job);
    void (*add_reversed)(backend *self, const reversed_sum *job);
    void (*write_digits)(backend *self, const digit_job *job);
} kernel_ops;

/* Passes that a program is about to run in. */
typedef struct code_request {
    cubesum_field field;
    const bytecode *code;
    uint64_t points[ACCESS_COUNT]; /* at which they evaluate it, by how they read the columns */
} code_request;

/* Machine code for programs. A pass runs what is loaded by then, and interprets the rest. */
typedef struct code_ops {
    /* Begins to load from the cache what those passes would gain from. Never waits. With `compiles`, what is
     * missing is compiled at once. */
    void (*expect)(backend *self, const code_request *request, bool compiles);
    /* Waits until the cache has been searched for all that is expected. */
    void (*await_cache)(backend *self);
    /* Waits for the code of a request that was expected with `compiles`. */
    cubesum_status (*await_code)(backend *self, const code_request *request, cubesum_error *error);
    /* The host has time now, so what the cache lacked is compiled in the background. */
    void (*end_job)(backend *self);
} code_ops;

typedef struct backend_ops {
    void *(*allocate)(backend *self, size_t bytes); /* NULL without memory, which is not a fault */
    void (*release)(backend *self, void *block);
    void (*free_spares)(backend *self); /* the released blocks that it keeps for later */
    /* `allocate`, which maps the block in the background between the two calls. Only a GPU has them. */
    void (*begin_allocating)(backend *self, size_t bytes);
    void *(*end_allocating)(backend *self);
    bool (*can_read)(backend *self, const void *address);
    /* `count` pieces of `bytes` each. Pageable host memory is free again when this returns. */
    void (*upload)(backend *self, void *to, size_t to_pitch, const void *host, size_t host_pitch,
                   size_t bytes, size_t count);
    /* The same the other way, and done when it returns. Only a GPU has it. */
    void (*download)(backend *self, void *host, size_t host_pitch, const void *from, size_t from_pitch,
                     size_t bytes, size_t count);
    /* Host memory whose upload overlaps the host's work, or NULL without memory. A few buffers take
     * turns, and this waits for the uploads from the one that it gives. Only a GPU has it. */
    void *(*next_stage)(backend *self, size_t bytes);
    void (*copy)(backend *self, void *to, const void *from, size_t bytes); /* which do not overlap */
    void (*clear)(backend *self, void *block, size_t bytes);
    /* Moves `count` words to the host once all work is done, and leaves zeros in their place. */
    cubesum_status (*take)(backend *self, uint64_t *host, uint64_t *words, size_t count,
                           cubesum_error *error);
    cubesum_status (*finish)(backend *self, cubesum_error *error);
    void (*destroy)(backend *self);

    /* Work between the last two calls goes on a stream of its own. It follows only what was queued before the
     * first call, and all later work follows it. Only a GPU has them. */
    void (*mark_detour)(backend *self);
    void (*begin_detour)(backend *self);
    void (*end_detour)(backend *self);

    /* Nested, named spans of the calling thread's time, for a profiler. */
    void (*open_span)(const char *name);
    void (*close_span)(void);

    void (*hash_level)(backend *self, const merkle_level *job);
    void (*reverse_rows)(backend *self, const ntt_columns *job);  /* row i goes to reverse_bits(i) */
    void (*read)(backend *self, const void *block, size_t bytes); /* for timing; both multiples of 16 */
    /* For timing, and only on a GPU: pins host memory, or with 0 bytes lets it go. False if that fails. */
    bool (*pin)(backend *self, void *host, size_t bytes);
    const code_ops *code; /* only on a GPU */
    const kernel_ops *kernels[FIELD_ID_LIMIT];
} backend_ops;

struct backend {
    const backend_ops *ops;
    cubesum_backend kind;
    char name[256];
    size_t memory_bytes, free_bytes; /* when the back end was made */
    size_t memory_limit;             /* blocks that it keeps for later never take it past this; 0 for none */
    int threads;                     /* on the host */
    bool shares_cores;               /* so a thread that waits for the GPU sleeps */
    double cpu_quota;                /* of the host; 0 if there is none */
    void *stream;                    /* the GPU's */
    int multiprocessors;
    bool has_tensor_cores;
    cubesum_error fault;
    cubesum_error cache_failure; /* why compiled code is not kept on disk, which is not a fault */
};

/* It has one thread, until the caller gives it more. */
cubesum_status cpu_backend_create(backend **created, cubesum_error *error);
/* Reads the name, memory and quota from the system's files. Running kernels needs none of them. */
void cpu_backend_read_host(backend *host);

/* CUBESUM_FAILED, with the reason, when there is no usable GPU or the build has no CUDA. */
cubesum_status cuda_backend_create(backend **created, int device, void *stream, int threads,
                                   cubesum_error *error);

static inline const kernel_ops *backend_kernels(const backend *runner, const field_ops *field) {
    return runner->ops->kernels[field->id];
}

static inline void backend_upload(backend *holder, void *to, const void *host, size_t bytes) {
    holder->ops->upload(holder, to, 0, host, 0, bytes, 1);
}

/* Done when it returns. */
static inline void backend_download(backend *holder, void *host, const void *from, size_t bytes) {
    (holder->ops->download ? holder->ops->download : holder->ops->upload)(holder, host, 0, from, 0, bytes, 1);
}

static inline cubesum_status backend_status(const backend *self, cubesum_error *error) {
    if (self->fault.status != CUBESUM_OK && error)
        *error = self->fault;
    return self->fault.status;
}

CUBESUM_END_DECLARATIONS
