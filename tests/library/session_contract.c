/* What <cubesum/session.h> promises about memory, streams and bad arguments. */
#include "launch/plan/plan.h"
#include "tests/support/ledger.h"
#include "tests/support/naive.h"
#include "tests/support/team.h"

#include <stdlib.h>

enum { ROWS = 3000 };

#define FIELD CUBESUM_KOALABEAR

/* The sum of a * b, where a is the row's index and b is 2. Tests change a part of it. */
typedef struct job {
    uint32_t words[2][ROWS];
    cubesum_program *program;
    cubesum_source source;
    cubesum_claim claim;
    cubesum_table table;
    cubesum_session_config config;
    cubesum_context *context;
} job;

static const cubesum_value known_sum = {{(uint64_t)ROWS * (ROWS - 1)}};

static cubesum_program *compiled(cubesum_field field, cubesum_type type, const char *text) {
    cubesum_builder *builder;
    cubesum_program *program;
    EXPECT_OK(cubesum_builder_create(&builder, field, &test_error));
    cubesum_expr_column(builder, "a", type);
    cubesum_expr_column(builder, "b", type);
    cubesum_expr output = cubesum_expr_parse(builder, text);
    EXPECT_OK(cubesum_program_compile(builder, &program, &output, 1, &test_error));
    cubesum_builder_destroy(builder);
    return program;
}

static void reset(job *self) {
    for (uint32_t row = 0; row < ROWS; row++) {
        self->words[0][row] = row;
        self->words[1][row] = 2;
    }
    self->source = (cubesum_source){.size = sizeof self->source, .columns = 2, .data = self->words};
    self->claim = (cubesum_claim){.size = sizeof self->claim, .program = self->program};
    self->table = (cubesum_table){.size = sizeof self->table,
                                  .height = ROWS,
                                  .sources = &self->source,
                                  .source_count = 1,
                                  .claims = &self->claim,
                                  .claim_count = 1};
    self->config = (cubesum_session_config){
        .size = sizeof self->config, .field = FIELD, .tables = &self->table, .table_count = 1};
}

static int set_up(void **state) {
    job *self = *state = zeroed(1, sizeof *self);
    self->program = compiled(FIELD, CUBESUM_BASE, "a * b");
    self->context = test_context((cubesum_context_options){0});
    reset(self);
    return 0;
}

static int tear_down(void **state) {
    job *self = *state;
    cubesum_context_destroy(self->context);
    cubesum_program_destroy(self->program);
    free(self);
    return 0;
}

static void replace_context(job *self, cubesum_context_options options) {
    cubesum_context_destroy(self->context);
    self->context = test_context(options);
}

/* Plays every round with the challenge 5. `sums` gets the first sum and the last. */
static cubesum_status run(job *self, cubesum_value sums[2]) {
    cubesum_session *session;
    CUBESUM_TRY(cubesum_session_create(self->context, &session, &self->config, &test_error));
    cubesum_status status = cubesum_session_sum(session, &sums[0], 0, &test_error);
    for (unsigned round = 0; status == CUBESUM_OK && round < cubesum_session_rounds(session); round++)
        status = cubesum_session_bind(session, &(cubesum_value){{5}}, &test_error);
    if (status == CUBESUM_OK)
        status = cubesum_session_sum(session, &sums[1], 0, &test_error);
    cubesum_session_destroy(session);
    return status;
}

static void expect_known_sum(job *self) {
    cubesum_value sums[2];
    EXPECT_OK(run(self, sums));
    assert_value_equal(sums[0], known_sum);
}

static void expect_refusal(job *self, cubesum_status status, const char *phrase) {
    cubesum_value sums[2];
    EXPECT_ERROR(run(self, sums), status, phrase);
    reset(self);
}

static void the_workspace_query_is_exact(void **state) {
    job *self = *state;
    ledger books;
    cubesum_value sums[2], point[12] = {0};
    cubesum_program *interpreted = compiled(FIELD, CUBESUM_BASE, "(a + 1)^9 * (b - a)^20");
    replace_context(self, ledger_options(&books));
    for (unsigned way = 0; way < 16; way++) {
        self->source.origin = way & 1 ? CUBESUM_RANDOM : CUBESUM_HOST;
        self->claim.program = way & 2 ? interpreted : self->program;
        self->claim.eq = way & 4 ? point : NULL;
        self->config.order = (cubesum_order)(way >> 3);
        size_t promised;
        books = (ledger){0};
        EXPECT_OK(cubesum_session_workspace(self->context, &promised, &self->config, &test_error));
        assert_int_equal(books.requests, 0);
        EXPECT_OK(run(self, sums));
        assert_int_equal(books.total, promised);
        assert_int_equal(books.held, 0);
    }
    cubesum_program_destroy(interpreted);
}

static void a_product_needs_less_workspace_than_its_tables(void **state) {
    job *self = *state;
    cubesum_program *product = compiled(FIELD, CUBESUM_EXT, "a * b");
    self->claim.program = product;
    self->source.type = CUBESUM_EXT;
    self->source.origin = test_backend == CUBESUM_BACKEND_CUDA ? CUBESUM_DEVICE : CUBESUM_HOST;
    const unsigned sizes[] = {28, 31, 32, 33, CUBESUM_MAX_VARIABLES};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t bytes;
        self->table.height = (uint64_t)1 << sizes[i];
        EXPECT_OK(cubesum_session_workspace(self->context, &bytes, &self->config, &test_error));
        assert_in_range(bytes, self->table.height * 32 / 100, self->table.height * 32 * 8 / 10);
    }
    cubesum_program_destroy(product);
}

static void memory_that_runs_out_is_an_error_and_no_leak(void **state) {
    job *self = *state;
    ledger books;
    replace_context(self, ledger_options(&books));
    for (unsigned failing = 1; failing <= 2; failing++) {
        books = (ledger){.failing_request = failing};
        self->source.origin = CUBESUM_RANDOM;
        expect_refusal(self, CUBESUM_FAILED, "out of memory");
        assert_int_equal(books.held, 0);
    }
    expect_known_sum(self);
    replace_context(self, (cubesum_context_options){.memory_limit = 4096});
    expect_refusal(self, CUBESUM_FAILED, "memory limit");
}

static void two_sessions_share_a_context_and_the_callers_stream(void **state) {
    job *self = *state;
    void *stream = test_backend == CUBESUM_BACKEND_CUDA ? device_stream_create() : NULL;
    replace_context(self, (cubesum_context_options){.stream = stream});
    cubesum_value alone[2], last;
    EXPECT_OK(run(self, alone));
    cubesum_session *sessions[2];
    for (int i = 0; i < 2; i++)
        EXPECT_OK(cubesum_session_create(self->context, &sessions[i], &self->config, &test_error));
    for (unsigned turn = 0; turn < 2 * cubesum_session_rounds(sessions[0]); turn++)
        EXPECT_OK(
            cubesum_session_bind(sessions[turn % 2], &(cubesum_value){{turn % 2 ? 5 : 6}}, &test_error));
    EXPECT_OK(cubesum_session_sum(sessions[1], &last, 0, &test_error));
    assert_value_equal(last, alone[1]);
    for (int i = 0; i < 2; i++)
        cubesum_session_destroy(sessions[i]);
    replace_context(self, (cubesum_context_options){0});
    if (stream)
        device_stream_destroy(stream);
}

static void borrowed_columns_are_read_in_any_layout_and_not_written(void **state) {
    job *self = *state;
    static uint32_t rows[ROWS][3], after[ROWS][3];
    for (uint32_t row = 0; row < ROWS; row++)
        memcpy(rows[row], (uint32_t[]){UINT32_MAX, row, 2}, sizeof *rows);
    bool is_on_device = test_backend == CUBESUM_BACKEND_CUDA;
    uint32_t *borrowed = is_on_device ? device_copy(rows, sizeof rows) : memcpy(after, rows, sizeof rows);
    self->source.row_stride = sizeof *rows;
    self->source.data = rows[0] + 1;
    expect_known_sum(self);
    self->source.origin = is_on_device ? CUBESUM_DEVICE : CUBESUM_HOST;
    self->source.data = borrowed + 1;
    expect_known_sum(self);
    if (is_on_device) {
        device_read(after, borrowed, sizeof after);
        device_free(borrowed);
    }
    assert_memory_equal(after, rows, sizeof rows);
}

static void words_of_p_or_more_are_refused(void **state) {
    job *self = *state;
    uint32_t p = (uint32_t)cubesum_field_describe(FIELD)->modulus, bad[] = {p, p + 1, UINT32_MAX};
    const unsigned rows[] = {0, 1, 2, 3, 1025, ROWS - 1};
    cubesum_program *programs[] = {self->program, compiled(FIELD, CUBESUM_BASE, "a + b"),
                                   compiled(FIELD, CUBESUM_BASE, "a")};
    for (size_t i = 0; i < COUNT_OF(rows) * COUNT_OF(programs) * 2; i++) {
        self->claim.program = programs[i / 2 % COUNT_OF(programs)];
        self->words[i % 2][rows[i / 2 / COUNT_OF(programs)]] = bad[random_below(COUNT_OF(bad))];
        expect_refusal(self, CUBESUM_INVALID, "not below p");
    }
    expect_known_sum(self);
    cubesum_program_destroy(programs[1]);
    cubesum_program_destroy(programs[2]);
}

static cubesum_status refuse_rows(void *user, void *out, size_t column_stride, uint64_t first_row,
                                  uint64_t rows, cubesum_error *error) {
    (void)user, (void)out, (void)column_stride, (void)first_row, (void)rows;
    return CUBESUM_FAIL(error, CUBESUM_INVALID, "the callback says no");
}

#define REFUSES(change, phrase) ((change), expect_refusal(self, CUBESUM_INVALID, phrase))

static void bad_configurations_are_named(void **state) {
    job *self = *state;
    cubesum_program *other_field = compiled(CUBESUM_BABYBEAR, CUBESUM_BASE, "a");
    const cubesum_value out_of_range = {{UINT32_MAX}};
    REFUSES(self->config.size = 0, "cubesum_session_config.size");
    REFUSES(self->config.field = 0, "not a field");
    REFUSES(self->config.order = 2, "order");
    REFUSES(self->config.table_count = 0, "needs a table");
    REFUSES(self->table.height = 0, "rows");
    REFUSES(self->table.height = (uint64_t)1 << 63, "rows");
    REFUSES(self->table.height = UINT64_MAX, "rows");
    REFUSES(self->table.variables = 11, "variables");
    REFUSES(self->table.variables = 63, "variables");
    REFUSES(self->table.variables = 64, "variables");
    REFUSES(self->table.sources = NULL, "NULL");
    REFUSES(self->source.columns = 1, "reads column 1");
    REFUSES(self->source.columns = 0, "at least 1 column");
    REFUSES(self->source.type = CUBESUM_EXT, "base in one");
    REFUSES(self->source.data = NULL, "NULL");
    REFUSES(self->source.data = (char *)self->words + 2, "multiples of 4");
    REFUSES(self->source.origin = CUBESUM_DEVICE, "device");
    REFUSES(self->source.origin = CUBESUM_CALLBACK, "fill is NULL");
    REFUSES((self->source.origin = CUBESUM_CALLBACK, self->source.fill = refuse_rows),
            "the callback says no");
    REFUSES(self->claim.program = NULL, "NULL");
    REFUSES(self->claim.program = other_field, "babybear");
    REFUSES(self->claim.weights = &out_of_range, "weights");
    cubesum_program_destroy(other_field);
}

static void calls_out_of_turn_are_refused_and_harmless(void **state) {
    job *self = *state;
    cubesum_session *session;
    cubesum_value values[2], one = {{1}};
    EXPECT_OK(cubesum_session_create(self->context, &session, &self->config, &test_error));
    EXPECT_ERROR(cubesum_session_evaluations(session, values, 0, &test_error), CUBESUM_INVALID,
                 "left to bind");
    EXPECT_ERROR(cubesum_session_sum(session, values, 1, &test_error), CUBESUM_INVALID, "no claim 1");
    EXPECT_ERROR(cubesum_session_bind(session, &(cubesum_value){{UINT32_MAX}}, &test_error), CUBESUM_INVALID,
                 "range");
    for (unsigned round = 0; round < cubesum_session_rounds(session); round++)
        EXPECT_OK(cubesum_session_bind(session, &(cubesum_value){{1234 >> round & 1}}, &test_error));
    EXPECT_ERROR(cubesum_session_bind(session, &one, &test_error), CUBESUM_INVALID, "rounds are over");
    EXPECT_OK(cubesum_session_evaluations(session, values, 0, &test_error));
    assert_value_equal(values[0], naive_integer(1234));
    cubesum_session_destroy(session);
}

static void structs_of_other_versions_are_read_by_their_size(void **state) {
    job *self = *state;
    self->claim.size = offsetof(cubesum_claim, publics);
    self->claim.weights = &known_sum;
    expect_known_sum(self);

    struct {
        cubesum_claim known;
        uint64_t later;
    } newer[2] = {{{.size = sizeof *newer, .program = self->program}, 0}, {{.program = self->program}, 0}};

    self->table.claims = &newer->known;
    self->table.claim_count = 2;
    expect_known_sum(self);
    REFUSES(newer[1].later = 1, "does not have");
}

/* 2^40 rows, all but 3000 of them padding: shifts pass 31 and 32 bits in both orders. */
static void many_more_variables_than_rows(void **state) {
    job *self = *state;
    for (self->config.order = CUBESUM_LOW; self->config.order <= CUBESUM_HIGH; self->config.order++) {
        cubesum_value plain[2], padded[2];
        self->table.variables = 0;
        EXPECT_OK(run(self, plain));
        self->table.variables = CUBESUM_MAX_VARIABLES;
        EXPECT_OK(run(self, padded));
        /* Each further variable scales both columns by 1 - 5. */
        cubesum_value scale = naive_pow(FIELD, naive_integer(16), CUBESUM_MAX_VARIABLES - 12);
        assert_value_equal(padded[0], known_sum);
        assert_value_equal(padded[1], naive_mul(FIELD, plain[1], scale));
    }
}

typedef enum call {
    SESSION,
    GKR,
    REDUCE,
    EVALUATE,
    COUNT,
    PROVE,
    VERIFY,
    INVERT, /* from here on, on one rank's memory alone */
    NTT,
    CALLS
} call;

enum { TALL_BITS = 11, TALL = 1 << TALL_BITS };

/* One call on a column of TALL twos, whose source claims `extra_rows` more than the rank holds. */
typedef struct counted_call {
    const uint32_t *twos;
    cubesum_statement *statement;
    cubesum_proof *proof;
    call which;
    int extra_rows;
} counted_call;

static cubesum_status call_with_row_count(cubesum_context *context, void *argument, cubesum_error *error) {
    const counted_call *self = argument;
    cubesum_rows own = {.count = TALL};
    if (self->which < INVERT)
        CUBESUM_TRY(cubesum_context_rows(context, &own, CUBESUM_LOW, TALL, error));
    cubesum_source source = {
        .size = sizeof source, .columns = 1, .data = self->twos, .rows = own.count + self->extra_rows};
    cubesum_matrix matrix = {sizeof matrix, FIELD, CUBESUM_LOW, TALL, &source, 1};
    cubesum_data data = {sizeof data, &source, .source_count = 1};
    uint64_t words[TALL];
    cubesum_target target = {.size = sizeof target, .data = words};
    cubesum_value values[TALL] = {0};
    switch (self->which) {
    case SESSION: {
        cubesum_table table = {sizeof table, TALL, .sources = &source, .source_count = 1};
        cubesum_session_config config = {sizeof config, FIELD, .tables = &table, .table_count = 1};
        cubesum_session *session;
        CUBESUM_TRY(cubesum_session_create(context, &session, &config, error));
        cubesum_session_destroy(session);
        return CUBESUM_OK;
    }
    case GKR: {
        cubesum_tree tree = {sizeof tree, TALL, 1, &source, &source};
        cubesum_gkr_config config = {sizeof config, FIELD, CUBESUM_LOW, &tree, .tree_count = 1};
        size_t length;
        CUBESUM_TRY(cubesum_gkr_proof_length(&length, &config, error));
        CUBESUM_TRY(cubesum_transcript_create(&config.transcript, FIELD, CUBESUM_SPONGE_DEFAULT, error));
        cubesum_status status =
            cubesum_gkr_prove(context, &(cubesum_tree_claim){0}, values, length, &config, error);
        cubesum_transcript_destroy(config.transcript);
        return status;
    }
    case REDUCE:
        return cubesum_reduce(context, values, &matrix,
                              &(cubesum_reduction){.size = sizeof(cubesum_reduction)}, error);
    case EVALUATE:
        return cubesum_evaluate(context, values, &matrix, values + 1, error);
    case COUNT: {
        cubesum_uses uses = {sizeof uses, TALL, .indices = &source};
        cubesum_count_config config = {sizeof config, FIELD, CUBESUM_LOW, &uses, 1};
        return cubesum_count_multiplicities(context, words, 3, &config, error);
    }
    case PROVE: {
        cubesum_proof *proof;
        CUBESUM_TRY(cubesum_prove(context, &proof, self->statement, &data, error));
        cubesum_proof_destroy(proof);
        return CUBESUM_OK;
    }
    case VERIFY:
        return cubesum_verify(context, self->statement, self->proof, &data, error);
    case INVERT:
        return cubesum_invert(context, &target, FIELD, &source, TALL, error);
    default:
        return cubesum_ntt(
            context, &target,
            &(cubesum_ntt_config){sizeof(cubesum_ntt_config), FIELD, TALL_BITS, .source = &source}, error);
    }
}

static cubesum_statement *sum_of_one_column(void) {
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_table_spec table = {sizeof table, "t", .height = TALL};
    EXPECT_OK(cubesum_statement_create(&statement, FIELD, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
    cubesum_sum_spec sum = {sizeof sum, .of = cubesum_expr_column(builder, "a", CUBESUM_BASE)};
    EXPECT_OK(cubesum_statement_add_sum(statement, &sum, &test_error));
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    return statement;
}

static void every_call_holds_a_source_to_its_row_count(void **state) {
    job *self = *state;
    counted_call each = {.twos = self->words[1], .statement = sum_of_one_column()};
    cubesum_source source = {.size = sizeof source, .columns = 1, .data = each.twos};
    cubesum_data data = {sizeof data, &source, .source_count = 1};
    EXPECT_OK(cubesum_prove(self->context, &each.proof, each.statement, &data, &test_error));
    for (unsigned way = 0; way < 4; way++) {
        team *all = shared_team(way & 1 ? 3 : 1);
        team_tune(all, (tuning){.streamed_folds = way & 2, .chunk_bytes = 4096});
        for (each.which = 0; each.which < CALLS; each.which++)
            for (each.extra_rows = -1; each.extra_rows <= 1; each.extra_rows++)
                EXPECT_ERROR(team_run(all, call_with_row_count, &each),
                             each.extra_rows ? CUBESUM_INVALID : CUBESUM_OK,
                             each.extra_rows ? "rows, and this rank holds" : "");
    }
    cubesum_proof_destroy(each.proof);
    cubesum_statement_destroy(each.statement);
}

/* A refusal and a plan plan for other ranks' shards, and a benchmark reads the period that it repeats. */
static void a_row_count_binds_no_other_shard(void **state) {
    job *self = *state;
    cubesum_statement *statement = sum_of_one_column();
    cubesum_source source = {.size = sizeof source, .columns = 1, .data = self->words, .rows = TALL};
    cubesum_data data = {sizeof data, &source, .source_count = 1};
    bench_job wanted = {BENCH_STATEMENT, .statement = statement, .data = &data};
    cubesum_proof *proof;
    cubesum_context *cramped = test_context((cubesum_context_options){.memory_limit = 1});
    EXPECT_ERROR(cubesum_prove(cramped, &proof, statement, &data, &test_error), CUBESUM_FAILED,
                 "needs at least");
    cubesum_context_destroy(cramped);
    EXPECT_OK(plan_job(self->context, &(plan_report){0}, &wanted, 4, false, DEFAULT_NETWORK, &test_error));
    source.origin = CUBESUM_RANDOM;
    wanted.repeats = &(table_repeat){100, 10};
    EXPECT_OK(bench_run(self->context, &(bench_result){0}, &wanted, &test_error));
    cubesum_statement_destroy(statement);
}

static void a_context_tells_its_device(void **state) {
    job *self = *state;
    assert_int_equal(cubesum_context_describe(self->context)->device, is_on_gpu() ? 0 : -1);
}

#define WITH_JOB(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        WITH_JOB(the_workspace_query_is_exact),
        WITH_JOB(a_product_needs_less_workspace_than_its_tables),
        WITH_JOB(memory_that_runs_out_is_an_error_and_no_leak),
        WITH_JOB(two_sessions_share_a_context_and_the_callers_stream),
        WITH_JOB(borrowed_columns_are_read_in_any_layout_and_not_written),
        WITH_JOB(words_of_p_or_more_are_refused),
        WITH_JOB(bad_configurations_are_named),
        WITH_JOB(calls_out_of_turn_are_refused_and_harmless),
        WITH_JOB(structs_of_other_versions_are_read_by_their_size),
        WITH_JOB(many_more_variables_than_rows),
        WITH_JOB(every_call_holds_a_source_to_its_row_count),
        WITH_JOB(a_row_count_binds_no_other_shard),
        WITH_JOB(a_context_tells_its_device),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
