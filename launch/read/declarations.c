#include "declarations.h"

#include <stdlib.h>

/* 0 if it is malformed. It stops counting above the limit. */
static size_t declared_count(const char *declaration) {
    const char *bracket = strchr(declaration, '[');
    if (!bracket)
        return 1;
    size_t digits = strspn(bracket + 1, "0123456789");
    if (digits == 0 || strcmp(bracket + 1 + digits, "]") != 0)
        return 0;
    return smaller(strtoull(bracket + 1, NULL, 10), CUBESUM_MAX_COLUMNS + 1);
}

static cubesum_status declare_columns(json_t *names, const char *declaration, cubesum_error *error) {
    size_t count = declared_count(declaration), stem = strcspn(declaration, "[");
    if (count == 0)
        return BAD_INPUT(error, "\"%.200s\" is not a name, nor one with a count of 1 or more, as in c[8]",
                         declaration);
    if (count > CUBESUM_MAX_COLUMNS - json_array_size(names))
        return TOO_MANY_COLUMNS(error);
    for (size_t i = 0; i < count; i++) {
        char name[MAX_DECLARED_BYTES];
        snprintf(name, sizeof name, declaration[stem] ? "%.*s[%zu]" : "%.*s", (int)smaller(stem, 256),
                 declaration, i);
        if (json_array_append_new(names, json_string_nocheck(name)) != 0)
            return NO_MEMORY(error);
    }
    return CUBESUM_OK;
}

cubesum_status read_declarations(json_t *names, const json_t *declarations, const place *where,
                                 cubesum_error *error) {
    CUBESUM_TRY(json_expect(declarations, JSON_ARRAY, where, error));
    if (json_array_size(declarations) == 0)
        return BAD_AT(where, error, "must name at least one column");
    for (size_t i = 0; i < json_array_size(declarations); i++) {
        const json_t *declaration = json_array_get(declarations, i);
        const place *item = AT_INDEX(where, i);
        CUBESUM_TRY(json_expect(declaration, JSON_STRING, item, error));
        CUBESUM_TRY(at_place(item, declare_columns(names, json_string_value(declaration), error), error));
    }
    return CUBESUM_OK;
}

/* What is malformed counts for nothing here, and is refused when it is read. */
static size_t count_columns(const json_t *sources) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *declarations = json_object_get(json_array_get(sources, i), "columns");
        for (size_t k = 0; k < json_array_size(declarations); k++)
            if (json_is_string(json_array_get(declarations, k)))
                count += declared_count(json_string_value(json_array_get(declarations, k)));
    }
    return count;
}

cubesum_status check_column_counts(const json_t *tables, const place *where, cubesum_error *error) {
    for (size_t i = 0, total = 0; i < json_array_size(tables); i++) {
        size_t count = count_columns(json_object_get(json_array_get(tables, i), "data"));
        if (count > CUBESUM_MAX_COLUMNS)
            return at_place(AT_KEY(AT_INDEX(where, i), "data"), TOO_MANY_COLUMNS(error), error);
        if ((total += count) > CUBESUM_MAX_STATEMENT_COLUMNS)
            return BAD_AT(AT_INDEX(where, i), error, "a statement has at most %d columns",
                          CUBESUM_MAX_STATEMENT_COLUMNS);
    }
    return CUBESUM_OK;
}
