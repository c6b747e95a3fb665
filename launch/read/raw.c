/* Files of bare words. */
#include "source.h"

enum { SNIFFED_BYTES = 1024 };

/* Text would pass for words below p. Only a line break makes it unlikely that words look like this. */
static bool is_text_of_numbers(const char *start, size_t count) {
    size_t digits = 0, lines = 0;
    for (const char *at = start + bom_bytes(start, count); at < start + count; at++) {
        if (!isprint((unsigned char)*at) && !isspace((unsigned char)*at))
            return false;
        digits += isdigit((unsigned char)*at) != 0;
        lines += *at == '\n';
    }
    return lines > 0 && digits > 1 && count > sizeof(uint32_t);
}

static cubesum_status refuse_other_formats(const input_file *file, cubesum_error *error) {
    char start[SNIFFED_BYTES] = "";
    size_t count = smaller(file->size, sizeof start);
    CUBESUM_TRY(input_read(file, start, 0, count, error));
    const char *found =
        memcmp(start, "\x93NUMPY", 6) == 0    ? "a NumPy array, which needs a name ending in .npy"
        : memcmp(start, "PK\x03\x04", 4) == 0 ? "an archive or a workbook, not a .npy or .csv file"
        : is_text_of_numbers(start, count)    ? "text, which needs a name ending in .csv"
                                              : NULL;
    if (found)
        return BAD_INPUT(error, "%s: looks like %s; if it does hold raw words, give its \"layout\"",
                         file->path, found);
    return CUBESUM_OK;
}

static cubesum_status lay_out(data_source *source, bool is_column_major, cubesum_error *error) {
    size_t word_bytes = source->field->word_bytes, value_bytes = word_bytes * source_degree(source);
    size_t row_bytes = value_bytes * source_width(source);
    if (source->file.size % row_bytes != 0)
        return BAD_INPUT(error,
                         "%s: its %zu bytes are not whole rows of %zu columns, which take %zu bytes each",
                         source->file.path, source->file.size, source_width(source), row_bytes);
    source->height = source->file.size / row_bytes;
    source->matrix = (matrix){.row_step = is_column_major ? value_bytes : row_bytes,
                              .column_step = is_column_major ? value_bytes * source->height : value_bytes,
                              .coefficient_step = word_bytes,
                              .format = {.bytes = (unsigned)word_bytes}};
    return CUBESUM_OK;
}

cubesum_status open_raw(data_source *source, const json_t *entry, const place *where, cubesum_error *error) {
    unsigned layout, form;
    CUBESUM_TRY(
        json_read_choice(&layout, entry, "layout", CHOICES("row-major", "column-major"), where, error));
    CUBESUM_TRY(json_read_choice(&form, entry, "form", CHOICES("canonical", "montgomery"), where, error));
    source->columns.form = (cubesum_form)form;
    if (form == CUBESUM_MONTGOMERY && !source->field->has_montgomery_form)
        return BAD_AT(AT_KEY(where, "form"), error, "%s has no montgomery form", source->field->name);
    if (!json_object_get(entry, "layout"))
        CUBESUM_TRY(at_place(where, refuse_other_formats(&source->file, error), error));
    return at_place(where, lay_out(source, layout == 1, error), error);
}
