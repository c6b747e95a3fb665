/* A wrong word in any sum or exchange over MPI ends in CUBESUM_FAILED on every rank. */
#include "ranks.h"

enum { ALL_RANKS = -1 };

/* Until this many sums are done, one rank's failure reaches the others only by their timeout. */
enum { SUMS_BEFORE_THE_HEARTBEAT = 2 };

static int sums, bad_sum, victim;

/* The spoiled sum blocks, so that its result can be changed. */
int MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm ranks,
                   MPI_Request *request) {
    int result = PMPI_Iallreduce(in, out, count, type, operation, ranks, request);
    if (sums++ == bad_sum && (victim == world_rank || victim == ALL_RANKS)) {
        MPI_Wait(request, MPI_STATUS_IGNORE);
        ((uint64_t *)out)[random_below((uint64_t)count)] ^= (uint64_t)1 << random_below(64);
    }
    return result;
}

/* Every exchange is spoiled, in the last word that the victim gets from rank 0 or in its check word. */
static int words_from_the_end;

int MPI_Ialltoallv(const void *out, const int *out_counts, const int *out_starts, MPI_Datatype out_type,
                   void *in, const int *in_counts, const int *in_starts, MPI_Datatype in_type, MPI_Comm ranks,
                   MPI_Request *request) {
    int result = PMPI_Ialltoallv(out, out_counts, out_starts, out_type, in, in_counts, in_starts, in_type,
                                 ranks, request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
    if (world_rank == victim)
        ((uint64_t *)in)[in_counts[0] - words_from_the_end] ^= (uint64_t)1 << random_below(64);
    return result;
}

/* A proof, and then an error of one rank that is shared. */
static cubesum_status work(cubesum_comm *comm, const example *job) {
    cubesum_context *context = test_context((cubesum_context_options){.comm = comm, .threads = 1});
    cubesum_proof *proof = NULL;
    cubesum_status status = cubesum_prove(context, &proof, job->statement, &job->data, &test_error);
    cubesum_proof_destroy(proof);
    cubesum_context_destroy(context);
    if (status == CUBESUM_OK && world_rank == 2)
        status = CUBESUM_FAIL(&test_error, CUBESUM_INVALID, "bad input");
    status = cubesum_comm_agree(comm, status, &test_error);
    return status == CUBESUM_INVALID ? CUBESUM_OK : status;
}

/* The job's last sum may be spoiled too, which the other ranks learn only as they leave. */
static void keep_failure(void *kept, const cubesum_error *failure) { *(cubesum_error *)kept = *failure; }

static cubesum_status run_job(const example *job) {
    cubesum_error failure = {0};
    cubesum_comm *comm;
    sums = 0;
    CUBESUM_TRY(try_to_join(&comm, MPI_COMM_WORLD,
                            (cubesum_mpi_options){.on_failure = keep_failure, .user = &failure}));
    cubesum_status status = work(comm, job);
    cubesum_comm_destroy(comm);
    if (status == CUBESUM_OK)
        test_error = failure;
    return test_error.status;
}

static void spoil_each_sum(int rank, int first) {
    example *job = example_create(CUBESUM_KOALABEAR, CUBESUM_LOW, 2000, 1, 0);
    victim = rank;
    bad_sum = -1;
    EXPECT_OK(run_job(job));
    int all_sums = sums;
    for (bad_sum = first; bad_sum < all_sums; bad_sum++)
        EXPECT_ERROR(run_job(job), CUBESUM_FAILED, "corrupted");
    example_destroy(job);
}

static void on_one_rank(void **state) {
    (void)state;
    spoil_each_sum(1, SUMS_BEFORE_THE_HEARTBEAT);
}

static void on_all_ranks(void **state) {
    (void)state;
    spoil_each_sum(ALL_RANKS, 0);
}

static void in_an_exchange(void **state) {
    (void)state;
    victim = 1;
    bad_sum = -1;
    for (words_from_the_end = 1; words_from_the_end <= 2; words_from_the_end++) {
        cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
        EXPECT_ERROR(cubesum_comm_agree(comm, try_to_exchange(comm, 4096), &test_error), CUBESUM_FAILED,
                     "what rank 0 sent arrived corrupted");
        cubesum_comm_destroy(comm);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    start_mpi(MPI_THREAD_MULTIPLE);
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_one_rank), cmocka_unit_test(on_all_ranks),
                                       cmocka_unit_test(in_an_exchange)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
