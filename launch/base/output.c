#include "output.h"

#include "memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

json_t *output_value(const cubesum_field_info *field, const cubesum_value *value) {
    json_t *array = json_array();
    for (unsigned k = 0; k < field->degree; k++)
        json_array_append_new(array, json_sprintf("%" PRIu64, value->coefficients[k]));
    return array;
}

json_t *output_values(const cubesum_field_info *field, const cubesum_value *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, output_value(field, &values[i]));
    return array;
}

json_t *output_name(const char *name) {
    json_t *exact = json_string(name);
    return exact ? exact : json_string(printable_from(name).text);
}

bool output_claim_result(void) {
    static atomic_flag is_claimed = ATOMIC_FLAG_INIT;
    return !atomic_flag_test_and_set(&is_claimed);
}

json_t *output_with_failure(json_t *report, const cubesum_error *error) {
    json_object_update_new(report, json_pack("{sssi}", "error", printable_from(error->message).text, "status",
                                             (int)error->status));
    return report;
}

/* An abort flushes nothing, so the result leaves at once. output_flush tells if that failed. */
void output_print_json(json_t *document) {
    char *text = memory_require(json_dumps(document, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6)));
    if (output_claim_result() && puts(text) >= 0)
        fflush(stdout);
    free(text);
    json_decref(document);
}

void output_print_value(const cubesum_field_info *field, const cubesum_value *value) {
    for (unsigned k = 0; k < field->degree; k++)
        printf("%s%" PRIu64, k ? ", " : "[", value->coefficients[k]);
    printf("] (mod %" PRIu64 ")", field->modulus);
}

hexadecimal output_digest(const uint8_t *digest) {
    hexadecimal shown;
    for (size_t i = 0; i < CUBESUM_DIGEST_BYTES; i++)
        snprintf(shown.text + 2 * i, 3, "%02x", digest[i]);
    return shown;
}

const char *output_order(cubesum_order order) { return order == CUBESUM_LOW ? "low" : "high"; }

const char *output_backend(cubesum_backend backend) {
    return backend == CUBESUM_BACKEND_CUDA ? "cuda" : "cpu";
}

cubesum_status output_flush(cubesum_error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "standard output: %s", strerror(errno));
    return CUBESUM_OK;
}
