/* The lines of a text file, read through a buffer that holds a few of them. */
#pragma once

#include "file.h"

typedef struct span {
    const char *begin, *end;
} span;

static inline size_t span_length(span text) { return (size_t)(text.end - text.begin); }

/* Without the spaces, tabs and CRs at its ends. */
static inline span trimmed(span text) {
    while (text.begin < text.end && (*text.begin == ' ' || *text.begin == '\t' || *text.begin == '\r'))
        text.begin++;
    while (text.begin < text.end && (text.end[-1] == ' ' || text.end[-1] == '\t' || text.end[-1] == '\r'))
        text.end--;
    return text;
}

enum { LINE_BUFFER_BYTES = 64 << 10 };

/* It must not move once it is open. */
typedef struct line_reader {
    const input_file *file;
    span unread;
    size_t end_offset; /* where `unread` ends in the file */
    size_t step;       /* bytes to read at a time */
    char *grown;       /* the buffer, once a line has been too long for the one below */
    char buffer[LINE_BUFFER_BYTES];
} line_reader;

/* Starts at `offset`. About `expected_bytes` will be taken. */
void lines_open(line_reader *lines, const input_file *file, size_t offset, size_t expected_bytes);
void lines_restart(line_reader *lines, size_t offset);
void lines_close(line_reader *lines);

/* The next line that is not blank, trimmed. It lasts until the next call; `begin` is NULL at the end. */
cubesum_status lines_take(line_reader *lines, span *line, cubesum_error *error);

/* Where a letter of the last line, or the first unread one, lies in the file. */
static inline size_t lines_offset(const line_reader *lines, const char *letter) {
    return lines->end_offset - (size_t)(lines->unread.end - letter);
}

/* Counted from 1. This reads the file up to `offset`, and so is for messages only. */
size_t line_number_at(const input_file *file, size_t offset);
