#include "json_text.h"

#include <string.h>

enum { MAX_JSON_BYTES = 1 << 30 };

void json_text_refill(json_text *text) {
    size_t count = smaller(text->file->size - text->offset, sizeof text->buffer);
    if (text->status == CUBESUM_OK)
        text->status = input_read(text->file, text->buffer, text->offset, count, text->error);
    text->offset += count;
    text->used = 0;
    text->count = text->status == CUBESUM_OK ? count : 0;
}

cubesum_status json_text_open(json_text *text, const input_file *file, cubesum_error *error) {
    *text = (json_text){.error = error, .file = file};
    if (file->size > MAX_JSON_BYTES)
        return BAD_INPUT(error, "%s: is over 1 GiB of JSON; keep tables in files of their own", file->path);
    json_text_refill(text);
    if (memchr(text->buffer, '\0', smaller(text->count, 4)))
        return BAD_INPUT(error, "%s: is not JSON in UTF-8; save it as that, not as UTF-16", file->path);
    text->start = text->used = bom_bytes((const char *)text->buffer, text->count);
    json_text_advance(text);
    return text->status;
}
