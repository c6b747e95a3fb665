/* Writing what a program gives on one row. */
#pragma once

#include "kernels/field/field.h"
#include "kernels/pass.h"

INLINE void store_output(const output_store *outputs, uint32_t output, uint64_t row, ext value) {
    uint64_t cell = output * outputs->rows + row - outputs->first;
    if (outputs->is_base)
        ((fp *)outputs->values)[cell] = ext_get(value, 0);
    else
        ((ext *)outputs->values)[cell] = value;
}
