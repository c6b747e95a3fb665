#include "claims.h"
#include "commands.h"
#include "launch/output.h"
#include "launch/read/compare.h"
#include "launch/read/proof_file.h"

static void print_claim_counts(size_t sums, size_t constraints, size_t lookups) {
    const size_t counts[] = {sums, constraints, lookups};
    static const char *const names[] = {"sum", "constraint", "lookup"}, *const endings[] = {"\n", " and ",
                                                                                            ", "};
    unsigned left = (sums > 0) + (constraints > 0) + (lookups > 0);
    for (size_t i = 0; left > 0; i++)
        if (counts[i] > 0)
            printf("%zu %s%s%s", counts[i], names[i], counts[i] == 1 ? "" : "s", endings[--left]);
}

static cubesum_status verify(job *self, statement_file *input, cubesum_proof **proof, cubesum_error *error) {
    const char *proof_path = self->options.operands[1];
    CUBESUM_TRY(job_watch_memory(self, error));
    CUBESUM_TRY(statement_file_read(input, self->options.operands[0], error));
    double bits;
    CUBESUM_TRY(settle_soundness(&bits, input, &self->options, error));
    CUBESUM_TRY(read_proof(proof, proof_path, error));
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(statement_file_compare(input, self->context, error));
    cubesum_status status = cubesum_verify(self->context, input->statement, *proof, &input->data, error);
    status = statement_file_confirm(input, self->context, status, error);
    if (status == CUBESUM_REJECTED)
        return at_place(AT_KEY(AT_FILE(proof_path), "rejected"), status, error);
    if (status != CUBESUM_OK || self->rank != 0)
        return blame_statement(input, status, error);
    const cubesum_context_info *ran_on = cubesum_context_describe(self->context);
    if (self->options.json)
        return print_json(json_pack("{sbsfsssssi}", "verified", true, "soundness_bits", bits, "backend",
                                    backend_name(ran_on->backend), "comm", ran_on->comm, "ranks",
                                    ran_on->ranks),
                          error);
    print_claims(input, *proof, bits);
    printf("verified %s: ", as_printable(proof_path).text);
    print_claim_counts((*proof)->sum_count, input->constraint_count, input->lookup_count);
    return CUBESUM_OK;
}

cubesum_status run_verify(job *self, cubesum_error *error) {
    statement_file input = {0};
    cubesum_proof *proof = NULL;
    cubesum_status status = verify(self, &input, &proof, error);
    cubesum_proof_destroy(proof);
    statement_file_close(&input);
    return status;
}
