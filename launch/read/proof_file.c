#include "proof_file.h"

#include "engine/statement/format.h"
#include "engine/statement/key.h"

#include <string.h>

/* Twice what the largest statement needs. */
enum { MAX_STORED_BYTES = 1 << 29 };

cubesum_status proof_file_find_kind(stored_kind *kind, const input_file *file, cubesum_error *error) {
    char start[sizeof PROOF_MAGIC] = "";
    CUBESUM_TRY(input_read(file, start, 0, smaller(file->size, sizeof start), error));
    *kind = memcmp(start, PROOF_MAGIC, sizeof start) == 0 ? STORED_PROOF
            : memcmp(start, KEY_MAGIC, sizeof start) == 0 ? STORED_KEY
                                                          : STORED_OTHER;
    return CUBESUM_OK;
}

static cubesum_status hold_bytes(input_file *file, cubesum_error *error) {
    if (file->bytes)
        return CUBESUM_OK;
    char *bytes = memory_require(malloc(file->size));
    cubesum_status status = input_read(file, bytes, 0, file->size, error);
    status = status == CUBESUM_OK ? input_check_unchanged(file, error) : status;
    file->bytes = bytes;
    return status;
}

/* `proof` or `key` is NULL if the file must not be one. A large file that was named by mistake is turned away
 * unread. */
static cubesum_status decode_file(cubesum_proof **proof, cubesum_key **key, input_file *file,
                                  size_t most_bytes, cubesum_error *error) {
    stored_kind kind;
    CUBESUM_TRY(proof_file_find_kind(&kind, file, error));
    cubesum_status refusal = proof && !(key && kind == STORED_KEY) ? CUBESUM_REJECTED : CUBESUM_INVALID;
    if (kind == STORED_OTHER)
        return CUBESUM_FAIL(error, refusal, "%s: this is not a cubesum %s", file->path,
                            !key     ? "proof"
                            : !proof ? "key"
                                     : "proof or key");
    if (kind == STORED_PROOF ? !proof : !key)
        return CUBESUM_FAIL(error, refusal, "%s: is a %s", file->path,
                            proof ? "key, not a proof" : "proof, not a key");
    if (file->size > MAX_STORED_BYTES)
        return CUBESUM_FAIL(error, refusal, "%s: is over 512 MiB, which no statement needs", file->path);
    if (file->size > most_bytes)
        return CUBESUM_FAIL(error, refusal, "%s: rejected: no proof for this key has more than %zu bytes",
                            file->path, most_bytes);
    CUBESUM_TRY(hold_bytes(file, error));
    cubesum_status status = kind == STORED_PROOF ? cubesum_proof_decode(proof, file->bytes, file->size, error)
                                                 : cubesum_key_decode(key, file->bytes, file->size, error);
    return at_place(AT_FILE(file->path), status, error);
}

static cubesum_status read_file(cubesum_proof **proof, cubesum_key **key, const char *path, size_t most_bytes,
                                cubesum_error *error) {
    input_file file;
    cubesum_status status = input_open_up_to(&file, path, smaller(most_bytes, MAX_STORED_BYTES), error);
    if (status == CUBESUM_OK)
        status = decode_file(proof, key, &file, most_bytes, error);
    input_close(&file);
    return status;
}

cubesum_status proof_file_read(cubesum_proof **proof, const char *path, cubesum_error *error) {
    return read_file(proof, NULL, path, SIZE_MAX, error);
}

cubesum_status proof_file_read_for(cubesum_proof **proof, const char *path, const cubesum_key *key,
                                   cubesum_error *error) {
    return read_file(proof, NULL, path, key->max_proof_bytes, error);
}

cubesum_status proof_file_read_key(cubesum_key **key, const char *path, cubesum_error *error) {
    return read_file(NULL, key, path, SIZE_MAX, error);
}

cubesum_status proof_file_read_either(cubesum_proof **proof, cubesum_key **key, const char *path,
                                      cubesum_error *error) {
    return read_file(proof, key, path, SIZE_MAX, error);
}
