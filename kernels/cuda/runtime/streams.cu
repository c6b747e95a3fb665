#include "streams.cuh"

#include <initializer_list>

/* Narrow launches have the highest priority, or they would wait for the end of a wide one. */
static void open_side_streams(backend *self, side_streams *sides) {
    int lowest = 0, highest = 0;
    cuda_check(self, cudaDeviceGetStreamPriorityRange(&lowest, &highest), "to make a stream");
    for (cudaEvent_t *event : {&sides->forked, &sides->joined, &sides->marked})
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

static void await_stream(backend *self, cudaStream_t other) {
    cudaEvent_t joined = cuda_of(self)->sides.joined;
    cuda_check(self, cudaEventRecord(joined, other), "to order its streams");
    cuda_check(self, cudaStreamWaitEvent((cudaStream_t)self->stream, joined), "to order its streams");
}

void cuda_join(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    for (int i = 0; i < SIDE_STREAMS; i++) {
        if (sides->is_used[i])
            await_stream(self, sides->streams[i]);
        sides->is_used[i] = false;
    }
}

void cuda_mark_detour(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    cudaStream_t own = cuda_enter(self);
    if (!sides->forked)
        open_side_streams(self, sides);
    cuda_check(self, cudaEventRecord(sides->marked, own), "to order its streams");
}

/* A narrow stream's kernels get multiprocessors as soon as any are free, and the last one is seldom in use.
 */
enum { DETOUR_STREAM = NARROW_STREAMS - 1 };

void cuda_begin_detour(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    sides->left = cuda_enter(self);
    self->stream = sides->streams[DETOUR_STREAM];
    cuda_check(self, cudaStreamWaitEvent(sides->streams[DETOUR_STREAM], sides->marked),
               "to order its streams");
}

void cuda_end_detour(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    self->stream = sides->left;
    await_stream(self, sides->streams[DETOUR_STREAM]);
}

void cuda_close_streams(backend *self) {
    side_streams *sides = &cuda_of(self)->sides;
    for (cudaStream_t stream : sides->streams)
        if (stream)
            cudaStreamDestroy(stream);
    for (cudaEvent_t event : {sides->forked, sides->joined, sides->marked})
        if (event)
            cudaEventDestroy(event);
}
