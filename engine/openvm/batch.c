/* The batch sumcheck. OpenVM has three claims for each AIR: its numerators, its denominators and its
 * constraints. The GKR's leaves give the sums of the first two before they are weighed, so here they are one
 * leaf claim, and the device batches all. */
#include "engine/math/weights.h"
#include "engine/prover/sessions.h"
#include "state.h"

typedef struct batch_prover {
    openvm_state *state;
    const segment *segment;
    const field_ops *field;
    const sumcheck_shape *part;
    element (*terms)[FRACTION_VALUES]; /* by AIR, in the proof's order */
    size_t *places;                    /* in that order, by id */
    element *of_constraints, *of_airs; /* the powers of lambda, and of mu */
    element zerocheck_eq[MAX_SKIP_POINTS];
    claim_inputs *claims;
    element *claim_weights;
    cubesum_session *session;
} batch_prover;

static const air_table *air_at(const batch_prover *self, size_t place) {
    return &self->segment->instance.system->tables[self->segment->air_ids[place]];
}

static cubesum_status allocate(batch_prover *self, arena *memory, cubesum_error *error) {
    const instance *claimed = &self->segment->instance;
    self->places = ARENA_ARRAY(memory, size_t, claimed->system->table_count);
    self->of_constraints = ARENA_ARRAY(memory, element, claimed->most_constraints + 1);
    self->of_airs = ARENA_ARRAY(memory, element, (FRACTION_VALUES + 1) * self->segment->air_count);
    self->claims = ARENA_ARRAY(memory, claim_inputs, claimed->system->claim_count);
    self->claim_weights = ARENA_ARRAY(memory, element, self->part->claim_count);
    ARENA_TRY(self->terms, memory, self->segment->air_count, error);
    for (size_t place = 0; place < self->segment->air_count; place++)
        self->places[self->segment->air_ids[place]] = place;
    return CUBESUM_OK;
}

/* A zerocheck's eq takes one coordinate for all skipped variables, and a leaf claim's one for each. */
static void draw_zerochecks(batch_prover *self) {
    openvm_state *state = self->state;
    element *xi = state->leaves.point;
    for (size_t i = state->made->view.layer_count; i < self->part->skip + self->part->round_count; i++)
        xi[i] = transcript_sample_element(&state->transcript);
    weights_of_powers(self->field, self->of_constraints, transcript_sample_element(&state->transcript),
                      self->segment->instance.most_constraints);
    subgroup_weights(self->field, self->zerocheck_eq, self->part->skip, xi[0]);
}

/* A denominator's term leaves out alpha. */
static void send_terms(const batch_prover *self, size_t place) {
    const field_ops *field = self->field;
    openvm_state *state = self->state;
    const lookup_list *list = &air_at(self, place)->lookups;
    element *terms = self->terms[place];
    for (size_t i = list->first; i < list->first + list->count; i++) {
        element weight = state->leaves.weights[i];
        terms[0] = field->add(terms[0], field->mul(weight, state->leaves.numerators[i]));
        terms[1] = field->add(
            terms[1], field->mul(weight, field->sub(state->leaves.denominators[i], state->drawn.gamma)));
    }
    messages_send(&state->transcript, &state->made->airs[place].numerator_term, &terms[0], 1);
    messages_send(&state->transcript, &state->made->airs[place].denominator_term, &terms[1], 1);
}

/* NULL without memory. */
static const element *weigh_atoms(const batch_prover *self, size_t id) {
    const field_ops *field = self->field;
    openvm_state *state = self->state;
    const constraint_system *system = self->segment->instance.system;
    const lookup_list *list = &system->tables[id].lookups;
    const element *of_terms = self->of_airs + FRACTION_VALUES * self->places[id];
    element of_counts = field->mul(of_terms[0], trace_count_share(&self->segment->inputs.traces[id]));
    element *weights = ARENA_ARRAY(&state->common.memory, element, list->forms.atom_count);
    for (size_t i = 0; weights && i < list->count; i++) {
        element eq = state->leaves.weights[list->first + i];
        element fraction[] = {field->mul(eq, of_counts), field->mul(eq, of_terms[1])};
        element tag = field->sub(lookups_offset(system, &state->drawn, &list->items[i]), state->drawn.gamma);
        lookups_weigh_atoms(field, weights, list, &list->items[i], &state->drawn, fraction);
        weights[ATOM_ONE] = field->add(weights[ATOM_ONE], field->mul(fraction[1], tag));
    }
    return weights;
}

static cubesum_status weigh_claims(const batch_prover *self, cubesum_error *error) {
    const instance *claimed = &self->segment->instance;
    const element *of_zerochecks = self->of_airs + FRACTION_VALUES * self->segment->air_count;
    for (size_t i = 0; i < self->part->claim_count; i++) {
        size_t number = self->part->claims[i], id = claimed->system->claims[number].table;
        bool is_zero = claimed->system->claims[number].kind == CLAIM_ZERO;
        self->claim_weights[i] = is_zero ? of_zerochecks[self->places[id]] : self->field->one;
        self->claims[number] =
            (claim_inputs){claimed->publics, is_zero ? self->of_constraints : weigh_atoms(self, id),
                           self->state->leaves.point, .skip_eq = is_zero ? self->zerocheck_eq : NULL};
        if (!self->claims[number].weights)
            return OUT_OF_MEMORY(error);
    }
    return CUBESUM_OK;
}

/* Gives the challenge of a round that has been sent. */
static element draw_coordinate(const batch_prover *self, size_t index) {
    cubesum_value *coordinate = (cubesum_value *)&self->state->made->view.r[index];
    *coordinate = cubesum_transcript_sample_value(&self->state->transcript);
    return self->field->from_value(coordinate);
}

/* Without a skip, the univariate round is the constant sum, and its challenge binds nothing. */
static cubesum_status prove_rounds(const batch_prover *self, cubesum_error *error) {
    cubesum_transcript *transcript = &self->state->transcript;
    const cubesum_openvm_proof *proof = &self->state->made->view;
    const batching *batch = &self->session->batching;
    size_t count = self->part->skip ? batch->coefficient_count : 1;
    messages_send(transcript, proof->univariate_round_coeffs,
                  self->part->skip ? batch->polynomial : &batch->sum, count);
    transcript_observe_values(transcript, proof->univariate_round_coeffs + count,
                              proof->univariate_count - count);
    element challenge = draw_coordinate(self, 0);
    if (self->part->skip)
        CUBESUM_TRY(session_bind(self->session, challenge, error));
    for (size_t round = 0; round < proof->round_count; round++) {
        messages_send_round(transcript, proof->sumcheck_round_polys + round * proof->round_values,
                            proof->round_values, batch->polynomial, batch->coefficient_count);
        CUBESUM_TRY(session_bind(self->session, draw_coordinate(self, 1 + round), error));
    }
    return CUBESUM_OK;
}

/* The common main's columns are a table's last, and a proof's first. */
static void write_openings(const batch_prover *self, size_t index) {
    size_t id = self->part->tables[index].number, place = self->places[id];
    const air_table *air = air_at(self, place);
    const element *values = session_final_values(self->session, index);
    size_t width = air->column_count, first_common = width - self->segment->key->airs[id].common_width;
    cubesum_value *opening = (cubesum_value *)self->state->made->airs[place].column_openings;
    for (size_t i = 0; i < width; i++)
        for (size_t row = 0; row <= air->evaluates_all_next_rows; row++)
            *opening++ = self->field->to_value(values[row * width + (first_common + i) % width]);
}

/* A next row that is not opened is observed as 0. */
static void observe_openings(const batch_prover *self, size_t place, bool of_common_main) {
    const air_table *air = air_at(self, place);
    const cubesum_value *openings = self->state->made->airs[place].column_openings;
    size_t common = self->segment->key->airs[self->segment->air_ids[place]].common_width;
    for (size_t i = of_common_main ? 0 : common; i < (of_common_main ? common : air->column_count); i++) {
        cubesum_value pair[2] = {openings[i << air->evaluates_all_next_rows]};
        if (air->evaluates_all_next_rows)
            pair[1] = openings[2 * i + 1];
        transcript_observe_values(&self->state->transcript, pair, 2);
    }
}

static void send_openings(const batch_prover *self) {
    for (size_t i = 0; i < self->part->table_count; i++)
        write_openings(self, i);
    for (size_t place = 0; place < self->segment->air_count; place++)
        observe_openings(self, place, true);
    for (size_t place = 0; place < self->segment->air_count; place++)
        observe_openings(self, place, false);
}

static cubesum_status prove_batch(proof_state *common, const void *schedule, cubesum_error *error) {
    openvm_state *state = openvm_state_of(common);
    batch_prover self = {state, state->segment, state->transcript.field,
                         .part = layout_first_sumcheck(common->inputs->layout)};
    size_t count = self.segment->air_count;
    CUBESUM_TRY(allocate(&self, &common->memory, error));
    draw_zerochecks(&self);
    for (size_t place = 0; place < count; place++)
        send_terms(&self, place);
    weights_of_powers(self.field, self.of_airs, transcript_sample_element(&state->transcript),
                      (FRACTION_VALUES + 1) * count);
    CUBESUM_TRY(weigh_claims(&self, error));
    element sum = self.field->dot((const element *)self.terms, self.of_airs, FRACTION_VALUES * count);
    session_inputs inputs = {self.claims, {self.claim_weights, sum}};
    CUBESUM_TRY(sessions_open(common->context, &self.session, schedule, self.part, &inputs, error));
    cubesum_status status = prove_rounds(&self, error);
    if (status == CUBESUM_OK)
        send_openings(&self);
    session_close(self.session);
    return status;
}

const phase phase_of_openvm_batch = {"sumchecks", STAGE_PROVE, sizeof(sessions_plan), sessions_plan_claims,
                                     .run = prove_batch};
