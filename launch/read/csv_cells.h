/* The lines of a CSV file, taken apart. */
#pragma once

#include "lines.h"

/* As a separator: any run of spaces and tabs. */
enum { BLANKS = ' ' };

/* A semicolon comes before a comma, which in such files is a decimal point. */
char csv_separator(span line);

/* Takes the next cell off a line, without its spaces and quotes. After the last, line->begin is NULL. */
span csv_take_cell(span *line, char separator);

size_t csv_count_cells(span line, char separator);

/* Without the empty cells at its end, with which spreadsheets fill a line up. */
span csv_without_padding(span line);

/* As lines_take, but past comments and rows that have nothing between their separators. */
cubesum_status csv_take_line(line_reader *lines, span *line, cubesum_error *error);

/* What a spreadsheet or a data frame writes where it has no number, such as NaN or #DIV/0!. */
bool csv_is_missing_value(span cell);
