/* The problems that doctor knows, and their remedies. */
#include "symptoms.h"

enum { WARNING = 0, ERROR = 1, OF_JOB = 2 };

#define GET_A_GPU                                                                                            \
    "build with CUDA, and see that nvidia-smi works where the ranks run; check CUDA_VISIBLE_DEVICES, and "   \
    "ask Slurm for --gpus-per-node or Docker for --gpus all"

static const struct rule {
    const char *name;
    int kind;
    symptom *shows;
    const char *remedy;
} rules[] = {
    {"cuda_unusable", ERROR, lacks_wanted_gpu, GET_A_GPU},
    {"start_failed", ERROR | OF_JOB, fails_to_start,
     "correct what the message names; nvidia-smi shows whether another process holds the GPU"},
    {"cpu_check_failed", ERROR, fails_on_cpu,
     "try CUBESUM_CPU=portable and another host: if only this one fails, test its memory; else rebuild"},
    {"gpu_check_failed", ERROR, fails_on_gpu,
     "look for other processes and ECC errors in nvidia-smi -q; hide the GPU with CUDA_VISIBLE_DEVICES"},
    {"allreduce_failed", ERROR | OF_JOB, fails_to_sum,
     "check the network between the hosts; for NCCL, run with NCCL_DEBUG=WARN, or avoid it with --comm mpi"},
    {"no_gpu", WARNING, lacks_gpu, GET_A_GPU "; or choose --backend cpu"},
    {"shared_gpu", WARNING, shares_gpu,
     "start one rank for each GPU, and let each rank see all of its host's"},
    {"far_gpu", WARNING, is_far_from_gpu,
     "give mpirun no binding, or srun --cpu-bind=none, and allow the job cores on that GPU's socket"},
    {"mixed_gpus", WARNING, has_other_gpu_model,
     "use one model: all ranks get equal shares, so the slowest sets the pace"},
    {"more_ranks_than_cpus", WARNING, lacks_own_cpu,
     "start fewer ranks on the host, or allow them more CPUs"},
    {"shared_cpus", WARNING, shares_cpus,
     "drop --bind-to none, OMP_PLACES and OMP_PROC_BIND, or bind each rank to whole cores of its own"},
    {"few_cpus", WARNING, has_one_cpu_for_gpu,
     "give it more, with srun --cpus-per-task=N or mpirun --map-by slot:PE=N"},
    {"too_many_threads", WARNING, has_too_many_threads,
     "lower --threads or OMP_NUM_THREADS, or leave them out"},
    {"no_nccl", WARNING, lacks_nccl, "install NCCL and build again; CMAKE_PREFIX_PATH can point to it"},
    {"old_nccl", WARNING, has_old_nccl, "install a newer NCCL, and put it first on LD_LIBRARY_PATH"},
    {"nccl_failed", WARNING | OF_JOB, cannot_start_nccl,
     "run with NCCL_DEBUG=WARN; name a network in NCCL_SOCKET_IFNAME; MIG slices of one GPU need NCCL 2.30"},
    {"mixed_versions", WARNING, has_other_versions,
     "install the same on all hosts, and pass LD_LIBRARY_PATH on to the ranks (mpirun -x)"},
    {"slow_allreduce", WARNING | OF_JOB, sums_slowly,
     "give each rank its own cores and GPU, and name the fast network in NCCL_SOCKET_IFNAME or NCCL_IB_HCA "
     "and to MPI"},
    {"no_nvrtc", WARNING, cannot_compile,
     "put the libnvrtc and libnvrtc-builtins of the build's CUDA Toolkit on LD_LIBRARY_PATH"},
    {"cache_not_writable", WARNING, cannot_keep_code, "set CUBESUM_CACHE_DIR to a folder that you can write"},
};

enum { RULE_COUNT = sizeof rules / sizeof *rules };

_Static_assert((int)RULE_COUNT <= MAX_PROBLEMS, "a job may have them all");

/* However many ranks have a problem, it is told once, in the words of the first. */
static bool apply(problem *found, const struct rule *rule, const checkup *job) {
    *found = (problem){.name = rule->name, .remedy = rule->remedy, .is_error = rule->kind & ERROR};
    int count = 0;
    for (int rank = rule->kind & OF_JOB ? 0 : job->rank_count - 1; rank >= 0; rank--) {
        patient one = {.job = job, .rank = &job->ranks[rank]};
        if (!rule->shows(&one))
            continue;
        count++;
        found->rank = rank;
        NOTE(found->message, "%s", one.message);
    }
    found->ranks = rule->kind & OF_JOB ? 0 : count;
    return count > 0;
}

int cubesum_internal_diagnose(problem found[MAX_PROBLEMS], const checkup *job) {
    int count = 0;
    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        count += apply(&found[count], rule, job);
    return count;
}
