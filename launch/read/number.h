/* Integers and base elements in text, the same in JSON strings and CSV cells. */
#pragma once

#include "launch/base/errors.h"

#include <string.h>

typedef struct integer {
    bool is_negative;
    uint64_t magnitude;
} integer;

/* Decimal or 0x, with an optional sign. The messages quote the text, and leave the place to the caller. */
cubesum_status number_parse(integer *number, const char *text, size_t length, cubesum_error *error);

cubesum_status number_refuse_magnitude(const cubesum_field_info *field, integer number, cubesum_error *error);

/* A minus means p minus the magnitude, which must be below p. */
static inline cubesum_status number_to_base(const cubesum_field_info *field, uint64_t *base, integer number,
                                            cubesum_error *error) {
    *base = number.is_negative && number.magnitude ? field->modulus - number.magnitude : number.magnitude;
    return number.magnitude < field->modulus ? CUBESUM_OK : number_refuse_magnitude(field, number, error);
}

static inline integer integer_from_signed(int64_t number) {
    return (integer){number < 0, number < 0 ? -(uint64_t)number : (uint64_t)number};
}

/* Stores word `index` of a column that a cubesum_fill is writing. */
static inline void store_word(const cubesum_field_info *field, char *words, uint64_t index, uint64_t word) {
    uint32_t narrow = (uint32_t)word;
    if (field->word_bytes == sizeof narrow)
        memcpy(words + index * sizeof narrow, &narrow, sizeof narrow);
    else
        memcpy(words + index * sizeof word, &word, sizeof word);
}
