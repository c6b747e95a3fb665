/* Which claims each of a proof's sumchecks takes, and the sizes of their messages. */
#include "instance.h"

enum { ALL_KINDS = 1 << CLAIM_SUM | 1 << CLAIM_ZERO | 1 << CLAIM_LEAVES };

static void add_claim(sumcheck_shape *part, sumcheck_table *table, const air_claim *claim, size_t number) {
    unsigned degree = claim->program->code.degree;
    part->claims[part->claim_count++] = number;
    part->round_coefficients = (unsigned)max_u64(part->round_coefficients, degree + 1 + claim->has_eq);
    table->claim_count++;
    program_mark_next(table->next_places, claim->program);
}

static void add_table(sumcheck_shape *part, sumcheck_table table, const air_table *air) {
    if (air->evaluates_all_next_rows)
        program_mark_all_next(table.next_places, air->column_count);
    table.next_count = program_place_next(table.next_places, air->column_count);
    part->evaluation_count += air->column_count + table.next_count;
    part->round_count = (unsigned)max_u64(part->round_count, table.variables - part->skip);
    part->tables[part->table_count++] = table;
}

/* `kinds` has a bit for each kind of claim that it takes. */
static cubesum_status lay_out(const instance *self, arena *memory, sumcheck_shape *part, unsigned kinds,
                              unsigned skip, cubesum_error *error) {
    const constraint_system *system = self->system;
    *part = (sumcheck_shape){.skip = skip, .round_coefficients = 1};
    ARENA_TRY(part->tables, memory, system->table_count, error);
    ARENA_TRY(part->claims, memory, system->claim_count, error);
    for (size_t i = 0, number = 0; i < system->table_count; i++) {
        sumcheck_table table = {i, (unsigned)max_u64(self->tables[i].variables, skip),
                                .first_claim = part->claim_count, .first_evaluation = part->evaluation_count};
        bool has_rows = self->tables[i].height > 0;
        ARENA_TRY(table.next_places, memory, system->tables[i].column_count, error);
        for (; number < system->claim_count && system->claims[number].table == i; number++)
            if (has_rows && kinds >> system->claims[number].kind & 1)
                add_claim(part, &table, &system->claims[number], number);
        if ((kinds == ALL_KINDS && skip == 0 && has_rows) || table.claim_count > 0)
            add_table(part, table, &system->tables[i]);
    }
    if (part->claim_count == 0)
        *part = (sumcheck_shape){.skip = skip, .round_coefficients = 1};
    return CUBESUM_OK;
}

/* In the skipped variables, as one. */
static size_t skip_degree(const sumcheck_shape *part, unsigned factors) {
    return factors * (power_of_two(part->skip) - 1);
}

cubesum_status sumchecks_lay_out_joint(proof_layout *layout, arena *memory, const instance *claimed,
                                       unsigned skip, cubesum_error *error) {
    *layout =
        (proof_layout){skip ? JOINT_SKIP_VERSION : FIRST_VERSION, {[ORDINARY] = {.round_coefficients = 1}}};
    sumcheck_shape *all = &layout->sumchecks[skip ? SKIPPING : ORDINARY];
    CUBESUM_TRY(lay_out(claimed, memory, all, ALL_KINDS, skip, error));
    all->polynomial_count = skip ? skip_degree(all, all->round_coefficients - 1) + 1 : 0;
    return CUBESUM_OK;
}

static cubesum_status lay_out_skip(instance *self, arena *memory, unsigned skip, const sumcheck_shape *others,
                                   cubesum_error *error) {
    proof_layout *split = &self->layouts[skip][0], *joint = &self->layouts[skip][1];
    sumcheck_shape *zero = &split->sumchecks[SKIPPING];
    *split = (proof_layout){FIRST_VERSION, {[ORDINARY] = *others}};
    CUBESUM_TRY(lay_out(self, memory, zero, 1 << CLAIM_ZERO, skip, error));
    zero->quotient_count = skip_degree(zero, zero->round_coefficients - 3);
    return others->claim_count ? sumchecks_lay_out_joint(joint, memory, self, skip, error) : CUBESUM_OK;
}

cubesum_status sumchecks_lay_out(instance *self, arena *memory, cubesum_error *error) {
    memset(self->layouts, 0, sizeof self->layouts);
    CUBESUM_TRY(sumchecks_lay_out_joint(&self->layouts[0][0], memory, self, 0, error));
    sumcheck_shape others = {0};
    for (unsigned skip = 1; skip <= CUBESUM_MAX_SKIP; skip++) {
        if (!skip_is_allowed(self, skip, false))
            continue;
        if (others.round_coefficients == 0)
            CUBESUM_TRY(lay_out(self, memory, &others, ALL_KINDS ^ 1 << CLAIM_ZERO, 0, error));
        CUBESUM_TRY(lay_out_skip(self, memory, skip, &others, error));
    }
    return CUBESUM_OK;
}
