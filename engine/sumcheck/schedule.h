/* A sumcheck's schedule, as data: each table's steps from its stored rows to its final values, and the passes
 * in which they run. It follows from shapes and from what all ranks' hardware can do, so every rank derives
 * the same passes. The driver walks it, and a plan adds it up. */
#pragma once

#include "engine/runtime/exchange.h"

/* A fold that is not stored is recomputed by the next step. A gather sums the folded rows over the ranks,
 * each of which gives zero for those of the others, and so rides in the collective of its pass. A fold that
 * is sent goes to one rank only, in an exchange of its own. */
typedef enum fold_storage { FOLD_RECOMPUTED, FOLD_STORED, FOLD_GATHERED, FOLD_SENT } fold_storage;

/* A step folds a table by the challenges since its last stored fold, and sums a grid for the next rounds. */
typedef struct step {
    shard input;
    location where;
    unsigned round, bound; /* when it is due, and how many of the table's variables are bound by then */
    unsigned fold_bits, rounds;
    fold_storage fold;
    unsigned buffer;   /* which of two takes the fold: one is read while the other is written */
    bool is_skip;      /* its rounds are one, and the buffer holds its samples */
    bool is_streamed;  /* it reads the rank's unfolded rows, chunk by chunk */
    size_t results_at; /* in words, after the shared ones of its pass */
    size_t sum_words;
    size_t batched_words; /* if not 0, the client keeps the sums, and adds so many words to the shared ones */
} step;

/* Beyond one for each variable, and with the end. */
enum { EXTRA_STEPS = 6, NEVER = 1 << 30 };

typedef struct table_schedule {
    size_t number;
    unsigned first_round;
    uint64_t row_elements[LOCATIONS]; /* of a folded row */
    uint64_t tail_rows;               /* so many take a host no longer than one more pass would */
    bool is_replicated;               /* every rank's device has all its rows, so its sums are whole */
    /* After the last step comes the end, which is due NEVER and reads the final values. Until the schedule is
     * finished, that is the next step, as far as it is known. */
    step *steps, *end;
} table_schedule;

#define FOR_EACH_STEP(each, table) for (step * (each) = (table)->steps; (each) < (table)->end; (each)++)

/* `steps` is space for them. */
void schedule_start(table_schedule *self, step *steps, shard rows, location where);

/* The rows that the next step will sum. */
static inline shard schedule_rows(const table_schedule *self) {
    return shard_folded(self->end->input, self->end->fold_bits);
}

static inline bool schedule_suits_host(const table_schedule *self) {
    return schedule_rows(self).height <= self->tail_rows;
}

/* The fold is stored, if there is one and unless it is to be recomputed. */
step *schedule_add(table_schedule *self, unsigned rounds, bool recomputes);

/* The table goes on as `gathered`, at that location. */
void schedule_gather(table_schedule *self, shard gathered, location where);

/* The table goes on whole, on the device of `owner`. With `may_ride`, its last step gathers it if that is
 * cheap. */
void schedule_hand_over(table_schedule *self, int owner, int rank, bool may_ride);

/* Adds the host's steps. */
void schedule_finish(table_schedule *self, unsigned rounds_per_step);

static inline shard step_folded(const step *self) { return shard_folded(self->input, self->fold_bits); }

/* The subcubes that it sums over. */
static inline shard step_rest(const step *self) {
    return shard_folded(self->input, self->fold_bits + self->rounds);
}

static inline bool step_joins_ranks(const step *self) { return self->fold >= FOLD_GATHERED; }

static inline bool step_gathers_for(const step *self, location where) {
    return self->fold == FOLD_GATHERED && self[1].where == where;
}

static inline bool step_has_work(const step *self) {
    return self->fold != FOLD_RECOMPUTED || self->sum_words > 0;
}

/* By which a job reports its progress. */
double step_cells(const table_schedule *table, const step *self);

/* Raises the sizes of two buffers at a location to what the table needs of them. */
void schedule_raise_buffer_bytes(const table_schedule *self, location where, size_t bytes[2]);

/* A streamed table stores no fold until one is small enough, and the rest of its schedule is as ever. So
 * streaming changes no collective, and each rank decides on it alone. A depth is the variables of that fold.
 */
uint64_t schedule_stream_depths(const table_schedule *self);
void schedule_stream(table_schedule *self, unsigned depth);

/* The steps that are due in one round at one location share their launches, and on the device one collective.
 * The results are any shared sums; and then for each step a flag for bad words, and its sums or its rows. */
typedef struct round_pass {
    unsigned round;
    location where;
    bool sends; /* then it has only the steps that do, and their flags are those of the next pass */
    size_t shared_words, words;
    size_t kept_words; /* after those: rows that are gathered for a device */
    exchange_bounds bounds;
    size_t sent_bytes;
    bool is_replicated; /* as all its tables are, and then it takes no collective */
} round_pass;

typedef struct round_schedule {
    table_schedule *tables;
    size_t table_count;
    bool shares_sums; /* all steps of a pass add to one grid */
    int ranks;        /* if any step sends */
    round_pass *passes;
    size_t pass_count, result_words, mail_bytes;
} round_schedule;

static inline bool step_is_in(const step *self, const round_pass *pass) {
    return self->round == pass->round && self->where == pass->where &&
           (self->fold == FOLD_SENT) == pass->sends;
}

static inline size_t step_own_sum_words(const round_schedule *schedule, const step *self) {
    return schedule->shares_sums ? 0 : self->sum_words;
}

static inline size_t schedule_row_bytes(const table_schedule *self) {
    return self->row_elements[ON_DEVICE] * sizeof(element);
}

/* Of all the table's rows, after that step's fold. */
static inline size_t step_gathered_words(const table_schedule *table, const step *self) {
    return step_folded(self).height * table->row_elements[ON_DEVICE] * ELEMENT_WORDS;
}

/* Lists the passes of finished tables. */
cubesum_status schedule_passes(round_schedule *self, arena *memory, cubesum_error *error);
double schedule_cells(const round_schedule *self);
void schedule_add_cost(planner *total, const round_schedule *self);
