/* LogUp's challenges, and the claims that they lead to. Prover and verifier draw them alike. */
#pragma once

#include "channel.h"
#include "gkr_channel.h"

static inline const instance_table *lookups_table(const instance *claimed, size_t tree) {
    return &claimed->tables[claimed->system->claims[claimed->tree_claims[tree]].table];
}

/* What makes a tuple a denominator. */
typedef struct tuple_weights {
    /* Of a bus's first tag, a tuple's values and the last tag, as far as any lookup needs them. */
    element *powers;
    element gamma;
} tuple_weights;

size_t lookups_power_count(const lookup_list *list);
size_t lookups_most_powers(const instance *claimed);

/* The first needs space for so many powers, and the second takes that. */
void lookups_sample_weights(tuple_weights *drawn, const instance *claimed, cubesum_transcript *transcript);
cubesum_status lookups_draw_weights(channel *self, tuple_weights *drawn, cubesum_error *error);

/* The part of a lookup's denominator that is not its values'. */
element lookups_offset(const constraint_system *system, const tuple_weights *drawn, const air_lookup *lookup);

/* Adds to the weights of the list's atoms, so that a leaf claim has the lookup's count times the first of
 * `fraction`, and its values' part of the denominator times the second. */
void lookups_weigh_atoms(const field_ops *field, element *weights, const lookup_list *list,
                         const air_lookup *lookup, const tuple_weights *drawn,
                         const element fraction[FRACTION_VALUES]);

/* After the GKR, which ended in one of these for each tree: what the sumcheck then has to show. */
cubesum_status lookups_draw_claims(channel *self, const tuple_weights *drawn, const tree_claim *ends,
                                   cubesum_error *error);

/* From the proof of work to the leaf claims. */
cubesum_status lookups_verify(channel *self, cubesum_error *error);
