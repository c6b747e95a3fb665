/* Proving OpenVM's constraint phase, and printing its messages as OpenVM's own structs have them. */
#include "openvm.h"
#include "proving.h"

enum { COEFFICIENTS = 4, LAYER_CLAIMS = 4, LAYER_ROUND_VALUES = 3 };

static json_t *words_as_json(const uint64_t *words, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)words[i]));
    return list;
}

static json_t *value_as_json(const cubesum_value *value) {
    return words_as_json(value->coefficients, COEFFICIENTS);
}

/* The next two take their values from `*values`, and move that on. */
static json_t *take_list(const cubesum_value **values, size_t count) {
    json_t *list = json_array();
    while (count-- > 0)
        json_array_append_new(list, value_as_json((*values)++));
    return list;
}

static json_t *take_rounds(const cubesum_value **values, size_t rounds, size_t count) {
    json_t *list = json_array();
    while (rounds-- > 0)
        json_array_append_new(list, take_list(values, count));
    return list;
}

/* The first layer has no rounds, and no list of them. */
static json_t *gkr_as_json(cubesum_openvm_proof proof) {
    json_t *claims = json_array(), *rounds = json_array();
    for (size_t layer = 0; layer < proof.layer_count; layer++) {
        const cubesum_value *own = proof.claims_per_layer + LAYER_CLAIMS * layer;
        json_array_append_new(claims, json_pack("{sosososo}", "p_xi_0", value_as_json(own), "p_xi_1",
                                                value_as_json(own + 2), "q_xi_0", value_as_json(own + 1),
                                                "q_xi_1", value_as_json(own + 3)));
        if (layer > 0)
            json_array_append_new(rounds, take_rounds(&proof.sumcheck_polys, layer, LAYER_ROUND_VALUES));
    }
    return json_pack("{sIsososo}", "logup_pow_witness", (json_int_t)proof.logup_pow_witness, "q0_claim",
                     value_as_json(&proof.q0_claim), "claims_per_layer", claims, "sumcheck_polys", rounds);
}

static json_t *openings_as_json(const openvm_key_file *key, const cubesum_openvm_air_proof *proof) {
    const cubesum_openvm_air *air = &key->airs[proof->air_id];
    const cubesum_value *values = proof->column_openings;
    json_t *parts = json_pack("[o]", take_list(&values, air->common_width << air->need_rot));
    if (openvm_key_preprocessed(key, proof->air_id))
        json_array_append_new(parts, take_list(&values, air->preprocessed_width << air->need_rot));
    for (size_t i = 0; i < air->cached_count; i++)
        json_array_append_new(parts, take_list(&values, air->cached_widths[i] << air->need_rot));
    return parts;
}

static json_t *batch_as_json(const openvm_key_file *key, cubesum_openvm_proof proof) {
    json_t *numerators = json_array(), *denominators = json_array(), *openings = json_array();
    for (size_t i = 0; i < proof.air_count; i++) {
        json_array_append_new(numerators, value_as_json(&proof.airs[i]->numerator_term));
        json_array_append_new(denominators, value_as_json(&proof.airs[i]->denominator_term));
        json_array_append_new(openings, openings_as_json(key, proof.airs[i]));
    }
    return json_pack("{sososososo}", "numerator_term_per_air", numerators, "denominator_term_per_air",
                     denominators, "univariate_round_coeffs",
                     take_list(&proof.univariate_round_coeffs, proof.univariate_count),
                     "sumcheck_round_polys",
                     take_rounds(&proof.sumcheck_round_polys, proof.round_count, proof.round_values),
                     "column_openings", openings);
}

static json_t *proof_as_json(const openvm_key_file *key, const cubesum_openvm_proof *proof) {
    const cubesum_value *point = proof->r;
    return json_pack("{sososos{sosisi}}", "gkr_proof", gkr_as_json(*proof), "batch_constraint_proof",
                     batch_as_json(key, *proof), "r", take_list(&point, 1 + proof->round_count),
                     "sponge_after", "state", words_as_json(proof->sponge.words, CUBESUM_MAX_SPONGE_WORDS),
                     "absorb_idx", (int)proof->sponge.pending, "sample_idx", (int)proof->sponge.available);
}

typedef struct openvm_run {
    openvm_input input;
    cubesum_openvm_proof *proof;
    proving costs;
    double joined;
} openvm_run;

/* The steps add up to the total. */
static json_t *timings_as_json(const job *self, const openvm_run *run) {
    const double *stage_ms = run->costs.times.stage_ms;
    double now = milliseconds_now(),
           proved = run->costs.compared + stage_ms[STAGE_LOAD] + stage_ms[STAGE_PROVE];
    return json_pack("{sfsfsfsfsfsfsf}", "join", run->joined - self->started, "key",
                     run->input.read - run->joined, "start", run->costs.compared - run->input.read, "load",
                     stage_ms[STAGE_LOAD], "prove", stage_ms[STAGE_PROVE], "finish", now - proved, "total",
                     now - self->started);
}

static cubesum_status prove(job *self, openvm_run *run, cubesum_error *error) {
    CUBESUM_TRY(openvm_input_open(&run->input, self, error));
    run->costs.compared = milliseconds_now();
    context_take_usage(self->context);
    cubesum_status status =
        openvm_prove(self->context, &run->proof, &run->costs.times, &run->input.job, error);
    run->costs.usage = context_take_usage(self->context);
    CUBESUM_TRY(claims_after_work(self->comm, &self->input, status, error));
    if (self->rank != 0)
        return CUBESUM_OK;
    json_t *report = proof_as_json(&run->input.files.key, run->proof);
    if (self->options.json)
        proving_add_costs(with_machine(report, self->info), &run->costs, timings_as_json(self, run));
    output_print_json(report);
    return CUBESUM_OK;
}

cubesum_status command_openvm_prove(job *self, cubesum_error *error) {
    openvm_run run = {.joined = milliseconds_now()};
    cubesum_status status = prove(self, &run, error);
    cubesum_openvm_proof_destroy(run.proof);
    openvm_input_close(&run.input);
    return status;
}
