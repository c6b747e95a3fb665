#include "commands.h"
#include "launch/read/openvm_statement.h"

typedef struct import_run {
    openvm_case files;
    statement_file made;
    char *folder, *text;
} import_run;

/* Reading it back refuses what is beyond a statement's limits, or beyond the key's heights. */
static cubesum_status make_text(job *self, import_run *run, cubesum_error *error) {
    run->folder = staged_file_real_folder(&self->output);
    run->made.path = self->output.target;
    CUBESUM_TRY(openvm_statement_make(&run->made.root, &run->files, run->folder, error));
    CUBESUM_TRY(statement_file_build(&run->made, error));
    run->text = memory_require(json_dumps(run->made.root, JSON_INDENT(1)));
    return CUBESUM_OK;
}

static void report(const job *self, const statement_file *made) {
    if (self->options.json)
        output_print_json(json_pack("{sIsIsI}", "tables", (json_int_t)made->table_count, "constraints",
                                    (json_int_t)made->constraint_count, "lookups",
                                    (json_int_t)made->lookup_count));
    else
        printf("wrote %s: %zu tables, %zu constraints and %zu lookups\n",
               printable_from(self->output.name).text, made->table_count, made->constraint_count,
               made->lookup_count);
}

static cubesum_status write_statement(job *self, import_run *run, cubesum_error *error) {
    self->options.key = self->options.operands[0]; /* which the output must not replace */
    CUBESUM_TRY(
        openvm_case_read(&run->files, &self->input, self->options.key, self->options.operands[1], error));
    CUBESUM_TRY(job_plan_output(self, error));
    if (self->rank != 0)
        return job_leave(self, CUBESUM_OK, error);
    CUBESUM_TRY(make_text(self, run, error));
    size_t length = strlen(run->text);
    run->text[length++] = '\n';
    CUBESUM_TRY(job_leave_and_write(self, run->text, length, error));
    report(self, &run->made);
    return output_flush(error);
}

cubesum_status command_openvm_import(job *self, cubesum_error *error) {
    import_run run = {0};
    cubesum_status status = write_statement(self, &run, error);
    free(run.text);
    free(run.folder);
    statement_file_close(&run.made);
    openvm_case_close(&run.files);
    return staged_file_finish(&self->output, status, error);
}
