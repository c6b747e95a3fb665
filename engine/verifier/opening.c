#include "opening.h"

#include "cell_weights.h"
#include "engine/math/polynomial.h"

/* A term weight * z^x of V, which joined it while the vector had so many variables. */
typedef struct query_term {
    element z, weight;
    unsigned variables;
} query_term;

typedef struct opening_verifier {
    opening_channel channel;
    const field_ops *field;
    const lane_layout *layout;
    element *lane_weights, *row;      /* of the current level */
    element point[MAX_POSITION_BITS]; /* u */
    element bound[MAX_POSITION_BITS]; /* WHIR's challenges, by the bit that each binds */
    position_list positions;
    element answers[MAX_QUERIES];
    digest nodes[MAX_QUERIES];
    query_term terms[MAX_WHIR_LEVELS * MAX_QUERIES];
    size_t term_count;
    element final[1 << WHIR_FINAL_BITS];
} opening_verifier;

static cubesum_status reduce_to_vector(opening_verifier *self, const opening_claims *claims,
                                       cubesum_error *error) {
    opening_channel *channel = &self->channel;
    element message[ROUND_MESSAGE], *values = self->row;
    CUBESUM_TRY(opening_begin(channel, claims, error));
    for (unsigned round = 0; round < self->layout->lane_bits; round++)
        CUBESUM_TRY(opening_round(channel, &self->point[round], message, 0, error));
    CUBESUM_TRY(opening_pass_values(channel, values, self->layout->lanes, error));
    if (!element_equal(channel->claim, cell_weights_sum(claims, self->point, values)))
        return REJECTED(error, "the lanes' values do not match the evaluations");
    CUBESUM_TRY(opening_draw_lane_weights(channel, self->lane_weights, error));
    channel->claim = self->field->dot(self->lane_weights, values, self->layout->lanes);
    return CUBESUM_OK;
}

static digest leaf_of_parts(opening_verifier *self, const uint8_t *words) {
    const lane_layout *layout = self->layout;
    digest parts[CUBESUM_MAX_SLABS + 1];
    size_t count = 0;
    for (unsigned part = 0; part <= layout->slabs; part++)
        if (lanes_of_part(layout, part) > 0)
            parts[count++] = tree_hash_words(
                &self->channel.hasher, words + lanes_before_part(layout, part) * self->field->info.word_bytes,
                lanes_of_part(layout, part));
    return tree_hash_join(&self->channel.hasher, parts, count);
}

static cubesum_status read_row(opening_verifier *self, size_t query, const whir_level *level, bool is_first,
                               cubesum_error *error) {
    const field_ops *field = self->field;
    const uint8_t *words;
    size_t lanes = is_first ? level->row_words : WHIR_LANES;
    CUBESUM_TRY(opening_pass_words(&self->channel, &words, level->row_words, error));
    self->nodes[query] = is_first ? leaf_of_parts(self, words)
                                  : tree_hash_words(&self->channel.hasher, words, level->row_words);
    if (!is_first)
        memcpy(self->row, words, lanes * sizeof(element));
    for (size_t lane = 0; lane < lanes; lane++)
        self->row[lane] = is_first ? field->from_integer(word_at(field, words, lane))
                                   : field->from_canonical(self->row[lane]);
    self->answers[query] = field->dot(self->lane_weights, self->row, lanes);
    return CUBESUM_OK;
}

/* From the leaves in `nodes` to the root, which is then the first of them. */
static cubesum_status climb(opening_verifier *self, unsigned depth, cubesum_error *error) {
    position_list known = self->positions;
    for (; depth > 0; depth--) {
        size_t parents = 0;
        for (size_t i = 0; i < known.count; i++) {
            digest pair[2] = {0};
            unsigned side = known.items[i] % 2;
            pair[side] = self->nodes[i];
            if (has_known_sibling(&known, i))
                pair[1] = self->nodes[++i];
            else
                CUBESUM_TRY(opening_pass_digest(&self->channel, &pair[!side], error));
            self->nodes[parents] = tree_hash_join(&self->channel.hasher, pair, 2);
            known.items[parents++] = known.items[i] / 2;
        }
        known.count = parents;
    }
    return CUBESUM_OK;
}

static cubesum_status query(opening_verifier *self, unsigned number, const digest *root,
                            cubesum_error *error) {
    whir_level level = whir_level_of(self->layout, number);
    CUBESUM_TRY(opening_draw_positions(&self->channel, &self->positions, &level, error));
    for (size_t i = 0; i < self->positions.count; i++)
        CUBESUM_TRY(read_row(self, i, &level, number == 0, error));
    CUBESUM_TRY(climb(self, level.position_bits, error));
    if (memcmp(self->nodes, root, sizeof *root) != 0)
        return REJECTED(error, "the rows of level %u are not those of its root", number);

    element roots[MAX_POSITION_BITS]; /* bit i of a position is bit position_bits - 1 - i of its exponent */
    roots[level.position_bits - 1] = subgroup_generator(self->field, level.position_bits);
    for (unsigned bit = level.position_bits - 1; bit > 0; bit--)
        roots[bit - 1] = self->field->mul(roots[bit], roots[bit]);
    for (size_t i = 0; i < self->positions.count; i++) {
        query_term *term = &self->terms[self->term_count + i];
        *term = (query_term){self->field->one, .variables = level.lane_bits};
        for (uint32_t bits = self->positions.items[i]; bits; bits &= bits - 1)
            term->z = self->field->mul(term->z, roots[__builtin_ctz(bits)]);
    }
    return CUBESUM_OK;
}

/* Joins the answers to the claim, and takes the rounds of the next level. */
static cubesum_status fold(opening_verifier *self, const whir_level *next, cubesum_error *error) {
    const field_ops *field = self->field;
    opening_channel *channel = &self->channel;
    element weights[MAX_QUERIES], message[ROUND_MESSAGE], *bound = self->bound + next->lane_bits;
    opening_draw_query_weights(channel, weights, self->positions.count);
    channel->claim = field->add(channel->claim, field->dot(weights, self->answers, self->positions.count));
    for (size_t i = 0; i < self->positions.count; i++)
        self->terms[self->term_count++].weight = weights[i];
    for (unsigned round = 0; round < WHIR_ROUNDS; round++)
        CUBESUM_TRY(opening_round(channel, &bound[WHIR_ROUNDS - 1 - round], message,
                                  whir_bad_folds(next, round), error));
    weights_of_fold(field, self->lane_weights, CUBESUM_LOW, bound, WHIR_ROUNDS);
    return CUBESUM_OK;
}

/* The sum of the final vector, of so many variables, times z^x. */
static element final_at(const opening_verifier *self, unsigned variables, element z) {
    element powers[1 << WHIR_FINAL_BITS / 2], parts[1 << WHIR_FINAL_BITS / 2];
    size_t low = power_of_two(variables / 2), high = power_of_two(variables) / low;
    weights_of_powers(self->field, powers, z, low);
    for (size_t i = 0; i < high; i++)
        parts[i] = self->field->dot(self->final + i * low, powers, low);
    return polynomial_at(self->field, parts, high, self->field->mul(powers[low - 1], z));
}

static cubesum_status check_final(const opening_verifier *self, unsigned variables, cubesum_error *error) {
    const field_ops *field = self->field;
    for (size_t i = 0; i < self->positions.count; i++)
        if (!element_equal(self->answers[i], final_at(self, variables, self->terms[self->term_count + i].z)))
            return REJECTED(error, "the final vector does not match the rows of the last level");

    element eq[1 << WHIR_FINAL_BITS];
    weights_of_fold(field, eq, CUBESUM_LOW, self->point, variables);
    element total = field->dot(self->final, eq, power_of_two(variables));
    for (unsigned bit = variables; bit < self->layout->lane_bits; bit++)
        total = field->mul(total, weights_eq(field, self->point[bit], self->bound[bit]));
    for (const query_term *term = self->terms; term < self->terms + self->term_count; term++) {
        element value = field->mul(term->weight, final_at(self, variables, term->z)), square = term->z;
        for (unsigned bit = 0; bit < term->variables; bit++, square = field->mul(square, square))
            if (bit >= variables)
                value = field->mul(value, field->interpolate(field->one, square, self->bound[bit]));
        total = field->add(total, value);
    }
    return element_equal(total, self->channel.claim)
               ? CUBESUM_OK
               : REJECTED(error, "the final vector does not match the claim");
}

static cubesum_status verify(opening_verifier *self, const opening_claims *claims, digest root,
                             cubesum_error *error) {
    CUBESUM_TRY(reduce_to_vector(self, claims, error));
    unsigned last = whir_last_level(self->layout), variables = whir_level_of(self->layout, last).lane_bits;
    for (unsigned number = 0; number < last; number++) {
        whir_level next = whir_level_of(self->layout, number + 1);
        digest next_root = {0};
        CUBESUM_TRY(opening_pass_root(&self->channel, &next_root, error));
        CUBESUM_TRY(query(self, number, &root, error));
        CUBESUM_TRY(fold(self, &next, error));
        root = next_root;
    }
    CUBESUM_TRY(opening_pass_values(&self->channel, self->final, power_of_two(variables), error));
    CUBESUM_TRY(query(self, last, &root, error));
    return check_final(self, variables, error);
}

cubesum_status opening_verify(const opening_claims *claims, const digest *root, opening_bytes *stream,
                              cubesum_transcript *transcript, cubesum_error *error) {
    const lane_layout *layout = claims->layout;
    SCOPED(arena_free) arena memory = {0};
    opening_verifier *self;
    ARENA_TRY(self, &memory, 1, error);
    ARENA_TRY(self->lane_weights, &memory, max_u64(layout->lanes, WHIR_LANES), error);
    ARENA_TRY(self->row, &memory, max_u64(layout->lanes, WHIR_LANES), error);
    self->field = layout->field;
    self->layout = layout;
    self->channel = (opening_channel){layout, transcript, stream, .hasher = tree_hasher_open(layout)};
    return tree_hasher_close(&self->channel.hasher, verify(self, claims, *root, error), error);
}
