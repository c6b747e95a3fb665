#include "mpi_comm.h"

#include <string.h>

cubesum_status mpi_status(int result, const char *doing, cubesum_error *error) {
    if (result == MPI_SUCCESS)
        return CUBESUM_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(result, reason, &length);
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "MPI failed while %s: %s", doing, reason);
}

cubesum_status mpi_await(mpi_comm *comm, MPI_Request *request, const char *doing, cubesum_error *error) {
    peer_wait wait = wait_begin(&comm->guard, 0, doing);
    for (;;) {
        int is_done = 0;
        CUBESUM_TRY(mpi_status(MPI_Test(request, &is_done, MPI_STATUS_IGNORE), doing, error));
        if (is_done)
            return CUBESUM_OK;
        CUBESUM_TRY(wait_pause(&wait, error));
    }
}

/* The words, weighted ..., 5, 3, 1, plus the number of ranks that they are the sum of. That is linear, so the
 * ranks' check words add up to the sum's; the weights are odd, so any change to one word shows; and zeros do
 * not pass. It guards the first agreement too, and so must never change. */
uint64_t mpi_check_word(const uint64_t *words, size_t count, int ranks) {
    uint64_t total = 0, total_of_totals = 0;
    for (size_t i = 0; i < count; i++) {
        total += words[i];
        total_of_totals += total;
    }
    return 2 * total_of_totals - total + (uint64_t)ranks;
}

static cubesum_status sum_chunk(mpi_comm *comm, uint64_t *words, size_t count, cubesum_error *error) {
    const char *doing = "summing over the ranks";
    uint64_t *chunk = comm->chunk;
    memcpy(chunk, words, count * sizeof *words);
    chunk[count] = mpi_check_word(chunk, count, 1);
    MPI_Request request;
    CUBESUM_TRY(mpi_status(
        MPI_Iallreduce(MPI_IN_PLACE, chunk, (int)count + 1, MPI_UINT64_T, MPI_SUM, comm->ranks, &request),
        doing, error));
    CUBESUM_TRY(mpi_await(comm, &request, doing, error));
    if (chunk[count] != mpi_check_word(chunk, count, comm->base.ranks))
        return CUBESUM_FAIL(error, CUBESUM_FAILED,
                            "a sum over the ranks arrived corrupted: the network or some memory is faulty");
    memcpy(words, chunk, count * sizeof *words);
    return CUBESUM_OK;
}

cubesum_status mpi_sum(cubesum_comm *self, uint64_t *words, size_t count, cubesum_error *error) {
    mpi_comm *comm = (mpi_comm *)self;
    CUBESUM_TRY(comm_check(self, error));
    for (size_t done = 0, part; done < count; done += part) {
        part = count - done < comm->chunk_words ? count - done : comm->chunk_words;
        CUBESUM_TRY(sum_chunk(comm, words + done, part, error));
    }
    return CUBESUM_OK;
}
