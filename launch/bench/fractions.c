/* Timing cubesum_gkr_prove on one tree: the first table, whose two sources are a column each. */
#include "engine/logup/gkr_planning.h"
#include "engine/prover/phases.h"
#include "subjects.h"

typedef struct gkr_run {
    cubesum_transcript transcript;
    cubesum_tree tree;
    cubesum_gkr_config config;
    cubesum_tree_claim claim;
} gkr_run;

static void begin_run(gkr_run *run, const trace *table) {
    run->transcript = transcript_start(table->field, CUBESUM_SPONGE_DEFAULT);
    run->tree =
        (cubesum_tree){sizeof run->tree, table->shard.height, 1, &table->sources[0], &table->sources[1]};
    run->config = (cubesum_gkr_config){sizeof run->config,
                                       table->field->id,
                                       table->shard.order,
                                       &run->tree,
                                       1,
                                       .transcript = &run->transcript};
}

static cubesum_status plan(void *schedule, planner *total, const proof_inputs *inputs, cubesum_error *error) {
    (void)schedule;
    const trace *table = inputs->traces;
    gkr_run run;
    forest shapes;
    begin_run(&run, table);
    CUBESUM_TRY(forest_read(&shapes, total->memory, &run.config, error));
    tree_plan tree = {table->shard, .has_base_leaves = table->sources[0].type == CUBESUM_BASE ||
                                                       table->sources[1].type == CUBESUM_BASE};
    gkr_plan planned = {&shapes, .trees = &tree};
    CUBESUM_TRY(gkr_plan_make(&planned, total, error));
    planner_add_agreement(total);
    gkr_plan_add_cost(total, &planned);
    planner_add_memory(total, add_bytes(planned.bytes[ON_DEVICE], table->copy_bytes));
    return CUBESUM_OK;
}

static cubesum_status prove(const bench_setup *job, bench_output *made, cubesum_error *error) {
    gkr_run run;
    begin_run(&run, only_table(job));
    CUBESUM_TRY(cubesum_gkr_proof_length(&made->value_count, &run.config, error));
    ARENA_TRY(made->values, &made->memory, made->value_count, error);
    return cubesum_gkr_prove(job->context, &run.claim, made->values, made->value_count, &run.config, error);
}

static cubesum_status verify(const bench_setup *job, const bench_output *made, cubesum_error *error) {
    gkr_run run;
    begin_run(&run, only_table(job));
    CUBESUM_TRY(cubesum_gkr_verify(&run.claim, made->values, made->value_count, &run.config, error));
    cubesum_matrix leaves = only_matrix(job);
    cubesum_value found[FRACTION_VALUES];
    CUBESUM_TRY(cubesum_evaluate(job->context, found, &leaves, run.claim.point, error));
    return memcmp(found, &run.claim.leaves, sizeof found) == 0
               ? CUBESUM_OK
               : REJECTED(error, "the GKR does not end in the leaves");
}

static const phase *const phases[] = {&phases_binding, &(const phase){"fractions", STAGE_PROVE, .plan = plan},
                                      &phases_check, NULL};

const subject fractions_subject = {phases, prove, verify, NULL};
