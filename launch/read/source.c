#include "source.h"

#include <strings.h>

/* Of a name, or of "c[2]", which stands for c[0] and c[1]. 0 if it is malformed. It stops counting above the
 * limit. */
static size_t declared_count(const char *declaration) {
    const char *bracket = strchr(declaration, '[');
    if (!bracket)
        return 1;
    size_t digits = strspn(bracket + 1, "0123456789");
    if (digits == 0 || strcmp(bracket + 1 + digits, "]") != 0)
        return 0;
    return smaller(strtoull(bracket + 1, NULL, 10), CUBESUM_MAX_COLUMNS + 1);
}

static cubesum_status declare_columns(json_t *names, const char *declaration, cubesum_error *error) {
    size_t count = declared_count(declaration), stem = strcspn(declaration, "[");
    if (count == 0)
        return BAD_INPUT(error, "\"%.200s\" is not a name, nor one with a count of 1 or more, as in c[8]",
                         declaration);
    if (count > CUBESUM_MAX_COLUMNS - json_array_size(names))
        return TOO_MANY_COLUMNS(error);
    for (size_t i = 0; i < count; i++) {
        char name[MAX_DECLARED_BYTES];
        snprintf(name, sizeof name, declaration[stem] ? "%.*s[%zu]" : "%.*s", (int)smaller(stem, 256),
                 declaration, i);
        json_array_append_new(names, json_string_nocheck(name));
    }
    return CUBESUM_OK;
}

static cubesum_status read_columns(json_t *names, const json_node *columns, cubesum_error *error) {
    CUBESUM_TRY(json_expect(columns, JSON_ARRAY, error));
    if (json_length(columns) == 0)
        return BAD_AT(&columns->at, error, "must name at least one column");
    for (size_t i = 0; i < json_length(columns); i++) {
        const json_node *item = ITEM(columns, i);
        CUBESUM_TRY(json_expect(item, JSON_STRING, error));
        CUBESUM_TRY(
            at_place(&item->at, declare_columns(names, json_string_value(item->value), error), error));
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
                    count += declared_count(json_string_value(json_array_get(columns, k)));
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

static cubesum_status open_values(data_source *source, const json_node *entry, cubesum_error *error) {
    const json_node *rows = MEMBER(entry, "values");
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
    matrix_open(source, 0, (integer_format){.bytes = sizeof *word}, ROW_MAJOR);
    return CUBESUM_OK;
}

static cubesum_status refuse_absent(data_source *source, const json_node *entry, cubesum_error *error) {
    (void)source;
    return BAD_AT(
        &entry->at, error,
        "has none of \"file\", \"values\" and \"random\", and this command needs the witness's rows");
}

/* A verifier's copy of a witness source may be ABSENT. */
typedef enum source_kind { ABSENT, RANDOM, VALUES, NPY, CSV, RAW } source_kind;

#define COMMON_KEYS "columns", "type", "witness"

static const struct {
    const char *const *keys;
    cubesum_status (*open)(data_source *source, const json_node *entry, cubesum_error *error);
} kinds[] = {[ABSENT] = {CHOICES("file", "values", "random", "rows", COMMON_KEYS, "header", "layout", "form"),
                         refuse_absent},
             [RANDOM] = {CHOICES("random", "rows", COMMON_KEYS), open_random},
             [VALUES] = {CHOICES("values", COMMON_KEYS), open_values},
             [NPY] = {CHOICES("file", COMMON_KEYS), npy_open},
             [CSV] = {CHOICES("file", COMMON_KEYS, "header"), csv_open},
             [RAW] = {CHOICES("file", COMMON_KEYS, "layout", "form"), raw_open}};

static source_kind kind_of(const json_node *entry) {
    const char *path = json_string_value(json_object_get(entry->value, "file"));
    if (!path)
        return json_object_get(entry->value, "random")   ? RANDOM
               : json_object_get(entry->value, "values") ? VALUES
                                                         : ABSENT;
    const char *dot = strrchr(path, '.'), *ending = dot ? dot : "";
    bool is_text = strcasecmp(ending, ".csv") == 0 || strcasecmp(ending, ".tsv") == 0;
    return is_text ? CSV : strcasecmp(ending, ".npy") == 0 ? NPY : RAW;
}

static cubesum_status check_keys(const json_node *entry, cubesum_error *error) {
    CUBESUM_TRY(json_expect_keys(entry, kinds[ABSENT].keys, error));
    CUBESUM_TRY(json_allow_flag(MEMBER(entry, "witness"), error));
    const json_node *file = MEMBER(entry, "file");
    bool is_random = json_object_get(entry->value, "random"),
         has_values = json_object_get(entry->value, "values");
    int origins = is_random + has_values + (file->value != NULL);
    if (origins > 1 || (origins == 0 && !source_is_witness(entry)))
        return BAD_AT(&entry->at, error, "needs exactly one of \"file\", \"values\" and \"random\"");
    CUBESUM_TRY(json_allow(file, JSON_STRING, error));
    if (source_is_witness(entry) && !json_object_get(entry->value, "columns"))
        return BAD_AT(&entry->at, error,
                      "a witness source must declare its \"columns\", as no verifier reads it");
    return json_expect_keys(entry, kinds[kind_of(entry)].keys, error);
}

static cubesum_status fill_unopened(void *user, void *out, size_t column_stride, uint64_t first_row,
                                    uint64_t rows, cubesum_error *error) {
    (void)user, (void)out, (void)column_stride, (void)first_row, (void)rows;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "a source that is not open was asked for rows");
}

cubesum_status source_declare(data_source *source, const cubesum_field_info *field, const json_node *entry,
                              cubesum_error *error) {
    CUBESUM_TRY(check_keys(entry, error));
    source_kind kind = kind_of(entry);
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
                           const char *statement_path, cubesum_error *error) {
    CUBESUM_TRY(source_declare(source, field, entry, error));
    const char *path = json_string_value(json_object_get(entry->value, "file"));
    if (path)
        CUBESUM_TRY(at_place(&entry->at, input_open(&source->file, statement_path, path, error), error));
    CUBESUM_TRY(kinds[kind_of(entry)].open(source, entry, error));
    source->columns.columns = source_width(source);
    if (source->height == 0)
        return BAD_AT(&entry->at, error, "%s has no rows; a table needs at least one",
                      path ? source->file.path : "the source");
    return CUBESUM_OK;
}

void source_close(data_source *source) {
    json_decref(source->names);
    input_close(&source->file);
    free(source->csv.index.offsets);
    csv_layout_free(&source->csv.layout);
}
