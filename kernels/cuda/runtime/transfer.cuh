/* Moving words between the host and the GPU. Nothing here waits for more than the back end's stream. */
#pragma once

#include "state.cuh"

void cuda_open_transfers(backend *self);
void cuda_close_transfers(backend *self);
void cuda_upload(backend *self, void *to, size_t to_pitch, const void *host, size_t host_pitch, size_t bytes,
                 size_t count);
void cuda_download(backend *self, void *host, size_t host_pitch, const void *from, size_t from_pitch,
                   size_t bytes, size_t count);
void *cuda_next_stage(backend *self, size_t bytes);
cubesum_status cuda_take(backend *self, uint64_t *host, uint64_t *words, size_t count, cubesum_error *error);
cubesum_status cuda_finish(backend *self, cubesum_error *error);

enum { MOST_SHOWN_BYTES = 2 * MAX_BUNDLE_TREES * sizeof(element) };

/* Gives a copy that kernels read from the host's memory, which spares an upload if they read little of it.
 * The next call overwrites it. */
const void *cuda_show(backend *self, const void *host, size_t bytes);
