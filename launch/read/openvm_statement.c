#include "openvm_statement.h"

#include "engine/openvm/names.h"
#include "openvm_text.h"

#include <errno.h>

/* NULL if the AIR is absent. */
static const cubesum_openvm_trace *trace_of(const openvm_case *given, size_t id) {
    for (size_t i = 0; i < given->trace_count; i++)
        if (given->traces[i].air_id == id)
            return &given->traces[i];
    return NULL;
}

static void add_publics(json_t *publics, const openvm_case *given, size_t id) {
    const cubesum_openvm_trace *trace = trace_of(given, id);
    size_t count = given->key.airs[id].public_count;
    if (count == 0)
        return;
    json_auto_t *name = json_sprintf(OPENVM_PUBLICS_NAME "[%zu]", id, count);
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(values, json_integer(trace ? (json_int_t)trace->public_values[i] : 0));
    json_object_set_new(publics, json_string_value(name), values);
}

static cubesum_status name_file(json_t *source, const char *path, const char *folder, cubesum_error *error) {
    char *whole = realpath(path, NULL);
    if (!whole)
        return BAD_INPUT(error, "%s: %s", path, strerror(errno));
    size_t length = folder ? strlen(folder) : 0;
    bool is_within = folder && strncmp(whole, folder, length) == 0 && whole[length] == '/';
    int failed = json_object_set_new(source, "file", json_string(is_within ? whole + length + 1 : whole));
    free(whole);
    return failed ? BAD_INPUT(error, "%s: a statement cannot name this file, as its path is not UTF-8", path)
                  : CUBESUM_OK;
}

static cubesum_status name_files(json_t *data, const cubesum_openvm_trace *trace, const char *folder,
                                 cubesum_error *error) {
    for (size_t i = 0; trace && i < trace->source_count; i++)
        CUBESUM_TRY(name_file(json_array_get(data, i),
                              ((const data_source *)trace->sources[i].user)->file.path, folder, error));
    return CUBESUM_OK;
}

static cubesum_status read_most_rows(uint64_t *rows, const openvm_key_file *key, const json_node *inner,
                                     cubesum_error *error) {
    const json_node *params = MEMBER(inner, "params");
    uint64_t n_stack;
    CUBESUM_TRY(json_read_count(&n_stack, MEMBER(params, "n_stack"), error));
    *rows =
        (uint64_t)1 << (key->config.l_skip + smaller(n_stack, CUBESUM_MAX_VARIABLES - key->config.l_skip));
    return CUBESUM_OK;
}

static cubesum_status add_table(json_t *root, const openvm_case *given, size_t id, uint64_t most_rows,
                                const char *folder, cubesum_error *error) {
    json_t *table = json_pack("{sososisI}", "name", json_sprintf(OPENVM_AIR_NAME, id), "data",
                              json_deep_copy(json_array_get(given->data, id)), "min_rows",
                              openvm_key_requires(&given->key, id), "max_rows", (json_int_t)most_rows);
    json_array_append_new(json_object_get(root, "tables"), table);
    add_publics(json_object_get(root, "publics"), given, id);
    openvm_text_add_claims(table, &given->key.airs[id], id);
    return name_files(json_object_get(table, "data"), trace_of(given, id), folder, error);
}

/* A bound also lowers each max_rows, by which a key limits the size of a proof. */
static cubesum_status add_height_bound(json_t *root, const json_node *given, cubesum_error *error) {
    const json_node *coefficients = MEMBER(given, "coefficients");
    json_t *tables = json_object_get(root, "tables");
    json_auto_t *weights = json_object();
    uint64_t threshold, weight;
    CUBESUM_TRY(json_read_count(&threshold, MEMBER(given, "threshold"), error));
    if (json_length(coefficients) != json_array_size(tables))
        return BAD_AT(&coefficients->at, error, "must have a number for each AIR");
    for (size_t id = 0; id < json_array_size(tables); id++) {
        json_t *table = json_array_get(tables, id), *most = json_object_get(table, "max_rows");
        CUBESUM_TRY(json_read_count(&weight, ITEM(coefficients, id), error));
        if (weight > 0)
            json_object_set(weights, json_string_value(json_object_get(table, "name")),
                            json_array_get(coefficients->value, id));
        if (weight > 0 && threshold > weight)
            json_integer_set(
                most, (json_int_t)smaller((uint64_t)json_integer_value(most), (threshold - 1) / weight));
    }
    bool always_holds = json_object_size(weights) == 0 && threshold > 0;
    if (!always_holds)
        json_array_append_new(
            json_object_get(root, "height_bounds"),
            json_pack("{sOsO}", "weights", weights, "below", json_object_get(given->value, "threshold")));
    return CUBESUM_OK;
}

cubesum_status openvm_statement_make(json_t **root, const openvm_case *given, const char *folder,
                                     cubesum_error *error) {
    const openvm_key_file *key = &given->key;
    const json_node *file = JSON_ROOT(key->root, key->path), *inner = MEMBER(file, "inner"),
                    *bounds = MEMBER(inner, "trace_height_constraints");
    *root =
        json_pack("{sisssis{}s[]s[]}", "version", STATEMENT_VERSION, "field", "babybear", "lookup_pow_bits",
                  key->config.logup_pow_bits > CUBESUM_DEFAULT_POW_BITS ? (int)key->config.logup_pow_bits
                                                                        : CUBESUM_DEFAULT_POW_BITS,
                  "publics", "height_bounds", "tables");
    uint64_t most_rows;
    CUBESUM_TRY(read_most_rows(&most_rows, key, inner, error));
    for (size_t id = 0; id < key->config.air_count; id++)
        CUBESUM_TRY(add_table(*root, given, id, most_rows, folder, error));
    CUBESUM_TRY(json_expect(bounds, JSON_ARRAY, error));
    for (size_t i = 0; i < json_length(bounds); i++)
        CUBESUM_TRY(add_height_bound(*root, ITEM(bounds, i), error));
    return CUBESUM_OK;
}
