#include "journal.h"

#include "launch/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define CANNOT_WRITE(self, error, status)                                                                    \
    CUBESUM_FAIL(error, status, "%s: cannot be written: %s", (self)->path, strerror(errno))

static json_int_t check_of(const char *name, const void *proof, size_t bytes, proof_record record) {
    char *summary = memory_require(json_dumps(record.summary, JSON_COMPACT));
    uint64_t check = XXH3_64bits_withSeed(name, strlen(name), record.stamp);
    check = XXH3_64bits_withSeed(summary, strlen(summary), check);
    free(summary);
    return (json_int_t)XXH3_64bits_withSeed(proof, bytes, check);
}

static bool write_line(journal *self, const json_t *line) {
    return json_dumpf(line, self->file, JSON_COMPACT) == 0 && fputc('\n', self->file) != EOF &&
           fflush(self->file) == 0;
}

/* Gives the number of lines. One that is torn counts twice, as the next would be joined to it. */
static size_t read_lines(journal *self) {
    char *text = NULL;
    size_t lines = 0, capacity;
    for (ssize_t length; (length = getline(&text, &capacity, self->file)) > 0;) {
        json_auto_t *line = json_loadb(text, (size_t)length, 0, NULL);
        const char *name = json_string_value(json_object_get(line, "proof"));
        if (name && json_is_object(json_object_get(line, "summary")))
            json_object_set(self->records, name, line);
        lines += text[length - 1] == '\n' ? 1 : 2;
    }
    free(text);
    return lines;
}

static cubesum_status drop_other_lines(journal *self, input_set *inputs, cubesum_error *error) {
    CUBESUM_TRY(input_set_spare(inputs, self->path, error));
    bool is_written = ftruncate(fileno(self->file), 0) == 0;
    for (void *each = json_object_iter(self->records); is_written && each;
         each = json_object_iter_next(self->records, each))
        is_written = write_line(self, json_object_iter_value(each));
    return is_written ? CUBESUM_OK : CANNOT_WRITE(self, error, CUBESUM_FAILED);
}

cubesum_status journal_open(journal *self, char *path, input_set *inputs, cubesum_error *error) {
    *self = (journal){path, .records = json_object()};
    int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);
    struct stat found;
    if (descriptor < 0 || fstat(descriptor, &found) != 0)
        return CANNOT_WRITE(self, error, CUBESUM_INVALID);
    self->file = memory_require(fdopen(descriptor, "a+"));
    if (!S_ISREG(found.st_mode))
        return BAD_INPUT(error, "%s: cannot be written: it is not a regular file", path);
    return read_lines(self) > json_object_size(self->records) ? drop_other_lines(self, inputs, error)
                                                              : CUBESUM_OK;
}

void journal_close(journal *self) {
    if (self->file)
        fclose(self->file);
    json_decref(self->records);
    free(self->path);
}

proof_record journal_find(const journal *self, const char *name, const void *proof, size_t bytes) {
    json_t *line = json_object_get(self->records, printable_from(name).text);
    proof_record record = {(uint64_t)json_integer_value(json_object_get(line, "stamp")),
                           json_object_get(line, "summary")};
    bool holds =
        line && json_integer_value(json_object_get(line, "check")) == check_of(name, proof, bytes, record);
    return holds ? record : (proof_record){0};
}

cubesum_status journal_add(journal *self, const char *name, const void *proof, size_t bytes,
                           proof_record record, cubesum_error *error) {
    json_auto_t *line =
        json_pack("{sssIsIsO}", "proof", printable_from(name).text, "stamp", (json_int_t)record.stamp,
                  "check", check_of(name, proof, bytes, record), "summary", record.summary);
    return write_line(self, line) ? CUBESUM_OK : CANNOT_WRITE(self, error, CUBESUM_FAILED);
}
