/* What a CSV file's header line says about its columns. */
#include "csv.h"

#include <stdlib.h>
#include <string.h>

/* The name of an extension column whose coefficients each have a heading: what those have in common, as in
 * "a[0],a[1]", "a_0,a_1", "a,a" or "a,". */
static span take_shared_name(span *header, size_t headings) {
    span name = csv_take_cell(header);
    const char *whole_end = name.end;
    for (size_t i = 1; i < headings && header->begin; i++) {
        span other = csv_take_cell(header);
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
static cubesum_status list_names(json_t *names, span header, size_t headings_per_name, bool declares,
                                 cubesum_error *error) {
    json_array_clear(names);
    while (header.begin) {
        span name = take_shared_name(&header, headings_per_name);
        json_t *text = json_stringn_nocheck(name.begin, (size_t)(name.end - name.begin));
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
    CUBESUM_TRY(list_names(names, header, 1, false, error));
    size_t headings = json_array_size(names);
    if (headings == cells && degree > 1)
        CUBESUM_TRY(list_names(names, header, degree, false, error));
    else if (headings * degree < cells)
        CUBESUM_TRY(list_names(names, header, 1, true, error));
    if (json_array_size(names) * degree != cells)
        return BAD_INPUT(error, "the header has %zu names, and the first row %zu cells at %zu a column",
                         headings, cells, degree);
    return CUBESUM_OK;
}

/* A header with the declared names, in any order, says where each is. One with other names is passed over,
 * unless it shows a declared name in a different place. */
static cubesum_status match_names(data_source *source, const json_t *headings, json_t *declared,
                                  cubesum_error *error) {
    size_t width = source_width(source), *column_of = source->csv.column_of;
    for (size_t i = 0; i < width; i++)
        if (json_object_set_new_nocheck(declared, json_string_value(json_array_get(source->names, i)),
                                        json_integer((json_int_t)i)) != 0)
            return NO_MEMORY(error);
    const char *moved = NULL;
    for (size_t i = 0; i < width; i++) {
        const char *name = json_string_value(json_array_get(headings, i));
        const json_t *index = json_object_get(declared, name);
        column_of[i] = index ? (size_t)json_integer_value(index) : i;
        moved = column_of[i] != i ? name : moved;
    }
    for (size_t i = 0; i < width; i++)
        json_object_del(declared, json_string_value(json_array_get(headings, i)));
    if (moved && json_object_size(declared) > 0)
        return BAD_INPUT(error,
                         "the header has \"%.200s\" in another place than \"columns\" has, and lacks \"%s\"",
                         moved, json_object_iter_key(json_object_iter(declared)));
    return CUBESUM_OK;
}

cubesum_status csv_read_header(data_source *source, span header, size_t cells, cubesum_error *error) {
    size_t degree = source_degree(source);
    bool is_declared = source_width(source) > 0;
    source->is_named_by_header = !is_declared;
    if (!is_declared && !header.begin)
        return BAD_INPUT(error, "this is no header, so the statement must give \"columns\"");
    if (cells / degree > CUBESUM_MAX_COLUMNS)
        return BAD_INPUT(error, "a table has at most %d columns", CUBESUM_MAX_COLUMNS);
    source->csv.column_of = calloc(cells, sizeof *source->csv.column_of);
    if (!source->csv.column_of)
        return NO_MEMORY(error);
    for (size_t i = 0; i < cells / degree; i++)
        source->csv.column_of[i] = i;
    if (!header.begin)
        return CUBESUM_OK;
    if (!is_declared)
        return read_names(source->names, header, cells, degree, error);
    json_t *headings = json_array(), *declared = json_object();
    cubesum_status status =
        headings && declared ? read_names(headings, header, cells, degree, error) : NO_MEMORY(error);
    if (status == CUBESUM_OK)
        status = match_names(source, headings, declared, error);
    json_decref(headings);
    json_decref(declared);
    return status;
}
