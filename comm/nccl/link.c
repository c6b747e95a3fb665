#include "link.h"

/* The timeout applies to each chunk, so a long sum that makes progress is not cut off. */
enum { CHUNK_WORDS = 1 << 21 };

static const char summing[] = "summing over the ranks";

cubesum_status check_nccl(ncclResult_t result, const char *doing, cubesum_error *error) {
    if (result == ncclSuccess)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "NCCL failed while %s: %s; NCCL_DEBUG=WARN says more", doing,
                        ncclGetErrorString(result));
}

/* The kernels before a sum are this rank's own work, and no wait for a peer. Asking costs a microsecond, so a
 * short wait does not ask. */
static void discount_own_work(const nccl_link *link, peer_wait *wait) {
    if (wait->limit.waited > wait->limit.seconds / 4 && cudaEventQuery(link->is_reached) == cudaErrorNotReady)
        wait->limit.waited = 0;
}

/* With a non-blocking communicator, the sum is on the stream only once NCCL is no longer "in progress". */
static cubesum_status await(nccl_link *link, ncclResult_t progress, cudaStream_t stream, peer_wait *wait,
                            cubesum_error *error) {
    for (;;) {
        if (progress != ncclInProgress) {
            CUBESUM_TRY(check_nccl(progress, summing, error));
            cudaError_t state = cudaStreamQuery(stream);
            if (state != cudaErrorNotReady)
                return check_cuda(state, summing, error);
        }
        CUBESUM_TRY(check_nccl(ncclCommGetAsyncError(link->handle, &progress), summing, error));
        discount_own_work(link, wait);
        CUBESUM_TRY(wait_pause(wait, error));
    }
}

static cubesum_status sum_chunk(nccl_link *link, uint64_t *words, size_t count, cudaStream_t stream,
                                cubesum_error *error) {
    bool is_first = !link->is_reached;
    if (is_first)
        CUBESUM_TRY(
            check_cuda(cudaEventCreateWithFlags(&link->is_reached, cudaEventDisableTiming), summing, error));
    CUBESUM_TRY(check_cuda(cudaEventRecord(link->is_reached, stream), summing, error));
    ncclResult_t progress = ncclAllReduce(words, words, count, ncclUint64, ncclSum, link->handle, stream);
    peer_wait wait = wait_begin(link->guard, is_first ? SLOW_NCCL_SECONDS : 0, summing);
    return await(link, progress, stream, &wait, error);
}

cubesum_status link_sum(nccl_link *link, uint64_t *words, size_t count, cudaStream_t stream,
                        cubesum_error *error) {
    for (size_t done = 0, part; done < count; done += part) {
        part = count - done < CHUNK_WORDS ? count - done : CHUNK_WORDS;
        CUBESUM_TRY(sum_chunk(link, words + done, part, stream, error));
    }
    return CUBESUM_OK;
}

void link_release(nccl_link *link) {
    if (link->is_reached)
        cudaEventDestroy(link->is_reached);
    link->is_reached = NULL;
}
