#include "by_rank.h"

#include "comm/comm.h"
#include "launch/base/memory.h"
#include "launch/base/output.h"

#include <unistd.h>

/* Whole words, so that a sum gathers it. */
typedef struct rank_times {
    double work_ms, waiting_ms;
    rank_usage usage;
    char host[72];
} rank_times;

cubesum_status by_rank_gather(cubesum_comm *comm, json_t *report, double work_ms, double waiting_ms,
                              const rank_usage *usage, cubesum_error *error) {
    size_t ranks = comm ? (size_t)comm->ranks : 1;
    rank_times *all = MEMORY_ARRAY(rank_times, ranks), *own = &all[comm ? comm->rank : 0];
    *own = (rank_times){work_ms, waiting_ms, usage ? *usage : (rank_usage){0}, ""};
    gethostname(own->host, sizeof own->host - 1);
    cubesum_status status = cubesum_comm_agree(comm, CUBESUM_OK, error);
    if (status == CUBESUM_OK && comm)
        status = comm_sum(comm, (uint64_t *)all, ranks * sizeof *all / sizeof(uint64_t), error);
    json_t *by_rank = json_array();
    json_object_set_new(report, "by_rank", by_rank);
    for (const rank_times *each = all; status == CUBESUM_OK && each < all + ranks; each++)
        json_array_append_new(by_rank, json_pack("{sosfsfso*}", "host", output_name(each->host), "work_ms",
                                                 each->work_ms, "waiting_ms", each->waiting_ms, "usage",
                                                 usage ? usage_to_json(each->usage) : NULL));
    free(all);
    return status;
}
