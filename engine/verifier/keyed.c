#include "keyed.h"

#include "engine/statement/key.h"
#include "engine/statement/soundness.h"
#include "opening.h"
#include "verifier.h"

#include <inttypes.h>
#include <stdlib.h>

static void take_evaluations(opening_claims *claims, table_claim *claim, const air_table *air,
                             bool of_witness, const sumcheck_table *table, const cubesum_value *values) {
    const field_ops *field = claims->layout->field;
    uint32_t columns = claims->layout->tables[table->number].column_count;
    element *own = claims->evaluations + claims->evaluation_count;
    for (uint32_t index = 0, place = 0; index < air->column_count; index++) {
        uint32_t next = table->next_places[index];
        if (air->is_witness[index] != of_witness)
            continue;
        if (values)
            own[place] = field->from_value(&values[table->first_evaluation + index]);
        if (values && next)
            own[columns + claim->next_count] = field->from_value(&values[table->first_evaluation + next]);
        if (next)
            claim->next_columns[claim->next_count++] = place;
        place++;
    }
    claims->evaluation_count += columns + claim->next_count;
}

cubesum_status keyed_claims(opening_claims *claims, arena *memory, const instance *claimed,
                            const lane_layout *commitments, unsigned kind, const proof_layout *layout,
                            const channel *after_rounds, cubesum_error *error) {
    const constraint_system *system = claimed->system;
    const sumcheck_shape *part = layout_first_sumcheck(layout);
    element *skip_weights;
    CUBESUM_TRY(opening_claims_start(claims, memory, &commitments[kind], error));
    ARENA_TRY(skip_weights, memory, MAX_SKIP_POINTS, error);
    if (after_rounds && part->skip)
        subgroup_weights(system->field, skip_weights, part->skip, after_rounds->challenges[0]);
    for (const sumcheck_table *table = part->tables; table < part->tables + part->table_count; table++) {
        const air_table *air = &system->tables[table->number];
        table_claim *claim = &claims->tables[table->number];
        claim->is_made = claims->layout->tables[table->number].width > 0;
        claim->next = air->next;
        claim->point =
            row_point_start(system->field, system->order, table->variables, part->skip, skip_weights);
        for (unsigned round = part->skip; after_rounds && round < table->variables; round++)
            claim->point.coordinates[bit_of_round(system->order, table->variables, round)] =
                after_rounds->challenges[round];
        take_evaluations(claims, claim, air, kind == WITNESS, table,
                         after_rounds ? proof_messages(after_rounds->proof, part)->evaluations : NULL);
    }
    return CUBESUM_OK;
}

cubesum_status keyed_verify(const keyed_instance *keyed, const cubesum_proof *proof, cubesum_error *error) {
    const constraint_system *system = keyed->instance->system;
    digest roots[COMMITMENTS] = {[FIXED] = keyed->fixed.root};
    if (keyed->commitments[WITNESS].lanes > 0)
        memcpy(&roots[WITNESS], proof->binding, sizeof(digest));
    if (memcmp(&roots[WITNESS], proof->binding, sizeof(digest)) != 0 ||
        !digest_is_valid(system->field, system->hash, proof->binding))
        return REJECTED(error, "the witness's root is malformed");
    CUBESUM_TRY(verifier_check_shape(keyed->instance, proof, false, error));

    SCOPED(arena_free) arena memory = {0};
    channel from;
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    CUBESUM_TRY(verifier_follow_rounds(&from, &memory, keyed->instance, challenges, proof, error));
    opening_bytes stream = {proof->openings, .length = proof->opening_bytes};
    for (unsigned kind = 0; kind < COMMITMENTS; kind++) {
        opening_claims claims;
        CUBESUM_TRY(keyed_claims(&claims, &memory, keyed->instance, keyed->commitments, kind, from.layout,
                                 &from, error));
        if (claims.evaluation_count > 0)
            TRY_AT(opening_verify(&claims, &roots[kind], &stream, &from.transcript, error), error,
                   "the %s columns", kind == WITNESS ? "witness" : "fixed");
    }
    return opening_check_end(&stream, error);
}

static int by_name(const void *name, const void *entry) { return strcmp(name, *(const char *const *)entry); }

static cubesum_status read_publics(instance *claimed, arena *memory, const cubesum_key *key,
                                   const char *const *names, const cubesum_value *values, size_t count,
                                   cubesum_error *error) {
    bool *is_given = ARENA_ARRAY(memory, bool, key->public_count);
    ARENA_TRY(claimed->publics, memory, key->public_count, error);
    CUBESUM_TRY(argument_values(claimed->system->field, NULL, values, count, "values", error));
    for (size_t i = 0; i < count; i++) {
        REQUIRE(names && names[i], error);
        const char *const *found =
            bsearch(names[i], key->public_names, key->public_count, sizeof *found, by_name);
        if (!found || is_given[found - key->public_names])
            return INVALID(error, found ? "the public \"%s\" is given twice" : "the key has no public \"%s\"",
                           names[i]);
        is_given[found - key->public_names] = true;
        claimed->publics[found - key->public_names] = values[i];
    }
    for (size_t i = 0; i < key->public_count; i++)
        if (!is_given[i])
            return INVALID(error, "the public \"%s\" has no value", key->public_names[i]);
    return CUBESUM_OK;
}

static cubesum_status check_header(const instance *claimed, const cubesum_key *key,
                                   const cubesum_proof *proof, cubesum_error *error) {
    if (proof->version != COMMITTED_VERSION)
        return REJECTED(error, "the proof is not committed, so only its statement and tables can check it");
    if (proof->field != key->field || proof->order != key->order ||
        memcmp(proof->statement_digest, key->digest, sizeof key->digest) != 0)
        return REJECTED(error, "the proof is for another key: another statement, or other fixed columns");
    if (proof->table_count != key->table_count || proof->public_count != key->public_count)
        return REJECTED(error, "the proof does not have the tables and publics of the key");
    for (size_t i = 0; i < key->public_count; i++)
        if (memcmp(&proof->publics[i], &claimed->publics[i], sizeof *proof->publics) != 0)
            return REJECTED(error, "the proof is for another value of the public \"%s\"",
                            key->public_names[i]);
    for (size_t i = 0; i < key->table_count; i++)
        if (proof->heights[i] < key->min_rows[i] || proof->heights[i] > key->max_rows[i])
            return REJECTED(error,
                            "table \"%s\" has %" PRIu64 " rows in the proof, and the key allows %" PRIu64
                            " to %" PRIu64,
                            key->table_names[i], proof->heights[i], key->min_rows[i], key->max_rows[i]);
    return CUBESUM_OK;
}

static cubesum_status take_heights(keyed_instance *keyed, instance *claimed, arena *memory,
                                   const cubesum_proof *proof, cubesum_error *error) {
    ARENA_TRY(claimed->tables, memory, claimed->system->table_count, error);
    for (size_t i = 0; i < claimed->system->table_count; i++)
        claimed->tables[i].height = i < proof->table_count ? proof->heights[i] : 1;
    CUBESUM_TRY(derive_instance(claimed, memory, error));
    CUBESUM_TRY(count_bounds_check(claimed, keyed->fixed.totals, error));
    return committed_lay_out(keyed->commitments, memory, claimed, error);
}

cubesum_status cubesum_key_verify(const cubesum_key *key, double *bits, const cubesum_proof *proof,
                                  const char *const *names, const cubesum_value *values, size_t public_count,
                                  cubesum_error *error) {
    REQUIRE(key, error);
    REQUIRE(proof, error);
    const owned_key *owned = (const owned_key *)key;
    SCOPED(arena_free) arena memory = {0};
    instance claimed = {&owned->statement->system, .sums = owned->statement->instance.sums};
    keyed_instance keyed = {&claimed, .fixed = owned->fixed};
    CUBESUM_TRY(read_publics(&claimed, &memory, key, names, values, public_count, error));
    CUBESUM_TRY(check_header(&claimed, key, proof, error));

    cubesum_status status = take_heights(&keyed, &claimed, &memory, proof, error);
    if (status == CUBESUM_INVALID)
        error_prefix(status = CUBESUM_REJECTED, error, "at the proof's heights");
    CUBESUM_TRY(status);
    CUBESUM_TRY(soundness_check(&claimed, keyed.commitments, owned->statement->min_bits, error));
    CUBESUM_TRY(keyed_verify(&keyed, proof, error));
    if (bits)
        *bits = soundness_bits(&claimed, keyed.commitments);
    return CUBESUM_OK;
}
