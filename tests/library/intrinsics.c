/* The host's twins against their definitions, bit by bit, and the GPU's instructions against the twins. */
#include "tests/support/support.h"
#include "tests/support/warp_probe.h"

#include <stdlib.h>

enum { PROBES = 200 };

/* Every shift comes in the first two. Lanes are all alike, alike in one half of their words, or all
 * different. */
static warp_probe *make_probes(void) {
    warp_probe *probes = zeroed(PROBES, sizeof *probes);
    for (unsigned i = 0; i < PROBES; i++) {
        warp_probe *probe = &probes[i];
        uint64_t common = random_below(UINT64_MAX);
        bool is_odd[WARP_LANES];
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
            const uint64_t changes[] = {random_below(UINT64_MAX), 0, random_below(3) << 32,
                                        lane == i / 4 % WARP_LANES};
            probe->values[lane] = common ^ changes[i % 4];
            probe->numbers[lane] = i < 2 ? i * WARP_LANES + lane : (unsigned)random_below(1 << 16);
            is_odd[lane] = probe->values[lane] % 2;
        }
        for (unsigned lane = 0; lane < WARP_LANES; lane++) {
            probe->results[lane] = (lane_results){
                .ballot = lanes_ballot(is_odd),
                .alike = lanes_match_any(probe->values, lane),
                .are_all_alike = lanes_match_all(probe->values),
                .broadcast = lanes_broadcast(probe->values, probe->numbers[lane] % WARP_LANES)};
            probe_own(&probe->results[lane], probe->values[lane], probe->numbers[lane]);
        }
    }
    return probes;
}

/* Zero outside the word. */
static uint32_t bit_at(uint64_t value, int place) { return place >= 0 && place < 64 && value >> place & 1; }

static lane_results by_definition(const warp_probe *probe, unsigned lane) {
    uint64_t value = probe->values[lane];
    int number = (int)probe->numbers[lane];
    lane_results wanted = {.are_all_alike = true, .broadcast = probe->values[number % WARP_LANES]};
    for (int bit = WARP_LANES - 1; bit >= 0; bit--) {
        wanted.left |= bit_at(value, 32 + bit - number % 64) << bit;
        wanted.right |= bit_at(value, bit + number % 64) << bit;
        wanted.reversed |= bit_at(value, number % 33 - 1 - bit) << bit;
        wanted.picked |= bit_at(value, 8 * (number >> bit / 8 * 4 & 7) + bit % 8) << bit;
        wanted.ballot |= bit_at(probe->values[bit], 0) << bit;
        wanted.alike |= (uint32_t)(probe->values[bit] == value) << bit;
        wanted.are_all_alike &= probe->values[bit] == value;
        wanted.first_alike = probe->values[bit] == value ? (uint32_t)bit : wanted.first_alike;
    }
    return wanted;
}

static void the_twins_are_right(void **state) {
    (void)state;
    warp_probe *probes = make_probes();
    for (unsigned i = 0; i < PROBES * WARP_LANES; i++) {
        lane_results wanted = by_definition(&probes[i / WARP_LANES], i % WARP_LANES);
        assert_memory_equal(&probes[i / WARP_LANES].results[i % WARP_LANES], &wanted, sizeof wanted);
    }
    free(probes);
}

static void the_gpu_agrees(void **state) {
    (void)state;
    if (!is_on_gpu())
        skip();
#ifdef CUBESUM_HAS_CUDA
    warp_probe *twins = make_probes(), *found = zeroed(PROBES, sizeof *found);
    for (unsigned i = 0; i < PROBES; i++)
        memcpy(&found[i], &twins[i], offsetof(warp_probe, results));
    warp_probe *copy = device_copy(found, PROBES * sizeof *found);
    run_warp_probes_on_device(copy, PROBES);
    device_read(found, copy, PROBES * sizeof *found);
    assert_memory_equal(found, twins, PROBES * sizeof *found);
    device_free(copy);
    free(found);
    free(twins);
#endif
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_twins_are_right),
        cmocka_unit_test(the_gpu_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
