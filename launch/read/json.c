#include "json.h"

#include "json_load.h"
#include "number.h"

enum { SHOWN_KEY_BYTES = 500 };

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

cubesum_status json_parse_file(json_t **root, const input_file *file, cubesum_error *error) {
    json_text text;
    CUBESUM_TRY(json_text_open(&text, file, error));
    json_error_t problem;
    bool lacked_memory;
    *root = json_load_safely(&text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem, &lacked_memory);
    CUBESUM_TRY(text.status);
    CUBESUM_TRY(input_check_unchanged(file, error));
    if (*root)
        return CUBESUM_OK;
    return lacked_memory ? NO_MEMORY(error) : refuse_syntax(&text, &problem, error);
}

static const char *type_name(json_type type) {
    static const char *const names[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_STRING] = "a string",
                                        [JSON_INTEGER] = "an integer",
                                        [JSON_REAL] = "a number with a fraction or exponent",
                                        [JSON_TRUE] = "true",
                                        [JSON_FALSE] = "false",
                                        [JSON_NULL] = "null"};
    return names[type];
}

cubesum_status json_expect(const json_t *value, json_type type, const place *where, cubesum_error *error) {
    if (!value)
        return BAD_AT(where, error, "is missing; it must be %s", type_name(type));
    if (json_typeof(value) != type)
        return BAD_AT(where, error, "must be %s, not %s", type_name(type), type_name(json_typeof(value)));
    return CUBESUM_OK;
}

cubesum_status json_expect_keys(json_t *object, const char *const *known, const place *where,
                                cubesum_error *error) {
    CUBESUM_TRY(json_expect(object, JSON_OBJECT, where, error));
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *key = json_object_iter_key(member);
        if (!known[find_choice(key, known)])
            return BAD_AT(where, error, "unknown key \"%.200s\"; a key here is %s", key,
                          list_choices(key, known).text);
    }
    return CUBESUM_OK;
}

cubesum_status json_expect_flag(const json_t *object, const char *key, const place *object_place,
                                cubesum_error *error) {
    const json_t *flag = json_object_get(object, key);
    return !flag || json_is_boolean(flag) ? CUBESUM_OK
                                          : BAD_AT(AT_KEY(object_place, key), error, "must be true or false");
}

cubesum_status json_read_choice(unsigned *index, const json_t *object, const char *key,
                                const char *const *choices, const place *object_place, cubesum_error *error) {
    const json_t *value = json_object_get(object, key);
    const place *where = AT_KEY(object_place, key);
    *index = 0;
    if (!value)
        return CUBESUM_OK;
    CUBESUM_TRY(json_expect(value, JSON_STRING, where, error));
    return at_place(where, parse_choice(index, json_string_value(value), choices, error), error);
}

static cubesum_status read_integer(integer *number, const json_t *value, const place *where,
                                   cubesum_error *error) {
    if (json_is_string(value))
        return at_place(
            where, parse_integer(number, json_string_value(value), json_string_length(value), error), error);
    *number = integer_from_signed(json_integer_value(value));
    return json_expect(value, JSON_INTEGER, where, error);
}

cubesum_status json_read_count(uint64_t *count, const json_t *value, const place *where,
                               cubesum_error *error) {
    integer number;
    CUBESUM_TRY(read_integer(&number, value, where, error));
    *count = number.magnitude;
    return number.is_negative && number.magnitude ? BAD_AT(where, error, "must not be negative") : CUBESUM_OK;
}

static cubesum_status read_base(const cubesum_field_info *field, uint64_t *base, const json_t *value,
                                const place *where, cubesum_error *error) {
    integer number;
    CUBESUM_TRY(read_integer(&number, value, where, error));
    return at_place(where, integer_to_base(field, base, number, error), error);
}

cubesum_status json_read_value(const cubesum_field_info *field, cubesum_value *value, cubesum_type type,
                               const json_t *given, const place *where, cubesum_error *error) {
    *value = (cubesum_value){{0}};
    if (!json_is_array(given))
        return read_base(field, value->coefficients, given, where, error);
    if (type == CUBESUM_BASE)
        return BAD_AT(where, error,
                      "is an array, but the column is base; an extension needs \"type\": \"ext\"");
    if (json_array_size(given) != field->degree)
        return BAD_AT(where, error, "has %zu coefficients, and an extension element of %s has %u",
                      json_array_size(given), field->name, field->degree);
    for (size_t k = 0; k < field->degree; k++)
        CUBESUM_TRY(
            read_base(field, &value->coefficients[k], json_array_get(given, k), AT_INDEX(where, k), error));
    return CUBESUM_OK;
}

cubesum_status json_read_values(const cubesum_field_info *field, cubesum_value *values, size_t count,
                                const json_t *array, const place *where, cubesum_error *error) {
    for (size_t i = 0; i < count; i++)
        CUBESUM_TRY(json_read_value(field, &values[i], CUBESUM_EXT, json_array_get(array, i),
                                    AT_INDEX(where, i), error));
    return CUBESUM_OK;
}
