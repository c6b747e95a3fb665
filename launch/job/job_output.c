/* The file that a job writes. */
#include "job.h"

cubesum_status job_plan_output(job *self, cubesum_error *error) {
    const char *path = self->options.output, *key_path = self->options.key;
    if (self->rank != 0)
        return CUBESUM_OK;
    if (statement_file_uses(&self->input, path))
        return BAD_INPUT(error, "%s: is an input of this statement; the output needs another name", path);
    input_file key = {0};
    if (key_path && stat(key_path, &key.identity) == 0 && input_is_at(&key, path))
        return BAD_INPUT(error, "%s: is the key; the output needs another name", path);
    return staged_file_plan(&self->output, path, error);
}

cubesum_status job_leave_and_write(job *self, const void *bytes, size_t count, cubesum_error *error) {
    statement_file_close_tables(&self->input);
    CUBESUM_TRY(job_leave(self, CUBESUM_OK, error));
    return self->rank == 0 ? staged_file_write(&self->output, bytes, count, error) : CUBESUM_OK;
}
