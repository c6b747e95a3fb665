/* CSV tables. Opening one only finds its lines; a rank then parses its own. */
#include "csv.h"

#include "number.h"

#include <stdlib.h>

enum { CSV_INDEX_ROWS = 64 };

static bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

static span trimmed(span text) {
    while (text.begin < text.end && is_space(*text.begin))
        text.begin++;
    while (text.begin < text.end && is_space(text.end[-1]))
        text.end--;
    return text;
}

/* Takes the next line that is not blank. Its `begin` is NULL at the end of the file. */
static span take_line(span *rest) {
    while (rest->begin < rest->end) {
        const char *newline = memchr(rest->begin, '\n', (size_t)(rest->end - rest->begin));
        span line = trimmed((span){rest->begin, newline ? newline : rest->end});
        rest->begin = newline ? newline + 1 : rest->end;
        if (line.begin < line.end)
            return line;
    }
    return (span){NULL, NULL};
}

span csv_take_cell(span *line) {
    const char *comma = memchr(line->begin, ',', (size_t)(line->end - line->begin));
    span cell = trimmed((span){line->begin, comma ? comma : line->end});
    line->begin = comma ? comma + 1 : NULL;
    bool is_quoted = cell.end - cell.begin >= 2 && *cell.begin == '"' && cell.end[-1] == '"';
    return is_quoted ? trimmed((span){cell.begin + 1, cell.end - 1}) : cell;
}

static size_t count_cells(span line) {
    size_t cells = 0;
    for (; line.begin; cells++)
        csv_take_cell(&line);
    return cells;
}

/* A line with any number in it is data, so that a mistyped first row is refused and not skipped. */
static bool is_header(span line) {
    while (line.begin) {
        span cell = csv_take_cell(&line);
        if (cell.begin < cell.end && strchr("0123456789+-.", *cell.begin))
            return false;
    }
    return true;
}

/* Puts the file, the line of `at` and, if it is not 0, the cell before the message. */
static cubesum_status refuse_at(const data_source *source, const char *at, size_t cell,
                                cubesum_error *error) {
    size_t line = 1;
    for (const char *letter = source->file.bytes; letter < at; letter++)
        line += *letter == '\n';
    char where[64];
    snprintf(where, sizeof where, cell ? "line %zu, cell %zu" : "line %zu", line, cell);
    put_place_first(AT_KEY(AT_FILE(source->file.path), where), error);
    return error->status;
}

static cubesum_status refuse_cell_count(const data_source *source, span line, cubesum_error *error) {
    size_t length = (size_t)(line.end - line.begin);
    cubesum_error_set(error, CUBESUM_INVALID, "has %zu cells, and the columns need %zu%s", count_cells(line),
                      source_width(source) * source_degree(source),
                      memchr(line.begin, ',', length) ? "" : "; cells are separated by commas");
    return refuse_at(source, line.begin, 0, error);
}

static cubesum_status parse_row(const data_source *source, char *out, size_t column_stride, uint64_t row,
                                span line, cubesum_error *error) {
    size_t degree = source_degree(source), cells = source->columns.columns * degree;
    span rest = line;
    for (size_t index = 0; index < cells; index++) {
        span cell = csv_take_cell(&rest);
        if (!rest.begin != (index + 1 == cells))
            return refuse_cell_count(source, line, error);
        integer number;
        uint64_t word;
        if (parse_integer(&number, cell.begin, (size_t)(cell.end - cell.begin), error) != CUBESUM_OK ||
            integer_to_base(source->field, &word, number, error) != CUBESUM_OK)
            return refuse_at(source, line.begin, index + 1, error);
        store_word(source->field, out + source->csv.column_of[index / degree] * column_stride,
                   row * degree + index % degree, word);
    }
    return CUBESUM_OK;
}

static cubesum_status fill_from_csv(void *user, void *out, size_t column_stride, uint64_t first_row,
                                    uint64_t rows, cubesum_error *error) {
    const data_source *source = user;
    const char *bytes = source->file.bytes;
    span rest = {bytes + source->csv.offsets[first_row / CSV_INDEX_ROWS], bytes + source->file.size};
    for (uint64_t skipped = 0; skipped < first_row % CSV_INDEX_ROWS; skipped++)
        take_line(&rest);
    for (uint64_t row = 0; row < rows; row++) {
        span line = take_line(&rest);
        if (!line.begin)
            return FILE_CHANGED(&source->file, error);
        CUBESUM_TRY(parse_row(source, out, column_stride, row, line, error));
    }
    return CUBESUM_OK;
}

static cubesum_status index_rows(data_source *source, span line, span rest, cubesum_error *error) {
    /* A row takes at least a character and a newline. */
    size_t *offsets = source->csv.offsets =
        calloc(source->file.size / 2 / CSV_INDEX_ROWS + 2, sizeof *offsets);
    if (!offsets)
        return NO_MEMORY(error);
    for (; line.begin; line = take_line(&rest), source->height++)
        if (source->height % CSV_INDEX_ROWS == 0)
            offsets[source->height / CSV_INDEX_ROWS] = (size_t)(line.begin - source->file.bytes);
    return CUBESUM_OK;
}

cubesum_status open_csv(data_source *source, cubesum_error *error) {
    const input_file *file = &source->file;
    if (memchr(file->bytes, '\0', file->size < 4096 ? file->size : 4096))
        return BAD_INPUT(error, "%s: is not UTF-8 text; save it as that, not as UTF-16 or a workbook",
                         file->path);
    span rest = {file->bytes + input_bom_bytes(file), file->bytes + file->size};
    span header = {NULL, NULL}, first = take_line(&rest);
    if (first.begin && memchr(first.begin, '\r', (size_t)(first.end - first.begin)))
        return BAD_INPUT(error, "%s: its lines end in a lone CR; save it with LF or CRLF", file->path);
    if (first.begin && is_header(first)) {
        header = first;
        first = take_line(&rest);
    }
    if (!first.begin)
        return CUBESUM_OK;
    size_t cells = count_cells(first);
    if (source_width(source) > 0 && cells != source_width(source) * source_degree(source))
        return refuse_cell_count(source, first, error);
    if (csv_read_header(source, header, cells, error) != CUBESUM_OK)
        return refuse_at(source, header.begin ? header.begin : first.begin, 0, error);
    source->read_rows = fill_from_csv;
    return index_rows(source, first, rest, error);
}
