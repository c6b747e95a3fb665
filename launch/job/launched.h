/* What a launcher has told this process, through the environment. Its children inherit that too. */
#pragma once

#include <stdbool.h>

typedef struct launched_task {
    int rank;        /* -1 without a launcher */
    bool has_others; /* or else it may be the launcher's only task */
} launched_task;

launched_task launched_as(void);

/* The launcher's tasks on this host, this one included; 1 if it does not tell. */
long launched_on_host(void);

/* Whether this process is not rank 0, and rank 0 is known to run this very command too. */
bool launched_to_repeat_rank_0(void);
