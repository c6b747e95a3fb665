/* The packed field of a processor whose vectors we do not use. Included by packed.h. */
#pragma once

typedef fp packed;

enum { LANES = 1 };

INLINE packed packed_broadcast(fp a) { return a; }

INLINE packed packed_add(packed a, packed b) { return fp_add(a, b); }

INLINE packed packed_sub(packed a, packed b) { return fp_sub(a, b); }

/* A lane of the result is p or more if that of either argument is. */
INLINE packed packed_watch(packed seen, packed words) { return words > seen ? words : seen; }

/* Lane i is the word at address + i * step. */
INLINE packed packed_gather(const char *address, uint64_t step) {
    (void)step;
    packed word;
    memcpy(&word, address, sizeof word);
    return word;
}

/* Lane i of the EXT_DEGREE results is the element at address + i * step. */
INLINE void packed_load_elements(packed *words, const char *address, uint64_t step) {
    for (int k = 0; k < EXT_DEGREE; k++)
        words[k] = packed_gather(address + k * sizeof(fp), step);
}

INLINE void packed_store_elements(ext *elements, const packed *words) {
    for (int k = 0; k < EXT_DEGREE; k++)
        ext_set(elements, k, words[k]);
}

/* A sum of products in each lane. It takes four products when new, and two after each trim. */
typedef fp_sum packed_sum;

INLINE packed_sum packed_sum_zero(void) { return fp_sum_zero(); }

INLINE packed_sum packed_sum_add_product(packed_sum sum, packed a, packed b) {
    return fp_sum_add_product(sum, a, b);
}

INLINE packed_sum packed_sum_add_scaled(packed_sum sum, packed a, fp b) {
    return fp_sum_add_product(sum, a, b);
}

INLINE packed_sum packed_sum_trim(packed_sum sum) { return fp_sum_trim(sum); }

/* The sum is trim, or a single product. */
INLINE packed packed_sum_reduce(packed_sum sum) { return fp_sum_reduce(sum); }

/* One sum of the products of all lanes, which takes 2^24 from each. All-zero bits are zero. */
typedef fp_sum packed_total;

/* Adds a[i] * b[-i] for each i below `count`: one coefficient of a product of polynomials. */
INLINE packed_total packed_total_add(packed_total total, const packed *a, const packed *b, int count) {
    for (int i = 0; i < count; i++) {
        total = fp_sum_add_product(total, a[i], b[-i]);
        if (i % 2 == 1 || i == count - 1)
            total = fp_sum_trim(total);
    }
    return total;
}

INLINE fp packed_total_reduce(packed_total total) { return fp_sum_reduce(total); }

INLINE fp packed_first(packed a) { return a; }

INLINE packed packed_with_first(packed a, fp first) {
    (void)a;
    return first;
}

/* Each lane takes the value `by` lanes on within its block of `size` lanes. */
INLINE packed packed_rotate(packed a, unsigned size, unsigned by) {
    (void)size, (void)by;
    return a;
}
