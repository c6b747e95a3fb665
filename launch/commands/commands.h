/* The commands. Every rank runs one; rank 0 prints. A rank that fails just returns, and what it has put in
 * the job is freed for it. */
#pragma once

#include "engine/runtime/activity.h"
#include "launch/base/output.h"
#include "launch/job/by_rank.h"
#include "launch/job/job.h"

#include <inttypes.h>

typedef cubesum_status command(job *self, cubesum_error *error);

command command_prove, command_check, command_keygen, command_verify, command_rounds, command_inspect,
    command_compile, command_bench, command_replay, command_plan, command_doctor, command_openvm_prove,
    command_openvm_import, command_openvm_bench;

/* Adds to a report what the job ran on. */
static inline json_t *with_machine(json_t *report, const cubesum_context_info *info) {
    json_object_update_new(report, json_pack("{sssssi}", "backend", output_backend(info->backend), "comm",
                                             info->comm, "ranks", info->ranks));
    return report;
}

static inline json_t *activities_to_json(const activity_times *times) {
    json_t *object = json_object();
    for (activity kind = 0; kind < ACTIVITIES; kind++)
        json_object_set_new(object, activity_names[kind], json_real(times->ms[kind]));
    return object;
}

static inline double mebibytes(uint64_t bytes) { return (double)bytes / (1 << 20); }
