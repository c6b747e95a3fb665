#include "heights.h"

#include <inttypes.h>

/* 0 if it is absent. */
static cubesum_status read_bound(uint64_t *rows, uint64_t least, const json_node *given,
                                 cubesum_error *error) {
    *rows = 0;
    if (!given->value)
        return CUBESUM_OK;
    CUBESUM_TRY(json_read_count(rows, given, error));
    if (*rows < least || *rows > (uint64_t)1 << CUBESUM_MAX_VARIABLES)
        return BAD_AT(&given->at, error, "must be from %" PRIu64 " to 2^%d", least, CUBESUM_MAX_VARIABLES);
    return CUBESUM_OK;
}

cubesum_status heights_read_bounds(cubesum_table_spec *spec, const json_node *entry, cubesum_error *error) {
    const json_node *least = MEMBER(entry, "min_rows");
    CUBESUM_TRY(read_bound(&spec->min_rows, 0, least, error));
    CUBESUM_TRY(read_bound(&spec->max_rows, 1, MEMBER(entry, "max_rows"), error));
    spec->may_be_empty = least->value && spec->min_rows == 0;
    if (spec->max_rows && spec->min_rows > spec->max_rows)
        return BAD_AT(&entry->at, error, "min_rows is above max_rows");
    return CUBESUM_OK;
}

/* The least that its key allows, with a variable for each coordinate of an `eq` point. The key does not
 * depend on it, and if these heights break a joint bound, so do all others. */
static uint64_t stand_in_height(const json_node *sums, const cubesum_table_spec *spec) {
    uint64_t height = spec->min_rows || spec->may_be_empty ? spec->min_rows : 1;
    for (size_t i = 0; i < json_length(sums); i++) {
        size_t variables = json_array_size(json_object_get(json_array_get(sums->value, i), "eq"));
        if (variables > 0 && variables <= CUBESUM_MAX_VARIABLES && height <= (uint64_t)1 << (variables - 1))
            height = ((uint64_t)1 << (variables - 1)) + 1;
    }
    return height;
}

typedef struct found_height {
    uint64_t rows;
    bool is_known, is_fixed; /* the latter by the `rows` of a derived source */
    bool has_stored_source;
} found_height;

static cubesum_status compare_sources(found_height *found, const data_source *sources, const json_node *data,
                                      cubesum_error *error) {
    for (size_t i = 0; i < json_length(data); i++) {
        const data_source *source = &sources[i];
        found->has_stored_source |= !source_kind_is_derived(source->kind);
        if (!source->has_height)
            continue;
        if (found->is_known && source->height != found->rows)
            return BAD_AT(AT_INDEX(&data->at, i), error,
                          "%s has %" PRIu64 " rows, and the sources before it have %" PRIu64,
                          source->file.path ? source->file.path : "it", source->height, found->rows);
        found->rows = source->height;
        found->is_known = true;
        found->is_fixed |= source_kind_is_derived(source->kind);
    }
    return CUBESUM_OK;
}

cubesum_status heights_settle(file_table *table, cubesum_table_spec *spec, const data_source *sources,
                              const json_t *told, const json_node *entry, cubesum_error *error) {
    found_height found = {0};
    uint64_t told_rows = (uint64_t)json_integer_value(told);
    CUBESUM_TRY(compare_sources(&found, sources, MEMBER(entry, "data"), error));
    if (!found.is_known && !found.has_stored_source) {
        if (spec->min_rows == 0 || spec->min_rows != spec->max_rows)
            return BAD_AT(&entry->at, error,
                          "has only periodic and counted sources, so one of them must give its \"rows\"");
        found = (found_height){spec->min_rows, .is_known = true};
    }
    if (told && found.is_known && told_rows != found.rows)
        return BAD_AT(&entry->at, error,
                      "its fixed sources have %" PRIu64 " rows, and --rows gives it %" PRIu64, found.rows,
                      told_rows);
    if (found.is_fixed && found.rows == 0)
        return BAD_AT(&entry->at, error, "the \"rows\" of a periodic or counted source are at least 1");
    table->height = found.is_known ? found.rows
                    : told         ? told_rows
                                   : stand_in_height(MEMBER(entry, "sums"), spec);
    while (table->variables < 64 && (uint64_t)1 << table->variables < table->height)
        table->variables++;
    /* Bounds that leave the height out stay, so that the statement refuses them. */
    if (found.is_fixed && found.rows >= spec->min_rows && (!spec->max_rows || found.rows <= spec->max_rows))
        spec->min_rows = spec->max_rows = found.rows;
    return CUBESUM_OK;
}
