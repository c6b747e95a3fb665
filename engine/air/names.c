#include "names.h"

#include "engine/base/arguments.h"

static const char digits[] = "0123456789";

size_t name_identifier_length(const char *text) {
    if (*text >= '0' && *text <= '9')
        return 0;
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

const char *const names_of_selectors[SELECTOR_COUNT] = {"is_first", "is_last", "is_transition"};

unsigned name_to_selector(const char *name) {
    unsigned selector = 0;
    while (selector < SELECTOR_COUNT && strcmp(name, names_of_selectors[selector]) != 0)
        selector++;
    return selector;
}

/* "[3]", with no leading zero so that a column has one spelling. */
static bool is_index(const char *text) {
    size_t length = text[0] == '[' ? strspn(text + 1, digits) : 0;
    return length > 0 && (length == 1 || text[1] != '0') && strcmp(text + 1 + length, "]") == 0;
}

cubesum_status name_check(const char *name, bool may_have_index, cubesum_error *error) {
    REQUIRE(name, error);
    size_t length = name_identifier_length(name);
    if (strlen(name) > MAX_NAME_BYTES)
        return INVALID(error, "the name \"%.40s...\" is longer than %d bytes", name, MAX_NAME_BYTES);
    if (length == 0 || (name[length] && !(may_have_index && is_index(name + length))))
        return INVALID(error, "\"%s\" is not a name: use letters, digits and _, and no digit first", name);
    if (name_to_selector(name) < SELECTOR_COUNT)
        return INVALID(error, "the name \"%s\" is kept for the selector", name);
    return CUBESUM_OK;
}

quoted_name name_quoted(const char *name) {
    quoted_name quoted = {""};
    int most = (int)(sizeof quoted.text - sizeof " \"...\"");
    if (name)
        snprintf(quoted.text, sizeof quoted.text, " \"%.*s%s\"", most, name,
                 strlen(name) > (size_t)most ? "..." : "");
    return quoted;
}
