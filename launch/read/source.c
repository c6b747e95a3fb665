#include "source.h"

#include "declaration.h"

#include <strings.h>

static cubesum_status read_columns(json_t *names, const json_node *columns, cubesum_error *error) {
    CUBESUM_TRY(json_expect(columns, JSON_ARRAY, error));
    if (json_length(columns) == 0)
        return BAD_AT(&columns->at, error, "must name at least one column");
    for (size_t i = 0; i < json_length(columns); i++) {
        const json_node *item = ITEM(columns, i);
        CUBESUM_TRY(json_expect(item, JSON_STRING, error));
        CUBESUM_TRY(
            at_place(&item->at, declaration_expand(names, json_string_value(item->value), error), error));
    }
    return CUBESUM_OK;
}

/* What is malformed counts for nothing here, and is refused when it is read. */
cubesum_status source_count_columns(const json_node *tables, cubesum_error *error) {
    for (size_t i = 0, total = 0; i < json_length(tables); i++) {
        const json_node *table = ITEM(tables, i), *data = MEMBER(table, "data");
        size_t count = 0;
        for (size_t j = 0; j < json_length(data); j++) {
            const json_t *columns = json_object_get(json_array_get(data->value, j), "columns");
            for (size_t k = 0; k < json_array_size(columns); k++)
                if (json_is_string(json_array_get(columns, k)))
                    count += declaration_count(json_string_value(json_array_get(columns, k)));
        }
        if (count > CUBESUM_MAX_COLUMNS)
            return at_place(&data->at, TOO_MANY_COLUMNS(error), error);
        if ((total += count) > CUBESUM_MAX_STATEMENT_COLUMNS)
            return BAD_AT(&table->at, error, "a statement has at most %d columns",
                          CUBESUM_MAX_STATEMENT_COLUMNS);
    }
    return CUBESUM_OK;
}

static cubesum_status open_random(data_source *source, const json_node *entry, cubesum_error *error) {
    CUBESUM_TRY(json_read_count(&source->columns.seed, MEMBER(entry, "random"), error));
    return json_read_count(&source->height, MEMBER(entry, "rows"), error);
}

/* They become the source's file, row after row. */
static cubesum_status read_inline(data_source *source, const json_node *rows, cubesum_error *error) {
    CUBESUM_TRY(json_expect(rows, JSON_ARRAY, error));
    size_t width = source_width(source), degree = source_degree(source);
    source->height = json_length(rows);
    for (size_t i = 0; i < source->height; i++) {
        const json_node *row = ITEM(rows, i);
        CUBESUM_TRY(json_expect(row, JSON_ARRAY, error));
        if (json_length(row) != width)
            return BAD_AT(&row->at, error, "has %zu values for %zu columns", json_length(row), width);
    }
    uint64_t *word = MEMORY_ARRAY(uint64_t, source->height * width * degree);
    source->file.bytes = (char *)word;
    source->file.size = source->height * width * degree * sizeof *word;
    for (size_t cell = 0; cell < source->height * width; cell++, word += degree) {
        const json_node *row = ITEM(rows, cell / width);
        cubesum_value value;
        CUBESUM_TRY(
            json_read_value(source->field, &value, source->columns.type, ITEM(row, cell % width), error));
        memcpy(word, value.coefficients, degree * sizeof *word);
    }
    return CUBESUM_OK;
}

static cubesum_status open_values(data_source *source, const json_node *entry, cubesum_error *error) {
    CUBESUM_TRY(read_inline(source, MEMBER(entry, "values"), error));
    matrix_open(source, 0, (integer_format){.bytes = sizeof(uint64_t)}, ROW_MAJOR);
    return CUBESUM_OK;
}

static cubesum_status read_given_rows(data_source *source, const json_node *entry, cubesum_error *error) {
    const json_node *rows = MEMBER(entry, "rows");
    source->has_height = rows->value != NULL;
    return rows->value ? json_read_count(&source->height, rows, error) : CUBESUM_OK;
}

static cubesum_status open_periodic(data_source *source, const json_node *entry, cubesum_error *error) {
    if (source->is_witness || source->columns.type != CUBESUM_BASE)
        return BAD_AT(&entry->at, error, "a periodic source has base values, and is no witness");
    CUBESUM_TRY(read_inline(source, MEMBER(entry, "periodic"), error));
    source->period = source->height;
    source->height = 0;
    return read_given_rows(source, entry, error);
}

static cubesum_status open_counts(data_source *source, const json_node *entry, cubesum_error *error) {
    const json_node *counts = MEMBER(entry, "counts");
    if (!json_is_true(counts->value))
        return BAD_AT(&counts->at, error, "must be true");
    if (json_is_false(json_object_get(entry->value, "witness")))
        return BAD_AT(&entry->at, error, "a counted source is always a witness");
    source->is_witness = true;
    return read_given_rows(source, entry, error);
}

static cubesum_status refuse_absent(data_source *source, const json_node *entry, cubesum_error *error) {
    (void)source;
    return BAD_AT(
        &entry->at, error,
        "has none of \"file\", \"values\" and \"random\", and this command needs the witness's rows");
}

#define COMMON_KEYS "columns", "type", "witness"

/* The first key marks its kind. */
static const struct {
    const char *const *keys;
    cubesum_status (*open)(data_source *source, const json_node *entry, cubesum_error *error);
} kinds[] = {[ABSENT] = {CHOICES("file", "values", "random", "periodic", "counts", "rows", COMMON_KEYS,
                                 "header", "layout", "form"),
                         refuse_absent},
             [RANDOM] = {CHOICES("random", "rows", COMMON_KEYS), open_random},
             [VALUES] = {CHOICES("values", COMMON_KEYS), open_values},
             [PERIODIC] = {CHOICES("periodic", "rows", COMMON_KEYS), open_periodic},
             [COUNTS] = {CHOICES("counts", "rows", COMMON_KEYS), open_counts},
             [NPY] = {CHOICES("file", COMMON_KEYS), npy_open},
             [CSV] = {CHOICES("file", COMMON_KEYS, "header"), csv_open},
             [RAW] = {CHOICES("file", COMMON_KEYS, "layout", "form"), raw_open}};

source_kind source_kind_of(const json_node *entry) {
    const char *path = json_string_value(json_object_get(entry->value, "file"));
    for (source_kind kind = RANDOM; !path && kind < NPY; kind++)
        if (json_object_get(entry->value, kinds[kind].keys[0]))
            return kind;
    if (!path)
        return ABSENT;
    const char *dot = strrchr(path, '.'), *ending = dot ? dot : "";
    bool is_text = strcasecmp(ending, ".csv") == 0 || strcasecmp(ending, ".tsv") == 0;
    return is_text ? CSV : strcasecmp(ending, ".npy") == 0 ? NPY : RAW;
}

static cubesum_status check_keys(const json_node *entry, cubesum_error *error) {
    CUBESUM_TRY(json_expect_keys(entry, kinds[ABSENT].keys, error));
    CUBESUM_TRY(json_allow_flag(MEMBER(entry, "witness"), error));
    const json_node *file = MEMBER(entry, "file");
    int origins = file->value != NULL;
    for (source_kind kind = RANDOM; kind < NPY; kind++)
        origins += json_object_get(entry->value, kinds[kind].keys[0]) != NULL;
    if (origins > 1 || (origins == 0 && !source_is_witness(entry)))
        return BAD_AT(&entry->at, error,
                      "needs exactly one of \"file\", \"values\", \"random\", \"periodic\" and \"counts\"");
    CUBESUM_TRY(json_allow(file, JSON_STRING, error));
    if (source_is_witness(entry) && !json_object_get(entry->value, "columns"))
        return BAD_AT(&entry->at, error,
                      "a witness source must declare its \"columns\", as no verifier reads it");
    return json_expect_keys(entry, kinds[source_kind_of(entry)].keys, error);
}

static cubesum_status fill_unopened(void *user, void *out, size_t column_stride, uint64_t first_row,
                                    uint64_t rows, cubesum_error *error) {
    (void)user, (void)out, (void)column_stride, (void)first_row, (void)rows;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "a source that is not open was asked for rows");
}

cubesum_status source_declare(data_source *source, const cubesum_field_info *field, const json_node *entry,
                              cubesum_error *error) {
    CUBESUM_TRY(check_keys(entry, error));
    source_kind kind = source->kind = source_kind_of(entry);
    unsigned type;
    CUBESUM_TRY(json_read_choice(&type, MEMBER(entry, "type"), CHOICES("base", "ext"), error));
    source->field = field;
    source->is_witness = source_is_witness(entry);
    source->has_file = json_object_get(entry->value, "file");
    source->names = json_array();
    const json_node *columns = MEMBER(entry, "columns");
    if (columns->value || kind != CSV)
        CUBESUM_TRY(read_columns(source->names, columns, error));
    source->columns = (cubesum_source){.size = sizeof source->columns,
                                       .origin = kind == RANDOM ? CUBESUM_RANDOM : CUBESUM_CALLBACK,
                                       .type = (cubesum_type)type,
                                       .columns = source_width(source),
                                       .fill = kind == RANDOM ? NULL : fill_unopened,
                                       .user = source};
    return CUBESUM_OK;
}

cubesum_status source_open(data_source *source, const cubesum_field_info *field, const json_node *entry,
                           const char *statement_path, bool may_be_empty, cubesum_error *error) {
    CUBESUM_TRY(source_declare(source, field, entry, error));
    const char *path = json_string_value(json_object_get(entry->value, "file"));
    if (path)
        CUBESUM_TRY(at_place(&entry->at, input_open(&source->file, statement_path, path, error), error));
    source->has_height = true;
    CUBESUM_TRY(kinds[source->kind].open(source, entry, error));
    source->columns.columns = source_width(source);
    if (source->has_height && source->height == 0 && !may_be_empty)
        return BAD_AT(&entry->at, error,
                      "%s has no rows; a table needs at least one, unless its min_rows is 0",
                      path ? source->file.path : "the source");
    if (source_width(source) == 0)
        return BAD_AT(&entry->at, error, "%s has no header, so the source must give \"columns\"",
                      source->file.path);
    return CUBESUM_OK;
}

void source_close(data_source *source) {
    json_decref(source->names);
    input_close(&source->file);
    free(source->csv.index.offsets);
    csv_layout_free(&source->csv.layout);
}
