/* OpenVM's key as a constraint system: a table for each AIR, with its parts' columns in a trace's order. */
#pragma once

#include "cubesum/openvm.h"
#include "engine/statement/statement.h"

typedef struct openvm_air {
    size_t first_public, public_count; /* among the system's */
    size_t common_width;
} openvm_air;

struct cubesum_openvm_key {
    cubesum_statement *statement; /* whose heights and publics only stand in */
    unsigned degree;
    openvm_air *airs;
};
