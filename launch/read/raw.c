/* Files of bare words. */
#include "source.h"

enum { SNIFFED_BYTES = 1024 };

/* Text would pass for words below p. A line break, or nothing but numbers, makes it unlikely that words look
 * so. */
static bool is_text_of_numbers(const char *start, size_t count) {
    size_t digits = 0, lines = 0, others = 0, beyond_ascii = 0;
    for (const char *at = start + bom_bytes(start, count); at < start + count; at++) {
        unsigned char letter = (unsigned char)*at;
        if (iscntrl(letter) && !isspace(letter))
            return false;
        digits += isdigit(letter) != 0;
        lines += letter == '\n';
        others += !is_among(*at, SEPARATORS "-0123456789\r");
        beyond_ascii += letter >= 0x80;
    }
    return (lines > 0 || others == 0) && digits > 1 && beyond_ascii <= count / 4 && count > sizeof(uint32_t);
}

/* What the file's first bytes show it to be, or NULL. */
static const char *other_format(const char *start, size_t count) {
    static const struct {
        const char *magic, *format;
    } formats[] = {{"\x93NUMPY", "a NumPy array, which needs a name ending in .npy"},
                   {"PK\x03\x04", "an archive or a workbook, not a .npy or .csv file"},
                   {"\xd0\xcf\x11\xe0", "a workbook, not a .csv file"},
                   {"\x1f\x8b\x08", "a compressed file"},
                   {"\x28\xb5\x2f\xfd", "a compressed file"},
                   {"\3757zXZ", "a compressed file"},
                   {"BZh9", "a compressed file"},
                   {"PAR1", "a Parquet file"},
                   {"ARROW1", "a Feather file"},
                   {"\x89HDF", "an HDF5 file"},
                   {"\x80\x04\x95", "a pickle"},
                   {"\x80\x05\x95", "a pickle"}};

    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strncmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].format;
    if (memcmp(start, "\xff\xfe", 2) == 0 && start[2] && !start[3])
        return "UTF-16 text, which needs to be UTF-8 with a name ending in .csv";
    return is_text_of_numbers(start, count) ? "text, which needs a name ending in .csv" : NULL;
}

static cubesum_status refuse_other_formats(const input_file *file, cubesum_error *error) {
    char start[SNIFFED_BYTES] = "";
    size_t count = smaller(file->size, sizeof start);
    CUBESUM_TRY(input_read(file, start, 0, count, error));
    const char *found = other_format(start, count);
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
