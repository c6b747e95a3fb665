/* Where the rows of a text file begin. It lists every so many, and fewer as the file turns out longer. */
#pragma once

#include "lines.h"

/* Starts zeroed. */
typedef struct row_index {
    uint64_t rows;
    size_t *offsets; /* of every 2^spacing_bits-th row */
    size_t capacity;
    unsigned spacing_bits;
} row_index;

/* The index takes about `most_bytes` at most. Add each line that lines_take_row gives, from the first row on.
 */
cubesum_status row_index_create(row_index *index, const input_file *file, size_t most_bytes,
                                cubesum_error *error);
void row_index_add(row_index *index, size_t offset);
void row_index_free(row_index *index);

/* Opens `lines` so that `first_row` is taken next. Close it even if this fails. */
cubesum_status row_index_seek(const row_index *index, const input_file *file, line_reader *lines,
                              uint64_t first_row, uint64_t rows, cubesum_error *error);

/* Notes that `lines` stands before `row`, so that this thread's next seek need not go back further. */
void row_index_bookmark(const line_reader *lines, uint64_t row);
