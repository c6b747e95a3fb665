#include "descriptors.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

void descriptors_reserve_standard(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/", O_PATH); /* takes the lowest free number */
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool leads_to(const char *path, const struct stat *file) {
    struct stat found;
    return stat(path, &found) == 0 && is_same_file(&found, file);
}

static bool names_a_descriptor(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    struct stat descriptors;
    return stat("/proc/self/fd", &descriptors) == 0 && leads_to(dirname(copy), &descriptors);
}

cubesum_status descriptors_check_output(const char *path, cubesum_error *error) {
    static const char *const streams[] = {"input", "output", "error"};
    struct stat output, stream;
    /* Later that number may be one of MPI's or CUDA's own. */
    if (stat(path, &output) != 0)
        return names_a_descriptor(path) ? BAD_INPUT(error, "%s: cannot be written: it is not open", path)
                                        : CUBESUM_OK;
    if (leads_to("/dev/null", &output))
        return CUBESUM_OK;
    for (int number = STDERR_FILENO; number >= STDIN_FILENO; number--)
        if (fstat(number, &stream) == 0 && is_same_file(&stream, &output))
            return BAD_INPUT(error, "%s: is also standard %s; the proof needs a file of its own", path,
                             streams[number]);
    return CUBESUM_OK;
}
