#include "nccl_link.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The timeout applies to each chunk, so a long sum that makes progress is not cut off. */
enum { CHUNK_WORDS = 1 << 21 };

static const char summing[] = "summing over the ranks", gathering[] = "gathering from the ranks",
                  exchanging[] = "exchanging between the ranks";

cubesum_status nccl_status(ncclResult_t result, const char *doing, cubesum_error *error) {
    if (result == ncclSuccess)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "NCCL failed while %s: %s; NCCL_DEBUG=WARN says more", doing,
                        ncclGetErrorString(result));
}

cubesum_status nccl_link_open(nccl_link *link, cubesum_error *error) {
    const char *doing = "making a stream for NCCL";
    CUBESUM_TRY(cuda_status(cudaSetDevice(link->device), doing, error));
    CUBESUM_TRY(cuda_status(cudaStreamCreateWithFlags(&link->stream, cudaStreamNonBlocking), doing, error));
    return cuda_status(cudaEventCreateWithFlags(&link->is_reached, cudaEventDisableTiming), doing, error);
}

/* The kernels before a sum are this rank's own work, and no wait for a peer. Asking about them costs a
 * microsecond, but ends when the sum begins, and so does not delay the news that it is done. */
static cubesum_status pause_for_peers(nccl_link *link, peer_wait *wait, cubesum_error *error) {
    if (link->is_behind_own_work) {
        link->is_behind_own_work = cudaEventQuery(link->is_reached) == cudaErrorNotReady;
        link->own_work_ended = wait_clock();
        wait->limit.waited = wait->limit.waited < 0 ? wait->limit.waited : 0;
    }
    return wait_pause(wait, error);
}

static void *make_call(void *argument) {
    nccl_link *link = argument;
    link->aside.result =
        cudaSetDevice(link->device) == cudaSuccess ? link->aside.call(link) : ncclUnhandledCudaError;
    /* The call may have launched a kernel, which would wait for the peers as long as the process lives. */
    if (atomic_exchange(&link->aside.is_settled, true) && link->owns_handle && link->handle)
        ncclCommAbort(link->handle);
    return NULL;
}

cubesum_status nccl_link_call_aside(nccl_link *link, nccl_call *call, peer_wait *wait, cubesum_error *error) {
    link->aside.call = call;
    link->aside.is_settled = false;
    pthread_t thread;
    CUBESUM_TRY(wait_start_thread(&thread, make_call, link, error));
    cubesum_status status = CUBESUM_OK;
    while (status == CUBESUM_OK && !link->aside.is_settled)
        status = pause_for_peers(link, wait, error);
    link->is_stuck = !atomic_exchange(&link->aside.is_settled, true);
    if (link->is_stuck)
        wait_abandon_thread(thread);
    else
        pthread_join(thread, NULL);
    return status == CUBESUM_OK ? nccl_status(link->aside.result, wait->doing, error) : status;
}

/* With a non-blocking communicator, a call is on the stream only once NCCL is no longer "in progress". */
static cubesum_status await(nccl_link *link, ncclResult_t progress, cudaStream_t stream, peer_wait *wait,
                            cubesum_error *error) {
    for (;;) {
        if (progress != ncclInProgress) {
            CUBESUM_TRY(nccl_status(progress, wait->doing, error));
            cudaError_t state = cudaStreamQuery(stream);
            if (state != cudaErrorNotReady)
                return cuda_status(state, wait->doing, error);
        }
        CUBESUM_TRY(nccl_status(ncclCommGetAsyncError(link->handle, &progress), wait->doing, error));
        CUBESUM_TRY(pause_for_peers(link, wait, error));
    }
}

static ncclResult_t enqueue(const nccl_link *link, uniform_call call, cudaStream_t stream) {
    if (call.kind == NCCL_SUM)
        return ncclAllReduce(call.words, call.words, call.count, ncclUint64, ncclSum, link->handle, stream);
    int rank;
    ncclResult_t result = ncclCommUserRank(link->handle, &rank);
    return result == ncclSuccess ? ncclAllGather(call.words + (size_t)rank * call.count, call.words,
                                                 call.count, ncclUint64, link->handle, stream)
                                 : result;
}

/* Before 2.27, NCCL keeps a call that is in progress in the calling thread's own storage. */
static ncclResult_t settle(nccl_link *link, ncclResult_t progress) {
    while (progress == ncclInProgress && !link->aside.is_settled &&
           ncclCommGetAsyncError(link->handle, &progress) == ncclSuccess)
        sched_yield();
    return progress;
}

static ncclResult_t uniform_aside(nccl_link *link) {
    return settle(link, enqueue(link, link->aside.uniform, link->stream));
}

static cubesum_status begin_collective(nccl_link *link, peer_wait *wait, cudaStream_t stream,
                                       const char *doing, cubesum_error *error) {
    *wait = wait_begin(link->guard, link->is_warm ? 0 : SLOW_NCCL_SECONDS, doing);
    link->is_behind_own_work = true;
    link->own_work_ended = wait->start;
    return cuda_status(cudaEventRecord(link->is_reached, stream), doing, error);
}

/* It is on the link's stream, since the caller's may be that of its thread, or be gone by the time that a
 * late call returns. */
static cubesum_status run_aside(nccl_link *link, nccl_call *call, peer_wait *wait, cubesum_error *error) {
    CUBESUM_TRY(cuda_status(cudaStreamWaitEvent(link->stream, link->is_reached, 0), wait->doing, error));
    CUBESUM_TRY(nccl_link_call_aside(link, call, wait, error));
    return await(link, ncclSuccess, link->stream, wait, error);
}

/* NCCL picks an algorithm by the count, and connects the ranks for it within the first call that needs it.
 * That call blocks until they answer, so one with a new count is made aside. */
static cubesum_status run_uniform(nccl_link *link, uniform_call call, cudaStream_t stream,
                                  cubesum_error *error) {
    peer_wait wait;
    CUBESUM_TRY(begin_collective(link, &wait, stream, call.kind == NCCL_SUM ? summing : gathering, error));
    size_t *known = &link->known_counts[call.kind][call.count % KNOWN_COUNTS];
    if (*known == call.count)
        return await(link, enqueue(link, call, stream), stream, &wait, error);
    link->aside.uniform = call;
    CUBESUM_TRY(run_aside(link, uniform_aside, &wait, error));
    *known = call.count;
    return CUBESUM_OK;
}

cubesum_status nccl_link_sum(nccl_link *link, uint64_t *words, size_t count, cudaStream_t stream,
                             cubesum_error *error) {
    link->waited_seconds = 0;
    for (size_t done = 0, part; done < count; done += part) {
        part = count - done < CHUNK_WORDS ? count - done : CHUNK_WORDS;
        CUBESUM_TRY(run_uniform(link, (uniform_call){NCCL_SUM, words + done, part}, stream, error));
        link->waited_seconds += wait_clock() - link->own_work_ended;
    }
    return CUBESUM_OK;
}

cubesum_status nccl_link_gather(nccl_link *link, void *blocks, size_t block_bytes, cudaStream_t stream,
                                cubesum_error *error) {
    CUBESUM_TRY(run_uniform(link, (uniform_call){NCCL_GATHER, blocks, block_bytes / sizeof(uint64_t)}, stream,
                            error));
    link->waited_seconds = wait_clock() - link->own_work_ended;
    return CUBESUM_OK;
}

static bool is_going_well(ncclResult_t result) { return result == ncclSuccess || result == ncclInProgress; }

/* Only within one group do sends and receives not wait for each other. It is ended even after a failure. */
static ncclResult_t exchange_aside(nccl_link *link) {
    ncclResult_t result = ncclGroupStart();
    for (int peer = 0; peer < link->aside.ranks && is_going_well(result); peer++) {
        const parcel *each = &link->aside.parcels[peer];
        if (each->sent_bytes > 0)
            result = ncclSend(each->sent, each->sent_bytes, ncclUint8, peer, link->handle, link->stream);
        if (each->received_bytes > 0 && is_going_well(result))
            result =
                ncclRecv(each->received, each->received_bytes, ncclUint8, peer, link->handle, link->stream);
    }
    ncclResult_t ending = ncclGroupEnd();
    return is_going_well(result) ? settle(link, ending) : result;
}

/* NCCL connects two ranks within the first call between them, which blocks until the peer answers. Rounds are
 * few and long, so all are made aside. */
cubesum_status nccl_link_exchange(nccl_link *link, const parcel *parcels, cudaStream_t stream,
                                  cubesum_error *error) {
    CUBESUM_TRY(nccl_status(ncclCommCount(link->handle, &link->aside.ranks), exchanging, error));
    size_t bytes = (size_t)link->aside.ranks * sizeof *parcels;
    if (!link->aside.parcels && !(link->aside.parcels = malloc(bytes)))
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    memcpy(link->aside.parcels, parcels, bytes);
    peer_wait wait;
    CUBESUM_TRY(begin_collective(link, &wait, stream, exchanging, error));
    CUBESUM_TRY(run_aside(link, exchange_aside, &wait, error));
    link->waited_seconds = wait_clock() - link->own_work_ended;
    return CUBESUM_OK;
}

cubesum_status nccl_link_warm_up(nccl_link *link, cubesum_error *error) {
    const char *doing = "trying NCCL";
    const size_t bytes = CHUNK_WORDS * sizeof(uint64_t);
    void *words;
    CUBESUM_TRY(cuda_status(cudaMallocAsync(&words, bytes, link->stream), doing, error));
    cubesum_status status = cuda_status(cudaMemsetAsync(words, 0, bytes, link->stream), doing, error);
    for (size_t count = 2; status == CUBESUM_OK && count <= CHUNK_WORDS; count *= 4)
        status = run_uniform(link, (uniform_call){NCCL_SUM, words, count}, link->stream, error);
    if (!link->is_stuck)
        cudaFreeAsync(words, link->stream);
    link->is_warm = true;
    return status == CUBESUM_OK ? cuda_status(cudaStreamSynchronize(link->stream), doing, error) : status;
}

void nccl_link_close(nccl_link *link) {
    free(link->aside.parcels);
    if (link->is_reached)
        cudaEventDestroy(link->is_reached);
    if (link->stream)
        cudaStreamDestroy(link->stream);
}
