/* Putting tuples that do not cancel into words. */
#pragma once

#include "engine/statement/system.h"

/* Where a tuple is put on its bus. */
typedef struct tuple_place {
    const air_table *table;
    uint64_t row;
    const air_lookup *lookup;
    const element *outputs; /* the values there, and then the count */
} tuple_place;

static inline element tuple_place_count(tuple_place self) { return self.outputs[self.lookup->value_count]; }

/* This leaves space in an error for the statement's path. */
enum { REPORT_BYTES = 880 };

/* Starts zeroed but for its system. */
typedef struct bus_report {
    const constraint_system *system;
    unsigned tuples;
    uint32_t last_bus;
    bool is_full;
    char text[REPORT_BYTES];
} bus_report;

/* `opposite` is the first place whose count has the other sign. It has no table if there is none. */
void bus_report_add(bus_report *self, element total, tuple_place first, tuple_place opposite);
