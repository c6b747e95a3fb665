/* Checking an opening; see "The opening" in docs/commitment.md. */
#pragma once

#include "opening_channel.h"

/* Reads one from the stream. At least one claim is made. */
cubesum_status opening_verify(const opening_claims *claims, const digest *root, opening_bytes *stream,
                              cubesum_transcript *transcript, cubesum_error *error);

static inline cubesum_status opening_check_end(const opening_bytes *stream, cubesum_error *error) {
    return stream->position == stream->length ? CUBESUM_OK
                                              : REJECTED(error, "the opening goes on after its end");
}
