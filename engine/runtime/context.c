#include "context.h"

#include "engine/base/arguments.h"
#include "kernels/base/clock.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };

static cubesum_status check_options(const cubesum_context_options *options, cubesum_error *error) {
    if ((unsigned)options->backend > CUBESUM_BACKEND_CUDA)
        return INVALID(error, "%d is not a back end", (int)options->backend);
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return INVALID(error, "threads is %d; it goes up to %d", options->threads, MAX_THREADS);
    if (options->device < 0)
        return INVALID(error, "device is %d", options->device);
    if (!options->allocate != !options->release)
        return INVALID(error, "allocate and release come together");
    if (options->slabs)
        CUBESUM_TRY(argument_slabs(options->slabs, error));
    if (options->comm && options->backend != CUBESUM_BACKEND_AUTO &&
        options->backend != options->comm->backend)
        return INVALID(error, "the communicator was made for another back end");
    return CUBESUM_OK;
}

static int default_threads(const backend *host, const cubesum_comm *comm) {
    double threads = omp_get_max_threads();
    /* Whoever has OpenMP bind threads has chosen their number too. */
    if (omp_get_proc_bind() == omp_proc_bind_false && comm->cores > 0)
        threads = fmin(threads, comm->cores);
    return (int)(host->cpu_quota > 0 ? fmin(threads, ceil(host->cpu_quota)) : threads);
}

/* What is free says nothing of an allocator that keeps its own blocks. */
static size_t default_memory_limit(const cubesum_context *context) {
    const backend *main = context->main;
    int sharers = main == context->host ? context->comm->host_ranks : context->comm->gpu_ranks;
    return context->options.allocate ? main->memory_bytes : main->free_bytes / max_u64((uint64_t)sharers, 1);
}

static cubesum_status open_backends(cubesum_context *context, cubesum_error *error) {
    const cubesum_context_options *options = &context->options;
    const cubesum_comm *comm = context->comm;
    CUBESUM_TRY(cpu_backend_create(&context->host, error));
    cpu_backend_read_host(context->host);
    int threads = context->host->threads =
        options->threads ? options->threads : default_threads(context->host, comm);
    context->main = context->host;
    context->info.fallback = comm->fallback;
    if (comm->backend == CUBESUM_BACKEND_CPU)
        return CUBESUM_OK;
    if (cuda_backend_create(&context->main, comm->device, options->stream, threads, &context->fallback) ==
        CUBESUM_OK)
        return CUBESUM_OK;
    if (comm->backend == CUBESUM_BACKEND_CUDA)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "no usable GPU: %.900s", context->fallback.message);
    context->info.fallback = context->fallback.message;
    return CUBESUM_OK;
}

cubesum_status cubesum_context_create(cubesum_context **context, const cubesum_context_options *options,
                                      cubesum_error *error) {
    REQUIRE(context, error);
    *context = NULL;
    cubesum_context_options chosen = {0};
    if (options)
        CUBESUM_TRY(READ_SIZED(cubesum_context_options, &chosen, options, 0, error));
    CUBESUM_TRY(check_options(&chosen, error));
    cubesum_context *created = calloc(1, sizeof *created);
    if (!created)
        return OUT_OF_MEMORY(error);
    created->options = chosen;
    created->solo = comm_solo(chosen.backend, chosen.device);
    cubesum_status status = context_join_ranks(created, chosen.comm ? chosen.comm : &created->solo, error);
    if (status == CUBESUM_OK)
        status = open_backends(created, error);
    if (status != CUBESUM_OK) {
        cubesum_context_destroy(created);
        return status;
    }
    created->memory_limit = chosen.memory_limit ? chosen.memory_limit : default_memory_limit(created);
    created->main->memory_limit = chosen.memory_limit;
    created->main->shares_cores = created->comm->shares_cores;
    created->info.backend = created->main->kind;
    created->info.device = created->main == created->host ? -1 : created->comm->device;
    created->info.device_name = created->main->name;
    created->info.comm = created->comm->name;
    created->info.rank = created->comm->rank;
    created->info.ranks = created->comm->ranks;
    created->info.threads = created->host->threads;
    *context = created;
    return CUBESUM_OK;
}

static void free_bookkeeping(cubesum_context *context) {
    for (spare_id kind = 0; kind < SPARE_COUNT; kind++)
        arena_free(&context->spare_memory[kind]);
}

void cubesum_context_destroy(cubesum_context *context) {
    if (!context)
        return;
    /* A broken communicator may have left a collective on the stream, and waiting for it would never end. */
    if (context->main != context->host && !context->comm->is_broken)
        context->main->ops->destroy(context->main);
    if (context->host)
        context->host->ops->destroy(context->host);
    free_bookkeeping(context);
    free(context->post);
    free(context);
}

const cubesum_context_info *cubesum_context_describe(const cubesum_context *context) {
    return &context->info;
}

static cubesum_status find_rows(const cubesum_comm *comm, cubesum_rows *rows, cubesum_order order,
                                uint64_t height, unsigned variables, unsigned bound, unsigned slabs,
                                cubesum_error *error) {
    REQUIRE(rows, error);
    CUBESUM_TRY(argument_order(order, error));
    CUBESUM_TRY(argument_height(max_u64(height, 1), error));
    CUBESUM_TRY(argument_variables(&variables, height, variables, error));
    shard whole = shard_of_slabs(order, height, variables, slabs, comm->rank, comm->ranks);
    *rows = shard_public_rows(shard_as_read(whole, min_u32(bound, variables), comm->rank));
    return CUBESUM_OK;
}

cubesum_status cubesum_folded_rows(const cubesum_context *context, cubesum_rows *rows, cubesum_order order,
                                   uint64_t height, unsigned variables, unsigned bound,
                                   cubesum_error *error) {
    REQUIRE(context, error);
    return find_rows(context->comm, rows, order, height, variables, bound, context->options.slabs, error);
}

cubesum_status cubesum_slab_rows(const cubesum_context *context, cubesum_rows *rows, cubesum_order order,
                                 uint64_t height, unsigned slabs, cubesum_error *error) {
    REQUIRE(context, error);
    slabs = slabs ? slabs : CUBESUM_DEFAULT_SLABS;
    CUBESUM_TRY(argument_slabs(slabs, error));
    return find_rows(context->comm, rows, order, height, 0, 0, slabs, error);
}

cubesum_status cubesum_context_rows(const cubesum_context *context, cubesum_rows *rows, cubesum_order order,
                                    uint64_t height, cubesum_error *error) {
    return cubesum_folded_rows(context, rows, order, height, 0, 0, error);
}

machine context_machine(const cubesum_context *context) {
    const backend *main = context->main;
    const cubesum_comm *comm = context->comm;
    return (machine){.is_gpu = main->kind == CUBESUM_BACKEND_CUDA,
                     .has_tensor_cores =
                         main->has_tensor_cores && !comm->has_old_gpu && !context->tuning.avoids_tensor_cores,
                     .threads = context->host->threads,
                     .multiprocessors = main->multiprocessors,
                     .rank = comm->rank,
                     .ranks = comm->ranks,
                     .slabs = context->options.slabs,
                     .memory_limit = context->memory_limit,
                     .held_bytes = context->usage.held_bytes,
                     .tuning = context->tuning};
}

rank_usage context_take_usage(cubesum_context *context) {
    usage_meter meter = context->usage;
    traffic sent = context->comm->sent;
    context->usage = (usage_meter){meter.held_bytes, meter.held_bytes, 0};
    context->comm->sent = (traffic){0};
    return (rank_usage){meter.most_held_bytes, meter.streamed_bytes, sent.collectives, sent.bytes};
}

void context_free_spares(cubesum_context *context) {
    free_bookkeeping(context);
    context->main->ops->free_spares(context->main);
}

void context_limit_spares(cubesum_context *context, size_t bytes) { context->main->memory_limit = bytes; }

void context_count_as_held(cubesum_context *context, size_t bytes) { usage_hold(&context->usage, bytes); }

void context_count_as_freed(cubesum_context *context, size_t bytes) { usage_release(&context->usage, bytes); }

const char *const activity_names[ACTIVITIES] = {"counting", "commit",   "grinding", "leaves", "trees",
                                                "gkr",      "sumcheck", "opening",  "host",   "waiting"};

static double counted_ms(const cubesum_context *context) {
    double total = context->comm->waited_ms;
    for (activity kind = 0; kind < ACTIVITY_HOST; kind++)
        total += context->spent.ms[kind];
    return total;
}

activity_span activity_begin(cubesum_context *context, activity kind) {
    activity_span span = {context, kind, .counted_before = counted_ms(context)};
    if (kind != ACTIVITY_HOST) {
        context->main->ops->open_span(activity_names[kind]);
        clock_lap_ms(&span.start);
    }
    return span;
}

void activity_end(activity_span *span) {
    cubesum_context *context = span->context;
    if (span->kind == ACTIVITY_HOST)
        return;
    double within = counted_ms(context) - span->counted_before;
    context->spent.ms[span->kind] += clock_lap_ms(&span->start) - within;
    context->main->ops->close_span();
}

activity_times activity_take_times(cubesum_context *context, double total_ms) {
    activity_times taken = context->spent;
    taken.ms[ACTIVITY_HOST] = total_ms - counted_ms(context);
    taken.ms[ACTIVITY_WAITING] = context->comm->waited_ms;
    context->spent = (activity_times){0};
    context->comm->waited_ms = 0;
    return taken;
}

cubesum_comm *context_leave_ranks(cubesum_context *context) {
    cubesum_comm *ranks = context->comm;
    context->solo.is_broken = ranks->is_broken;
    context->comm = &context->solo;
    return ranks;
}

cubesum_status context_join_ranks(cubesum_context *context, cubesum_comm *ranks, cubesum_error *error) {
    context->comm = ranks;
    if (ranks->ranks > 1 && !context->post && !(context->post = malloc(sizeof *context->post)))
        return OUT_OF_MEMORY(error);
    return CUBESUM_OK;
}

void context_rejoin_ranks(cubesum_context *context, cubesum_comm *ranks) { context->comm = ranks; }

void context_expect_code(const cubesum_context *context, code_list code, bool compiles) {
    for (size_t i = 0; i < code.count; i++)
        context->main->ops->code->expect(context->main, &code.requests[i], compiles);
}

cubesum_status context_await_code(cubesum_context *context, code_list code, cubesum_error *error) {
    backend *main = context->main;
    for (size_t i = 0; i < code.count; i++)
        CUBESUM_TRY(main->ops->code->await_code(main, &code.requests[i], error));
    context->info.cache_failure =
        main->cache_failure.status == CUBESUM_OK ? NULL : main->cache_failure.message;
    return CUBESUM_OK;
}

void context_end_job(cubesum_context *context) {
    if (context->main->ops->code && !context->comm->is_broken)
        context->main->ops->code->end_job(context->main);
}

void context_begin_work(cubesum_context *context, const char *doing, double total) {
    context->work.doing = doing;
    context->work.done = 0;
    context->work.total = total;
}

cubesum_status context_advance(cubesum_context *context, double amount, cubesum_error *error) {
    context->work.done += amount;
    if (context->options.progress && context->work.total > 0)
        context->options.progress(context->options.user, context->work.doing,
                                  fmin(context->work.done / context->work.total, 1));
    return comm_check(context->comm, error);
}

static cubesum_status collect(backend *main, cubesum_comm *comm, uint64_t *host_totals, uint64_t *words,
                              size_t count, size_t kept, cubesum_error *error) {
    CUBESUM_TRY(backend_status(main, error));
    if (comm->sum_on_device)
        CUBESUM_TRY(comm_sum_on_device(comm, words, count + kept, main->stream, error));
    if (comm->sum_on_device || comm->ranks == 1)
        return main->ops->take(main, host_totals, words, count, error);
    CUBESUM_TRY(main->ops->take(main, host_totals, words, count + kept, error));
    CUBESUM_TRY(comm_sum(comm, host_totals, count + kept, error));
    if (kept > 0)
        backend_upload(main, words + count, host_totals + count, kept * sizeof *words);
    return CUBESUM_OK;
}

cubesum_status context_collect_keeping(cubesum_context *context, uint64_t *host_totals, uint64_t *words,
                                       size_t count, size_t kept, cubesum_error *error) {
    CUBESUM_TRY(comm_check(context->comm, error));
    return comm_break_on(context->comm,
                         collect(context->main, context->comm, host_totals, words, count, kept, error));
}

cubesum_status context_collect(cubesum_context *context, uint64_t *host_totals, uint64_t *words, size_t count,
                               cubesum_error *error) {
    return context_collect_keeping(context, host_totals, words, count, 0, error);
}

cubesum_status context_take(cubesum_context *context, uint64_t *host_totals, uint64_t *words, size_t count,
                            cubesum_error *error) {
    CUBESUM_TRY(comm_check(context->comm, error));
    return comm_break_on(context->comm,
                         context->main->ops->take(context->main, host_totals, words, count, error));
}

cubesum_status context_conclude(cubesum_context *context, cubesum_status status, cubesum_error *cause,
                                cubesum_error *error) {
    status = comm_agree(context->comm, status, 0, cause);
    if (status != CUBESUM_OK && error)
        *error = *cause;
    return status;
}
