#include "publics.h"

#include "declaration.h"

static bool is_array(const char *declaration) { return strchr(declaration, '[') != NULL; }

static cubesum_status read_names(public_values *self, const json_node *object, cubesum_error *error) {
    self->texts = json_array();
    FOR_EACH_KEY(declaration, object) {
        const json_node *given = MEMBER(object, declaration);
        size_t count = declaration_count(declaration);
        if (is_array(declaration) && count > 0 && json_length(given) != count)
            return BAD_AT(&given->at, error, "must be a list of as many values as its name says");
        CUBESUM_TRY(at_place(&object->at, declaration_expand(self->texts, declaration, error), error));
    }
    self->count = json_array_size(self->texts);
    self->names = MEMORY_ARRAY(const char *, self->count);
    for (size_t i = 0; i < self->count; i++)
        self->names[i] = json_string_value(json_array_get(self->texts, i));
    return CUBESUM_OK;
}

static cubesum_status read_values(public_values *self, const cubesum_field_info *field,
                                  const json_node *object, cubesum_error *error) {
    cubesum_value *next = self->values = MEMORY_ARRAY(cubesum_value, self->count);
    FOR_EACH_KEY(declaration, object) {
        const json_node *given = MEMBER(object, declaration);
        CUBESUM_TRY(is_array(declaration) ? json_read_values(field, next, json_length(given), given, error)
                                          : json_read_value(field, next, CUBESUM_EXT, given, error));
        next += declaration_count(declaration);
    }
    return CUBESUM_OK;
}

cubesum_status publics_read(public_values *self, const cubesum_field_info *field, const json_node *object,
                            cubesum_error *error) {
    CUBESUM_TRY(json_allow(object, JSON_OBJECT, error));
    CUBESUM_TRY(read_names(self, object, error));
    return read_values(self, field, object, error);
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

static cubesum_status check_names(const public_values *self, const cubesum_key *key, const json_node *object,
                                  cubesum_error *error) {
    json_auto_t *given = json_object();
    for (const char **name = self->names; name < self->names + self->count; name++) {
        if (key->public_count == 0 ||
            !bsearch(*name, key->public_names, key->public_count, sizeof *key->public_names, compare_names))
            return refuse_name(key, *name, object, error);
        json_object_set_new_nocheck(given, *name, json_true());
    }
    for (size_t i = 0; i < key->public_count; i++)
        if (!json_object_get(given, key->public_names[i]))
            return BAD_AT(&object->at, error, "the key's public \"%s\" is missing", key->public_names[i]);
    return CUBESUM_OK;
}

static cubesum_status ask_for_file(const char *first, cubesum_error *error) {
    return BAD_INPUT(error, "the key has publics, so --publics FILE must give their values, as in {\"%.*s%s}",
                     (int)strcspn(first, "["), first, is_array(first) ? "[2]\": [1, 2]" : "\": 1");
}

cubesum_status publics_read_file(public_values *self, const cubesum_key *key, const char *path,
                                 cubesum_error *error) {
    if (!path)
        return key->public_count == 0 ? CUBESUM_OK : ask_for_file(key->public_names[0], error);
    input_file file;
    json_auto_t *root = NULL;
    cubesum_status status = input_open(&file, NULL, path, error);
    status = status == CUBESUM_OK ? json_text_parse(&root, &file, error) : status;
    input_close(&file);
    CUBESUM_TRY(status);
    const json_node *object = JSON_ROOT(root, path);
    CUBESUM_TRY(json_expect(object, JSON_OBJECT, error));
    CUBESUM_TRY(read_names(self, object, error));
    CUBESUM_TRY(check_names(self, key, object, error));
    return read_values(self, cubesum_field_describe(key->field), object, error);
}

void publics_close(public_values *self) {
    json_decref(self->texts);
    free(self->names);
    free(self->values);
}
