#include "openvm_case.h"

#include "engine/openvm/names.h"

#include <inttypes.h>

typedef struct air_reader {
    openvm_case *all;
    const cubesum_openvm_air *air;
    cubesum_openvm_trace *trace; /* NULL if it is absent */
    json_t *data;
} air_reader;

static cubesum_status read_base_values(const openvm_case *self, uint64_t *words, size_t count,
                                       const json_node *list, cubesum_error *error) {
    CUBESUM_TRY(json_expect(list, JSON_ARRAY, error));
    if (json_length(list) != count)
        return BAD_AT(&list->at, error, "has %zu values, and must have %zu", json_length(list), count);
    for (size_t i = 0; i < count; i++)
        CUBESUM_TRY(json_read_base(self->files->field, &words[i], ITEM(list, i), error));
    return CUBESUM_OK;
}

/* Takes the reference to `name`. */
static cubesum_status read_part(const air_reader *self, json_t *name, size_t width, bool is_witness,
                                const json_node *file, cubesum_error *error) {
    json_auto_t *own_name = name;
    if (width == 0)
        return CUBESUM_OK;
    json_t *entry = self->trace ? json_pack("{sO?}", "file", file->value) : json_pack("{s[]}", "values");
    json_array_append_new(self->data, entry);
    json_object_set_new(entry, "columns",
                        json_pack("[o]", json_sprintf("%s[%zu]", json_string_value(own_name), width)));
    if (is_witness)
        json_object_set_new(entry, "witness", json_true());
    if (!self->trace)
        return CUBESUM_OK;
    statement_file *files = self->all->files;
    data_source *source = &files->readers[files->reader_count];
    CUBESUM_TRY(json_expect(file, JSON_STRING, error));
    files->reader_count++;
    CUBESUM_TRY(source_open(source, files->field, &(json_node){entry, file->at}, files->path, true, error));
    if (source->height != self->trace->height)
        return BAD_AT(&file->at, error, "%s has %" PRIu64 " rows, and log_height gives %" PRIu64,
                      source->file.path, source->height, self->trace->height);
    files->sources[files->reader_count - 1] = source->columns;
    self->trace->source_count++;
    return CUBESUM_OK;
}

static cubesum_status read_parts(const air_reader *self, const json_node *given, cubesum_error *error) {
    const cubesum_openvm_air *air = self->air;
    const json_node *preprocessed = MEMBER(given, "preprocessed"), *cached = MEMBER(given, "cached_mains");
    CUBESUM_TRY(json_allow(cached, JSON_ARRAY, error));
    if (self->trace && json_length(cached) != air->cached_count)
        return BAD_AT(&cached->at, error, "has %zu files, and the key %zu", json_length(cached),
                      air->cached_count);
    if (json_is_string(preprocessed->value) && air->preprocessed_width == 0)
        return BAD_AT(&preprocessed->at, error, "the key gives this AIR no preprocessed columns");
    CUBESUM_TRY(read_part(self, json_string(OPENVM_PREPROCESSED_NAME), air->preprocessed_width, false,
                          preprocessed, error));
    for (size_t i = 0; i < air->cached_count; i++)
        CUBESUM_TRY(read_part(self, json_sprintf(OPENVM_CACHED_NAME, i), air->cached_widths[i], true,
                              ITEM(cached, i), error));
    return read_part(self, json_string(OPENVM_COMMON_NAME), air->common_width, true,
                     MEMBER(given, "common_main"), error);
}

static cubesum_status read_height(const openvm_case *self, cubesum_openvm_trace *trace,
                                  const json_node *given, cubesum_error *error) {
    const json_t *preprocessed = openvm_key_preprocessed(&self->key, trace->air_id);
    uint32_t bits;
    CUBESUM_TRY(json_read_up_to(&bits, given, CUBESUM_MAX_VARIABLES, error));
    if (preprocessed && json_integer_value(json_object_get(preprocessed, "hypercube_dim")) !=
                            (json_int_t)bits - self->key.config.l_skip)
        return BAD_AT(&given->at, error, "is not that of the key's preprocessed columns");
    trace->height = (uint64_t)1 << bits;
    return CUBESUM_OK;
}

static cubesum_status read_air(openvm_case *self, size_t id, const json_node *given, cubesum_error *error) {
    const json_node *present = MEMBER(given, "present"), *number = MEMBER(given, "air_id");
    air_reader reader = {self, &self->key.airs[id], .data = json_array()};
    json_array_append_new(self->data, reader.data);
    CUBESUM_TRY(json_expect(given, JSON_OBJECT, error));
    CUBESUM_TRY(json_expect(number, JSON_INTEGER, error));
    if (json_integer_value(number->value) != (json_int_t)id)
        return BAD_AT(&number->at, error, "must be %zu, as the AIRs are in the key's order", id);
    CUBESUM_TRY(json_expect_flag(present, error));
    if (json_is_false(present->value))
        return openvm_key_requires(&self->key, id) ? BAD_AT(&present->at, error, "the key requires this AIR")
                                                   : read_parts(&reader, given, error);
    uint64_t *publics = MEMORY_ARRAY(uint64_t, reader.air->public_count);
    *(reader.trace = &self->traces[self->trace_count++]) = (cubesum_openvm_trace){
        sizeof *reader.trace, id, .sources = self->files->sources + self->files->reader_count,
        .public_values = publics, .public_count = reader.air->public_count};
    CUBESUM_TRY(read_height(self, reader.trace, MEMBER(given, "log_height"), error));
    CUBESUM_TRY(
        read_base_values(self, publics, reader.air->public_count, MEMBER(given, "public_values"), error));
    return read_parts(&reader, given, error);
}

cubesum_status openvm_case_read(openvm_case *self, statement_file *files, const char *key_path,
                                const char *path, cubesum_error *error) {
    self->files = files;
    CUBESUM_TRY(openvm_key_read(&self->key, key_path, error));
    CUBESUM_TRY(statement_file_parse(files, path, error));
    const json_node *root = JSON_ROOT(files->root, path), *airs = MEMBER(root, "airs");
    size_t count = self->key.config.air_count, parts = 0;
    CUBESUM_TRY(json_expect(airs, JSON_ARRAY, error));
    if (json_length(airs) != count)
        return BAD_AT(&airs->at, error, "has %zu AIRs, and the key %zu", json_length(airs), count);
    for (size_t id = 0; id < count; id++)
        parts += self->key.airs[id].cached_count + 2;
    statement_file_make_room(files, parts);
    files->field = cubesum_field_describe(CUBESUM_BABYBEAR);
    self->traces = MEMORY_ARRAY(cubesum_openvm_trace, count);
    self->data = json_array();
    for (size_t id = 0; id < count; id++)
        CUBESUM_TRY(read_air(self, id, ITEM(airs, id), error));
    return self->trace_count > 0 ? CUBESUM_OK : BAD_AT(&airs->at, error, "no AIR is present");
}

cubesum_status openvm_case_read_sponge(const openvm_case *self, cubesum_sponge_state *sponge,
                                       cubesum_error *error) {
    enum { RATE = CUBESUM_MAX_SPONGE_WORDS / 2 };

    const json_node *root = JSON_ROOT(self->files->root, self->files->path),
                    *given = MEMBER(root, "sponge_before");
    uint64_t pending, available;
    CUBESUM_TRY(json_expect(given, JSON_OBJECT, error));
    CUBESUM_TRY(
        read_base_values(self, sponge->words, CUBESUM_MAX_SPONGE_WORDS, MEMBER(given, "state"), error));
    CUBESUM_TRY(json_read_count(&pending, MEMBER(given, "absorb_idx"), error));
    CUBESUM_TRY(json_read_count(&available, MEMBER(given, "sample_idx"), error));
    if (pending >= RATE || available > RATE)
        return BAD_AT(&given->at, error, "absorb_idx must be below %d, and sample_idx at most that", RATE);
    sponge->pending = (unsigned)pending;
    sponge->available = (unsigned)available;
    return CUBESUM_OK;
}

void openvm_case_close(openvm_case *self) {
    for (size_t i = 0; i < self->trace_count; i++)
        free((void *)self->traces[i].public_values);
    free(self->traces);
    json_decref(self->data);
    openvm_key_close(&self->key);
}
