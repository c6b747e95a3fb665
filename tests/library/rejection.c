/* What a proof is bound to: every small change to it, its data or its commitment is rejected. */
#include "tests/support/example.h"
#include "tests/support/naive.h"
#include "tests/support/ragged.h"

#include <stdlib.h>

enum { HEADER_BYTES = 84, SECTION_HEADER_BYTES = 20 };

static cubesum_context *context;

static void expect_rejected(const example *job, const void *bytes, size_t count) {
    EXPECT_ERROR(example_verify(job, context, bytes, count), CUBESUM_REJECTED, "");
}

static void flipped_cut_and_extended_proofs(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        example *job = example_create(field, (cubesum_order)(field % 2), 5, 2, 1);
        cubesum_proof *proof = example_prove(job, context);
        size_t count = proof->byte_count;
        uint8_t *bytes = memcpy(zeroed(count + 1, 1), proof->bytes, count);
        for (size_t bit = 0; bit < 8 * count; bit++) {
            bytes[bit / 8] ^= 1 << bit % 8;
            expect_rejected(job, bytes, count);
            bytes[bit / 8] ^= 1 << bit % 8;
        }
        for (size_t cut = 0; cut < count; cut++)
            expect_rejected(job, bytes, cut);
        expect_rejected(job, bytes, count + 1);
        EXPECT_OK(example_verify(job, context, bytes, count));
        free(bytes);
        cubesum_proof_destroy(proof);
        example_destroy(job);
    }
}

static void words_of_p_or_more_in_every_position(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        const cubesum_field_info *info = cubesum_field_describe(field);
        example *job = example_create(field, CUBESUM_LOW, 3, 1, 0);
        cubesum_proof *proof = example_prove(job, context), *decoded;
        uint8_t *bytes = zeroed(proof->byte_count, 1);
        size_t values[] = {proof->sum_count,
                           proof->sumcheck->round_count * proof->sumcheck->round_coefficients,
                           proof->sumcheck->evaluation_count};
        uint64_t bad[] = {info->modulus, info->modulus + 1, UINT64_MAX};
        size_t at = HEADER_BYTES;
        for (size_t section = 0; section < COUNT_OF(values); section++) {
            at += SECTION_HEADER_BYTES;
            for (size_t word = 0; word < values[section] * info->degree; word++, at += info->word_bytes) {
                for (size_t i = 0; i < COUNT_OF(bad); i++) {
                    memcpy(bytes, proof->bytes, proof->byte_count);
                    memcpy(bytes + at, &bad[i], info->word_bytes);
                    EXPECT_ERROR(cubesum_proof_decode(&decoded, bytes, proof->byte_count, &test_error),
                                 CUBESUM_REJECTED, "not below p");
                }
            }
        }
        assert_int_equal(at, proof->byte_count);
        free(bytes);
        cubesum_proof_destroy(proof);
        example_destroy(job);
    }
}

/* Hashing finds the word, even in a column that no claim reads. */
static void words_of_p_in_every_position_of_a_table(void **state) {
    (void)state;

    enum { ROWS = 70 };

    FOR_EACH_FIELD(field) {
        example *job = example_create(field, CUBESUM_HIGH, ROWS, 1, 1);
        for (size_t bad_row = 0; bad_row < ROWS; bad_row++) {
            uint64_t words[2 * ROWS];
            char *at = (char *)words;
            for (size_t cell = 0; cell < COUNT_OF(words); cell++)
                at = store_value(
                    field, at,
                    naive_integer(cell == ROWS + bad_row ? cubesum_field_describe(field)->modulus : cell),
                    CUBESUM_BASE, CUBESUM_CANONICAL);
            job->sources[1].origin = CUBESUM_HOST;
            job->sources[1].data = words;
            cubesum_proof *proof;
            EXPECT_ERROR(cubesum_prove(context, &proof, job->statement, &job->data, &test_error),
                         CUBESUM_INVALID, "not below p");
        }
        example_destroy(job);
    }
}

static void other_data_is_rejected(void **state) {
    (void)state;
    example *job = example_create(CUBESUM_KOALABEAR, CUBESUM_LOW, 100, 7, 0);
    cubesum_proof *proof = example_prove(job, context);
    job->sources[3].seed++;
    EXPECT_ERROR(example_verify(job, context, proof->bytes, proof->byte_count), CUBESUM_REJECTED,
                 "other data");
    cubesum_proof_destroy(proof);
    example_destroy(job);
}

static void a_commitment_binds_and_leaves_the_evaluations_open(void **state) {
    (void)state;
    example *job = example_create(CUBESUM_BABYBEAR, CUBESUM_LOW, 100, 7, 0);
    job->data.commitment = "root";
    job->data.commitment_bytes = 4;
    cubesum_proof *proof = example_prove(job, context);
    cubesum_value challenges[CUBESUM_MAX_VARIABLES], opened[2];
    EXPECT_ERROR(cubesum_verify_rounds(job->statement, challenges, proof, "roof", 4, &test_error),
                 CUBESUM_REJECTED, "other data");
    EXPECT_OK(cubesum_verify_rounds(job->statement, challenges, proof, "root", 4, &test_error));
    cubesum_session *session;
    EXPECT_OK(cubesum_session_from_statement(context, &session, job->statement, &job->data, &test_error));
    for (size_t round = 0; round < proof->sumcheck->round_count; round++)
        EXPECT_OK(cubesum_session_bind(session, &challenges[round], &test_error));
    EXPECT_OK(cubesum_session_evaluations(session, opened, 1, &test_error));
    assert_memory_equal(opened, proof->sumcheck->evaluations + 2, sizeof opened);
    cubesum_session_destroy(session);
    EXPECT_OK(example_verify(job, context, proof->bytes, proof->byte_count));
    job->sources[3].seed++;
    EXPECT_ERROR(example_verify(job, context, proof->bytes, proof->byte_count), CUBESUM_REJECTED,
                 "\"second\": column 1");
    cubesum_proof_destroy(proof);
    example_destroy(job);
}

static cubesum_status verify_rounds_of(const ragged *job, const uint8_t *bytes, size_t count,
                                       cubesum_value *challenges) {
    cubesum_proof *proof;
    CUBESUM_TRY(cubesum_proof_decode(&proof, bytes, count, &test_error));
    cubesum_status status = cubesum_verify_rounds(job->statement, challenges, proof, "root", 4, &test_error);
    cubesum_proof_destroy(proof);
    return status;
}

/* With a commitment. The evaluations are at the skip's point, and all that the skip sends is bound. */
static void a_skip_leaves_one_point_open(void **state) {
    (void)state;
    ragged *job = ragged_create((ragged_shape){
        CUBESUM_GOLDILOCKS, CUBESUM_HIGH, WITH_PRODUCTS | WITH_CONSTRAINTS | WITH_SKIP, {20, 3, 1}});
    cubesum_data data = *ragged_data(job, context);
    data.commitment = "root";
    data.commitment_bytes = 4;
    cubesum_proof *proof;
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES], opened[3];
    EXPECT_OK(cubesum_prove(context, &proof, job->statement, &data, &test_error));
    EXPECT_OK(verify_rounds_of(job, proof->bytes, proof->byte_count, challenges));
    cubesum_table first = {sizeof first, 20, .sources = data.sources, .source_count = 2};
    cubesum_session_config config = {sizeof config,    proof->field,     proof->order,
                                     .tables = &first, .table_count = 1, .skip = proof->skipping->skip};
    cubesum_session *session;
    EXPECT_OK(cubesum_session_create(context, &session, &config, &test_error));
    for (size_t i = 0; i <= proof->skipping->round_count; i++)
        EXPECT_OK(cubesum_session_bind(session, &challenges[i], &test_error));
    EXPECT_OK(cubesum_session_evaluations(session, opened, 0, &test_error));
    assert_memory_equal(opened, proof->skipping->evaluations, sizeof opened);
    cubesum_session_destroy(session);

    size_t count = proof->byte_count,
           values = 1 + proof->skipping->polynomial_count + proof->skipping->evaluation_count +
                    proof->skipping->round_count * proof->skipping->round_coefficients;
    size_t evaluation_bytes = proof->skipping->evaluation_count * stored_bytes(proof->field, CUBESUM_EXT);
    uint8_t *bytes = memcpy(zeroed(count, 1), proof->bytes, count);
    for (size_t at =
             count - (size_t)4 * SECTION_HEADER_BYTES - values * stored_bytes(proof->field, CUBESUM_EXT);
         at < count; at++) {
        EXPECT_ERROR(verify_rounds_of(job, bytes, at, challenges), CUBESUM_REJECTED, "");
        for (unsigned bit = 0; bit < 8; bit++) {
            bytes[at] ^= 1 << bit;
            cubesum_status status = verify_rounds_of(job, bytes, count, challenges);
            /* No round shows the evaluation of a column that no claim reads. */
            if (status == CUBESUM_OK && at >= count - evaluation_bytes) {
                cubesum_proof *edited;
                EXPECT_OK(cubesum_proof_decode(&edited, bytes, count, &test_error));
                status = cubesum_verify(context, job->statement, edited, &data, &test_error);
                cubesum_proof_destroy(edited);
            }
            EXPECT_ERROR(status, CUBESUM_REJECTED, "");
            bytes[at] ^= 1 << bit;
        }
    }
    EXPECT_ERROR(verify_rounds_of(job, bytes, count + 1, challenges), CUBESUM_REJECTED, "goes on");
    free(bytes);
    cubesum_proof_destroy(proof);
    ragged_destroy(job);
}

/* Of the statement below, for the rows 0 and 1 and the commitment "root". No such proof is made any more. */
static const char two_sumchecks[] =
    "4355424553554d000100000003000000000000005511cd9efb716368ad5a7667111810869d7ad22b315524eb584aeb49"
    "15f2ec8d6dec4a916d89e3adef56617a06e4450f26f3543657e2954b545655c51ec8a8fe010000000100000000000000"
    "010000000000000001000000000000000000000000000000020000000100000000000000020000000000000000000000"
    "000000000000000000000000010000000000000000000000000000000300000001000000000000000100000000000000"
    "1b4f9ede19fc7f904c9c3710fd3cd0610600000001000000000000000100000000000000010000000000000000000000"
    "00000000070000000100000000000000010000000000000001000040ffffffbf00000000000000000800000000000000"
    "0000000004000000000000000900000001000000000000000100000000000000f4f120641e794b512b3227e5aa48c6c6";

static cubesum_statement *summed_bits(void) {
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_table_spec table = {.size = sizeof table, .name = "t", .height = 2};
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_GOLDILOCKS, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_set_skip(statement, 1, &test_error));
    EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
    cubesum_sum_spec sum = {.size = sizeof sum, .of = cubesum_expr_column(builder, "a", CUBESUM_BASE)};
    EXPECT_OK(cubesum_statement_add_sum(statement, &sum, &test_error));
    EXPECT_OK(cubesum_statement_add_zero(statement, cubesum_expr_parse(builder, "a * (a - 1)"), &test_error));
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    return statement;
}

/* The column is x at the one point, and (1 - Z) / 2 at the other. */
static void two_sumchecks_leave_two_points_open(void **state) {
    (void)state;
    const cubesum_field field = CUBESUM_GOLDILOCKS;
    uint8_t bytes[sizeof two_sumchecks / 2];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)strtoul((char[]){two_sumchecks[2 * i], two_sumchecks[2 * i + 1], '\0'}, NULL, 16);
    ragged job = {.statement = summed_bits()};
    cubesum_proof *proof;
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    EXPECT_OK(verify_rounds_of(&job, bytes, sizeof bytes, challenges));
    EXPECT_OK(cubesum_proof_decode(&proof, bytes, sizeof bytes, &test_error));
    cubesum_value skipped = *proof->skipping->evaluations;
    cubesum_value second = naive_sub(field, naive_integer(1), naive_add(field, skipped, skipped));
    assert_memory_equal(&challenges[0], proof->sumcheck->evaluations, sizeof second);
    assert_memory_equal(&challenges[1], &second, sizeof second);
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        EXPECT_ERROR(verify_rounds_of(&job, bytes, sizeof bytes, challenges), CUBESUM_REJECTED, "");
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    cubesum_proof_destroy(proof);
    cubesum_statement_destroy(job.statement);
}

/* Large enough to get a skip, unless it names one. */
static cubesum_statement *tall_zerocheck(const unsigned *skip) {
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_table_spec table = {.size = sizeof table, .name = "t", .height = 1 << 20};
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_BABYBEAR, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    EXPECT_OK(cubesum_statement_add_zero(statement, cubesum_expr_parse(builder, "is_first * is_last * a"),
                                         &test_error));
    if (skip)
        EXPECT_OK(cubesum_statement_set_skip(statement, *skip, &test_error));
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    return statement;
}

/* Its verifier opens only the evaluations that it knows of, so a skip's would go unchecked. */
static void a_commitment_gets_no_skip_that_was_not_named(void **state) {
    (void)state;
    cubesum_statement *unnamed = tall_zerocheck(NULL), *named = tall_zerocheck(&(unsigned){5});
    cubesum_source source = {.size = sizeof source, .origin = CUBESUM_RANDOM, .columns = 1};
    cubesum_data hashed = {.size = sizeof hashed, .sources = &source, .source_count = 1};
    cubesum_data committed = {sizeof committed, &source, 1, "root", .commitment_bytes = 4};
    cubesum_proof *chosen, *plain, *skipping;
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    EXPECT_OK(cubesum_prove(context, &chosen, unnamed, &hashed, &test_error));
    EXPECT_OK(cubesum_prove(context, &plain, unnamed, &committed, &test_error));
    EXPECT_OK(cubesum_prove(context, &skipping, named, &committed, &test_error));
    assert_true(chosen->skipping && !plain->skipping && plain->sumcheck->round_count == 20);
    EXPECT_OK(cubesum_verify_rounds(unnamed, challenges, plain, "root", 4, &test_error));
    EXPECT_OK(cubesum_verify_rounds(named, challenges, skipping, "root", 4, &test_error));
    EXPECT_ERROR(cubesum_verify_rounds(unnamed, challenges, skipping, "root", 4, &test_error),
                 CUBESUM_REJECTED, "must name");
    EXPECT_ERROR(cubesum_verify(context, unnamed, skipping, &committed, &test_error), CUBESUM_REJECTED,
                 "must name");
    cubesum_proof_destroy(chosen);
    cubesum_proof_destroy(plain);
    cubesum_proof_destroy(skipping);
    cubesum_statement_destroy(unnamed);
    cubesum_statement_destroy(named);
}

static cubesum_proof *prove_difference(bool is_text) {
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_proof *proof;
    cubesum_table_spec table = {.size = sizeof table, .name = "t", .height = 9};
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_GOLDILOCKS, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
    cubesum_expr square = cubesum_expr_pow(builder, cubesum_expr_column(builder, "a", CUBESUM_BASE), 2);
    cubesum_expr shared = cubesum_expr_sub(builder, cubesum_expr_neg(builder, square), square);
    cubesum_sum_spec sum = {.size = sizeof sum,
                            .of = is_text ? cubesum_expr_parse(builder, "-a^2 - (a^2)") : shared};
    EXPECT_OK(cubesum_statement_add_sum(statement, &sum, &test_error));
    cubesum_source source = {.size = sizeof source, .origin = CUBESUM_RANDOM, .columns = 1};
    cubesum_data data = {.size = sizeof data, .sources = &source, .source_count = 1};
    EXPECT_ERROR(cubesum_prove(context, &proof, statement, &data, &test_error), CUBESUM_INVALID,
                 "not finished");
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    EXPECT_ERROR(cubesum_statement_add_sum(statement, &sum, &test_error), CUBESUM_INVALID, "is finished");
    EXPECT_OK(cubesum_prove(context, &proof, statement, &data, &test_error));
    cubesum_statement_destroy(statement);
    return proof;
}

static void text_and_calls_make_the_same_statement(void **state) {
    (void)state;
    cubesum_proof *from_text = prove_difference(true), *from_calls = prove_difference(false);
    assert_memory_equal(from_text->bytes, from_calls->bytes, from_text->byte_count);
    cubesum_proof_destroy(from_text);
    cubesum_proof_destroy(from_calls);
}

static void data_must_fit_the_statement(void **state) {
    (void)state;
    example *job = example_create(CUBESUM_BABYBEAR, CUBESUM_LOW, 4, 4, 0);
    cubesum_proof *proof;
    job->data.source_count--;
    EXPECT_ERROR(cubesum_prove(context, &proof, job->statement, &job->data, &test_error), CUBESUM_INVALID,
                 "sources end");
    job->data.source_count++;
    job->sources[1].columns = 2;
    EXPECT_ERROR(cubesum_prove(context, &proof, job->statement, &job->data, &test_error), CUBESUM_INVALID,
                 "runs past");
    job->sources[0].type = CUBESUM_BASE;
    EXPECT_ERROR(cubesum_prove(context, &proof, job->statement, &job->data, &test_error), CUBESUM_INVALID,
                 "type");
    assert_null(proof);
    example_destroy(job);
}

static void the_columns_of_all_tables_are_limited(void **state) {
    (void)state;
    cubesum_statement *statement;
    cubesum_builder *builder = NULL;
    char name[] = "a";
    cubesum_table_spec table = {sizeof table, name, .height = 1};
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_BABYBEAR, CUBESUM_LOW, &test_error));
    for (size_t i = 0; i <= CUBESUM_MAX_STATEMENT_COLUMNS; i++) {
        if (i % CUBESUM_MAX_COLUMNS == 0) {
            EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
            name[0]++;
        }
        cubesum_expr_column(builder, NULL, CUBESUM_BASE);
    }
    const char *phrase = "at most 4194304 columns";
    EXPECT_ERROR(cubesum_statement_add_table(statement, &builder, &table, &test_error), CUBESUM_INVALID,
                 phrase);
    EXPECT_ERROR(cubesum_statement_finish(statement, &test_error), CUBESUM_INVALID, phrase);
    cubesum_statement_destroy(statement);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    context = test_context((cubesum_context_options){0});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flipped_cut_and_extended_proofs),
        cmocka_unit_test(words_of_p_or_more_in_every_position),
        cmocka_unit_test(words_of_p_in_every_position_of_a_table),
        cmocka_unit_test(other_data_is_rejected),
        cmocka_unit_test(a_commitment_binds_and_leaves_the_evaluations_open),
        cmocka_unit_test(a_skip_leaves_one_point_open),
        cmocka_unit_test(two_sumchecks_leave_two_points_open),
        cmocka_unit_test(a_commitment_gets_no_skip_that_was_not_named),
        cmocka_unit_test(text_and_calls_make_the_same_statement),
        cmocka_unit_test(data_must_fit_the_statement),
        cmocka_unit_test(the_columns_of_all_tables_are_limited),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cubesum_context_destroy(context);
    return failures;
}
