/* Compiling with NVRTC, and the cache of its results on disk. No GPU is needed. */
#include "kernels/cuda/nvrtc/workshop.h"
#include "tests/support/support.h"

#include <elf.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ARCHITECTURE = 90, TEXT_BYTES = 512, PROCESSES = 4, TEXTS = 4 };

/* Each test runs in a new working folder, and keeps its cache in "cache" there. */
static char folder[PATH_MAX];

static int enter_new_folder(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/cubesum-test-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    return !mkdtemp(folder) || chdir(folder) || setenv("CUBESUM_CACHE_DIR", "cache", 1);
}

static int remove_file(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return chdir("/") || nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

/* The first match goes to `first`, unless that is NULL. */
static size_t count_files(char first[PATH_MAX], const char *pattern) {
    glob_t matches;
    size_t count = glob(pattern, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    if (first)
        snprintf(first, PATH_MAX, "%s", count ? matches.gl_pathv[0] : "");
    globfree(&matches);
    return count;
}

static void write_at(const char *path, off_t offset, const char *text) {
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pwrite(descriptor, text, strlen(text), offset), strlen(text));
    close(descriptor);
}

/* Valid until the next call. */
static const char *tiny_text(int number) {
    static char text[TEXT_BYTES];
    snprintf(text, sizeof text, "extern \"C\" __global__ void tiny(int *out) { *out = %d; }", number);
    return text;
}

/* The second and third headers are included again by the first, one of them under another name. */
static const char *field_text(const char *field, int products) {
    static char text[TEXT_BYTES];
    snprintf(text, sizeof text,
             "#define FIELD_%s\n#include \"kernels/field/field.h\"\n#include \"kernels/field/element.h\"\n"
             "#include \"kernels/portable.h\"\nextern \"C\" __global__ void product(ext *x) {\n"
             "UNROLL for (int i = 1; i <= %d; i++) x[0] = ext_mul(x[0], x[i]); }",
             field, products);
    return text;
}

static cubin finish(workshop *shop, build *job) {
    cubin made;
    assert_non_null(job);
    EXPECT_OK(build_finish(shop, job, &made, &test_error));
    assert_memory_equal(made.bytes, ELFMAG, SELFMAG);
    return made;
}

/* Gives what the cache had to say. */
static cubesum_error compile(const char *text) {
    workshop *shop = workshop_create(ARCHITECTURE, 1);
    free(finish(shop, workshop_start(shop, text)).bytes);
    cubesum_error outcome = *workshop_cache_failure(shop);
    workshop_destroy(shop);
    return outcome;
}

static bool is_cached_for(int architecture, const char *text) {
    workshop *shop = workshop_create(architecture, 1);
    cubin found;
    bool is_found = workshop_find(shop, &found, text);
    if (is_found)
        free(found.bytes);
    workshop_destroy(shop);
    return is_found;
}

static bool is_cached(const char *text) { return is_cached_for(ARCHITECTURE, text); }

static void every_field_compiles_and_is_found_again(void **state) {
    (void)state;
    const char *fields[] = {"BABYBEAR", "KOALABEAR", "GOLDILOCKS"};
    assert_int_equal(mkdir("kernels", 0700), 0);
    write_at("kernels/portable.h", 0, "#error read from the disk\n");
    workshop *first = workshop_create(ARCHITECTURE, 2), *second = workshop_create(ARCHITECTURE, 2);
    build *jobs[COUNT_OF(fields)];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        jobs[i] = workshop_start(first, field_text(fields[i], 1));
    while (!build_is_done(jobs[0]))
        usleep(1000);
    for (size_t i = COUNT_OF(fields); i-- > 0;) {
        cubin made = finish(first, jobs[i]), found;
        assert_non_null(memmem(made.bytes, made.size, "product", sizeof "product"));
        assert_true(workshop_find(second, &found, field_text(fields[i], 1)));
        assert_int_equal(found.size, made.size);
        assert_memory_equal(found.bytes, made.bytes, made.size);
        free(found.bytes);
        free(made.bytes);
    }
    workshop_destroy(first);
    workshop_destroy(second);
}

static void another_text_or_architecture_misses(void **state) {
    (void)state;
    assert_false(is_cached(tiny_text(0)));
    assert_int_equal(count_files(NULL, "*"), 0);
    compile(tiny_text(0));
    assert_true(is_cached(tiny_text(0)));
    assert_false(is_cached(tiny_text(1)));
    assert_false(is_cached_for(80, tiny_text(0)));
}

static void expect_miss_and_repair(int spoiling_result) {
    assert_int_equal(spoiling_result, 0);
    assert_false(is_cached(tiny_text(0)));
    compile(tiny_text(0));
    assert_true(is_cached(tiny_text(0)));
}

static void a_bad_entry_misses_and_is_replaced(void **state) {
    (void)state;
    char entry[PATH_MAX];
    compile(tiny_text(1));
    assert_int_equal(count_files(entry, "cache/*.code"), 1);
    assert_int_equal(rename(entry, "other"), 0);
    compile(tiny_text(0));
    assert_int_equal(count_files(entry, "cache/*.code"), 1);
    struct stat file;
    assert_int_equal(stat(entry, &file), 0);

    const off_t sizes[] = {0, 40, 64, file.st_size - 1, file.st_size + 1, 1 << 30};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        expect_miss_and_repair(truncate(entry, sizes[i]));
    const off_t offsets[] = {0, 32, file.st_size / 2};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        write_at(entry, offsets[i], "garbled");
        expect_miss_and_repair(0);
    }
    expect_miss_and_repair(rename("other", entry));
    expect_miss_and_repair(unlink(entry) || mkfifo(entry, 0600));
    expect_miss_and_repair(unlink(entry) || mkdir(entry, 0700));
    expect_miss_and_repair(unlink(entry) || symlink("nowhere", entry));
    expect_miss_and_repair(chmod(entry, 0664));
    expect_miss_and_repair(chmod(entry, 0646));
    if (geteuid() == 0 && chown(entry, 1, 1) == 0)
        expect_miss_and_repair(0);
    assert_int_equal(count_files(NULL, "cache/*"), 2); /* with the lock */
}

static void a_failed_write_leaves_nothing(void **state) {
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    workshop *shop = workshop_create(ARCHITECTURE, 1);
    cubin made;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max}), 0);
    cubesum_status status = build_finish(shop, workshop_start(shop, tiny_text(0)), &made, &test_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    EXPECT_OK(status);
    assert_non_null(strstr(workshop_cache_failure(shop)->message, "File too large"));
    free(made.bytes);
    workshop_destroy(shop);
    assert_int_equal(count_files(NULL, "cache/*"), 1); /* the lock */
}

static void the_folder_comes_from_the_environment(void **state) {
    (void)state;
    const char *variables[] = {"CUBESUM_CACHE_DIR", "XDG_CACHE_HOME", "HOME"};
    const char *entries[] = {"CUBESUM_CACHE_DIR/*.code", "XDG_CACHE_HOME/cubesum/*.code",
                             "HOME/.cache/cubesum/*.code"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        setenv(variables[i], variables[i], 1);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        assert_int_equal(compile(tiny_text(0)).status, CUBESUM_OK);
        assert_int_equal(count_files(NULL, entries[i]), 1);
        struct stat made;
        assert_int_equal(stat(variables[i], &made), 0);
        assert_int_equal(made.st_mode & 0777, 0700);
        assert_int_equal(i % 2 ? unsetenv(variables[i]) : setenv(variables[i], "", 1), 0);
    }
    compile(tiny_text(0));
    assert_false(is_cached(tiny_text(0)));
}

static void an_unusable_folder_is_no_error(void **state) {
    (void)state;
    char too_long[2 * PATH_MAX] = {0};
    memset(too_long, 'x', sizeof too_long - 1);
    write_at("file", 0, "not a folder");
    const char *folders[] = {"file", "file/cache", too_long};
    const char *causes[] = {"folder file: Not a directory", "folder file/cache: Not a directory",
                            "no usable cache folder"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        setenv("CUBESUM_CACHE_DIR", folders[i], 1);
        cubesum_error outcome = compile(tiny_text(0));
        assert_non_null(strstr(outcome.message, causes[i]));
        assert_false(is_cached(tiny_text(0)));
    }
    assert_int_equal(count_files(NULL, "*"), 1);
}

/* For a child, which must not assert. */
static bool compile_all_texts(void) {
    workshop *shop = workshop_create(ARCHITECTURE, 2);
    build *jobs[TEXTS];
    for (int i = 0; i < TEXTS; i++)
        jobs[i] = workshop_start(shop, tiny_text(i));
    bool works = true;
    for (int i = 0; i < TEXTS; i++) {
        cubin made;
        works = works && build_finish(shop, jobs[i], &made, NULL) == CUBESUM_OK;
        if (works)
            free(made.bytes);
    }
    workshop_destroy(shop);
    return works;
}

static void processes_share_a_folder(void **state) {
    (void)state;
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0)
            _exit(compile_all_texts() ? EXIT_SUCCESS : EXIT_FAILURE);
    for (int i = 0; i < PROCESSES; i++) {
        int status;
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    for (int i = 0; i < TEXTS; i++)
        assert_true(is_cached(tiny_text(i)));
    assert_int_equal(count_files(NULL, "cache/*"), TEXTS + 1);
}

static void signal_handlers_keep_their_flags(void **state) {
    (void)state;
    struct sigaction before, after;
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = _exit, .sa_flags = SA_ONSTACK}, &before);
    compile(tiny_text(0));
    sigaction(SIGTERM, &before, &after);
    assert_true(after.sa_handler == _exit);
    assert_int_equal(after.sa_flags & (SA_ONSTACK | SA_RESTART), SA_ONSTACK);
}

static void a_text_that_another_compiles_is_put_off(void **state) {
    (void)state;
    compile(tiny_text(0));
    int lock = open("cache/lock", O_RDWR);
    assert_int_equal(fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}), 0);
    workshop *shop = workshop_create(ARCHITECTURE, 1), *abandoned = workshop_create(ARCHITECTURE, 1);
    assert_non_null(workshop_start(abandoned, tiny_text(2)));
    build *held = workshop_start(shop, tiny_text(1)), *cached = workshop_start(shop, tiny_text(0));
    while (!build_is_done(cached))
        usleep(1000);
    assert_false(build_is_done(held));
    workshop_destroy(abandoned);
    close(lock);
    free(finish(shop, held).bytes);
    workshop_destroy(shop);
}

static void a_failure_gives_the_log(void **state) {
    (void)state;
    const char *wrong = "__global__ void wrong(int *out) { int unused; *out = undeclared; }";
    workshop *shop = workshop_create(ARCHITECTURE, 1), *unknown = workshop_create(1, 1);
    cubin made;
    EXPECT_ERROR(build_finish(shop, workshop_start(shop, wrong), &made, &test_error), CUBESUM_FAILED,
                 "\"undeclared\" is undefined");
    assert_null(made.bytes);
    assert_int_equal(build_finish(shop, workshop_start(shop, wrong), &made, NULL), CUBESUM_FAILED);
    EXPECT_ERROR(build_finish(unknown, workshop_start(unknown, tiny_text(0)), &made, &test_error),
                 CUBESUM_FAILED, "architecture");
    assert_int_equal(count_files(NULL, "cache/*.code"), 0);
    free(finish(shop, workshop_start(shop, tiny_text(0))).bytes);
    workshop_destroy(shop);
    workshop_destroy(unknown);
}

static void without_threads_finishing_does_the_work(void **state) {
    (void)state;
    workshop *shop = workshop_create(ARCHITECTURE, 0);
    build *unwanted = workshop_start(shop, tiny_text(0));
    free(finish(shop, workshop_start(shop, tiny_text(1))).bytes);
    assert_false(build_is_done(unwanted));
    workshop_destroy(shop);
}

static void destroying_ends_queued_and_running_builds(void **state) {
    (void)state;
    workshop *shop = workshop_create(ARCHITECTURE, 2);
    build *first = workshop_start(shop, tiny_text(0));
    for (int i = 0; i < 100; i++)
        assert_non_null(workshop_start(shop, field_text("KOALABEAR", 5 + i)));
    while (!build_is_done(first))
        usleep(1000);
    workshop_destroy(shop);
    workshop_destroy(NULL);
    assert_false(is_cached(field_text("KOALABEAR", 104)));
    assert_int_equal(count_files(NULL, "cache/partial-*"), 0);
    compile(tiny_text(1));
}

#define TEST_IN_NEW_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_new_folder, remove_folder)

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        /* These two come first, as they are about a process's first compile. */
        TEST_IN_NEW_FOLDER(processes_share_a_folder),
        TEST_IN_NEW_FOLDER(signal_handlers_keep_their_flags),
        TEST_IN_NEW_FOLDER(every_field_compiles_and_is_found_again),
        TEST_IN_NEW_FOLDER(another_text_or_architecture_misses),
        TEST_IN_NEW_FOLDER(a_bad_entry_misses_and_is_replaced),
        TEST_IN_NEW_FOLDER(a_failed_write_leaves_nothing),
        TEST_IN_NEW_FOLDER(the_folder_comes_from_the_environment),
        TEST_IN_NEW_FOLDER(an_unusable_folder_is_no_error),
        TEST_IN_NEW_FOLDER(a_text_that_another_compiles_is_put_off),
        TEST_IN_NEW_FOLDER(a_failure_gives_the_log),
        TEST_IN_NEW_FOLDER(without_threads_finishing_does_the_work),
        TEST_IN_NEW_FOLDER(destroying_ends_queued_and_running_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
