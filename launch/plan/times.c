#include "times.h"

#include <math.h>

/* Nanoseconds for one unit, on an H200 and on one core of its host. The GPU's are fitted to whole proofs,
 * so each includes what goes with it. */
static const struct {
    double on_gpu, on_thread;
    bool is_serial; /* more threads do not help */
} costs[WORK_KINDS] = {
    [WORK_PASSES] = {33000, 5000, true},
    [WORK_MESSAGES] = {700, 700, true},
    [WORK_COLUMNS] = {260, 190, true},
    [WORK_SWEPT_BYTES] = {1 / 4200.0, 0.13, false},
    [WORK_FACTORS] = {0.0043, 1.2, false},
    [WORK_INSTRUCTIONS] = {0.00085, 1.3, false},
    [WORK_FRACTIONS] = {0.052, 80, false},
    [WORK_HASHED_BYTES] = {1 / 520.0, 2, false},
    [WORK_PERMUTATIONS] = {0.26, 70, false},
    [WORK_ENCODED_BYTES] = {1 / 680.0, 1, false},
    [WORK_GENERATED_BYTES] = {1 / 500.0, 2, false},
    [WORK_FETCHED_BYTES] = {1 / 22.0, 1.5, false},
};

static const double LAG_OF_A_DOUBLING = 0.08;

double times_of_cost(const cost *work, const machine *rank) {
    double ns = 0;
    for (work_kind kind = 0; kind < WORK_KINDS; kind++)
        ns += work->work[kind] * (rank->is_gpu
                                      ? costs[kind].on_gpu
                                      : costs[kind].on_thread / (costs[kind].is_serial ? 1 : rank->threads));
    /* A pass lasts until the slowest rank has ended it. */
    if (rank->is_gpu)
        ns += work->work[WORK_PASSES] * costs[WORK_PASSES].on_gpu * LAG_OF_A_DOUBLING * log2(rank->ranks);
    return ns / 1e6;
}
