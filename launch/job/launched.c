#include "launched.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static long number_in(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

launched_task launched_as(void) {
    long step_tasks = number_in("SLURM_STEP_NUM_TASKS", 1);

    /* One launcher can run under another, so the inner ones come first. */
    const struct {
        long rank, least_tasks;
    } launchers[] = {
        {number_in("OMPI_COMM_WORLD_RANK", -1), number_in("OMPI_COMM_WORLD_SIZE", 1)},
        {number_in("PMI_RANK", -1), number_in("PMI_SIZE", step_tasks)},
        /* MPICH's -pmi-port tells only of this host's tasks. One that tells nothing may have several. */
        {number_in("PMI_ID", -1), number_in("MPI_LOCALNRANKS", 2)},
        {number_in("PMIX_RANK", -1), step_tasks},
        {step_tasks > 1 ? number_in("SLURM_PROCID", 0) : -1, step_tasks},
    };

    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (launchers[i].rank >= 0)
            return (launched_task){(int)launchers[i].rank,
                                   launchers[i].rank > 0 || launchers[i].least_tasks > 1};
    return (launched_task){.rank = -1};
}

/* Slurm lists the counts of all hosts, as in 4(x2),3. The first is the largest, as a rule. */
long launched_on_host(void) {
    long tasks = number_in("OMPI_COMM_WORLD_LOCAL_SIZE",
                           number_in("MPI_LOCALNRANKS", number_in("SLURM_STEP_TASKS_PER_NODE", 1)));
    return tasks > 1 ? tasks : 1;
}

/* Only Open MPI says what it started. A script that it started may call the program on any of its ranks. */
bool launched_to_repeat_rank_0(void) {
    const char *command = getenv("OMPI_COMMAND");
    return command && strcmp(basename(command), program_invocation_short_name) == 0 &&
           number_in("OMPI_NUM_APP_CTX", 0) == 1 && number_in("OMPI_COMM_WORLD_RANK", 0) > 0;
}
