/* The steps of opening a CSV file. */
#pragma once

#include "csv_cells.h"
#include "source.h"

/* csv_top.c: finds the header and the first row among the lines from `start` on, and fills in `source->csv`
 * but for the index. `first_row` becomes that row's offset, or the file's size if there is none. */
cubesum_status csv_read_top(data_source *source, size_t *first_row, size_t start, cubesum_error *error);

/* csv_header.c: names the source's columns from the header, or finds the declared ones in it and sets
 * csv.column_of. Rows have `cells` cells. A header is foreign unless it has all the declared names. */
cubesum_status csv_read_header(data_source *source, bool *is_foreign, span header, size_t cells,
                               cubesum_error *error);

/* csv.c: puts the file, the line that was just taken and, if it is not 0, the cell before the message. */
cubesum_status csv_refuse_at(const line_reader *lines, span taken, size_t cell, cubesum_error *error);

/* Unless that line has the cells that the columns need, and only empty ones after them. */
cubesum_status csv_check_cell_count(const data_source *source, const line_reader *lines, span taken,
                                    cubesum_error *error);
