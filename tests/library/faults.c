/* Every failed allocation is an error on all ranks, and no corrupted sum gives a wrong proof. The linker
 * wraps the allocators; leaks show under the sanitizers. */
#include "tests/support/ledger.h"
#include "tests/support/openvm_sample.h"
#include "tests/support/ragged.h"

#include <stdlib.h>

/* Counts down on a rank's thread; the allocation that takes it to 0 fails. */
static _Thread_local uint64_t allocations_to_failure;

static bool fails(void) { return allocations_to_failure > 0 && --allocations_to_failure == 0; }

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t), *__wrap_calloc(size_t, size_t), *__wrap_realloc(void *, size_t);
int __real_posix_memalign(void **, size_t, size_t), __wrap_posix_memalign(void **, size_t, size_t);

void *__wrap_malloc(size_t bytes) { return fails() ? NULL : __real_malloc(bytes); }

void *__wrap_calloc(size_t count, size_t size) { return fails() ? NULL : __real_calloc(count, size); }

void *__wrap_realloc(void *block, size_t bytes) { return fails() ? NULL : __real_realloc(block, bytes); }

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    return fails() ? -1 : __real_posix_memalign(block, alignment, bytes);
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct trial {
    ragged *job;
    tuning forced;
    int victim;
    uint64_t failing_allocation;
    bool has_failed; /* else the job has fewer allocations */
    openvm_sample *sample;
} trial;

/* What is wrong with the sums. Zeroed, nothing. */
static struct {
    uint64_t collective; /* counted from 1 */
    uint64_t word;       /* modulo their number */
} corruption;

static cubesum_status (*honest_sum)(cubesum_comm *, uint64_t *, size_t, cubesum_error *);

/* A rank's partial sum is wrong, so all get the same wrong total. Agreements are no GPU's work. */
static cubesum_status faulty_sum(cubesum_comm *comm, uint64_t *words, size_t count, cubesum_error *error) {
    uint64_t allocations = allocations_to_failure;
    allocations_to_failure = 0;
    if (comm->rank == 1 && comm->sent.collectives == corruption.collective && count != AGREEMENT_WORDS)
        words[corruption.word % count] ^= 4;
    cubesum_status status = honest_sum(comm, words, count, error);
    allocations_to_failure = allocations;
    return status;
}

static team *faulty_team(int ranks) {
    team *all = team_create(ranks);
    honest_sum = all->members->comm.sum;
    for (int rank = 0; rank < ranks; rank++)
        all->members[rank].comm.sum = faulty_sum;
    return all;
}

typedef struct belongings {
    cubesum_context *context;
    cubesum_statement *statement;
    cubesum_proof *proof, *decoded;
} belongings;

static cubesum_status whole_job(belongings *own, const trial *self, cubesum_comm *comm,
                                cubesum_error *error) {
    cubesum_context_options options = {.size = sizeof options, .comm = comm, .threads = 1};
    CUBESUM_TRY(cubesum_context_create(&own->context, &options, error));
    own->context->tuning = self->forced;
    /* A GPU's contexts are slow to make, and it has no part in building a statement. */
    if (!is_on_gpu())
        CUBESUM_TRY(ragged_statement(&own->statement, self->job->shape, error));
    const cubesum_statement *statement = own->statement ? own->statement : self->job->statement;
    const cubesum_data *data = ragged_data(self->job, own->context);
    CUBESUM_TRY(cubesum_prove(own->context, &own->proof, statement, data, error));
    if (memcmp(own->proof->bytes, self->job->expected->bytes, own->proof->byte_count) != 0)
        return CUBESUM_FAIL(error, CUBESUM_INVALID, "the proof differs");
    CUBESUM_TRY(cubesum_proof_decode(&own->decoded, own->proof->bytes, own->proof->byte_count, error));
    return cubesum_verify(own->context, statement, own->decoded, data, error);
}

static cubesum_status run_with_failure(cubesum_context *teams_own, void *argument, cubesum_error *error) {
    trial *self = argument;
    belongings own = {0};
    bool is_victim = rank_of(teams_own) == self->victim;
    allocations_to_failure = is_victim ? self->failing_allocation : 0;
    cubesum_status status = whole_job(&own, self, teams_own->comm, error);
    if (is_victim)
        self->has_failed = allocations_to_failure == 0;
    allocations_to_failure = 0;
    status = cubesum_comm_agree(teams_own->comm, status, error);
    if (own.context && own.context->usage.held_bytes > 0)
        status = CUBESUM_FAIL(error, CUBESUM_INVALID, "a workspace is still held");
    cubesum_proof_destroy(own.decoded);
    cubesum_proof_destroy(own.proof);
    cubesum_statement_destroy(own.statement);
    cubesum_context_destroy(own.context);
    return status;
}

static void fail_every_allocation(int ranks, tuning forced, uint64_t wrong_row, unsigned claims) {
    team *all = faulty_team(ranks);
    trial self = {ragged_create((ragged_shape){CUBESUM_BABYBEAR, CUBESUM_HIGH, claims, {260, 260, 2}}),
                  forced, ranks - 1, 1, .has_failed = true};
    self.job->wrong_row = wrong_row;
    for (;; self.failing_allocation++) {
        cubesum_status status = team_run(all, run_with_failure, &self);
        if (!self.has_failed) {
            EXPECT_ERROR(status, wrong_row ? CUBESUM_REJECTED : CUBESUM_OK, "");
            break;
        }
        /* A rejection stands if only the search for its row fails. */
        EXPECT_ERROR(status, wrong_row && status == CUBESUM_REJECTED ? status : CUBESUM_FAILED, "memory");
    }
    assert_true(self.failing_allocation > 100);
    ragged_destroy(self.job);
    team_destroy(all);
}

/* A GPU's pass allocates on the host too, and a failure there ends a job of several ranks. */
static void any_allocation_of_a_proof_may_fail(void **state) {
    (void)state;
    fail_every_allocation(is_on_gpu() ? 1 : 2,
                          (tuning){.drops_layers = true, .streamed_folds = 1, .chunk_bytes = 1 << 20}, 0,
                          WITH_EVERYTHING | WITH_SKIP | WITH_DERIVED);
}

static void any_allocation_of_a_diagnosis_may_fail(void **state) {
    (void)state;
    if (is_on_gpu())
        skip();
    fail_every_allocation(2, (tuning){0}, 200, WITH_CONSTRAINTS | WITH_SKIP);
    fail_every_allocation(2, (tuning){0}, 200, WITH_LOOKUPS);
}

static cubesum_status end_trial(trial *self, const cubesum_context *context, cubesum_status status,
                                cubesum_error *error) {
    if (rank_of(context) == self->victim)
        self->has_failed = allocations_to_failure == 0;
    allocations_to_failure = 0;
    return context->usage.held_bytes ? CUBESUM_FAIL(error, CUBESUM_INVALID, "a workspace is still held")
                                     : status;
}

static void fail_in_turn(cubesum_status (*work)(cubesum_context *, void *, cubesum_error *), trial self) {
    for (self.has_failed = true; self.has_failed;) {
        team *two = faulty_team(2);
        team_tune(two, self.forced);
        self.failing_allocation++;
        cubesum_status status = team_run(two, work, &self);
        EXPECT_ERROR(status, self.has_failed ? CUBESUM_FAILED : CUBESUM_OK, "memory");
        team_destroy(two);
    }
    assert_true(self.failing_allocation > 10);
}

/* Every call of the toolkit, on a generated column. */
static cubesum_status use_toolkit(cubesum_context *context, void *argument, cubesum_error *error) {
    trial *self = argument;
    bool is_victim = rank_of(context) == self->victim;
    uint32_t out[2 * 512 * 4];
    cubesum_source source = {sizeof source, CUBESUM_RANDOM, .columns = 1};
    cubesum_matrix table = {sizeof table, CUBESUM_BABYBEAR, CUBESUM_HIGH, 300, &source, 1};
    cubesum_target target = {sizeof target, .data = out, .row_stride = 32};
    cubesum_reduction sum = {.size = sizeof sum};
    cubesum_value point[9] = {{{2}}}, value;
    allocations_to_failure = is_victim ? self->failing_allocation : 0;
    cubesum_status status = CUBESUM_OK;
    for (unsigned call = 0; call < 7 && status == CUBESUM_OK; call++) {
        status = call == 0   ? cubesum_reduce(context, &value, &table, &sum, error)
                 : call == 1 ? cubesum_combine_columns(context, &target, &table, point, error)
                 : call == 2 ? cubesum_evaluate(context, &value, &table, point, error)
                 : call == 3 ? cubesum_fold(context, &target, &table, 1, point, 5, error)
                 : call == 4 ? cubesum_eq_table(context, &target, table.field, table.order, point, 9, error)
                 : call == 5 ? cubesum_invert(context, &target, table.field, &source, 9, error)
                             : cubesum_ntt(context, &target,
                                           &(cubesum_ntt_config){sizeof(cubesum_ntt_config), table.field, 4,
                                                                 .source = &source},
                                           error);
        status = cubesum_comm_agree(context->comm, status, error);
    }
    return end_trial(self, context, status, error);
}

static void any_allocation_of_the_toolkit_may_fail(void **state) {
    (void)state;
    if (is_on_gpu())
        skip();
    fail_in_turn(use_toolkit, (trial){.victim = 0});
}

static cubesum_status use_openvm(cubesum_context *context, void *argument, cubesum_error *error) {
    trial *self = argument;
    cubesum_openvm_key *key;
    allocations_to_failure = rank_of(context) == self->victim ? self->failing_allocation : 0;
    cubesum_status status = cubesum_comm_agree(
        context->comm, cubesum_openvm_key_create(&key, &self->sample->config, error), error);
    cubesum_openvm_key_destroy(key);
    if (status == CUBESUM_OK)
        status = cubesum_comm_agree(context->comm, openvm_sample_prove(context, self->sample, error), error);
    return end_trial(self, context, status, error);
}

static void any_allocation_of_openvms_phase_may_fail(void **state) {
    (void)state;
    if (is_on_gpu())
        skip();
    openvm_sample *sample = openvm_sample_create(3, 2, 8);
    while (sample->config.air_count != 2 || sample->airs->interaction_count == 0) {
        openvm_sample_destroy(sample);
        sample = openvm_sample_create(3, 2, 8);
    }
    fail_in_turn(
        use_openvm,
        (trial){.forced = {.avoids_host_tail = true, .drops_layers = true}, .victim = 1, .sample = sample});
    openvm_sample_destroy(sample);
}

static void any_block_of_the_back_end_may_be_refused(void **state) {
    (void)state;
    ragged *job = ragged_create(ragged_case(1, WITH_EVERYTHING, 2000));
    ledger books = {0};
    cubesum_context *context = test_context(ledger_options(&books));
    EXPECT_OK(ragged_prove(context, job, &test_error));
    for (unsigned failing = books.requests; failing > 0; failing--) {
        books = (ledger){.failing_request = failing};
        EXPECT_ERROR(ragged_prove(context, job, &test_error), CUBESUM_FAILED, "out of memory");
        assert_int_equal(books.held, 0);
    }
    cubesum_context_destroy(context);
    ragged_destroy(job);
}

/* Some words are padding. A wrong flag, or a wrong row from a neighbour, looks like bad input. */
static void a_corrupted_sum_never_gives_a_wrong_proof(void **state) {
    (void)state;
    team *two = faulty_team(2);
    unsigned caught = 0, tries = 0;
    static const unsigned claims[] = {WITH_EVERYTHING, WITH_EVERYTHING | WITH_SKIP, WITH_PRODUCTS,
                                      WITH_PRODUCTS, WITH_CONSTRAINTS | WITH_LOOKUPS | WITH_SKIP};
    for (unsigned i = 0; i < COUNT_OF(claims); i++) {
        ragged *job = ragged_create(ragged_case(i, claims[i], 2500));
        corruption.collective = 0;
        EXPECT_OK(team_run(two, ragged_prove, job));
        uint64_t collectives = job->ranks->usage.collectives;
        for (uint64_t turn = 0; turn < 3 * collectives; turn++, tries++) {
            corruption.collective = 1 + turn / 3;
            corruption.word = random_below(1 << 20);
            cubesum_status status = team_run(two, ragged_prove, job);
            assert_true(status == CUBESUM_OK || !strstr(test_error.message, "the proof differs"));
            caught += status == CUBESUM_FAILED && strstr(test_error.message, "the machine is faulty");
        }
        ragged_destroy(job);
    }
    assert_true(caught > tries / 3);
    corruption.collective = 0;
    team_destroy(two);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_of_a_proof_may_fail),
        cmocka_unit_test(any_allocation_of_a_diagnosis_may_fail),
        cmocka_unit_test(any_allocation_of_the_toolkit_may_fail),
        cmocka_unit_test(any_allocation_of_openvms_phase_may_fail),
        cmocka_unit_test(any_block_of_the_back_end_may_be_refused),
        cmocka_unit_test(a_corrupted_sum_never_gives_a_wrong_proof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
