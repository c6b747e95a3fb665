/* How the contexts of a job of many proofs share a rank's memory. */
#include "launch/batch/slots.h"

#include "engine/runtime/context.h"
#include "tests/support/support.h"

enum { MIB = 1 << 20, LIMIT = 96 * MIB, BUDGET = 90 * MIB };

static cubesum_context *model;
static slots all;

static int open_slots(void **state) {
    (void)state;
    cubesum_context_options wanted = {
        .size = sizeof wanted, .backend = CUBESUM_BACKEND_CPU, .memory_limit = LIMIT};
    assert_int_equal(cubesum_context_create(&model, &wanted, NULL), CUBESUM_OK);
    slots_open(&all, model, MAX_SLOTS, 1, false);
    return 0;
}

static int close_slots(void **state) {
    (void)state;
    slots_close(&all);
    cubesum_context_destroy(model);
    return 0;
}

/* As a proof that has come to its check, and so holds no turn. */
static slot *take(size_t bytes) {
    slot *taken;
    assert_int_equal(slots_take(&all, &taken, bytes, NULL), CUBESUM_OK);
    stage_gate gate = slots_gate(taken);
    for (stage next = STAGE_LOAD; next < STAGES; next++)
        gate.pass(gate.user, next);
    return taken;
}

static size_t allowed(void) { return all.each[0].allowance + all.each[1].allowance + all.each[2].allowance; }

static void a_large_proof_takes_the_memory_of_idle_slots(void **state) {
    (void)state;
    assert_int_equal(all.budget, BUDGET);
    slot *small[MAX_SLOTS];
    for (int i = 0; i < MAX_SLOTS; i++) {
        small[i] = take(MIB);
        assert_ptr_equal(small[i], &all.each[i]);
        assert_int_equal(small[i]->context->main->memory_limit, BUDGET / MAX_SLOTS);
    }
    slots_give_back(small[0]);
    slots_give_back(small[1]);
    slot *large = take(BUDGET / 2);
    assert_int_equal(allowed(), BUDGET / 2 + BUDGET / MAX_SLOTS);
    slots_give_back(large);
    slots_give_back(small[2]);
    assert_ptr_equal(take(MIB), large);
}

static atomic_size_t in_use, most_in_use;

static void *take_in_turn(void *unused) {
    for (size_t round = 0; round < 200; round++) {
        size_t bytes = (round * 37 % 90 + 1) * MIB;
        slot *taken = take(bytes);
        size_t now = atomic_fetch_add(&in_use, bytes) + bytes;
        for (size_t most = most_in_use;
             now > most && !atomic_compare_exchange_weak(&most_in_use, &most, now);)
            continue;
        sched_yield();
        in_use -= bytes;
        slots_give_back(taken);
    }
    return unused;
}

static void threads_keep_to_the_budget_together(void **state) {
    (void)state;
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_in_turn, NULL), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(most_in_use, BUDGET);
    assert_in_range(allowed(), 1, BUDGET);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_large_proof_takes_the_memory_of_idle_slots, open_slots,
                                        close_slots),
        cmocka_unit_test_setup_teardown(threads_keep_to_the_budget_together, open_slots, close_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
