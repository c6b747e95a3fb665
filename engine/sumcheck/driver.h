/* The round driver, under every sumcheck. It walks a schedule: it keeps the challenges and each table's
 * stored fold, has its client queue the steps that are due, sums their results over the ranks, and hands
 * those back. What a table holds, and what is summed over it, is the client's business. */
#pragma once

#include "driver_state.h"

void driver_start(round_driver *self, const round_schedule *schedule);

/* Collective. Runs the passes that this round needs. */
cubesum_status driver_advance(round_driver *self, cubesum_error *error);
void driver_bind(round_driver *self, element challenge);

/* A chunk adds no more limbs to a word than a rank's pass may, which leaves space for 2^13 of them. */
enum { CHUNKS_BEFORE_REDUCING = 1 << 12 };

/* Leaves one limb in each of some words of the device's sums. */
void driver_reduce_sums(const round_driver *self, uint64_t *sums, size_t words);

/* Those of a fold by `bits` variables, of which the first was bound in this round. */
void driver_fold_weights(const round_driver *self, element *weights, cubesum_order order, unsigned round,
                         unsigned bits);
