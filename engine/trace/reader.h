/* One table's unfolded columns on the device: all of the rank's rows, or a chunk of them at a time. */
#pragma once

#include "chunks.h"
#include "view.h"

/* A chunk spans at least `depth` variables. A deeper stream keeps less of a table, but needs a larger chunk.
 * Zeroed, the table is resident. */
typedef struct stream_plan {
    unsigned depth;
    uint64_t chunk_rows; /* a power of two */
} stream_plan;

/* The tables take turns with one buffer for chunks, and one of scratch. */
typedef struct stream_needs {
    size_t kept, chunk, scratch;
} stream_needs;

typedef struct reader_plan {
    trace_view view;
    uint64_t depths;   /* at which its job can stream it, a bit for each */
    bool is_read_once; /* so that loading it would gain nothing */
    bool needs_chunks; /* even if it is loaded, as the job cannot hold what it makes of all rows */
    /* Planned. The list of columns, the next places and the unfolded patterns are presets. */
    stream_plan stream;
    stream_needs needs;
    uint64_t untried; /* of the depths, while the search goes on */
    size_t list_at, places_at, patterns_at, next_rows_at, successors_at, spare_at;
    size_t landing_at, landing_bytes; /* a second buffer for a chunk's own rows, if it has any bytes */
} reader_plan;

typedef struct reader {
    cubesum_context *context;
    const reader_plan *plan;
    const trace_view *view;
    cubesum_error *failure; /* which the readers of a job share. After one, nothing more is read */
    trace held, landing;
    /* The view's columns; then the one that each next-row column is copied from; and in a streamed table, for
     * each, its successors: the value after every run of the rank's rows. */
    column *columns;
    column_set unfolded; /* the same, on the device */
    const uint32_t *next_places;
    row_pattern *row_patterns; /* the host's, on a gathered row */
} reader;

static inline bool reader_streams(const reader_plan *plan) { return plan->stream.chunk_rows > 0; }

/* In low order a rank has one run of adjacent rows; in high order, one in every period. */
static inline uint64_t run_rows(shard part) { return part.is_interleaved ? part.map.run : part.rows; }

static inline uint64_t run_count(shard part) { return divide_up(part.rows, run_rows(part)); }

static inline row_range reader_next_columns(const reader *self, row_map rows) {
    return (row_range){.list = self->unfolded.list + self->held.column_count, .rows = rows};
}

static inline row_range reader_next_sources(const reader *self, row_map rows) {
    return (row_range){.list = self->unfolded.list + self->view->width, .rows = rows};
}

static inline row_range reader_successors(const reader *self, row_map runs) {
    return (row_range){.list = self->unfolded.list + self->view->width + self->view->next_count,
                       .rows = runs};
}

/* Of a row-major matrix of `width` elements a row. */
static inline row_range matrix_rows(const element *matrix, size_t width, row_map rows) {
    return (row_range){
        .run = {{(const char *)matrix, width * sizeof *matrix, .is_ext = true}, sizeof *matrix},
        .rows = rows};
}

/* The rows of a streamed table's buffer: a chunk's, and the one after each of its ranges. */
uint64_t reader_buffer_rows(const trace_view *view, stream_plan how);

/* A GPU's next chunk arrives from the host in such a buffer, while it works on the one before. */
size_t reader_landing_bytes(const machine *rank, const trace_view *view, stream_plan how);

/* Fills in `columns`, and all of `unfolded` but its list. */
void reader_list_columns(reader *self, const char *next_rows, const char *successors);

/* Brings some of a streamed table's own rows to its buffer; or a whole chunk, with its next rows. */
void reader_read(const reader *self, uint64_t first_held, row_map window, uint64_t rows);
void reader_load_chunk(const reader *self, const chunk *piece);

/* The one chunk loop: for (chunk piece = {0}; reader_next_chunk(self, &piece, bits, flag);). Each chunk holds
 * whole subcubes of `bits` variables, and a resident table is one chunk. A failure to read ends the loop, and
 * raises `flag`, a word of the device's. */
bool reader_next_chunk(const reader *self, chunk *piece, unsigned bits, uint64_t *flag);
