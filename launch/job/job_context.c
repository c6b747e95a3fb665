/* The context that the options ask for. */
#include "engine/runtime/usage.h"
#include "job.h"
#include "progress.h"
#include "resident.h"

/* Of the memory that a CPU's limit does not count, so much is left to the input. */
enum { FREE_INPUT_BYTES = 8 << 20 };

static cubesum_status create_context(job *self, cubesum_error *error) {
    cubesum_context_options wanted = {.size = sizeof wanted,
                                      .comm = self->comm,
                                      .backend = self->comm ? CUBESUM_BACKEND_AUTO : self->options.backend,
                                      .threads = (int)self->options.threads,
                                      .memory_limit = self->options.memory_limit,
                                      .progress = self->rank == 0 ? progress_show : NULL};
    cubesum_status status = cubesum_context_create(&self->context, &wanted, error);
    self->info = status == CUBESUM_OK ? cubesum_context_describe(self->context) : NULL;
    cubesum_status agreed = cubesum_comm_agree(self->comm, status, error);
    return agreed == CUBESUM_OK ? status : agreed;
}

cubesum_status job_read_statement(job *self, cubesum_error *error) {
    if (self->options.memory_limit) {
        CUBESUM_TRY(create_context(self, error));
        if (self->info->backend == CUBESUM_BACKEND_CPU)
            resident_keep_to(self->options.memory_limit, self->info->threads);
    }
    return statement_file_read(&self->input, self->options.operands[0], error);
}

cubesum_status job_open_quiet_context(job *self, cubesum_error *error) {
    if (!self->context)
        CUBESUM_TRY(create_context(self, error));
    if (!self->options.memory_limit || self->info->backend != CUBESUM_BACKEND_CPU)
        return CUBESUM_OK;
    /* A large statement, or a table from a pipe, has used some of the limit already. */
    size_t resident = resident_bytes(), free_up_to = self->joined_bytes + FREE_INPUT_BYTES;
    if (resident > free_up_to)
        context_count_as_held(self->context, resident - free_up_to);
    return CUBESUM_OK;
}

cubesum_status job_open_context(job *self, cubesum_error *error) {
    CUBESUM_TRY(job_open_quiet_context(self, error));
    if (self->info->fallback && self->rank == 0)
        fprintf(stderr, "cubesum: no usable GPU (%s); running on the CPU\n", self->info->fallback);
    if (self->comm && self->comm->nccl_failure && self->rank == 0)
        fprintf(stderr, "cubesum: no usable NCCL (%s); joining the sums over MPI\n",
                self->comm->nccl_failure);
    return CUBESUM_OK;
}
