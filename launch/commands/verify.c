#include "commands.h"
#include "launch/output.h"
#include "launch/read/proof_file.h"
#include "launch/read/statement_file.h"

static cubesum_status verify(job *self, statement_file *input, cubesum_proof **proof, cubesum_error *error) {
    const char *proof_path = self->options.operands[1];
    CUBESUM_TRY(statement_file_read(input, self->options.operands[0], error));
    CUBESUM_TRY(read_proof(proof, proof_path, error));
    CUBESUM_TRY(job_open_context(self, error));
    cubesum_status status = cubesum_verify(self->context, input->statement, *proof, &input->data, error);
    if (status == CUBESUM_REJECTED)
        return at_place(AT_KEY(AT_FILE(proof_path), "rejected"), status, error);
    if (status != CUBESUM_OK || self->rank != 0)
        return status;
    const cubesum_context_info *ran_on = cubesum_context_describe(self->context);
    if (self->options.json)
        return print_json(json_pack("{sbsssssi}", "verified", true, "backend", backend_name(ran_on->backend),
                                    "comm", ran_on->comm, "ranks", ran_on->ranks),
                          error);
    size_t sums = (*proof)->sum_count, constraints = input->constraint_count;
    printf("verified %s: ", proof_path);
    if (sums > 0)
        printf("%zu sum%s%s", sums, sums == 1 ? "" : "s", constraints ? " and " : "\n");
    if (constraints > 0)
        printf("%zu constraint%s\n", constraints, constraints == 1 ? "" : "s");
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
