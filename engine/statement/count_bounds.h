/* Keeping buses from wrapping where the verifier has no rows; see "Bounds on counts" in docs/protocol.md. */
#pragma once

#include "instance.h"

/* The sums of the magnitudes of some positive counts, and of the negative ones. They stick at UINT64_MAX. */
typedef struct count_totals {
    uint64_t by_sign[2];
} count_totals;

/* Finds the kind of each of a table's counts. In a system with witness columns it also adds the constraints
 * and the columns that bound them. */
cubesum_status count_bounds_add(const constraint_system *system, air_table *table, arena *memory,
                                cubesum_error *error);

/* Takes those away again, unless there are none. */
void count_bounds_remove(air_table *table);

/* How many binary digits bound a count, and what the last of them weighs. */
static inline unsigned count_digits(uint64_t bound) {
    return bound ? 64 - (unsigned)__builtin_clzll(bound) : 0;
}

static inline uint64_t count_last_bit(uint64_t bound) { return power_of_two(count_digits(bound / 2)); }

static inline uint64_t count_last_digit_weight(uint64_t bound) { return bound + 1 - count_last_bit(bound); }

/* Whether a key has the lookup's totals. */
static inline bool count_has_totals(const air_lookup *lookup) {
    return lookup->kind == COUNT_SUMMED && !lookup->has_free_count;
}

/* That the system can have a key. */
cubesum_status count_bounds_check_system(const constraint_system *system, cubesum_error *error);

/* That no bus can wrap at the instance's heights. `summed` has an entry for each of the system's lookups. */
cubesum_status count_bounds_check(const instance *claimed, const count_totals *summed, cubesum_error *error);
