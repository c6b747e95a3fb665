/* Summing a program over a tile of subcubes. */
#pragma once

#include "kernels/cpu/vector/simd_eq.h"
#include "simd_interpret.h"

/* What each subcube weighs, which is zero past the strip's end. */
static void weigh_subcubes(packed *weights, const table_pass *pass, const claim_pass *claim, strip subcubes) {
    for (int k = 0; k < EXT_DEGREE; k++)
        weights[k] = packed_broadcast(k == 0 ? FP_ONE : 0);
    if (eq_point_of(pass, claim))
        read_eq(weights, pass, claim, subcubes);
    if (subcubes.count == LANES)
        return;
    fp mask[LANES];
    for (unsigned lane = 0; lane < LANES; lane++)
        mask[lane] = lane < subcubes.count ? FP_ONE : 0;
    for (int k = 0; k < EXT_DEGREE; k++)
        weights[k] = packed_mul(weights[k], packed_load((const char *)mask));
}

static void add_totals(packed (*sums)[EXT_DEGREE], const interpreter *machine, ext left_out) {
    packed weights[EXT_DEGREE];
    weigh_subcubes(weights, &machine->task->sweep->pass, machine->task->claim, machine->subcubes);
    packed_factor weight = packed_prepare(weights);
    for (unsigned i = 0; i < machine->point_count; i++) {
        packed value[EXT_DEGREE];
        for (int k = 0; k < EXT_DEGREE; k++)
            value[k] = packed_sub(packed_sum_reduce(packed_sum_trim(machine->totals[i][k])),
                                  packed_broadcast(ext_get(left_out, k)));
#pragma GCC unroll 4
        for (int k = 0; k < EXT_DEGREE; k++)
            sums[i][k] = packed_add(sums[i][k], packed_product_word(value, &weight, k));
    }
}

static void sum_batch(ext *grid, interpreter *machine) {
    const program_task *task = machine->task;
    bool is_summed = has_sums(&task->sweep->pass);
    packed sums[BATCH_POINTS][EXT_DEGREE];
    memset(sums, 0, machine->point_count * sizeof *sums);
    for (uint64_t subcube = task->first; subcube < task->end; subcube += LANES) {
        machine->subcubes = strip_from(subcube, task->end);
        run_pieces(machine);
        if (is_summed)
            add_totals(sums, machine, task->first_piece == 0 ? task->claim->sum.at_zero : element_zero());
    }
    for (unsigned i = 0; is_summed && i < machine->point_count; i++)
        grid[machine->points[i]] = sum_of_lanes(sums[i]);
}

/* A batch of samples lies within one group. */
static unsigned batch_size(const interpreter *machine, unsigned done) {
    const table_pass *pass = &machine->task->sweep->pass;
    const claim_pass *claim = machine->task->claim;
    unsigned left = summed_points(pass, claim) - done;
    if (pass->kind == PASS_SAMPLES)
        left = min_u32(left, GROUP_POINTS - (claim->sum.first_sample + done) % GROUP_POINTS);
    return min_u32(left, claim->code.level <= machine->base_up_to ? BATCH_POINTS : EXT_BATCH_POINTS);
}

static uint64_t run_program(ext *grid, const program_task *task) {
    const table_pass *pass = &task->sweep->pass;
    const claim_pass *claim = task->claim;
    slot stack_slots[STACK_SLOTS];
    interpreter machine; /* large, and so only cleared as far as it is used */
    machine.seen = packed_broadcast(0);
    machine.task = task;
    machine.slots = claim->code.slots <= STACK_SLOTS
                        ? stack_slots
                        : (slot *)(task->scratch + -(uintptr_t)task->scratch % alignof(slot));
    machine.base_up_to = is_unfolded(pass) ? BASE_UNTIL_FOLDED : BASE_ALWAYS;
    machine.failure = 0;
    for (unsigned done = 0; (machine.point_count = batch_size(&machine, done)); done += machine.point_count) {
        for (unsigned i = 0; i < machine.point_count; i++)
            machine.points[i] = unknown_point(known_points_of(pass, claim), claim->code.degree, done + i);
        sum_batch(grid, &machine);
    }
    report_words(pass->saw_bad_word, packed_largest_lane(machine.seen));
    return machine.failure;
}
