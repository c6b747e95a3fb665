#include "dialogue.h"

/* Sixteen bits fit every field. */
static void observe_digest(cubesum_transcript *transcript, const uint8_t *bytes) {
    for (size_t i = 0; i < CUBESUM_DIGEST_BYTES; i += 2)
        transcript_observe_word(transcript, bytes[i] | (uint64_t)bytes[i + 1] << 8);
}

void dialogue_open(cubesum_transcript *transcript, element *weights, const field_ops *field,
                   const cubesum_proof *proof) {
    *transcript = transcript_start(field, CUBESUM_SPONGE_CURRENT);
    observe_digest(transcript, proof->statement_digest);
    observe_digest(transcript, proof->binding);
    transcript_observe_values(transcript, proof->sums, proof->sum_count);
    cubesum_value drawn = cubesum_transcript_sample_value(transcript);
    element ratio = field->from_value(&drawn);
    for (size_t i = 0; i < proof->sum_count; i++)
        weights[i] = i == 0 ? field->one : field->mul(weights[i - 1], ratio);
}

cubesum_value dialogue_round(cubesum_transcript *transcript, const cubesum_proof *proof, size_t round) {
    transcript_observe_values(transcript, proof->rounds + round * proof->round_coefficients,
                              proof->round_coefficients);
    return cubesum_transcript_sample_value(transcript);
}
