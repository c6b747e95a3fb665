/* The phases of a proof share one block, which lasts no longer than they do. */
#include "engine/runtime/workspace.h"
#include "tests/support/example.h"

enum { REGION_BYTES = 1 << 16, TAKERS = 12 };

typedef struct taker {
    arena memory;
    char *block;
    size_t bytes;
} taker;

static char *open_region(cubesum_context *context, arena *memory) {
    char *block = context->main->ops->allocate(context->main, REGION_BYTES);
    region_open(&context->phase_memory, memory, context->main, block, REGION_BYTES);
    return block;
}

static char *retake(cubesum_context *context, taker *self, size_t bytes) {
    arena_free(&self->memory);
    EXPECT_OK(workspace_take(context, &self->memory, &self->block, self->bytes = bytes, &test_error));
    return self->block;
}

static bool overlap(const char *a, size_t a_bytes, const char *b, size_t b_bytes) {
    return (uintptr_t)a < (uintptr_t)b + b_bytes && (uintptr_t)b < (uintptr_t)a + a_bytes;
}

static void blocks_never_overlap(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    arena plan = {0};
    taker takers[TAKERS] = {0};
    char *whole = open_region(context, &plan);
    unsigned inside = 0, outside = 0;
    for (unsigned turn = 0; turn < 3000; turn++) {
        taker *one = &takers[random_below(TAKERS)];
        retake(context, one, 1 + random_below(REGION_BYTES / 5));
        if (overlap(one->block, one->bytes, whole, REGION_BYTES)) {
            assert_in_range(one->block - whole, 0, REGION_BYTES - one->bytes);
            assert_int_equal((one->block - whole) % BLOCK_ALIGNMENT, 0);
            inside++;
        } else {
            outside++;
        }
        for (const taker *other = takers; other < takers + TAKERS; other++)
            assert_true(other == one || !overlap(one->block, one->bytes, other->block, other->bytes));
    }
    assert_true(inside > outside && outside > 0);
    for (size_t i = 0; i < TAKERS; i++)
        arena_free(&takers[i].memory);
    arena_free(&plan);
    cubesum_context_destroy(context);
}

static void the_block_goes_with_its_last_user(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    arena plan = {0}, second_plan = {0};
    taker phase = {0};
    char *whole = open_region(context, &plan);
    assert_ptr_equal(retake(context, &phase, 1), whole);
    assert_ptr_equal(retake(context, &phase, REGION_BYTES), whole);
    open_region(context, &second_plan);
    arena_free(&plan);
    assert_ptr_equal(context->phase_memory.block, whole);
    arena_free(&phase.memory);
    assert_null(context->phase_memory.block);
    arena_free(&second_plan);
    cubesum_context_destroy(context);
}

typedef struct watcher {
    cubesum_context *context;
    bool has_seen_pieces;
} watcher;

static void watch(void *user, const char *doing, double fraction_done) {
    (void)doing, (void)fraction_done;
    watcher *self = user;
    const region_piece *lowest = self->context->phase_memory.lowest;
    self->has_seen_pieces |= lowest && lowest->next;
}

static void a_large_proof_on_a_gpu_has_one(void **state) {
    (void)state;
    if (!is_on_gpu())
        skip();
    watcher seen = {0};
    cubesum_context_options options = {
        .size = sizeof options, .backend = test_backend, .progress = watch, .user = &seen};
    EXPECT_OK(cubesum_context_create(&seen.context, &options, &test_error));
    cubesum_context *limited = test_context((cubesum_context_options){0});
    for (unsigned i = 0; i < 3; i++) {
        example *job = example_create(CUBESUM_KOALABEAR, CUBESUM_LOW, (16u << 20) << i % 2, 1000, 0);
        seen.has_seen_pieces = false;
        cubesum_proof *proof = example_prove(job, seen.context), *without = example_prove(job, limited);
        assert_true(seen.has_seen_pieces);
        assert_null(seen.context->phase_memory.block);
        assert_int_equal(proof->byte_count, without->byte_count);
        assert_memory_equal(proof->bytes, without->bytes, proof->byte_count);
        cubesum_proof_destroy(proof);
        cubesum_proof_destroy(without);
        example_destroy(job);
    }
    cubesum_context_destroy(limited);
    cubesum_context_destroy(seen.context);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_never_overlap),
        cmocka_unit_test(the_block_goes_with_its_last_user),
        cmocka_unit_test(a_large_proof_on_a_gpu_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
