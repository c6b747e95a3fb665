/* A session's state, and the stages that work on it. */
#pragma once

#include "cubesum/session.h"
#include "engine/expression/terms.h"
#include "engine/table_data.h"
#include "schedule.h"

typedef struct session_term {
    bytecode code;
    element coefficient;
    element *grid; /* the last pass's sums, over the rounds still to play; this round's axis is innermost */
} session_term;

typedef struct session_claim {
    const cubesum_program *program;
    const struct session_table *table;
    element *constants;
    element at_zero;
    element *eq;         /* NULL, or a coordinate for each index bit */
    element scale;       /* a single output's weight, times eq of the bound variables */
    session_term *terms; /* products, or else the whole program */
    size_t term_count;
    element polynomial[CUBESUM_MAX_ROUND_COEFFICIENTS];
    size_t coefficient_count;
    element sum;
} session_claim;

/* What a table keeps at one site. */
typedef struct table_site {
    claim_pass *passes; /* one for each term of each claim */
    element *buffers[2];
} table_site;

typedef struct session_table {
    table_data data;
    unsigned variables, first_round;
    session_claim *claims;
    size_t claim_count, term_count;
    table_site sites[SITE_COUNT];

    step *steps;
    unsigned step_count, steps_done;
    column_set stored;    /* what the next step reads; in the end, the evaluations */
    unsigned bound;       /* variables */
    unsigned grid_rounds; /* rounds that the grids still cover */
} session_table;

typedef struct site {
    backend *backend;
    workspace memory;
    uint64_t *results; /* zero between passes */
    size_t result_words;
    void *scratch;
} site;

struct cubesum_session {
    arena memory;
    cubesum_context *context;
    const field_ops *field;
    cubesum_order order;
    session_table *tables;
    session_claim **claims;
    size_t table_count, claim_count;
    site sites[SITE_COUNT];
    uint64_t *totals; /* a site's results; the main site's are summed over the ranks */
    element *slots;   /* for program_evaluate */
    element inverses[CUBESUM_MAX_DEGREE + 1];
    unsigned round, round_count;
    element challenges[CUBESUM_MAX_VARIABLES];
    bool has_failed;
};

/* plan.c: checks the configuration and schedules its tables. Touches no back end. */
cubesum_status session_plan(const cubesum_context *context, cubesum_session *session,
                            const cubesum_session_config *config, cubesum_error *error);
uint64_t session_fingerprint(const cubesum_session *session);

/* layout.c: sizes both sites' memory; then allocates it, and loads the tables and programs. */
void session_measure(cubesum_session *session);
cubesum_status session_load(cubesum_session *session, cubesum_error *error);

/* passes.c: runs the next step of every table whose grids are used up. Collective. */
cubesum_status session_advance(cubesum_session *session, cubesum_error *error);
size_t step_result_words(const session_table *table, const step *next);

/* rounds.c: the host's part of a round. */
void term_take_grid(const cubesum_session *session, session_term *part, unsigned rounds,
                    const uint64_t *totals);
void claim_open_round(const cubesum_session *session, session_claim *claim);
void claim_bind(const cubesum_session *session, session_claim *claim, element challenge);
