#include "claims.h"
#include "commands.h"
#include "engine/base/arena.h"
#include "keys.h"
#include "launch/read/compare.h"
#include "launch/read/proof_file.h"

static cubesum_status reject(const char *proof_path, cubesum_error *error) {
    return at_place(AT_KEY(AT_FILE(proof_path), "rejected"), CUBESUM_REJECTED, error);
}

static cubesum_status verify_with_tables(job *self, double bits, const char *proof_path,
                                         cubesum_error *error) {
    const statement_file *input = &self->input;
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(compare_sources(self->comm, input, self->info->threads, error));
    cubesum_status status = cubesum_verify(self->context, input->statement, self->proof, &input->data, error);
    status = compare_after_work(self->comm, input, status, error);
    if (status == CUBESUM_REJECTED)
        return reject(proof_path, error);
    if (status != CUBESUM_OK || self->rank != 0)
        return claims_blame_statement(input, status, error);
    const proved_claims claims = {self->proof, input->tables, input->table_count, bits};
    if (self->options.json) {
        output_print_json(with_machine(
            json_pack("{sbsf}", "verified", true, "soundness_bits", claims_soundness(&claims)), self->info));
        return CUBESUM_OK;
    }
    claims_print(&claims);
    printf("verified %s: ", printable_from(proof_path).text);
    claims_print_counts(self->proof->sum_count, input->constraint_count, input->lookup_count);
    return CUBESUM_OK;
}

static void report_by_key(const job *self, const cubesum_key *key, double bits, const char *proof_path) {
    file_table *tables = MEMORY_ARRAY(file_table, key->table_count);
    for (size_t i = 0; i < key->table_count; i++)
        tables[i] =
            (file_table){key->table_names[i], self->proof->heights[i], .sum_count = key->sum_counts[i]};
    const proved_claims claims = {self->proof, tables, key->table_count, bits};
    if (self->options.json) {
        json_t *report = json_pack("{sb}", "verified", true);
        json_object_update_new(report, claims_as_json(&claims));
        output_print_json(self->info ? with_machine(report, self->info) : report);
    } else {
        claims_print(&claims);
        printf("verified %s\n", printable_from(proof_path).text);
    }
    free(tables);
}

/* Every rank checks the whole proof. */
static cubesum_status verify_with_key(job *self, cubesum_key *key, const public_values *publics,
                                      const char *proof_path, cubesum_error *error) {
    const cubesum_proof *proof = self->proof;
    if (self->options.min_bits != NOT_GIVEN)
        CUBESUM_TRY(cubesum_key_set_min_bits(key, (unsigned)self->options.min_bits, error));
    CUBESUM_TRY(compare_bytes(self->comm, proof_path, proof->bytes, proof->byte_count, error));
    double bits = 0;
    cubesum_status status =
        cubesum_key_verify(key, &bits, proof, publics->names, publics->values, publics->count, error);
    status =
        status == CUBESUM_REJECTED ? reject(proof_path, error) : at_place(AT_FILE(proof_path), status, error);
    CUBESUM_TRY(cubesum_comm_agree(self->comm, status, error));
    if (self->rank == 0)
        report_by_key(self, key, bits, proof_path);
    return CUBESUM_OK;
}

static cubesum_status verify_with_statement(job *self, cubesum_error *error) {
    statement_file *input = &self->input;
    const char *proof_path = self->options.operands[1];
    double bits;
    input->is_for_verifier = true;
    CUBESUM_TRY(claims_read(self, &bits, error));
    CUBESUM_TRY(proof_file_read(&self->proof, proof_path, error));
    if (!input->has_witness && !self->key && !is_committed(self->proof))
        return verify_with_tables(self, bits, proof_path, error);
    CUBESUM_TRY(keys_derive(self, error));
    if (self->key && memcmp(self->key->digest, self->derived_key->digest, sizeof self->key->digest) != 0)
        return BAD_INPUT(error, "%s: is not the key of %s, whose digest is %s", self->options.key,
                         input->path, output_digest(self->derived_key->digest).text);
    return verify_with_key(self, self->derived_key, &input->publics, proof_path, error);
}

cubesum_status command_verify(job *self, cubesum_error *error) {
    const options *chosen = &self->options;
    if (chosen->key)
        CUBESUM_TRY(proof_file_read_key(&self->key, chosen->key, error));
    if (!options_have_key_alone(chosen))
        return verify_with_statement(self, error);
    SCOPED(publics_close) public_values publics = {0};
    CUBESUM_TRY(publics_read_file(&publics, self->key, chosen->publics, error));
    CUBESUM_TRY(proof_file_read_for(&self->proof, chosen->operands[0], self->key, error));
    return verify_with_key(self, self->key, &publics, chosen->operands[0], error);
}
