/* From the proof of work to the point xi: LogUp-GKR over one stack, which is padded with 0 / alpha. */
#include "engine/math/weights.h"
#include "engine/runtime/grind.h"
#include "state.h"

static cubesum_status plan_challenges(void *schedule, planner *total, const proof_inputs *inputs,
                                      cubesum_error *error) {
    (void)schedule, (void)inputs, (void)error;
    planner_add_memory(total, workspace_aligned(sizeof(uint64_t)));
    return CUBESUM_OK;
}

static cubesum_status grind(openvm_state *self, cubesum_error *error) {
    cubesum_context *context = self->common.context;
    SCOPED(activity_end) activity_span span = activity_begin(context, ACTIVITY_GRINDING);
    SCOPED(arena_free) arena memory = {0};
    char *word;
    CUBESUM_TRY(workspace_take(context, &memory, &word, workspace_aligned(sizeof(uint64_t)), error));
    context->main->ops->clear(context->main, word, sizeof(uint64_t));
    return grind_on(context->main, &self->transcript, &self->made->view.logup_pow_witness,
                    self->segment->instance.system->lookup_pow_bits, (uint64_t *)word, error);
}

/* A message's first value weighs 1, and the tag before it is 0. */
static cubesum_status draw_challenges(proof_state *common, const void *schedule, cubesum_error *error) {
    (void)schedule;
    openvm_state *self = openvm_state_of(common);
    const instance *claimed = &self->segment->instance;
    size_t power_count = max_u64(lookups_most_powers(claimed), 2);
    ARENA_TRY(self->drawn.powers, &common->memory, power_count, error);
    CUBESUM_TRY(grind(self, error));
    self->drawn.gamma = transcript_sample_element(&self->transcript);
    weights_of_powers(claimed->system->field, self->drawn.powers + 1,
                      transcript_sample_element(&self->transcript), power_count - 1);
    self->made->view.q0_claim = claimed->system->field->to_value(claimed->system->field->one);
    return CUBESUM_OK;
}

static cubesum_status plan_gkr(void *schedule, planner *total, const proof_inputs *inputs,
                               cubesum_error *error) {
    return stack_plan_make(schedule, total, inputs->instance, inputs->placed,
                           segment_layers(inputs->instance), error);
}

typedef struct gkr_sender {
    cubesum_transcript *transcript;
    cubesum_openvm_proof *proof;
    size_t layers, rounds; /* so far */
} gkr_sender;

/* The root's numerator is 0, and is not sent. The first layer has no round, and draws no weight. */
static cubesum_status exchange(void *user, cubesum_value *challenges, size_t challenge_count,
                               cubesum_gkr_step kind, const cubesum_value *message, size_t count,
                               cubesum_error *error) {
    (void)error;
    gkr_sender *self = user;
    cubesum_openvm_proof *proof = self->proof;
    element sent[CHILDREN_VALUES];
    for (size_t i = 0; i < count; i++)
        sent[i] = self->transcript->field->from_value(&message[i]);
    if (kind == CUBESUM_GKR_ROOTS)
        messages_send(self->transcript, &proof->q0_claim, &sent[1], 1);
    else if (kind == CUBESUM_GKR_WEIGHTS)
        challenges[0] = challenges[1] = (cubesum_value){{1}};
    else if (kind == CUBESUM_GKR_ROUND)
        messages_send_round(self->transcript, proof->sumcheck_polys + GKR_ROUND_VALUES * self->rounds++,
                            GKR_ROUND_VALUES, sent, count);
    else
        messages_send(self->transcript, proof->claims_per_layer + CHILDREN_VALUES * self->layers++, sent,
                      count);
    if (self->layers > 0)
        challenges[challenge_count - 1] = cubesum_transcript_sample_value(self->transcript);
    return CUBESUM_OK;
}

static cubesum_status prove_gkr(proof_state *common, const void *schedule, cubesum_error *error) {
    openvm_state *self = openvm_state_of(common);
    size_t lookups = self->segment->instance.system->lookup_count;
    self->leaves.weights = ARENA_ARRAY(&common->memory, element, lookups);
    self->leaves.numerators = ARENA_ARRAY(&common->memory, element, lookups);
    ARENA_TRY(self->leaves.denominators, &common->memory, lookups, error);
    gkr_sender sender = {&self->transcript, .proof = &self->made->view};
    stack_inputs inputs = {self->drawn, .padding = self->drawn.gamma, exchange, &sender};
    return stack_prove(common->context, &self->leaves, schedule, &inputs, error);
}

const phase phase_of_openvm_challenges = {"challenges", STAGE_PROVE, 0, plan_challenges,
                                          .run = draw_challenges};

const phase phase_of_openvm_gkr = {"lookups", STAGE_PROVE, sizeof(stack_plan),
                                   plan_gkr,  prove_gkr,   has_lookups};
