#include "gather.h"

static cubesum_status gather_by_exchange(cubesum_context *context, char *blocks, size_t block_bytes,
                                         cubesum_error *error) {
    const cubesum_comm *comm = context->comm;
    parcel *parcels = context_parcels(context);
    for (int peer = 0; peer < comm->ranks; peer++)
        parcels[peer] = (parcel){blocks + (size_t)comm->rank * block_bytes, block_bytes,
                                 blocks + (size_t)peer * block_bytes, block_bytes};
    return context_exchange(context, (exchange_bounds){block_bytes, comm->ranks - 1}, error);
}

static cubesum_status sum_by_rounds(cubesum_context *context, uint64_t *words, size_t count,
                                    cubesum_error *error) {
    size_t round = (context->comm->sum_on_device ? DEVICE_ROUND_BYTES : HOST_ROUND_BYTES) / sizeof *words;
    for (size_t done = 0; done < count; done += round)
        CUBESUM_TRY(context_collect_keeping(context, context->post->scratch, words + done, 0,
                                            min_u64(count - done, round), error));
    return CUBESUM_OK;
}

cubesum_status context_sum_in_place(cubesum_context *context, uint64_t *words, size_t count,
                                    cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    if (comm->ranks == 1)
        return CUBESUM_OK;
    traffic counted = comm->sent;
    count_collective(&counted, comm->ranks, count);
    cubesum_status status = sum_by_rounds(context, words, count, error);
    comm->sent = counted;
    return status;
}

static cubesum_status gather_by_sums(cubesum_context *context, char *blocks, size_t block_bytes,
                                     cubesum_error *error) {
    backend *main = context->main;
    size_t own = (size_t)context->comm->rank * block_bytes,
           bytes = (size_t)context->comm->ranks * block_bytes;
    main->ops->clear(main, blocks, own);
    main->ops->clear(main, blocks + own + block_bytes, bytes - own - block_bytes);
    return sum_by_rounds(context, (uint64_t *)blocks, bytes / sizeof(uint64_t), error);
}

/* A gather that is too long for one deadline goes in an exchange's rounds. */
static cubesum_status gather(cubesum_context *context, char *blocks, size_t block_bytes,
                             cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    CUBESUM_TRY(comm_check(comm, error));
    CUBESUM_TRY(backend_status(context->main, error));
    if (comm->gather_on_device && block_bytes * (size_t)comm->ranks <= DEVICE_ROUND_BYTES)
        return comm->gather_on_device(comm, blocks, block_bytes, context->main->stream, error);
    return (comm->exchange || comm->exchange_on_device ? gather_by_exchange
                                                       : gather_by_sums)(context, blocks, block_bytes, error);
}

cubesum_status context_gather(cubesum_context *context, void *blocks, size_t block_bytes,
                              cubesum_error *error) {
    cubesum_comm *comm = context->comm;
    if (comm->ranks == 1)
        return CUBESUM_OK;
    traffic counted = comm->sent;
    count_collective(&counted, comm->ranks, block_bytes * (size_t)(comm->ranks - 1) / sizeof(uint64_t));
    cubesum_status status = comm_break_on(comm, gather(context, blocks, block_bytes, error));
    comm->sent = counted;
    return status;
}
