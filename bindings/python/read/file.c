#include "file.h"

#include "launch/read/statement_file.h"

struct cubesum_file {
    statement_file input;
    char *path, *description;
};

__attribute__((constructor)) static void start(void) { memory_start(error_print); }

static bool lacks_witness_rows(const json_node *root) {
    const json_node *tables = MEMBER(root, "tables");
    for (size_t i = 0; i < json_length(tables); i++) {
        const json_node *table = ITEM(tables, i), *data = MEMBER(table, "data");
        for (size_t j = 0; j < json_length(data); j++) {
            const json_node *entry = ITEM(data, j);
            if (source_is_witness(entry) && source_kind_of(entry) == ABSENT)
                return true;
        }
    }
    return false;
}

static char *describe(const statement_file *input) {
    json_t *sources = json_array();
    for (size_t i = 0; i < input->reader_count; i++)
        json_array_append_new(sources, json_pack("{sOsI}", "names", input->readers[i].names, "rows",
                                                 (json_int_t)input->readers[i].height));
    json_auto_t *all = json_pack("{sOsbso}", "statement", input->root, "has_witness_rows",
                                 !input->is_for_verifier, "sources", sources);
    return json_dumps(all, JSON_COMPACT);
}

cubesum_status cubesum_file_open(cubesum_file **file, const char *path, bool wants_witness,
                                 cubesum_error *error) {
    cubesum_file *self = *file = MEMORY_ARRAY(cubesum_file, 1);
    statement_file *input = &self->input;
    self->path = memory_require(strdup(path));
    CUBESUM_TRY(statement_file_parse(input, self->path, error));
    input->is_for_verifier = !wants_witness || lacks_witness_rows(JSON_ROOT(input->root, path));
    CUBESUM_TRY(statement_file_build(input, error));
    self->description = describe(input);
    return CUBESUM_OK;
}

void cubesum_file_destroy(cubesum_file *file) {
    if (!file)
        return;
    statement_file_close(&file->input);
    free(file->description);
    free(file->path);
    free(file);
}

const char *cubesum_file_describe(const cubesum_file *file) { return file->description; }

cubesum_status cubesum_file_read(const cubesum_file *file, size_t source, void *out, cubesum_error *error) {
    const data_source *reader = &file->input.readers[source];
    size_t column_bytes = reader->height * source_degree(reader) * reader->field->word_bytes;
    cubesum_status status = CUBESUM_OK;
    if (reader->height > 0)
        status = reader->columns.fill(reader->columns.user, out, column_bytes, 0, reader->height, error);
    CUBESUM_TRY(input_check_unchanged(&reader->file, error)); /* which would explain any other fault */
    return status;
}
