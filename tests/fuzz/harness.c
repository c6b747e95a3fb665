#include "harness.h"

#include <limits.h>
#include <unistd.h>

static char folder[] = "fuzz-XXXXXX", path[PATH_MAX];

bool is_accepted(cubesum_status status, const cubesum_error *error) {
    if (status == CUBESUM_OK)
        return true;
    MUST(status != CUBESUM_FAILED && error->status == status && error->message[0]);
    printable shown = printable_from(error->message);
    json_t *text = json_string(shown.text);
    MUST(text && !strpbrk(shown.text, "\a\b\n\r\x1b") && !strstr(shown.text, "\xc2\x9b"));
    json_decref(text);
    return false;
}

static void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

const char *write_file(const char *name, const uint8_t *bytes, size_t count) {
    if (!path[0])
        MUST(mkdtemp(folder) && atexit(remove_folder) == 0);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    unlink(path); /* some file systems flush a file that is truncated */
    FILE *file = fopen(path, "we");
    MUST(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    return path;
}

cubesum_context *shared_context(void) {
    static cubesum_context *context;
    cubesum_context_options options = {.size = sizeof options, .backend = CUBESUM_BACKEND_CPU, .threads = 1};
    if (!context)
        MUST(cubesum_context_create(&context, &options, NULL) == CUBESUM_OK);
    return context;
}

bool is_same_proof(const cubesum_proof *a, const cubesum_proof *b) {
    return a->byte_count == b->byte_count && memcmp(a->bytes, b->bytes, a->byte_count) == 0;
}

void prove_and_verify(const cubesum_statement *statement, const cubesum_data *data) {
    cubesum_proof *proof, *decoded;
    cubesum_error error;
    if (!is_accepted(cubesum_prove(shared_context(), &proof, statement, data, &error), &error))
        return;
    MUST(cubesum_proof_decode(&decoded, proof->bytes, proof->byte_count, &error) == CUBESUM_OK);
    MUST(cubesum_verify(shared_context(), statement, decoded, data, &error) == CUBESUM_OK);
    cubesum_proof_destroy(decoded);
    cubesum_proof_destroy(proof);
}

/* Rows that are read one by one, and backwards, are those that are read at once. */
static void read_both_ways(data_source *source) {
    size_t value_bytes = source_degree(source) * source->field->word_bytes,
           stride = source->height * value_bytes;
    char *whole = calloc(source_width(source), stride), *single = calloc(source_width(source), stride);
    cubesum_error error;
    MUST(whole && single);
    bool is_good =
        is_accepted(source->columns.fill(source, whole, stride, 0, source->height, &error), &error);
    bool are_good = true;
    for (uint64_t row = source->height; row-- > 0;)
        are_good &=
            source->columns.fill(source, single + row * value_bytes, stride, row, 1, &error) == CUBESUM_OK;
    MUST(is_good == are_good && (!is_good || memcmp(whole, single, source_width(source) * stride) == 0));
    free(whole);
    free(single);
}

void fuzz_table(const char *name, const uint8_t *bytes, size_t count) {
    if (count == 0)
        return;
    unsigned picks = bytes[count - 1], width = picks & 3;
    json_t *entry =
        json_pack("{ssss}", "file", write_file(name, bytes, count - 1), "type", picks & 4 ? "ext" : "base");
    if (width > 0)
        json_object_set_new(entry, "columns",
                            json_pack(width == 1 ? "[s]" : "[ss]", "a", width == 2 ? "b" : "c[2]"));
    if (picks & 64 && strstr(name, ".csv"))
        json_object_set_new(entry, "header", json_boolean(picks & 128));
    data_source source = {.csv.most_index_bytes = 32};
    const cubesum_field_info *field =
        cubesum_field_describe(picks & 8 ? CUBESUM_GOLDILOCKS : CUBESUM_KOALABEAR);
    cubesum_error error;
    if (is_accepted(source_open(&source, field, JSON_ROOT(entry, "statement"), NULL, false, &error), &error))
        read_both_ways(&source);
    source_close(&source);
    json_decref(entry);
}
