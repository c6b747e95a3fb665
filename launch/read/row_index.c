#include "row_index.h"

#include <stdlib.h>

/* Skipping this much text takes no longer than the system call that reads it. */
enum { LEAST_BYTES_AN_ENTRY = 256 };

typedef struct bookmark {
    uint64_t serial, row;
    size_t offset;
} bookmark;

static _Thread_local bookmark last_read;

cubesum_status row_index_create(row_index *index, const input_file *file, size_t most_bytes,
                                cubesum_error *error) {
    index->capacity =
        smaller(most_bytes / sizeof *index->offsets, file->size / LEAST_BYTES_AN_ENTRY) / 2 * 2 + 2;
    index->offsets = calloc(index->capacity, sizeof *index->offsets);
    return index->offsets ? CUBESUM_OK : NO_MEMORY(error);
}

/* The capacity is even, so the row that finds the index full is still due once it has been thinned. */
void row_index_add(row_index *index, size_t offset) {
    uint64_t row = index->rows++;
    if (row % ((uint64_t)1 << index->spacing_bits) != 0)
        return;
    if (row >> index->spacing_bits == index->capacity) {
        for (size_t i = 0; i < index->capacity / 2; i++)
            index->offsets[i] = index->offsets[2 * i];
        index->spacing_bits++;
    }
    index->offsets[row >> index->spacing_bits] = offset;
}

void row_index_free(row_index *index) { free(index->offsets); }

cubesum_status row_index_seek(const row_index *index, const input_file *file, line_reader *lines,
                              uint64_t first_row, uint64_t rows, cubesum_error *error) {
    uint64_t entry = first_row >> index->spacing_bits;
    bookmark start = {file->serial, entry << index->spacing_bits, index->offsets[entry]};
    if (last_read.serial == file->serial && last_read.row > start.row && last_read.row <= first_row)
        start = last_read;
    size_t mean_row_bytes = file->size / index->rows + 1;
    lines_open(lines, file, start.offset, (first_row + rows + 1 - start.row) * mean_row_bytes);
    span skipped;
    for (uint64_t row = start.row; row < first_row; row++)
        CUBESUM_TRY(lines_take_row(lines, &skipped, error));
    return CUBESUM_OK;
}

void row_index_bookmark(const line_reader *lines, uint64_t row) {
    last_read = (bookmark){lines->file->serial, row, lines_offset(lines, lines->unread.begin)};
}
