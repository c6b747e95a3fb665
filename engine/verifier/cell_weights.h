/* The weights of a commitment's cells at a point of the lanes, without a sum over rows. */
#pragma once

#include "opening_claims.h"

/* The sum over the lanes l of values[l] * W_l(point), for claims that are weighed. It takes time for each
 * piece of a column, and there are at most 31 of those a column, and one a lane. */
element cell_weights_sum(const opening_claims *claims, const element *point, const element *values);
