/* Each test runs in a new working folder, and keeps its cache in "cache" there. */
#pragma once

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX];

static inline int enter_new_folder(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/cubesum-test-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    return !mkdtemp(folder) || chdir(folder) || setenv("CUBESUM_CACHE_DIR", "cache", 1);
}

static inline int remove_file(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

static inline int remove_folder(void **state) {
    (void)state;
    return chdir("/") || nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

/* The first match goes to `first`, unless that is NULL. */
static inline size_t count_files(char first[PATH_MAX], const char *pattern) {
    glob_t matches;
    size_t count = glob(pattern, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    if (first)
        snprintf(first, PATH_MAX, "%s", count ? matches.gl_pathv[0] : "");
    globfree(&matches);
    return count;
}

#define TEST_IN_NEW_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_new_folder, remove_folder)
