#include "publics.h"

cubesum_status publics_read(public_values *self, const cubesum_field_info *field, const json_node *object,
                            cubesum_error *error) {
    CUBESUM_TRY(json_allow(object, JSON_OBJECT, error));
    self->object = json_incref(object->value);
    self->names = MEMORY_ARRAY(const char *, json_object_size(self->object));
    self->values = MEMORY_ARRAY(cubesum_value, json_object_size(self->object));
    FOR_EACH_KEY(name, object) {
        self->names[self->count] = name;
        CUBESUM_TRY(
            json_read_value(field, &self->values[self->count++], CUBESUM_EXT, MEMBER(object, name), error));
    }
    return CUBESUM_OK;
}

static int compare_names(const void *name, const void *listed) {
    return strcmp(name, *(const char *const *)listed);
}

static cubesum_status refuse_name(const cubesum_key *key, const char *name, const json_node *object,
                                  cubesum_error *error) {
    if (json_is_object(json_object_get(object->value, "publics")) ||
        json_is_object(json_array_get(json_object_get(object->value, "tables"), 0)))
        return BAD_AT(
            &object->at, error,
            "looks like a statement; this file needs only the object that stands under \"publics\"");
    suggestion near = {.typed = name};
    for (size_t i = 0; i < key->public_count; i++)
        spelling_consider(&near, key->public_names[i]);
    return BAD_AT(&object->at, error, "the key has no public \"%.200s\"%s", name, near.text);
}

static cubesum_status check_names(const cubesum_key *key, const json_node *object, cubesum_error *error) {
    CUBESUM_TRY(json_expect(object, JSON_OBJECT, error));
    FOR_EACH_KEY(name, object)
        if (key->public_count == 0 ||
            !bsearch(name, key->public_names, key->public_count, sizeof *key->public_names, compare_names))
            return refuse_name(key, name, object, error);
    for (size_t i = 0; i < key->public_count; i++)
        if (!json_object_get(object->value, key->public_names[i]))
            return BAD_AT(&object->at, error, "the key's public \"%s\" is missing", key->public_names[i]);
    return CUBESUM_OK;
}

cubesum_status publics_read_file(public_values *self, const cubesum_key *key, const char *path,
                                 cubesum_error *error) {
    if (!path)
        return key->public_count == 0
                   ? CUBESUM_OK
                   : BAD_INPUT(
                         error,
                         "the key has publics, so --publics FILE must give their values, as in {\"%s\": 1}",
                         key->public_names[0]);
    input_file file;
    json_auto_t *root = NULL;
    cubesum_status status = input_open(&file, NULL, path, error);
    status = status == CUBESUM_OK ? json_text_parse(&root, &file, error) : status;
    input_close(&file);
    CUBESUM_TRY(status);
    CUBESUM_TRY(check_names(key, JSON_ROOT(root, path), error));
    return publics_read(self, cubesum_field_describe(key->field), JSON_ROOT(root, path), error);
}

void publics_close(public_values *self) {
    json_decref(self->object);
    free(self->names);
    free(self->values);
}
