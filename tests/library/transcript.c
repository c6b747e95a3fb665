#include "tests/support/support.h"

static cubesum_transcript *started(cubesum_field field, const uint64_t *words, size_t count) {
    cubesum_transcript *transcript;
    EXPECT_OK(cubesum_transcript_create(&transcript, field, CUBESUM_SPONGE_DEFAULT, &test_error));
    EXPECT_OK(cubesum_transcript_observe(transcript, words, count, &test_error));
    return transcript;
}

static uint64_t last_sample(cubesum_transcript *transcript) {
    uint64_t sample = cubesum_transcript_sample(transcript);
    cubesum_transcript_destroy(transcript);
    return sample;
}

/* Computed by Plonky3 5dc50e514. */
static void a_fresh_sponge_is_plonky3s(void **state) {
    (void)state;
    assert_int_equal(last_sample(started(CUBESUM_BABYBEAR, NULL, 0)), 1054281681);
    assert_int_equal(last_sample(started(CUBESUM_KOALABEAR, NULL, 0)), 727938840);
    assert_int_equal(last_sample(started(CUBESUM_GOLDILOCKS, NULL, 0)), 161169382960502813);
}

static void zero_extensions_give_other_challenges(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        for (uint64_t first = 0; first < 2; first++) {
            uint64_t message[26] = {first}, samples[COUNT_OF(message)];
            for (size_t length = 0; length < COUNT_OF(message); length++) {
                samples[length] = last_sample(started(field, message, length));
                for (size_t shorter = 0; shorter < length; shorter++)
                    assert_int_not_equal(samples[shorter], samples[length]);
            }
        }
    }
}

static void grinding_finds_the_smallest_witness(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        uint64_t message = random_base(field), witness;
        cubesum_transcript *prover = started(field, &message, 1);
        EXPECT_OK(cubesum_transcript_grind(prover, &witness, 7, &test_error));
        uint64_t after = last_sample(prover);
        for (uint64_t tried = 0; tried <= witness; tried++) {
            cubesum_transcript *verifier = started(field, &message, 1);
            assert_int_equal(cubesum_transcript_check_witness(verifier, 7, tried, NULL),
                             tried == witness ? CUBESUM_OK : CUBESUM_REJECTED);
            assert_int_equal(last_sample(verifier) == after, tried == witness);
        }
    }
}

static void bit_counts_stay_below_the_modulus(void **state) {
    (void)state;
    const unsigned counts[] = {0, 30, 31, 32, 63, 64, 65, UINT32_MAX};
    FOR_EACH_FIELD(field) {
        for (const unsigned *bits = counts; bits < counts + COUNT_OF(counts); bits++) {
            cubesum_transcript *transcript = started(field, NULL, 0);
            uint64_t sample;
            if (*bits < (field == CUBESUM_GOLDILOCKS ? 64 : 31)) {
                EXPECT_OK(cubesum_transcript_sample_bits(transcript, &sample, *bits, &test_error));
                assert_int_equal(sample, last_sample(started(field, NULL, 0)) % ((uint64_t)1 << *bits));
            } else {
                assert_int_equal(cubesum_transcript_sample_bits(transcript, &sample, *bits, NULL),
                                 CUBESUM_INVALID);
                assert_int_equal(cubesum_transcript_grind(transcript, &sample, *bits, NULL), CUBESUM_INVALID);
                assert_int_equal(cubesum_transcript_check_witness(transcript, *bits, 0, NULL),
                                 CUBESUM_INVALID);
            }
            cubesum_transcript_destroy(transcript);
        }
    }
}

static void words_of_p_or_more_are_not_observed(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        uint64_t p = cubesum_field_describe(field)->modulus, bad[] = {p, p + 1, UINT64_MAX};
        cubesum_transcript *transcript = started(field, NULL, 0);
        for (size_t i = 0; i < COUNT_OF(bad); i++) {
            cubesum_value values[] = {{{1}}, {{2, bad[i]}}};
            assert_int_equal(cubesum_transcript_observe(transcript, values[1].coefficients, 2, NULL),
                             CUBESUM_INVALID);
            assert_int_equal(cubesum_transcript_observe_values(transcript, values, 2, NULL), CUBESUM_INVALID);
            assert_int_equal(cubesum_transcript_check_witness(transcript, 1, bad[i], NULL), CUBESUM_REJECTED);
        }
        assert_int_equal(last_sample(transcript), last_sample(started(field, NULL, 0)));
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fresh_sponge_is_plonky3s),
        cmocka_unit_test(zero_extensions_give_other_challenges),
        cmocka_unit_test(grinding_finds_the_smallest_witness),
        cmocka_unit_test(bit_counts_stay_below_the_modulus),
        cmocka_unit_test(words_of_p_or_more_are_not_observed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
