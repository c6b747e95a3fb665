#include "lines.h"

#include "read_ahead.h"

#include <stdlib.h>
#include <string.h>

/* Above the longest row that the limit on columns allows. */
enum { MAX_LINE_BYTES = 64 << 20 };

void lines_open(line_reader *lines, const input_file *file, size_t offset, size_t expected_bytes) {
    lines->file = file;
    lines->step = smaller(expected_bytes, LINE_BUFFER_BYTES);
    lines->grown = NULL;
    lines_restart(lines, offset);
}

void lines_restart(line_reader *lines, size_t offset) {
    lines->unread = (span){lines->buffer, lines->buffer};
    lines->end_offset = offset;
}

void lines_close(line_reader *lines) { free(lines->grown); }

/* Reads again from the start of the unfinished line, and further than before. Inlined, this would slow the
 * taking of every line. */
__attribute__((noinline)) static cubesum_status refill(line_reader *lines, cubesum_error *error) {
    const input_file *file = lines->file;
    size_t offset = lines_offset(lines, lines->unread.begin), unfinished = lines->end_offset - offset;
    if (unfinished >= MAX_LINE_BYTES)
        return BAD_INPUT(error, "%s: line %zu: is over 64 MiB long; lines end in LF or CRLF", file->path,
                         line_number_at(file, offset));
    if (2 * unfinished > lines->step) {
        lines->step = smaller(2 * lines->step, MAX_LINE_BYTES);
        if (lines->step > LINE_BUFFER_BYTES) {
            free(lines->grown);
            if (!(lines->grown = malloc(lines->step)))
                return NO_MEMORY(error);
        }
    }
    char *buffer = lines->grown ? lines->grown : lines->buffer;
    size_t count = smaller(lines->step, file->size - offset);
    lines->unread = (span){buffer, buffer + count};
    lines->end_offset = offset + count;
    return read_ahead(file, ONLY_LANE, buffer, offset, count, error);
}

cubesum_status lines_take(line_reader *lines, span *line, cubesum_error *error) {
    for (;;) {
        span rest = lines->unread;
        const char *newline = memchr(rest.begin, '\n', span_length(rest));
        if (!newline && lines->end_offset < lines->file->size) {
            CUBESUM_TRY(refill(lines, error));
            continue;
        }
        lines->unread.begin = newline ? newline + 1 : rest.end;
        span text = trimmed((span){rest.begin, newline ? newline : rest.end});
        if (text.begin < text.end || !newline) {
            *line = text.begin < text.end ? text : (span){NULL, NULL};
            return CUBESUM_OK;
        }
    }
}

size_t line_number_at(const input_file *file, size_t offset) {
    char text[LINE_BUFFER_BYTES];
    cubesum_error unread;
    size_t number = 1;
    for (size_t done = 0, count; done < offset; done += count) {
        count = smaller(offset - done, sizeof text);
        if (input_read(file, text, done, count, &unread) != CUBESUM_OK)
            break;
        for (size_t i = 0; i < count; i++)
            number += text[i] == '\n';
    }
    return number;
}
