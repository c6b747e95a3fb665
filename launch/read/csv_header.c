/* What a CSV file's header line says about its columns. */
#include "csv.h"

#include <stdlib.h>

/* The name of an extension column whose coefficients each have a heading: what those have in common, as in
 * "a[0],a[1]", "a_0,a_1", "a,a" or "a,". */
static span take_shared_name(span *header, char separator, size_t headings) {
    span name = csv_take_cell(header, separator);
    const char *whole_end = name.end;
    for (size_t i = 1; i < headings && header->begin; i++) {
        span other = csv_take_cell(header, separator);
        ptrdiff_t same = 0;
        while (name.begin + same < name.end && other.begin + same < other.end &&
               name.begin[same] == other.begin[same])
            same++;
        if (other.begin < other.end)
            name.end = name.begin + same;
    }
    if (name.end < whole_end && name.end > name.begin && strchr("[._ ", name.end[-1]))
        name.end--;
    return name;
}

/* With `declares`, a heading such as "c[8]" stands for eight columns. */
static cubesum_status list_names(json_t *names, span header, char separator, size_t headings_per_name,
                                 bool declares, cubesum_error *error) {
    while (header.begin) {
        span name = take_shared_name(&header, separator, headings_per_name);
        json_t *text = json_stringn_nocheck(name.begin, span_length(name));
        cubesum_status status = !text      ? NO_MEMORY(error)
                                : declares ? declare_columns(names, json_string_value(text), error)
                                : json_array_append(names, text) == 0 ? CUBESUM_OK
                                                                      : NO_MEMORY(error);
        json_decref(text);
        CUBESUM_TRY(status);
    }
    return CUBESUM_OK;
}

static cubesum_status read_names(json_t *names, span header, size_t cells, size_t degree,
                                 cubesum_error *error) {
    if (cells / degree > CUBESUM_MAX_COLUMNS)
        return TOO_MANY_COLUMNS(error);
    char separator = csv_separator(header);
    header = csv_without_padding(header);
    size_t headings = csv_count_cells(header, separator);
    if (headings <= cells)
        CUBESUM_TRY(list_names(names, header, separator, headings * degree > cells ? degree : 1,
                               headings * degree < cells, error));
    if (headings > cells || json_array_size(names) * degree != cells)
        return BAD_INPUT(error, "the header has %zu names, and the first row %zu cells at %zu a column",
                         headings, cells, degree);
    return CUBESUM_OK;
}

typedef struct lower_case {
    char text[MAX_DECLARED_BYTES];
} lower_case;

static lower_case in_lower_case(const char *name) {
    lower_case lowered = {""};
    for (size_t i = 0; name[i] && i + 1 < sizeof lowered.text; i++)
        lowered.text[i] = (char)tolower((unsigned char)name[i]);
    return lowered;
}

/* Each declared name's number, also under the name in lower case unless that is another's. */
static bool index_names(json_t *numbers, const json_t *names) {
    for (int is_exact = 0; is_exact < 2; is_exact++)
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (json_object_set_new_nocheck(numbers, is_exact ? name : in_lower_case(name).text,
                                            json_integer((json_int_t)i)) != 0)
                return false;
        }
    return true;
}

static cubesum_status refuse_moved(const char *moved, const char *lacking, const json_t *headings,
                                   cubesum_error *error) {
    suggestion near = {.typed = lacking};
    for (size_t i = 0; i < json_array_size(headings); i++)
        consider_name(&near, json_string_value(json_array_get(headings, i)));
    return BAD_INPUT(error,
                     "the header has \"%.200s\" in another place than \"columns\" has, and lacks \"%s\"%s",
                     moved, lacking, near.text);
}

/* A header with the declared names, in any order, says where each is. One with other names is passed over,
 * unless it shows a declared name in a different place. `found` starts false, and has one for each column. */
static cubesum_status match_names(const data_source *source, size_t *column_of, bool *found, bool *is_foreign,
                                  const json_t *headings, const json_t *numbers, cubesum_error *error) {
    size_t width = source_width(source), lacking = 0;
    const char *moved = NULL;
    for (size_t i = 0; i < width; i++) {
        const char *name = json_string_value(json_array_get(headings, i));
        const json_t *number = json_object_get(numbers, name);
        number = number ? number : json_object_get(numbers, in_lower_case(name).text);
        column_of[i] = number ? (size_t)json_integer_value(number) : i;
        found[column_of[i]] |= number != NULL;
        moved = column_of[i] != i ? name : moved;
    }
    while (lacking < width && found[lacking])
        lacking++;
    *is_foreign = lacking < width;
    if (moved && *is_foreign)
        return refuse_moved(moved, json_string_value(json_array_get(source->names, lacking)), headings,
                            error);
    return CUBESUM_OK;
}

cubesum_status csv_read_header(data_source *source, bool *is_foreign, span header, size_t cells,
                               cubesum_error *error) {
    size_t degree = source_degree(source), width = source_width(source);
    *is_foreign = false;
    if (source->is_named_by_header)
        return read_names(source->names, header, cells, degree, error);
    json_t *headings = json_array(), *numbers = json_object();
    size_t *column_of = calloc(width, sizeof *column_of);
    bool *found = calloc(width, sizeof *found);
    cubesum_status status = headings && numbers && column_of && found && index_names(numbers, source->names)
                                ? read_names(headings, header, cells, degree, error)
                                : NO_MEMORY(error);
    if (status == CUBESUM_OK)
        status = match_names(source, column_of, found, is_foreign, headings, numbers, error);
    if (status == CUBESUM_OK)
        source->csv.column_of = column_of;
    else
        free(column_of);
    free(found);
    json_decref(headings);
    json_decref(numbers);
    return status;
}
