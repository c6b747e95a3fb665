#include "support.h"

#include <inttypes.h>
#include <stdlib.h>

cubesum_backend test_backend = CUBESUM_BACKEND_CPU;
cubesum_error test_error;

static uint64_t random_state;

void test_start(int argument_count, char **arguments) {
    const char *seed = getenv("CUBESUM_TEST_SEED");
    random_state = seed ? strtoull(seed, NULL, 10) : 1;
    printf("seed %" PRIu64 "\n", random_state);
    if (argument_count > 2)
        cmocka_set_test_filter(arguments[2]);
    if (argument_count < 2 || strcmp(arguments[1], "cuda") != 0)
        return;
    test_backend = CUBESUM_BACKEND_CUDA;
    cubesum_context *context;
    cubesum_context_options options = {.size = sizeof options, .backend = test_backend};
    if (cubesum_context_create(&context, &options, &test_error) != CUBESUM_OK) {
        printf("%s\n", test_error.message);
        exit(getenv("CUBESUM_REQUIRE_GPU") ? EXIT_FAILURE : EXIT_SKIPPED);
    }
    cubesum_context_destroy(context);
}

cubesum_context *test_context(cubesum_context_options options) {
    cubesum_context *context;
    options.size = sizeof options;
    options.backend = test_backend;
    options.memory_limit = options.memory_limit ? options.memory_limit : SIZE_MAX;
    EXPECT_OK(cubesum_context_create(&context, &options, &test_error));
    return context;
}

cubesum_context *cpu_context(void) {
    cubesum_context *context;
    cubesum_context_options options = {.size = sizeof options, .backend = CUBESUM_BACKEND_CPU};
    EXPECT_OK(cubesum_context_create(&context, &options, &test_error));
    return context;
}

void expect_status_at(cubesum_status found, cubesum_status wanted, const char *phrase, const char *file,
                      int line) {
    if (found == wanted &&
        (found == CUBESUM_OK || (test_error.status == found && strstr(test_error.message, phrase))))
        return;
    print_error("wanted status %d \"%s\", and got %d \"%s\"\n", wanted, phrase, found,
                found ? test_error.message : "");
    _fail(file, line);
    abort();
}

void *zeroed(size_t count, size_t size) {
    void *block = calloc(count + 1, size);
    if (!block)
        abort();
    return block;
}

char *poisoned(size_t bytes) { return memset(zeroed(bytes - 1, 1), 0xff, bytes); }

uint64_t random_below(uint64_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint64_t)((__uint128_t)(random_state ^ random_state >> 29) * limit >> 64);
}

uint64_t random_base(cubesum_field field) {
    uint64_t p = cubesum_field_describe(field)->modulus;
    return random_below(16) ? random_below(p) : (p - 1 + random_below(3)) % p;
}

cubesum_value random_value(cubesum_field field, cubesum_type type) {
    cubesum_value value = {{0}};
    for (unsigned k = 0; k < (type == CUBESUM_EXT ? cubesum_field_describe(field)->degree : 1); k++)
        value.coefficients[k] = random_base(field);
    return value;
}

void draw_generic_values(cubesum_field field, cubesum_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = random_value(field, CUBESUM_EXT);
        values[i].coefficients[1] = 1 + random_below(1 << 30);
    }
}
