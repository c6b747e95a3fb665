#include "playback.h"

static cubesum_status differs(const playback *self, cubesum_error *error) {
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "rank %d departs from its recording, so " FAULT_CAUSES,
                        self->comm.rank);
}

void playback_seek(playback *self, size_t position) {
    self->position = position;
    clock_lap_ms(&self->mark);
}

void playback_stop(playback *self) { self->stretch_ms[self->position] = clock_lap_ms(&self->mark); }

/* A collective on the device begins once the work before it is done. */
static cubesum_status arrive(playback *self, const collective **next, collective_kind kind,
                             cubesum_error *error) {
    if (kind != SUM_ON_HOST)
        CUBESUM_TRY(self->main->ops->finish(self->main, error));
    playback_stop(self);
    *next = &self->recorded->items[self->position];
    return self->heard[self->position] && (*next)->kind == kind ? CUBESUM_OK : differs(self, error);
}

/* The copies from the tape stand for the network, and are not timed. */
static cubesum_status leave(playback *self, cubesum_error *error) {
    CUBESUM_TRY(self->main->ops->finish(self->main, error));
    self->comm.waited_ms += clock_lap_ms(&self->mark);
    self->position++;
    return CUBESUM_OK;
}

static void add_others(const playback *self, const collective *sum, uint64_t *words, size_t count) {
    const uint64_t *own = (const uint64_t *)sum->by_rank[self->comm.rank].bytes;
    for (size_t i = 0; i < count; i++)
        words[i] += sum->totals[i] - own[i];
}

static cubesum_status arrive_at_sum(playback *self, const collective **next, collective_kind kind,
                                    size_t count, cubesum_error *error) {
    CUBESUM_TRY(arrive(self, next, kind, error));
    return (*next)->by_rank->count == count * sizeof(uint64_t) ? CUBESUM_OK : differs(self, error);
}

static cubesum_status sum_on_host(cubesum_comm *comm, uint64_t *words, size_t count, cubesum_error *error) {
    playback *self = (playback *)comm;
    const collective *next;
    CUBESUM_TRY(arrive_at_sum(self, &next, SUM_ON_HOST, count, error));
    add_others(self, next, words, count);
    playback_seek(self, self->position + 1);
    return CUBESUM_OK;
}

static cubesum_status sum_on_device(cubesum_comm *comm, uint64_t *words, size_t count, void *stream,
                                    cubesum_error *error) {
    (void)stream;
    playback *self = (playback *)comm;
    size_t bytes = count * sizeof *words;
    const collective *next;
    CUBESUM_TRY(arrive_at_sum(self, &next, SUM_ON_DEVICE, count, error));
    if (!self->checks) {
        self->main->ops->copy(self->main, words, self->heard[self->position], bytes);
        return leave(self, error);
    }
    SCOPED(arena_free) arena memory = {0};
    uint64_t *own;
    ARENA_TRY(own, &memory, count, error);
    backend_download(self->main, own, words, bytes);
    add_others(self, next, own, count);
    backend_upload(self->main, words, own, bytes);
    return leave(self, error);
}

static cubesum_status check_parcel(playback *self, parcel sent, utterance recorded, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    char *bytes;
    ARENA_TRY(bytes, &memory, sent.sent_bytes, error);
    backend_download(self->main, bytes, sent.sent, sent.sent_bytes);
    return memcmp(bytes, recorded.bytes, recorded.count) == 0 ? CUBESUM_OK : differs(self, error);
}

static cubesum_status exchange(cubesum_comm *comm, const parcel *parcels, void *stream,
                               cubesum_error *error) {
    (void)stream;
    playback *self = (playback *)comm;
    const collective *next;
    CUBESUM_TRY(arrive(self, &next, EXCHANGE, error));
    const char *heard = self->heard[self->position];
    for (int peer = 0; peer < comm->ranks; heard += parcels[peer++].received_bytes) {
        parcel each = parcels[peer];
        utterance said = collective_parcel(next, comm->rank, peer);
        if (each.sent_bytes != said.count ||
            each.received_bytes != collective_parcel(next, peer, comm->rank).count)
            return differs(self, error);
        if (self->checks && each.sent_bytes > 0)
            CUBESUM_TRY(check_parcel(self, each, said, error));
        if (each.received_bytes > 0)
            self->main->ops->copy(self->main, each.received, heard, each.received_bytes);
    }
    return leave(self, error);
}

/* Gives its size, and uploads it unless `place` is NULL. */
static size_t place_heard(const playback *self, const collective *each, char *place) {
    size_t bytes = 0;
    for (int peer = 0; peer < (each->kind == EXCHANGE ? self->comm.ranks : 1); peer++) {
        utterance piece = each->kind == EXCHANGE
                              ? collective_parcel(each, peer, self->comm.rank)
                              : (utterance){(char *)each->totals, .count = each->by_rank->count};
        if (place && piece.count > 0)
            backend_upload(self->main, place + bytes, piece.bytes, piece.count);
        bytes += piece.count;
    }
    return round_up(bytes, sizeof(element));
}

/* Outside the rank's workspace, which is to be as it would be in the job. */
typedef struct tape_block {
    backend *main;
    char *bytes;
} tape_block;

static void release(void *owner) {
    const tape_block *block = owner;
    if (block->bytes)
        block->main->ops->release(block->main, block->bytes);
}

cubesum_status playback_open(playback *self, arena *memory, cubesum_context *context, const tape *recorded,
                             size_t end, int rank, cubesum_error *error) {
    backend *main = context->main;
    *self = (playback){tape_rank(recorded, context, rank), recorded, main, .checks = true};
    self->comm.sum = sum_on_host;
    self->comm.sum_on_device = sum_on_device;
    self->comm.exchange_on_device = exchange;
    self->heard = ARENA_ARRAY(memory, char *, end + 1);
    ARENA_TRY(self->stretch_ms, memory, end + 1, error);
    size_t bytes = sizeof(element);
    for (size_t i = 0; i < end; i++)
        bytes += place_heard(self, &recorded->items[i], NULL);
    tape_block *block = arena_take_owner(memory, sizeof *block, release);
    if (block)
        *block = (tape_block){main, main->ops->allocate(main, bytes)};
    if (!block || !block->bytes)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory on %s for the recording", main->name);
    for (size_t i = 0, offset = 0; i < end; i++)
        offset += place_heard(self, &recorded->items[i], self->heard[i] = block->bytes + offset);
    return main->ops->finish(main, error);
}
