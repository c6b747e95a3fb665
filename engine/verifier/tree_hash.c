#include "tree_hash.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are stored as they lie in memory");

tree_hasher tree_hasher_open(const lane_layout *layout) {
    if (layout->hash == CUBESUM_SHA256)
        return (tree_hasher){layout->field, .sha = sha256_open()};
    return (tree_hasher){layout->field, transcript_start(layout->field, CUBESUM_SPONGE_DEFAULT).permutation,
                         .sha.works = true};
}

cubesum_status tree_hasher_close(tree_hasher *self, cubesum_status status, cubesum_error *error) {
    CUBESUM_TRY(close_hasher(&self->sha, error));
    return status;
}

/* One message. `pending` words of the sponge's state are not permuted yet. */
typedef struct message {
    tree_hasher *hasher;
    uint64_t state[POSEIDON2_MAX_WIDTH];
    unsigned pending;
} message;

static void add_words(message *self, const uint8_t *words, size_t count) {
    const tree_hasher *hasher = self->hasher;
    if (!hasher->permutation) {
        sha256_add(&self->hasher->sha, words, count * hasher->field->info.word_bytes);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        self->state[self->pending++] = word_at(hasher->field, words, i);
        if (self->pending == hasher->permutation->width / 2) {
            hasher->permutation->permute(self->state);
            self->pending = 0;
        }
    }
}

static digest first_half(const tree_hasher *self, const uint64_t *state) {
    digest half;
    size_t bytes = self->field->info.word_bytes;
    for (size_t i = 0; i < sizeof half / bytes; i++)
        memcpy(half.bytes + i * bytes, &state[i], bytes);
    return half;
}

static digest finish(message *self) {
    if (!self->hasher->permutation)
        return sha256_finish(&self->hasher->sha);
    while (self->pending > 0)
        add_words(self, (uint8_t[sizeof(uint64_t)]){0}, 1);
    return first_half(self->hasher, self->state);
}

digest tree_hash_words(tree_hasher *self, const uint8_t *words, size_t count) {
    message all = {.hasher = self};
    add_words(&all, words, count);
    return finish(&all);
}

digest tree_hash_values(tree_hasher *self, const element *values, size_t count) {
    enum { AT_ONCE = 64 };

    message all = {.hasher = self};
    for (size_t done = 0; done < count; done += AT_ONCE) {
        element canonical[AT_ONCE];
        size_t part = min_u64(AT_ONCE, count - done);
        for (size_t i = 0; i < part; i++)
            canonical[i] = self->field->to_canonical(values[done + i]);
        add_words(&all, (const uint8_t *)canonical, part * self->field->info.degree);
    }
    return finish(&all);
}

digest tree_hash_join(tree_hasher *self, const digest *digests, size_t count) {
    if (!self->permutation) {
        sha256_add(&self->sha, digests, count * sizeof *digests);
        return sha256_finish(&self->sha);
    }
    uint64_t state[POSEIDON2_MAX_WIDTH] = {0};
    unsigned half = self->permutation->width / 2;
    for (size_t i = 0; i < count; i++) {
        for (unsigned k = 0; k < half; k++)
            state[(i ? half : 0) + k] = word_at(self->field, digests[i].bytes, k);
        if (i > 0)
            self->permutation->permute(state);
    }
    return first_half(self, state);
}

bool words_are_below_p(const field_ops *field, const uint8_t *words, size_t count) {
    bool are_below = true;
    for (size_t i = 0; i < count; i++)
        are_below &= word_at(field, words, i) < field->info.modulus;
    return are_below;
}

/* Sixteen bits fit every field. */
static void observe_halves(cubesum_transcript *transcript, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i += 2)
        transcript_observe_word(transcript, bytes[i] | (uint64_t)bytes[i + 1] << 8);
}

void transcript_observe_digest(cubesum_transcript *transcript, cubesum_hash hash, const uint8_t *bytes) {
    if (hash == CUBESUM_SHA256)
        observe_halves(transcript, bytes, sizeof(digest));
    for (size_t i = 0; hash != CUBESUM_SHA256 && i < sizeof(digest) / transcript->field->info.word_bytes; i++)
        transcript_observe_word(transcript, word_at(transcript->field, bytes, i));
}

void transcript_observe_number(cubesum_transcript *transcript, uint64_t number) {
    observe_halves(transcript, (const uint8_t *)&number, sizeof number);
}
