#include "naive.h"

static uint64_t modulus(cubesum_field field) { return cubesum_field_describe(field)->modulus; }

static unsigned degree(cubesum_field field) { return cubesum_field_describe(field)->degree; }

cubesum_value naive_integer(uint64_t below_p) { return (cubesum_value){{below_p}}; }

bool is_base_value(cubesum_value value) {
    return memcmp(&value, &(cubesum_value){{value.coefficients[0]}}, sizeof value) == 0;
}

cubesum_value naive_add(cubesum_field field, cubesum_value a, cubesum_value b) {
    for (unsigned k = 0, count = degree(field); k < count; k++)
        a.coefficients[k] = (uint64_t)(((__uint128_t)a.coefficients[k] + b.coefficients[k]) % modulus(field));
    return a;
}

cubesum_value naive_sub(cubesum_field field, cubesum_value a, cubesum_value b) {
    for (unsigned k = 0, count = degree(field); k < count; k++)
        b.coefficients[k] = modulus(field) - b.coefficients[k];
    return naive_add(field, a, b);
}

cubesum_value naive_mul(cubesum_field field, cubesum_value a, cubesum_value b) {
    static const unsigned nonresidues[] = {
        [CUBESUM_BABYBEAR] = 11, [CUBESUM_KOALABEAR] = 3, [CUBESUM_GOLDILOCKS] = 7};
    uint64_t p = modulus(field);
    unsigned count = degree(field);
    cubesum_value product = {{0}};
    for (unsigned k = 0; k < count; k++) {
        __uint128_t sum = 0;
        for (unsigned i = 0; i < count; i++)
            sum += (__uint128_t)a.coefficients[i] * b.coefficients[(k + count - i) % count] % p *
                   (i > k ? nonresidues[field] : 1);
        product.coefficients[k] = (uint64_t)(sum % p);
    }
    return product;
}

cubesum_value naive_pow(cubesum_field field, cubesum_value a, uint64_t exponent) {
    cubesum_value power = naive_integer(1);
    for (; exponent; exponent >>= 1, a = naive_mul(field, a, a))
        if (exponent & 1)
            power = naive_mul(field, power, a);
    return power;
}

cubesum_value naive_line(cubesum_field field, cubesum_value low, cubesum_value high, cubesum_value t) {
    return naive_add(field, low, naive_mul(field, t, naive_sub(field, high, low)));
}

cubesum_value naive_polynomial_at(cubesum_field field, const cubesum_value *coefficients, size_t count,
                                  cubesum_value x) {
    cubesum_value value = {{0}};
    while (count--)
        value = naive_add(field, naive_mul(field, value, x), coefficients[count]);
    return value;
}

size_t stored_bytes(cubesum_field field, cubesum_type type) {
    return (size_t)cubesum_field_describe(field)->word_bytes * (type == CUBESUM_EXT ? degree(field) : 1);
}

char *store_value(cubesum_field field, char *at, cubesum_value value, cubesum_type type, cubesum_form form) {
    for (unsigned k = 0; k < (type == CUBESUM_EXT ? degree(field) : 1); k++) {
        uint64_t word = value.coefficients[k];
        if (form == CUBESUM_MONTGOMERY)
            word = (word << 32) % modulus(field);
        at = mempcpy(at, &word, stored_bytes(field, CUBESUM_BASE));
    }
    return at;
}

cubesum_value value_of_words(cubesum_field field, uint64_t word, cubesum_type type, cubesum_form form) {
    const cubesum_field_info *info = cubesum_field_describe(field);
    cubesum_value radix = naive_integer(form == CUBESUM_MONTGOMERY ? (1ull << 32) % info->modulus : 1);
    cubesum_value words = {{0}};
    for (unsigned k = 0; k < (type == CUBESUM_EXT ? info->degree : 1); k++)
        words.coefficients[k] = word;
    return naive_mul(field, words, naive_pow(field, radix, info->modulus - 2));
}

cubesum_form internal_form(cubesum_field field) {
    return cubesum_field_describe(field)->has_montgomery_form ? CUBESUM_MONTGOMERY : CUBESUM_CANONICAL;
}

cubesum_value naive_generator(cubesum_field field, unsigned bits) {
    const cubesum_field_info *info = cubesum_field_describe(field);
    return naive_pow(field, naive_integer(info->two_adic_generator),
                     (uint64_t)1 << (info->two_adicity - bits));
}
