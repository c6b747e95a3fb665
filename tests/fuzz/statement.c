/* Any bytes as a statement. One that is read, and small, is proved too. */
#include "harness.h"

enum { MOST_COLUMNS = 300, MOST_CELLS = 5000, MOST_POW_BITS = 4 };

/* Leaves only the stored tables within reach, and no long proof of work. False if it has many columns. */
static bool confine(json_t *value) {
    bool is_small = true;
    for (size_t i = 0; i < json_array_size(value); i++)
        is_small &= confine(json_array_get(value, i));
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
        is_small &= confine(json_object_iter_value(member));
    const char *file = json_string_value(json_object_get(value, "file")), *text = json_string_value(value);
    if (file)
        json_object_set_new(value, "file", json_sprintf(STORED_FOLDER "/%s", strchr(file, '/') ? "" : file));
    const char *bracket = text ? strchr(text, '[') : NULL;
    uint64_t count = bracket ? strtoull(bracket + 1, NULL, 10) : 0;
    return is_small && (count <= MOST_COLUMNS || count > CUBESUM_MAX_COLUMNS);
}

static bool is_quick_to_prove(const statement_file *input) {
    uint64_t cells = 0;
    for (const file_table *table = input->tables; table < input->tables + input->table_count; table++)
        cells += table->height * (json_array_size(table->column_names) + 1); /* a table may have none */
    const json_t *bits = json_object_get(input->root, "lookup_pow_bits");
    return cells <= MOST_CELLS &&
           (input->lookup_count == 0 || (json_is_integer(bits) && json_integer_value(bits) <= MOST_POW_BITS));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    statement_file input = {0};
    cubesum_error error;
    if (is_accepted(statement_file_parse(&input, write_file("statement.json", bytes, count), &error),
                    &error) &&
        confine(input.root) && is_accepted(statement_file_build(&input, &error), &error) &&
        is_quick_to_prove(&input))
        prove_and_verify(input.statement, &input.data);
    statement_file_close(&input);
    return 0;
}
