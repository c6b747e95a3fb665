/* What running many tables at once takes: a board for their jobs, and streams beside the back end's own. */
#include "cuda.cuh"

#include <initializer_list>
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

/* Narrow launches have the highest priority, or they would wait for the end of a wide one. */
static void open_side_streams(backend *self, side_streams *sides) {
    int lowest = 0, highest = 0;
    cuda_check(self, cudaDeviceGetStreamPriorityRange(&lowest, &highest), "to make a stream");
    for (cudaEvent_t *event : {&sides->forked, &sides->joined})
        cuda_check(self, cudaEventCreateWithFlags(event, cudaEventDisableTiming), "to make an event");
    for (int i = 0; i < SIDE_STREAMS; i++)
        cuda_check(self,
                   cudaStreamCreateWithPriority(&sides->streams[i], cudaStreamNonBlocking,
                                                i < NARROW_STREAMS ? highest : lowest),
                   "to make a stream");
}

void cuda_fork(backend *self, size_t launches) {
    side_streams *sides = &cuda_of(self)->sides;
    cudaStream_t own = cuda_enter(self);
    sides->turns[NARROW_LAUNCH] = sides->turns[WIDE_LAUNCH] = 0;
    sides->may_be_used = launches > 1;
    if (sides->may_be_used && !sides->forked)
        open_side_streams(self, sides);
    if (sides->may_be_used)
        cuda_check(self, cudaEventRecord(sides->forked, own), "to order its streams");
}

cudaStream_t cuda_next_stream(backend *self, launch_width width) {
    side_streams *sides = &cuda_of(self)->sides;
    const unsigned own = SIDE_STREAMS, wide_streams = SIDE_STREAMS - NARROW_STREAMS + 1;
    unsigned turn = sides->turns[width]++;
    unsigned index = width == NARROW_LAUNCH ? turn % NARROW_STREAMS : own - turn % wide_streams;
    if (!sides->may_be_used || index == own)
        return (cudaStream_t)self->stream;
    if (!sides->is_used[index])
        cuda_check(self, cudaStreamWaitEvent(sides->streams[index], sides->forked), "to order its streams");
    sides->is_used[index] = true;
    return sides->streams[index];
}

void cuda_join(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    for (int i = 0; i < SIDE_STREAMS; i++) {
        if (!sides->is_used[i])
            continue;
        sides->is_used[i] = false;
        cuda_check(self, cudaEventRecord(sides->joined, sides->streams[i]), "to order its streams");
        cuda_check(self, cudaStreamWaitEvent((cudaStream_t)self->stream, sides->joined),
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
    for (cudaEvent_t event : {cuda->sides.forked, cuda->sides.joined})
        if (event)
            cudaEventDestroy(event);
}
