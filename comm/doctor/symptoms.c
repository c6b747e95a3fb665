#include "symptoms.h"

#include "comm/placement/topology.h"

#include <string.h>

/* A proof takes tens of sums, which at this pace outlast a GPU's work on a large table. */
enum { SLOW_MICROSECONDS = 500 };

/* 2.25.1 cannot run on an RTX 5090. */
enum { OLDEST_NCCL = 22602 };

#define SHOWS(self, condition, ...) ((condition) && (NOTE((self)->message, __VA_ARGS__), true))

bool fails_to_start(patient *self) {
    const checkup *job = self->job;
    for (const rank_report *rank = job->ranks; rank < job->ranks + job->rank_count; rank++)
        if (job->wanted == CUBESUM_BACKEND_CUDA && rank->why_no_gpu[0])
            return false; /* lacks_wanted_gpu has the better remedy */
    return SHOWS(self, job->start_failure[0], "the back end did not start: %s", job->start_failure);
}

bool fails_on_cpu(patient *self) {
    return SHOWS(self, self->rank->cpu_failure[0], "the check of the CPU failed: %s",
                 self->rank->cpu_failure);
}

bool fails_on_gpu(patient *self) {
    const gpu_report *gpu = &self->rank->gpu;
    for (int i = 0; i < self->job->spare_count && !gpu->failure[0]; i++)
        gpu = &self->job->spares[i];
    return SHOWS(self, gpu->failure[0], "the check of the GPU at %s failed: %s", gpu->bus_id, gpu->failure);
}

bool fails_to_sum(patient *self) {
    carrier way = self->job->sums[CARRIER_MPI].failure[0] ? CARRIER_MPI : CARRIER_NCCL;
    const char *failure = self->job->sums[way].failure;
    return SHOWS(self, failure[0], "the allreduce over %s failed: %s", carrier_name(way), failure);
}

bool lacks_wanted_gpu(patient *self) {
    return SHOWS(self, self->job->wanted == CUBESUM_BACKEND_CUDA && self->rank->why_no_gpu[0],
                 "no usable GPU (%s)", self->rank->why_no_gpu);
}

bool lacks_gpu(patient *self) {
    return SHOWS(self, self->job->wanted == CUBESUM_BACKEND_AUTO && self->rank->why_no_gpu[0],
                 "no usable GPU (%s), so the whole job runs on CPUs", self->rank->why_no_gpu);
}

bool shares_gpu(patient *self) {
    return SHOWS(self, self->rank->gpu_ranks > 1, "%d ranks take turns on the GPU at %s",
                 self->rank->gpu_ranks, self->rank->gpu.bus_id);
}

bool is_far_from_gpu(patient *self) {
    return SHOWS(self, self->rank->gpu.is_far, "none of its cores is near its GPU at %s",
                 self->rank->gpu.bus_id);
}

bool has_other_gpu_model(patient *self) {
    const char *own = self->rank->gpu.name, *first = self->job->ranks->gpu.name;
    return SHOWS(self, strcmp(own, first) != 0, "its GPU is %s, and rank 0's is %s", own, first);
}

/* The rank itself included. */
static int ranks_on_its_cpus(const patient *self) {
    const checkup *job = self->job;
    int count = 0;
    for (const rank_report *other = job->ranks; other < job->ranks + job->rank_count; other++)
        count += strcmp(other->host, self->rank->host) == 0 && cpus_overlap(&other->cpus, &self->rank->cpus);
    return count;
}

static int cpu_count(const patient *self) { return CPU_COUNT(&self->rank->cpus); }

bool lacks_own_cpu(patient *self) {
    int ranks = ranks_on_its_cpus(self);
    return SHOWS(self, ranks > cpu_count(self), "%d ranks run on %d of the host's CPUs", ranks,
                 cpu_count(self));
}

bool shares_cpus(patient *self) {
    int ranks = ranks_on_its_cpus(self);
    return SHOWS(self, ranks > 1 && ranks <= cpu_count(self), "%d ranks may run on the same CPUs", ranks);
}

bool has_one_cpu_for_gpu(patient *self) {
    return SHOWS(self, has_gpu(self->rank) && cpu_count(self) == 1,
                 "it has one CPU to load tables, drive the GPU and serve the network");
}

bool has_too_many_threads(patient *self) {
    return SHOWS(self, cpu_count(self) > 0 && self->rank->threads > cpu_count(self),
                 "%d threads run on %d of the host's CPUs", self->rank->threads, cpu_count(self));
}

bool lacks_nccl(patient *self) {
    bool has_gpus = has_gpu(self->rank) && self->job->rank_count + self->job->spare_count > 1;
    return SHOWS(self, has_gpus && !self->rank->versions[COMPONENT_NCCL][0],
                 "this build has no NCCL, so the sums of several GPUs go through the host");
}

bool has_old_nccl(patient *self) {
    const rank_report *rank = self->rank;
    return SHOWS(self, has_gpu(rank) && rank->nccl_version > 0 && rank->nccl_version < OLDEST_NCCL,
                 "its NCCL is %s, and the oldest that is supported is %d.%d.%d",
                 rank->versions[COMPONENT_NCCL], OLDEST_NCCL / 10000, OLDEST_NCCL / 100 % 100,
                 OLDEST_NCCL % 100);
}

bool cannot_start_nccl(patient *self) {
    return SHOWS(self, self->rank->nccl_version > 0 && self->job->nccl_failure[0],
                 "the sums go through the host, as NCCL did not start: %s", self->job->nccl_failure);
}

static const char *or_none(const char *version) { return version[0] ? version : "none"; }

bool has_other_versions(patient *self) {
    for (component part = 0; part < COMPONENT_COUNT; part++) {
        const char *own = self->rank->versions[part], *first = self->job->ranks->versions[part];
        if (SHOWS(self, strcmp(own, first) != 0, "its %s is %s, and rank 0's is %s", component_name(part),
                  or_none(own), or_none(first)))
            return true;
    }
    return false;
}

bool sums_slowly(patient *self) {
    const sum_report *sums = self->job->sums;
    carrier way =
        sums[CARRIER_NCCL].microseconds > sums[CARRIER_MPI].microseconds ? CARRIER_NCCL : CARRIER_MPI;
    return SHOWS(self, sums[way].microseconds > SLOW_MICROSECONDS, "a small allreduce over %s takes %.0f us",
                 carrier_name(way), sums[way].microseconds);
}

bool cannot_compile(patient *self) {
    return SHOWS(self, has_gpu(self->rank) && self->rank->compiler_failure[0],
                 "constraints run in the slower interpreter: %s", self->rank->compiler_failure);
}

bool cannot_keep_code(patient *self) {
    return SHOWS(self, has_gpu(self->rank) && self->rank->cache_failure[0], "every run compiles afresh: %s",
                 self->rank->cache_failure);
}
