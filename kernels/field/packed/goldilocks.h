/* Goldilocks on vectors. With b = 2^32, b^2 = b - 1 and b^3 = -1. Included by vector.h. */
#pragma once

typedef u64_vector packed;

/* As fp_sub and fp_add. A comparison gives all ones where it holds. */
INLINE packed packed_sub(packed a, packed b) { return a - b - ((packed)(a < b) >> 32); }

INLINE packed packed_add(packed a, packed b) { return packed_sub(a, FP_MODULUS - b); }

INLINE packed packed_watch(packed seen, packed words) { return seen | (packed)(words >= FP_MODULUS); }

/* Within each piece, word j of vector i becomes word i of vector j. */
INLINE void transpose_pieces(packed *out, const packed *in) {
    out[0] = in[0], out[1] = in[1];
    zip_u64(&out[0], &out[1]);
}

INLINE carried_sum carried_add_product(carried_sum sum, u64_vector a, u64_vector b) {
    return carried_add(sum, multiply_low_halves(a, b));
}

/* The products of halves, by their power of b. */
typedef struct packed_sum {
    carried_sum powers[3];
} packed_sum;

INLINE packed_sum packed_sum_zero(void) { return (packed_sum){{{{0}, {0}}}}; }

INLINE packed_sum packed_sum_add_product(packed_sum sum, packed a, packed b) {
    return (packed_sum){{carried_add_product(sum.powers[0], a, b),
                         carried_add_product(carried_add_product(sum.powers[1], a, b >> 32), a >> 32, b),
                         carried_add_product(sum.powers[2], a >> 32, b >> 32)}};
}

INLINE packed_sum packed_sum_add_scaled(packed_sum sum, packed a, fp b) {
    return packed_sum_add_product(sum, a, (packed){0} + b);
}

INLINE packed_sum packed_sum_trim(packed_sum sum) { return sum; }

/* The sum is d0 + d1 b + d2 b^2 + d3 b^3 = d0 - d2 - d3 + (d1 + d2) b. After 2^24 products a digit is below
 * 3 * 2^56, so each term of the last line is below p; the first is at most (b - 1) b = p - 1. */
INLINE packed packed_sum_reduce(packed_sum sum) {
    u64_vector d0 = carried_low(sum.powers[0]), d1 = sum.powers[0].high + carried_low(sum.powers[1]);
    u64_vector d2 = sum.powers[1].high + carried_low(sum.powers[2]), d3 = sum.powers[2].high;
    u64_vector middle = d1 + d2, carry = middle >> 32;
    return packed_sub(packed_add(middle << 32, d0 + (carry << 32)), d2 + d3 + carry);
}

typedef packed_sum packed_total;

INLINE packed_total packed_total_add(packed_total total, const packed *a, const packed *b, int count) {
    for (int i = 0; i < count; i++)
        total = packed_sum_add_product(total, a[i], b[-i]);
    return total;
}

INLINE fp packed_total_reduce(packed_total total) {
    packed lanes = packed_sum_reduce(total);
    fp sum = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        sum = fp_add(sum, lanes[lane]);
    return sum;
}
