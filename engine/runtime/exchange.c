/* An exchange goes in rounds, each of which moves one piece of every parcel. That bounds the memory of the
 * transport and of the staging, and gives each round a deadline of its own. */
#include "exchange.h"

#include "engine/base/errors.h"

enum { PARCEL_UNIT = 16 };

typedef struct exchange {
    backend *main;
    cubesum_comm *comm;
    post_office *post;
    size_t piece_bytes;
} exchange;

parcel *context_parcels(cubesum_context *context) {
    return memset(context->post->parcels, 0, (size_t)context->comm->ranks * sizeof(parcel));
}

static parcel piece_at(const exchange *self, int peer, size_t offset) {
    parcel whole = peer == self->comm->rank ? (parcel){0} : self->post->parcels[peer], piece = {0};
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

static cubesum_status move_on_host(const exchange *self, cubesum_error *error) {
    cubesum_comm *comm = self->comm;
    if (!comm->exchange)
        return comm_exchange_by_sums(comm, self->post->pieces, self->post->scratch, error);
    double mark = 0;
    clock_lap_ms(&mark);
    cubesum_status status = comm->exchange(comm, self->post->pieces, error);
    comm->waited_ms += clock_lap_ms(&mark);
    return status;
}

static cubesum_status move_through_host(const exchange *self, size_t offset, cubesum_error *error) {
    backend *main = self->main;
    char *outbox = self->post->outbox, *inbox = self->post->inbox;
    parcel *pieces = self->post->pieces;
    for (parcel *piece = pieces; piece < pieces + self->comm->ranks; piece++) {
        if (piece->sent_bytes > 0)
            backend_download(main, outbox, piece->sent, piece->sent_bytes);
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
            backend_upload(main, piece.received, pieces[peer].received, piece.received_bytes);
    }
    return backend_status(main, error);
}

/* A transport would overrun its buffers beyond the bounds. */
static cubesum_status measure_parcels(const exchange *self, size_t *sent_bytes, exchange_bounds bounds,
                                      cubesum_error *error) {
    int receivers = 0, senders = 0;
    size_t longest = 0;
    for (int peer = 0; peer < self->comm->ranks; peer++) {
        parcel each = peer == self->comm->rank ? (parcel){0} : self->post->parcels[peer];
        *sent_bytes += each.sent_bytes;
        longest = max_u64(longest, max_u64(each.sent_bytes, each.received_bytes));
        receivers += each.sent_bytes > 0;
        senders += each.received_bytes > 0;
    }
    if (longest > bounds.longest || receivers > bounds.peers || senders > bounds.peers)
        return FAULTY_MACHINE(error, "an exchange is larger than its plan");
    return backend_status(self->main, error);
}

static cubesum_status run_rounds(cubesum_context *context, exchange_bounds bounds, cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    size_t round_bytes = comm->exchange_on_device ? DEVICE_ROUND_BYTES : HOST_ROUND_BYTES, sent_bytes = 0;
    exchange self = {context->main, comm, context->post,
                     round_bytes / (size_t)bounds.peers / PARCEL_UNIT * PARCEL_UNIT};
    parcel own = self.post->parcels[comm->rank];
    if (own.sent_bytes > 0 && own.sent != own.received)
        self.main->ops->copy(self.main, own.received, own.sent, own.sent_bytes);
    CUBESUM_TRY(measure_parcels(&self, &sent_bytes, bounds, error));
    traffic counted = comm->sent;
    count_collective(&counted, comm->ranks, sent_bytes / sizeof(uint64_t));
    for (size_t offset = 0; offset < bounds.longest; offset += self.piece_bytes) {
        for (int peer = 0; peer < comm->ranks; peer++)
            self.post->pieces[peer] = piece_at(&self, peer, offset);
        CUBESUM_TRY(comm_check(comm, error));
        CUBESUM_TRY(comm->exchange_on_device
                        ? comm->exchange_on_device(comm, self.post->pieces, self.main->stream, error)
                    : self.main != context->host ? move_through_host(&self, offset, error)
                                                 : move_on_host(&self, error));
    }
    comm->sent = counted; /* any sums on the way are part of this one collective */
    return CUBESUM_OK;
}

cubesum_status context_exchange(cubesum_context *context, exchange_bounds bounds, cubesum_error *error) {
    return comm_break_on(context->comm, run_rounds(context, bounds, error));
}

void context_mark_exchange(cubesum_context *context) {
    if (context->main->ops->mark_detour)
        context->main->ops->mark_detour(context->main);
}

cubesum_status context_exchange_beside(cubesum_context *context, exchange_bounds bounds,
                                       cubesum_error *error) {
    backend *main = context->main;
    if (!main->ops->begin_detour)
        return context_exchange(context, bounds, error);
    main->ops->begin_detour(main);
    cubesum_status status = context_exchange(context, bounds, error);
    main->ops->end_detour(main);
    return status;
}
