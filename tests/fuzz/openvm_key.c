/* Any bytes as OpenVM's key. One that is read is used on a small case, and written as a statement. */
#include "harness.h"
#include "launch/read/openvm_statement.h"

enum { MOST_POW_BITS = 4 };

static void prove(const openvm_case *given) {
    cubesum_sponge_state sponge = {0};
    cubesum_openvm_proof *proof;
    cubesum_error error;
    if (given->key.config.logup_pow_bits <= MOST_POW_BITS &&
        is_accepted(cubesum_openvm_prove(shared_context(), &proof, given->key.key, given->traces,
                                         given->trace_count, &sponge, &error),
                    &error))
        cubesum_openvm_proof_destroy(proof);
}

static void write_statement(const openvm_case *given) {
    statement_file made = {.path = "statement.json"};
    cubesum_error error;
    if (is_accepted(openvm_statement_make(&made.root, given, NULL, &error), &error))
        is_accepted(statement_file_build(&made, &error), &error);
    statement_file_close(&made);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    statement_file files = {0};
    openvm_case given = {0};
    cubesum_error error;
    if (is_accepted(openvm_case_read(&given, &files, write_file("vk.json", bytes, count),
                                     SEED_FOLDER "/openvm/case.json", &error),
                    &error)) {
        prove(&given);
        write_statement(&given);
    }
    openvm_case_close(&given);
    statement_file_close(&files);
    return 0;
}
