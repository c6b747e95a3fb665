#include "openvm.h"

#include "launch/read/compare.h"

cubesum_status openvm_input_open(openvm_input *input, job *self, cubesum_error *error) {
    const openvm_case *files = &input->files;
    CUBESUM_TRY(job_begin_limit(self, error));
    CUBESUM_TRY(openvm_case_read(&input->files, &self->input, self->options.operands[0],
                                 self->options.operands[1], error));
    CUBESUM_TRY(openvm_case_read_sponge(files, &input->sponge, error));
    input->job = (openvm_job){files->key.key, files->traces, files->trace_count, &input->sponge};
    input->read = milliseconds_now();
    CUBESUM_TRY(job_open_context(self, error));
    return compare_sources(self->comm, &self->input, self->info->threads, error);
}
