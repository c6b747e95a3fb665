/* Telling of the error that ends the job: in a line on standard error, and with --json as the result too.
 * Nothing here allocates, and any thread may call it. */
#pragma once

#include "errors.h"

/* `gives_verdict` has a rejection say so in the key that a success would have. */
void failure_ask_for_json(bool gives_verdict);
void failure_hold_back_json(bool is_held_back);

/* Once MPI has joined the ranks. */
void failure_set_rank(int rank);

/* There is no JSON if the process has printed a result already. */
void failure_print(const cubesum_error *error);

/* For an error that several ranks may meet, and that each tells of at once. Only the JSON waits for its turn.
 */
void failure_print_json_in_turn(const cubesum_error *error);

/* Ranks that give up at the same moment speak in turn. The first ends the job, so there is one message. A
 * turn outlasts the second that mpirun lets pass before it ends the other ranks. */
static inline unsigned failure_seconds_until_turn(int rank) { return 2 * (unsigned)(rank < 3 ? rank : 3); }
