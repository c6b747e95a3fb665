/* The proof file: a header, then tagged sections that each hold a matrix of values. docs/protocol.md has the
 * layout. Numbers are little-endian. */
#include "format.h"

#include "engine/arguments.h"

#include <endian.h>
#include <stdlib.h>

static const uint8_t magic[8] = "CUBESUM";

enum {
    SECTION_SUMS = 1,
    SECTION_ROUNDS = 2,
    SECTION_EVALUATIONS = 3,
    /* Only with lookups. */
    SECTION_WITNESS = 4,
    SECTION_GKR = 5,
    /* Only with a skip. */
    SECTION_SKIP = 6,
    SECTION_SKIP_QUOTIENT = 7,
    SECTION_SKIP_ROUNDS = 8,
    SECTION_SKIP_EVALUATIONS = 9
};

enum {
    TAG_BYTES = 4,
    COUNT_BYTES = 8,
    HEADER_BYTES = sizeof magic + (size_t)3 * TAG_BYTES + (size_t)2 * CUBESUM_DIGEST_BYTES,
    SECTION_HEADER_BYTES = TAG_BYTES + 2 * COUNT_BYTES
};

void cubesum_proof_destroy(cubesum_proof *proof) {
    if (proof)
        arena_free(&((owned_proof *)proof)->memory);
    free(proof);
}

sumcheck_messages messages_of(const cubesum_proof *proof, const sumcheck *part) {
    if (part->skip)
        return (sumcheck_messages){(cubesum_value *)proof->skip_quotient,
                                   (cubesum_value *)proof->skip_rounds,
                                   (cubesum_value *)proof->skip_evaluations,
                                   proof->skip_quotient_count,
                                   proof->skip_round_count,
                                   proof->skip_round_coefficients,
                                   proof->skip_evaluation_count};
    return (sumcheck_messages){NULL,
                               (cubesum_value *)proof->rounds,
                               (cubesum_value *)proof->evaluations,
                               0,
                               proof->round_count,
                               proof->round_coefficients,
                               proof->evaluation_count};
}

/* Room for a section's values. Its bytes are added to the proof's. */
static cubesum_value *add_section(owned_proof *proof, const field_ops *field, size_t values) {
    proof->view.byte_count += SECTION_HEADER_BYTES + values * field_value_bytes(field, true);
    return ARENA_ARRAY(&proof->memory, cubesum_value, values);
}

static void add_sections(owned_proof *proof, const field_ops *field) {
    cubesum_proof *view = &proof->view;
    view->sums = proof->sums = add_section(proof, field, view->sum_count);
    view->rounds = add_section(proof, field, view->round_count * view->round_coefficients);
    view->evaluations = add_section(proof, field, view->evaluation_count);
    if (view->gkr_count > 0) {
        add_section(proof, field, 1);
        view->gkr = proof->gkr = add_section(proof, field, view->gkr_count);
    }
    if (view->skip) {
        add_section(proof, field, 1);
        view->skip_quotient = add_section(proof, field, view->skip_quotient_count);
        view->skip_rounds = add_section(proof, field, view->skip_round_count * view->skip_round_coefficients);
        view->skip_evaluations = add_section(proof, field, view->skip_evaluation_count);
    }
}

owned_proof *proof_allocate(const cubesum_statement *statement, const digest *binding) {
    owned_proof *proof = calloc(1, sizeof *proof);
    if (!proof)
        return NULL;
    const sumcheck *ordinary = &statement->sumchecks[ORDINARY], *skipping = &statement->sumchecks[SKIPPING];
    proof->view = (cubesum_proof){.byte_count = HEADER_BYTES,
                                  .version = PROTOCOL_VERSION,
                                  .field = statement->field->id,
                                  .order = statement->order,
                                  .sum_count = statement->sum_count,
                                  .round_count = ordinary->round_count,
                                  .round_coefficients = ordinary->round_coefficients,
                                  .evaluation_count = ordinary->evaluation_count,
                                  .gkr_count = forest_proof_length(&statement->forest),
                                  .skip = skipping->skip,
                                  .skip_quotient_count = skipping->quotient_count,
                                  .skip_round_count = skipping->round_count,
                                  .skip_round_coefficients = skipping->round_coefficients,
                                  .skip_evaluation_count = skipping->evaluation_count};
    add_sections(proof, statement->field);
    proof->view.bytes = proof->bytes = ARENA_ARRAY(&proof->memory, uint8_t, proof->view.byte_count);
    if (!proof->bytes) {
        cubesum_proof_destroy(&proof->view);
        return NULL;
    }
    memcpy(proof->view.statement_digest, &statement->digest, sizeof(digest));
    memcpy(proof->view.binding, binding, sizeof(digest));
    return proof;
}

/* Of 4 or 8 bytes. */
static uint8_t *put_number(uint8_t *at, uint64_t number, unsigned bytes) {
    uint64_t little = htole64(number);
    if (bytes == sizeof little)
        memcpy(at, &little, sizeof little);
    else
        memcpy(at, &little, sizeof(uint32_t));
    return at + bytes;
}

static uint8_t *put_section(uint8_t *at, const cubesum_field_info *field, unsigned tag,
                            const cubesum_value *values, size_t rows, size_t width) {
    at = put_number(at, tag, TAG_BYTES);
    at = put_number(at, rows, COUNT_BYTES);
    at = put_number(at, width, COUNT_BYTES);
    unsigned degree = field->degree, word_bytes = field->word_bytes;
    for (size_t i = 0; i < rows * width; i++)
        for (unsigned k = 0; k < degree; k++)
            at = put_number(at, values[i].coefficients[k], word_bytes);
    return at;
}

void proof_encode(owned_proof *proof) {
    const cubesum_proof *view = &proof->view;
    const cubesum_field_info *field = cubesum_field_describe(view->field);
    uint8_t *at = mempcpy(proof->bytes, magic, sizeof magic);
    at = put_number(at, view->version, TAG_BYTES);
    at = put_number(at, view->field, TAG_BYTES);
    at = put_number(at, view->order, TAG_BYTES);
    at = mempcpy(at, view->statement_digest, CUBESUM_DIGEST_BYTES);
    at = mempcpy(at, view->binding, CUBESUM_DIGEST_BYTES);
    at = put_section(at, field, SECTION_SUMS, view->sums, view->sum_count, 1);
    at = put_section(at, field, SECTION_ROUNDS, view->rounds, view->round_count, view->round_coefficients);
    at = put_section(at, field, SECTION_EVALUATIONS, view->evaluations, view->evaluation_count, 1);
    if (view->gkr_count > 0) {
        at = put_section(at, field, SECTION_WITNESS, &(cubesum_value){{view->witness}}, 1, 1);
        at = put_section(at, field, SECTION_GKR, view->gkr, view->gkr_count, 1);
    }
    if (view->skip) {
        at = put_section(at, field, SECTION_SKIP, &(cubesum_value){{view->skip}}, 1, 1);
        at = put_section(at, field, SECTION_SKIP_QUOTIENT, view->skip_quotient, view->skip_quotient_count, 1);
        at = put_section(at, field, SECTION_SKIP_ROUNDS, view->skip_rounds, view->skip_round_count,
                         view->skip_round_coefficients);
        put_section(at, field, SECTION_SKIP_EVALUATIONS, view->skip_evaluations, view->skip_evaluation_count,
                    1);
    }
}

typedef struct decoder {
    owned_proof *proof;
    const cubesum_field_info *field;
    size_t offset;
} decoder;

static size_t bytes_left(const decoder *self) { return self->proof->view.byte_count - self->offset; }

/* The caller has checked that the bytes are there. */
static uint64_t take_number(decoder *self, unsigned bytes) {
    uint64_t number = 0;
    for (unsigned i = 0; i < bytes; i++)
        number |= (uint64_t)self->proof->bytes[self->offset++] << 8 * i;
    return number;
}

static void take_digest(decoder *self, uint8_t *bytes) {
    memcpy(bytes, self->proof->bytes + self->offset, CUBESUM_DIGEST_BYTES);
    self->offset += CUBESUM_DIGEST_BYTES;
}

static cubesum_status take_header(decoder *self, cubesum_error *error) {
    cubesum_proof *view = &self->proof->view;
    if (bytes_left(self) < sizeof magic || memcmp(view->bytes, magic, sizeof magic) != 0)
        return REJECTED(error, "this is not a cubesum proof");
    if (bytes_left(self) < HEADER_BYTES)
        return REJECTED(error, "the proof is cut off in its header");
    self->offset = sizeof magic;
    view->version = (unsigned)take_number(self, TAG_BYTES);
    if (view->version != PROTOCOL_VERSION)
        return REJECTED(error, "the proof has format version %u, and this cubesum reads version %d",
                        view->version, PROTOCOL_VERSION);
    view->field = (cubesum_field)take_number(self, TAG_BYTES);
    view->order = (cubesum_order)take_number(self, TAG_BYTES);
    self->field = cubesum_field_describe(view->field);
    if (!self->field || check_order(view->order, NULL) != CUBESUM_OK)
        return REJECTED(error, "the proof's field or order is unknown");
    take_digest(self, view->statement_digest);
    take_digest(self, view->binding);
    return CUBESUM_OK;
}

/* Counts are held to the bytes that are there before anything is allocated. A NULL `width` demands 1. */
static cubesum_status take_section(decoder *self, const cubesum_value **values, size_t *rows, size_t *width,
                                   unsigned tag, cubesum_error *error) {
    const cubesum_field_info *field = self->field;
    size_t start = self->offset;
    if (bytes_left(self) < SECTION_HEADER_BYTES)
        return REJECTED(error, "the proof is cut off before section %u", tag);
    uint64_t found_tag = take_number(self, TAG_BYTES);
    *rows = take_number(self, COUNT_BYTES);
    uint64_t row_values = take_number(self, COUNT_BYTES);
    if (found_tag != tag || row_values == 0 || row_values > (width ? CUBESUM_MAX_ROUND_COEFFICIENTS : 1))
        return REJECTED(error, "byte %zu: this is not the start of section %u", start, tag);
    if (*rows > bytes_left(self) / (row_values * field->degree * field->word_bytes))
        return REJECTED(error, "the proof is cut off in section %u", tag);
    cubesum_value *taken = ARENA_ARRAY(&self->proof->memory, cubesum_value, *rows * row_values);
    if (!taken)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < *rows * row_values; i++) {
        for (unsigned k = 0; k < field->degree; k++) {
            taken[i].coefficients[k] = take_number(self, field->word_bytes);
            if (taken[i].coefficients[k] >= field->modulus)
                return REJECTED(error, "byte %zu: the word is not below p", self->offset - field->word_bytes);
        }
    }
    *values = taken;
    if (width)
        *width = row_values;
    return CUBESUM_OK;
}

static bool is_next_section(decoder self, unsigned tag) {
    return bytes_left(&self) >= TAG_BYTES && take_number(&self, TAG_BYTES) == tag;
}

static cubesum_status take_lone_number(decoder *self, uint64_t *number, unsigned tag, const char *what,
                                       cubesum_error *error) {
    const cubesum_value *value;
    size_t count;
    CUBESUM_TRY(take_section(self, &value, &count, NULL, tag, error));
    if (count != 1 || !value_is_base(value))
        return REJECTED(error, "section %u does not hold one %s", tag, what);
    *number = value->coefficients[0];
    return CUBESUM_OK;
}

static cubesum_status take_lookups(decoder *self, cubesum_error *error) {
    cubesum_proof *view = &self->proof->view;
    CUBESUM_TRY(take_lone_number(self, &view->witness, SECTION_WITNESS, "witness", error));
    CUBESUM_TRY(take_section(self, &view->gkr, &view->gkr_count, NULL, SECTION_GKR, error));
    return view->gkr_count > 0 ? CUBESUM_OK : REJECTED(error, "section %d is empty", SECTION_GKR);
}

static cubesum_status take_skip(decoder *self, cubesum_error *error) {
    cubesum_proof *view = &self->proof->view;
    uint64_t skip;
    CUBESUM_TRY(take_lone_number(self, &skip, SECTION_SKIP, "skip", error));
    if (skip == 0 || skip > CUBESUM_MAX_SKIP)
        return REJECTED(error, "the proof's skip is not from 1 to %d", CUBESUM_MAX_SKIP);
    view->skip = (unsigned)skip;
    CUBESUM_TRY(take_section(self, &view->skip_quotient, &view->skip_quotient_count, NULL,
                             SECTION_SKIP_QUOTIENT, error));
    CUBESUM_TRY(take_section(self, &view->skip_rounds, &view->skip_round_count,
                             &view->skip_round_coefficients, SECTION_SKIP_ROUNDS, error));
    return take_section(self, &view->skip_evaluations, &view->skip_evaluation_count, NULL,
                        SECTION_SKIP_EVALUATIONS, error);
}

static cubesum_status decode(owned_proof *proof, const void *bytes, size_t byte_count, cubesum_error *error) {
    cubesum_proof *view = &proof->view;
    view->bytes = proof->bytes = arena_copy(&proof->memory, bytes, byte_count, 1);
    view->byte_count = byte_count;
    if (!proof->bytes)
        return OUT_OF_MEMORY(error);
    decoder self = {proof, NULL, 0};
    CUBESUM_TRY(take_header(&self, error));
    CUBESUM_TRY(take_section(&self, &view->sums, &view->sum_count, NULL, SECTION_SUMS, error));
    CUBESUM_TRY(take_section(&self, &view->rounds, &view->round_count, &view->round_coefficients,
                             SECTION_ROUNDS, error));
    CUBESUM_TRY(
        take_section(&self, &view->evaluations, &view->evaluation_count, NULL, SECTION_EVALUATIONS, error));
    if (is_next_section(self, SECTION_WITNESS))
        CUBESUM_TRY(take_lookups(&self, error));
    if (is_next_section(self, SECTION_SKIP))
        CUBESUM_TRY(take_skip(&self, error));
    if (bytes_left(&self) > 0)
        return REJECTED(error, "byte %zu: the proof goes on after its last section", self.offset);
    return CUBESUM_OK;
}

cubesum_status cubesum_proof_decode(cubesum_proof **proof, const void *bytes, size_t byte_count,
                                    cubesum_error *error) {
    REQUIRE(proof, error);
    *proof = NULL;
    if (byte_count > 0)
        REQUIRE(bytes, error);
    owned_proof *decoded = calloc(1, sizeof *decoded);
    if (!decoded)
        return OUT_OF_MEMORY(error);
    cubesum_status status = decode(decoded, bytes, byte_count, error);
    if (status == CUBESUM_OK)
        *proof = &decoded->view;
    else
        cubesum_proof_destroy(&decoded->view);
    return status;
}
