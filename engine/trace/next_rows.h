/* Next-row columns. A rank shifts its rows by one, and gets the row after each of its runs from its
 * neighbour, which starts a run there. */
#pragma once

#include "engine/runtime/mail.h"
#include "reader.h"

/* The tables' exchange number `turn`, as one rank has it. */
typedef struct next_rows_turn {
    exchange_bounds bounds; /* whose longest is 0 after the last turn */
    size_t sent_bytes, mail_bytes;
} next_rows_turn;

/* The first takes most. */
next_rows_turn next_rows_plan(const reader_plan *tables, size_t count, int rank, int ranks, uint64_t turn);

/* Collective. Fills in resident tables' next-row columns, and streamed ones' successors. `jobs` is space for
 * two a table. */
cubesum_status next_rows_copy(const reader *tables, size_t count, char *mail_buffer, row_copy *jobs,
                              cubesum_error *error);
