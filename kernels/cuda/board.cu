/* What running many tables at once takes: a board for their jobs, and streams beside the back end's own. */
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

static void open_side_streams(backend *self, side_streams *sides) {
    cuda_check(self, cudaEventCreateWithFlags(&sides->mark, cudaEventDisableTiming), "to make an event");
    for (cudaStream_t &stream : sides->streams)
        cuda_check(self, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "to make a stream");
}

void cuda_fork(backend *self, size_t launches) {
    side_streams *sides = &cuda_of(self)->sides;
    sides->count = launches > 0 ? min_u64(launches - 1, SIDE_STREAMS) : 0;
    sides->turns = 0;
    if (sides->count == 0)
        return;
    cudaStream_t own = cuda_enter(self);
    if (!sides->mark)
        open_side_streams(self, sides);
    cuda_check(self, cudaEventRecord(sides->mark, own), "to order its streams");
    for (unsigned i = 0; i < sides->count; i++)
        cuda_check(self, cudaStreamWaitEvent(sides->streams[i], sides->mark), "to order its streams");
}

cudaStream_t cuda_next_stream(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    unsigned turn = sides->turns++ % (sides->count + 1);
    return turn == 0 ? (cudaStream_t)self->stream : sides->streams[turn - 1];
}

void cuda_join(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    for (unsigned i = 0; i < sides->count; i++) {
        cuda_check(self, cudaEventRecord(sides->mark, sides->streams[i]), "to order its streams");
        cuda_check(self, cudaStreamWaitEvent((cudaStream_t)self->stream, sides->mark),
                   "to order its streams");
    }
}

void cuda_close_board(backend *self) {
    cuda_backend *cuda = cuda_of(self);
    if (cuda->board.device)
        self->ops->release(self, cuda->board.device);
    free(cuda->board.host);
    for (cudaStream_t stream : cuda->sides.streams)
        if (stream)
            cudaStreamDestroy(stream);
    if (cuda->sides.mark)
        cudaEventDestroy(cuda->sides.mark);
}
