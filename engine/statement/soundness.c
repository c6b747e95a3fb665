#include "soundness.h"

#include <math.h>

static double bad_tuple_challenges(const instance *self) {
    double cells = 0;
    for (const instance_table *table = self->tables; table < self->tables + self->system->table_count;
         table++)
        cells += (double)table->height * (double)table->air->lookups.output_count;
    return ldexp(cells, -(int)self->system->lookup_pow_bits);
}

static double bad_round_challenges(const sumcheck_shape *part) {
    size_t skip_degree = part->polynomial_count ? part->polynomial_count - 1
                                                : part->quotient_count + power_of_two(part->skip) - 1;
    return (double)(part->claim_count - 1 + skip_degree +
                    (size_t)part->round_count * (part->round_coefficients - 1));
}

static double bad_sumcheck_challenges(const instance *self, const proof_layout *layout) {
    double bad = 0;
    FOR_EACH_SUMCHECK(part, layout)
        bad += bad_round_challenges(part);
    if (self->most_constraints > 0)
        bad += (double)(self->most_constraints - 1 + layout_first_sumcheck(layout)->round_count +
                        layout_skip(layout) - layout_variables_without_eq(layout));
    return bad;
}

static double bad_challenges(const instance *self, bool is_committed) {
    double bad = 0;
    /* A cheat takes the weakest skip and version that the verifier accepts. */
    for (unsigned skip = 0; skip <= CUBESUM_MAX_SKIP; skip++)
        for (const proof_layout *each = self->layouts[skip]; each < self->layouts[skip] + VERSIONS; each++)
            if (each->version && skip_is_allowed(self, skip, false) &&
                (!is_committed || each == layout_of_today(self, skip)))
                bad = fmax(bad, bad_sumcheck_challenges(self, each));
    if (self->forest.tree_count > 0)
        bad += bad_tuple_challenges(self) + (double)(forest_error_degree(&self->forest) + 1);
    return fmax(bad, 1);
}

static double error_of(const instance *self, double bad) {
    const cubesum_field_info *field = &self->system->field->info;
    return bad / pow((double)field->modulus, field->degree);
}

double soundness_bits(const instance *self, const lane_layout *commitments) {
    double error = error_of(self, bad_challenges(self, commitments != NULL));
    for (unsigned kind = 0; commitments && kind < COMMITMENTS; kind++)
        error += commitments[kind].lanes > 0 ? whir_error(&commitments[kind]) : 0;
    return -log2(error);
}

cubesum_status soundness_check(const instance *self, const lane_layout *commitments, unsigned min_bits,
                               cubesum_error *error) {
    double bits = soundness_bits(self, commitments);
    if (bits >= min_bits)
        return CUBESUM_OK;
    bool work_helps = 2 * error_of(self, bad_tuple_challenges(self)) > exp2(-bits);
    return INVALID(error,
                   "the soundness is %.1f bits, below the floor of %u; %slower the floor with --min-bits, or "
                   "min_bits in the library",
                   floor(10 * bits) / 10, min_bits, work_helps ? "raise lookup_pow_bits, or " : "");
}
