/* The GPU's memory, which comes from a pool. These are members of backend_ops. */
#pragma once

#include "state.cuh"

void *cuda_allocate(backend *self, size_t bytes);
void cuda_release(backend *self, void *block);
void cuda_free_spares(backend *self);
void cuda_begin_allocating(backend *self, size_t bytes);
void *cuda_end_allocating(backend *self);
bool cuda_can_read(backend *self, const void *address);
void cuda_copy(backend *self, void *to, const void *from, size_t bytes);
void cuda_clear(backend *self, void *block, size_t bytes);
bool cuda_pin(backend *self, void *host, size_t bytes);
