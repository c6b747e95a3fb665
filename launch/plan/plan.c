#include "plan.h"

#include "engine/prover/residence.h"
#include "launch/bench/subjects.h"
#include "times.h"

#include <math.h>

enum { H200_MULTIPROCESSORS = 132, H200_FREE_GIB = 139 };

static void raise_to(stage_cost *most, stage_cost own) {
    *most = (stage_cost){usage_largest(most->usage, own.usage), .ms = fmax(most->ms, own.ms)};
}

static cubesum_status add_rank(stage_cost *stages, stage_cost *total, proof_job job, machine rank,
                               cubesum_error *error) {
    SCOPED(proof_plan_close) proof_plan plan = {0};
    CUBESUM_TRY(residence_plan(&plan, job, rank, error));
    count_collective(&plan.costs[STAGE_CHECK].sent, rank.ranks, AGREEMENT_WORDS); /* on the outcome */
    rank_usage all = {0};
    for (stage which = 0; which < STAGES; which++) {
        const cost *own = &plan.costs[which];
        raise_to(&stages[which],
                 (stage_cost){{own->peak_bytes, own->streamed_bytes, own->sent.collectives, own->sent.bytes},
                              .ms = times_of_cost(own, &rank)});
        all =
            (rank_usage){max_u64(all.memory_bytes, own->peak_bytes), all.streamed_bytes + own->streamed_bytes,
                         all.collectives + own->sent.collectives, all.collective_bytes + own->sent.bytes};
    }
    total->usage = usage_largest(total->usage, all);
    return CUBESUM_OK;
}

/* Every stage lasts as long as its slowest rank takes. */
static cubesum_status find_costs(stage_cost *stages, stage_cost *total, proof_job job, machine first,
                                 network assumed, cubesum_error *error) {
    memset(stages, 0, STAGES * sizeof *stages);
    *total = (stage_cost){0};
    FOR_EACH_HEAVY_RANK(first, job.inputs)
        CUBESUM_TRY(add_rank(stages, total, job, first, error));
    for (stage_cost *each = stages; each < stages + STAGES; each++) {
        each->network_ms =
            network_ms(assumed, (traffic){each->usage.collectives, each->usage.collective_bytes});
        each->ms += each->network_ms;
        total->ms += each->ms;
        total->network_ms += each->network_ms;
    }
    return CUBESUM_OK;
}

static cubesum_status make_report(plan_report *plan, proof_job job, machine first, cubesum_error *error) {
    size_t least;
    CUBESUM_TRY(residence_least_memory(&least, job, first, error));
    plan->least_memory_bytes = least;
    if (least > first.memory_limit)
        return residence_enough_ranks(&plan->enough_ranks, job, first, error);
    CUBESUM_TRY(find_costs(plan->stages, &plan->total, job, first, plan->assumed, error));
    plan->fastest_ranks = plan->enough_ranks = first.ranks;
    plan->fastest_ms = plan->total.ms;
    for (first.ranks = 1; first.ranks < plan->enough_ranks; first.ranks *= 2) {
        stage_cost stages[STAGES], total;
        CUBESUM_TRY(find_costs(stages, &total, job, first, plan->assumed, error));
        if (total.usage.memory_bytes <= plan->memory_limit && total.ms < plan->fastest_ms) {
            plan->fastest_ranks = first.ranks;
            plan->fastest_ms = total.ms;
        }
    }
    return CUBESUM_OK;
}

cubesum_status plan_job(const cubesum_context *context, plan_report *plan, const bench_job *wanted, int ranks,
                        bool wants_gpu, network assumed, cubesum_error *error) {
    machine first = context_machine(context);
    const char *device = context->main->name;
    if (wants_gpu && !first.is_gpu) {
        device = "an assumed NVIDIA H200";
        first.is_gpu = first.has_tensor_cores = true;
        first.multiprocessors = H200_MULTIPROCESSORS;
        first.memory_limit = context->options.memory_limit ? first.memory_limit : (size_t)H200_FREE_GIB << 30;
    }
    *plan = (plan_report){first.is_gpu ? CUBESUM_BACKEND_CUDA : CUBESUM_BACKEND_CPU, device,
                          first.memory_limit, .assumed = assumed};
    SCOPED(arena_free) arena memory = {0};
    proof_inputs inputs;
    CUBESUM_TRY(
        inputs_read(&inputs, &(planner){&memory, .machine = first}, wanted->statement, wanted->data, error));
    first.rank = 0;
    first.ranks = ranks;
    return make_report(plan, (proof_job){&inputs, bench_subject_of(wanted->subject)->phases}, first, error);
}
