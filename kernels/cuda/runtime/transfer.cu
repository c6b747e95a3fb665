#include "launch.cuh"
#include "transfer.cuh"

#include <unistd.h>

enum { POSTING_THREADS = 512, MOST_POSTED_WORDS = 1 << 16, AWAITED_BYTE = 0xfe, DOZE_MICROSECONDS = 20 };

/* What a posted word holds until it arrives. A flag after the words would have to wait for a fence. */
constexpr uint64_t AWAITED_WORD = UINT64_MAX / UINT8_MAX * AWAITED_BYTE;

/* Mapped host memory. A kernel that writes its results here is heard microseconds sooner than a copy. */
struct result_buffer {
    uint64_t words[MOST_POSTED_WORDS];
    alignas(sizeof(element)) char shown[MOST_SHOWN_BYTES];
};

void cuda_open_transfers(backend *self) {
    cuda_backend *cuda = cuda_of(self);
    cuda_check(self, cudaHostAlloc(&cuda->results, sizeof(result_buffer), cudaHostAllocMapped),
               "to map host memory");
    for (upload_stage &stage : cuda->stages)
        cuda_check(self, cudaEventCreateWithFlags(&stage.is_free, cudaEventDisableTiming),
                   "to make an event");
}

void cuda_close_transfers(backend *self) {
    cudaFreeHost(cuda_of(self)->results);
    for (upload_stage &stage : cuda_of(self)->stages) {
        cudaFreeHost(stage.block);
        if (stage.is_free)
            cudaEventDestroy(stage.is_free);
    }
}

static void copy_pieces(backend *self, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                        size_t bytes, size_t count, cudaMemcpyKind kind) {
    const size_t pitch_limit = 1 << 30;
    const char *doing = kind == cudaMemcpyHostToDevice ? "to take an upload" : "in a kernel or a copy";
    cudaStream_t stream = cuda_enter(self);
    if (count > 1 && min_u64(to_pitch, from_pitch) >= bytes && max_u64(to_pitch, from_pitch) <= pitch_limit) {
        cuda_check(self, cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, kind, stream),
                   doing);
        return;
    }
    for (size_t i = 0; i < count; i++)
        cuda_check(self,
                   cudaMemcpyAsync((char *)to + i * to_pitch, (const char *)from + i * from_pitch, bytes,
                                   kind, stream),
                   doing);
}

void cuda_upload(backend *self, void *to, size_t to_pitch, const void *host, size_t host_pitch, size_t bytes,
                 size_t count) {
    copy_pieces(self, to, to_pitch, host, host_pitch, bytes, count, cudaMemcpyHostToDevice);
}

void cuda_download(backend *self, void *host, size_t host_pitch, const void *from, size_t from_pitch,
                   size_t bytes, size_t count) {
    copy_pieces(self, host, host_pitch, from, from_pitch, bytes, count, cudaMemcpyDeviceToHost);
    cuda_finish(self, NULL);
}

/* The driver's own waits spin, unless the whole process is told otherwise. */
template <typename awaited>
static void doze_if_sharing(const backend *self, cudaError_t (*query)(awaited), awaited work) {
    while (self->shares_cores && query(work) == cudaErrorNotReady)
        usleep(DOZE_MICROSECONDS);
}

void *cuda_next_stage(backend *self, size_t bytes) {
    cuda_backend *cuda = cuda_of(self);
    cuda_check(self, cudaEventRecord(cuda->stages[cuda->lent_stage].is_free, cuda_enter(self)),
               "to take an upload");
    cuda->lent_stage = (cuda->lent_stage + 1) % UPLOAD_STAGES;
    upload_stage *stage = &cuda->stages[cuda->lent_stage];
    doze_if_sharing(self, cudaEventQuery, stage->is_free);
    cuda_check(self, cudaEventSynchronize(stage->is_free), "in a kernel or a copy");
    if (stage->bytes < bytes) {
        cudaFreeHost(stage->block);
        stage->bytes = bytes;
        if (cudaHostAlloc(&stage->block, bytes, cudaHostAllocDefault) != cudaSuccess) {
            cudaGetLastError();
            *stage = {NULL, 0, stage->is_free};
        }
    }
    return stage->block;
}

const void *cuda_show(backend *self, const void *host, size_t bytes) {
    return memcpy(cuda_of(self)->results->shown, host, bytes);
}

cubesum_status cuda_finish(backend *self, cubesum_error *error) {
    cudaStream_t stream = cuda_enter(self);
    doze_if_sharing(self, cudaStreamQuery, stream);
    cuda_check(self, cudaStreamSynchronize(stream), "in a kernel or a copy");
    return backend_status(self, error);
}

static __global__ void post_kernel(uint64_t *posted, uint64_t *words, unsigned count) {
    unsigned own = blockIdx.x * POSTING_THREADS + threadIdx.x;
    await_last_kernel();
    if (own < count) {
        posted[own] = words[own];
        words[own] = 0;
    }
}

/* A failed kernel never posts, and a result may happen to be AWAITED_WORD. So after some milliseconds the
 * stream takes over the waiting, and on shared cores at once. */
static cubesum_status await_words(backend *self, const uint64_t *posted, size_t count, cubesum_error *error) {
    unsigned polls_left = self->shares_cores ? 1 : 1 << 22;
    for (size_t i = 0; i < count; i++)
        while (__atomic_load_n(&posted[i], __ATOMIC_ACQUIRE) == AWAITED_WORD)
            if (--polls_left == 0)
                return cuda_finish(self, error);
    return backend_status(self, error);
}

cubesum_status cuda_take(backend *self, uint64_t *host, uint64_t *words, size_t count, cubesum_error *error) {
    cudaStream_t stream = cuda_enter(self);
    size_t bytes = count * sizeof *words;
    CUBESUM_TRY(backend_status(self, error));
    if (count == 0)
        return cuda_finish(self, error);
    if (count > MOST_POSTED_WORDS) {
        cuda_check(self, cudaMemcpyAsync(host, words, bytes, cudaMemcpyDeviceToHost, stream),
                   "in a kernel or a copy");
        self->ops->clear(self, words, bytes);
        return cuda_finish(self, error);
    }
    uint64_t *posted = cuda_of(self)->results->words;
    memset(posted, AWAITED_BYTE, bytes);
    launch_maybe_early(self, stream, true, post_kernel, divide_up(count, POSTING_THREADS), POSTING_THREADS, 0,
                       posted, words, (unsigned)count);
    CUBESUM_TRY(await_words(self, posted, count, error));
    memcpy(host, posted, bytes);
    return CUBESUM_OK;
}
