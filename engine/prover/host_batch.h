/* Batching on the host, from each claim's own polynomial. It serves statements with sums, whose weights are
 * drawn only after the first pass. */
#pragma once

#include "engine/sumcheck/session.h"
#include "engine/verifier/channel.h"

typedef struct host_batch {
    channel *channel;
    const sumcheck_shape *part;
    const cubesum_session *session;
    element *skip_eqs; /* for each claim, the coefficients of eq's factor in the skipped variables */
    element *polynomial;
} host_batch;

/* Starts with the first two members. It comes before the session, after which no rank may fail alone. */
cubesum_status host_batch_open(host_batch *self, cubesum_error *error);

/* Gives the sums that a proof carries. */
cubesum_status host_batch_take_sums(host_batch *self, cubesum_value *sums, const cubesum_session *session,
                                    cubesum_error *error);

/* This round's polynomial, once the channel has drawn the weights. */
const element *host_batch_polynomial(const host_batch *self);

/* Before the session does. */
void host_batch_bind(const host_batch *self, element challenge);
