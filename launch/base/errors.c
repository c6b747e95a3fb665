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

void error_put_place(const place *where, cubesum_error *error) {
    char text[sizeof error->message] = "";
    write_place(text, sizeof text, where);
    cubesum_error cause = *error;
    cubesum_error_set(error, cause.status, "%s: %s", text, cause.message);
    error->shared = cause.shared;
}

bool error_names_file(const cubesum_error *error, const char *path) {
    return path && strncmp(error->message, path, strlen(path)) == 0 && error->message[strlen(path)] == ':';
}

void error_print(const cubesum_error *error) {
    fprintf(stderr, "cubesum: %s\n", printable_from(error->message).text);
}
