#include "slots.h"

#include "engine/runtime/context.h"

void slots_open(slots *self, const cubesum_context *model, int count, int threads, bool shares_cores) {
    *self = (slots){.rank = context_machine(model),
                    .has_given_limit = model->options.memory_limit > 0,
                    .count = count,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .is_freed = PTHREAD_COND_INITIALIZER,
                    .loading = PTHREAD_MUTEX_INITIALIZER,
                    .proving = PTHREAD_MUTEX_INITIALIZER};
    self->rank.rank = 0;
    self->rank.ranks = 1;
    self->rank.threads = threads;
    self->rank.held_bytes = 0;
    self->budget = machine_budget(&self->rank).aim;
    for (int i = 0; i < count; i++) {
        self->each[i].all = self;
        self->alone[i] = comm_solo(model->main->kind, model->comm->device);
        self->alone[i].has_old_gpu = model->comm->has_old_gpu;
        self->alone[i].shares_cores = shares_cores;
    }
}

void slots_free_spares(slots *self) {
    for (slot *each = self->each; each < self->each + self->count; each++) {
        if (each->context && !each->is_taken) {
            context_free_spares(each->context);
            each->allowance = 0;
        }
    }
}

/* Side by side, so that they take one grace for compiling. */
void slots_close(slots *self) {
#pragma omp parallel for num_threads(MAX_SLOTS) if (self->rank.is_gpu)
    for (int i = 0; i < self->count; i++)
        cubesum_context_destroy(self->each[i].context);
}

/* The free slot that has most memory already, or NULL if there is none, or no room beside the taken ones. */
static slot *find_room(slots *self, size_t bytes) {
    slot *best = NULL;
    for (slot *each = self->each; each < self->each + self->count; each++) {
        if (each->is_taken)
            bytes += each->allowance;
        else if (!best || each->allowance > best->allowance)
            best = each;
    }
    return bytes <= self->budget ? best : NULL;
}

static slot *reserve(slots *self, size_t bytes) {
    pthread_mutex_lock(&self->lock);
    slot *chosen;
    while (!(chosen = find_room(self, bytes)))
        pthread_cond_wait(&self->is_freed, &self->lock);
    size_t total = bytes_left(bytes, chosen->allowance);
    for (int i = 0; i < self->count; i++)
        total += self->each[i].allowance;
    if (total > self->budget)
        slots_free_spares(self);
    chosen->allowance = max_u64(chosen->allowance, bytes);
    chosen->is_taken = true;
    pthread_mutex_unlock(&self->lock);
    return chosen;
}

/* The next turn is taken before the last is given back, so only one proof is loaded ahead. */
static void change_turn(slot *taken, pthread_mutex_t *next) {
    if (next)
        pthread_mutex_lock(next);
    if (taken->turn)
        pthread_mutex_unlock(taken->turn);
    taken->turn = next;
}

cubesum_status slots_take(slots *self, slot **taken, size_t bytes, cubesum_error *error) {
    size_t even_share = self->budget / (size_t)self->count;
    pthread_mutex_lock(&self->loading);
    slot *chosen = *taken = reserve(self, max_u64(bytes, even_share));
    chosen->turn = &self->loading;
    cubesum_context_options wanted = {.size = sizeof wanted,
                                      .comm = &self->alone[chosen - self->each],
                                      .threads = self->rank.threads,
                                      .memory_limit = self->rank.memory_limit};
    cubesum_status status =
        chosen->context ? CUBESUM_OK : cubesum_context_create(&chosen->context, &wanted, error);
    if (status != CUBESUM_OK) {
        slots_give_back(chosen);
        return status;
    }
    /* A GPU's pool can outgrow the blocks that it lends, and holding it back costs time. */
    context_limit_spares(chosen->context,
                         self->has_given_limit || bytes > even_share / 2 ? chosen->allowance : 0);
    return CUBESUM_OK;
}

static void pass_gate(void *user, stage next) {
    slot *taken = user;
    if (next == STAGE_BIND)
        change_turn(taken, &taken->all->proving);
    else if (next == STAGE_CHECK)
        change_turn(taken, NULL);
}

stage_gate slots_gate(slot *taken) { return (stage_gate){pass_gate, taken}; }

bool slots_has_fault(const slot *taken) { return backend_status(taken->context->main, NULL) != CUBESUM_OK; }

void slots_give_back(slot *taken) {
    slots *self = taken->all;
    change_turn(taken, NULL);
    pthread_mutex_lock(&self->lock);
    taken->is_taken = false;
    pthread_cond_signal(&self->is_freed);
    pthread_mutex_unlock(&self->lock);
}
