/* All statements are first dealt out whole. Those that turn out too large for one rank are then split over
 * all, one after the other. */
#include "prove_many.h"

#include "commands.h"
#include "launch/batch/dealer.h"
#include "launch/batch/ledger.h"
#include "launch/batch/slots.h"
#include "launch/batch/stamp.h"
#include "launch/job/by_rank.h"
#include "launch/read/compare.h"
#include "launch/read/proof_file.h"
#include "proving.h"

#include <malloc.h>

/* What loading a GPU leaves to the threads that prove, check and read meanwhile. */
enum { SPARED_CORES = 4 };

typedef struct batch {
    job *job;
    ledger ledger; /* rank 0's */
    slots slots;
    /* A word for each statement, which rank 0 gives to all. */
    uint64_t *earlier_stamps, *is_too_large;
    double joined, opened, proved, waiting_ms;
    json_t *of_ranks; /* the part of the report that all ranks give */
} batch;

/* One statement's way to its outcome. */
typedef struct attempt {
    outcome found;
    proving run;
    double began, read; /* as milliseconds_now gives them */
} attempt;

static cubesum_status read_statement(const job *self, attempt *own, statement_file *input, size_t index) {
    const char *path = self->options.operands[index];
    cubesum_error *error = &own->found.error;
    struct stat found;
    *own = (attempt){.found.verdict = NOT_PROVED, .began = milliseconds_now()};
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return BAD_INPUT(error, "%s: is not a regular file, as each statement of a folder of proofs must be",
                         path);
    CUBESUM_TRY(statement_file_read(input, path, error));
    CUBESUM_TRY(claims_set_floor(input, &self->options, error));
    input->data.key = self->key;
    own->found.stamp = stamp_of(input, self->options.min_bits);
    return CUBESUM_OK;
}

static void take_proof(attempt *own, const cubesum_proof *proof, const statement_file *input) {
    outcome *found = &own->found;
    proved_claims claims = proving_claims(&own->run, proof, input);
    *found = (outcome){PROVED,        .stamp = found->stamp, claims_as_json(&claims),
                       json_object(), proof->bytes,          proof->byte_count};
    json_object_set_new(found->summary, "bytes", json_integer((json_int_t)proof->byte_count));
    json_t *timings = json_pack("{sf}", "statement", own->read - own->began);
    double stages_ms = proving_add_stages(timings, &own->run);
    json_object_set_new(timings, "queued", json_real(milliseconds_now() - own->read - stages_ms));
    proving_add_costs(found->costs, &own->run, timings);
}

/* A statement that is split is read again. */
static cubesum_status put_off(attempt *own, const statement_file *input) {
    for (const data_source *source = input->readers; source < input->readers + input->reader_count; source++)
        if (source->file.path && !S_ISREG(source->file.identity.st_mode))
            return BAD_INPUT(&own->found.error,
                             "%s: is a pipe, and the statement is too large for one rank; prove it by itself",
                             source->file.path);
    own->found.verdict = TOO_LARGE;
    return CUBESUM_OK;
}

static cubesum_status prove_alone(batch *all, attempt *own, cubesum_proof **proof, bool *has_fault,
                                  const statement_file *input) {
    cubesum_error *error = &own->found.error;
    size_t bytes;
    machine rank = machine_holding(all->slots.rank, job_input_bytes(all->job));
    CUBESUM_TRY(prover_unstreamed_bytes(&bytes, rank, input->statement, &input->data, error));
    if (bytes > all->slots.budget)
        return put_off(own, input);
    own->read = milliseconds_now();
    slot *taken;
    cubesum_status status = slots_take(&all->slots, &taken, bytes, error);
    *has_fault = status != CUBESUM_OK;
    CUBESUM_TRY(status);
    status = proving_run(&own->run, proof, NULL, taken->context, slots_gate(taken), input, error);
    *has_fault = slots_has_fault(taken);
    slots_give_back(taken);
    if (status == CUBESUM_OK)
        take_proof(own, *proof, input);
    return status;
}

/* Where the limit counts all that is resident, nothing of the last statement may stay so. */
static void make_room(batch *all) {
    if (!job_limits_resident(all->job))
        return;
    slots_free_spares(&all->slots);
    context_free_spares(all->job->context);
    malloc_trim(0);
}

static dealt_result work_on(void *user, size_t index) {
    batch *all = user;
    attempt own;
    statement_file input = {0};
    cubesum_proof *proof = NULL;
    dealt_result result = {0};
    make_room(all);
    if (read_statement(all->job, &own, &input, index) == CUBESUM_OK) {
        if (own.found.stamp == all->earlier_stamps[index])
            own.found.verdict = KEPT;
        else
            (void)prove_alone(all, &own, &proof, &result.retires_rank, &input);
    }
    result.words = outcome_pack(&result.count, &own.found);
    outcome_close(&own.found);
    cubesum_proof_destroy(proof);
    statement_file_close(&input);
    return result;
}

static void take_outcome(void *user, size_t index, int rank, const uint64_t *words) {
    batch *all = user;
    outcome found = outcome_unpack(words);
    all->is_too_large[index] = found.verdict == TOO_LARGE;
    if (found.verdict != TOO_LARGE)
        ledger_enter(&all->ledger, index, rank, &found);
    outcome_close(&found);
}

/* Gives the number of workers. A GPU is kept busy by a statement in each slot, and by more that are being
 * read, which takes about as long as proving. A CPU's cores are all busy with a proof, so a second statement
 * only fills the gaps. And a limit on what is resident leaves no room for that, as reading a statement takes
 * memory that is not known ahead. */
static int open_slots(batch *all) {
    const job *self = all->job;
    int threads = self->info->threads;
    bool shares_cores = self->comm && self->comm->shares_cores;
    if (self->info->backend == CUBESUM_BACKEND_CPU) {
        int count = job_limits_resident(self) ? 1 : 2;
        slots_open(&all->slots, self->context, count, threads, shares_cores);
        return count;
    }
    int loading_threads = threads > 2 * SPARED_CORES ? threads - SPARED_CORES : (threads + 1) / 2;
    slots_open(&all->slots, self->context, MAX_SLOTS, loading_threads,
               shares_cores || (self->comm && self->comm->cores == 1));
    return MAX_WORKERS;
}

/* Collective. It begins with an agreement, where it meets a rank that has failed. */
static cubesum_status share_words(const job *self, uint64_t *words, cubesum_error *error) {
    CUBESUM_TRY(cubesum_comm_agree(self->comm, CUBESUM_OK, error));
    return self->comm ? comm_sum(self->comm, words, self->options.operand_count, error) : CUBESUM_OK;
}

static cubesum_status compare_lines(const job *self, cubesum_error *error) {
    const options *chosen = &self->options;
    size_t bytes = 0;
    for (size_t i = 0; i < chosen->operand_count; i++)
        bytes += strlen(chosen->operands[i]) + 1;
    char *list = MEMORY_ARRAY(char, bytes), *end = list;
    for (size_t i = 0; i < chosen->operand_count; i++)
        end = stpcpy(end, chosen->operands[i]) + 1;
    cubesum_status status = compare_bytes(self->comm, "the list of statements", list, bytes, error);
    free(list);
    CUBESUM_TRY(status);
    return compare_bytes(self->comm, "the key", self->key ? self->key->digest : NULL,
                         self->key ? sizeof self->key->digest : 0, error);
}

static cubesum_status open_batch(batch *all, cubesum_error *error) {
    job *self = all->job;
    CUBESUM_TRY(job_begin_limit(self, error));
    CUBESUM_TRY(job_open_context(self, error));
    if (self->options.key)
        CUBESUM_TRY(proof_file_read_key(&self->key, self->options.key, error));
    CUBESUM_TRY(compare_lines(self, error));
    if (self->rank == 0)
        CUBESUM_TRY(ledger_open(&all->ledger, &self->options, self->info->ranks, error));
    for (size_t i = 0; self->rank == 0 && i < self->options.operand_count; i++)
        all->earlier_stamps[i] = all->ledger.earlier[i].stamp;
    return share_words(self, all->earlier_stamps, error);
}

/* Collective. It fails only if the ranks cannot go on. */
static cubesum_status prove_split(batch *all, size_t index, cubesum_error *error) {
    job *self = all->job;
    attempt own;
    make_room(all);
    cubesum_status status = read_statement(self, &own, &self->input, index);
    job_count_input(self);
    if (status == CUBESUM_OK)
        status = proving_run_split(&own.run, self, &own.found.error);
    status = cubesum_comm_agree(self->comm, status, &own.found.error);
    if (status != CUBESUM_OK && self->comm && !own.found.error.shared)
        return (*error = own.found.error).status;
    all->waiting_ms += own.run.times.waited_ms + job_take_waited_ms(self);
    own.read = own.run.compared;
    if (self->rank == 0 && status == CUBESUM_OK)
        take_proof(&own, self->proof, &self->input);
    if (self->rank == 0)
        ledger_enter(&all->ledger, index, ALL_RANKS, &own.found);
    outcome_close(&own.found);
    cubesum_proof_destroy(self->proof);
    self->proof = NULL;
    statement_file_close(&self->input);
    self->input = (statement_file){0};
    return CUBESUM_OK;
}

static void enter_untried(batch *all, size_t first) {
    outcome untried = {
        NOT_PROVED, .error = {.status = CUBESUM_FAILED, .message = "was not tried, as no rank could go on"}};
    for (size_t i = first; i < all->job->options.operand_count; i++)
        ledger_enter(&all->ledger, i, ALL_RANKS, &untried);
}

static cubesum_status prove_all(batch *all, cubesum_error *error) {
    job *self = all->job;
    size_t count = self->options.operand_count;
    all->waiting_ms = job_take_waited_ms(self);
    dealt_work whole = {count, open_slots(all), work_on, take_outcome, all};
    size_t dealt = dealer_run(self, &whole, &all->waiting_ms);
    if (self->rank == 0)
        enter_untried(all, dealt);
    CUBESUM_TRY(share_words(self, all->is_too_large, error));
    for (size_t i = 0; i < count; i++) {
        if (!all->is_too_large[i])
            continue;
        slots_free_spares(&all->slots);
        CUBESUM_TRY(prove_split(all, i, error));
    }
    all->proved = milliseconds_now();
    return by_rank_gather(self->comm, all->of_ranks, all->proved - all->joined - all->waiting_ms,
                          all->waiting_ms, NULL, error);
}

static cubesum_status report(const batch *all, cubesum_error *error) {
    const job *self = all->job;
    const ledger *books = &all->ledger;
    cubesum_status status = ledger_status(books, error);
    double now = milliseconds_now();
    if (self->options.json) {
        json_t *whole = with_machine(ledger_as_json(books), self->info);
        json_object_update_new(whole,
                               json_pack("{sis{sfsfsfsfsf}}", "threads", self->info->threads, "timings_ms",
                                         "join", all->joined - self->started, "start",
                                         all->opened - all->joined, "proofs", all->proved - all->opened,
                                         "finish", now - all->proved, "total", now - self->started));
        json_object_update(whole, all->of_ranks);
        output_print_json(status == CUBESUM_OK ? whole : output_with_failure(whole, error));
    } else {
        printf("%zu proved, %zu kept and %zu failed, on %d %s rank%s in %.0f ms\n", books->proved,
               books->kept, books->failed, self->info->ranks, output_backend(self->info->backend),
               self->info->ranks == 1 ? "" : "s", now - self->started);
    }
    CUBESUM_TRY(output_flush(error));
    return status;
}

static cubesum_status run(batch *all, cubesum_error *error) {
    CUBESUM_TRY(open_batch(all, error));
    all->opened = milliseconds_now();
    CUBESUM_TRY(prove_all(all, error));
    CUBESUM_TRY(job_leave(all->job, CUBESUM_OK, error));
    return all->job->rank == 0 ? report(all, error) : CUBESUM_OK;
}

cubesum_status prove_many(job *self, cubesum_error *error) {
    size_t count = self->options.operand_count;
    batch all = {self, .earlier_stamps = MEMORY_ARRAY(uint64_t, count),
                 .is_too_large = MEMORY_ARRAY(uint64_t, count), .joined = milliseconds_now(),
                 .of_ranks = json_object()};
    /* Closing the slots may go on compiling, so the ranks part first. */
    cubesum_status status = job_leave(self, run(&all, error), error);
    slots_close(&all.slots);
    ledger_close(&all.ledger);
    json_decref(all.of_ranks);
    free(all.is_too_large);
    free(all.earlier_stamps);
    return status;
}
