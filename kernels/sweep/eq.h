/* The eq factor of a claim, as the product of two tables of about the square root of its size. */
#pragma once

#include "kernels/field/field.h"
#include "kernels/pass.h"

INLINE ext eq_of_group(const table_pass *pass, const claim_pass *claim, uint64_t group) {
    unsigned low_bits = pass->rest_variables / 2;
    uint64_t index = row_map_at(pass->rest, group), low_entries = power_of_two(low_bits);
    return ext_mul(claim->eq_factors[index & (low_entries - 1)],
                   claim->eq_factors[low_entries + (index >> low_bits)]);
}
