/* The calls of <cubesum/gkr.h> that prove, from leaves in a caller's sources. */
#include "engine/base/fingerprint.h"
#include "engine/trace/trace.h"
#include "engine/verifier/gkr_call.h"
#include "gkr.h"
#include "gkr_planning.h"

typedef struct gkr_job {
    planner planner;
    gkr_plan plan;
    trace *leaves; /* each tree's numerators, and its denominators */
    size_t bytes;
    tree_set trees;
    gkr_prover prover;
} gkr_job;

static cubesum_status describe_leaves(gkr_job *self, size_t tree, trace *rows, const cubesum_source *source,
                                      cubesum_error *error) {
    const forest *shapes = self->plan.forest;
    const tree_shape *shape = &shapes->trees[tree];
    shard part = machine_shard(&self->planner.machine, shapes->config.order, shape->given.height,
                               shape->row_variables);
    *rows = (trace){shapes->field, .shard = part};
    CUBESUM_TRY(trace_describe(rows, &self->planner, source, 0, 1, error));
    if (rows->column_count != shape->given.columns)
        return INVALID(error, "the source has %u columns, and the tree %zu", rows->column_count,
                       shape->given.columns);
    self->plan.trees[tree].leaves = part;
    self->plan.trees[tree].has_base_leaves |= rows->sources->type == CUBESUM_BASE;
    self->bytes = add_bytes(self->bytes, rows->copy_bytes);
    return CUBESUM_OK;
}

static cubesum_status plan_job(gkr_job *self, const cubesum_context *context, arena *memory,
                               const forest *shapes, cubesum_error *error) {
    self->planner = (planner){memory, .machine = context_machine(context)};
    self->plan = (gkr_plan){shapes, .trees = ARENA_ARRAY(memory, tree_plan, shapes->tree_count)};
    ARENA_TRY(self->leaves, memory, FRACTION_VALUES * shapes->tree_count, error);
    for (size_t i = 0; i < shapes->tree_count; i++) {
        const cubesum_tree *given = &shapes->trees[i].given;
        TRY_AT(describe_leaves(self, i, &self->leaves[2 * i], given->numerators, error), error,
               "tree %zu: numerators", i);
        TRY_AT(describe_leaves(self, i, &self->leaves[2 * i + 1], given->denominators, error), error,
               "tree %zu: denominators", i);
    }
    CUBESUM_TRY(gkr_plan_make(&self->plan, &self->planner, error));
    self->bytes = add_bytes(self->bytes, self->plan.bytes[ON_DEVICE]);
    return CUBESUM_OK;
}

cubesum_status cubesum_gkr_workspace(const cubesum_context *context, size_t *bytes,
                                     const cubesum_gkr_config *config, cubesum_error *error) {
    REQUIRE(context, error);
    REQUIRE(bytes, error);
    SCOPED(arena_free) arena memory = {0};
    forest shapes;
    gkr_job job = {0};
    CUBESUM_TRY(forest_read(&shapes, &memory, config, error));
    CUBESUM_TRY(plan_job(&job, context, &memory, &shapes, error));
    *bytes = job.bytes;
    return CUBESUM_OK;
}

static cubesum_status load(gkr_job *self, cubesum_context *context, gkr_call *call, cubesum_error *error) {
    CUBESUM_TRY(plan_job(self, context, call->memory, &call->forest, error));
    CUBESUM_TRY(workspace_check_limit(context, self->bytes, error));
    fraction_columns *leaves;
    ARENA_TRY(leaves, call->memory, call->forest.tree_count, error);
    CUBESUM_TRY(trees_open(&self->trees, context, call->memory, &self->plan, leaves, error));
    for (size_t i = 0; i < call->forest.tree_count; i++) {
        trace *pair = &self->leaves[2 * i];
        CUBESUM_TRY(trace_load(context, call->memory, &pair[0], error));
        CUBESUM_TRY(trace_load(context, call->memory, &pair[1], error));
        leaves[i] = (fraction_columns){trace_run(&pair[0]), trace_run(&pair[1]), pair->column_count};
    }
    return gkr_open(&self->prover, call->memory, &self->trees, NULL, &call->channel, error);
}

static uint64_t fingerprint_of(const forest *shapes) {
    uint64_t print = fingerprint_number(shapes->field->id, shapes->config.order);
    for (const tree_shape *tree = shapes->trees; tree < shapes->trees + shapes->tree_count; tree++)
        print = fingerprint_number(fingerprint_number(print, tree->given.height), tree->given.columns);
    return print;
}

cubesum_status cubesum_gkr_prove(cubesum_context *context, cubesum_tree_claim *claims, cubesum_value *proof,
                                 size_t length, const cubesum_gkr_config *config, cubesum_error *error) {
    REQUIRE(context, error);
    SCOPED(arena_free) arena memory = context_lend_memory(context, SPARE_GKR);
    gkr_call call = {.memory = &memory};
    gkr_job job = {0};
    cubesum_status status = gkr_call_begin(&call, claims, proof, length, CUBESUM_INVALID, config, error);
    if (status == CUBESUM_OK)
        status = load(&job, context, &call, error);
    CUBESUM_TRY(
        comm_agree(context->comm, status, status == CUBESUM_OK ? fingerprint_of(&call.forest) : 0, error));
    CUBESUM_TRY(trees_build(&job.trees, error));
    size_t flagged = trees_first_flagged(&job.trees);
    if (flagged < call.forest.tree_count)
        return error_bad_word("tree", flagged, error);
    CUBESUM_TRY(gkr_prove(&job.prover, error));
    gkr_call_give_claims(&call, claims);
    return CUBESUM_OK;
}
