/* Many messages in one exchange. Those between two ranks travel as one parcel, and so both ends go through
 * them in the same order: once to count them, and once to find their places. */
#pragma once

#include "exchange.h"

typedef struct mail {
    cubesum_context *context;
    parcel *parcels;
} mail;

static inline mail mail_open(cubesum_context *context) { return (mail){context, context_parcels(context)}; }

/* Any message may be counted, whether or not it concerns this rank. Its size is a multiple of 16. */
static inline void mail_count(mail self, int from, int to, size_t bytes) {
    int rank = self.context->comm->rank;
    self.parcels[to].sent_bytes += from == rank ? bytes : 0;
    self.parcels[from].received_bytes += to == rank ? bytes : 0;
}

typedef struct rank_range {
    int first, end;
} rank_range;

/* Where all ranks write to `owner`: those whose messages this rank sends or receives. */
static inline rank_range mail_senders(mail self, int owner) {
    const cubesum_comm *comm = self.context->comm;
    return owner == comm->rank ? (rank_range){0, comm->ranks} : (rank_range){comm->rank, comm->rank + 1};
}

/* `buffer` is the main back end's, and has space for all that the rank sends and receives. */
static inline void mail_lay_out(mail self, char *buffer) {
    for (parcel *each = self.parcels; each < self.parcels + self.context->comm->ranks; each++) {
        if (each->sent_bytes + each->received_bytes == 0)
            continue;
        each->sent = buffer;
        each->received = buffer + each->sent_bytes;
        buffer += each->sent_bytes + each->received_bytes;
        each->sent_bytes = 0;
    }
}

/* Where the next message to a rank is to be written. After the last comes context_exchange. */
static inline void *mail_send(mail self, int to, size_t bytes) {
    self.parcels[to].sent_bytes += bytes;
    return (char *)self.parcels[to].sent + self.parcels[to].sent_bytes - bytes;
}

/* After that, where the next message from a rank lies. */
static inline const void *mail_receive(mail self, int from, size_t bytes) {
    char *message = self.parcels[from].received;
    self.parcels[from].received = message + bytes;
    return message;
}
