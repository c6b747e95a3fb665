/* CSV tables. Opening one only finds its lines; a rank then parses its own. */
#include "csv.h"

enum { SNIFFED_BYTES = 4096 };

cubesum_status csv_refuse_at(const line_reader *lines, span taken, size_t cell, cubesum_error *error) {
    size_t line = line_number_at(lines->file, lines_offset(lines, taken.begin));
    char where[64];
    snprintf(where, sizeof where, cell ? "line %zu, cell %zu" : "line %zu", line, cell);
    put_place_first(AT_KEY(AT_FILE(lines->file->path), where), error);
    return error->status;
}

static const char *separator_name(char separator) {
    return separator == ','    ? "commas"
           : separator == ';'  ? "semicolons"
           : separator == '\t' ? "tabs"
                               : "spaces";
}

cubesum_status csv_check_cell_count(const data_source *source, const line_reader *lines, span taken,
                                    cubesum_error *error) {
    char separator = source->csv.separator;
    size_t needed = source_row_words(source) + source->csv.has_labels,
           cells = csv_count_cells(taken, separator);
    if (cells >= needed && csv_count_cells(csv_without_padding(taken), separator) <= needed)
        return CUBESUM_OK;
    bool is_cut_off = cells < needed && lines_offset(lines, taken.end) == lines->file->size;
    cubesum_error_set(error, CUBESUM_INVALID, "has %zu cells between %s, and the columns need %zu%s", cells,
                      separator_name(separator), needed, is_cut_off ? "; the file may be cut off" : "");
    return csv_refuse_at(lines, taken, 0, error);
}

static cubesum_status parse_row(const data_source *source, char *out, size_t column_stride, uint64_t row,
                                line_reader *lines, cubesum_error *error) {
    const csv_layout *csv = &source->csv;
    span line;
    CUBESUM_TRY(csv_take_line(lines, &line, error));
    if (!line.begin)
        return FILE_CHANGED(&source->file, error);
    size_t degree = source_degree(source), cells = source->columns.columns * degree, index = 0;
    span rest = line;
    if (csv->has_labels)
        csv_take_cell(&rest, csv->separator);
    for (; index < cells && rest.begin; index++) {
        span cell = csv_take_cell(&rest, csv->separator);
        integer number;
        uint64_t word;
        if (parse_integer(&number, cell.begin, span_length(cell), error) != CUBESUM_OK ||
            integer_to_base(source->field, &word, number, error) != CUBESUM_OK)
            return csv_refuse_at(lines, line, csv->has_labels + index + 1, error);
        size_t column = csv->column_of ? csv->column_of[index / degree] : index / degree;
        store_word(source->field, out + column * column_stride, row * degree + index % degree, word);
    }
    return index == cells && !rest.begin ? CUBESUM_OK : csv_check_cell_count(source, lines, line, error);
}

static cubesum_status fill_from_csv(void *user, void *out, size_t column_stride, uint64_t first_row,
                                    uint64_t rows, cubesum_error *error) {
    const data_source *source = user;
    line_reader lines;
    cubesum_status status = row_index_seek(&source->csv.index, &source->file, &lines, first_row, rows, error);
    for (uint64_t row = 0; status == CUBESUM_OK && row < rows; row++)
        status = parse_row(source, out, column_stride, row, &lines, error);
    if (status == CUBESUM_OK)
        row_index_bookmark(&lines, first_row + rows);
    lines_close(&lines);
    return status;
}

static cubesum_status check_encoding(const input_file *file, const char *start, size_t count,
                                     cubesum_error *error) {
    if (memchr(start, '\0', count))
        return BAD_INPUT(error, "%s: is not UTF-8 text; save it as that, not as UTF-16 or a workbook",
                         file->path);
    for (size_t i = 0; i + 1 < count; i++)
        if (start[i] == '\r' && start[i + 1] != '\n' && start[i + 1] != '\r')
            return BAD_INPUT(error, "%s: its lines end in a lone CR; save it with LF or CRLF", file->path);
    return CUBESUM_OK;
}

cubesum_status open_csv(data_source *source, cubesum_error *error) {
    const input_file *file = &source->file;
    csv_layout *csv = &source->csv;
    char start[SNIFFED_BYTES];
    size_t sniffed = smaller(file->size, sizeof start), first_row;
    CUBESUM_TRY(input_read(file, start, 0, sniffed, error));
    CUBESUM_TRY(check_encoding(file, start, sniffed, error));
    source->is_named_by_header = source_width(source) == 0;
    CUBESUM_TRY(csv_read_top(source, &first_row, bom_bytes(start, sniffed), error));
    CUBESUM_TRY(row_index_build(&csv->index, file, first_row, csv->most_index_bytes, error));
    source->height = csv->index.rows;
    source->columns.fill = fill_from_csv;
    return CUBESUM_OK;
}
