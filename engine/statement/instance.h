/* One proof's public part: a constraint system with its heights and publics, and the shape of the proof that
 * follows from those. Many instances can share a system. */
#pragma once

#include "forest.h"
#include "kernels/hash/sha256.h"
#include "system.h"

typedef struct instance_table {
    uint64_t height;
    const air_table *air;
    unsigned variables;
    bool has_ext_counts;
} instance_table;

typedef struct sum_values {
    const cubesum_value *eq, *equals; /* either may be NULL */
} sum_values;

/* A table as one sumcheck evaluates it: with the next-row columns that its claims there reach. */
typedef struct sumcheck_table {
    size_t number;      /* in the instance */
    unsigned variables; /* a skip pads a short table */
    uint32_t *next_places, next_count;
    size_t first_claim, claim_count, first_evaluation;
} sumcheck_table;

/* Claims that are batched, and so end at one point. */
typedef struct sumcheck_shape {
    unsigned skip;
    sumcheck_table *tables;
    size_t *claims; /* their numbers in the system, table by table */
    size_t table_count, claim_count, evaluation_count;
    size_t quotient_count, polynomial_count;  /* the skip's message is one of the two */
    unsigned round_count, round_coefficients; /* of the rounds after it */
} sumcheck_shape;

/* With a skip there is only the first, which has the tables of its claims. Without, the second is the whole
 * statement. Only a proof of an earlier release has both, and then its zero claims are in the first. */
enum { SKIPPING, ORDINARY, SUMCHECKS };

/* In the second, sums and leaf claims take the skip too. A proof has the first unless it needs that. */
enum { FIRST_VERSION = 1, JOINT_SKIP_VERSION = 2, VERSIONS = 2 };

/* A committed proof has the sumcheck of one of those. */
enum { COMMITTED_VERSION = 3 };

/* All that the version and the skip decide of a proof. */
typedef struct proof_layout {
    unsigned version;                    /* 0 if there is no such proof */
    sumcheck_shape sumchecks[SUMCHECKS]; /* either may have no claims */
} proof_layout;

typedef struct instance {
    const constraint_system *system;
    instance_table *tables;
    cubesum_value *publics;
    sum_values *sums;
    /* Derived, as is all of a table but its height. The digests have a call of their own. A table without
     * rows has no part in any of it. */
    size_t most_constraints;
    bool has_sums;
    proof_layout layouts[CUBESUM_MAX_SKIP + 1][VERSIONS]; /* by skip */
    digest digests[CUBESUM_MAX_SKIP + 1]; /* of a statement without witness, had it named that skip */
    const element **planned;              /* for each claim, as claim_inputs has it */
    forest forest;                        /* a tree for each table with lookups, maybe none */
    size_t *tree_claims;                  /* the leaf claim of each */
} instance;

static inline table_patterns instance_patterns(const instance *self, const instance_table *table) {
    const cubesum_builder *builder = table->air->builder;
    return (table_patterns){self->system->field, table->height, table->air->next, builder->patterns,
                            builder->pattern_count};
}

/* Those that have claims. */
#define FOR_EACH_SUMCHECK(part, layout)                                                                      \
    for (const sumcheck_shape *(part) = (layout)->sumchecks + !(layout)->sumchecks[SKIPPING].claim_count;    \
         (part) < (layout)->sumchecks + SUMCHECKS && (part)->claim_count > 0; (part)++)

static inline unsigned layout_skip(const proof_layout *layout) { return layout->sumchecks[SKIPPING].skip; }

/* The one that has the zero claims, and the only one of a proof that is made today. */
static inline const sumcheck_shape *layout_first_sumcheck(const proof_layout *layout) {
    return &layout->sumchecks[layout_skip(layout) ? SKIPPING : ORDINARY];
}

/* The first variables that a zero claim's eq leaves out. A quotient does the work of those. */
static inline unsigned layout_variables_without_eq(const proof_layout *layout) {
    return layout->version == FIRST_VERSION ? layout_skip(layout) : 0;
}

/* The one that proofs with this skip have today. */
static inline const proof_layout *layout_of_today(const instance *self, unsigned skip) {
    return &self->layouts[skip][self->layouts[skip][1].version != 0];
}

/* derive.c. Fails where these heights and publics break a height bound, or a bound of the lookups. */
cubesum_status derive_instance(instance *self, arena *memory, cubesum_error *error);

/* All of that but the layouts and what is planned, for a protocol that needs neither. */
cubesum_status derive_shapes(instance *self, arena *memory, cubesum_error *error);

/* What a row adds to its bus at most, where the lookup's count is this constant. */
cubesum_status derive_count_bound(uint64_t *bound, const field_ops *field, const air_lookup *lookup,
                                  element count, cubesum_error *error);

/* height_bounds.c: that the heights keep to the system's joint bounds. */
cubesum_status height_bounds_check(const instance *self, cubesum_error *error);

/* sumchecks.c: the layouts; and one in which all claims take any skip together. */
cubesum_status sumchecks_lay_out(instance *self, arena *memory, cubesum_error *error);
cubesum_status sumchecks_lay_out_joint(proof_layout *layout, arena *memory, const instance *claimed,
                                       unsigned skip, cubesum_error *error);

/* skip.c. A caller with a commitment of its own opens the evaluations itself, so it gets no skip that it did
 * not name. */
bool skip_is_allowed(const instance *self, unsigned skip, bool has_commitment);
const proof_layout *skip_layout_to_prove(const instance *self, bool has_commitment);

/* digest.c: hashes as docs/protocol.md lays it out. The first hashes all that is claimed, for each skip. */
cubesum_status digest_layouts(instance *claimed, cubesum_error *error);
cubesum_status digest_commitment(digest *binding, const void *commitment, size_t bytes, cubesum_error *error);
void digest_text(sha256 *hasher, const char *text);
