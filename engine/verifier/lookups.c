#include "lookups.h"

#include "engine/base/arguments.h"
#include "engine/math/weights.h"

size_t lookups_power_count(const lookup_list *list) {
    size_t longest = 0;
    for (size_t i = 0; i < list->count; i++)
        longest = max_u64(longest, list->items[i].value_count);
    return longest + 2;
}

size_t lookups_most_powers(const instance *claimed) {
    size_t count = 0;
    for (size_t tree = 0; tree < claimed->forest.tree_count; tree++)
        count = max_u64(count, lookups_power_count(&lookups_table(claimed, tree)->air->lookups));
    return count;
}

void lookups_sample_weights(tuple_weights *drawn, const instance *claimed, cubesum_transcript *transcript) {
    weights_of_powers(claimed->system->field, drawn->powers, transcript_sample_element(transcript),
                      lookups_most_powers(claimed));
    drawn->gamma = transcript_sample_element(transcript);
}

cubesum_status lookups_draw_weights(channel *self, tuple_weights *drawn, cubesum_error *error) {
    ARENA_TRY(drawn->powers, self->memory, lookups_most_powers(self->instance), error);
    lookups_sample_weights(drawn, self->instance, &self->transcript);
    return CUBESUM_OK;
}

element lookups_offset(const constraint_system *system, const tuple_weights *drawn,
                       const air_lookup *lookup) {
    const field_ops *field = system->field;
    const air_bus *bus = &system->buses[lookup->bus];
    element tags[] = {field->from_integer(bus->first_tag), field->from_integer(bus->last_tag)};
    element weights[] = {drawn->powers[0], drawn->powers[lookup->value_count + 1]};
    return field->add(drawn->gamma, field->dot(tags, weights, 2));
}

/* Hands an output's weight on to its atoms. */
static void weigh_atoms(const field_ops *field, element *weights, const affine_forms *forms, size_t output,
                        element weight) {
    for (uint32_t i = forms->starts[output]; i < forms->starts[output + 1]; i++) {
        affine_term term = forms->terms[i];
        bool is_plain = element_equal(affine_factor(term), field->one);
        weights[term.atom] =
            field->add(weights[term.atom], is_plain ? weight : field->mul(weight, affine_factor(term)));
    }
}

void lookups_weigh_atoms(const field_ops *field, element *weights, const lookup_list *list,
                         const air_lookup *lookup, const tuple_weights *drawn,
                         const element fraction[FRACTION_VALUES]) {
    for (uint32_t i = 0; i < lookup->value_count; i++)
        weigh_atoms(field, weights, &list->forms, lookup->first_output + i,
                    field->mul(fraction[1], drawn->powers[i + 1]));
    weigh_atoms(field, weights, &list->forms, lookup->first_output + lookup->value_count, fraction[0]);
}

/* A denominator is 1, plus on real rows its offset less 1, plus its values' part, which alone is claimed. */
static cubesum_status draw_claim(channel *self, size_t tree, const tuple_weights *drawn,
                                 const tree_claim *end, element delta, cubesum_error *error) {
    const constraint_system *system = self->instance->system;
    const field_ops *field = system->field;
    const instance_table *table = lookups_table(self->instance, tree);
    const lookup_list *list = &table->air->lookups;
    size_t claim = self->instance->tree_claims[tree];
    unsigned lookup_bits = variables_of(list->count);
    element *weights;
    ARENA_TRY(weights, self->memory, list->forms.atom_count + power_of_two(lookup_bits), error);
    element *eq = weights + list->forms.atom_count, offsets = element_zero();
    weights_of_fold(field, eq, CUBESUM_LOW, end->point + table->variables, lookup_bits);
    for (const air_lookup *lookup = list->items; lookup < list->items + list->count; lookup++, eq++) {
        lookups_weigh_atoms(field, weights, list, lookup, drawn, (element[]){*eq, field->mul(*eq, delta)});
        offsets = field->add(offsets,
                             field->mul(*eq, field->sub(lookups_offset(system, drawn, lookup), field->one)));
    }
    bit_weights bits[CUBESUM_MAX_VARIABLES];
    for (unsigned round = 0; round < table->variables; round++)
        bits[bit_of_round(system->order, table->variables, round)] = weights_of_bit(field, end->point[round]);
    offsets = field->mul(offsets, weights_below(field, bits, table->variables, table->height));
    element claimed = field->sub(field->sub(end->leaves[1], field->one), offsets);
    self->sums[claim] = field->add(end->leaves[0], field->mul(delta, claimed));
    return channel_set_claim(self, claim, weights, end->point, error);
}

cubesum_status lookups_draw_claims(channel *self, const tuple_weights *drawn, const tree_claim *ends,
                                   cubesum_error *error) {
    element delta = transcript_sample_element(&self->transcript);
    for (size_t tree = 0; tree < self->instance->forest.tree_count; tree++)
        CUBESUM_TRY(draw_claim(self, tree, drawn, &ends[tree], delta, error));
    return CUBESUM_OK;
}

cubesum_status lookups_verify(channel *self, cubesum_error *error) {
    const field_ops *field = self->instance->system->field;
    unsigned bits = self->instance->system->lookup_pow_bits;
    uint64_t nonce = self->proof->witness;
    if (bits ? cubesum_transcript_check_witness(&self->transcript, bits, nonce, NULL) != CUBESUM_OK
             : nonce != 0)
        return REJECTED(error, "the proof of work before the lookups is wrong");
    gkr_channel gkr;
    tuple_weights drawn;
    CUBESUM_TRY(lookups_draw_weights(self, &drawn, error));
    CUBESUM_TRY(gkr_channel_open(&gkr, self->memory, &self->instance->forest, &self->transcript,
                                 self->proof->gkr, error));
    CUBESUM_TRY(gkr_channel_verify(&gkr, error));
    element total[FRACTION_VALUES] = {element_zero(), field->one};
    for (size_t i = 0; i < gkr.forest->tree_count; i++)
        gkr_add_fraction(field, total, gkr.claims[i].root);
    if (!element_equal(total[0], element_zero()))
        return REJECTED(error, "the lookups' fractions do not add up to 0, so a bus is not balanced");
    return lookups_draw_claims(self, &drawn, gkr.claims, error);
}
