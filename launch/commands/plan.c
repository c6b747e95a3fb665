#include "launch/plan/plan.h"

#include "commands.h"
#include "trial.h"

static json_t *cost_as_json(stage_cost cost) {
    return json_pack("{sosfsf}", "usage", usage_to_json(cost.usage), "ms", cost.ms, "network_ms",
                     cost.network_ms);
}

static json_t *costs_as_json(const plan_report *plan) {
    json_t *costs = json_object();
    for (stage which = 0; which < STAGES; which++)
        json_object_set_new(costs, stage_names[which], cost_as_json(plan->stages[which]));
    json_object_set_new(costs, "total", cost_as_json(plan->total));
    return costs;
}

static json_t *count_or_null(int count) { return count ? json_integer(count) : json_null(); }

/* A size that has overflowed is the largest that JSON holds. */
static json_int_t size_as_json(uint64_t bytes) { return bytes > INT64_MAX ? INT64_MAX : (json_int_t)bytes; }

static json_t *as_json(const plan_report *plan, int ranks) {
    bool fits = plan->enough_ranks == ranks;
    return json_pack("{sisssssIsIsbsososo}", "ranks", ranks, "backend", output_backend(plan->backend),
                     "device", plan->device, "memory_limit_bytes", size_as_json(plan->memory_limit),
                     "least_memory_bytes", size_as_json(plan->least_memory_bytes), "fits", fits,
                     "enough_ranks", count_or_null(plan->enough_ranks), "fastest_ranks",
                     count_or_null(plan->fastest_ranks), "phases", fits ? costs_as_json(plan) : json_null());
}

static void print_cost(const char *name, stage_cost cost) {
    printf("%-6s %12.1f %13.1f %12" PRIu64 " %12" PRIu64 " %10.*f\n", name,
           mebibytes(cost.usage.memory_bytes), mebibytes(cost.usage.streamed_bytes), cost.usage.collectives,
           cost.usage.collective_bytes, cost.ms < 10 ? 2 : 0, cost.ms);
}

static void print_plan(const plan_report *plan, const char *name, int ranks) {
    printf("%s on %d x %s\n", printable_from(name).text, ranks, plan->device);
    printf("a rank may take %.1f MiB, and with streaming needs at least %.1f MiB\n",
           mebibytes(plan->memory_limit), mebibytes(plan->least_memory_bytes));
    if (plan->enough_ranks == 0) {
        puts("it does not fit, on any number of ranks");
        return;
    }
    if (plan->enough_ranks != ranks) {
        printf("it does not fit; %d ranks would\n", plan->enough_ranks);
        return;
    }
    printf("%-6s %12s %13s %12s %12s %10s\n", "a rank", "memory MiB", "streamed MiB", "collectives",
           "their bytes", "rough ms");
    for (stage which = 0; which < STAGES; which++)
        print_cost(stage_names[which], plan->stages[which]);
    print_cost("total", plan->total);
    if (plan->fastest_ranks < ranks)
        printf("fewer %s would be faster: about %.2f ms on %d\n",
               plan->backend == CUBESUM_BACKEND_CUDA ? "GPUs" : "ranks", plan->fastest_ms,
               plan->fastest_ranks);
    if (ranks > 1)
        printf("the total has %.2f ms for a network of %g us and %g GB/s\n", plan->total.network_ms,
               plan->assumed.latency_us, plan->assumed.gigabytes_per_second);
    puts("the times are projections, and leave out starting MPI, CUDA and NCCL");
}

cubesum_status command_plan(job *self, cubesum_error *error) {
    options *chosen = &self->options;
    if (chosen->vars.is_sweep)
        return BAD_INPUT(error, "--vars: a plan is for one size");
    bench_job wanted;
    CUBESUM_TRY(trial_open(self, &wanted, chosen->vars.first, error));
    if (wanted.subject == BENCH_NTT || wanted.subject == BENCH_REDUCE)
        return BAD_INPUT(error, "%s makes no proof, so there is nothing to plan", chosen->operands[0]);
    bool wants_gpu = chosen->backend == CUBESUM_BACKEND_CUDA;
    chosen->backend = wants_gpu ? CUBESUM_BACKEND_AUTO : chosen->backend;
    CUBESUM_TRY(job_open_quiet_context(self, error));
    if (self->rank != 0)
        return CUBESUM_OK;
    if (self->info->fallback && !wants_gpu)
        fprintf(stderr,
                "cubesum: no usable GPU (%s); planning for the CPU. --backend cuda plans for an H200\n",
                self->info->fallback);
    int ranks = chosen->ranks ? (int)chosen->ranks : self->info->ranks;
    plan_report plan;
    CUBESUM_TRY(plan_job(self->context, &plan, &wanted, ranks, wants_gpu, chosen->network, error));
    if (chosen->json)
        output_print_json(as_json(&plan, ranks));
    else
        print_plan(&plan, chosen->operands[0], ranks);
    return CUBESUM_OK;
}
