#include "transcript.h"

#include "engine/base/arena.h"
#include "engine/base/arguments.h"

#include <inttypes.h>
#include <stdlib.h>

cubesum_transcript transcript_start(const field_ops *field, cubesum_sponge sponge) {
    static const poseidon2 *const permutations[FIELD_ID_LIMIT] = BY_FIELD(poseidon2);
    return (cubesum_transcript){.field = field, .permutation = permutations[field->id], .sponge = sponge};
}

static unsigned rate_of(const cubesum_transcript *transcript) { return transcript->permutation->width / 2; }

static void absorb(cubesum_transcript *transcript) {
    unsigned rate = rate_of(transcript), count = transcript->pending_count;
    uint64_t *state = transcript->state;
    memcpy(state, transcript->pending, count * sizeof *state);
    if (count > 0 && transcript->sponge == CUBESUM_SPONGE_DEFAULT) {
        memset(state + count, 0, (rate - count) * sizeof *state);
        uint64_t sum = state[rate] + count,
                 modulus = transcript->field->info.modulus; /* p + rate fits a word */
        state[rate] = sum < modulus ? sum : sum - modulus;
    }
}

static void duplex(cubesum_transcript *transcript) {
    absorb(transcript);
    transcript->permutation->permute(transcript->state);
    transcript->pending_count = 0;
    transcript->available = rate_of(transcript);
}

void transcript_observe_word(cubesum_transcript *transcript, uint64_t word) {
    transcript->available = 0;
    transcript->pending[transcript->pending_count++] = word;
    if (transcript->pending_count == rate_of(transcript))
        duplex(transcript);
}

void transcript_observe_values(cubesum_transcript *transcript, const cubesum_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (unsigned k = 0; k < transcript->field->info.degree; k++)
            transcript_observe_word(transcript, values[i].coefficients[k]);
}

cubesum_status cubesum_transcript_create(cubesum_transcript **transcript, cubesum_field field,
                                         cubesum_sponge sponge, cubesum_error *error) {
    const field_ops *ops;
    REQUIRE(transcript, error);
    *transcript = NULL;
    CUBESUM_TRY(argument_field(&ops, field, error));
    if (sponge != CUBESUM_SPONGE_DEFAULT && sponge != CUBESUM_SPONGE_LEGACY)
        return INVALID(error, "%d is not a sponge", (int)sponge);
    *transcript = malloc(sizeof **transcript);
    if (!*transcript)
        return OUT_OF_MEMORY(error);
    **transcript = transcript_start(ops, sponge);
    return CUBESUM_OK;
}

void cubesum_transcript_destroy(cubesum_transcript *transcript) { free(transcript); }

cubesum_sponge_state cubesum_transcript_state(const cubesum_transcript *transcript) {
    _Static_assert(CUBESUM_MAX_SPONGE_WORDS == POSEIDON2_MAX_WIDTH, "a state holds any sponge");
    cubesum_sponge_state state = {.pending = transcript->pending_count, .available = transcript->available};
    memcpy(state.words, transcript->state, sizeof state.words);
    memcpy(state.words, transcript->pending, state.pending * sizeof *state.words);
    return state;
}

cubesum_status cubesum_transcript_set_state(cubesum_transcript *transcript, const cubesum_sponge_state *state,
                                            cubesum_error *error) {
    REQUIRE(transcript, error);
    REQUIRE(state, error);
    unsigned rate = rate_of(transcript);
    if (state->pending >= rate || state->available > rate)
        return INVALID(error, "a sponge of rate %u cannot have %u inputs pending and %u outputs left", rate,
                       state->pending, state->available);
    for (unsigned i = 0; i < CUBESUM_MAX_SPONGE_WORDS; i++)
        if (state->words[i] >= (i < 2 * rate ? transcript->field->info.modulus : 1))
            return INVALID(error, "word %u of the sponge is %" PRIu64 ", which is not %s", i, state->words[i],
                           i < 2 * rate ? "below p" : "0");
    memcpy(transcript->state, state->words, sizeof transcript->state);
    memcpy(transcript->pending, state->words, sizeof transcript->pending);
    transcript->pending_count = state->pending;
    transcript->available = state->pending ? 0 : state->available;
    return CUBESUM_OK;
}

cubesum_status cubesum_transcript_observe(cubesum_transcript *transcript, const uint64_t *words, size_t count,
                                          cubesum_error *error) {
    REQUIRE(transcript, error);
    if (count > 0)
        REQUIRE(words, error);
    for (size_t i = 0; i < count; i++)
        if (words[i] >= transcript->field->info.modulus)
            return INVALID(error, "word %zu is %" PRIu64 ", which is not below p", i, words[i]);
    for (size_t i = 0; i < count; i++)
        transcript_observe_word(transcript, words[i]);
    return CUBESUM_OK;
}

cubesum_status cubesum_transcript_observe_values(cubesum_transcript *transcript, const cubesum_value *values,
                                                 size_t count, cubesum_error *error) {
    REQUIRE(transcript, error);
    CUBESUM_TRY(argument_values(transcript->field, NULL, values, count, "values", error));
    transcript_observe_values(transcript, values, count);
    return CUBESUM_OK;
}

uint64_t cubesum_transcript_sample(cubesum_transcript *transcript) {
    if (transcript->available == 0)
        duplex(transcript);
    return transcript->state[--transcript->available];
}

cubesum_value cubesum_transcript_sample_value(cubesum_transcript *transcript) {
    cubesum_value value = {{0}};
    for (unsigned k = 0; k < transcript->field->info.degree; k++)
        value.coefficients[k] = cubesum_transcript_sample(transcript);
    return value;
}

element transcript_sample_element(cubesum_transcript *transcript) {
    cubesum_value drawn = cubesum_transcript_sample_value(transcript);
    return transcript->field->from_value(&drawn);
}

cubesum_status transcript_check_bits(const cubesum_transcript *transcript, unsigned bits,
                                     cubesum_error *error) {
    REQUIRE(transcript, error);
    if (bits >= 64 || power_of_two(bits) >= transcript->field->info.modulus)
        return INVALID(error, "%s cannot sample %u bits at once", transcript->field->info.name, bits);
    return CUBESUM_OK;
}

static uint64_t sample_low_bits(cubesum_transcript *transcript, unsigned bits) {
    return cubesum_transcript_sample(transcript) & (power_of_two(bits) - 1);
}

cubesum_status cubesum_transcript_sample_bits(cubesum_transcript *transcript, uint64_t *sample, unsigned bits,
                                              cubesum_error *error) {
    REQUIRE(sample, error);
    CUBESUM_TRY(transcript_check_bits(transcript, bits, error));
    *sample = sample_low_bits(transcript, bits);
    return CUBESUM_OK;
}

bool transcript_takes_nonce(cubesum_transcript *transcript, unsigned bits, uint64_t nonce) {
    if (bits == 0)
        return true;
    transcript_observe_word(transcript, nonce);
    return sample_low_bits(transcript, bits) == 0;
}

/* A nonce and its sample always take one permutation. */
grind_job transcript_grind_job(cubesum_transcript trial, unsigned bits) {
    grind_job job = {.place = trial.pending_count, .bits = bits};
    trial.pending[trial.pending_count++] = 0;
    absorb(&trial);
    memcpy(job.state, trial.state, sizeof job.state);
    return job;
}

cubesum_status cubesum_transcript_check_witness(cubesum_transcript *transcript, unsigned bits,
                                                uint64_t witness, cubesum_error *error) {
    CUBESUM_TRY(transcript_check_bits(transcript, bits, error));
    if (witness >= transcript->field->info.modulus || !transcript_takes_nonce(transcript, bits, witness))
        return CUBESUM_FAIL(error, CUBESUM_REJECTED, "the proof-of-work witness is wrong");
    return CUBESUM_OK;
}
