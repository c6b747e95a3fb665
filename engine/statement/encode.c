/* Making a proof's buffers, and writing its bytes. */
#include "format.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

void cubesum_proof_destroy(cubesum_proof *proof) {
    if (proof)
        arena_free(&((owned_proof *)proof)->memory);
    free(proof);
}

/* Space for a section's values. Its bytes are added to the proof's. */
static cubesum_value *add_section(owned_proof *proof, const field_ops *field, size_t values) {
    proof->view.byte_count += SECTION_HEADER_BYTES + values * field_value_bytes(field, true);
    return ARENA_ARRAY(&proof->memory, cubesum_value, values);
}

static const cubesum_sumcheck *add_sumcheck(owned_proof *proof, cubesum_sumcheck *added,
                                            const field_ops *field, const sumcheck_shape *part) {
    *added = (cubesum_sumcheck){.skip = part->skip,
                                .quotient_count = part->quotient_count,
                                .round_count = part->round_count,
                                .round_coefficients = part->round_coefficients,
                                .evaluation_count = part->evaluation_count,
                                .polynomial_count = part->polynomial_count};
    if (part->skip) {
        add_section(proof, field, 1);
        added->quotient = added->polynomial =
            add_section(proof, field, added->quotient_count + added->polynomial_count);
    }
    added->rounds = add_section(proof, field, added->round_count * added->round_coefficients);
    added->evaluations = add_section(proof, field, added->evaluation_count);
    return added;
}

static void add_sections(owned_proof *proof, const field_ops *field, const proof_layout *layout) {
    cubesum_proof *view = &proof->view;
    view->sums = proof->sums = add_section(proof, field, view->sum_count);
    view->sumcheck = add_sumcheck(proof, &proof->sumcheck, field, &layout->sumchecks[ORDINARY]);
    if (view->gkr_count > 0) {
        add_section(proof, field, 1);
        view->gkr = proof->gkr = add_section(proof, field, view->gkr_count);
    }
    if (layout_skip(layout))
        view->skipping = add_sumcheck(proof, &proof->skipping, field, &layout->sumchecks[SKIPPING]);
}

static void add_instance(owned_proof *proof, const instance *claimed) {
    const constraint_system *system = claimed->system;
    cubesum_proof *view = &proof->view;
    cubesum_value *publics = add_section(proof, system->field, view->public_count = system->public_count);
    uint64_t *heights =
        ARENA_ARRAY(&proof->memory, uint64_t, view->table_count = system_named_tables(system));
    for (size_t i = 0; heights && i < system->public_count; i++)
        publics[i] = claimed->publics[system->sorted_publics[i]];
    for (size_t i = 0; heights && i < view->table_count; i++)
        heights[i] = claimed->tables[i].height;
    view->publics = publics;
    view->heights = heights;
    view->byte_count += (size_t)2 * SECTION_HEADER_BYTES + view->table_count * sizeof *heights;
}

/* Only a committed proof has space for openings. */
static owned_proof *allocate(const instance *claimed, const proof_layout *layout,
                             const digest *statement_digest, const digest *binding, size_t opening_space) {
    owned_proof *proof = calloc(1, sizeof *proof);
    if (!proof)
        return NULL;
    proof->view = (cubesum_proof){.byte_count = HEADER_BYTES,
                                  .version = opening_space ? COMMITTED_VERSION : layout->version,
                                  .field = claimed->system->field->id,
                                  .order = claimed->system->order,
                                  .sum_count = claimed->system->sum_count,
                                  .gkr_count = forest_proof_length(&claimed->forest)};
    add_sections(proof, claimed->system->field, layout);
    if (opening_space)
        add_instance(proof, claimed);
    proof->view.bytes = proof->bytes =
        arena_take_unset(&proof->memory, proof->view.byte_count + opening_space, 1);
    if (!proof->bytes) {
        cubesum_proof_destroy(&proof->view);
        return NULL;
    }
    proof->view.openings = proof->openings = opening_space ? proof->bytes + proof->view.byte_count : NULL;
    proof->opening_space = opening_space;
    memcpy(proof->view.statement_digest, statement_digest, sizeof(digest));
    memcpy(proof->view.binding, binding, sizeof(digest));
    return proof;
}

owned_proof *proof_allocate(const instance *claimed, const proof_layout *layout, const digest *binding) {
    return allocate(claimed, layout, &claimed->digests[layout_skip(layout)], binding, 0);
}

owned_proof *proof_allocate_committed(const keyed_instance *keyed, const proof_layout *layout,
                                      const digest *witness_root) {
    size_t space = 0;
    for (const lane_layout *each = keyed->commitments; each < keyed->commitments + COMMITMENTS; each++)
        space += whir_most_bytes(each->field, each->lanes);
    return allocate(keyed->instance, layout, &keyed->key_digest, witness_root, space);
}

/* Padding at most doubles a table, but for a short one's. */
size_t proof_most_committed_bytes(const constraint_system *system) {
    const field_ops *field = system->field;
    size_t values = system->sum_count + system->public_count + MOST_GKR_VALUES(system->table_count) +
                    MOST_SKIP_VALUES + (size_t)CUBESUM_MAX_VARIABLES * CUBESUM_MAX_ROUND_COEFFICIENTS;
    double cells[COMMITMENTS] = {0};
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++) {
        values += (size_t)2 * table->column_count + 1;
        for (uint32_t i = 0; i < table->column_count; i++)
            cells[table->is_witness[i]] += (double)(2 * table->max_rows + RUN_ROWS) *
                                           (table->types[i] == CUBESUM_EXT ? field->info.degree : 1);
    }
    size_t bytes = HEADER_BYTES + (size_t)SECTION_OPENINGS * SECTION_HEADER_BYTES +
                   values * field_value_bytes(field, true);
    for (unsigned kind = 0; kind < COMMITMENTS; kind++)
        bytes += whir_most_bytes(field, lanes_most(field, system->slabs, cells[kind]));
    return bytes;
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

static uint8_t *put_section_header(uint8_t *at, section_tag tag, size_t rows, size_t width) {
    return put_number(put_number(put_number(at, tag, TAG_BYTES), rows, COUNT_BYTES), width, COUNT_BYTES);
}

static uint8_t *put_section(uint8_t *at, const cubesum_field_info *field, section_tag tag,
                            const cubesum_value *values, size_t rows, size_t width) {
    at = put_section_header(at, tag, rows, width);
    unsigned degree = field->degree, word_bytes = field->word_bytes;
    for (size_t i = 0; i < rows * width; i++)
        for (unsigned k = 0; k < degree; k++)
            at = put_number(at, values[i].coefficients[k], word_bytes);
    return at;
}

/* The evaluations' tag follows that of the rounds. */
static uint8_t *put_rounds(uint8_t *at, const cubesum_field_info *field, section_tag tag,
                           const cubesum_sumcheck *part) {
    at = put_section(at, field, tag, part->rounds, part->round_count, part->round_coefficients);
    return put_section(at, field, tag + 1, part->evaluations, part->evaluation_count, 1);
}

/* The openings lie in their place already. */
static void put_committed(uint8_t *at, const cubesum_field_info *field, cubesum_proof *view) {
    at = put_section(at, field, SECTION_PUBLICS, view->publics, view->public_count, 1);
    at = put_section_header(at, SECTION_HEIGHTS, view->table_count, COUNT_BYTES);
    for (size_t i = 0; i < view->table_count; i++)
        at = put_number(at, view->heights[i], COUNT_BYTES);
    at = put_section_header(at, SECTION_OPENINGS, view->opening_bytes, 1);
    view->byte_count = (size_t)(at - view->bytes) + view->opening_bytes;
}

void proof_encode(owned_proof *proof) {
    const cubesum_proof *view = &proof->view;
    const cubesum_field_info *field = cubesum_field_describe(view->field);
    uint8_t *at = mempcpy(proof->bytes, PROOF_MAGIC, sizeof PROOF_MAGIC);
    at = put_number(at, view->version, TAG_BYTES);
    at = put_number(at, view->field, TAG_BYTES);
    at = put_number(at, view->order, TAG_BYTES);
    at = mempcpy(at, view->statement_digest, CUBESUM_DIGEST_BYTES);
    at = mempcpy(at, view->binding, CUBESUM_DIGEST_BYTES);
    at = put_section(at, field, SECTION_SUMS, view->sums, view->sum_count, 1);
    at = put_rounds(at, field, SECTION_ROUNDS, view->sumcheck);
    if (view->gkr_count > 0) {
        at = put_section(at, field, SECTION_NONCE, &(cubesum_value){{view->witness}}, 1, 1);
        at = put_section(at, field, SECTION_GKR, view->gkr, view->gkr_count, 1);
    }
    const cubesum_sumcheck *skipping = view->skipping;
    if (skipping) {
        at = put_section(at, field, SECTION_SKIP, &(cubesum_value){{skipping->skip}}, 1, 1);
        size_t count;
        const cubesum_value *message = proof_skip_message(skipping, &count);
        at = put_section(at, field, SECTION_SKIP_MESSAGE, message, count, 1);
        at = put_rounds(at, field, SECTION_SKIP_ROUNDS, skipping);
    }
    if (view->version == COMMITTED_VERSION)
        put_committed(at, field, &proof->view);
}
