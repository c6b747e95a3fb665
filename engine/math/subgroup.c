#include "subgroup.h"

#include "weights.h"

static element squared(const field_ops *field, element x, unsigned times) {
    while (times--)
        x = field->mul(x, x);
    return x;
}

element subgroup_generator(const field_ops *field, unsigned bits) {
    return squared(field, field->from_integer(field->info.two_adic_generator),
                   field->info.two_adicity - bits);
}

/* From natural order to bit-reversed. */
static void transform(const field_ops *field, element *values, unsigned bits, element root) {
    element roots[MAX_SKIP_POINTS];
    size_t size = power_of_two(bits);
    weights_of_powers(field, roots, root, size / 2);
    for (size_t half = size / 2; half > 0; half /= 2) {
        for (element *block = values; block < values + size; block += 2 * half) {
            for (size_t i = 0; i < half; i++) {
                element difference = field->sub(block[i], block[half + i]);
                block[i] = field->add(block[i], block[half + i]);
                block[half + i] = field->mul(difference, roots[i * (size / 2 / half)]);
            }
        }
    }
}

void subgroup_interpolate(const field_ops *field, element *values, unsigned bits, unsigned coset) {
    element step = field->inverse(subgroup_generator(field, bits + COSET_BITS)), unshift = field->one;
    for (unsigned i = 0; i < coset; i++)
        unshift = field->mul(unshift, step);
    element reversed[MAX_SKIP_POINTS], factor = field->inverse(field->from_integer(power_of_two(bits)));
    memcpy(reversed, values, sizeof *values << bits);
    transform(field, reversed, bits, squared(field, step, COSET_BITS));
    for (uint32_t i = 0; i < 1u << bits; i++, factor = field->mul(factor, unshift))
        values[i] = field->mul(reversed[reverse_bits(i, bits)], factor);
}

/* On coset t, X^(2^bits) is a constant, the node t. So coefficient i of each part is a polynomial's value at
 * its node; Newton's differences are taken of all 2^bits polynomials at once. */
void subgroup_join_cosets(const field_ops *field, element *coefficients, unsigned bits, unsigned first,
                          unsigned count) {
    size_t size = power_of_two(bits);
    element all_nodes[1 << COSET_BITS], *nodes = all_nodes + first;
    weights_of_powers(field, all_nodes, subgroup_generator(field, COSET_BITS), first + count);
    for (size_t order = 1; order < count; order++) {
        for (size_t t = count - 1; t >= order; t--) {
            element inverse = field->inverse(field->sub(nodes[t], nodes[t - order]));
            for (size_t i = t * size; i < (t + 1) * size; i++)
                coefficients[i] = field->mul(field->sub(coefficients[i], coefficients[i - size]), inverse);
        }
    }
    for (size_t t = count - 1; t-- > 0;)
        for (size_t i = t * size; i < (count - 1) * size; i++)
            coefficients[i] = field->sub(coefficients[i], field->mul(coefficients[i + size], nodes[t]));
}

/* Interpolating is symmetric, so the weights are the coefficients of the polynomial whose values are x's
 * powers. */
void subgroup_weights(const field_ops *field, element *weights, unsigned bits, element x) {
    weights_of_powers(field, weights, x, power_of_two(bits));
    subgroup_interpolate(field, weights, bits, 0);
}

/* All other powers cancel. */
element subgroup_sum(const field_ops *field, const element *coefficients, size_t count, unsigned bits) {
    element sum = element_zero();
    for (size_t i = 0; i < count; i += power_of_two(bits))
        sum = field->add(sum, coefficients[i]);
    return field->mul(sum, field->from_integer(power_of_two(bits)));
}

bool subgroup_is_root(const field_ops *field, const element *coefficients, size_t count, unsigned bits) {
    for (size_t i = 0; i < power_of_two(bits); i++)
        if (!element_equal(subgroup_sum(field, coefficients + i, count - i, bits), element_zero()))
            return false;
    return true;
}

element subgroup_vanishing(const field_ops *field, unsigned bits, element x) {
    return field->sub(squared(field, x, bits), field->one);
}
