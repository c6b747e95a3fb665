#include "row_point.h"

element row_point_digit_weight(const row_point *self, unsigned first_bit, uint64_t digit) {
    if (row_point_skips(self, first_bit))
        return self->skip_weights[digit];
    return digit ? self->coordinates[first_bit]
                 : self->field->sub(self->field->one, self->coordinates[first_bit]);
}

element row_point_weight(const row_point *self, uint64_t row) {
    element weight = self->field->one;
    for (unsigned bit = 0, bits; bit < self->variables; bit += bits) {
        bits = row_point_digit_bits(self, bit);
        weight =
            self->field->mul(weight, row_point_digit_weight(self, bit, (row >> bit) % power_of_two(bits)));
    }
    return weight;
}

void row_point_tabulate(const row_point *self, element *weights, unsigned first, unsigned end) {
    weights[0] = self->field->one;
    for (unsigned bit = first, bits; bit < end; bit += bits) {
        bits = row_point_digit_bits(self, bit);
        uint64_t known = power_of_two(bit - first);
        for (uint64_t digit = power_of_two(bits); digit-- > 0;)
            self->field->scale(weights + digit * known, weights, row_point_digit_weight(self, bit, digit),
                               known);
    }
}
