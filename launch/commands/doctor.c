/* What would end another command is only noted here, so that a broken machine still gets its report. */
#include "commands.h"
#include "launch/doctor/checkup.h"

/* The map goes out before the sums are timed, since a network that hangs there can abort the job. Every rank
 * comes to the same errors, and ends with the first. */
static cubesum_status check_up(job *self, checkup *found, cubesum_error *error) {
    if (job_open_context(self, error) != CUBESUM_OK) {
        if (!error->shared)
            return error->status;
        NOTE(found->start_failure, "%s", error->message);
    }
    CUBESUM_TRY(doctor_examine(self->comm, found, self->info ? self->info->threads : 1, error));
    bool prints_text = self->rank == 0 && !self->options.json;
    if (prints_text) {
        doctor_print_machines(found);
        fflush(stdout);
    }
    doctor_time_sums(self->comm, found->start_failure[0] ? NULL : self->context, found);
    problem problems[MAX_PROBLEMS];
    int count = doctor_diagnose(problems, found);
    cubesum_status status = count > 0 && problems->is_error
                                ? CUBESUM_FAIL(error, CUBESUM_FAILED, "%s", problems->message)
                                : CUBESUM_OK;
    if (prints_text) {
        doctor_print_findings(found, problems, count);
    } else if (self->rank == 0) {
        json_t *report = doctor_to_json(found, problems, count);
        output_print_json(status == CUBESUM_OK ? report : output_with_failure(report, error));
    }
    CUBESUM_TRY(output_flush(error));
    return status;
}

cubesum_status command_doctor(job *self, cubesum_error *error) {
    checkup found = {.wanted = self->options.backend};
    cubesum_status status = check_up(self, &found, error);
    free(found.ranks);
    return status;
}
