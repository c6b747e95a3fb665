/* Holding an instance to the joint bounds on its tables' heights. */
#include "instance.h"

#include <inttypes.h>

/* False if the sum is 2^64 or more. */
static bool weigh_heights(uint64_t *sum, const cubesum_height_bound *bound, const instance_table *tables) {
    *sum = 0;
    for (size_t i = 0; i < bound->weight_count; i++) {
        uint64_t term;
        if (__builtin_mul_overflow(bound->weights[i], tables[i].height, &term) ||
            __builtin_add_overflow(*sum, term, sum))
            return false;
    }
    return true;
}

static cubesum_status check_bound(const cubesum_height_bound *bound, const instance_table *tables,
                                  cubesum_error *error) {
    uint64_t sum;
    char shown[sizeof "18446744073709551615"] = "2^64 or more";
    bool fits = weigh_heights(&sum, bound, tables);
    if (fits && sum < bound->below)
        return CUBESUM_OK;
    if (fits)
        snprintf(shown, sizeof shown, "%" PRIu64, sum);
    return INVALID(error, "the heights times their weights add up to %s, which is not below %" PRIu64, shown,
                   bound->below);
}

cubesum_status height_bounds_check(const instance *self, cubesum_error *error) {
    for (size_t i = 0; i < self->system->height_bound_count; i++)
        TRY_AT(check_bound(&self->system->height_bounds[i], self->tables, error), error, "height bound %zu",
               i);
    return CUBESUM_OK;
}
