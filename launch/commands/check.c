#include "claims.h"
#include "commands.h"
#include "launch/read/compare.h"

static void report(const job *self) {
    const statement_file *input = &self->input;
    if (self->options.json) {
        json_t *tables = claims_heights_as_json(input->tables, input->table_count);
        output_print_json(with_machine(json_pack("{sbso}", "holds", true, "tables", tables), self->info));
        return;
    }
    size_t sums = 0;
    for (const file_table *table = input->tables; table < input->tables + input->table_count; table++) {
        claims_print_height(table);
        sums += table->sum_count;
    }
    printf("%s holds: ", printable_from(input->path).text);
    claims_print_counts(sums, input->constraint_count, input->lookup_count);
}

cubesum_status command_check(job *self, cubesum_error *error) {
    const statement_file *input = &self->input;
    CUBESUM_TRY(job_read_statement(self, error));
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(compare_sources(self->comm, input, self->info->threads, error));
    cubesum_status status = cubesum_check(self->context, input->statement, &input->data, error);
    CUBESUM_TRY(claims_after_work(self->comm, input, status, error));
    if (self->rank == 0)
        report(self);
    return CUBESUM_OK;
}
