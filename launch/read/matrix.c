/* Binary tables: raw files, and the rows of any matrix of integers. */
#include "number.h"
#include "source.h"

#include <inttypes.h>

cubesum_status open_raw(data_source *source, bool is_column_major, cubesum_error *error) {
    size_t word_bytes = source->field->word_bytes, value_bytes = word_bytes * source_degree(source);
    size_t row_bytes = value_bytes * source_width(source);
    if (source->file.size % row_bytes != 0)
        return BAD_INPUT(error,
                         "%s: its %zu bytes are not whole rows of %zu columns, which take %zu bytes each",
                         source->file.path, source->file.size, source_width(source), row_bytes);
    source->height = source->file.size / row_bytes;
    source->matrix = (matrix){.first = source->file.bytes,
                              .row_step = is_column_major ? value_bytes : row_bytes,
                              .column_step = is_column_major ? value_bytes * source->height : value_bytes,
                              .coefficient_step = word_bytes,
                              .integer_bytes = (unsigned)word_bytes};
    return CUBESUM_OK;
}

/* The host is little-endian. */
static inline integer load_integer(const matrix *layout, const char *at) {
    uint64_t bits = 0;
    if (layout->integer_bytes == 4)
        memcpy(&bits, at, 4);
    else if (layout->integer_bytes == 8)
        memcpy(&bits, at, 8);
    else
        memcpy(&bits, at, layout->integer_bytes);
    unsigned spare = 64 - 8 * layout->integer_bytes;
    uint64_t at_top = layout->is_big_endian ? __builtin_bswap64(bits) : bits << spare;
    return layout->is_signed ? integer_from_signed((int64_t)at_top >> spare)
                             : (integer){false, at_top >> spare};
}

static cubesum_status refuse_cell(const data_source *source, uint64_t row, size_t column,
                                  cubesum_error *error) {
    cubesum_error cause = *error;
    return BAD_INPUT(error, "%s: row %" PRIu64 ", column %zu (%s): %s", source->file.path, row, column,
                     json_string_value(json_array_get(source->names, column)), cause.message);
}

cubesum_status fill_from_matrix(void *user, void *out, size_t column_stride, uint64_t first_row,
                                uint64_t rows, cubesum_error *error) {
    const data_source *source = user;
    const matrix layout = source->matrix;
    const cubesum_field_info field = *source->field;
    size_t degree = source_degree(source);
    for (size_t column = 0; column < source->columns.columns; column++) {
        const char *value = layout.first + column * layout.column_step + first_row * layout.row_step;
        for (uint64_t row = 0; row < rows; row++) {
            for (size_t k = 0; k < degree; k++) {
                uint64_t word;
                integer stored =
                    load_integer(&layout, value + row * layout.row_step + k * layout.coefficient_step);
                if (integer_to_base(&field, &word, stored, error) != CUBESUM_OK)
                    return refuse_cell(source, first_row + row, column, error);
                store_word(&field, (char *)out + column * column_stride, row * degree + k, word);
            }
        }
    }
    return CUBESUM_OK;
}
