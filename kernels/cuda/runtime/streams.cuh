/* Streams beside the back end's own, for launches that do not depend on each other. */
#pragma once

#include "state.cuh"

/* Launches between a fork and its join take the streams in turn, and may run at once. */
void cuda_fork(backend *self, size_t launches);
cudaStream_t cuda_next_stream(backend *self, launch_width width);
void cuda_join(backend *self);
void cuda_mark_detour(backend *self);
void cuda_begin_detour(backend *self);
void cuda_end_detour(backend *self);
void cuda_close_streams(backend *self);
