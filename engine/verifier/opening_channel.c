#include "opening_channel.h"

#include "engine/math/polynomial.h"

#include <stdlib.h>

static cubesum_status pass_bytes(opening_channel *self, const uint8_t **bytes, size_t count,
                                 cubesum_error *error) {
    opening_bytes *stream = self->stream;
    if (count > stream->length - stream->position)
        return REJECTED(error, "the opening is cut off");
    if (stream->written)
        memcpy(stream->written + stream->position, *bytes, count);
    *bytes = stream->bytes + stream->position;
    stream->position += count;
    return CUBESUM_OK;
}

cubesum_status opening_pass_words(opening_channel *self, const uint8_t **words, size_t count,
                                  cubesum_error *error) {
    const field_ops *field = self->layout->field;
    CUBESUM_TRY(pass_bytes(self, words, count * field->info.word_bytes, error));
    if (!self->stream->written && !words_are_below_p(field, *words, count))
        return REJECTED(error, "a word of the opening is not below p");
    return CUBESUM_OK;
}

cubesum_status opening_pass_digest(opening_channel *self, digest *passed, cubesum_error *error) {
    const uint8_t *bytes = passed->bytes;
    CUBESUM_TRY(
        self->layout->hash == CUBESUM_SHA256
            ? pass_bytes(self, &bytes, sizeof *passed, error)
            : opening_pass_words(self, &bytes, sizeof *passed / self->layout->field->info.word_bytes, error));
    memcpy(passed, bytes, sizeof *passed);
    return CUBESUM_OK;
}

static cubesum_status pass_value(opening_channel *self, element *value, cubesum_error *error) {
    const field_ops *field = self->layout->field;
    element canonical = field->to_canonical(self->stream->written ? *value : element_zero());
    const uint8_t *words = (const uint8_t *)&canonical;
    CUBESUM_TRY(opening_pass_words(self, &words, field->info.degree, error));
    memcpy(&canonical, words, sizeof canonical);
    *value = field->from_canonical(canonical);
    return CUBESUM_OK;
}

static void observe_by_hash(opening_channel *self, const element *values, size_t count) {
    digest hashed = tree_hash_values(&self->hasher, values, count);
    transcript_observe_digest(self->transcript, self->layout->hash, hashed.bytes);
}

cubesum_status opening_pass_values(opening_channel *self, element *values, size_t count,
                                   cubesum_error *error) {
    for (size_t i = 0; i < count; i++)
        CUBESUM_TRY(pass_value(self, &values[i], error));
    observe_by_hash(self, values, count);
    return CUBESUM_OK;
}

static cubesum_status pass_work(opening_channel *self, unsigned bits, cubesum_error *error) {
    if (bits == 0)
        return CUBESUM_OK;
    uint64_t nonce = 0;
    const uint8_t *word = (const uint8_t *)&nonce;
    if (self->find_nonce)
        CUBESUM_TRY(self->find_nonce(self->prover, self->transcript, &nonce, bits, error));
    CUBESUM_TRY(opening_pass_words(self, &word, 1, error));
    if (!self->find_nonce &&
        !transcript_takes_nonce(self->transcript, bits, word_at(self->layout->field, word, 0)))
        return REJECTED(error, "a proof of work in the opening is wrong");
    return CUBESUM_OK;
}

static cubesum_status draw_against(opening_channel *self, element *challenge, uint64_t bad,
                                   cubesum_error *error) {
    CUBESUM_TRY(pass_work(self, whir_work_against(self->layout->field, bad), error));
    *challenge = transcript_sample_element(self->transcript);
    return CUBESUM_OK;
}

cubesum_status opening_begin(opening_channel *self, const opening_claims *claims, cubesum_error *error) {
    const field_ops *field = self->layout->field;
    size_t count = claims->evaluation_count;
    SCOPED(arena_free) arena memory = {0};
    element lambda, *powers;
    ARENA_TRY(powers, &memory, count, error);
    observe_by_hash(self, claims->evaluations, count);
    CUBESUM_TRY(draw_against(self, &lambda, count - 1, error));
    weights_of_powers(field, powers, lambda, count);
    self->claim = field->dot(powers, claims->evaluations, count);
    opening_claims_weigh(claims, powers);
    return CUBESUM_OK;
}

cubesum_status opening_round(opening_channel *self, element *challenge, element message[ROUND_MESSAGE],
                             uint64_t bad_challenges, cubesum_error *error) {
    const field_ops *field = self->layout->field;
    cubesum_value values[ROUND_MESSAGE];
    for (unsigned i = 0; i < ROUND_MESSAGE; i++)
        CUBESUM_TRY(pass_value(self, &message[i], error));
    field->to_values(values, message, ROUND_MESSAGE);
    transcript_observe_values(self->transcript, values, ROUND_MESSAGE);
    CUBESUM_TRY(draw_against(self, challenge, bad_challenges, error));
    element linear = field->sub(self->claim, field->add(field->add(message[0], message[0]), message[1]));
    self->claim = polynomial_at(field, (element[]){message[0], linear, message[1]}, 3, *challenge);
    return CUBESUM_OK;
}

cubesum_status opening_draw_lane_weights(opening_channel *self, element *powers, cubesum_error *error) {
    element mu;
    CUBESUM_TRY(draw_against(self, &mu, whir_bad_combinations(self->layout), error));
    weights_of_powers(self->layout->field, powers, mu, self->layout->lanes);
    return CUBESUM_OK;
}

cubesum_status opening_pass_root(opening_channel *self, digest *root, cubesum_error *error) {
    CUBESUM_TRY(opening_pass_digest(self, root, error));
    transcript_observe_digest(self->transcript, self->layout->hash, root->bytes);
    return CUBESUM_OK;
}

static int ascending(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* The positions divide p - 1, so without that word all are equally likely. */
cubesum_status opening_draw_positions(opening_channel *self, position_list *positions,
                                      const whir_level *level, cubesum_error *error) {
    CUBESUM_TRY(pass_work(self, level->work_bits, error));
    for (unsigned drawn = 0; drawn < level->queries;) {
        uint64_t word = cubesum_transcript_sample(self->transcript);
        if (word != self->layout->field->info.modulus - 1)
            positions->items[drawn++] = (uint32_t)(word % power_of_two(level->position_bits));
    }
    qsort(positions->items, level->queries, sizeof *positions->items, ascending);
    positions->count = 0;
    for (unsigned i = 0; i < level->queries; i++)
        if (i == 0 || positions->items[i] != positions->items[i - 1])
            positions->items[positions->count++] = positions->items[i];
    return CUBESUM_OK;
}

void opening_draw_query_weights(opening_channel *self, element *weights, size_t count) {
    weights[0] = transcript_sample_element(self->transcript);
    for (size_t i = 1; i < count; i++)
        weights[i] = self->layout->field->mul(weights[i - 1], weights[0]);
}
