/* Random AIRs in OpenVM's form, with traces that satisfy them. */
#pragma once

#include "support.h"

enum { MOST_AIRS = 7, MOST_AIR_NODES = 512, MOST_AIR_CLAIMS = 24, MOST_MESSAGE = 4, MOST_AIR_PUBLICS = 2 };

typedef struct sample_air {
    size_t cached_widths[2], width;
    cubesum_openvm_node nodes[MOST_AIR_NODES];
    uint32_t constraints[MOST_AIR_CLAIMS], messages[MOST_AIR_CLAIMS][MOST_MESSAGE];
    cubesum_openvm_interaction interactions[MOST_AIR_CLAIMS];
    uint64_t publics[MOST_AIR_PUBLICS];
    uint64_t height; /* 0 if it is absent */
    /* Canonical, column after column. Each constraint gives the value of one of the last columns. */
    uint32_t *cells;
    uint32_t *stored; /* the same in Montgomery form, in the back end's memory */
} sample_air;

typedef struct openvm_sample {
    cubesum_openvm_config config;
    cubesum_openvm_air airs[MOST_AIRS];
    sample_air own[MOST_AIRS];
    cubesum_sponge_state sponge;
    cubesum_openvm_key *key;
    cubesum_openvm_proof *proofs[8]; /* by rank */
} openvm_sample;

/* The first AIR is present with 2^tallest rows, and the others have at most as many. */
openvm_sample *openvm_sample_create(unsigned l_skip, unsigned degree, unsigned tallest);
void openvm_sample_destroy(openvm_sample *self);

/* After `cells` have changed. */
void openvm_sample_store(openvm_sample *self);

/* Lists the present AIRs, last to first, with a source for this rank's rows of each. */
size_t openvm_sample_traces(const openvm_sample *self, const cubesum_context *context,
                            cubesum_openvm_trace *traces, cubesum_source *sources);

/* A rank's work. */
cubesum_status openvm_sample_prove(cubesum_context *context, void *sample, cubesum_error *error);

/* Which of the AIR's columns a variable reads. */
size_t openvm_column_of(const cubesum_openvm_air *air, cubesum_openvm_node variable);
