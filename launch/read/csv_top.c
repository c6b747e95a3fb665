/* The top of a CSV file: titles, perhaps a header, and the first row. A line that might be a damaged row is
 * never passed over as a title. */
#include "csv.h"

enum { MAX_TITLE_LINES = 100, TOP_BYTES = 4096 };

#define NOWHERE SIZE_MAX

/* Offsets in the file. */
typedef struct landmarks {
    size_t start, header, first_row;
} landmarks;

/* Each holds one line. */
typedef struct top_lines {
    line_reader any, header, row;
} top_lines;

static bool begins_as_number(span cell) {
    static const char starts[] = "0123456789+-.";
    return (cell.begin < cell.end && memchr(starts, *cell.begin, sizeof starts - 1)) ||
           csv_is_missing_value(cell);
}

static bool has_only_names(span line) {
    for (char separator = csv_separator(line); line.begin;)
        if (begins_as_number(csv_take_cell(&line, separator)))
            return false;
    return true;
}

static bool has_only_integers(span line) {
    integer number;
    char separator = csv_separator(line);
    for (line = csv_without_padding(line); line.begin;) {
        span cell = csv_take_cell(&line, separator);
        if (parse_integer(&number, cell.begin, span_length(cell), NULL) != CUBESUM_OK)
            return false;
    }
    return true;
}

static size_t filled_cells(span line, char separator) {
    return csv_count_cells(csv_without_padding(line), separator);
}

static cubesum_status take_line_at(line_reader *lines, span *line, size_t offset, cubesum_error *error) {
    lines_restart(lines, offset);
    CUBESUM_TRY(lines_take(lines, line, error));
    return line->begin ? CUBESUM_OK : FILE_CHANGED(lines->file, error);
}

/* The header is the last line of names above a row of integers, and the rows begin right below it. */
static cubesum_status find_landmarks(const data_source *source, landmarks *found, line_reader *lines,
                                     cubesum_error *error) {
    bool needs_several_cells = source_row_words(source) > 1;
    span line;
    lines_restart(lines, found->start);
    for (unsigned seen = 0; seen <= MAX_TITLE_LINES; seen++) {
        CUBESUM_TRY(csv_take_line(lines, &line, error));
        if (!line.begin)
            break;
        if (has_only_names(line))
            *found = (landmarks){found->start, lines_offset(lines, line.begin), NOWHERE};
        else if (found->first_row == NOWHERE)
            found->first_row = lines_offset(lines, line.begin);
        /* A lone number, such as a year, may still be a title. */
        if (has_only_integers(line) && (!needs_several_cells || filled_cells(line, csv_separator(line)) > 1))
            break;
    }
    return CUBESUM_OK;
}

/* A title as wide as a row may be a row; or, above a foreign header, the true header. */
static cubesum_status check_titles(const data_source *source, const landmarks *found, bool is_foreign,
                                   line_reader *lines, cubesum_error *error) {
    char separator = source->csv.separator;
    span line;
    for (lines_restart(lines, found->start);;) {
        CUBESUM_TRY(csv_take_line(lines, &line, error));
        if (!line.begin || lines_offset(lines, line.begin) >= found->header)
            return CUBESUM_OK;
        span rest = line;
        if (filled_cells(line, separator) == source_row_words(source) + source->csv.has_labels &&
            (is_foreign || begins_as_number(csv_take_cell(&rest, separator)))) {
            cubesum_error_set(
                error, CUBESUM_INVALID,
                "may be a title, or line %zu may be a row without numbers; put # before the one "
                "that is neither the header nor a row",
                line_number_at(lines->file, found->header));
            return csv_refuse_at(lines, line, 0, error);
        }
    }
}

/* NumPy's savetxt writes its header as a comment. Any other comment says nothing of the columns. */
static cubesum_status read_commented_header(data_source *source, const landmarks *found, size_t cells,
                                            line_reader *lines, cubesum_error *error) {
    size_t last_comment = NOWHERE;
    span line;
    for (lines_restart(lines, found->start);;) {
        CUBESUM_TRY(lines_take(lines, &line, error));
        if (!line.begin || lines_offset(lines, line.begin) >= found->first_row)
            break;
        if (*line.begin == '#')
            last_comment = lines_offset(lines, line.begin);
    }
    cubesum_status status = CUBESUM_INVALID;
    if (last_comment != NOWHERE) {
        bool is_foreign;
        CUBESUM_TRY(take_line_at(lines, &line, last_comment, error));
        status =
            csv_read_header(source, &is_foreign, trimmed((span){line.begin + 1, line.end}), cells, error);
    }
    if (status != CUBESUM_INVALID)
        return status;
    if (!source->is_named_by_header)
        return CUBESUM_OK;
    return BAD_INPUT(
        error,
        "%s: has no header with a name for each of its %zu cells, so the statement must give \"columns\"",
        lines->file->path, cells);
}

/* Without declared columns, an empty cell at a row's end counts only if the header names it. */
static size_t cells_of_rows(const data_source *source, span row, span header) {
    const csv_layout *csv = &source->csv;
    if (!source->is_named_by_header)
        return source_row_words(source);
    size_t filled = filled_cells(row, csv->separator), all = csv_count_cells(row, csv->separator);
    size_t named = header.begin ? smaller(filled_cells(header, csv_separator(header)), all) : 0;
    return (filled > named ? filled : named) - csv->has_labels;
}

/* pandas and R write row labels under an empty heading. */
static bool has_row_labels(const data_source *source, span row, span header) {
    bool has_empty_heading = span_length(csv_take_cell(&header, csv_separator(header))) == 0 && header.begin;
    return has_empty_heading && filled_cells(row, source->csv.separator) >
                                    (source->is_named_by_header ? 1 : source_row_words(source));
}

static cubesum_status read_columns(data_source *source, const landmarks *found, top_lines *lines,
                                   cubesum_error *error) {
    csv_layout *csv = &source->csv;
    span row, header = {NULL, NULL};
    CUBESUM_TRY(take_line_at(&lines->row, &row, found->first_row, error));
    csv->separator = csv_separator(row);
    if (found->header != NOWHERE) {
        CUBESUM_TRY(take_line_at(&lines->header, &header, found->header, error));
        csv->has_labels = has_row_labels(source, row, header);
    }
    size_t cells = cells_of_rows(source, row, header);
    if (!source->is_named_by_header)
        CUBESUM_TRY(csv_check_cell_count(source, &lines->row, row, error));
    if (!header.begin)
        return read_commented_header(source, found, cells, &lines->any, error);
    span names = header;
    if (csv->has_labels)
        csv_take_cell(&names, csv_separator(header));
    bool is_foreign;
    if (csv_read_header(source, &is_foreign, names, cells, error) != CUBESUM_OK)
        return csv_refuse_at(&lines->header, header, 0, error);
    return check_titles(source, found, is_foreign, &lines->any, error);
}

cubesum_status csv_read_top(data_source *source, size_t *first_row, size_t start, cubesum_error *error) {
    top_lines lines;
    lines_open(&lines.any, &source->file, start, TOP_BYTES);
    lines_open(&lines.header, &source->file, start, TOP_BYTES);
    lines_open(&lines.row, &source->file, start, TOP_BYTES);
    landmarks found = {start, NOWHERE, NOWHERE};
    cubesum_status status = find_landmarks(source, &found, &lines.any, error);
    if (status == CUBESUM_OK && found.first_row != NOWHERE)
        status = read_columns(source, &found, &lines, error);
    *first_row = smaller(found.first_row, source->file.size);
    lines_close(&lines.any);
    lines_close(&lines.header);
    lines_close(&lines.row);
    return status;
}
