/* What a launcher has told this process, through the environment. Its children inherit that too. */
#pragma once

#include <stdbool.h>

typedef struct launched_task {
    int rank;        /* -1 without a launcher */
    bool has_others; /* or else it may be the launcher's only task */
} launched_task;

launched_task task_from_environment(void);

/* Whether rank 0 is known to run this very command too. */
bool task_repeats_rank_0(void);
