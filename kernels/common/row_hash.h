/* A commitment's hashes of LANES adjacent rows, on either back end. */
#pragma once

#include "kernels/hash/poseidon2/many.h"
#include "kernels/merkle.h"

#ifdef INSTRUCTIONS_PORTABLE
typedef uint32_t sha256_word;
#define LOW_HALVES(words) ((sha256_word)(words))
#else
typedef uint32_t sha256_word __attribute__((vector_size(LANES * sizeof(uint32_t))));
#define LOW_HALVES(words) __builtin_convertvector(words, sha256_word)
#endif

#include "kernels/hash/sha256_lanes.h"

enum { DIGEST_WORDS = sizeof(digest) / sizeof(fp), WORD_HALVES = sizeof(fp) / 4 };

/* The digests of all lanes, as either hash reads them. */
typedef union lane_digests {
    sha256_word halves[SHA256_STATE_WORDS];
    packed words[DIGEST_WORDS];
#ifdef __CUDACC__
    uint4 quads[2];
#endif
} lane_digests;

/* Lanes beyond the job's rows repeat its last, and store nothing. */
LANE_WORK lane_digests load_digests(const hash_job *job, const char *first, size_t step, uint64_t row,
                                    size_t word_bytes) {
    lane_digests loaded;
#ifdef __CUDACC__
    for (int i = 0; i < 2; i++)
        loaded.quads[i] = ((const uint4 *)first)[2 * row * step + i];
#else
    for (size_t lane = 0; lane < LANES; lane++)
        for (size_t at = 0; at < sizeof(digest); at += word_bytes)
            memcpy((char *)&loaded + at * LANES + lane * word_bytes,
                   first + min_u64(row + lane, job->rows - 1) * step * sizeof(digest) + at, word_bytes);
#endif
    return loaded;
}

LANE_WORK void store_digests(const hash_job *job, uint64_t row, const lane_digests *made, size_t word_bytes) {
#ifdef __CUDACC__
    for (int i = 0; i < 2; i++)
        ((uint4 *)job->out)[2 * row + i] = made->quads[i];
#else
    for (size_t lane = 0; lane < min_u64(LANES, job->rows - row); lane++)
        for (size_t at = 0; at < sizeof(digest); at += word_bytes)
            memcpy(job->out[row + lane].bytes + at, (const char *)made + at * LANES + lane * word_bytes,
                   word_bytes);
#endif
}

LANE_WORK lane_digests load_state(const hash_job *job, uint64_t row, size_t word_bytes) {
    return load_digests(job, (const char *)job->out, 1, row, word_bytes);
}

LANE_WORK lane_digests load_joined(const hash_job *job, uint32_t index, uint64_t row, size_t word_bytes) {
    return load_digests(job, job->from + index * job->pitch, job->step, row, word_bytes);
}

/* Zero beyond the job's columns. */
LANE_WORK packed load_words(const hash_job *job, uint32_t index, uint64_t row) {
    if (index >= job->count)
        return packed_broadcast(0);
#ifdef __CUDACC__
    return __ldg((const fp *)(job->from + index * job->pitch) + row);
#else
    return packed_load(job->from + index * job->pitch + row * sizeof(fp));
#endif
}

/* Each gives the halves of words from `first` on, as they lie in memory, and zero beyond their end. */
LANE_WORK void load_block_of_words(sha256_word *block, const hash_job *job, uint32_t first, uint64_t row) {
    UNROLL_ANYWHERE
    for (uint32_t i = 0; i < SHA256_BLOCK_WORDS; i += WORD_HALVES) {
        packed words = packed_to_canonical(load_words(job, (first + i) / WORD_HALVES, row));
        block[i] = LOW_HALVES(words);
        block[i + WORD_HALVES - 1] = LOW_HALVES(words >> 32 * (WORD_HALVES - 1));
    }
}

LANE_WORK void load_block_of_digests(sha256_word *block, const hash_job *job, uint32_t first, uint64_t row) {
    UNROLL_ANYWHERE
    for (uint32_t i = 0; i < SHA256_BLOCK_WORDS; i += SHA256_STATE_WORDS) {
        uint32_t index = (first + i) / SHA256_STATE_WORDS;
        lane_digests joined = {0};
        if (index < job->count)
            joined = load_joined(job, index, row, sizeof(uint32_t));
        UNROLL_ANYWHERE
        for (unsigned k = 0; k < SHA256_STATE_WORDS; k++)
            block[i + k] = joined.halves[k];
    }
}

/* The padding takes a half for its first bit, and two for the length, which fits the second of them. */
LANE_WORK void hash_by_sha256(const hash_job *job, uint64_t row, bool joins) {
    uint32_t item = joins ? (uint32_t)SHA256_STATE_WORDS : (uint32_t)WORD_HALVES, halves = job->count * item;
    uint32_t end = job->is_last ? halves + 3 : halves;
    lane_digests state;
    if (job->earlier_count > 0)
        state = load_state(job, row, sizeof(uint32_t));
    else
        sha256_start(state.halves);
    ROLLED
    for (uint32_t first = 0; first < end; first += SHA256_BLOCK_WORDS) {
        sha256_word block[SHA256_BLOCK_WORDS];
        if (joins)
            load_block_of_digests(block, job, first, row);
        else
            load_block_of_words(block, job, first, row);
        UNROLL_ANYWHERE
        for (uint32_t i = 0; i < SHA256_BLOCK_WORDS; i++)
            block[i] = swap_bytes(block[i]) | (first + i == halves ? 1u << 31 : 0);
        if (job->is_last && first + SHA256_BLOCK_WORDS >= end)
            block[SHA256_BLOCK_WORDS - 1] = sha256_broadcast((job->earlier_count + job->count) * item * 32);
        sha256_compress(state.halves, block);
    }
    UNROLL_ANYWHERE
    for (unsigned i = 0; i < SHA256_STATE_WORDS; i++)
        state.halves[i] = job->is_last ? swap_bytes(state.halves[i]) : state.halves[i];
    store_digests(job, row, &state, sizeof(uint32_t));
}

/* A hash writes over the first half of the state, and a join over the second. The other half goes on. */
LANE_WORK void hash_by_poseidon2(const hash_job *job, uint64_t row, bool joins) {
    packed state[WIDTH], *kept = joins ? state : state + DIGEST_WORDS;
    lane_digests passed = {0};
    bool starts_join = joins && job->earlier_count == 0;
    if (starts_join || job->earlier_count > 0)
        passed = starts_join ? load_joined(job, 0, row, sizeof(fp)) : load_state(job, row, sizeof(fp));
    UNROLL_ANYWHERE
    for (unsigned i = 0; i < DIGEST_WORDS; i++) {
        state[i] = passed.words[i];
        kept[i] = starts_join ? state_from_canonical(passed.words[i]) : passed.words[i];
    }
    ROLLED
    for (uint32_t index = starts_join; index < job->count; index += joins ? 1 : DIGEST_WORDS) {
        if (joins)
            passed = load_joined(job, index, row, sizeof(fp));
        UNROLL_ANYWHERE
        for (unsigned i = 0; i < DIGEST_WORDS; i++)
            state[joins ? DIGEST_WORDS + i : i] = joins
                                                      ? state_from_canonical(passed.words[i])
                                                      : state_from_internal(load_words(job, index + i, row));
        permute_lanes(state);
    }
    UNROLL_ANYWHERE
    for (unsigned i = 0; i < DIGEST_WORDS; i++)
        passed.words[i] = job->is_last ? state_to_canonical(state[i]) : kept[i];
    store_digests(job, row, &passed, sizeof(fp));
}
