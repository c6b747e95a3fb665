/* The all-to-all of a transport that has only sums: each rank in turn broadcasts all that it sends. */
#include "comm.h"

#include <string.h>

/* Tells where each rank's parcel ends among the sender's, and gives this rank's start and the total. */
static cubesum_status broadcast_layout(cubesum_comm *comm, int sender, const parcel *parcels, uint64_t *ends,
                                       size_t *start, size_t *total, cubesum_error *error) {
    uint64_t end = 0;
    for (int peer = 0; peer < comm->ranks; peer++)
        ends[peer] = end += comm->rank == sender ? parcels[peer].sent_bytes : 0;
    CUBESUM_TRY(comm_sum(comm, ends, (size_t)comm->ranks, error));
    *start = comm->rank > 0 ? ends[comm->rank - 1] : 0;
    *total = ends[comm->ranks - 1];
    if (*total > HOST_ROUND_BYTES || *start > *total || parcels[sender].received_bytes > *total - *start)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "the sizes of an exchange arrived corrupted");
    return CUBESUM_OK;
}

static void pack(char *packed, const parcel *parcels, int ranks) {
    for (const parcel *each = parcels; each < parcels + ranks; packed += each++->sent_bytes)
        if (each->sent_bytes > 0)
            memcpy(packed, each->sent, each->sent_bytes);
}

cubesum_status comm_exchange_by_sums(cubesum_comm *comm, const parcel *parcels, uint64_t *scratch,
                                     cubesum_error *error) {
    for (int sender = 0; sender < comm->ranks; sender++) {
        size_t start, total;
        CUBESUM_TRY(broadcast_layout(comm, sender, parcels, scratch, &start, &total, error));
        if (total == 0)
            continue;
        if (comm->rank == sender)
            pack((char *)scratch, parcels, comm->ranks);
        else
            memset(scratch, 0, total);
        CUBESUM_TRY(comm_sum(comm, scratch, total / sizeof *scratch, error));
        if (parcels[sender].received_bytes > 0)
            memcpy(parcels[sender].received, (char *)scratch + start, parcels[sender].received_bytes);
    }
    return CUBESUM_OK;
}
