#include "staged_file.h"

#include "launch/read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CANNOT_WRITE(file, error, status)                                                                    \
    CUBESUM_FAIL(error, status, "%s: cannot be written: %s", (file)->name, strerror(errno))

#define DESCRIPTORS "/proc/self/fd"

enum { NEW_FILE_MODE = 0666 };

typedef struct path_text {
    char text[PATH_MAX];
} path_text;

static path_text folder_of(const char *path) {
    path_text copy, folder;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

static bool leads_to(const char *path, const struct stat *file) {
    struct stat found;
    return stat(path, &found) == 0 && input_is_same_file(&found, file);
}

cubesum_status staged_file_check_descriptors(const char *path, cubesum_error *error) {
    static const char *const streams[] = {"input", "output", "error"};
    struct stat output, stream, descriptors;
    /* Later that number may be one of MPI's or CUDA's own. */
    if (stat(path, &output) != 0)
        return stat(DESCRIPTORS, &descriptors) == 0 && leads_to(folder_of(path).text, &descriptors)
                   ? BAD_INPUT(error, "%s: cannot be written: it is not open", path)
                   : CUBESUM_OK;
    if (leads_to("/dev/null", &output))
        return CUBESUM_OK;
    for (int number = STDERR_FILENO; number >= STDIN_FILENO; number--)
        if (fstat(number, &stream) == 0 && input_is_same_file(&stream, &output))
            return BAD_INPUT(error, "%s: is also standard %s; the output needs a file of its own", path,
                             streams[number]);
    return CUBESUM_OK;
}

cubesum_status staged_file_plan(staged_file *file, const char *path, cubesum_error *error) {
    *file = (staged_file){.name = path};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (!exists && errno != ENOENT)
        return CANNOT_WRITE(file, error, CUBESUM_INVALID);
    if ((exists && S_ISDIR(existing.st_mode)) || path[strlen(path) - 1] == '/')
        return BAD_INPUT(error, "%s: cannot be written: it names a directory", path);
    file->is_special = exists && !S_ISREG(existing.st_mode);
    if (!exists || file->is_special || !realpath(path, file->target))
        snprintf(file->target, sizeof file->target, "%s", path);
    if (access(file->is_special ? path : folder_of(file->target).text, W_OK) != 0)
        return CANNOT_WRITE(file, error, CUBESUM_INVALID);
    return CUBESUM_OK;
}

char *staged_file_real_folder(const staged_file *file) {
    return file->is_special ? NULL : realpath(folder_of(file->target).text, NULL);
}

/* Without privileges, only /proc can give an unnamed file a name. */
static bool open_unnamed(staged_file *file) {
    file->descriptor = access(DESCRIPTORS, X_OK) == 0 ? open(folder_of(file->target).text,
                                                             O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE)
                                                      : -1;
    file->is_unnamed = file->descriptor >= 0;
    return file->is_unnamed;
}

static bool link_as(staged_file *file, const char *name) {
    char unnamed[sizeof DESCRIPTORS + 16];
    snprintf(unnamed, sizeof unnamed, DESCRIPTORS "/%d", file->descriptor);
    return linkat(AT_FDCWD, unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool create_as(staged_file *file, const char *name) {
    file->descriptor = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    return file->descriptor >= 0;
}

/* `claim` fails with EEXIST if the name is taken, as it may be by a process of another host. */
static bool take_temporary_name(staged_file *file, bool (*claim)(staged_file *, const char *)) {
    unsigned attempt = 0;
    do {
        snprintf(file->temporary, sizeof file->temporary, "%s/.cubesum-%d-%u", folder_of(file->target).text,
                 getpid(), attempt++);
        if (claim(file, file->temporary))
            return true;
    } while (errno == EEXIST);
    file->temporary[0] = '\0';
    return false;
}

static bool open_stage(staged_file *file) {
    if (!file->is_special)
        return open_unnamed(file) || take_temporary_name(file, create_as);
    file->descriptor = open(file->target, O_WRONLY | O_CLOEXEC);
    return file->descriptor >= 0;
}

static bool write_all(int descriptor, const char *bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        ssize_t written = write(descriptor, bytes + done, count - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

cubesum_status staged_file_write(staged_file *file, const void *bytes, size_t count, cubesum_error *error) {
    if (!open_stage(file))
        return CANNOT_WRITE(file, error, CUBESUM_FAILED);
    bool is_written =
        write_all(file->descriptor, bytes, count) && (file->is_special || fsync(file->descriptor) == 0);
    cubesum_status status = is_written ? CUBESUM_OK : CANNOT_WRITE(file, error, CUBESUM_FAILED);
    if (!file->is_unnamed && close(file->descriptor) != 0 && status == CUBESUM_OK)
        return CANNOT_WRITE(file, error, CUBESUM_FAILED);
    return status;
}

/* A link cannot replace a file, so over an earlier one it takes a temporary name and a rename. */
static bool give_name(staged_file *file) {
    return link_as(file, file->target) || (errno == EEXIST && take_temporary_name(file, link_as));
}

cubesum_status staged_file_finish(staged_file *file, cubesum_status status, cubesum_error *error) {
    if (file->is_unnamed) {
        if (status == CUBESUM_OK && !give_name(file))
            status = CANNOT_WRITE(file, error, CUBESUM_FAILED);
        close(file->descriptor);
    }
    if (!file->temporary[0])
        return status;
    if (status == CUBESUM_OK && rename(file->temporary, file->target) != 0)
        status = CANNOT_WRITE(file, error, CUBESUM_FAILED);
    if (status != CUBESUM_OK)
        unlink(file->temporary);
    return status;
}
