#include "input_set.h"

#include "launch/read/statement_file.h"

typedef struct file_key {
    char text[48];
} file_key;

/* False unless it is a regular file. */
static bool find_key(file_key *key, const char *path) {
    struct stat found;
    if (stat(path, &found) != 0 || !S_ISREG(found.st_mode))
        return false;
    snprintf(key->text, sizeof key->text, "%jx %jx", (uintmax_t)found.st_dev, (uintmax_t)found.st_ino);
    return true;
}

static bool add_file(input_set *self, const char *path) {
    file_key key;
    return find_key(&key, path) && json_object_set_new(self->files, key.text, json_null()) == 0;
}

/* The statement may be bad in any way, and its files are the user's all the same. */
static void add_statement(input_set *self, const char *path) {
    statement_file input = {0};
    if (add_file(self, path))
        (void)statement_file_parse(&input, path, &(cubesum_error){0});
    const json_t *tables = json_object_get(input.root, "tables");
    for (size_t table = 0; table < json_array_size(tables); table++) {
        const json_t *sources = json_object_get(json_array_get(tables, table), "data");
        for (size_t i = 0; i < json_array_size(sources); i++) {
            const char *name = json_string_value(json_object_get(json_array_get(sources, i), "file"));
            char *file = name ? input_path_beside(path, name) : NULL;
            if (file)
                add_file(self, file);
            free(file);
        }
    }
    statement_file_close(&input);
}

static void list_files(input_set *self) {
    self->files = json_object();
    if (self->chosen->key)
        add_file(self, self->chosen->key);
    for (size_t i = 0; i < self->chosen->operand_count; i++)
        add_statement(self, self->chosen->operands[i]);
}

cubesum_status input_set_spare(input_set *self, const char *path, cubesum_error *error) {
    file_key key;
    if (!find_key(&key, path))
        return CUBESUM_OK;
    if (!self->files)
        list_files(self);
    return json_object_get(self->files, key.text)
               ? BAD_INPUT(error, "%s: is an input of this job; the proofs need another folder", path)
               : CUBESUM_OK;
}
