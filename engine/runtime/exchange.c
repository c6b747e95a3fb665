/* An exchange goes in rounds, each of which moves one piece of every parcel. That bounds the memory of the
 * transport and of the staging, and gives each round a deadline of its own. */
#include "exchange.h"

#include "engine/base/errors.h"

#include <stdlib.h>

enum { PARCEL_UNIT = 16 };

/* What a rank tells the others of its parcels. */
typedef struct load {
    uint64_t longest, peers; /* that it sends to or receives from, whichever are more */
    uint64_t balance;        /* the ranks' add up to 0 if both ends agree on every size */
} load;

typedef struct exchange {
    backend *main;
    cubesum_comm *comm;
    const parcel *parcels;
    bool is_staged; /* from a GPU's memory through the host's */
    size_t longest, piece_bytes;
    load *loads;
    parcel *pieces;       /* of this round, as the transport sees them */
    char *outbox, *inbox; /* if it is staged */
    uint64_t *scratch;    /* if it goes by sums */
} exchange;

/* Words are copied as they are stored, so any field of 4 bytes will do. */
static void copy_own_parcel(backend *main, parcel own) {
    const size_t word = sizeof(uint32_t);
    row_copy job = {.to = {.run.first = {.data = own.received, .stride = word}, .rows = {0, 1, 1}},
                    .from = {.run.first = {.data = own.sent, .stride = word}, .rows = {0, 1, 1}},
                    .rows = own.sent_bytes / word,
                    .count = 1};
    if (job.rows > 0 && own.sent != own.received)
        main->ops->kernels[CUBESUM_BABYBEAR]->copy_rows(main, &job, 1);
}

/* One block, which begins with the loads. Only the pages that are used cost anything. */
static cubesum_status allocate(exchange *self, cubesum_error *error) {
    const cubesum_comm *comm = self->comm;
    size_t ranks = (size_t)comm->ranks, stage_bytes = self->is_staged ? HOST_ROUND_BYTES : 0;
    size_t scratch_bytes = comm->exchange || comm->exchange_on_device ? 0 : HOST_ROUND_BYTES;
    self->loads = malloc(ranks * (sizeof(load) + sizeof(parcel)) + 2 * stage_bytes + scratch_bytes);
    if (!self->loads)
        return OUT_OF_MEMORY(error);
    self->pieces = (parcel *)(self->loads + ranks);
    self->outbox = (char *)(self->pieces + ranks);
    self->inbox = self->outbox + stage_bytes;
    self->scratch = (uint64_t *)(self->inbox + stage_bytes);
    return backend_status(self->main, error);
}

static uint64_t weight_of_route(int from, int to) {
    return 2 * ((uint64_t)from * MAX_RANKS + (uint64_t)to) + 1;
}

static load own_load(const exchange *self) {
    load own = {0};
    uint64_t receivers = 0, senders = 0;
    for (int rank = self->comm->rank, peer = 0; peer < self->comm->ranks; peer++) {
        const parcel *each = &self->parcels[peer];
        if (peer == rank)
            continue;
        own.longest = max_u64(own.longest, each->sent_bytes);
        own.balance += each->sent_bytes * weight_of_route(rank, peer) -
                       each->received_bytes * weight_of_route(peer, rank);
        receivers += each->sent_bytes > 0;
        senders += each->received_bytes > 0;
    }
    own.peers = max_u64(receivers, senders);
    return own;
}

/* All ranks must cut their parcels alike. A transport would hang or overrun on sizes that do not match. */
static cubesum_status agree_on_pieces(exchange *self, cubesum_error *error) {
    cubesum_comm *comm = self->comm;
    size_t bytes = (size_t)comm->ranks * sizeof(load);
    memset(self->loads, 0, bytes);
    self->loads[comm->rank] = own_load(self);
    CUBESUM_TRY(comm_sum(comm, (uint64_t *)self->loads, bytes / sizeof(uint64_t), error));
    uint64_t peers = 1, balance = 0;
    for (const load *each = self->loads; each < self->loads + comm->ranks; each++) {
        self->longest = max_u64(self->longest, each->longest);
        peers = max_u64(peers, each->peers);
        balance += each->balance;
    }
    if (balance != 0 || peers >= (uint64_t)comm->ranks)
        return FAULTY_MACHINE(error, "the ranks disagree on what they exchange");
    size_t round_bytes = comm->exchange_on_device ? DEVICE_ROUND_BYTES : HOST_ROUND_BYTES;
    self->piece_bytes = round_bytes / peers / PARCEL_UNIT * PARCEL_UNIT;
    return CUBESUM_OK;
}

static parcel piece_at(const exchange *self, int peer, size_t offset) {
    parcel whole = peer == self->comm->rank ? (parcel){0} : self->parcels[peer], piece = {0};
    if (offset < whole.sent_bytes) {
        piece.sent = (const char *)whole.sent + offset;
        piece.sent_bytes = min_u64(whole.sent_bytes - offset, self->piece_bytes);
    }
    if (offset < whole.received_bytes) {
        piece.received = (char *)whole.received + offset;
        piece.received_bytes = min_u64(whole.received_bytes - offset, self->piece_bytes);
    }
    return piece;
}

static cubesum_status move_on_host(exchange *self, cubesum_error *error) {
    cubesum_comm *comm = self->comm;
    if (!comm->exchange)
        return comm_exchange_by_sums(comm, self->pieces, self->scratch, error);
    double mark = 0;
    clock_lap_ms(&mark);
    cubesum_status status = comm->exchange(comm, self->pieces, error);
    comm->waited_ms += clock_lap_ms(&mark);
    return status;
}

static cubesum_status move_through_host(exchange *self, size_t offset, cubesum_error *error) {
    backend *main = self->main;
    char *outbox = self->outbox, *inbox = self->inbox;
    for (parcel *piece = self->pieces; piece < self->pieces + self->comm->ranks; piece++) {
        if (piece->sent_bytes > 0)
            main->ops->download(main, outbox, 0, piece->sent, 0, piece->sent_bytes, 1);
        piece->sent = outbox;
        piece->received = inbox;
        outbox += piece->sent_bytes;
        inbox += piece->received_bytes;
    }
    CUBESUM_TRY(backend_status(main, error));
    CUBESUM_TRY(move_on_host(self, error));
    for (int peer = 0; peer < self->comm->ranks; peer++) {
        parcel piece = piece_at(self, peer, offset);
        if (piece.received_bytes > 0)
            backend_upload(main, piece.received, self->pieces[peer].received, piece.received_bytes);
    }
    return backend_status(main, error);
}

static cubesum_status run_rounds(exchange *self, cubesum_error *error) {
    cubesum_comm *comm = self->comm;
    CUBESUM_TRY(agree_on_pieces(self, error));
    for (size_t offset = 0; offset < self->longest; offset += self->piece_bytes) {
        for (int peer = 0; peer < comm->ranks; peer++)
            self->pieces[peer] = piece_at(self, peer, offset);
        CUBESUM_TRY(comm_check(comm, error));
        CUBESUM_TRY(comm->exchange_on_device
                        ? comm->exchange_on_device(comm, self->pieces, self->main->stream, error)
                    : self->is_staged ? move_through_host(self, offset, error)
                                      : move_on_host(self, error));
    }
    return CUBESUM_OK;
}

cubesum_status context_exchange(cubesum_context *context, const parcel *parcels, cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    CUBESUM_TRY(comm_check(comm, error));
    copy_own_parcel(context->main, parcels[comm->rank]);
    if (comm->ranks == 1)
        return backend_status(context->main, error);
    size_t sent_bytes = 0;
    for (int peer = 0; peer < comm->ranks; peer++)
        sent_bytes += peer == comm->rank ? 0 : parcels[peer].sent_bytes;
    traffic counted = comm->sent;
    count_collective(&counted, comm->ranks, sent_bytes / sizeof(uint64_t));
    exchange self = {context->main, comm, parcels,
                     .is_staged = context->main != context->host && !comm->exchange_on_device};
    cubesum_status status = comm_agree(comm, allocate(&self, error), 0, error);
    if (status == CUBESUM_OK)
        status = comm_break_on(comm, run_rounds(&self, error));
    free(self.loads);
    comm->sent = counted; /* the sums on the way are part of this one collective */
    return status;
}
