#include "source.h"

#include <stdlib.h>
#include <strings.h>

static cubesum_status open_random(data_source *source, const json_t *entry, const place *where,
                                  cubesum_error *error) {
    source->columns.origin = CUBESUM_RANDOM;
    CUBESUM_TRY(json_read_count(&source->columns.seed, json_object_get(entry, "random"),
                                AT_KEY(where, "random"), error));
    return json_read_count(&source->height, json_object_get(entry, "rows"), AT_KEY(where, "rows"), error);
}

static cubesum_status open_values(data_source *source, const json_t *rows, const place *where,
                                  cubesum_error *error) {
    CUBESUM_TRY(json_expect(rows, JSON_ARRAY, where, error));
    size_t width = source_width(source), degree = source_degree(source);
    source->height = json_array_size(rows);
    for (size_t row = 0; row < source->height; row++) {
        const json_t *cells = json_array_get(rows, row);
        CUBESUM_TRY(json_expect(cells, JSON_ARRAY, AT_INDEX(where, row), error));
        if (json_array_size(cells) != width)
            return BAD_AT(AT_INDEX(where, row), error, "has %zu values for %zu columns",
                          json_array_size(cells), width);
    }
    uint64_t *word = calloc(source->height * width * degree + 1, sizeof *word);
    source->file.bytes = (char *)word;
    source->file.size = source->height * width * degree * sizeof *word;
    if (!word)
        return NO_MEMORY(error);
    for (size_t cell = 0; cell < source->height * width; cell++, word += degree) {
        const json_t *given = json_array_get(json_array_get(rows, cell / width), cell % width);
        cubesum_value value;
        CUBESUM_TRY(json_read_value(source->field, &value, source->columns.type, given,
                                    AT_INDEX(AT_INDEX(where, cell / width), cell % width), error));
        memcpy(word, value.coefficients, degree * sizeof *word);
    }
    source->matrix = (matrix){.row_step = width * degree * sizeof *word,
                              .column_step = degree * sizeof *word,
                              .coefficient_step = sizeof *word,
                              .format = {.bytes = sizeof *word}};
    return CUBESUM_OK;
}

typedef enum source_kind { RANDOM, VALUES, NPY, CSV, RAW } source_kind;

static cubesum_status find_kind(source_kind *kind, const json_t *entry, const place *where,
                                cubesum_error *error) {
    const json_t *file = json_object_get(entry, "file");
    bool is_random = json_object_get(entry, "random"), has_values = json_object_get(entry, "values");
    if (is_random + has_values + (file != NULL) != 1)
        return BAD_AT(where, error, "needs exactly one of \"file\", \"values\" and \"random\"");
    *kind = is_random ? RANDOM : VALUES;
    if (!file)
        return CUBESUM_OK;
    CUBESUM_TRY(json_expect(file, JSON_STRING, AT_KEY(where, "file"), error));
    const char *dot = strrchr(json_string_value(file), '.');
    const char *ending = dot ? dot : "";
    bool is_text = strcasecmp(ending, ".csv") == 0 || strcasecmp(ending, ".tsv") == 0;
    *kind = is_text ? CSV : strcasecmp(ending, ".npy") == 0 ? NPY : RAW;
    return CUBESUM_OK;
}

static cubesum_status open_kind(data_source *source, source_kind kind, const json_t *entry,
                                const char *statement_path, const place *where, cubesum_error *error) {
    if (kind == RANDOM)
        return open_random(source, entry, where, error);
    if (kind == VALUES)
        return open_values(source, json_object_get(entry, "values"), AT_KEY(where, "values"), error);
    const char *path = json_string_value(json_object_get(entry, "file"));
    CUBESUM_TRY(at_place(where, input_open(&source->file, statement_path, path, error), error));
    if (kind == RAW)
        return open_raw(source, entry, where, error);
    return kind == CSV ? open_csv(source, entry, where, error)
                       : at_place(where, open_npy(source, error), error);
}

cubesum_status source_open(data_source *source, const cubesum_field_info *field, json_t *entry,
                           const char *statement_path, const place *where, cubesum_error *error) {
    const char *const *keys[] = {[RANDOM] = CHOICES("random", "rows", "columns", "type"),
                                 [VALUES] = CHOICES("values", "columns", "type"),
                                 [NPY] = CHOICES("file", "columns", "type"),
                                 [CSV] = CHOICES("file", "columns", "type", "header"),
                                 [RAW] = CHOICES("file", "columns", "type", "layout", "form")};
    source_kind kind;
    unsigned type;
    CUBESUM_TRY(json_expect_keys(
        entry, CHOICES("file", "values", "random", "rows", "columns", "type", "header", "layout", "form"),
        where, error));
    CUBESUM_TRY(find_kind(&kind, entry, where, error));
    CUBESUM_TRY(json_expect_keys(entry, keys[kind], where, error));
    CUBESUM_TRY(json_read_choice(&type, entry, "type", CHOICES("base", "ext"), where, error));
    source->field = field;
    source->columns = (cubesum_source){.size = sizeof source->columns,
                                       .origin = CUBESUM_CALLBACK,
                                       .type = (cubesum_type)type,
                                       .fill = fill_from_matrix,
                                       .user = source};
    if (!(source->names = json_array()))
        return NO_MEMORY(error);
    const json_t *declarations = json_object_get(entry, "columns");
    if (declarations || kind != CSV)
        CUBESUM_TRY(read_declarations(source->names, declarations, AT_KEY(where, "columns"), error));
    CUBESUM_TRY(open_kind(source, kind, entry, statement_path, where, error));
    source->columns.columns = source_width(source);
    if (source->height == 0)
        return BAD_AT(where, error, "%s has no rows; a table needs at least one",
                      source->file.path ? source->file.path : "the source");
    return CUBESUM_OK;
}

void source_close(data_source *source) {
    json_decref(source->names);
    input_close(&source->file);
    row_index_free(&source->csv.index);
    csv_layout_free(&source->csv.layout);
}
