/* The verifier is a library that needs no GPU, MPI or OpenMP. This file is built twice. With PROVES and the
 * whole library, it writes a key, a proof for that, and one for a commitment of its own. With cubesum_verify
 * alone, it reads those, accepts both proofs, and rejects them for another public. */
#include "tests/support/weighted.h"

#include <stdio.h>

enum { HEIGHT = 100, PROOFS = 2 };

typedef struct objects {
    cubesum_statement *statements[2];
    cubesum_key *key;
    cubesum_proof *proofs[PROOFS];
} objects;

static const cubesum_value weights[] = {{{3}}, {{4}}};

#ifdef PROVES
static void write_bytes(const uint8_t *bytes, size_t count) {
    fwrite(&count, sizeof count, 1, stdout);
    fwrite(bytes, 1, count, stdout);
}

static cubesum_status prove(cubesum_context *context, objects *all, cubesum_error *error) {
    cubesum_data keyed = {sizeof keyed, &weighted_source, .source_count = 1};
    CUBESUM_TRY(cubesum_key_create(context, &all->key, all->statements[1], &keyed, error));
    write_bytes(all->key->bytes, all->key->byte_count);
    keyed.key = all->key;
    for (unsigned i = 0; i < PROOFS; i++) {
        CUBESUM_TRY(
            cubesum_prove(context, &all->proofs[i], all->statements[0], i ? &weighted_data : &keyed, error));
        write_bytes(all->proofs[i]->bytes, all->proofs[i]->byte_count);
    }
    return CUBESUM_OK;
}

static cubesum_status run(objects *all, cubesum_error *error) {
    cubesum_context *context;
    cubesum_context_options options = {.size = sizeof options, .backend = CUBESUM_BACKEND_CPU};
    CUBESUM_TRY(cubesum_context_create(&context, &options, error));
    cubesum_status status = prove(context, all, error);
    cubesum_context_destroy(context);
    return status;
}
#else
static char bytes[1 << 16];

static size_t read_bytes(void) {
    size_t count = 0;
    return fread(&count, sizeof count, 1, stdin) && count <= sizeof bytes ? fread(bytes, 1, count, stdin) : 0;
}

static cubesum_status verify(const objects *all, unsigned proof, unsigned weight, cubesum_error *error) {
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    if (proof == 0)
        return cubesum_key_verify(all->key, NULL, all->proofs[0], (const char *[]){"weight"},
                                  &weights[weight], 1, error);
    return cubesum_verify_rounds(all->statements[weight], challenges, all->proofs[1],
                                 weighted_data.commitment, weighted_data.commitment_bytes, error);
}

static cubesum_status run(objects *all, cubesum_error *error) {
    CUBESUM_TRY(cubesum_key_decode(&all->key, bytes, read_bytes(), error));
    for (unsigned i = 0; i < PROOFS; i++) {
        CUBESUM_TRY(cubesum_proof_decode(&all->proofs[i], bytes, read_bytes(), error));
        CUBESUM_TRY(verify(all, i, 0, error));
        if (verify(all, i, 1, NULL) != CUBESUM_REJECTED)
            return CUBESUM_FAIL(error, CUBESUM_FAILED, "proof %u passes for another public", i);
    }
    return CUBESUM_OK;
}
#endif

int main(void) {
    objects all = {0};
    cubesum_error error;
    cubesum_status status = CUBESUM_OK;
    for (unsigned i = 0; status == CUBESUM_OK && i < 2; i++)
        status = weighted_statement(&all.statements[i], HEIGHT, weights[i], &error);
    if (status == CUBESUM_OK)
        status = run(&all, &error);
    if (status != CUBESUM_OK)
        fprintf(stderr, "%s\n", error.message);
    for (unsigned i = 0; i < 2; i++) {
        cubesum_proof_destroy(all.proofs[i]);
        cubesum_statement_destroy(all.statements[i]);
    }
    cubesum_key_destroy(all.key);
    return status != CUBESUM_OK;
}
