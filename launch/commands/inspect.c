#include "claims.h"
#include "commands.h"
#include "keys.h"
#include "launch/read/proof_file.h"

static json_t *lookups_as_json(const cubesum_proof *proof, const cubesum_field_info *field) {
    return json_pack("{soso}", "witness", json_sprintf("%" PRIu64, proof->witness), "gkr",
                     output_values(field, proof->gkr, proof->gkr_count));
}

static json_t *rounds_as_json(const cubesum_sumcheck *part, const cubesum_field_info *field) {
    json_t *rounds = json_array();
    for (size_t i = 0, width = part->round_coefficients; i < part->round_count; i++)
        json_array_append_new(rounds, output_values(field, part->rounds + i * width, width));
    return rounds;
}

static json_t *skip_as_json(const cubesum_sumcheck *part, const cubesum_field_info *field) {
    json_t *shown = json_pack("{sisososo}", "variables", (int)part->skip, "quotient",
                              output_values(field, part->quotient, part->quotient_count), "rounds",
                              rounds_as_json(part, field), "evaluations",
                              output_values(field, part->evaluations, part->evaluation_count));
    if (part->polynomial_count > 0)
        json_object_set_new(shown, "polynomial",
                            output_values(field, part->polynomial, part->polynomial_count));
    return shown;
}

static json_t *committed_as_json(const cubesum_proof *proof, const cubesum_field_info *field) {
    json_t *heights = json_array();
    for (size_t i = 0; i < proof->table_count; i++) /* nothing has bounded them yet */
        json_array_append_new(heights, json_integer((json_int_t)smaller(proof->heights[i], INT64_MAX)));
    return json_pack("{sososI}", "heights", heights, "publics",
                     output_values(field, proof->publics, proof->public_count), "opening_bytes",
                     (json_int_t)proof->opening_bytes);
}

static json_t *as_json(const cubesum_proof *proof, const cubesum_field_info *field) {
    const cubesum_sumcheck *part = proof->sumcheck;
    json_t *shown = json_pack(
        "{sisIsssssssssososo}", "version", (int)proof->version, "bytes", (json_int_t)proof->byte_count,
        "field", field->name, "order", output_order(proof->order),
        is_committed(proof) ? "key_digest" : "statement", output_digest(proof->statement_digest).text,
        is_committed(proof) ? "commitment" : "binding", output_digest(proof->binding).text, "sums",
        output_values(field, proof->sums, proof->sum_count), "rounds", rounds_as_json(part, field),
        "evaluations", output_values(field, part->evaluations, part->evaluation_count));
    if (proof->gkr_count > 0)
        json_object_set_new(shown, "lookups", lookups_as_json(proof, field));
    if (proof->skipping)
        json_object_set_new(shown, "skip", skip_as_json(proof->skipping, field));
    if (is_committed(proof))
        json_object_update_new(shown, committed_as_json(proof, field));
    return shown;
}

static void print_values(const char *kind, const cubesum_field_info *field, const cubesum_value *values,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("%s %-*zu ", kind, 11 - (int)strlen(kind), i);
        output_print_value(field, &values[i]);
        putchar('\n');
    }
}

static void print_proof(const cubesum_proof *proof, const cubesum_field_info *field) {
    const cubesum_sumcheck *part = proof->sumcheck, *skipping = proof->skipping;
    printf("format       version %u, %zu bytes\n", proof->version, proof->byte_count);
    printf("field        %s\n", field->name);
    printf("order        %s\n", output_order(proof->order));
    printf("%-12s %s\n", is_committed(proof) ? "key digest" : "statement",
           output_digest(proof->statement_digest).text);
    printf("%-12s %s\n", is_committed(proof) ? "commitment" : "binding", output_digest(proof->binding).text);
    printf("rounds       %zu, of degree %zu\n", part->round_count, part->round_coefficients - 1);
    printf("evaluations  %zu\n", part->evaluation_count);
    if (proof->gkr_count > 0)
        printf("lookups      witness %" PRIu64 ", and a GKR of %zu values\n", proof->witness,
               proof->gkr_count);
    if (skipping)
        printf("skip         %u variables, then %zu rounds of degree %zu, and %zu evaluations\n",
               skipping->skip, skipping->round_count, skipping->round_coefficients - 1,
               skipping->evaluation_count);
    if (is_committed(proof))
        printf("openings     %zu bytes\n", proof->opening_bytes);
    for (size_t i = 0; i < proof->table_count; i++)
        printf("height %-5zu %" PRIu64 "\n", i, proof->heights[i]);
    print_values("public", field, proof->publics, proof->public_count);
    print_values("sum", field, proof->sums, proof->sum_count);
}

static void print_key(const cubesum_key *key) {
    printf("format       a key of version %u, %zu bytes\n", key->version, key->byte_count);
    printf("field        %s\n", cubesum_field_describe(key->field)->name);
    printf("order        %s\n", output_order(key->order));
    printf("commitments  %s, in %u slab%s\n", keys_hash_name(key), key->slabs, key->slabs == 1 ? "" : "s");
    printf("proofs       at most %zu bytes\n", key->max_proof_bytes);
    for (size_t i = 0; i < key->public_count; i++)
        printf("public %-5zu %s\n", i, printable_from(key->public_names[i]).text);
    keys_print(key);
}

cubesum_status command_inspect(job *self, cubesum_error *error) {
    CUBESUM_TRY(proof_file_read_either(&self->proof, &self->key, self->options.operands[0], error));
    const cubesum_field_info *field =
        cubesum_field_describe(self->key ? self->key->field : self->proof->field);
    if (self->options.json)
        output_print_json(self->key ? keys_as_json(self->key) : as_json(self->proof, field));
    else if (self->key)
        print_key(self->key);
    else
        print_proof(self->proof, field);
    return CUBESUM_OK;
}
