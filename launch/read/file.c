#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A pipe is held in memory, and may never end. */
enum { MAX_PIPED_BYTES = 1 << 30 };

/* Mapping and unmapping small pages costs more than copying them, and one thread does all the unmapping; but
 * below a page, the system call costs more still. Descriptors are scarce, so only large files keep theirs. */
enum { LEAST_COPIED_BYTES = 4096, LARGE_FILE_BYTES = 1 << 20 };

typedef struct guard {
    const input_file *file;
    sigjmp_buf way_out;
} guard;

static _Thread_local guard *volatile active_guard;

static void on_bus_error(int number, siginfo_t *fault, void *machine) {
    (void)machine;
    guard *active = active_guard;
    if (active && (uintptr_t)fault->si_addr - (uintptr_t)active->file->bytes < active->file->size)
        siglongjmp(active->way_out, 1);
    signal(number, SIG_DFL);
    raise(number);
}

cubesum_status input_guard(const input_file *file, cubesum_status (*work)(void *, cubesum_error *),
                           void *argument, cubesum_error *error) {
    guard own;
    own.file = file;
    if (sigsetjmp(own.way_out, false) != 0) {
        active_guard = NULL;
        return FILE_CHANGED(file, error);
    }
    active_guard = &own;
    cubesum_status status = work(argument, error);
    active_guard = NULL;
    return status;
}

#define CANNOT_READ(file, error) BAD_INPUT(error, "%s: cannot be read: %s", (file)->path, strerror(errno))

static cubesum_status read_to_end(input_file *file, int descriptor, cubesum_error *error) {
    for (size_t room = 0;;) {
        if (file->size == MAX_PIPED_BYTES)
            return BAD_INPUT(error, "%s: more than 1 GiB must come from a regular file", file->path);
        if (file->size == room) {
            room = room ? 2 * room : 1 << 16;
            char *larger = realloc(file->bytes, room);
            if (!larger)
                return NO_MEMORY(error);
            file->bytes = larger;
        }
        ssize_t count = read(descriptor, file->bytes + file->size, room - file->size);
        if (count == 0)
            return CUBESUM_OK;
        if (count < 0 && errno != EINTR)
            return CANNOT_READ(file, error);
        file->size += count < 0 ? 0 : (size_t)count;
    }
}

static cubesum_status take_bytes(input_file *file, int descriptor, cubesum_error *error) {
    if (fstat(descriptor, &file->identity) != 0)
        return CANNOT_READ(file, error);
    size_t size = (size_t)file->identity.st_size;
    void *mapped = S_ISREG(file->identity.st_mode) && size > 0
                       ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED)
        return read_to_end(file, descriptor, error);
    file->bytes = mapped;
    file->size = size;
    file->is_mapped = true;
    file->keeps_descriptor = size >= LARGE_FILE_BYTES && descriptor < sysconf(_SC_OPEN_MAX) / 2;
    file->descriptor = descriptor;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_NODEFER},
              NULL);
    return CUBESUM_OK;
}

cubesum_status input_open(input_file *file, const char *beside, const char *path, cubesum_error *error) {
    *file = (input_file){0};
    const char *slash = beside && path[0] != '/' ? strrchr(beside, '/') : NULL;
    if (asprintf(&file->path, "%.*s%s", slash ? (int)(slash + 1 - beside) : 0, slash ? beside : "", path) <
        0) {
        file->path = NULL;
        return NO_MEMORY(error);
    }
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return CANNOT_READ(file, error);
    cubesum_status status = take_bytes(file, descriptor, error);
    if (!file->keeps_descriptor)
        close(descriptor);
    return status;
}

void input_close(input_file *file) {
    if (file->keeps_descriptor)
        close(file->descriptor);
    if (file->is_mapped)
        munmap(file->bytes, file->size);
    else
        free(file->bytes);
    free(file->path);
    *file = (input_file){0};
}

cubesum_status input_fetch(const input_file *file, const char **bytes, char *buffer, size_t offset,
                           size_t count, cubesum_error *error) {
    bool copies = file->keeps_descriptor && count >= LEAST_COPIED_BYTES;
    *bytes = copies ? buffer : file->bytes + offset;
    for (size_t done = 0; copies && done < count;) {
        ssize_t part = pread(file->descriptor, buffer + done, count - done, (off_t)(offset + done));
        if (part == 0)
            return FILE_CHANGED(file, error);
        if (part < 0 && errno != EINTR)
            return CANNOT_READ(file, error);
        done += part < 0 ? 0 : (size_t)part;
    }
    return CUBESUM_OK;
}

bool input_is_at(const input_file *file, const char *path) {
    struct stat other;
    return S_ISREG(file->identity.st_mode) && stat(path, &other) == 0 &&
           other.st_dev == file->identity.st_dev && other.st_ino == file->identity.st_ino;
}

size_t input_bom_bytes(const input_file *file) {
    return file->size >= 3 && memcmp(file->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
