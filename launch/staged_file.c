#include "staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CANNOT_WRITE(file, error, status)                                                                    \
    CUBESUM_FAIL(error, status, "%s: cannot be written: %s", (file)->name, strerror(errno))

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
    char folder[PATH_MAX];
    memcpy(folder, file->target, sizeof folder);
    if (access(file->is_special ? path : dirname(folder), W_OK) != 0)
        return CANNOT_WRITE(file, error, CUBESUM_INVALID);
    return CUBESUM_OK;
}

/* mkstemp makes the file private; a proof gets the mode of any new file. */
static int open_temporary(staged_file *file) {
    char folder[PATH_MAX];
    memcpy(folder, file->target, sizeof folder);
    snprintf(file->temporary, sizeof file->temporary, "%s/.cubesum-XXXXXX", dirname(folder));
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0) {
        file->temporary[0] = '\0';
        return -1;
    }
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, 0666 & ~mask);
    return descriptor;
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
    int descriptor = file->is_special ? open(file->target, O_WRONLY | O_CLOEXEC) : open_temporary(file);
    if (descriptor < 0)
        return CANNOT_WRITE(file, error, CUBESUM_FAILED);
    bool is_written = write_all(descriptor, bytes, count) && (file->is_special || fsync(descriptor) == 0);
    cubesum_status status = is_written ? CUBESUM_OK : CANNOT_WRITE(file, error, CUBESUM_FAILED);
    if (close(descriptor) != 0 && status == CUBESUM_OK)
        return CANNOT_WRITE(file, error, CUBESUM_FAILED);
    return status;
}

cubesum_status staged_file_finish(staged_file *file, cubesum_status status, cubesum_error *error) {
    if (!file->temporary[0])
        return status;
    if (status == CUBESUM_OK && rename(file->temporary, file->target) != 0)
        status = CANNOT_WRITE(file, error, CUBESUM_FAILED);
    if (status != CUBESUM_OK)
        unlink(file->temporary);
    return status;
}
