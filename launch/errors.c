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

void print_error(const cubesum_error *error) {
    fprintf(stderr, "cubesum: %s\n", as_printable(error->message).text);
}
