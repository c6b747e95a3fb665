#include "proof_folder.h"

#include "launch/job/staged_file.h"
#include "launch/read/proof_file.h"
#include "proof_name.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define JOURNAL_NAME ".proved"

static char *path_within(const char *folder, const char *name) {
    char *path;
    return memory_require(
        asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0 ? NULL
                                                                                                  : path);
}

static cubesum_status name_proofs(proof_folder *self, const options *chosen, const char *working_folder,
                                  cubesum_error *error) {
    json_auto_t *owners = json_object();
    for (size_t i = 0; i < chosen->operand_count; i++) {
        char *name = proof_name_of(chosen->operands[i], working_folder);
        const char *path = self->paths[self->count++] = path_within(chosen->output, name);
        self->name_offset = strlen(path) - strlen(name);
        free(name);
        const json_t *owner = json_object_get(owners, path);
        if (owner)
            return BAD_INPUT(error, "%.300s and %.300s would both have the proof %.300s",
                             chosen->operands[json_integer_value(owner)], chosen->operands[i], path);
        json_object_set_new_nocheck(owners, path, json_integer((json_int_t)i));
    }
    return CUBESUM_OK;
}

/* `look` is stat, or lstat to refuse a link. */
static cubesum_status make_folder(const char *path, int (*look)(const char *, struct stat *),
                                  cubesum_error *error) {
    struct stat found;
    if ((mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST) || look(path, &found) != 0)
        return CUBESUM_FAIL(
            error, errno == ENOSPC || errno == EDQUOT || errno == EIO ? CUBESUM_FAILED : CUBESUM_INVALID,
            "%s: cannot be made: %s", path, strerror(errno));
    if (!S_ISDIR(found.st_mode))
        return BAD_INPUT(error, "%s: is %s, and the proofs need a folder there", path,
                         S_ISLNK(found.st_mode) ? "a link" : "a file");
    return CUBESUM_OK;
}

cubesum_status proof_folder_open(proof_folder *self, const options *chosen, cubesum_error *error) {
    *self = (proof_folder){MEMORY_ARRAY(char *, chosen->operand_count), .inputs = {.chosen = chosen}};
    char working_folder[PATH_MAX];
    if (!getcwd(working_folder, sizeof working_folder))
        return BAD_INPUT(error, "the working folder has no path: %s", strerror(errno));
    CUBESUM_TRY(name_proofs(self, chosen, working_folder, error));
    CUBESUM_TRY(make_folder(chosen->output, stat, error));
    return journal_open(&self->journal, path_within(chosen->output, JOURNAL_NAME), &self->inputs, error);
}

void proof_folder_close(proof_folder *self) {
    journal_close(&self->journal);
    input_set_close(&self->inputs);
    for (size_t i = 0; i < self->count; i++)
        free(self->paths[i]);
    free(self->paths);
}

proof_record proof_folder_find(const proof_folder *self, size_t statement) {
    const char *path = self->paths[statement];
    struct stat found;
    cubesum_proof *proof = NULL;
    if (lstat(path, &found) != 0 || !S_ISREG(found.st_mode) ||
        proof_file_read(&proof, path, &(cubesum_error){0}) != CUBESUM_OK)
        return (proof_record){0};
    proof_record record =
        journal_find(&self->journal, path + self->name_offset, proof->bytes, proof->byte_count);
    cubesum_proof_destroy(proof);
    return record;
}

static cubesum_status prepare_place(proof_folder *self, char *path, cubesum_error *error) {
    for (char *slash = path + self->name_offset; (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        cubesum_status status = make_folder(path, lstat, error);
        *slash = '/';
        CUBESUM_TRY(status);
    }
    struct stat found;
    if (lstat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return BAD_INPUT(error, "%s: cannot be written: it is not a regular file", path);
    return input_set_spare(&self->inputs, path, error);
}

/* The record comes first, so that a proof that has its name is always kept. */
cubesum_status proof_folder_store(proof_folder *self, size_t statement, const void *proof, size_t bytes,
                                  proof_record record, cubesum_error *error) {
    char *path = self->paths[statement];
    staged_file file;
    CUBESUM_TRY(prepare_place(self, path, error));
    CUBESUM_TRY(staged_file_plan(&file, path, error));
    cubesum_status status = staged_file_write(&file, proof, bytes, error);
    if (status == CUBESUM_OK)
        status = journal_add(&self->journal, path + self->name_offset, proof, bytes, record, error);
    return staged_file_finish(&file, status, error);
}
