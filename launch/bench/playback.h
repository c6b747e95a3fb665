/* One rank of a recorded job, alone. It hears the tape, and times the stretches between its collectives. */
#pragma once

#include "tape.h"

typedef struct playback {
    cubesum_comm comm;
    const tape *recorded;
    backend *main;
    char **heard; /* on the device, for each collective */
    size_t position;
    /* A sum then takes what the rank gives now in place of what it gave, and parcels must be as they were. So
     * the right result shows that the rank has done all its work. */
    bool checks;
    double *stretch_ms; /* before each collective, and after the last */
    double mark;
} playback;

/* Puts on the device what the rank heard in the first `end` collectives. All lasts as long as `memory`. */
cubesum_status playback_open(playback *self, arena *memory, cubesum_context *context, const tape *recorded,
                             size_t end, int rank, cubesum_error *error);

/* Goes to a position, and starts the clock. */
void playback_seek(playback *self, size_t position);

/* Ends the last stretch. */
void playback_stop(playback *self);
