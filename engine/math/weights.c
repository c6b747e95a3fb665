#include "weights.h"

bit_weights weights_of_bit(const field_ops *field, element x) {
    return (bit_weights){{field->sub(field->one, x), x}};
}

element weights_eq(const field_ops *field, element z, element x) {
    return field->interpolate(field->sub(field->one, z), z, x);
}

void weights_of_fold(const field_ops *field, element *weights, cubesum_order order, const element *challenges,
                     unsigned bits) {
    weights[0] = field->one;
    for (unsigned bit = 0; bit < bits; bit++) {
        element challenge = challenges[bit_of_round(order, bits, bit)];
        field->scale(weights + power_of_two(bit), weights, challenge, power_of_two(bit));
        for (uint64_t row = 0; row < power_of_two(bit); row++)
            weights[row] = field->sub(weights[row], weights[row + power_of_two(bit)]);
    }
}

/* From the top bit down, each time for the indices' bits so far. */
void weights_of_range(const field_ops *field, element *weights, const element *point, unsigned variables,
                      uint64_t first, uint64_t count) {
    weights[0] = field->one;
    for (unsigned bit = variables; bit-- > 0;) {
        bit_weights own = weights_of_bit(field, point[bit]);
        uint64_t lowest = first >> bit;
        for (uint64_t index = ((first + count - 1) >> bit) + 1; index-- > lowest;)
            weights[index - lowest] = field->mul(weights[index / 2 - lowest / 2], own.of[index % 2]);
    }
}

/* A doubling step's products do not wait for each other. */
void weights_of_powers(const field_ops *field, element *powers, element base, size_t count) {
    powers[0] = field->one;
    for (size_t known = 1; known < count; known *= 2, base = field->mul(base, base))
        field->scale(powers + known, powers, base, min_u64(known, count - known));
}

/* Over the low bits seen so far, `all` weighs every index and `below` those under the height's low bits. */
element weights_below(const field_ops *field, const bit_weights *bits, unsigned variables, uint64_t height) {
    element all = field->one, below = element_zero();
    for (unsigned bit = 0; bit < variables; bit++) {
        const element *of = bits[bit].of;
        below = height >> bit & 1 ? field->add(field->mul(of[0], all), field->mul(of[1], below))
                                  : field->mul(of[0], below);
        all = field->mul(all, field->add(of[0], of[1]));
    }
    return height >> variables ? all : below;
}
