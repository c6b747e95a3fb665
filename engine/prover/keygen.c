#include "keygen.h"

#include "engine/base/fingerprint.h"
#include "phases.h"
#include "residence.h"

/* The key is decoded from its bytes, as any verifier's is. */
static cubesum_status make_key(cubesum_context *context, cubesum_key **key,
                               const cubesum_statement *statement, const cubesum_data *data, uint64_t purpose,
                               cubesum_error *error) {
    SCOPED(proof_plan_close) proof_plan plan = {0};
    SCOPED(arena_free) arena memory = {0};
    proof_inputs inputs;
    CUBESUM_TRY(inputs_read_for(&inputs, INPUTS_FOR_KEY,
                                &(planner){&memory, .machine = context_machine(context)}, statement, data,
                                error));
    CUBESUM_TRY(residence_load(context, &plan, (proof_job){&inputs, phases_of_key}, purpose, error));
    proof_state state = {context, .inputs = &plan.inputs};
    cubesum_status status = proof_plan_run(&plan, &state, STAGE_PROVE, error);
    if (status == CUBESUM_OK)
        status = cubesum_key_decode(key, state.key.bytes, state.key.count, error);
    arena_free(&state.memory);
    return status == CUBESUM_OK ? cubesum_key_set_min_bits(*key, statement->min_bits, error) : status;
}

cubesum_status cubesum_key_create(cubesum_context *context, cubesum_key **key,
                                  const cubesum_statement *statement, const cubesum_data *data,
                                  cubesum_error *error) {
    REQUIRE(key, error);
    *key = NULL;
    REQUIRE(context, error);
    cubesum_error cause = {0};
    cubesum_status status =
        context_conclude(context, make_key(context, key, statement, data, 'K', &cause), &cause, error);
    if (status != CUBESUM_OK) {
        cubesum_key_destroy(*key);
        *key = NULL;
    }
    return status;
}

static cubesum_status verify_with(const cubesum_key *key, const cubesum_statement *statement,
                                  const cubesum_proof *proof, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    const char **names;
    ARENA_TRY(names, &memory, key->public_count, error);
    for (size_t i = 0; i < key->public_count; i++)
        names[i] = system_public_name(&statement->system, i);
    return cubesum_key_verify(key, NULL, proof, names, statement->instance.publics, key->public_count, error);
}

cubesum_status keygen_verify(cubesum_context *context, const cubesum_statement *statement,
                             const cubesum_proof *proof, const cubesum_data *data, cubesum_error *error) {
    cubesum_error cause = {0};
    cubesum_key *key = NULL;
    cubesum_status status = make_key(context, &key, statement, data,
                                     fingerprint_bytes('V', proof->bytes, proof->byte_count), &cause);
    if (status == CUBESUM_OK)
        status = verify_with(key, statement, proof, &cause);
    cubesum_key_destroy(key);
    return context_conclude(context, status, &cause, error);
}
