/* The context that the options ask for. */
#include "engine/runtime/machine.h"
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

cubesum_status job_begin_limit(job *self, cubesum_error *error) {
    if (self->options.memory_limit)
        CUBESUM_TRY(create_context(self, error));
    if (job_limits_resident(self))
        resident_keep_to(self->options.memory_limit, self->info->threads);
    return CUBESUM_OK;
}

size_t job_input_bytes(const job *self) {
    return job_limits_resident(self) ? bytes_left(resident_bytes(), self->joined_bytes + FREE_INPUT_BYTES)
                                     : 0;
}

void job_count_input(job *self) {
    context_count_as_freed(self->context, self->counted_bytes);
    self->counted_bytes = job_input_bytes(self);
    context_count_as_held(self->context, self->counted_bytes);
}

cubesum_status job_read_statement(job *self, cubesum_error *error) {
    CUBESUM_TRY(job_begin_limit(self, error));
    return statement_file_read(&self->input, self->options.operands[0], error);
}

cubesum_status job_open_quiet_context(job *self, cubesum_error *error) {
    if (!self->context)
        CUBESUM_TRY(create_context(self, error));
    job_count_input(self);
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
