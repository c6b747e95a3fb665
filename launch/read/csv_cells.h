/* One line of a CSV file, taken apart. */
#pragma once

#include <stdbool.h>
#include <string.h>

typedef struct span {
    const char *begin, *end;
} span;

static inline size_t span_length(span text) { return (size_t)(text.end - text.begin); }

static inline bool is_among(char letter, const char *letters) { return letter && strchr(letters, letter); }

/* Without the spaces and CRs at its ends, nor tabs unless they separate cells. */
static inline span trimmed(span text, char separator) {
    char tab = separator == '\t' ? ' ' : '\t';
    while (text.begin < text.end && (*text.begin == ' ' || *text.begin == tab || *text.begin == '\r'))
        text.begin++;
    while (text.begin < text.end && (text.end[-1] == ' ' || text.end[-1] == tab || text.end[-1] == '\r'))
        text.end--;
    return text;
}

#define NUMBER_STARTS "+-0123456789"
#define SEPARATORS ";\t,| "
#define BLANKS ' ' /* as a separator: any run of spaces and tabs */

/* The first of the SEPARATORS that the line has. Beside semicolons or tabs, a comma is part of a cell. */
char csv_separator(span line);

/* Past the quotes that open at `at`. If they do not close, the result points to a quote. */
const char *csv_after_quotes(const char *at, const char *end);

/* Takes the next cell off a line, without its spaces and quotes. After the last, line->begin is NULL. */
span csv_take_cell(span *line, char separator);
size_t csv_count_cells(span line, char separator);

/* A # needs a space after it, as #N/A, #SPILL! and ##### are what a spreadsheet puts in a row. */
bool csv_is_comment(span line);

/* Neither a comment nor all empty cells. A lone "" is a row whose only cell is empty. */
bool csv_is_row(span line);
