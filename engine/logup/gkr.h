/* The GKR prover: the round driver's client for layers of fractions. */
#pragma once

#include "engine/sumcheck/grid.h"
#include "layer_jobs.h"
#include "leaves.h"

typedef struct job_queue {
    layer_job *jobs;
    size_t count;
} job_queue;

typedef struct gkr_prover {
    const tree_set *trees;
    leaf_maker *leaves; /* NULL if they are the caller's */
    gkr_channel *channel;
    round_driver driver;
    /* Of all trees at a location. An axis holds a quadratic's values at 0 and 1, and its leading coefficient.
     */
    grid grids[LOCATIONS];
    element points[LOCATIONS][MAX_LAYER_POINTS];
    element *weights;   /* of the live trees, with their denominators' halved */
    element *children;  /* as the bundle ends in them */
    uint64_t *gathered; /* where the layer's next gather goes */
    job_queue folding, others;
} gkr_prover;

/* For open trees, and a channel whose proof it will write. A stack's channel has one tree. */
cubesum_status gkr_open(gkr_prover *self, arena *memory, const tree_set *trees, leaf_maker *leaves,
                        gkr_channel *to, cubesum_error *error);

/* Collective, once the trees are built. It leaves their claims in the channel. */
cubesum_status gkr_prove(gkr_prover *self, cubesum_error *error);
