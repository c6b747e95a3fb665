/* A round of the all-to-all over MPI. It is a collective, since the heartbeat takes every plain message. */
#include "mpi_comm.h"

#include <stdlib.h>
#include <string.h>

static const char doing[] = "exchanging between the ranks";

/* The parcels of one direction side by side, each with a check word unless it is empty. All in words. */
typedef struct mailbox {
    int counts[MAX_RANKS], starts[MAX_RANKS];
    uint64_t words[HOST_ROUND_BYTES / sizeof(uint64_t) + MAX_RANKS];
} mailbox;

static uint64_t *make_place(mailbox *box, int peer, size_t bytes) {
    box->starts[peer] = peer > 0 ? box->starts[peer - 1] + box->counts[peer - 1] : 0;
    box->counts[peer] = bytes > 0 ? (int)(bytes / sizeof(uint64_t)) + 1 : 0;
    return box->words + box->starts[peer];
}

/* It covers the route too, so a parcel that went astray does not pass. */
static uint64_t check_word(const uint64_t *words, size_t count, int from, int to) {
    return mpi_check_word(words, count, 1 + from * MAX_RANKS + to);
}

static void pack(mailbox *outbox, const parcel *piece, int rank, int peer) {
    uint64_t *words = make_place(outbox, peer, piece->sent_bytes);
    size_t count = piece->sent_bytes / sizeof *words;
    if (count == 0)
        return;
    memcpy(words, piece->sent, piece->sent_bytes);
    words[count] = check_word(words, count, rank, peer);
}

static cubesum_status unpack(const parcel *piece, const mailbox *inbox, int rank, int peer,
                             cubesum_error *error) {
    const uint64_t *words = inbox->words + inbox->starts[peer];
    size_t count = piece->received_bytes / sizeof *words;
    if (count == 0)
        return CUBESUM_OK;
    if (words[count] != check_word(words, count, peer, rank))
        return CUBESUM_FAIL(error, CUBESUM_FAILED,
                            "what rank %d sent arrived corrupted: the network or some memory is faulty",
                            peer);
    memcpy(piece->received, words, piece->received_bytes);
    return CUBESUM_OK;
}

cubesum_status mpi_exchange(cubesum_comm *self, const parcel *parcels, cubesum_error *error) {
    mpi_comm *comm = (mpi_comm *)self;
    if (!comm->mailboxes && !(comm->mailboxes = malloc(2 * sizeof(mailbox))))
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    mailbox *outbox = &comm->mailboxes[0], *inbox = &comm->mailboxes[1];
    for (int peer = 0; peer < self->ranks; peer++) {
        pack(outbox, &parcels[peer], self->rank, peer);
        make_place(inbox, peer, parcels[peer].received_bytes);
    }
    MPI_Request request;
    CUBESUM_TRY(
        mpi_status(MPI_Ialltoallv(outbox->words, outbox->counts, outbox->starts, MPI_UINT64_T, inbox->words,
                                  inbox->counts, inbox->starts, MPI_UINT64_T, comm->ranks, &request),
                   doing, error));
    CUBESUM_TRY(mpi_await(comm, &request, doing, error));
    for (int peer = 0; peer < self->ranks; peer++)
        CUBESUM_TRY(unpack(&parcels[peer], inbox, self->rank, peer, error));
    return CUBESUM_OK;
}
