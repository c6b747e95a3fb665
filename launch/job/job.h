/* One run of the program: its ranks, its input and its context, from start to exit. */
#pragma once

#include "comm/transport/wait.h"
#include "launch/bench/bench.h"
#include "launch/read/statement_file.h"
#include "options.h"
#include "staged_file.h"

typedef struct job {
    options options;
    cubesum_comm *comm;
    cubesum_context *context;
    const cubesum_context_info *info; /* of that context */
    statement_file input;
    table_repeat *repeats; /* for --rows */
    cubesum_proof *proof;
    cubesum_key *key, *derived_key; /* from a file, and from the statement */
    staged_file output;
    double started;       /* as milliseconds_now gives it */
    size_t joined_bytes;  /* resident before any input was read */
    size_t counted_bytes; /* of the input, as the context has been told */
    int rank;
    bool is_crowded; /* the threads of its host's ranks outnumber their cores */
    bool runs_mpi;
    bool has_reported; /* the error that ends the job */
} job;

/* Starts MPI if there is a launcher, or if a transport was asked for; but never with --comm none. */
cubesum_status job_join(job *self, cubesum_error *error);

/* Collective. Makes the context, and says so if it fell back to the CPU or to MPI. */
cubesum_status job_open_context(job *self, cubesum_error *error);

/* The same, without saying so. */
cubesum_status job_open_quiet_context(job *self, cubesum_error *error);

/* Before any input is read. With a memory limit, this does the collective part of opening the context: only
 * the back end tells whether the limit is one on the host's memory. */
cubesum_status job_begin_limit(job *self, cubesum_error *error);

static inline bool job_limits_resident(const job *self) {
    return self->options.memory_limit && self->info->backend == CUBESUM_BACKEND_CPU;
}

/* Under such a limit, a large statement or a table from a pipe has used some of it already. The first gives
 * how much, and the second tells the context, as opening it does. */
size_t job_input_bytes(const job *self);
void job_count_input(job *self);

/* Begins the limit, and reads the statement that the first operand names into `input`. */
cubesum_status job_read_statement(job *self, cubesum_error *error);

/* For other ranks, since it was last taken from the job or its context. */
double job_take_waited_ms(job *self);

/* On rank 0, checks that `output` can be written, and is none of the inputs that have been read. */
cubesum_status job_plan_output(job *self, cubesum_error *error);

/* Collective. Ends the ranks' work, and has rank 0 write `output`. The file comes last, when nothing but
 * itself can still fail. */
cubesum_status job_leave_and_write(job *self, const void *bytes, size_t count, cubesum_error *error);

/* Collective. Agrees on the outcome, prints its error once, and ends MPI; the context can then only be
 * destroyed. If the ranks can no longer agree, it aborts them all. A second call prints an error that this
 * rank has met since. */
cubesum_status job_leave(job *self, cubesum_status status, cubesum_error *error);

/* From any thread, for an error that the ranks cannot agree on. Prints it, and ends them all. */
_Noreturn void job_abort(job *self, const cubesum_error *error);

static inline double milliseconds_now(void) { return 1e3 * wait_clock(); }
