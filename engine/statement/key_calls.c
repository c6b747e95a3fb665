/* The calls of <cubesum/key.h> that decode and free a key. */
#include "format.h"
#include "key.h"

#include <stdlib.h>

static cubesum_status describe(owned_key *key, cubesum_error *error) {
    const constraint_system *system = &key->statement->system;
    cubesum_key *view = &key->view;
    size_t count = view->table_count = system_named_tables(system), *sum_counts;
    const char **names = ARENA_ARRAY(&key->memory, const char *, count + system->public_count);
    uint64_t *rows = ARENA_ARRAY(&key->memory, uint64_t, 2 * count);
    ARENA_TRY(sum_counts, &key->memory, count, error);
    for (size_t i = 0; i < count; i++) {
        names[i] = system->tables[i].name;
        rows[i] = system->tables[i].min_rows;
        rows[count + i] = system->tables[i].max_rows;
        sum_counts[i] = system->tables[i].sum_count;
    }
    for (size_t i = 0; i < system->public_count; i++)
        names[count + i] = system_public_name(system, i);
    view->table_names = names;
    view->public_names = names + count;
    view->public_count = system->public_count;
    view->min_rows = rows;
    view->max_rows = rows + count;
    view->sum_counts = sum_counts;
    view->height_bounds = system->height_bounds;
    view->height_bound_count = system->height_bound_count;
    view->max_proof_bytes = proof_most_committed_bytes(system);
    return CUBESUM_OK;
}

static cubesum_status decode(owned_key *key, const void *bytes, size_t byte_count, cubesum_error *error) {
    digest found;
    CUBESUM_TRY(key_read(key, bytes, byte_count, error));
    CUBESUM_TRY(key_digest(&found, bytes, byte_count, error));
    memcpy(key->view.digest, &found, sizeof found);
    key->view.bytes = arena_copy(&key->memory, bytes, key->view.byte_count = byte_count, 1);
    return describe(key, error);
}

cubesum_status cubesum_key_decode(cubesum_key **key, const void *bytes, size_t byte_count,
                                  cubesum_error *error) {
    REQUIRE(key, error);
    *key = NULL;
    if (byte_count > 0)
        REQUIRE(bytes, error);
    owned_key *decoded = calloc(1, sizeof *decoded);
    if (!decoded)
        return OUT_OF_MEMORY(error);
    cubesum_status status = decode(decoded, bytes, byte_count, error);
    if (status == CUBESUM_OK)
        *key = &decoded->view;
    else
        cubesum_key_destroy(&decoded->view);
    return status;
}

void cubesum_key_destroy(cubesum_key *key) {
    if (!key)
        return;
    cubesum_statement_destroy(((owned_key *)key)->statement);
    arena_free(&((owned_key *)key)->memory);
    free(key);
}

cubesum_status cubesum_key_set_min_bits(cubesum_key *key, unsigned bits, cubesum_error *error) {
    REQUIRE(key, error);
    return cubesum_statement_set_min_bits(((owned_key *)key)->statement, bits, error);
}
