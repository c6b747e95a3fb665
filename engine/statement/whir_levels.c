#include "whir_levels.h"

#include <math.h>

/* What each term of the error aims at. The first level's rows are long, so a bit costs most there. */
enum { FIRST_QUERY_BITS = 103, LATER_QUERY_BITS = 106, CHALLENGE_BITS = 108 };

enum { FIRST_WORK_BITS = 20, LATER_WORK_BITS = 16 };

/* The chance that a position misses where a word is far from the code. */
static double agreement(const whir_level *level) {
    return (1 + ldexp(1, (int)level->lane_bits - (int)level->position_bits)) / 2;
}

whir_level whir_level_of(const lane_layout *layout, unsigned level) {
    whir_level made = {.row_words = level ? (uint64_t)WHIR_LANES * layout->field->info.degree : layout->lanes,
                       .lane_bits = layout->lane_bits - level * WHIR_ROUNDS,
                       .work_bits = min_u32(layout->lane_bits, level ? LATER_WORK_BITS : FIRST_WORK_BITS)};
    made.position_bits = made.lane_bits + (level ? level + 2 : 1);
    unsigned bits = (level ? LATER_QUERY_BITS : FIRST_QUERY_BITS) - made.work_bits;
    made.queries = (unsigned)ceil(bits / -log2(agreement(&made)));
    return made;
}

/* A challenge with up to 2^this bad values needs no work. */
static unsigned spare_bits(const field_ops *field) {
    return field->info.degree * variables_of(field->info.modulus) - 1 - CHALLENGE_BITS;
}

unsigned whir_work_against(const field_ops *field, uint64_t bad) {
    return (unsigned)max_u64(variables_of(bad), spare_bits(field)) - spare_bits(field);
}

/* `more` are bad as well, but too few to change the work. */
static double bad_after_work(const field_ops *field, uint64_t bad, uint64_t more) {
    return ldexp((double)(bad + more), -(int)whir_work_against(field, bad));
}

double whir_error(const lane_layout *layout) {
    const field_ops *field = layout->field;
    double missed = 0, bad = exp2(spare_bits(field)) + 2 * layout->lane_bits +
                             bad_after_work(field, whir_bad_combinations(layout), layout->lanes - 1);
    for (unsigned i = 0; i <= whir_last_level(layout); i++) {
        whir_level level = whir_level_of(layout, i);
        missed += ldexp(pow(agreement(&level), level.queries), -(int)level.work_bits);
        bad += i < whir_last_level(layout) ? level.queries : 0;
        for (unsigned round = 0; i > 0 && round < WHIR_ROUNDS; round++)
            bad += bad_after_work(field, whir_bad_folds(&level, round), 2);
    }
    return missed + bad / pow((double)field->info.modulus, field->info.degree);
}

size_t whir_most_bytes(const field_ops *field, uint64_t lanes) {
    size_t value = field_value_bytes(field, true), word = field->info.word_bytes;
    size_t round = 2 * value + word, path = MAX_POSITION_BITS * sizeof(digest);
    size_t level = sizeof(digest) + word + WHIR_ROUNDS * round + MAX_QUERIES * (WHIR_LANES * value + path);
    return lanes * (value + MAX_QUERIES * word) + MAX_POSITION_BITS * round + MAX_WHIR_LEVELS * level +
           (value << WHIR_FINAL_BITS);
}
