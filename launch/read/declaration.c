#include "declaration.h"

#include "csv_layout.h"

size_t declaration_count(const char *declaration) {
    const char *bracket = strchr(declaration, '[');
    if (!bracket)
        return 1;
    size_t digits = strspn(bracket + 1, "0123456789");
    if (digits == 0 || strcmp(bracket + 1 + digits, "]") != 0)
        return 0;
    return smaller(strtoull(bracket + 1, NULL, 10), CUBESUM_MAX_COLUMNS + 1);
}

cubesum_status declaration_expand(json_t *names, const char *declaration, cubesum_error *error) {
    size_t count = declaration_count(declaration), stem = strcspn(declaration, "[");
    if (count == 0)
        return BAD_INPUT(error, "\"%.200s\" is not a name, nor one with a count of 1 or more, as in c[8]",
                         declaration);
    if (count > CUBESUM_MAX_COLUMNS - json_array_size(names))
        return TOO_MANY_COLUMNS(error);
    for (size_t i = 0; i < count; i++) {
        char name[MAX_DECLARED_BYTES];
        snprintf(name, sizeof name, declaration[stem] ? "%.*s[%zu]" : "%.*s", (int)smaller(stem, 256),
                 declaration, i);
        json_array_append_new(names, json_string_nocheck(name));
    }
    return CUBESUM_OK;
}
