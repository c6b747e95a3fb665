/* Any bytes as a proof of the stored statements. Only each one's stored proof may pass, and today's. */
#include "harness.h"
#include "launch/read/proof_file.h"

#include <glob.h>

enum { MOST_STORED = 32 };

static struct {
    statement_file input;
    cubesum_proof *proof, *fresh;
} stored[MOST_STORED];

static glob_t statements, proofs;

static void load_stored(void) {
    cubesum_error error;
    MUST(glob(STORED_FOLDER "/*.json", 0, NULL, &statements) == 0 && statements.gl_pathc <= MOST_STORED);
    MUST(glob(STORED_FOLDER "/*.proof", 0, NULL, &proofs) == 0 && proofs.gl_pathc == statements.gl_pathc);
    for (size_t i = 0; i < statements.gl_pathc; i++) {
        MUST(statement_file_read(&stored[i].input, statements.gl_pathv[i], &error) == CUBESUM_OK);
        MUST(proof_file_read(&stored[i].proof, proofs.gl_pathv[i], &error) == CUBESUM_OK);
        MUST(cubesum_prove(shared_context(), &stored[i].fresh, stored[i].input.statement,
                           &stored[i].input.data, &error) == CUBESUM_OK);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    if (statements.gl_pathc == 0)
        load_stored();
    cubesum_proof *proof;
    cubesum_error error;
    if (!is_accepted(cubesum_proof_decode(&proof, bytes, count, &error), &error))
        return 0;
    for (size_t i = 0; i < statements.gl_pathc; i++) {
        const statement_file *input = &stored[i].input;
        bool is_true = is_same_proof(proof, stored[i].proof) || is_same_proof(proof, stored[i].fresh);
        cubesum_status status =
            cubesum_verify(shared_context(), input->statement, proof, &input->data, &error);
        MUST(status == (is_true ? CUBESUM_OK : CUBESUM_REJECTED));
    }
    cubesum_proof_destroy(proof);
    return 0;
}
