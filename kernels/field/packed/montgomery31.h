/* A 31-bit field on vectors, by the steps of ../montgomery31.h. Included by vector.h. */
#pragma once

typedef u32_vector packed;

INLINE packed packed_add(packed a, packed b) { return vector_min(a + b, a + b - FP_MODULUS); }

INLINE packed packed_sub(packed a, packed b) { return vector_min(a - b, a - b + FP_MODULUS); }

INLINE packed packed_watch(packed seen, packed words) { return vector_max(seen, words); }

/* Within each piece, word j of vector i becomes word i of vector j. */
INLINE void transpose_pieces(packed *out, const packed *in) {
    packed a = in[0], b = in[1], c = in[2], d = in[3];
    zip_u32(&a, &c);
    zip_u32(&b, &d);
    zip_u32(&a, &b);
    zip_u32(&c, &d);
    out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}

INLINE u64_vector even_lanes(packed a) { return (u64_vector)a; }

INLINE u64_vector odd_lanes(packed a) { return high_halves_twice((u64_vector)a); }

/* Each 64-bit word is an fp_sum. A product is below p * 2^31, so four of them, or two and a trim sum, are
 * below 2p * 2^32. */
typedef struct packed_sum {
    u64_vector even, odd;
} packed_sum;

INLINE packed_sum packed_sum_zero(void) { return (packed_sum){{0}, {0}}; }

INLINE packed_sum packed_sum_add_product(packed_sum sum, packed a, packed b) {
    return (packed_sum){sum.even + multiply_low_halves(even_lanes(a), even_lanes(b)),
                        sum.odd + multiply_low_halves(odd_lanes(a), odd_lanes(b))};
}

INLINE u64_vector scale_low_halves(u64_vector a, uint32_t b) {
    return multiply_low_halves(a, even_lanes((packed){0} + b));
}

INLINE packed_sum packed_sum_add_scaled(packed_sum sum, packed a, fp b) {
    return (packed_sum){sum.even + scale_low_halves(even_lanes(a), b),
                        sum.odd + scale_low_halves(odd_lanes(a), b)};
}

INLINE u64_vector trim_high_halves(u64_vector sums) {
    return (u64_vector)vector_min((packed)sums, (packed)(sums - ((uint64_t)FP_MODULUS << 32)));
}

INLINE packed_sum packed_sum_trim(packed_sum sum) {
    return (packed_sum){trim_high_halves(sum.even), trim_high_halves(sum.odd)};
}

/* Subtracts the multiple of p that does so, and leaves high halves between -p and p. */
INLINE u64_vector clear_low_halves(u64_vector sums) {
    return sums - scale_low_halves(scale_low_halves(sums, FP_MODULUS_INVERSE), FP_MODULUS);
}

INLINE packed packed_sum_reduce(packed_sum sum) {
    packed high = (packed)(clear_low_halves(sum.even) >> 32 | clear_low_halves(sum.odd));
    return vector_min(high, high + FP_MODULUS);
}

/* A word takes the products of an even and an odd lane. Four products fit it, and are then carried. */
typedef carried_sum packed_total;

INLINE packed_total packed_total_add(packed_total total, const packed *a, const packed *b, int count) {
#pragma GCC unroll 2
    for (int i = 0; i < count; i += 2) {
        packed_sum products = packed_sum_add_product(packed_sum_zero(), a[i], b[-i]);
        if (i + 1 < count)
            products = packed_sum_add_product(products, a[i + 1], b[-i - 1]);
        total = carried_add(total, products.even + products.odd);
    }
    return total;
}

/* The low halves add up to less than 2^59, which is a trim sum; the high halves have shed their 2^32. */
INLINE fp packed_total_reduce(packed_total total) {
    u64_vector low_halves = carried_low(total);
    uint64_t low = 0, high = 0;
    for (unsigned word = 0; word < LANES / 2; word++) {
        low += low_halves[word];
        high += total.high[word];
    }
    return fp_add(fp_sum_reduce(low), (fp)(high % FP_MODULUS));
}
