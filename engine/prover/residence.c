#include "residence.h"

#include "filled.h"

static machine with_limit(machine rank, size_t memory_limit) {
    rank.memory_limit = memory_limit;
    return rank;
}

/* Loaded tables leave a quarter of what can be spared to the folds. */
cubesum_status residence_plan(proof_plan *plan, proof_job job, machine rank, cubesum_error *error) {
    size_t aim = rank.tuning.streamed_folds ? 0 : rank.held_bytes + machine_budget(&rank).aim;
    CUBESUM_TRY(proof_plan_make(plan, job, with_limit(rank, SIZE_MAX), SIZE_MAX, error));
    if (plan->peak_bytes <= min_u64(aim, rank.memory_limit))
        return CUBESUM_OK;
    CUBESUM_TRY(proof_plan_make(plan, job, with_limit(rank, 0), 0, error));
    if (plan->peak_bytes > rank.memory_limit)
        return CUBESUM_OK;
    CUBESUM_TRY(proof_plan_make(plan, job, rank, bytes_left(aim, plan->peak_bytes) / 4 * 3, error));
    /* A short table that is loaded may no longer be worth streaming, and then keeps more than that quarter.
     */
    return plan->peak_bytes <= rank.memory_limit ? CUBESUM_OK : proof_plan_make(plan, job, rank, 0, error);
}

static int fullest_rank(const proof_inputs *inputs, int ranks) {
    const constraint_system *system = inputs->instance->system;
    int fullest = 0;
    double most = 0;
    for (int rank = 0; rank < ranks; rank++) {
        double bytes = 0;
        for (size_t i = 0; i < system->table_count; i++) {
            size_t leaf_bytes = system->tables[i].lookups.count * FRACTION_VALUES * sizeof(element);
            bytes += (double)shard_on_rank(inputs->traces[i].shard, rank, ranks).rows *
                     (double)(inputs->traces[i].row_bytes + leaf_bytes);
        }
        if (bytes > most) {
            most = bytes;
            fullest = rank;
        }
    }
    return fullest;
}

/* Of a committed proof, any rank with slabs may have most lanes, or most positions. */
int residence_next_heavy_rank(const proof_inputs *inputs, int rank, int ranks) {
    int first_owner = shard_first_owner(ranks);
    if (rank + 1 >= first_owner ||
        (inputs->use != INPUTS_PLAIN && rank + 1 < (int)inputs->instance->system->slabs))
        return rank + 1;
    int fullest = rank == 0 && inputs->use == INPUTS_PLAIN ? fullest_rank(inputs, ranks) : 0;
    return fullest > 0 && fullest < first_owner ? fullest : first_owner;
}

cubesum_status residence_least_memory(size_t *bytes, proof_job job, machine any_rank, cubesum_error *error) {
    SCOPED(proof_plan_close) proof_plan plan = {0};
    *bytes = 0;
    FOR_EACH_HEAVY_RANK(any_rank, job.inputs) {
        CUBESUM_TRY(proof_plan_make(&plan, job, with_limit(any_rank, 0), 0, error));
        *bytes = max_u64(*bytes, plan.peak_bytes);
    }
    return CUBESUM_OK;
}

cubesum_status residence_enough_ranks(int *ranks, proof_job job, machine any_rank, cubesum_error *error) {
    for (size_t least;
         (*ranks = any_rank.ranks = 1 << variables_of((uint64_t)any_rank.ranks + 1)) <= MAX_RANKS;) {
        CUBESUM_TRY(residence_least_memory(&least, job, any_rank, error));
        if (least <= any_rank.memory_limit)
            return CUBESUM_OK;
    }
    *ranks = 0;
    return CUBESUM_OK;
}

/* The need is the largest of any rank, so that it will do as the limit of all. */
static cubesum_status refuse(const cubesum_context *context, proof_job job, size_t own_need,
                             cubesum_error *error) {
    machine here = context_machine(context);
    size_t least;
    int ranks;
    cubesum_error cause;
    CUBESUM_TRY(residence_least_memory(&least, job, here, error));
    CUBESUM_TRY(residence_enough_ranks(&ranks, job, here, error));
    (void)workspace_check_limit(context, max_u64(own_need, least) - here.held_bytes, &cause);
    return ranks ? CUBESUM_FAIL(error, CUBESUM_FAILED, "%.900s; %d ranks would fit", cause.message, ranks)
                 : CUBESUM_FAIL(error, CUBESUM_FAILED, "%.900s; more ranks would not fit either",
                                cause.message);
}

/* Less than this is mapped in no time. A region also has this much to spare, as blocks leave gaps. */
enum { LEAST_REGION_BYTES = 64 << 20 };

/* 0 if there is to be none. The mail leaves a gap before the tables that it brings. Under a limit, a GPU's
 * pool holds no more than its blocks need. */
static size_t region_bytes(const cubesum_context *context, const proof_plan *plan) {
    size_t bytes = plan->peak_bytes - plan->loaded_bytes + plan->placing.mail_bytes;
    const backend *main = context->main;
    bool may_map = main->ops->begin_allocating && !main->memory_limit && !context->options.allocate;
    return may_map && bytes > LEAST_REGION_BYTES ? bytes + LEAST_REGION_BYTES : 0;
}

/* A block that finds no gap comes from the pool, so there must be memory for all of them beside the region.
 * Otherwise the pool gets its pages, which are at least mapped by now. */
static void open_region(cubesum_context *context, proof_plan *plan, size_t bytes) {
    backend *main = context->main;
    machine here = context_machine(context);
    char *block = main->ops->end_allocating(main);
    if (block && 2 * bytes <= machine_budget(&here).aim)
        region_open(&context->phase_memory, &plan->memory, main, block, bytes);
    else if (block)
        main->ops->release(main, block);
}

/* Meanwhile a GPU gets ready for the phases: it maps their memory, and loads their machine code. */
static cubesum_status load_tables(cubesum_context *context, proof_plan *plan, cubesum_error *error) {
    backend *main = context->main;
    size_t mapped_bytes = region_bytes(context, plan);
    if (mapped_bytes)
        main->ops->begin_allocating(main, mapped_bytes);
    cubesum_status status = CUBESUM_OK;
    const constraint_system *system = plan->inputs.instance->system;
    for (size_t i = 0; status == CUBESUM_OK && i < system->table_count; i++) {
        if (plan->inputs.use != INPUTS_FOR_KEY)
            status =
                filled_allocate(context, &plan->memory, &plan->inputs.traces[i], &system->tables[i], error);
        if (status == CUBESUM_OK && plan->loads[i])
            status = trace_load(context, &plan->memory, &plan->inputs.traces[i], error);
    }
    if (mapped_bytes)
        open_region(context, plan, mapped_bytes);
    if (main->ops->code)
        main->ops->code->await_cache(main);
    return status == CUBESUM_OK ? main->ops->finish(main, error) : status;
}

cubesum_status residence_load(cubesum_context *context, proof_plan *plan, proof_job job, uint64_t purpose,
                              cubesum_error *error) {
    CUBESUM_TRY(residence_plan(plan, job, context_machine(context), error));
    if (plan->peak_bytes > context->memory_limit)
        return refuse(context, job, plan->peak_bytes, error);
    context_expect_code(context, plan->code, false);
    CUBESUM_TRY(inputs_agree(context, job.inputs, purpose, error));
    context->main->ops->open_span("load");
    cubesum_status status = placement_move(&plan->placing, context, &plan->memory, &plan->inputs,
                                           load_tables(context, plan, error), error);
    context->main->ops->close_span();
    return status;
}
