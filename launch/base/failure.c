#include "failure.h"

#include "output.h"

#include <unistd.h>

static bool is_json, is_verdict;
static _Atomic bool holds_back;
static _Atomic int own_rank;

void failure_ask_for_json(bool gives_verdict) {
    is_json = true;
    is_verdict = gives_verdict;
}

void failure_hold_back_json(bool is_held_back) { holds_back = is_held_back; }

void failure_set_rank(int rank) { own_rank = rank; }

/* Jansson would allocate, and stdio take a lock that a stuck thread may hold. Printable text is well-formed
 * UTF-8 without controls, so only two of its characters need escaping. */
static void print_json(const cubesum_error *error) {
    if (!is_json || holds_back || !output_claim_result())
        return;
    printable message = printable_from(error->message);
    char escaped[2 * sizeof error->message], *end = escaped, line[sizeof escaped + 64];
    for (const char *letter = message.text; *letter; *end++ = *letter++)
        if (*letter == '"' || *letter == '\\')
            *end++ = '\\';
    *end = '\0';
    int length = snprintf(line, sizeof line, "{%s\"error\": \"%s\", \"status\": %d}\n",
                          is_verdict && error->status == CUBESUM_REJECTED ? "\"verified\": false, " : "",
                          escaped, (int)error->status);
    (void)!write(STDOUT_FILENO, line, (size_t)length);
}

void failure_print(const cubesum_error *error) {
    error_print(error);
    print_json(error);
}

void failure_print_json_in_turn(const cubesum_error *error) {
    if (is_json)
        sleep(failure_seconds_until_turn(own_rank));
    print_json(error);
}
