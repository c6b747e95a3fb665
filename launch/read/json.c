#include "json.h"

#include "number.h"

#include <inttypes.h>

cubesum_status json_expect(const json_node *node, json_type type, cubesum_error *error) {
    static const char *const names[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_STRING] = "a string",
                                        [JSON_INTEGER] = "an integer",
                                        [JSON_REAL] = "a number with a fraction or exponent",
                                        [JSON_TRUE] = "true",
                                        [JSON_FALSE] = "false",
                                        [JSON_NULL] = "null"};
    if (!node->value)
        return BAD_AT(&node->at, error, "is missing; it must be %s", names[type]);
    if (json_typeof(node->value) != type)
        return BAD_AT(&node->at, error, "must be %s, not %s", names[type], names[json_typeof(node->value)]);
    return CUBESUM_OK;
}

cubesum_status json_allow(const json_node *node, json_type type, cubesum_error *error) {
    return node->value ? json_expect(node, type, error) : CUBESUM_OK;
}

cubesum_status json_expect_flag(const json_node *node, cubesum_error *error) {
    return json_is_boolean(node->value) ? CUBESUM_OK : BAD_AT(&node->at, error, "must be true or false");
}

cubesum_status json_allow_flag(const json_node *node, cubesum_error *error) {
    return node->value ? json_expect_flag(node, error) : CUBESUM_OK;
}

cubesum_status json_expect_keys(const json_node *node, const char *const *known, cubesum_error *error) {
    CUBESUM_TRY(json_expect(node, JSON_OBJECT, error));
    FOR_EACH_KEY(key, node)
        if (!known[choices_find(key, known)])
            return BAD_AT(&node->at, error, "unknown key \"%.200s\"; a key here is %s", key,
                          choices_list(key, known).text);
    return CUBESUM_OK;
}

cubesum_status json_read_choice(unsigned *index, const json_node *node, const char *const *choices,
                                cubesum_error *error) {
    CUBESUM_TRY(json_allow(node, JSON_STRING, error));
    const char *word = node->value ? json_string_value(node->value) : choices[0];
    return at_place(&node->at, choices_parse(index, word, choices, error), error);
}

static cubesum_status read_integer(integer *number, const json_node *node, cubesum_error *error) {
    const char *text = json_string_value(node->value);
    if (text)
        return at_place(&node->at, number_parse(number, text, json_string_length(node->value), error), error);
    *number = integer_from_signed(json_integer_value(node->value));
    return json_expect(node, JSON_INTEGER, error);
}

cubesum_status json_read_count(uint64_t *count, const json_node *node, cubesum_error *error) {
    integer number;
    CUBESUM_TRY(read_integer(&number, node, error));
    *count = number.magnitude;
    return number.is_negative && number.magnitude ? BAD_AT(&node->at, error, "must not be negative")
                                                  : CUBESUM_OK;
}

cubesum_status json_read_up_to(uint32_t *number, const json_node *node, uint32_t most, cubesum_error *error) {
    uint64_t count;
    CUBESUM_TRY(json_read_count(&count, node, error));
    *number = (uint32_t)count;
    return count <= most ? CUBESUM_OK : BAD_AT(&node->at, error, "must be at most %" PRIu32, most);
}

cubesum_status json_read_base(const cubesum_field_info *field, uint64_t *base, const json_node *node,
                              cubesum_error *error) {
    integer number;
    CUBESUM_TRY(read_integer(&number, node, error));
    return at_place(&node->at, number_to_base(field, base, number, error), error);
}

cubesum_status json_read_value(const cubesum_field_info *field, cubesum_value *value, cubesum_type type,
                               const json_node *node, cubesum_error *error) {
    *value = (cubesum_value){{0}};
    if (!json_is_array(node->value))
        return json_read_base(field, value->coefficients, node, error);
    if (type == CUBESUM_BASE)
        return BAD_AT(&node->at, error,
                      "is an array, but the column is base; an extension needs \"type\": \"ext\"");
    if (json_length(node) != field->degree)
        return BAD_AT(&node->at, error, "has %zu coefficients, and an extension element of %s has %u",
                      json_length(node), field->name, field->degree);
    for (size_t k = 0; k < field->degree; k++)
        CUBESUM_TRY(json_read_base(field, &value->coefficients[k], ITEM(node, k), error));
    return CUBESUM_OK;
}

cubesum_status json_read_values(const cubesum_field_info *field, cubesum_value *values, size_t count,
                                const json_node *array, cubesum_error *error) {
    for (size_t i = 0; i < count; i++)
        CUBESUM_TRY(json_read_value(field, &values[i], CUBESUM_EXT, ITEM(array, i), error));
    return CUBESUM_OK;
}
