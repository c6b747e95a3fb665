/* Turns CUDA source text into machine code, on threads of its own and through a cache on disk. It needs no
 * GPU and no driver. A text may include the headers of headers.h. */
#pragma once

#include "cubesum/status.h"
#include "cubin.h"

CUBESUM_BEGIN_DECLARATIONS

/* Used by one thread at a time. Destroy it before the process exits, or NVRTC is torn down in mid-compile. */
typedef struct workshop workshop;

/* One text on its way. */
typedef struct build build;

/* `architecture` is 90 for sm_90. Up to `threads` texts compile at once, at a low priority. With 0, or if no
 * thread can start, build_finish does the work. This starts no thread, loads no library and touches no file.
 * NULL without memory. */
workshop *workshop_create(int architecture, int threads);

/* Drops queued builds, cancels running ones, and frees every build that was not finished. Takes NULL.
 * NVRTC stops only between its phases, so this can take most of one text's compile time. */
void workshop_destroy(workshop *self);

/* Looks in the disk cache alone. */
bool workshop_find(workshop *self, cubin *found, const char *source);

/* Copies the text and returns at once. NULL without memory. */
build *workshop_start(workshop *self, const char *source);

/* Never waits. A build that failed is done too. */
bool build_is_done(const build *job);

/* Moves the job to the front, waits for it and frees it. CUBESUM_FAILED, with `made` empty, if NVRTC is
 * missing or the text does not compile. */
cubesum_status build_finish(workshop *self, build *job, cubin *made, cubesum_error *error);

/* Why some finished build is not in the disk cache, unless its status is CUBESUM_OK. */
const cubesum_error *workshop_cache_failure(const workshop *self);

CUBESUM_END_DECLARATIONS
