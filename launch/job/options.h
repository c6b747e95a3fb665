/* The command line. */
#pragma once

#include "cubesum/mpi.h"
#include "launch/bench/network.h"
#include "option_values.h"

#include <jansson.h>
#include <string.h>

typedef enum command_id {
    HELP,
    VERSION,
    PROVE,
    CHECK,
    KEYGEN,
    VERIFY,
    ROUNDS,
    INSPECT,
    COMPILE,
    BENCH,
    PLAN,
    DOCTOR,
    OPENVM_PROVE,
    OPENVM_IMPORT,
    OPENVM_BENCH,
    COMMANDS
} command_id;

#define NOT_GIVEN UINT64_MAX

/* --comm is a cubesum_transport, or this. */
enum { COMM_NONE = CUBESUM_TRANSPORT_NCCL + 1 };

/* A replay's ranks are threads of one process, each with a context. */
enum { MAX_REPLAYED_RANKS = 512 };

/* Zero or NULL where an option was not given. */
typedef struct options {
    command_id command;
    const char **words;    /* the command and its operands, and then at least two NULLs */
    const char **operands; /* of HELP, the command to describe, if any */
    size_t operand_count;
    const char *output, *key, *publics, *challenges, *field, *order;
    bool json;
    cubesum_backend backend;
    unsigned comm, origin; /* the latter as --from lists them */
    uint64_t threads, ranks, replayed_ranks, rows, period;
    network network;
    json_t *heights;         /* an object, from each --rows TABLE=N */
    uint64_t min_bits, skip; /* or NOT_GIVEN */
    double timeout_seconds;
    size_t memory_limit;
    size_range vars;
} options;

/* Close them even if this fails. `json` is then still right. */
cubesum_status options_parse(options *parsed, int argument_count, char **arguments, cubesum_error *error);
void options_close(options *parsed);

/* `prove` into a folder. A closing slash asks for that even with one statement, as a pattern may match only
 * one. */
static inline bool options_have_many_proofs(const options *parsed) {
    return parsed->command == PROVE && parsed->output &&
           (parsed->operand_count > 1 || parsed->output[strlen(parsed->output) - 1] == '/');
}

/* `verify --key KEY PROOF`, which has no statement and needs no back end. */
static inline bool options_have_key_alone(const options *parsed) {
    return parsed->command == VERIFY && parsed->key && !parsed->operands[1];
}

/* Of the command that some words name, or else of the program. They end with NULL. */
void options_print_help(const char *const *topic);
