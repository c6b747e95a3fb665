/* One of a session's claims: the host's part of its rounds. Coordinates and challenges of 0 and 1 work. */
#pragma once

#include "engine/math/hypercube.h"
#include "engine/runtime/machine.h"
#include "engine/trace/view.h"
#include "grid.h"

typedef struct claim_plan {
    const cubesum_program *program;
    size_t number; /* of its inputs */
    bool has_eq, is_zero;
    /* Planned. */
    bool is_expanded; /* into products; else its one term is the whole program */
    const bytecode *terms;
    size_t term_count;
    unsigned first_coset, cosets; /* of the subgroup: a skip sums it from the first, up to so many */
    unsigned coset_shift;         /* 1 if each of those stands for the next */
    size_t constants_at, eq_at, skip_eq_at; /* presets */
    size_t eq_factors_at[LOCATIONS];
    size_t kept_at; /* in a batched session */
} claim_plan;

typedef struct claim_term {
    grid grid;
    element coefficient;
} claim_term;

/* What the claims of a session share. */
typedef struct claim_tools {
    unsigned skip;
    bool is_batched, has_skip_eq;
    char *presets;
    element *slots;                           /* for program_evaluate */
    element inverses[CUBESUM_MAX_DEGREE + 1]; /* of the integers, up to the highest degree */
} claim_tools;

typedef struct claim_prover {
    const claim_plan *plan;
    const claim_tools *tools;
    const hypercube *cube;
    const row_pattern *patterns; /* its table's */
    element *constants, *eq;
    element *skip_eq; /* what eq gives a skip's vertices, if the session multiplies by that */
    element at_zero;  /* what the kernels leave out of every row's value */
    element scale;    /* eq of the bound variables; in a batched session, times the weight */
    claim_term *terms;
    element *polynomial; /* of this round */
    size_t coefficient_count;
    element sum;
} claim_prover;

/* Starts with the first three members. A pass takes at most `most_rounds`. */
cubesum_status claim_open(claim_prover *self, arena *memory, const claim_inputs *inputs,
                          const trace_view *view, unsigned most_rounds, cubesum_error *error);

/* The points that its next pass, of so many rounds, need not sum. */
known_points claim_known_points(const claim_prover *self, unsigned rounds);

/* Takes that pass's sums, and gives the words after them. */
const uint64_t *claim_take_sums(claim_prover *self, unsigned rounds, const uint64_t *totals);

/* Finds this round's polynomial; or the sum of a table without variables, from its one row. False if a
 * zerocheck's sum is not what it must be. */
bool claim_open_round(claim_prover *self, const element *only_row, const uint32_t *next_places);

/* The sum of a table without variables. */
element claim_on_only_row(const claim_prover *self, const element *row, const uint32_t *next_places);

/* Before its table binds the challenge. */
void claim_bind(claim_prover *self, element challenge);

/* What the kernels leave out of its sum, were its table bound as `cube` is. */
element claim_left_out(const claim_prover *self, const hypercube *cube);

/* The same where the next `rounds` variables are the bits of `corner`. */
element claim_left_out_at(const claim_prover *self, unsigned rounds, unsigned corner);
