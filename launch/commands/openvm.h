/* What the commands for OpenVM that prove have in common. */
#pragma once

#include "commands.h"
#include "engine/openvm/prove.h"
#include "launch/read/openvm_case.h"

/* Starts zeroed. */
typedef struct openvm_input {
    openvm_case files;
    cubesum_sponge_state sponge;
    openvm_job job;
    double read; /* when the files had been opened */
} openvm_input;

/* Collective. Reads the two operands, opens the context, and has the ranks compare their files. */
cubesum_status openvm_input_open(openvm_input *input, job *self, cubesum_error *error);

static inline void openvm_input_close(openvm_input *input) { openvm_case_close(&input->files); }
