/* Row ownership, at heights and rank counts that no test could run. */
#include "engine/runtime/shard.h"

#include "kernels/merkle.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const int rank_counts[] = {1, 2, 3, 5, 6, 8, 24, 100, 512};

static shard shard_at(cubesum_order order, uint64_t height, int rank, int ranks) {
    return shard_of_rank(order, height, variables_of(height), rank, ranks);
}

static void every_row_has_one_owner(void **state) {
    (void)state;
    for (unsigned i = 0; i < 400; i++) {
        uint64_t height = 1 + random_below(i % 4 ? 3000 : 100000);
        int ranks = rank_counts[random_below(COUNT_OF(rank_counts))];
        unsigned char *owners = zeroed(height, 1);
        for (int rank = 0; rank < ranks; rank++) {
            shard part = shard_at((cubesum_order)(i / 4 % 2), height, rank, ranks);
            for (uint64_t row = 0; row < part.rows; row++) {
                uint64_t index = row_map_at(part.map, row);
                assert_true(index < height && index % RUN_ROWS == row % RUN_ROWS);
                owners[index]++;
                assert_true(row % RUN_ROWS > 0 || shard_holder(part, index, ranks) == rank);
            }
        }
        for (uint64_t row = 0; row < height; row++)
            assert_int_equal(owners[row], 1);
        free(owners);
    }
}

static void tall_tables_are_shared_evenly_and_gather_small(void **state) {
    (void)state;
    const uint64_t heights[] = {(1u << 24) + 1,
                                3u << 24,
                                (1ull << 31) - 1,
                                1ull << 31,
                                1ull << 32,
                                (1ull << 32) + 1,
                                1ull << CUBESUM_MAX_VARIABLES};
    for (size_t i = 0; i < 2 * COUNT_OF(heights) * COUNT_OF(rank_counts); i++) {
        uint64_t height = heights[i / 2 % COUNT_OF(heights)], total = 0;
        int ranks = rank_counts[i / 2 / COUNT_OF(heights)];
        for (int rank = 0; rank < ranks; rank++) {
            shard part = shard_at((cubesum_order)(i % 2), height, rank, ranks);
            total += part.rows;
            assert_true(part.rows <= height / (uint64_t)ranks * 108 / 100);
            assert_true(shard_folded(part, part.local_rounds).height <= (uint64_t)ranks * 32 * RUN_ROWS);
        }
        assert_int_equal(total, height);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_has_one_owner),
        cmocka_unit_test(tall_tables_are_shared_evenly_and_gather_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
