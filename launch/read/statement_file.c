#include "statement_file.h"

#include "height_bounds.h"
#include "heights.h"
#include "statement_size.h"

#include <limits.h>

enum { MAX_FIELDS = 16 };

/* For the indexes of all CSV files together. */
enum { INDEX_BYTES = 4 << 20 };

cubesum_status statement_file_parse(statement_file *self, const char *path, cubesum_error *error) {
    self->path = path;
    CUBESUM_TRY(input_open(&self->file, NULL, path, error));
    CUBESUM_TRY(statement_size_check(&self->file, error));
    CUBESUM_TRY(json_text_parse(&self->root, &self->file, error));
    return json_expect(JSON_ROOT(self->root, path), JSON_OBJECT, error);
}

static cubesum_status create_statement(statement_file *self, const json_node *root, cubesum_error *error) {
    const json_node *version = MEMBER(root, "version");
    if (json_is_integer(version->value) && json_integer_value(version->value) != STATEMENT_VERSION)
        return BAD_AT(&version->at, error, "this cubesum reads version %d only", STATEMENT_VERSION);
    CUBESUM_TRY(json_expect_keys(root,
                                 CHOICES("version", "field", "order", "publics", "skip", "lookup_pow_bits",
                                         "hash", "slabs", "tables", "lookups", "height_bounds"),
                                 error));
    CUBESUM_TRY(json_expect(version, JSON_INTEGER, error));
    const char *names[MAX_FIELDS + 1] = {0};
    for (unsigned i = 0; i < MAX_FIELDS && cubesum_field_describe((cubesum_field)(i + 1)); i++)
        names[i] = cubesum_field_describe((cubesum_field)(i + 1))->name;
    unsigned field, order;
    CUBESUM_TRY(json_expect(MEMBER(root, "field"), JSON_STRING, error));
    CUBESUM_TRY(json_read_choice(&field, MEMBER(root, "field"), names, error));
    CUBESUM_TRY(json_read_choice(&order, MEMBER(root, "order"), CHOICES("low", "high"), error));
    cubesum_field id = (cubesum_field)(field + 1);
    self->field = cubesum_field_describe(id);
    return cubesum_statement_create(&self->statement, id, (cubesum_order)order, error);
}

static cubesum_status read_publics(statement_file *self, const json_node *publics, cubesum_error *error) {
    const public_values *given = &self->publics;
    cubesum_status status = CUBESUM_OK;
    CUBESUM_TRY(publics_read(&self->publics, self->field, publics, error));
    for (size_t i = 0; status == CUBESUM_OK && i < given->count; i++)
        status = cubesum_statement_add_public(self->statement, given->names[i], &given->values[i], error);
    return at_place(&publics->at, status, error);
}

static cubesum_status read_hash(statement_file *self, const json_node *given, cubesum_error *error) {
    unsigned hash;
    CUBESUM_TRY(json_read_choice(&hash, given, CHOICES("sha256", "poseidon2"), error));
    return at_place(&given->at, cubesum_statement_set_hash(self->statement, (cubesum_hash)hash, error),
                    error);
}

static cubesum_status read_setting(statement_file *self, const json_node *given,
                                   cubesum_status (*set)(cubesum_statement *, unsigned, cubesum_error *),
                                   cubesum_error *error) {
    if (!given->value)
        return CUBESUM_OK;
    uint64_t number;
    CUBESUM_TRY(json_read_count(&number, given, error));
    return at_place(&given->at, set(self->statement, (unsigned)smaller(number, UINT_MAX), error), error);
}

static cubesum_status take_source(const statement_file *self, data_source *source,
                                  const cubesum_table_spec *table, const json_node *entry,
                                  cubesum_error *error) {
    bool stays_shut = self->is_for_verifier || json_object_get(self->told_heights, table->name);
    if (stays_shut && source_is_witness(entry) && !source_kind_is_derived(source_kind_of(entry)))
        return source_declare(source, self->field, entry, error);
    cubesum_status status = source_open(source, self->field, entry, self->path, table->may_be_empty, error);
    if (status != CUBESUM_INVALID || !source->is_witness || !source->columns.columns || !self->told_heights ||
        source_kind_is_derived(source->kind))
        return status;
    cubesum_error cause = *error;
    return BAD_INPUT(error, "%.700s; to plan without it, give --rows %.255s=N", cause.message, table->name);
}

static cubesum_status open_sources(statement_file *self, file_table *table, const cubesum_table_spec *spec,
                                   const json_node *data, cubesum_error *error) {
    CUBESUM_TRY(json_expect(data, JSON_ARRAY, error));
    if ((table->source_count = json_length(data)) == 0)
        return BAD_AT(&data->at, error, "must hold at least one source");
    table->column_names = json_array();
    for (size_t i = 0; i < table->source_count; i++) {
        data_source *source = &self->readers[self->reader_count++];
        const json_node *item = ITEM(data, i);
        CUBESUM_TRY(take_source(self, source, spec, item, error));
        if (source->kind != PERIODIC)
            json_array_extend(table->column_names, source->names);
        if (json_array_size(table->column_names) > CUBESUM_MAX_COLUMNS)
            return at_place(&item->at, TOO_MANY_COLUMNS(error), error);
        self->has_witness |= source->is_witness;
        if (!source_kind_is_derived(source->kind) && (!source->is_witness || !self->is_for_verifier))
            self->sources[self->data.source_count++] = source->columns;
    }
    return CUBESUM_OK;
}

static cubesum_status read_table(statement_file *self, file_table *table, const json_node *entry,
                                 cubesum_error *error) {
    CUBESUM_TRY(json_expect_keys(
        entry, CHOICES("name", "data", "let", "sums", "zero", "lookups", "next", "min_rows", "max_rows"),
        error));
    const json_node *name = MEMBER(entry, "name"), *data = MEMBER(entry, "data");
    const data_source *sources = self->readers + self->reader_count;
    unsigned next;
    CUBESUM_TRY(json_expect(name, JSON_STRING, error));
    table->name = json_string_value(name->value);
    CUBESUM_TRY(json_read_choice(&next, MEMBER(entry, "next"), CHOICES("wrap", "repeat"), error));
    cubesum_table_spec spec = {.size = sizeof spec, .name = table->name, .next = (cubesum_next)next};
    CUBESUM_TRY(heights_read_bounds(&spec, entry, error));
    CUBESUM_TRY(open_sources(self, table, &spec, data, error));
    CUBESUM_TRY(heights_settle(table, &spec, sources, json_object_get(self->told_heights, table->name), entry,
                               error));
    spec.height = self->forced_height ? self->forced_height : table->height;
    if (self->forced_height)
        spec.min_rows = spec.max_rows = 0;
    table_reader reader = {self->field, self->statement, NULL, table,
                           .drops_equals = self->forced_height > 0};
    CUBESUM_TRY(at_place(&entry->at,
                         cubesum_statement_add_table(self->statement, &reader.builder, &spec, error), error));
    CUBESUM_TRY(table_declare_columns(&reader, sources, &data->at, error));
    CUBESUM_TRY(table_read_claims(&reader, entry, error));
    self->constraint_count += table->constraint_count;
    self->lookup_count += table->lookup_count;
    return CUBESUM_OK;
}

static cubesum_status read_public_lookups(statement_file *self, const json_node *lookups,
                                          cubesum_error *error) {
    CUBESUM_TRY(json_allow(lookups, JSON_ARRAY, error));
    if (json_length(lookups) == 0)
        return CUBESUM_OK;
    table_reader reader = {self->field, self->statement, .table = &(file_table){0}};
    CUBESUM_TRY(at_place(&lookups->at,
                         cubesum_statement_begin_public_lookups(self->statement, &reader.builder, error),
                         error));
    self->lookup_count += json_length(lookups);
    return table_read_lookups(&reader, lookups, error);
}

void statement_file_make_room(statement_file *self, size_t sources) {
    self->readers = MEMORY_ARRAY(data_source, sources);
    self->sources = MEMORY_ARRAY(cubesum_source, sources);
    for (size_t i = 0; i < sources; i++)
        self->readers[i].csv.most_index_bytes = INDEX_BYTES / sources;
}

static cubesum_status read_tables(statement_file *self, const json_node *tables, cubesum_error *error) {
    CUBESUM_TRY(json_expect(tables, JSON_ARRAY, error));
    size_t count = json_length(tables), sources = 0;
    if (count == 0)
        return BAD_AT(&tables->at, error, "must hold at least one table");
    CUBESUM_TRY(source_count_columns(tables, error));
    for (size_t i = 0; i < count; i++)
        sources += json_array_size(json_object_get(json_array_get(tables->value, i), "data"));
    self->tables = MEMORY_ARRAY(file_table, count);
    statement_file_make_room(self, sources);
    self->data = (cubesum_data){.size = sizeof self->data, .sources = self->sources};
    for (size_t i = 0; i < count; i++)
        CUBESUM_TRY(read_table(self, &self->tables[self->table_count++], ITEM(tables, i), error));
    return CUBESUM_OK;
}

cubesum_status statement_file_build(statement_file *self, cubesum_error *error) {
    const json_node *root = JSON_ROOT(self->root, self->path);
    CUBESUM_TRY(create_statement(self, root, error));
    CUBESUM_TRY(read_publics(self, MEMBER(root, "publics"), error));
    CUBESUM_TRY(read_setting(self, MEMBER(root, "skip"), cubesum_statement_set_skip, error));
    CUBESUM_TRY(
        read_setting(self, MEMBER(root, "lookup_pow_bits"), cubesum_statement_set_lookup_pow_bits, error));
    CUBESUM_TRY(read_hash(self, MEMBER(root, "hash"), error));
    CUBESUM_TRY(read_setting(self, MEMBER(root, "slabs"), cubesum_statement_set_slabs, error));
    CUBESUM_TRY(read_tables(self, MEMBER(root, "tables"), error));
    CUBESUM_TRY(read_public_lookups(self, MEMBER(root, "lookups"), error));
    CUBESUM_TRY(height_bounds_read(self->forced_height ? NULL : self->statement, self->tables,
                                   self->table_count, MEMBER(root, "height_bounds"), error));
    return at_place(&root->at, cubesum_statement_finish(self->statement, error), error);
}

cubesum_status statement_file_read(statement_file *self, const char *path, cubesum_error *error) {
    CUBESUM_TRY(statement_file_parse(self, path, error));
    return statement_file_build(self, error);
}

void statement_file_close_tables(statement_file *self) {
    for (size_t i = 0; i < self->reader_count; i++)
        input_close(&self->readers[i].file);
}

void statement_file_close(statement_file *self) {
    for (size_t i = 0; i < self->reader_count; i++)
        source_close(&self->readers[i]);
    for (size_t i = 0; i < self->table_count; i++)
        json_decref(self->tables[i].column_names);
    publics_close(&self->publics);
    free(self->sources);
    free(self->readers);
    free(self->tables);
    cubesum_statement_destroy(self->statement);
    json_decref(self->root);
    input_close(&self->file);
}

bool statement_file_uses(const statement_file *self, const char *path) {
    for (size_t i = 0; i < self->reader_count; i++)
        if (input_is_at(&self->readers[i].file, path))
            return true;
    return input_is_at(&self->file, path);
}
