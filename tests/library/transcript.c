#include "tests/support/support.h"

static cubesum_transcript *fresh(cubesum_field field, cubesum_sponge sponge) {
    cubesum_transcript *transcript;
    EXPECT_OK(cubesum_transcript_create(&transcript, field, sponge, &test_error));
    return transcript;
}

static cubesum_transcript *started(cubesum_field field, const uint64_t *words, size_t count) {
    cubesum_transcript *transcript = fresh(field, CUBESUM_SPONGE_DEFAULT);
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

static unsigned rate_in(cubesum_field field) { return field == CUBESUM_GOLDILOCKS ? 4 : 8; }

/* Observes words that depend on their count alone, and then samples. Gives the last sample, or 0. */
static uint64_t play(cubesum_transcript *transcript, unsigned inputs, unsigned outputs) {
    uint64_t sample = 0;
    for (uint64_t word = 1; word <= inputs; word++)
        EXPECT_OK(cubesum_transcript_observe(transcript, &word, 1, &test_error));
    for (unsigned i = 0; i < outputs; i++)
        sample = cubesum_transcript_sample(transcript);
    return sample;
}

/* Ends both. They first observe so many words. */
static void expect_alike(cubesum_transcript *first, cubesum_transcript *second, unsigned inputs) {
    for (unsigned i = 0; i < CUBESUM_MAX_SPONGE_WORDS; i++)
        assert_int_equal(play(first, i ? 0 : inputs, 1), play(second, i ? 0 : inputs, 1));
    cubesum_transcript_destroy(first);
    cubesum_transcript_destroy(second);
}

static void hand_over(cubesum_field field, cubesum_sponge sponge, unsigned outputs, unsigned inputs) {
    for (unsigned later_inputs = 0; later_inputs <= rate_in(field); later_inputs++) {
        cubesum_transcript *first = fresh(field, sponge), *second = fresh(field, sponge);
        play(first, outputs ? 1 : 0, outputs);
        play(first, inputs, 0);
        play(second, 5, 1); /* a past of its own, which it must forget */
        play(second, later_inputs % 3, 0);
        cubesum_sponge_state found = cubesum_transcript_state(first);
        assert_int_equal(found.pending, inputs % rate_in(field));
        EXPECT_OK(cubesum_transcript_set_state(second, &found, &test_error));
        expect_alike(first, second, later_inputs);
    }
}

static void a_transcript_goes_on_from_any_state_of_another(void **state) {
    (void)state;
    FOR_EACH_FIELD(field)
        for (cubesum_sponge sponge = CUBESUM_SPONGE_DEFAULT; sponge <= CUBESUM_SPONGE_LEGACY; sponge++)
            for (unsigned outputs = 0; outputs <= rate_in(field) + 1; outputs++)
                for (unsigned inputs = 0; inputs <= rate_in(field) + 1; inputs++)
                    hand_over(field, sponge, outputs, inputs);
}

static void outputs_beside_pending_inputs_have_no_effect(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        cubesum_transcript *first = started(field, &(uint64_t){7}, 1), *second = started(field, NULL, 0);
        cubesum_sponge_state found = cubesum_transcript_state(first);
        found.available = rate_in(field);
        EXPECT_OK(cubesum_transcript_set_state(second, &found, &test_error));
        expect_alike(first, second, 0);
    }
}

static void expect_refused(cubesum_field field, const cubesum_sponge_state *bad, const char *words) {
    for (cubesum_sponge sponge = CUBESUM_SPONGE_DEFAULT; sponge <= CUBESUM_SPONGE_LEGACY; sponge++) {
        for (unsigned outputs = 0; outputs < 2; outputs++) {
            cubesum_transcript *tried = fresh(field, sponge), *untouched = fresh(field, sponge);
            play(tried, 3, outputs);
            play(untouched, 3, outputs);
            EXPECT_ERROR(cubesum_transcript_set_state(tried, bad, &test_error), CUBESUM_INVALID, words);
            expect_alike(tried, untouched, 0);
        }
    }
}

static void a_bad_state_changes_nothing(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        unsigned rate = rate_in(field);
        expect_refused(field, NULL, "state");
        expect_refused(field, &(cubesum_sponge_state){.pending = rate}, "inputs pending");
        expect_refused(field, &(cubesum_sponge_state){.available = rate + 1}, "outputs left");
        for (unsigned i = 0; i < CUBESUM_MAX_SPONGE_WORDS; i++) {
            cubesum_sponge_state bad = {0};
            bad.words[i] = i < 2 * rate ? cubesum_field_describe(field)->modulus : 1;
            expect_refused(field, &bad, i < 2 * rate ? "not below p" : "not 0");
        }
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
        cmocka_unit_test(a_transcript_goes_on_from_any_state_of_another),
        cmocka_unit_test(outputs_beside_pending_inputs_have_no_effect),
        cmocka_unit_test(a_bad_state_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
