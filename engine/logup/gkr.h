/* The GKR prover: the round driver's client for layers of fractions. */
#pragma once

#include "engine/sumcheck/driver.h"
#include "engine/sumcheck/grid.h"
#include "engine/verifier/gkr_channel.h"
#include "trees.h"

/* For trees whose leaves are not the caller's: makes a layer in those that do not keep it. */
typedef struct layer_maker {
    void (*make)(void *user, unsigned layer);
    void *user;
} layer_maker;

typedef struct gkr_prover {
    const tree_set *trees;
    gkr_channel *channel;
    round_driver driver;
    /* Of all trees at a location. An axis holds a quadratic's values at 0 and 1, and its leading coefficient.
     */
    grid grids[LOCATIONS];
    element points[LOCATIONS][MAX_LAYER_POINTS];
    element *weights;  /* of the live trees, with their denominators' halved */
    element *children; /* as the bundle ends in them */
    layer_maker maker;
    layer_pass queued;
    cubesum_order order; /* of its jobs */
} gkr_prover;

/* For open trees, and a channel whose proof it will write. */
cubesum_status gkr_open(gkr_prover *self, arena *memory, const tree_set *trees, layer_maker maker,
                        gkr_channel *to, cubesum_error *error);

/* Collective, once the trees are built. It leaves their claims in the channel. */
cubesum_status gkr_prove(gkr_prover *self, cubesum_error *error);
