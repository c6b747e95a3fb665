/* Reading a proof's bytes, which anyone may have written. */
#include "engine/base/arguments.h"
#include "format.h"

#include <stdlib.h>

/* No statement needs more, so a huge file costs no more memory than the largest proof. */
static const size_t most_rows[] = {[SECTION_SUMS] = MAX_SUMS,
                                   [SECTION_ROUNDS] = CUBESUM_MAX_VARIABLES,
                                   [SECTION_EVALUATIONS] = (size_t)2 * CUBESUM_MAX_STATEMENT_COLUMNS,
                                   [SECTION_NONCE] = 1,
                                   [SECTION_GKR] = MOST_GKR_VALUES(MAX_TABLES),
                                   [SECTION_SKIP] = 1,
                                   [SECTION_SKIP_MESSAGE] = MOST_SKIP_VALUES,
                                   [SECTION_SKIP_ROUNDS] = CUBESUM_MAX_VARIABLES,
                                   [SECTION_SKIP_EVALUATIONS] = (size_t)2 * CUBESUM_MAX_STATEMENT_COLUMNS,
                                   [SECTION_PUBLICS] = MAX_PUBLICS,
                                   [SECTION_HEIGHTS] = MAX_TABLES,
                                   [SECTION_OPENINGS] = (size_t)1 << 30};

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
        number |= (uint64_t)self->proof->view.bytes[self->offset++] << 8 * i;
    return number;
}

static void take_digest(decoder *self, uint8_t *bytes) {
    memcpy(bytes, self->proof->view.bytes + self->offset, CUBESUM_DIGEST_BYTES);
    self->offset += CUBESUM_DIGEST_BYTES;
}

static cubesum_status take_header(decoder *self, cubesum_error *error) {
    cubesum_proof *view = &self->proof->view;
    if (bytes_left(self) < sizeof PROOF_MAGIC || memcmp(view->bytes, PROOF_MAGIC, sizeof PROOF_MAGIC) != 0)
        return REJECTED(error, "this is not a cubesum proof");
    if (bytes_left(self) < HEADER_BYTES)
        return REJECTED(error, "the proof is cut off in its header");
    self->offset = sizeof PROOF_MAGIC;
    view->version = (unsigned)take_number(self, TAG_BYTES);
    if (view->version < FIRST_VERSION || view->version > COMMITTED_VERSION)
        return REJECTED(error, "the proof has format version %u, and this cubesum reads versions %d to %d",
                        view->version, FIRST_VERSION, COMMITTED_VERSION);
    view->field = (cubesum_field)take_number(self, TAG_BYTES);
    view->order = (cubesum_order)take_number(self, TAG_BYTES);
    self->field = cubesum_field_describe(view->field);
    if (!self->field || argument_order(view->order, NULL) != CUBESUM_OK)
        return REJECTED(error, "the proof's field or order is unknown");
    take_digest(self, view->statement_digest);
    take_digest(self, view->binding);
    return CUBESUM_OK;
}

/* A section's header. Its counts are held to the bytes that are there, before anything is allocated. */
static cubesum_status take_sizes(decoder *self, size_t *rows, size_t *width, section_tag tag,
                                 size_t least_width, size_t most_width, size_t item_bytes,
                                 cubesum_error *error) {
    size_t start = self->offset;
    if (bytes_left(self) < SECTION_HEADER_BYTES)
        return REJECTED(error, "the proof is cut off before section %u", tag);
    uint64_t found_tag = take_number(self, TAG_BYTES);
    *rows = take_number(self, COUNT_BYTES);
    *width = take_number(self, COUNT_BYTES);
    if (found_tag != tag || *width < least_width || *width > most_width)
        return REJECTED(error, "byte %zu: this is not the start of section %u", start, tag);
    if (*rows > bytes_left(self) / (*width * item_bytes))
        return REJECTED(error, "the proof is cut off in section %u", tag);
    if (*rows > most_rows[tag])
        return REJECTED(error, "section %u has %zu rows, and no statement needs over %zu", tag, *rows,
                        most_rows[tag]);
    return CUBESUM_OK;
}

/* A NULL `width` demands 1. */
static cubesum_status take_section(decoder *self, const cubesum_value **values, size_t *rows, size_t *width,
                                   section_tag tag, cubesum_error *error) {
    const cubesum_field_info *field = self->field;
    size_t row_values;
    CUBESUM_TRY(take_sizes(self, rows, &row_values, tag, 1, width ? CUBESUM_MAX_ROUND_COEFFICIENTS : 1,
                           (size_t)field->degree * field->word_bytes, error));
    cubesum_value *taken;
    ARENA_TRY(taken, &self->proof->memory, *rows * row_values, error);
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

static bool is_next_section(decoder self, section_tag tag) {
    return bytes_left(&self) >= TAG_BYTES && take_number(&self, TAG_BYTES) == tag;
}

static cubesum_status take_lone_number(decoder *self, uint64_t *number, section_tag tag, const char *what,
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
    CUBESUM_TRY(take_lone_number(self, &view->witness, SECTION_NONCE, "witness", error));
    CUBESUM_TRY(take_section(self, &view->gkr, &view->gkr_count, NULL, SECTION_GKR, error));
    return view->gkr_count > 0 ? CUBESUM_OK : REJECTED(error, "section %d is empty", SECTION_GKR);
}

/* The evaluations' tag follows that of the rounds. */
static cubesum_status take_rounds(decoder *self, cubesum_sumcheck *part, section_tag tag,
                                  cubesum_error *error) {
    CUBESUM_TRY(take_section(self, &part->rounds, &part->round_count, &part->round_coefficients, tag, error));
    return take_section(self, &part->evaluations, &part->evaluation_count, NULL, tag + 1, error);
}

static cubesum_status take_skip(decoder *self, cubesum_error *error) {
    cubesum_sumcheck *part = &self->proof->skipping;
    uint64_t skip;
    CUBESUM_TRY(take_lone_number(self, &skip, SECTION_SKIP, "skip", error));
    if (skip == 0 || skip > CUBESUM_MAX_SKIP)
        return REJECTED(error, "the proof's skip is not from 1 to %d", CUBESUM_MAX_SKIP);
    part->skip = (unsigned)skip;
    self->proof->view.skipping = part;
    const cubesum_proof *view = &self->proof->view;
    bool is_joint = view->version == COMMITTED_VERSION ? view->sum_count + view->gkr_count > 0
                                                       : view->version == JOINT_SKIP_VERSION;
    size_t *count = is_joint ? &part->polynomial_count : &part->quotient_count;
    CUBESUM_TRY(take_section(self, &part->quotient, count, NULL, SECTION_SKIP_MESSAGE, error));
    part->polynomial = part->quotient;
    return take_rounds(self, part, SECTION_SKIP_ROUNDS, error);
}

static cubesum_status take_committed(decoder *self, cubesum_error *error) {
    cubesum_proof *view = &self->proof->view;
    uint64_t *heights;
    size_t width;
    CUBESUM_TRY(take_section(self, &view->publics, &view->public_count, NULL, SECTION_PUBLICS, error));
    CUBESUM_TRY(
        take_sizes(self, &view->table_count, &width, SECTION_HEIGHTS, COUNT_BYTES, COUNT_BYTES, 1, error));
    ARENA_TRY(heights, &self->proof->memory, view->table_count, error);
    for (size_t i = 0; i < view->table_count; i++)
        heights[i] = take_number(self, COUNT_BYTES);
    view->heights = heights;
    CUBESUM_TRY(take_sizes(self, &view->opening_bytes, &width, SECTION_OPENINGS, 1, 1, 1, error));
    self->offset += view->opening_bytes;
    return CUBESUM_OK;
}

/* The bytes are copied last, once they are known to be a proof. */
static cubesum_status decode(owned_proof *proof, const void *bytes, size_t byte_count, cubesum_error *error) {
    cubesum_proof *view = &proof->view;
    *view = (cubesum_proof){.bytes = bytes, .byte_count = byte_count, .sumcheck = &proof->sumcheck};
    decoder self = {proof, NULL, 0};
    CUBESUM_TRY(take_header(&self, error));
    CUBESUM_TRY(take_section(&self, &view->sums, &view->sum_count, NULL, SECTION_SUMS, error));
    CUBESUM_TRY(take_rounds(&self, &proof->sumcheck, SECTION_ROUNDS, error));
    if (is_next_section(self, SECTION_NONCE))
        CUBESUM_TRY(take_lookups(&self, error));
    if (view->version == JOINT_SKIP_VERSION || is_next_section(self, SECTION_SKIP))
        CUBESUM_TRY(take_skip(&self, error));
    if (view->version == COMMITTED_VERSION)
        CUBESUM_TRY(take_committed(&self, error));
    if (bytes_left(&self) > 0)
        return REJECTED(error, "byte %zu: the proof goes on after its last section", self.offset);
    view->bytes = proof->bytes = arena_copy(&proof->memory, bytes, byte_count, 1);
    if (proof->bytes && view->version == COMMITTED_VERSION)
        view->openings = proof->bytes + byte_count - view->opening_bytes;
    return proof->bytes ? CUBESUM_OK : OUT_OF_MEMORY(error);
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
