/* The board on which the jobs of many tables go to the GPU in one upload. */
#include "cuda.cuh"

#include <stdlib.h>

void *cuda_board_take(backend *self, size_t bytes) {
    job_board *board = &cuda_of(self)->board;
    if (board->used + bytes > board->host_bytes) {
        size_t larger = 2 * (board->used + bytes);
        char *moved = (char *)realloc(board->host, larger);
        if (!moved) {
            cuda_check(self, cudaErrorMemoryAllocation, "to get host memory");
            return NULL;
        }
        board->host = moved;
        board->host_bytes = larger;
    }
    board->used += bytes;
    return board->host + board->used - bytes;
}

void cuda_board_post(backend *self) {
    job_board *board = &cuda_of(self)->board;
    if (board->used > board->device_bytes) {
        if (board->device)
            self->ops->release(self, board->device);
        board->device = (char *)cuda_allocate_own(self, board->host_bytes);
        board->device_bytes = board->device ? board->host_bytes : 0;
    }
    if (board->device && board->used > 0)
        cuda_upload(self, board->device, 0, board->host, 0, board->used, 1);
    board->used = 0;
}

void cuda_close_board(backend *self) {
    job_board *board = &cuda_of(self)->board;
    if (board->device)
        self->ops->release(self, board->device);
    free(board->host);
}
