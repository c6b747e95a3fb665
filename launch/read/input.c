#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* A pipe is held in memory, and may never end. */
enum { MAX_HELD_BYTES = 1 << 30 };

static cubesum_status cannot_read(const input_file *file, cubesum_error *error) {
    bool is_machine_fault = errno == ENOMEM || errno == EMFILE || errno == ENFILE || errno == EIO;
    cubesum_status status = is_machine_fault ? CUBESUM_FAILED : CUBESUM_INVALID;
    return CUBESUM_FAIL(error, status, "%s: cannot be read: %s", file->path, strerror(errno));
}

static cubesum_status read_to_end(input_file *file, size_t most_bytes, cubesum_error *error) {
    file->size = 0;
    for (size_t capacity = 0; file->size <= most_bytes;) {
        if (file->size == MAX_HELD_BYTES)
            return BAD_INPUT(error, "%s: more than 1 GiB must come from a regular file", file->path);
        if (file->size == capacity) {
            capacity = capacity ? 2 * capacity : 1 << 16;
            file->bytes = memory_require(realloc(file->bytes, capacity));
        }
        size_t wanted = smaller(capacity, most_bytes + 1) - file->size;
        ssize_t count = read(file->descriptor, file->bytes + file->size, wanted);
        if (count == 0)
            return CUBESUM_OK;
        if (count < 0 && errno != EINTR)
            return cannot_read(file, error);
        file->size += count < 0 ? 0 : (size_t)count;
    }
    return CUBESUM_OK;
}

char *input_path_beside(const char *beside, const char *path) {
    const char *slash = beside && path[0] != '/' ? strrchr(beside, '/') : NULL;
    int folder_length = slash ? (int)(slash + 1 - beside) : 0;
    char *joined;
    return memory_require(asprintf(&joined, "%.*s%s", folder_length, slash ? beside : "", path) < 0 ? NULL
                                                                                                    : joined);
}

static cubesum_status open_descriptor(input_file *file, const char *beside, const char *path,
                                      size_t most_bytes, cubesum_error *error) {
    static _Atomic uint64_t openings;
    *file = (input_file){input_path_beside(beside, path), .serial = ++openings};
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    file->keeps_descriptor = file->descriptor >= 0;
    if (!file->keeps_descriptor || fstat(file->descriptor, &file->identity) != 0)
        return cannot_read(file, error);
    if (S_ISCHR(file->identity.st_mode) || S_ISBLK(file->identity.st_mode))
        return BAD_INPUT(error, "%s: is a device, not a file or a pipe", file->path);
    file->size = (size_t)file->identity.st_size;
    return S_ISREG(file->identity.st_mode) && file->size > 0 ? CUBESUM_OK
                                                             : read_to_end(file, most_bytes, error);
}

static void drop_descriptor(input_file *file) {
    if (file->keeps_descriptor)
        close(file->descriptor);
    file->keeps_descriptor = false;
}

cubesum_status input_open(input_file *file, const char *beside, const char *path, cubesum_error *error) {
    CUBESUM_TRY(open_descriptor(file, beside, path, MAX_HELD_BYTES, error));
    /* Half of the descriptors are left to MPI and the GPU. Further files are opened anew for each read. */
    if (file->bytes || file->descriptor >= sysconf(_SC_OPEN_MAX) / 2)
        drop_descriptor(file);
    return CUBESUM_OK;
}

cubesum_status input_open_up_to(input_file *file, const char *path, size_t most_bytes, cubesum_error *error) {
    return open_descriptor(file, NULL, path, most_bytes, error);
}

void input_close(input_file *file) {
    drop_descriptor(file);
    free(file->bytes);
    free(file->path);
    *file = (input_file){0};
}

/* Copied and not mapped: touching a mapping beyond the end of a file that has shrunk raises SIGBUS. */
static cubesum_status copy_out(const input_file *file, int descriptor, char *buffer, size_t offset,
                               size_t count, cubesum_error *error) {
    for (size_t done = 0; done < count;) {
        ssize_t part = pread(descriptor, buffer + done, count - done, (off_t)(offset + done));
        if (part == 0)
            return FILE_CHANGED(file, error);
        if (part < 0 && errno != EINTR)
            return cannot_read(file, error);
        done += part < 0 ? 0 : (size_t)part;
    }
    return CUBESUM_OK;
}

cubesum_status input_read(const input_file *file, void *buffer, size_t offset, size_t count,
                          cubesum_error *error) {
    if (file->bytes) {
        memcpy(buffer, file->bytes + offset, count);
        return CUBESUM_OK;
    }
    if (file->keeps_descriptor)
        return copy_out(file, file->descriptor, buffer, offset, count, error);
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return cannot_read(file, error);
    cubesum_status status = copy_out(file, descriptor, buffer, offset, count, error);
    close(descriptor);
    return status;
}

/* A file that kept its descriptor may be renamed or replaced: its bytes are still those that were opened. */
cubesum_status input_check_unchanged(const input_file *file, cubesum_error *error) {
    if (file->bytes || !file->path)
        return CUBESUM_OK;
    const struct stat *then = &file->identity;
    struct stat now;
    bool is_there = (file->keeps_descriptor ? fstat(file->descriptor, &now) : stat(file->path, &now)) == 0;
    bool is_unchanged = is_there && input_is_same_file(&now, then) && now.st_size == then->st_size &&
                        now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
                        now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
    return is_unchanged ? CUBESUM_OK : FILE_CHANGED(file, error);
}

uint64_t input_identity(const input_file *file) {
    const struct stat *seen = &file->identity;
    const uint64_t marks[] = {seen->st_ino,          file->size,           seen->st_mtim.tv_sec,
                              seen->st_mtim.tv_nsec, seen->st_ctim.tv_sec, seen->st_ctim.tv_nsec};
    return file->bytes ? XXH3_64bits(file->bytes, file->size) : XXH3_64bits(marks, sizeof marks);
}

bool input_is_at(const input_file *file, const char *path) {
    struct stat other;
    return S_ISREG(file->identity.st_mode) && stat(path, &other) == 0 &&
           input_is_same_file(&other, &file->identity);
}

size_t input_bom_bytes(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
