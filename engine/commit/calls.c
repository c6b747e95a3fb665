/* The prover's calls of <cubesum/commitment.h>. */
#include "engine/base/fingerprint.h"
#include "engine/verifier/opening_call.h"
#include "opening_prover.h"

#include <stdlib.h>

struct cubesum_commitment {
    cubesum_context *context;
    arena memory;
    lane_layout layout;
    commitment_plan plan;
    held_commitment made;
};

/* `view` comes first, so that it can be freed. */
typedef struct owned_opening {
    cubesum_opening view;
    uint8_t bytes[];
} owned_opening;

static cubesum_status describe_traces(trace **traces, const planner *here, const lane_layout *layout,
                                      const cubesum_matrix *matrices, cubesum_error *error) {
    ARENA_TRY(*traces, here->memory, layout->table_count, error);
    for (size_t i = 0; i < layout->table_count; i++) {
        uint64_t height = matrices[i].height;
        (*traces)[i] =
            (trace){layout->field, machine_shard(&here->machine, layout->order, height, variables_of(height)),
                    .number = i};
        TRY_AT(trace_describe(&(*traces)[i], here, matrices[i].sources, 0, matrices[i].source_count, error),
               error, "matrix %zu", i);
    }
    return CUBESUM_OK;
}

/* The lanes are kept if an opening then fits too. The claims add little to that. */
static cubesum_status plan_commitment(cubesum_commitment *self, const cubesum_commitment_config *config,
                                      cubesum_error *error) {
    planner here = {&self->memory, .machine = context_machine(self->context)};
    cubesum_matrix *matrices;
    trace *traces;
    opening_claims none;
    opening_plan opening;
    CUBESUM_TRY(opening_call_read_config(&self->layout, &matrices, &self->memory, config, error));
    here.machine.slabs = self->layout.slabs;
    CUBESUM_TRY(describe_traces(&traces, &here, &self->layout, matrices, error));
    CUBESUM_TRY(opening_claims_start(&none, &self->memory, &self->layout, error));

    planner trial = here;
    lane_source source = {&self->layout, .traces = traces};
    commitment_plan_make(&self->plan, &trial, source, true);
    CUBESUM_TRY(opening_plan_make(&opening, &trial, &self->plan.lanes, &none, error));
    if (here.machine.tuning.streamed_folds ||
        trial.cost.peak_bytes - here.machine.held_bytes > machine_budget(&here.machine).aim)
        commitment_plan_make(&self->plan, &here, source, false);
    return workspace_check_limit(self->context, add_bytes(self->plan.held_bytes, self->plan.block_bytes),
                                 error);
}

static uint64_t fingerprint_of(const lane_layout *layout) {
    uint64_t print =
        fingerprint_number(layout->field->id << 2 | layout->order << 1 | layout->hash, layout->slabs);
    for (const laid_table *table = layout->tables; table < layout->tables + layout->table_count; table++)
        print = fingerprint_number(fingerprint_number(print, table->height), table->width);
    return print;
}

static cubesum_status commit(cubesum_commitment *self, uint8_t *root, const cubesum_commitment_config *config,
                             cubesum_error *error) {
    REQUIRE(root, error);
    CUBESUM_TRY(plan_commitment(self, config, error));
    CUBESUM_TRY(comm_agree(self->context->comm, CUBESUM_OK, fingerprint_of(&self->layout), error));
    CUBESUM_TRY(commitment_make(&self->made, self->context, &self->memory, &self->plan, error));
    memcpy(root, tree_root(&self->made.tree), sizeof(digest));
    return CUBESUM_OK;
}

cubesum_status cubesum_commit(cubesum_context *context, cubesum_commitment **commitment, uint8_t *root,
                              const cubesum_commitment_config *config, cubesum_error *error) {
    REQUIRE(commitment, error);
    *commitment = NULL;
    REQUIRE(context, error);
    cubesum_error cause = {0};
    cubesum_commitment *made = calloc(1, sizeof *made);
    if (made)
        made->context = context;
    cubesum_status status = made ? commit(made, root, config, &cause) : OUT_OF_MEMORY(&cause);
    status = context_conclude(context, status, &cause, error);
    if (status == CUBESUM_OK)
        *commitment = made;
    else
        cubesum_commitment_destroy(made);
    return status;
}

void cubesum_commitment_destroy(cubesum_commitment *commitment) {
    if (commitment)
        arena_free(&commitment->memory);
    free(commitment);
}

static cubesum_status open_claims(const cubesum_commitment *self, owned_opening **made,
                                  cubesum_transcript *after, const cubesum_evaluation_claim *claims,
                                  const cubesum_transcript *transcript, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    planner here = {&memory, .machine = context_machine(self->context)};
    opening_claims read;
    opening_plan plan;
    CUBESUM_TRY(opening_call_begin(&read, after, &memory, &self->layout, tree_root(&self->made.tree)->bytes,
                                   claims, transcript, error));
    CUBESUM_TRY(opening_plan_make(&plan, &here, &self->plan.lanes, &read, error));
    size_t space = whir_most_bytes(self->layout.field, self->layout.lanes);
    if (!(*made = malloc(sizeof **made + space)))
        return OUT_OF_MEMORY(error);
    opening_bytes stream = {(*made)->bytes, (*made)->bytes, .length = space};
    CUBESUM_TRY(opening_prove(self->context, &plan, &self->made, &read, &stream, after, error));
    (*made)->view = (cubesum_opening){stream.bytes, stream.position};
    return CUBESUM_OK;
}

cubesum_status cubesum_open(cubesum_commitment *commitment, cubesum_opening **opening,
                            const cubesum_evaluation_claim *claims, cubesum_transcript *transcript,
                            cubesum_error *error) {
    REQUIRE(opening, error);
    *opening = NULL;
    REQUIRE(commitment, error);
    cubesum_error cause = {0};
    cubesum_transcript after;
    owned_opening *made = NULL;
    cubesum_status status = open_claims(commitment, &made, &after, claims, transcript, &cause);
    status = context_conclude(commitment->context, status, &cause, error);
    if (status != CUBESUM_OK) {
        free(made);
        return status;
    }
    *opening = &made->view;
    if (transcript)
        *transcript = after;
    return CUBESUM_OK;
}

void cubesum_opening_destroy(cubesum_opening *opening) { free(opening); }
