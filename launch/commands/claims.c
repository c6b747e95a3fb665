#include "claims.h"

#include "launch/base/output.h"
#include "launch/read/compare.h"

#include <inttypes.h>

cubesum_status claims_set_floor(const statement_file *input, const options *chosen, cubesum_error *error) {
    return chosen->min_bits == NOT_GIVEN
               ? CUBESUM_OK
               : cubesum_statement_set_min_bits(input->statement, (unsigned)chosen->min_bits, error);
}

cubesum_status claims_read(job *self, double *soundness_bits, cubesum_error *error) {
    CUBESUM_TRY(job_read_statement(self, error));
    CUBESUM_TRY(claims_set_floor(&self->input, &self->options, error));
    return cubesum_statement_soundness(self->input.statement, soundness_bits, error);
}

cubesum_status claims_blame_statement(const statement_file *input, cubesum_status status,
                                      cubesum_error *error) {
    if (status != CUBESUM_REJECTED && status != CUBESUM_INVALID)
        return status;
    bool is_named = error_names_file(error, input->path);
    for (size_t i = 0; i < input->reader_count; i++)
        is_named |= error_names_file(error, input->readers[i].file.path);
    return is_named ? status : at_place(AT_FILE(input->path), status, error);
}

cubesum_status claims_after_work(cubesum_comm *comm, const statement_file *input, cubesum_status status,
                                 cubesum_error *error) {
    return claims_blame_statement(input, compare_after_work(comm, input, status, error), error);
}

void claims_print_counts(size_t sums, size_t constraints, size_t lookups) {
    const size_t counts[] = {sums, constraints, lookups};
    static const char *const names[] = {"sum", "constraint", "lookup"}, *const endings[] = {"\n", " and ",
                                                                                            ", "};
    unsigned left = (sums > 0) + (constraints > 0) + (lookups > 0);
    for (size_t i = 0; left > 0; i++)
        if (counts[i] > 0)
            printf("%zu %s%s%s", counts[i], names[i], counts[i] == 1 ? "" : "s", endings[--left]);
}

void claims_print_height(const file_table *table) {
    printf("%s: %" PRIu64 " row%s\n", printable_from(table->name).text, table->height,
           table->height == 1 ? "" : "s");
}

json_t *claims_heights_as_json(const file_table *tables, size_t count) {
    json_t *list = json_array();
    for (const file_table *table = tables; table < tables + count; table++)
        json_array_append_new(
            list, json_pack("{sosI}", "name", output_name(table->name), "rows", (json_int_t)table->height));
    return list;
}

void claims_print(const proved_claims *claims) {
    const cubesum_proof *proof = claims->proof;
    const cubesum_value *sum = proof->sums;
    for (const file_table *table = claims->tables; table < claims->tables + claims->table_count; table++) {
        printable name = printable_from(table->name);
        claims_print_height(table);
        for (size_t i = 0; i < table->sum_count; i++) {
            printf("%s: sum %zu = ", name.text, i);
            output_print_value(cubesum_field_describe(proof->field), sum++);
            putchar('\n');
        }
        if (table->constraint_count > 0)
            printf("%s: %zu constraint%s on every row\n", name.text, table->constraint_count,
                   table->constraint_count == 1 ? " holds" : "s hold");
        if (table->lookup_count > 0)
            printf("%s: %zu lookup%s\n", name.text, table->lookup_count,
                   table->lookup_count == 1 ? " balances" : "s balance");
    }
    if (is_committed(proof))
        printf("commitment: %s\nkey digest: %s\n", output_digest(proof->binding).text,
               output_digest(proof->statement_digest).text);
    printf("soundness: %.1f bits\n", claims_soundness(claims));
}

json_t *claims_as_json(const proved_claims *claims) {
    const cubesum_proof *proof = claims->proof;
    const cubesum_field_info *field = cubesum_field_describe(proof->field);
    const cubesum_value *sum = proof->sums;
    json_t *tables = claims_heights_as_json(claims->tables, claims->table_count), *sums = json_array();
    for (const file_table *table = claims->tables; table < claims->tables + claims->table_count; table++) {
        for (size_t i = 0; i < table->sum_count; i++)
            json_array_append_new(sums, json_pack("{soso}", "table", output_name(table->name), "sum",
                                                  output_value(field, sum++)));
    }
    json_t *report =
        json_pack("{sosososf}", "tables", tables, "sums", sums, "modulus",
                  json_sprintf("%" PRIu64, field->modulus), "soundness_bits", claims_soundness(claims));
    if (is_committed(proof))
        json_object_update_new(report, json_pack("{ssss}", "commitment", output_digest(proof->binding).text,
                                                 "key_digest", output_digest(proof->statement_digest).text));
    return report;
}
