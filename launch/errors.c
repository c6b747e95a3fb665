#include "errors.h"

#include <string.h>

static void write_place(char *text, size_t size, const place *where) {
    if (where->parent)
        write_place(text, size, where->parent);
    size_t used = strlen(text);
    const char *separator = !where->parent ? "" : where->parent->parent ? "." : ": ";
    if (where->name)
        snprintf(text + used, size - used, "%s%s", separator, where->name);
    else
        snprintf(text + used, size - used, "%s[%zu]", *separator == ':' ? separator : "", where->index);
}

void put_place_first(const place *where, cubesum_error *error) {
    char text[sizeof error->message] = "";
    write_place(text, sizeof text, where);
    cubesum_error cause = *error;
    cubesum_error_set(error, cause.status, "%s: %s", text, cause.message);
    error->shared = cause.shared;
}

static char printable(char letter) {
    return (char)((unsigned char)letter < ' ' || letter == '\x7f' ? '?' : letter);
}

void print_text(FILE *stream, const char *text) {
    for (; *text; text++)
        fputc(printable(*text), stream);
}

void print_error(const cubesum_error *error) {
    cubesum_error shown = *error;
    for (char *letter = shown.message; *letter; letter++)
        *letter = printable(*letter);
    fprintf(stderr, "cubesum: %s\n", shown.message);
}
