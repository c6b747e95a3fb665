#include "verifier.h"

#include "engine/statement/statement.h"
#include "lookups.h"
#include "sumcheck.h"

static bool has_shape(const cubesum_proof *proof, const sumcheck_shape *part) {
    cubesum_sumcheck given = *proof_messages(proof, part);
    return given.skip == part->skip && given.quotient_count == part->quotient_count &&
           given.polynomial_count == part->polynomial_count && given.round_count == part->round_count &&
           given.round_coefficients == part->round_coefficients &&
           given.evaluation_count == part->evaluation_count;
}

cubesum_status verifier_check_shape(const instance *claimed, const cubesum_proof *proof, bool has_commitment,
                                    cubesum_error *error) {
    const constraint_system *system = claimed->system;
    unsigned skip = proof_skip(proof);
    const proof_layout *layout = proof_layout_in(claimed, proof);
    if (!skip_is_allowed(claimed, skip, false) || !layout->version ||
        (proof->skipping && !has_shape(proof, &layout->sumchecks[SKIPPING])))
        return REJECTED(error, "the proof does not have the skip of the statement");
    if (!skip_is_allowed(claimed, skip, has_commitment))
        return REJECTED(error, "the proof has a skip of %u, which with a commitment the statement must name",
                        skip);
    if (proof->sum_count != system->sum_count || !has_shape(proof, &layout->sumchecks[ORDINARY]))
        return REJECTED(error, "the proof does not have the sums, rounds and evaluations of the statement");
    if (proof->gkr_count != forest_proof_length(&claimed->forest))
        return REJECTED(error, "the proof does not have the GKR of the statement's lookups");
    for (size_t i = 0; i < system->sum_count; i++) {
        const cubesum_value *equals = claimed->sums[i].equals;
        if (equals && memcmp(equals, &proof->sums[i], sizeof *equals) != 0)
            return REJECTED(error, "the proof's sum %zu is not the one that the statement claims", i);
    }
    for (const air_claim *claim = system->claims; claim < system->claims + system->claim_count; claim++)
        if (claim->kind == CLAIM_SUM && claimed->tables[claim->table].height == 0 &&
            memcmp(&proof->sums[claim->sum], &(cubesum_value){0}, sizeof *proof->sums) != 0)
            return REJECTED(error, "the proof's sum %zu is of a table without rows, and is not 0",
                            claim->sum);
    return CUBESUM_OK;
}

cubesum_status verifier_check_claims(const instance *claimed, const cubesum_proof *proof, bool has_commitment,
                                     cubesum_error *error) {
    const constraint_system *system = claimed->system;
    unsigned skip = proof_skip(proof);
    if (!skip_is_allowed(claimed, skip, false))
        skip = layout_skip(skip_layout_to_prove(claimed, false));
    if (proof->version == COMMITTED_VERSION)
        return REJECTED(error, "the proof is a committed one, and no key is given");
    if (proof->field != system->field->id || proof->order != system->order ||
        memcmp(proof->statement_digest, &claimed->digests[skip], sizeof(digest)) != 0)
        return REJECTED(error, "the proof is for another statement");
    return verifier_check_shape(claimed, proof, has_commitment, error);
}

cubesum_status verifier_follow_rounds(channel *from, arena *memory, const instance *claimed,
                                      cubesum_value *challenges, const cubesum_proof *proof,
                                      cubesum_error *error) {
    CUBESUM_TRY(channel_open(from, memory, claimed, proof, error));
    if (claimed->forest.tree_count > 0)
        CUBESUM_TRY(lookups_verify(from, error));
    CUBESUM_TRY(channel_draw_zerochecks(from, error));
    FOR_EACH_SUMCHECK(part, from->layout)
        CUBESUM_TRY(
            sumcheck_verify(from, challenges + verifier_first_challenge(from->layout, part), part, error));
    return CUBESUM_OK;
}

cubesum_status verifier_check_rounds(const instance *claimed, cubesum_value *challenges,
                                     const cubesum_proof *proof, const digest *binding,
                                     cubesum_error *error) {
    if (memcmp(proof->binding, binding, sizeof *binding) != 0)
        return REJECTED(error, "the proof is for other data");
    SCOPED(arena_free) arena memory = {0};
    channel from;
    return verifier_follow_rounds(&from, &memory, claimed, challenges, proof, error);
}

/* Without the tables, nothing holds their rows to any bound. */
static cubesum_status check_counts_need_no_rows(const constraint_system *system, cubesum_error *error) {
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++)
        for (size_t i = 0; i < table->lookups.count; i++)
            if (table->lookups.items[i].needs_rows)
                return INVALID(error,
                               "table \"%s\", lookup %zu: without the tables, nothing keeps its count from "
                               "wrapping; where your constraints do, give it free_count",
                               table->name, i);
    return CUBESUM_OK;
}

cubesum_status cubesum_verify_rounds(const cubesum_statement *statement, cubesum_value *challenges,
                                     const cubesum_proof *proof, const void *commitment,
                                     size_t commitment_bytes, cubesum_error *error) {
    digest binding;
    REQUIRE(challenges, error);
    REQUIRE(proof, error);
    CUBESUM_TRY(statement_check_sound(statement, error));
    if (statement->system.has_witness)
        return INVALID(error, "the statement has witness columns, so its proofs are checked against its key");
    CUBESUM_TRY(check_counts_need_no_rows(&statement->system, error));
    CUBESUM_TRY(digest_commitment(&binding, commitment, commitment_bytes, error));
    CUBESUM_TRY(verifier_check_claims(&statement->instance, proof, true, error));
    return verifier_check_rounds(&statement->instance, challenges, proof, &binding, error);
}
