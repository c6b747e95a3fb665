/* What every C test uses. A test program takes the back end, "cpu" (default) or "cuda", and then a pattern
 * for the names of the tests to run. */
#pragma once

#include "cubesum/cubesum.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))

#define FOR_EACH_FIELD(field) for (cubesum_field field = 1; cubesum_field_describe(field); (field)++)

/* CTest reports this exit status as skipped. */
enum { EXIT_SKIPPED = 77 };

extern cubesum_backend test_backend;

static inline bool is_on_gpu(void) { return test_backend == CUBESUM_BACKEND_CUDA; }

extern cubesum_error test_error;

/* Reads the arguments and prints the seed, which CUBESUM_TEST_SEED overrides. Exits if the GPU is missing. */
void test_start(int argument_count, char **arguments);

/* A context of the test's back end, from options that may be all zero. Its plans do not depend on the
 * memory that is free. */
cubesum_context *test_context(cubesum_context_options options);

/* One of the CPU, to compare with. */
cubesum_context *cpu_context(void);

void expect_status_at(cubesum_status found, cubesum_status wanted, const char *phrase, const char *file,
                      int line);

/* The call takes &test_error. A failure's message must hold `phrase`. */
#define EXPECT_OK(call) expect_status_at(call, CUBESUM_OK, "", __FILE__, __LINE__)
#define EXPECT_ERROR(call, status, phrase) expect_status_at(call, status, phrase, __FILE__, __LINE__)

#define assert_value_equal(a, b)                                                                             \
    assert_memory_equal((a).coefficients, (b).coefficients, sizeof(cubesum_value))

/* Never NULL. Free with free. */
void *zeroed(size_t count, size_t size);

/* Exactly so many bytes of 0xff, so that sanitizers see an overrun. Free with free. */
char *poisoned(size_t bytes);

/* Which of the table's rows is the rank's `index`-th. */
static inline uint64_t table_row(cubesum_rows rows, uint64_t index) {
    return rows.first + index / rows.run * rows.stride + index % rows.run;
}

uint64_t random_below(uint64_t limit);

/* Now and then 0, 1 or p - 1. */
uint64_t random_base(cubesum_field field);
cubesum_value random_value(cubesum_field field, cubesum_type type);
/* Outside the base field, so never 0 or 1, at which a false row can go unnoticed. */
void draw_generic_values(cubesum_field field, cubesum_value *values, size_t count);

/* A copy of host bytes in GPU memory, and a stream. For the CUDA back end only. */
void *device_copy(const void *bytes, size_t count);
void device_read(void *bytes, const void *block, size_t count);
void device_free(void *block);
void *device_stream_create(void);
void device_stream_destroy(void *stream);
