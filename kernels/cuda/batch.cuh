/* One launch for the like jobs of many tables. The jobs go up through the back end's board, and a block finds
 * its own by its index. */
#pragma once

#include "cuda.cuh"

template <typename Job> struct alignas(BOARD_ALIGNMENT) batch_entry {
    Job job;
    uint64_t first_block;
};

/* Where a batch lies on the board. */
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
        jobs->offset = cuda_of(self)->board.used;
    void *room = blocks > 0 ? cuda_board_take(self, sizeof(batch_entry<Job>)) : NULL;
    if (!room)
        return;
    batch_entry<Job> entry = {job, jobs->blocks};
    memcpy(room, &entry, sizeof entry);
    jobs->count++;
    jobs->blocks += blocks;
}

/* After cuda_board_post. */
template <typename Job> static posted_batch<Job> posted(backend *self, batch<Job> jobs) {
    return {(const batch_entry<Job> *)(cuda_of(self)->board.device + jobs.offset), jobs.count, jobs.blocks};
}
