/* A context that keeps interpreting a program gets machine code for it, without being asked. */
#include "tests/support/pair.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_SESSIONS = 5000 };

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void remove_files(void) {
    glob_t found;
    assert_int_equal(glob("*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
}

static void only_a_long_life_starts_the_compiler(void **state) {
    (void)state;
    static trace first, later;
    char folder[] = "/tmp/cubesum-test-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0 && setenv("CUBESUM_CACHE_DIR", folder, 1) == 0);
    cubesum_context *context = test_context((cubesum_context_options){0});
    pair job = pair_create(CUBESUM_KOALABEAR, CUBESUM_LOW, 1 << 26, "bb", "(a + b)^5 + (a - 3 * b)^4");
    EXPECT_OK(pair_play(&job, &first, context));
    assert_int_equal(count_files("*"), 0);
    for (unsigned sessions = 0, since_code = 0; since_code < 3; sessions++) {
        assert_true(sessions < MOST_SESSIONS);
        since_code += count_files("*.code") > 0;
        EXPECT_OK(pair_play(&job, &later, context));
        assert_memory_equal(&first, &later, sizeof first);
    }
    pair_destroy(&job);
    cubesum_context_destroy(context);
    remove_files();
    assert_true(chdir("/") == 0 && rmdir(folder) == 0);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_long_life_starts_the_compiler)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
