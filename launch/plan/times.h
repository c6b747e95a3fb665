/* From a schedule's cost to a rough time. docs/scaling.md gives the rates' sources. */
#pragma once

#include "engine/runtime/planner.h"

/* In milliseconds, without the network. */
double times_of_cost(const cost *work, const machine *rank);
