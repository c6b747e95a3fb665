#include "json_text.h"

#include "proof_file.h"

#include <string.h>

enum { MAX_JSON_BYTES = 1 << 30, SHOWN_KEY_BYTES = 500 };

cubesum_status json_text_open(json_text *text, const input_file *file, cubesum_error *error) {
    stored_kind kind;
    CUBESUM_TRY(proof_file_find_kind(&kind, file, error));
    if (kind != STORED_OTHER)
        return BAD_INPUT(error, "%s: is a %s", file->path,
                         kind == STORED_KEY ? "key, not JSON; a key goes after --key" : "proof, not JSON");
    char start[4];
    *text = (json_text){file, .error = error};
    size_t count = json_text_read(start, sizeof start, text);
    text->start = text->offset = input_bom_bytes(start, count);
    if (file->size > MAX_JSON_BYTES)
        return BAD_INPUT(error, "%s: is over 1 GiB of JSON; keep tables in files of their own", file->path);
    if (memchr(start, '\0', count))
        return BAD_INPUT(error, "%s: is not JSON in UTF-8; save it as that, not as UTF-16", file->path);
    return text->status;
}

size_t json_text_read(void *buffer, size_t capacity, void *text) {
    json_text *self = text;
    size_t count = smaller(self->file->size - self->offset, capacity);
    if (self->status == CUBESUM_OK)
        self->status = input_read(self->file, buffer, self->offset, count, self->error);
    self->offset += count;
    return self->status == CUBESUM_OK ? count : 0;
}

/* Jansson stops just after a repeated key, and quotes it only if it is short. */
static cubesum_status refuse_repeated_key(const input_file *file, size_t end, cubesum_error *error) {
    char text[SHOWN_KEY_BYTES];
    size_t count = smaller(end, sizeof text), quote = count - 2;
    CUBESUM_TRY(input_read(file, text, end - count, count, error));
    while (quote > 0 && (text[quote] != '"' || text[quote - 1] == '\\'))
        quote--;
    return BAD_INPUT(error, "the key %.*s is repeated", (int)(count - quote), text + quote);
}

static cubesum_status refuse_syntax(const json_text *text, const json_error_t *problem,
                                    cubesum_error *error) {
    char line[64];
    snprintf(line, sizeof line, "line %d, column %d", problem->line, problem->column);
    const place *where = AT_KEY(AT_FILE(text->file->path), line);
    switch (json_error_code(problem)) {
    case json_error_duplicate_key:
        return at_place(
            where, refuse_repeated_key(text->file, text->start + (size_t)problem->position, error), error);
    case json_error_numeric_overflow:
        return BAD_AT(where, error, "%s: a number of 2^63 or more must be written as a string",
                      problem->text);
    default:
        return BAD_AT(where, error, "not valid JSON: %s", problem->text);
    }
}

cubesum_status json_text_parse(json_t **root, const input_file *file, cubesum_error *error) {
    json_text text;
    CUBESUM_TRY(json_text_open(&text, file, error));
    json_error_t problem;
    *root = json_load_callback(json_text_read, &text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    CUBESUM_TRY(text.status);
    CUBESUM_TRY(input_check_unchanged(file, error));
    return *root ? CUBESUM_OK : refuse_syntax(&text, &problem, error);
}
