#include "statement_file.h"

#include "statement_size.h"

#include <limits.h>
#include <stdlib.h>

enum { STATEMENT_VERSION = 1, MAX_FIELDS = 16 };

/* For the indexes of all CSV files together. */
enum { INDEX_BYTES = 4 << 20 };

cubesum_status statement_file_parse(statement_file *self, const char *path, cubesum_error *error) {
    self->path = path;
    CUBESUM_TRY(input_open(&self->file, NULL, path, error));
    CUBESUM_TRY(check_statement_size(&self->file, error));
    CUBESUM_TRY(json_parse_file(&self->root, &self->file, error));
    return json_expect(self->root, JSON_OBJECT, AT_FILE(path), error);
}

static cubesum_status check_keys(json_t *root, const place *where, cubesum_error *error) {
    const json_t *version = json_object_get(root, "version");
    if (json_is_integer(version) && json_integer_value(version) != STATEMENT_VERSION)
        return BAD_AT(AT_KEY(where, "version"), error, "this cubesum reads version %d only",
                      STATEMENT_VERSION);
    CUBESUM_TRY(json_expect_keys(
        root, CHOICES("version", "field", "order", "publics", "skip", "lookup_pow_bits", "tables"), where,
        error));
    return json_expect(version, JSON_INTEGER, AT_KEY(where, "version"), error);
}

static cubesum_status create_statement(statement_file *self, const place *where, cubesum_error *error) {
    const char *names[MAX_FIELDS + 1] = {0};
    for (unsigned i = 0; i < MAX_FIELDS && cubesum_field_describe((cubesum_field)(i + 1)); i++)
        names[i] = cubesum_field_describe((cubesum_field)(i + 1))->name;
    unsigned field, order;
    CUBESUM_TRY(
        json_expect(json_object_get(self->root, "field"), JSON_STRING, AT_KEY(where, "field"), error));
    CUBESUM_TRY(json_read_choice(&field, self->root, "field", names, where, error));
    CUBESUM_TRY(json_read_choice(&order, self->root, "order", CHOICES("low", "high"), where, error));
    cubesum_field id = (cubesum_field)(field + 1);
    self->field = cubesum_field_describe(id);
    return cubesum_statement_create(&self->statement, id, (cubesum_order)order, error);
}

static cubesum_status read_publics(statement_file *self, json_t *publics, const place *where,
                                   cubesum_error *error) {
    if (!publics)
        return CUBESUM_OK;
    CUBESUM_TRY(json_expect(publics, JSON_OBJECT, where, error));
    for (void *member = json_object_iter(publics); member; member = json_object_iter_next(publics, member)) {
        const char *name = json_object_iter_key(member);
        cubesum_value value;
        CUBESUM_TRY(json_read_value(self->field, &value, CUBESUM_EXT, json_object_iter_value(member),
                                    AT_KEY(where, name), error));
        CUBESUM_TRY(
            at_place(where, cubesum_statement_add_public(self->statement, name, &value, error), error));
    }
    return CUBESUM_OK;
}

static cubesum_status read_setting(statement_file *self, const char *key,
                                   cubesum_status (*set)(cubesum_statement *, unsigned, cubesum_error *),
                                   const place *root, cubesum_error *error) {
    const json_t *given = json_object_get(self->root, key);
    if (!given)
        return CUBESUM_OK;
    const place *where = AT_KEY(root, key);
    uint64_t number;
    CUBESUM_TRY(json_read_count(&number, given, where, error));
    return at_place(where, set(self->statement, number < UINT_MAX ? (unsigned)number : UINT_MAX, error),
                    error);
}

static cubesum_status read_tables(statement_file *self, const json_t *tables, const place *where,
                                  cubesum_error *error) {
    CUBESUM_TRY(json_expect(tables, JSON_ARRAY, where, error));
    size_t count = json_array_size(tables), sources = 0;
    if (count == 0)
        return BAD_AT(where, error, "must hold at least one table");
    CUBESUM_TRY(check_column_counts(tables, where, error));
    for (size_t i = 0; i < count; i++)
        sources += json_array_size(json_object_get(json_array_get(tables, i), "data"));
    self->tables = calloc(count, sizeof *self->tables);
    self->readers = calloc(sources + 1, sizeof *self->readers);
    self->sources = calloc(sources + 1, sizeof *self->sources);
    if (!self->tables || !self->readers || !self->sources)
        return NO_MEMORY(error);
    for (size_t i = 0; i < sources; i++)
        self->readers[i].csv.most_index_bytes = INDEX_BYTES / sources;
    self->data = (cubesum_data){.size = sizeof self->data, .sources = self->sources};
    for (size_t i = 0; i < count; i++)
        CUBESUM_TRY(read_table(self, &self->tables[self->table_count++], json_array_get(tables, i),
                               AT_INDEX(where, i), error));
    return CUBESUM_OK;
}

cubesum_status statement_file_build(statement_file *self, cubesum_error *error) {
    const place *where = AT_FILE(self->path);
    CUBESUM_TRY(check_keys(self->root, where, error));
    CUBESUM_TRY(create_statement(self, where, error));
    CUBESUM_TRY(read_publics(self, json_object_get(self->root, "publics"), AT_KEY(where, "publics"), error));
    CUBESUM_TRY(read_setting(self, "skip", cubesum_statement_set_skip, where, error));
    CUBESUM_TRY(read_setting(self, "lookup_pow_bits", cubesum_statement_set_lookup_pow_bits, where, error));
    CUBESUM_TRY(read_tables(self, json_object_get(self->root, "tables"), AT_KEY(where, "tables"), error));
    return at_place(where, cubesum_statement_finish(self->statement, error), error);
}

cubesum_status statement_file_read(statement_file *self, const char *path, cubesum_error *error) {
    CUBESUM_TRY(statement_file_parse(self, path, error));
    return statement_file_build(self, error);
}

void statement_file_close_tables(statement_file *self) {
    for (size_t i = 0; i < self->data.source_count; i++)
        input_close(&self->readers[i].file);
}

void statement_file_close(statement_file *self) {
    for (size_t i = 0; i < self->data.source_count; i++)
        source_close(&self->readers[i]);
    for (size_t i = 0; i < self->table_count; i++)
        json_decref(self->tables[i].column_names);
    free(self->sources);
    free(self->readers);
    free(self->tables);
    cubesum_statement_destroy(self->statement);
    json_decref(self->root);
    input_close(&self->file);
}

bool statement_file_uses(const statement_file *self, const char *path) {
    for (size_t i = 0; i < self->data.source_count; i++)
        if (input_is_at(&self->readers[i].file, path))
            return true;
    return input_is_at(&self->file, path);
}
