/* Binary integers of any width, sign and byte order, as words of a field. The host is little-endian. */
#pragma once

#include "number.h"

typedef struct integer_format {
    unsigned bytes; /* 1, 2, 4 or 8 */
    bool is_signed, is_big_endian;
} integer_format;

integer load_integer(integer_format format, const char *stored);

/* integer_to_base on `count` adjacent integers. False if any is out of range. */
bool convert_integers(const cubesum_field_info *field, char *words, integer_format format, const char *stored,
                      size_t count);
