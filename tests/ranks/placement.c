/* Placement on a node where cores 0 and 1 are near GPUs 0 and 1, and cores 2 and 3 near GPUs 2 and 3. */
#include "comm/placement.h"

#include "tests/support/support.h"

enum { MOST_RANKS = 8, UNBOUND = -1 };

static hwloc_topology_t topology;

typedef struct rank_view {
    int core;
    const char *gpus; /* the node's GPUs that it sees, in the order of its CUDA ordinals */
    uint64_t host;
} rank_view;

static survey survey_of(rank_view view) {
    survey made = {.host = view.host,
                   .first_core = view.core == UNBOUND ? 0 : view.core,
                   .cores = view.core == UNBOUND ? 4 : 1};
    for (const char *digit = view.gpus; *digit; digit++) {
        visible_gpu *gpu = &made.gpus[made.gpu_count];
        gpu->ordinal = (int32_t)made.gpu_count++;
        gpu->uuid[GPU_UUID_BYTES - 1] = (uint8_t)*digit;
        snprintf(gpu->bus_id, sizeof gpu->bus_id, "0000:%c0:00.0", *digit + 1);
    }
    hwloc_cpuset_t binding = hwloc_bitmap_alloc();
    hwloc_bitmap_set_range(binding, (unsigned)made.first_core, made.first_core + made.cores - 1);
    mark_near_gpus(&made, topology, binding);
    hwloc_bitmap_free(binding);
    return made;
}

/* `gpus` has each rank's GPU or '-'; `sharing` an 's' where a rank shares its GPU, else '-'. */
static void expect_places(const char *gpus, const char *sharing, const rank_view *views) {
    survey surveys[MOST_RANKS] = {0};
    place places[MOST_RANKS];
    char found_gpus[MOST_RANKS + 1] = "", found_sharing[MOST_RANKS + 1] = "";
    int ranks = (int)strlen(gpus);
    for (int rank = 0; rank < ranks; rank++)
        surveys[rank] = survey_of(views[rank]);
    place_ranks(places, surveys, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        found_gpus[rank] = *(places[rank].gpu < 0 ? "-" : views[rank].gpus + places[rank].gpu);
        found_sharing[rank] = *(places[rank].shares_gpu ? "s" : "-");
    }
    assert_string_equal(found_gpus, gpus);
    assert_string_equal(found_sharing, sharing);
}

#define EXPECT_PLACES(gpus, sharing, ...)                                                                    \
    expect_places(gpus, sharing, (const rank_view[MOST_RANKS]){__VA_ARGS__})

static void all_gpus_visible(void **state) {
    (void)state;
    EXPECT_PLACES("2031", "----", {2, "0123", 0}, {0, "0123", 0}, {3, "0123", 0}, {1, "0123", 0});
    EXPECT_PLACES("012", "---", {UNBOUND, "0123", 0}, {UNBOUND, "0123", 0}, {UNBOUND, "0123", 0});
}

static void a_far_gpu_is_better_than_a_shared_one(void **state) {
    (void)state;
    EXPECT_PLACES("0132", "----", {0, "0123", 0}, {1, "0123", 0}, {0, "0123", 0}, {2, "0123", 0});
}

/* As under Slurm, where each task's GPU is its "GPU 0". */
static void one_gpu_each(void **state) {
    (void)state;
    EXPECT_PLACES("3012", "----", {0, "3", 0}, {1, "0", 0}, {2, "1", 0}, {3, "2", 0});
    EXPECT_PLACES("11", "ss", {0, "1", 0}, {1, "1", 0});
    EXPECT_PLACES("10", "--", {0, "01", 0}, {1, "0", 0});
}

static void permuted_ordinals(void **state) {
    (void)state;
    EXPECT_PLACES("1032", "----", {0, "3210", 0}, {1, "1023", 0}, {2, "0132", 0}, {3, "3201", 0});
}

static void no_gpus(void **state) {
    (void)state;
    EXPECT_PLACES("--", "--", {0, "", 0}, {1, "", 0});
    EXPECT_PLACES("2-", "--", {0, "2", 0}, {1, "", 0});
}

static void too_few_gpus(void **state) {
    (void)state;
    EXPECT_PLACES("0022", "ssss", {0, "02", 0}, {1, "02", 0}, {2, "02", 0}, {3, "02", 0});
    EXPECT_PLACES("022", "-ss", {0, "02", 0}, {2, "02", 0}, {3, "02", 0});
}

static void hosts_are_placed_apart(void **state) {
    (void)state;
    EXPECT_PLACES("0011", "----", {0, "01", 7}, {0, "01", 8}, {1, "01", 7}, {1, "01", 8});
}

static void ranks_split_the_cores_that_they_share(void **state) {
    (void)state;
    survey surveys[] = {survey_of((rank_view){UNBOUND, "", 0}), survey_of((rank_view){UNBOUND, "", 0}),
                        survey_of((rank_view){UNBOUND, "", 1}), survey_of((rank_view){2, "", 2}),
                        survey_of((rank_view){2, "", 2})};
    const int cores[] = {2, 2, 4, 1, 1};
    place places[COUNT_OF(surveys)];
    place_ranks(places, surveys, COUNT_OF(surveys));
    for (size_t rank = 0; rank < COUNT_OF(surveys); rank++)
        assert_int_equal(places[rank].cores, cores[rank]);
}

int main(int argument_count, char **arguments) {
    if (argument_count != 2 || hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT) != 0 ||
        hwloc_topology_set_xml(topology, arguments[1]) != 0 || hwloc_topology_load(topology) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_gpus_visible),
        cmocka_unit_test(a_far_gpu_is_better_than_a_shared_one),
        cmocka_unit_test(one_gpu_each),
        cmocka_unit_test(permuted_ordinals),
        cmocka_unit_test(no_gpus),
        cmocka_unit_test(too_few_gpus),
        cmocka_unit_test(hosts_are_placed_apart),
        cmocka_unit_test(ranks_split_the_cores_that_they_share),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hwloc_topology_destroy(topology);
    return failures;
}
