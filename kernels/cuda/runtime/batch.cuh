/* One launch for the like jobs of many tables. The jobs go up through the descriptor buffer, and a block
 * finds its own by its index. */
#pragma once

#include "descriptor_buffer.cuh"
#include "launch.cuh"

template <typename Job> struct alignas(DESCRIPTOR_ALIGNMENT) batch_entry {
    Job job;
    uint64_t first_block;
};

/* Where a batch lies in the buffer. */
template <typename Job> struct batch {
    size_t offset;
    unsigned count;
    uint64_t blocks;
};

/* The same, for a kernel. */
template <typename Job> struct posted_batch {
    const batch_entry<Job> *entries;
    unsigned count;
    uint64_t blocks;

    /* Turns an index among all blocks into one among the job's. */
    __device__ const Job &job_of(uint64_t *block) const {
        unsigned low = 0;
        for (unsigned high = count; high - low > 1;) {
            unsigned middle = (low + high) / 2;
            (entries[middle].first_block <= *block ? low : high) = middle;
        }
        *block -= entries[low].first_block;
        return entries[low].job;
    }
};

/* A batch's jobs are added one after the other. A failure becomes the back end's fault. */
template <typename Job>
static void batch_add(backend *self, batch<Job> *jobs, const Job &job, uint64_t blocks) {
    if (jobs->count == 0)
        jobs->offset = cuda_of(self)->descriptors.used;
    void *buffer = blocks > 0 ? descriptor_buffer_take(self, sizeof(batch_entry<Job>)) : NULL;
    if (!buffer)
        return;
    batch_entry<Job> entry = {job, jobs->blocks};
    memcpy(buffer, &entry, sizeof entry);
    jobs->count++;
    jobs->blocks += blocks;
}

/* After descriptor_buffer_post. */
template <typename Job> static posted_batch<Job> posted(backend *self, batch<Job> jobs) {
    return {(const batch_entry<Job> *)(cuda_of(self)->descriptors.device + jobs.offset), jobs.count,
            jobs.blocks};
}

/* A whole block calls this, to copy a job to shared memory. */
template <typename Job> DEVICE void fetch_job(Job *shared, const Job *job) {
    for (unsigned i = threadIdx.x; i < sizeof(Job) / sizeof(uint32_t); i += blockDim.x)
        ((uint32_t *)shared)[i] = ((const uint32_t *)job)[i];
    __syncthreads();
}

/* A batch that has the buffer to itself. A lone job travels with the launch, which saves the upload's time.
 */
template <typename Job> struct job_list {
    Job lone;
    posted_batch<Job> several;

    /* A whole block calls this. Gives its index among its job's blocks. */
    __device__ uint64_t fetch(Job *shared) const {
        uint64_t block = blockIdx.x;
        fetch_job(shared, several.count > 1 ? &several.job_of(&block) : &lone);
        return block;
    }
};

template <typename Job> static job_list<Job> post_list(backend *self, batch<Job> jobs) {
    descriptor_buffer *descriptors = &cuda_of(self)->descriptors;
    job_list<Job> list = {};
    if (jobs.count == 1) {
        memcpy(&list.lone, descriptors->host + jobs.offset, sizeof(Job));
        descriptors->used = 0;
    }
    descriptor_buffer_post(self);
    list.several = posted(self, jobs);
    return list;
}
