#include "commands.h"
#include "keys.h"
#include "launch/read/proof_file.h"

/* The witness's files are never looked at, so any file with other contents than a key may be one of them. */
static cubesum_status spare_witness(const statement_file *input, const char *path, cubesum_error *error) {
    bool has_files = false;
    for (size_t i = 0; i < input->reader_count; i++)
        has_files |= input->readers[i].is_witness && input->readers[i].has_file;
    struct stat found;
    if (!has_files || stat(path, &found) != 0 || !S_ISREG(found.st_mode) || found.st_size == 0)
        return CUBESUM_OK;
    input_file earlier;
    stored_kind kind = STORED_OTHER;
    if (input_open(&earlier, NULL, path, error) == CUBESUM_OK)
        proof_file_find_kind(&kind, &earlier, error);
    input_close(&earlier);
    return kind == STORED_KEY ? CUBESUM_OK
                              : BAD_INPUT(error,
                                          "%s: is not a key, and may be a witness input of this statement; "
                                          "the output needs another name, unless you delete that file",
                                          path);
}

static cubesum_status generate(job *self, cubesum_error *error) {
    self->input.is_for_verifier = true;
    CUBESUM_TRY(job_read_statement(self, error));
    CUBESUM_TRY(job_plan_output(self, error));
    if (self->rank == 0)
        CUBESUM_TRY(spare_witness(&self->input, self->options.output, error));
    CUBESUM_TRY(keys_derive(self, error));
    const cubesum_key *key = self->derived_key;
    CUBESUM_TRY(job_leave_and_write(self, key->bytes, key->byte_count, error));
    if (self->rank != 0)
        return CUBESUM_OK;
    if (self->options.json) {
        output_print_json(with_machine(keys_as_json(key), self->info));
    } else {
        keys_print(key);
        printf("wrote %s: %zu bytes\n", printable_from(self->output.name).text, key->byte_count);
    }
    return output_flush(error);
}

cubesum_status command_keygen(job *self, cubesum_error *error) {
    return staged_file_finish(&self->output, generate(self, error), error);
}
