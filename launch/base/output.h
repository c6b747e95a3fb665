/* Results on standard output. */
#pragma once

#include "errors.h"

#include <jansson.h>

/* A value is an array of decimal strings. */
json_t *output_value(const cubesum_field_info *field, const cubesum_value *value);
json_t *output_values(const cubesum_field_info *field, const cubesum_value *values, size_t count);

/* A name in a key need not be UTF-8, and is then made printable. */
json_t *output_name(const char *name);

/* A process prints one JSON object. True for the first thread that asks. */
bool output_claim_result(void);

/* Adds to a report the keys that the JSON of a failure has. Gives the report. */
json_t *output_with_failure(json_t *report, const cubesum_error *error);

/* Takes the reference. Nothing is printed in part. */
void output_print_json(json_t *document);

void output_print_value(const cubesum_field_info *field, const cubesum_value *value);

typedef struct hexadecimal {
    char text[2 * CUBESUM_DIGEST_BYTES + 1];
} hexadecimal;

hexadecimal output_digest(const uint8_t *digest);

const char *output_backend(cubesum_backend backend);
const char *output_order(cubesum_order order);

cubesum_status output_flush(cubesum_error *error);
