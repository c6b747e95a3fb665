/* One run of the program: its ranks and its context, from start to exit. */
#pragma once

#include "options.h"

typedef struct job {
    options options;
    cubesum_comm *comm;
    cubesum_context *context;
    double started;      /* as milliseconds_now gives it */
    size_t joined_bytes; /* resident before any input was read */
    int rank;
    bool runs_mpi;
    bool has_reported; /* the error that ends the job */
} job;

/* Starts MPI if there is a launcher, or if a transport was asked for; but never with --comm none. */
cubesum_status job_join(job *self, cubesum_error *error);

/* Collective. Makes the context, and says so if it fell back to the CPU or to MPI. */
cubesum_status job_open_context(job *self, cubesum_error *error);

/* The same, without saying so. */
cubesum_status job_open_quiet_context(job *self, cubesum_error *error);

/* Before any input is read. With a memory limit, this is the collective part of opening the context: only the
 * back end tells whether the limit is one on the host's memory. */
cubesum_status job_watch_memory(job *self, cubesum_error *error);

/* Collective. Agrees on the outcome, prints its error once, and ends MPI; the context can then only be
 * destroyed. If the ranks can no longer agree, it aborts them all. A second call prints an error that this
 * rank has met since. */
cubesum_status job_leave(job *self, cubesum_status status, cubesum_error *error);

double milliseconds_now(void);
