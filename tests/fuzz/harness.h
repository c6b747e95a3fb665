/* What the fuzzers share. Each aborts where a reader's result contradicts itself. */
#pragma once

#include "launch/read/statement_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

#define MUST(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), abort()))

/* Input may be refused, with a message. The machine is never to blame. */
bool is_accepted(cubesum_status status, const cubesum_error *error);

/* Gives the path of a file in a folder of this process. It lasts until the next call. */
const char *write_file(const char *name, const uint8_t *bytes, size_t count);

cubesum_context *shared_context(void);

bool is_same_proof(const cubesum_proof *a, const cubesum_proof *b);

/* A true statement's proof must verify, also from its bytes. */
void prove_and_verify(const cubesum_statement *statement, const cubesum_data *data);

/* The last byte picks the field, the type and the columns. The others are the file. */
void fuzz_table(const char *name, const uint8_t *bytes, size_t count);
