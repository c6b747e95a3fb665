/* The single process, and how ranks come to share an outcome. */
#include "comm.h"

#include <string.h>

static cubesum_status sum_alone(cubesum_comm *self, uint64_t *words, size_t count, cubesum_error *error) {
    (void)self, (void)words, (void)count, (void)error;
    return CUBESUM_OK;
}

cubesum_comm comm_solo(cubesum_backend kind, int device) {
    return (cubesum_comm){.name = "none", .ranks = 1, .backend = kind, .device = device, .sum = sum_alone};
}

void cubesum_comm_destroy(cubesum_comm *comm) {
    if (comm)
        comm->destroy(comm);
}

static cubesum_status sum(cubesum_comm *comm, void *words, size_t bytes, cubesum_error *error) {
    return comm_sum(comm, words, bytes / sizeof(uint64_t), error);
}

enum { PIECES = 5, VERSION_PIECE = PIECES - 1, PIECE_BITS = 16 };

/* Numbers are all equal exactly if their variance is zero, and every rank can tell that from their sum and
 * the sum of their squares. With 16-bit pieces and 2^13 ranks the products stay below 2^58.
 *
 * This allreduce of statuses is the first thing that any communicator sends, and how ranks of two versions
 * find out that they must send nothing else. So it must never change. */
typedef struct status_sum {
    uint32_t failures, ranks;
    uint64_t sums[PIECES], squares[PIECES];
} status_sum;

typedef struct error_message {
    uint64_t status;
    char message[sizeof((cubesum_error *)NULL)->message];
} error_message;

_Static_assert(sizeof(status_sum) == AGREEMENT_WORDS * sizeof(uint64_t), "a plan counts these words");
_Static_assert(sizeof(error_message) == LONGEST_AGREEMENT_WORDS * sizeof(uint64_t),
               "a buffer holds these words");

static status_sum own_status_sum(cubesum_status status, uint64_t fingerprint) {
    status_sum own = {.failures = status != CUBESUM_OK, .ranks = 1};
    for (int i = 0; i < VERSION_PIECE; i++)
        own.sums[i] = (uint16_t)(fingerprint >> i * PIECE_BITS);
    for (const char *digit = CUBESUM_VERSION; *digit; digit++)
        own.sums[VERSION_PIECE] = (uint16_t)(own.sums[VERSION_PIECE] * 31 + (uint64_t)*digit);
    for (int i = 0; i < PIECES; i++)
        own.squares[i] = own.sums[i] * own.sums[i];
    return own;
}

static bool are_all_equal(const status_sum *total, int first_piece, int end_piece) {
    for (int i = first_piece; i < end_piece; i++)
        if (total->squares[i] * total->ranks != total->sums[i] * total->sums[i])
            return false;
    return true;
}

/* Gives every rank the error of the lowest one that failed. Returns the outcome of the sending. */
static cubesum_status broadcast_error(cubesum_comm *comm, cubesum_status status, bool all_failed,
                                      cubesum_error *error) {
    uint64_t failed[MAX_RANKS / 64] = {0};
    failed[comm->rank / 64] = (uint64_t)(status != CUBESUM_OK) << comm->rank % 64;
    CUBESUM_TRY(sum(comm, failed, sizeof failed, error));
    int lowest = 0;
    while (lowest < comm->ranks && !(failed[lowest / 64] >> lowest % 64 & 1))
        lowest++;
    error_message sent = {0};
    if (comm->rank == lowest) {
        sent.status = status;
        memcpy(sent.message, error->message, strnlen(error->message, sizeof sent.message - 1));
    }
    CUBESUM_TRY(sum(comm, &sent, sizeof sent, error));
    if (sent.status == CUBESUM_OK || sent.status > CUBESUM_FAILED)
        return comm_break_on(comm, CUBESUM_FAIL(error, CUBESUM_FAILED, "a peer's error arrived corrupted"));
    if (all_failed)
        cubesum_error_set(error, (cubesum_status)sent.status, "%.1023s", sent.message);
    else
        cubesum_error_set(error, (cubesum_status)sent.status, "%.1000s (on rank %d)", sent.message, lowest);
    return CUBESUM_OK;
}

static cubesum_status allreduce_status(cubesum_comm *comm, cubesum_status status, uint64_t fingerprint,
                                       cubesum_error *error) {
    CUBESUM_TRY(comm_check(comm, error));
    status_sum total = own_status_sum(status, fingerprint);
    CUBESUM_TRY(sum(comm, &total, sizeof total, error));
    if (total.ranks != (uint32_t)comm->ranks)
        return comm_break_on(comm, CUBESUM_FAIL(error, CUBESUM_FAILED, "a sum over %d ranks had %u addends",
                                                comm->ranks, total.ranks));
    if (!are_all_equal(&total, VERSION_PIECE, PIECES))
        cubesum_error_set(error, CUBESUM_INVALID,
                          "the ranks disagree: they run different versions of cubesum");
    else if (total.failures > 0)
        CUBESUM_TRY(broadcast_error(comm, status, total.failures == total.ranks, error));
    else if (!are_all_equal(&total, 0, VERSION_PIECE))
        cubesum_error_set(error, CUBESUM_INVALID,
                          "the ranks disagree: they differ in command, statement, the size or form of a "
                          "table, or proof");
    else
        return CUBESUM_OK;
    error->shared = true;
    return error->status;
}

cubesum_status comm_share_outcome(cubesum_comm *comm, cubesum_status status, uint64_t fingerprint,
                                  cubesum_error *error) {
    cubesum_error unreported = {.status = status, .message = "a call failed"};
    error = error ? error : &unreported;
    if (status == CUBESUM_OK || !(error->shared || comm->is_broken))
        status = allreduce_status(comm, status, fingerprint, error);
    if (status != CUBESUM_OK && !error->shared && comm->report)
        comm->report(comm, error);
    return status;
}

cubesum_status cubesum_comm_agree(cubesum_comm *comm, cubesum_status status, cubesum_error *error) {
    cubesum_comm solo = comm_solo(CUBESUM_BACKEND_AUTO, 0);
    return comm_agree(comm ? comm : &solo, status, 0, error);
}
