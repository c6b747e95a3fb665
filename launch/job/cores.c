#include "cores.h"

#include "kernels/cpu/runtime/cgroup_limits.h"
#include "launched.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static double cpus_of(pid_t process) {
    cpu_set_t cpus;
    return sched_getaffinity(process, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : INFINITY;
}

/* Of all the launcher's tasks on this host. The ranks are not placed yet, so this assumes equal shares. */
static bool threads_outnumber_cores(double *threads, const options *chosen) {
    double tasks = (double)launched_on_host(), quota = ceil(cgroup_limits_read("").cpus);
    double cpus = tasks > 1 ? fmax(cpus_of(getppid()), cpus_of(0)) : cpus_of(0);
    double usable = quota > 0 ? fmin(cpus, quota) : cpus;
    double share = chosen->comm == COMM_NONE ? cpus : fmax(floor(cpus / tasks), 1);
    *threads = chosen->threads ? (double)chosen->threads : fmin(fmin(share, usable), omp_get_max_threads());
    return tasks * *threads > usable;
}

/* OpenMP reads its settings and counts the cores once, as it is loaded. Should this fail, it only runs
 * slower. */
static void start_afresh(char **arguments) {
    execv((const char *)getauxval(AT_EXECFN), arguments); /* NOLINT(performance-no-int-to-ptr) */
}

bool cores_settle(const options *chosen, char **arguments) {
    if (chosen->comm != COMM_NONE && cubesum_replace_default_binding())
        start_afresh(arguments);
    /* OpenMP has then bound this thread already, and whoever told it to has counted the cores. */
    if (omp_get_proc_bind() != omp_proc_bind_false)
        return false;
    double threads;
    bool is_crowded = threads_outnumber_cores(&threads, chosen);
    if (is_crowded && threads > 1 && !getenv("OMP_WAIT_POLICY") &&
        setenv("OMP_WAIT_POLICY", "passive", 0) == 0)
        start_afresh(arguments);
    return is_crowded;
}
