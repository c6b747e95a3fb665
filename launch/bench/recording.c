/* Recording a job whose ranks are threads of this process, and share its device. */
#include "tape.h"

#include <pthread.h>

typedef struct studio {
    tape *recorded;
    const cubesum_context *like;
    recorded_work *work;
    void *argument;
    pthread_mutex_t turn; /* a rank holds it unless it waits for the others */
    pthread_cond_t has_changed;
    int arrived;     /* at the last collective */
    size_t finished; /* collectives */
    bool has_lost_rank;
    cubesum_error failure; /* the first */
} studio;

typedef struct performer {
    cubesum_comm comm;
    studio *all;
    backend *main;
    size_t position;
    pthread_t thread;
} performer;

size_t tape_recorded_position(const cubesum_context *context) {
    return ((const performer *)context->comm)->position;
}

/* Gives space for what the rank says. Only the first to arrive adds a collective, so none moves while in use.
 */
static cubesum_status begin(performer *self, utterance **said, collective_kind kind, size_t bytes,
                            cubesum_error *error) {
    tape *recorded = self->all->recorded;
    if (self->position == recorded->count) {
        utterance *by_rank = ARENA_ARRAY(&recorded->memory, utterance, (size_t)recorded->ranks);
        uint64_t *totals = arena_take(&recorded->memory, kind == EXCHANGE ? 0 : bytes, 1);
        if (!ARENA_GROW(&recorded->memory, recorded->items, recorded->count))
            return OUT_OF_MEMORY(error);
        recorded->items[recorded->count++] = (collective){kind, by_rank, totals};
        for (int rank = 0; rank < recorded->ranks; rank++)
            by_rank[rank].count = bytes;
    }
    const collective *joined = &recorded->items[self->position];
    *said = &joined->by_rank[self->comm.rank];
    if (joined->kind != kind || (kind != EXCHANGE && (*said)->count != bytes))
        return FAULTY_MACHINE(error, "the ranks are out of step");
    (*said)->count = bytes;
    ARENA_TRY((*said)->bytes, &recorded->memory, bytes, error);
    return CUBESUM_OK;
}

static cubesum_status await_all(performer *self, collective *heard, cubesum_error *error) {
    studio *all = self->all;
    CUBESUM_TRY(backend_status(self->main, error));
    if (++all->arrived == self->comm.ranks) {
        all->arrived = 0;
        all->finished++;
        pthread_cond_broadcast(&all->has_changed);
    }
    while (all->finished == self->position && !all->has_lost_rank)
        pthread_cond_wait(&all->has_changed, &all->turn);
    if (all->finished == self->position)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "a rank has left the recording");
    *heard = all->recorded->items[self->position++];
    return CUBESUM_OK;
}

static cubesum_status sum(performer *self, collective_kind kind, uint64_t *words, size_t count,
                          cubesum_error *error) {
    size_t bytes = count * sizeof *words;
    utterance *said;
    CUBESUM_TRY(begin(self, &said, kind, bytes, error));
    if (kind == SUM_ON_HOST)
        memcpy(said->bytes, words, bytes);
    else
        backend_download(self->main, said->bytes, words, bytes);
    collective heard = self->all->recorded->items[self->position];
    for (size_t i = 0; i < count; i++)
        heard.totals[i] += ((const uint64_t *)said->bytes)[i];
    CUBESUM_TRY(await_all(self, &heard, error));
    if (kind == SUM_ON_HOST)
        memcpy(words, heard.totals, bytes);
    else
        backend_upload(self->main, words, heard.totals, bytes);
    return CUBESUM_OK;
}

static cubesum_status sum_on_host(cubesum_comm *comm, uint64_t *words, size_t count, cubesum_error *error) {
    return sum((performer *)comm, SUM_ON_HOST, words, count, error);
}

/* The stream is the back end's, as in all calls here. */
static cubesum_status sum_on_device(cubesum_comm *comm, uint64_t *words, size_t count, void *stream,
                                    cubesum_error *error) {
    (void)stream;
    return sum((performer *)comm, SUM_ON_DEVICE, words, count, error);
}

static cubesum_status exchange(cubesum_comm *comm, const parcel *parcels, void *stream,
                               cubesum_error *error) {
    (void)stream;
    performer *self = (performer *)comm;
    size_t *ends, end = 0;
    ARENA_TRY(ends, &self->all->recorded->memory, (size_t)comm->ranks, error);
    for (int peer = 0; peer < comm->ranks; peer++)
        ends[peer] = end += parcels[peer].sent_bytes;
    utterance *said;
    CUBESUM_TRY(begin(self, &said, EXCHANGE, end, error));
    said->ends = ends;
    for (int peer = 0; peer < comm->ranks; peer++)
        if (parcels[peer].sent_bytes > 0)
            backend_download(self->main, said->bytes + ends[peer] - parcels[peer].sent_bytes,
                             parcels[peer].sent, parcels[peer].sent_bytes);
    collective heard;
    CUBESUM_TRY(await_all(self, &heard, error));
    for (int peer = 0; peer < comm->ranks; peer++) {
        utterance arrived = collective_parcel(&heard, peer, comm->rank);
        if (arrived.count != parcels[peer].received_bytes)
            return FAULTY_MACHINE(error, "the ranks disagree on what they exchange");
        if (arrived.count > 0)
            backend_upload(self->main, parcels[peer].received, arrived.bytes, arrived.count);
    }
    return CUBESUM_OK;
}

static void lose_rank(studio *all, cubesum_status status, const cubesum_error *cause) {
    if (status != CUBESUM_OK && all->failure.status == CUBESUM_OK)
        all->failure = *cause;
    all->has_lost_rank = true;
    pthread_cond_broadcast(&all->has_changed);
}

static void *perform(void *argument) {
    performer *self = argument;
    studio *all = self->all;
    const cubesum_context *like = all->like;
    size_t share = like->memory_limit / (size_t)self->comm.ranks;
    cubesum_context_options options = {.size = sizeof options,
                                       .comm = &self->comm,
                                       .threads = like->host->threads,
                                       .memory_limit =
                                           like->options.memory_limit ? like->memory_limit : share};
    cubesum_context *context;
    cubesum_error cause = {0};
    pthread_mutex_lock(&all->turn);
    cubesum_status status = cubesum_context_create(&context, &options, &cause);
    if (status == CUBESUM_OK) {
        self->main = context->main;
        status = all->work(context, all->argument, &cause);
    }
    lose_rank(all, status, &cause);
    self->comm.is_broken = false; /* nothing is ever left on its stream */
    cubesum_context_destroy(context);
    pthread_mutex_unlock(&all->turn);
    return NULL;
}

cubesum_status tape_record(tape *self, const cubesum_context *like, recorded_work *work, void *argument,
                           cubesum_error *error) {
    studio all = {
        self, like, work, argument, PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};
    performer *ranks;
    ARENA_TRY(ranks, &self->memory, (size_t)self->ranks, error);
    int started = 0;
    pthread_mutex_lock(&all.turn);
    for (; started < self->ranks; started++) {
        performer *each = &ranks[started];
        *each = (performer){tape_rank(self, like, started), .all = &all};
        each->comm.sum = sum_on_host;
        each->comm.sum_on_device = sum_on_device;
        each->comm.exchange_on_device = exchange;
        if (pthread_create(&each->thread, NULL, perform, each) != 0) {
            cubesum_error cause;
            lose_rank(&all, CUBESUM_FAIL(&cause, CUBESUM_FAILED, "cannot start a thread for each rank"),
                      &cause);
            break;
        }
    }
    pthread_mutex_unlock(&all.turn);
    while (started > 0)
        pthread_join(ranks[--started].thread, NULL);
    if (error && all.failure.status != CUBESUM_OK)
        *error = all.failure;
    return all.failure.status;
}
