#include "messages.h"

#include "cubesum/session.h"
#include "engine/math/polynomial.h"

static void allocate_gkr(cubesum_openvm_proof *view, arena *memory, size_t layers) {
    view->layer_count = layers;
    view->claims_per_layer = ARENA_ARRAY(memory, cubesum_value, CHILDREN_VALUES * layers);
    view->sumcheck_polys = ARENA_ARRAY(memory, cubesum_value, GKR_ROUND_VALUES * (layers * (layers - 1) / 2));
}

static void allocate_rounds(cubesum_openvm_proof *view, arena *memory, const segment *proved) {
    view->round_values = proved->key->degree + 1;
    view->round_count = layout_first_sumcheck(&proved->layout)->round_count;
    view->univariate_count = view->round_values * (power_of_two(segment_skip(proved)) - 1) + 1;
    view->univariate_round_coeffs = ARENA_ARRAY(memory, cubesum_value, view->univariate_count);
    view->sumcheck_round_polys = ARENA_ARRAY(memory, cubesum_value, view->round_count * view->round_values);
    view->r = ARENA_ARRAY(memory, cubesum_value, 1 + view->round_count);
}

static void allocate_airs(openvm_proof *self, const segment *proved) {
    size_t count = self->view.air_count = proved->air_count;
    const cubesum_openvm_air_proof **listed =
        ARENA_ARRAY(&self->memory, const cubesum_openvm_air_proof *, count);
    self->view.airs = listed;
    self->airs = ARENA_ARRAY(&self->memory, cubesum_openvm_air_proof, count);
    for (size_t i = 0; self->airs && i < count; i++) {
        const air_table *air = &proved->instance.system->tables[proved->air_ids[i]];
        size_t openings = (size_t)air->column_count << air->evaluates_all_next_rows;
        self->airs[i] = (cubesum_openvm_air_proof){
            proved->air_ids[i], .column_openings = ARENA_ARRAY(&self->memory, cubesum_value, openings),
            .opening_count = openings};
        listed[i] = &self->airs[i];
    }
}

openvm_proof *messages_allocate(const segment *proved) {
    openvm_proof made = {0};
    allocate_gkr(&made.view, &made.memory, segment_layers(&proved->instance));
    allocate_rounds(&made.view, &made.memory, proved);
    allocate_airs(&made, proved);
    openvm_proof *self = ARENA_ARRAY(&made.memory, openvm_proof, 1);
    if (self)
        *self = made;
    else
        arena_free(&made.memory);
    return self;
}

void cubesum_openvm_proof_destroy(cubesum_openvm_proof *proof) {
    arena memory = proof ? ((openvm_proof *)proof)->memory : (arena){0};
    arena_free(&memory);
}

void messages_send(cubesum_transcript *transcript, const cubesum_value *place, const element *values,
                   size_t count) {
    transcript->field->to_values((cubesum_value *)place, values, count);
    transcript_observe_values(transcript, place, count);
}

void messages_send_round(cubesum_transcript *transcript, const cubesum_value *place, size_t count,
                         const element *coefficients, size_t coefficient_count) {
    const field_ops *field = transcript->field;
    element values[CUBESUM_MAX_ROUND_COEFFICIENTS];
    for (size_t i = 0; i < count; i++)
        values[i] = polynomial_at(field, coefficients, coefficient_count, field->from_integer(i + 1));
    messages_send(transcript, place, values, count);
}
