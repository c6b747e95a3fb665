/* The values that options take. The messages quote the text, and leave the option's name to the caller. */
#pragma once

#include "launch/base/errors.h"

/* What --vars gives: one size is a range that is no sweep. */
typedef struct size_range {
    unsigned first, last, step;
    bool is_sweep;
} size_range;

cubesum_status option_parse_count(uint64_t *count, const char *text, uint64_t least, uint64_t most,
                                  cubesum_error *error);
cubesum_status option_parse_seconds(double *seconds, const char *text, cubesum_error *error);

/* A number, which its unit may follow. */
cubesum_status option_parse_measure(double *measure, const char *text, const char *unit, double least,
                                    cubesum_error *error);
cubesum_status option_parse_size(size_t *bytes, const char *text, cubesum_error *error);

/* N, FIRST..LAST or FIRST..LAST:STEP. */
cubesum_status option_parse_range(size_range *range, const char *text, cubesum_error *error);
