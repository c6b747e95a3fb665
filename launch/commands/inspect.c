#include "commands.h"
#include "launch/read/proof_file.h"

typedef struct hexadecimal {
    char text[2 * CUBESUM_DIGEST_BYTES + 1];
} hexadecimal;

static hexadecimal in_hexadecimal(const uint8_t *digest) {
    hexadecimal shown;
    for (size_t i = 0; i < CUBESUM_DIGEST_BYTES; i++)
        snprintf(shown.text + 2 * i, 3, "%02x", digest[i]);
    return shown;
}

static const char *order_name(const cubesum_proof *proof) {
    return proof->order == CUBESUM_LOW ? "low" : "high";
}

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

static json_t *as_json(const cubesum_proof *proof, const cubesum_field_info *field) {
    const cubesum_sumcheck *part = proof->sumcheck;
    json_t *shown = json_pack(
        "{sisIsssssssssososo}", "version", (int)proof->version, "bytes", (json_int_t)proof->byte_count,
        "field", field->name, "order", order_name(proof), "statement",
        in_hexadecimal(proof->statement_digest).text, "binding", in_hexadecimal(proof->binding).text, "sums",
        output_values(field, proof->sums, proof->sum_count), "rounds", rounds_as_json(part, field),
        "evaluations", output_values(field, part->evaluations, part->evaluation_count));
    if (proof->gkr_count > 0)
        json_object_set_new(shown, "lookups", lookups_as_json(proof, field));
    if (proof->skipping)
        json_object_set_new(shown, "skip", skip_as_json(proof->skipping, field));
    return shown;
}

static void print_summary(const cubesum_proof *proof, const cubesum_field_info *field) {
    const cubesum_sumcheck *part = proof->sumcheck, *skipping = proof->skipping;
    printf("format       version %u, %zu bytes\n", proof->version, proof->byte_count);
    printf("field        %s\n", field->name);
    printf("order        %s\n", order_name(proof));
    printf("statement    %s\n", in_hexadecimal(proof->statement_digest).text);
    printf("binding      %s\n", in_hexadecimal(proof->binding).text);
    printf("rounds       %zu, of degree %zu\n", part->round_count, part->round_coefficients - 1);
    printf("evaluations  %zu\n", part->evaluation_count);
    if (proof->gkr_count > 0)
        printf("lookups      witness %" PRIu64 ", and a GKR of %zu values\n", proof->witness,
               proof->gkr_count);
    if (skipping)
        printf("skip         %u variables, then %zu rounds of degree %zu, and %zu evaluations\n",
               skipping->skip, skipping->round_count, skipping->round_coefficients - 1,
               skipping->evaluation_count);
    for (size_t i = 0; i < proof->sum_count; i++) {
        printf("sum %-8zu ", i);
        output_print_value(field, &proof->sums[i]);
        putchar('\n');
    }
}

cubesum_status command_inspect(job *self, cubesum_error *error) {
    CUBESUM_TRY(proof_file_read(&self->proof, self->options.operands[0], error));
    const cubesum_field_info *field = cubesum_field_describe(self->proof->field);
    if (self->options.json)
        output_print_json(as_json(self->proof, field));
    else
        print_summary(self->proof, field);
    return CUBESUM_OK;
}
