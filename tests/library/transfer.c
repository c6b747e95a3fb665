/* A back end hands its results to the host. */
#include "engine/runtime/context.h"
#include "engine/runtime/workspace.h"
#include "tests/support/support.h"

#include <stdlib.h>

/* Each word is one byte repeated, so the word by which a GPU's host marks those it awaits is among them. */
static void check_taking(cubesum_context *context, size_t count, unsigned first_byte) {
    backend *main = context->main;
    size_t bytes = count * sizeof(uint64_t);
    uint64_t *sent = zeroed(count, sizeof *sent), *taken = (uint64_t *)poisoned(bytes);
    for (size_t i = 0; i < count; i++)
        memset(&sent[i], (uint8_t)(first_byte + i), sizeof *sent);
    arena memory = {0};
    char *words;
    EXPECT_OK(workspace_take(context, &memory, &words, workspace_aligned(bytes), &test_error));
    main->ops->upload(main, words, 0, sent, 0, bytes, 1);
    EXPECT_OK(main->ops->take(main, taken, (uint64_t *)words, count, &test_error));
    assert_memory_equal(taken, sent, bytes);
    memset(sent, 0, bytes);
    EXPECT_OK(main->ops->take(main, taken, (uint64_t *)words, count, &test_error));
    assert_memory_equal(taken, sent, bytes);
    arena_free(&memory);
    free(sent);
    free(taken);
}

static void any_words_arrive_and_leave_zeros(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
        check_taking(context, 1, byte);
    for (size_t count = 2; count <= 1 << 17; count *= 2)
        for (size_t near = count - 1; near <= count + 1; near++)
            check_taking(context, near, (unsigned)random_below(UINT8_MAX));
    cubesum_context_destroy(context);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_words_arrive_and_leave_zeros)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
