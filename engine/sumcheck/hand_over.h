/* The pass in which the ranks fold their rows of some tables, and send them to each table's owner. */
#pragma once

#include "driver_state.h"

/* Collective. */
cubesum_status hand_over_run(const round_driver *self, const round_pass *pass, cubesum_error *error);
