#include "skip_round.h"

#include "cubesum/session.h"
#include "engine/math/polynomial.h"
#include "engine/math/subgroup.h"

void skip_left_out(const claim_prover *claim, element values[3]) {
    const field_ops *field = claim->cube->field;
    hypercube vertex = *claim->cube;
    vertex.bound = claim->tools->skip;
    for (unsigned i = 0; i < 3; i++) {
        vertex.below_last = field->from_integer(i == 0);
        vertex.last = field->from_integer(i == 1);
        values[i] = claim_left_out(claim, &vertex);
    }
}

static void find_left_out(const claim_prover *claim, element *coefficients) {
    unsigned skip = claim->tools->skip;
    element values[3];
    skip_left_out(claim, values);
    uint64_t last = hypercube_last_vertex(claim->cube, skip);
    for (uint64_t i = 0; i < power_of_two(skip); i++)
        coefficients[i] = values[(i >= last) + (i > last)];
    subgroup_interpolate(claim->cube->field, coefficients, skip, 0);
}

const uint64_t *skip_take_sums(claim_prover *claim, const uint64_t *totals) {
    const field_ops *field = claim->cube->field;
    unsigned skip = claim->tools->skip, cosets = claim->plan->cosets;
    size_t size = power_of_two(skip);
    element left_out[MAX_SKIP_POINTS] = {0};
    if (!element_equal(claim->at_zero, element_zero()))
        find_left_out(claim, left_out);
    for (unsigned coset = claim->plan->first_coset; coset < cosets; coset++) {
        element *part = claim->polynomial + coset * size;
        for (size_t i = 0; i < size; i++)
            part[i] = field->from_limb_sums(totals + skip_words(coset, skip) + i * ELEMENT_LIMBS);
        subgroup_interpolate(field, part, skip, coset + claim->plan->coset_shift);
        for (size_t i = 0; i < size; i++)
            part[i] = field->add(part[i], left_out[i]);
    }
    return totals + skip_words(cosets, skip);
}

static bool are_zero(const element *first, const element *end) {
    while (first < end && element_equal(*first, element_zero()))
        first++;
    return first == end;
}

bool skip_open_round(claim_prover *claim) {
    const field_ops *field = claim->cube->field;
    unsigned skip = claim->tools->skip, cosets = claim->plan->cosets;
    size_t size = power_of_two(skip);
    element *coefficients = claim->polynomial;
    bool vanishes = are_zero(coefficients, coefficients + size);
    subgroup_join_cosets(field, coefficients, skip, claim->plan->coset_shift, cosets);
    claim->sum = subgroup_sum(field, coefficients, cosets * size, skip);
    claim->coefficient_count = CUBESUM_SKIP_COEFFICIENTS(cosets, skip);
    return !claim->plan->is_zero ||
           (vanishes && are_zero(coefficients + claim->coefficient_count, coefficients + cosets * size));
}

void skip_bind(claim_prover *claim, element challenge) {
    const field_ops *field = claim->cube->field;
    claim->sum = polynomial_at(field, claim->polynomial, claim->coefficient_count, challenge);
    /* A program's grid is its whole sum, from which the next pass can tell a point. */
    if (!claim->plan->is_expanded)
        claim->terms->grid.points[0] = field->sub(claim->sum, claim_left_out(claim, claim->cube));
}
