#include "dealer.h"

#include <unistd.h>

/* A rank has further items in hand, which hide this delay. */
enum { MEETING_MICROSECONDS = 10000 };

typedef enum worker_state { IDLE, BUSY, DONE } worker_state;

typedef struct worker {
    struct dealer *dealer;
    pthread_t thread;
    sem_t is_called; /* to work if it is busy, and else to end */
    _Atomic worker_state state;
    size_t item;
    dealt_result result;
} worker;

/* What a rank tells the others at a meeting. It hands in one result at most. */
typedef struct hand {
    uint64_t held, room; /* items */
    uint64_t result_item, result_words;
} hand;

typedef struct dealer {
    const dealt_work *work;
    cubesum_comm *comm;
    worker workers[MAX_WORKERS], *end;
    sem_t has_result;
    bool is_retired;
    size_t dealt;
    hand *hands;
    uint64_t *result; /* that this rank hands in */
} dealer;

static void *keep_working(void *argument) {
    worker *self = argument;
    const dealt_work *work = self->dealer->work;
    for (;;) {
        while (sem_wait(&self->is_called) != 0)
            continue;
        if (self->state != BUSY)
            return NULL;
        self->result = work->work(work->user, self->item);
        self->state = DONE;
        sem_post(&self->dealer->has_result);
    }
}

/* With fewer threads than it asked for, a rank just has less room. */
static void start_workers(dealer *self) {
    sem_init(&self->has_result, 0, 0);
    for (self->end = self->workers; self->end < self->workers + self->work->workers; self->end++) {
        self->end->dealer = self;
        sem_init(&self->end->is_called, 0, 0);
        if (pthread_create(&self->end->thread, NULL, keep_working, self->end) != 0)
            return;
    }
}

static void end_workers(dealer *self) {
    for (worker *each = self->workers; each < self->end; each++) {
        sem_post(&each->is_called);
        pthread_join(each->thread, NULL);
    }
}

static hand show_hand(dealer *self) {
    hand own = {0};
    for (worker *each = self->workers; each < self->end; each++) {
        if (each->state == DONE && own.result_words == 0) {
            own.result_item = each->item;
            own.result_words = each->result.count;
            self->result = each->result.words;
            self->is_retired |= each->result.retires_rank;
            each->state = IDLE;
        }
        own.held += each->state != IDLE;
    }
    own.room = self->is_retired ? 0 : (uint64_t)(self->end - self->workers) - own.held;
    return own;
}

static void begin_item(dealer *self, size_t item) {
    worker *chosen = self->workers;
    while (chosen->state != IDLE)
        chosen++;
    chosen->item = item;
    chosen->state = BUSY;
    sem_post(&chosen->is_called);
}

/* Every rank works out the same deal: the next item goes to the first rank with room that holds fewest. */
static void deal(dealer *self) {
    for (uint64_t held = 0; held < MAX_WORKERS; held++) {
        for (int rank = 0; rank < self->comm->ranks && self->dealt < self->work->items; rank++) {
            hand *taker = &self->hands[rank];
            if (taker->held != held || taker->room == 0)
                continue;
            taker->held++;
            taker->room--;
            if (rank == self->comm->rank)
                begin_item(self, self->dealt);
            self->dealt++;
        }
    }
}

/* Collective. `words` are read on the sender, and written on rank 0. */
static cubesum_status send_to_rank_0(cubesum_comm *comm, int sender, uint64_t *words, size_t count,
                                     cubesum_error *error) {
    parcel *parcels = MEMORY_ARRAY(parcel, comm->ranks);
    cubesum_status status = CUBESUM_OK;
    for (size_t done = 0, part; status == CUBESUM_OK && done < count; done += part) {
        part = smaller(count - done, HOST_ROUND_BYTES / sizeof *words);
        if (comm->rank == sender)
            parcels[0] = (parcel){.sent = words + done, .sent_bytes = part * sizeof *words};
        if (comm->rank == 0)
            parcels[sender] = (parcel){.received = words + done, .received_bytes = part * sizeof *words};
        status = comm_break_on(comm, comm->exchange(comm, parcels, error));
    }
    free(parcels);
    return status;
}

static cubesum_status hand_in(dealer *self, int sender, cubesum_error *error) {
    const hand *shown = &self->hands[sender];
    int rank = self->comm->rank;
    uint64_t *received = rank == 0 && sender != 0 ? MEMORY_ARRAY(uint64_t, shown->result_words) : NULL;
    uint64_t *words = rank == sender ? self->result : received;
    cubesum_status status =
        sender == 0 ? CUBESUM_OK : send_to_rank_0(self->comm, sender, words, shown->result_words, error);
    if (status == CUBESUM_OK && rank == 0)
        self->work->take(self->work->user, shown->result_item, sender, words);
    free(received);
    return status;
}

/* Collective. Tells how many items the ranks still hold, and how many results they have handed in. */
static cubesum_status meet(dealer *self, size_t *held, size_t *results, cubesum_error *error) {
    cubesum_comm *comm = self->comm;
    size_t bytes = (size_t)comm->ranks * sizeof *self->hands;
    memset(self->hands, 0, bytes);
    self->hands[comm->rank] = show_hand(self);
    CUBESUM_TRY(comm_sum(comm, (uint64_t *)self->hands, bytes / sizeof(uint64_t), error));
    deal(self);
    *held = *results = 0;
    for (int rank = 0; rank < comm->ranks; rank++) {
        *held += self->hands[rank].held;
        *results += self->hands[rank].result_words > 0;
        if (self->hands[rank].result_words > 0)
            CUBESUM_TRY(hand_in(self, rank, error));
    }
    free(self->result);
    self->result = NULL;
    return CUBESUM_OK;
}

/* Among several ranks, one that came early would only wait for the others. */
static void await_meeting(dealer *self) {
    if (self->comm->ranks > 1)
        usleep(MEETING_MICROSECONDS);
    else
        sem_wait(&self->has_result);
}

size_t dealer_run(job *self, const dealt_work *work, double *idle_ms) {
    cubesum_comm alone = comm_solo(CUBESUM_BACKEND_CPU, 0), *comm = self->comm ? self->comm : &alone;
    dealer table = {work, comm, .hands = MEMORY_ARRAY(hand, comm->ranks)};
    bool shared_cores = comm->shares_cores;
    comm->shares_cores = true; /* with the workers */
    start_workers(&table);
    for (size_t held = 1, results; held > 0;) {
        cubesum_error error = {0};
        double began = milliseconds_now();
        if (meet(&table, &held, &results, &error) != CUBESUM_OK)
            job_abort(self, &error); /* as the workers cannot be called back */
        if (held > 0 && results == 0)
            await_meeting(&table);
        *idle_ms += table.hands[comm->rank].held == 0 ? milliseconds_now() - began : 0;
    }
    end_workers(&table);
    comm->shares_cores = shared_cores;
    comm->waited_ms = 0; /* only the main thread has waited */
    free(table.hands);
    return table.dealt;
}
