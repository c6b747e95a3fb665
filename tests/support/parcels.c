#include "parcels.h"

#include "engine/runtime/gather.h"

#include <stdlib.h>

/* In words. A rank's parcels overlap: that for rank r starts at its word 2 r. */
static size_t words_between(int from, int to, size_t longest) {
    size_t units = longest / 16;
    return 2 * (from == 0 && to == 1       ? units
                : (from + 2 * to) % 5 == 4 ? 0
                                           : units / (size_t)(2 + 7 * from + to));
}

static uint64_t word_of(int rank, size_t index) {
    return (index * MAX_TEAM + (size_t)rank + 1) * 0x9e3779b97f4a7c15;
}

/* What has arrived lies side by side, and a guard word after it. */
static bool has_all_arrived(const uint64_t *inbox, const parcel *parcels, const cubesum_comm *comm) {
    for (int peer = 0; peer < comm->ranks; peer++)
        for (size_t i = 0; i < parcels[peer].received_bytes / sizeof *inbox; i++)
            if (*inbox++ != word_of(peer, 2 * (size_t)comm->rank + i))
                return false;
    return *inbox == 0;
}

static cubesum_status check_traffic(const planner *plan, const cubesum_comm *comm, cubesum_error *error) {
    if (memcmp(&plan->cost.sent, &comm->sent, sizeof(traffic)) != 0)
        return CUBESUM_FAIL(error, CUBESUM_REJECTED, "rank %d did not send what was planned", comm->rank);
    return CUBESUM_OK;
}

cubesum_status exchange_ragged_parcels(cubesum_context *context, void *longest, cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    backend *main = context->main;
    size_t most = *(size_t *)longest, words = most / sizeof(uint64_t) + 2 * (size_t)MAX_TEAM,
           bytes = words * sizeof(uint64_t);
    uint64_t *on_host = zeroed(2, bytes), *outbox = main->ops->allocate(main, 3 * bytes),
             *inbox = outbox + words;
    for (size_t i = 0; i < words; i++)
        on_host[i] = word_of(comm->rank, i);
    backend_upload(main, outbox, on_host, bytes);
    main->ops->clear(main, inbox, 2 * bytes);
    parcel *parcels = context_parcels(context);
    size_t received = 0, sent_bytes = 0;
    for (int peer = 0; peer < comm->ranks; peer++) {
        size_t count = words_between(peer, comm->rank, most);
        parcels[peer] =
            (parcel){outbox + 2 * (size_t)peer, words_between(comm->rank, peer, most) * sizeof *outbox,
                     inbox + received, count * sizeof *inbox};
        received += count;
        sent_bytes += peer == comm->rank ? 0 : parcels[peer].sent_bytes;
    }
    planner plan = {.machine = context_machine(context), .cost.sent = comm->sent};
    planner_add_exchange(&plan, sent_bytes);
    cubesum_status status = context_exchange(context, (exchange_bounds){most, comm->ranks - 1}, error);
    if (status == CUBESUM_OK)
        status = main->ops->take(main, on_host, inbox, received + 1, error);
    if (status == CUBESUM_OK && !has_all_arrived(on_host, parcels, comm))
        status = CUBESUM_FAIL(error, CUBESUM_REJECTED, "rank %d got a wrong word", comm->rank);
    if (status == CUBESUM_OK)
        status = check_traffic(&plan, comm, error);
    main->ops->release(main, outbox);
    free(on_host);
    return status;
}

cubesum_status gather_blocks(cubesum_context *context, void *block_bytes, cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    backend *main = context->main;
    size_t bytes = *(size_t *)block_bytes, count = bytes / sizeof(uint64_t),
           all = count * (size_t)comm->ranks;
    uint64_t *on_host = zeroed(all, sizeof *on_host),
             *blocks = main->ops->allocate(main, all * sizeof *blocks);
    for (size_t i = 0; i < all; i++) /* the other ranks' blocks start out wrong */
        on_host[i] = word_of(comm->rank, i % count);
    backend_upload(main, blocks, on_host, all * sizeof *blocks);
    planner plan = {.machine = context_machine(context), .cost.sent = comm->sent};
    planner_add_gather(&plan, bytes);
    cubesum_status status = context_gather(context, blocks, bytes, error);
    if (status == CUBESUM_OK)
        status = main->ops->take(main, on_host, blocks, all, error);
    for (size_t i = 0; status == CUBESUM_OK && i < all; i++)
        if (on_host[i] != word_of((int)(i / count), i % count))
            status = CUBESUM_FAIL(error, CUBESUM_REJECTED, "rank %d gathered a wrong word", comm->rank);
    if (status == CUBESUM_OK)
        status = check_traffic(&plan, comm, error);
    main->ops->release(main, blocks);
    free(on_host);
    return status;
}
