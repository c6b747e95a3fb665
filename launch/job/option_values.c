#include "option_values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

cubesum_status option_parse_count(uint64_t *count, const char *text, uint64_t least, uint64_t most,
                                  cubesum_error *error) {
    errno = 0;
    *count = strtoull(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || errno || *count < least || *count > most)
        return BAD_INPUT(error, "\"%s\" is not a whole number from %" PRIu64 " to %" PRIu64, text, least,
                         most);
    return CUBESUM_OK;
}

cubesum_status option_parse_seconds(double *seconds, const char *text, cubesum_error *error) {
    char *end;
    *seconds = strtod(text, &end);
    if (*end || !(*seconds > 0 && *seconds <= 1e9))
        return BAD_INPUT(error, "\"%s\" is not a positive number of seconds", text);
    return CUBESUM_OK;
}

cubesum_status option_parse_measure(double *measure, const char *text, const char *unit, double least,
                                    cubesum_error *error) {
    char *end;
    *measure = strtod(text, &end);
    if (end == text || (*end && strcmp(end + (*end == ' '), unit) != 0) ||
        !(*measure >= least && *measure <= 1e9))
        return BAD_INPUT(error, "\"%s\" is not a number of %s, from %g to 1e9", text, unit, least);
    return CUBESUM_OK;
}

cubesum_status option_parse_size(size_t *bytes, const char *text, cubesum_error *error) {
    static const char units[] = "KkMmGgTt";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end) : NULL;
    if (unit) {
        size *= (double)((uint64_t)1 << 10 * ((unit - units) / 2 + 1));
        end++;
    }
    if ((*end && strcmp(end, "B") != 0 && strcmp(end, "iB") != 0) || !(size >= 1 && size < 0x1p63))
        return BAD_INPUT(error, "\"%s\" is not a size such as 512M or 40G", text);
    *bytes = (size_t)size;
    return CUBESUM_OK;
}

cubesum_status option_parse_range(size_range *range, const char *text, cubesum_error *error) {
    *range = (size_range){.step = 1};
    int end = 0; /* of the last number */
    range->is_sweep =
        sscanf(text, "%9u%n..%9u%n:%9u%n", &range->first, &end, &range->last, &end, &range->step, &end) > 1;
    range->last = range->is_sweep ? range->last : range->first;
    if (end == 0 || text[end] || text[strspn(text, "0123456789.:")])
        return BAD_INPUT(error, "\"%s\" is not a whole number, nor a range such as 16..28 or 16..28:2", text);
    if (range->first > range->last)
        return BAD_INPUT(error, "\"%s\" runs backwards; the smaller size comes first", text);
    if (range->last > CUBESUM_MAX_VARIABLES)
        return BAD_INPUT(error, "\"%s\" goes above the limit of %d variables", text, CUBESUM_MAX_VARIABLES);
    if (range->step == 0)
        return BAD_INPUT(error, "\"%s\" has a step of 0", text);
    return CUBESUM_OK;
}
