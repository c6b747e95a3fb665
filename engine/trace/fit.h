/* The one search for what fits in memory: which tables are streamed, how deep, and in how large chunks. */
#pragma once

#include "reader.h"

typedef stream_needs (*stream_measure)(void *user, size_t table, stream_plan how);

static inline bool fit_must_stream(const reader_plan *table) {
    return table->needs_chunks || (table->is_read_once && table->view.trace->copy_bytes > 0);
}

/* Chooses streams that keep to the machine's budget, or else those that need least. */
void fit_streams(const machine *rank, reader_plan *tables, size_t count, stream_measure measure, void *user);
