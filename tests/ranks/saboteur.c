/* Preloaded into the program, this strikes a rank at a chosen call. SABOTAGE_<rank> holds "CALL N ACTION",
 * for the N-th such call.
 *
 * CALL is start or end (of MPI), sum or exchange (over MPI), goodbye (of the heartbeat), nccl_start,
 * nccl_send, nccl_gather, nccl (a sum over NCCL), or nccl_again (one that the main thread makes, as its size
 * is not new). ACTION is one of these:
 *
 * - kill, stop
 * - hold: makes the file $SABOTAGE_FLAGS/<rank>, and blocks until the test removes it
 * - stall: an MPI sum never finishes
 * - corrupt: an MPI sum gets a wrong word
 * - linger: the call never returns, and the process crashes if it runs its exit handlers meanwhile
 * - fail: NCCL gives an error
 *
 * With SABOTAGE_HOSTS set, each rank has a host name of its own. */
#include "comm/transport/heartbeat.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define INTERPOSED __attribute__((visibility("default")))

static bool is(const char *text, const char *wanted) { return strcmp(text, wanted) == 0; }

static void hold(const char *rank) {
    char flag[PATH_MAX];
    snprintf(flag, sizeof flag, "%s/%s", getenv("SABOTAGE_FLAGS"), rank);
    close(creat(flag, 0600));
    while (access(flag, F_OK) == 0)
        usleep(10000);
}

static void crash(void) { raise(SIGKILL); }

static void linger(void) {
    atexit(crash);
    for (;;)
        pause();
}

/* Counts a call, and gives the action that is due there, or "". Those that suit any call are done here. */
static const char *strike(const char *call, int *count) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    char name[32], due[32];
    snprintf(name, sizeof name, "SABOTAGE_%s", rank ? rank : "");
    const char *plan = getenv(name);
    int length = snprintf(due, sizeof due, "%s %d ", call, ++*count);
    if (!plan || strncmp(plan, due, (size_t)length) != 0)
        return "";
    const char *action = plan + length;
    if (is(action, "kill") || is(action, "stop"))
        raise(is(action, "kill") ? SIGKILL : SIGSTOP);
    if (is(action, "hold"))
        hold(rank);
    if (is(action, "linger"))
        linger();
    return action;
}

INTERPOSED int MPI_Init_thread(int *count, char ***arguments, int required, int *provided) {
    strike("start", &(int){0});
    return PMPI_Init_thread(count, arguments, required, provided);
}

INTERPOSED int MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op operation,
                              MPI_Comm ranks, MPI_Request *request) {
    static int calls;
    const char *action = strike("sum", &calls);
    if (is(action, "stall"))
        return PMPI_Irecv(NULL, 0, MPI_CHAR, 0, 0, MPI_COMM_SELF, request);
    if (is(action, "corrupt"))
        *(uint64_t *)out ^= 1;
    return PMPI_Iallreduce(in, out, count, type, operation, ranks, request);
}

INTERPOSED int MPI_Ialltoallv(const void *out, const int out_counts[], const int out_starts[],
                              MPI_Datatype out_type, void *in, const int in_counts[], const int in_starts[],
                              MPI_Datatype in_type, MPI_Comm ranks, MPI_Request *request) {
    static int calls;
    strike("exchange", &calls);
    return PMPI_Ialltoallv(out, out_counts, out_starts, out_type, in, in_counts, in_starts, in_type, ranks,
                           request);
}

INTERPOSED int MPI_Isend(const void *bytes, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
                         MPI_Request *request) {
    static int calls;
    if (tag == HEARTBEAT_GOODBYE)
        strike("goodbye", &calls);
    return PMPI_Isend(bytes, count, type, to, tag, ranks, request);
}

INTERPOSED int MPI_Finalize(void) {
    strike("end", &(int){0});
    return PMPI_Finalize();
}

INTERPOSED int gethostname(char *name, size_t len) {
    struct utsname machine;
    uname(&machine);
    const char *suffix = getenv("SABOTAGE_HOSTS") ? getenv("OMPI_COMM_WORLD_RANK") : NULL;
    snprintf(name, len, "%s%s", machine.nodename, suffix ? suffix : "");
    return 0;
}

/* Declared here, so that this builds without NCCL's header. */
enum { NCCL_SYSTEM_ERROR = 2 };

typedef struct nccl_id {
    char bytes[128];
} nccl_id;

typedef int nccl_start(void **ranks, int count, nccl_id id, int rank);
typedef int nccl_allreduce(const void *in, void *out, size_t count, int type, int operation, void *ranks,
                           void *stream);
typedef int nccl_send(const void *out, size_t count, int type, int peer, void *ranks, void *stream);
typedef int nccl_gather(const void *in, void *out, size_t count, int type, void *ranks, void *stream);
INTERPOSED nccl_send ncclSend;
INTERPOSED nccl_gather ncclAllGather;
INTERPOSED nccl_start ncclCommInitRank;
INTERPOSED nccl_allreduce ncclAllReduce;

int ncclCommInitRank(void **ranks, int count, nccl_id id, int rank) {
    if (is(strike("nccl_start", &(int){0}), "fail"))
        return NCCL_SYSTEM_ERROR;
    return ((nccl_start *)dlsym(RTLD_NEXT, "ncclCommInitRank"))(ranks, count, id, rank);
}

int ncclAllReduce(const void *in, void *out, size_t count, int type, int operation, void *ranks,
                  void *stream) {
    static int calls, repeats;
    if (gettid() == getpid())
        strike("nccl_again", &repeats);
    if (is(strike("nccl", &calls), "fail"))
        return NCCL_SYSTEM_ERROR;
    nccl_allreduce *real = (nccl_allreduce *)dlsym(RTLD_NEXT, "ncclAllReduce");
    return real(in, out, count, type, operation, ranks, stream);
}

int ncclSend(const void *out, size_t count, int type, int peer, void *ranks, void *stream) {
    static int calls;
    strike("nccl_send", &calls);
    return ((nccl_send *)dlsym(RTLD_NEXT, "ncclSend"))(out, count, type, peer, ranks, stream);
}

int ncclAllGather(const void *in, void *out, size_t count, int type, void *ranks, void *stream) {
    static int calls;
    strike("nccl_gather", &calls);
    return ((nccl_gather *)dlsym(RTLD_NEXT, "ncclAllGather"))(in, out, count, type, ranks, stream);
}
