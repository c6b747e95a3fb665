#include "workshop.h"

#include "cache.h"
#include "compiler.h"
#include "thread.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

/* A text that another process is compiling is put off and looked at again. That process may have been
 * stopped, so in the end the text is compiled here too. */
enum { RETRY_MILLISECONDS = 25, PATIENCE_MILLISECONDS = 30000 };

typedef enum build_stage { QUEUED, RUNNING, DONE } build_stage;

struct build {
    TAILQ_ENTRY(build) link;
    _Atomic build_stage stage;
    int64_t due, patient_until; /* 0 until it is put off */
    cubin made;                 /* empty after a failure */
    cubesum_error failure;      /* with `made`, that of the cache */
    char source[];
};

typedef struct worker {
    workshop *shop;
    pthread_t thread;
    bool is_joinable, is_working;
} worker;

struct workshop {
    int architecture, threads;
    code_cache cache;
    cubesum_error cache_failure;
    atomic_bool is_closing;
    pthread_mutex_t mutex; /* guards the list, the stages and who is working */
    pthread_cond_t changed;
    TAILQ_HEAD(, build) builds; /* from start to finish, the most urgent first */
    int working;
    worker workers[];
};

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool compile(workshop *self, build *job) {
    return compiler_run(&job->made, self->architecture, job->source, &self->is_closing, &job->failure) ==
           CUBESUM_OK;
}

/* False if the job must be put off. */
static bool attempt(workshop *self, build *job) {
    digest key;
    if (!compiler_key(&key, self->architecture, job->source)) {
        compile(self, job);
        return true;
    }
    if (code_cache_load(&self->cache, &job->made, &key))
        return true;
    int reservation;
    bool is_ours = code_cache_reserve(&self->cache, &reservation, &key) ||
                   (job->patient_until && milliseconds() > job->patient_until);
    /* Its last holder may have stored it since the first look. */
    if (is_ours && !code_cache_load(&self->cache, &job->made, &key) && compile(self, job))
        (void)code_cache_store(&self->cache, &key, job->made, &job->failure);
    code_cache_release(reservation);
    return is_ours;
}

static void run_unlocked(workshop *self, build *job) {
    job->stage = RUNNING;
    pthread_mutex_unlock(&self->mutex);
    bool is_done = attempt(self, job);
    pthread_mutex_lock(&self->mutex);
    job->due = milliseconds() + RETRY_MILLISECONDS;
    if (!job->patient_until)
        job->patient_until = job->due + PATIENCE_MILLISECONDS;
    job->stage = is_done ? DONE : QUEUED;
    pthread_cond_broadcast(&self->changed);
}

/* Runs the first job that is due, or waits a while for one. False if none is queued. The mutex is held. */
static bool take_a_turn(workshop *self) {
    int64_t now = milliseconds(), soonest = INT64_MAX;
    for (build *job = TAILQ_FIRST(&self->builds); job; job = TAILQ_NEXT(job, link)) {
        if (job->stage != QUEUED)
            continue;
        if (job->due <= now) {
            run_unlocked(self, job);
            return true;
        }
        soonest = job->due < soonest ? job->due : soonest;
    }
    if (soonest == INT64_MAX)
        return false;
    struct timespec until = {soonest / 1000, soonest % 1000 * 1000000};
    pthread_cond_clockwait(&self->changed, &self->mutex, CLOCK_MONOTONIC, &until);
    return true;
}

static void *work(void *argument) {
    worker *me = argument;
    workshop *self = me->shop;
    background_thread_lower_priority();
    pthread_mutex_lock(&self->mutex);
    while (!self->is_closing && take_a_turn(self))
        continue;
    me->is_working = false;
    self->working--;
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

/* Workers end when idle, so each new job may have a new one. The mutex is held. */
static void add_worker(workshop *self) {
    for (worker *place = self->workers; place < self->workers + self->threads; place++) {
        if (place->is_working)
            continue;
        if (place->is_joinable)
            pthread_join(place->thread, NULL);
        place->shop = self;
        place->is_working = place->is_joinable = background_thread_start(&place->thread, work, place);
        self->working += place->is_working;
        return;
    }
}

workshop *workshop_create(int architecture, int threads) {
    threads = threads > 0 ? threads : 0;
    workshop *self = calloc(1, sizeof *self + (size_t)threads * sizeof(worker));
    if (!self)
        return NULL;
    self->architecture = architecture;
    self->threads = threads;
    code_cache_locate(&self->cache);
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    TAILQ_INIT(&self->builds);
    return self;
}

void workshop_destroy(workshop *self) {
    if (!self)
        return;
    pthread_mutex_lock(&self->mutex);
    self->is_closing = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->mutex);
    for (int i = 0; i < self->threads; i++)
        if (self->workers[i].is_joinable)
            pthread_join(self->workers[i].thread, NULL);
    for (build *job = TAILQ_FIRST(&self->builds), *next; job; job = next) {
        next = TAILQ_NEXT(job, link);
        free(job->made.bytes);
        free(job);
    }
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->mutex);
    free(self);
}

bool workshop_find(workshop *self, cubin *found, const char *source) {
    digest key;
    return compiler_key(&key, self->architecture, source) && code_cache_load(&self->cache, found, &key);
}

build *workshop_start(workshop *self, const char *source) {
    size_t size = strlen(source) + 1;
    build *job = calloc(1, sizeof *job + size);
    if (!job)
        return NULL;
    memcpy(job->source, source, size);
    pthread_mutex_lock(&self->mutex);
    TAILQ_INSERT_TAIL(&self->builds, job, link);
    add_worker(self);
    pthread_mutex_unlock(&self->mutex);
    return job;
}

bool build_is_done(const build *job) { return job->stage == DONE; }

cubesum_status build_finish(workshop *self, build *job, cubin *made, cubesum_error *error) {
    pthread_mutex_lock(&self->mutex);
    TAILQ_REMOVE(&self->builds, job, link);
    TAILQ_INSERT_HEAD(&self->builds, job, link);
    while (job->stage != DONE)
        if (self->working)
            pthread_cond_wait(&self->changed, &self->mutex);
        else
            take_a_turn(self);
    TAILQ_REMOVE(&self->builds, job, link);
    pthread_mutex_unlock(&self->mutex);
    *made = job->made;
    if (!made->bytes && error)
        *error = job->failure;
    if (made->bytes && job->failure.status != CUBESUM_OK)
        self->cache_failure = job->failure;
    free(job);
    return made->bytes ? CUBESUM_OK : CUBESUM_FAILED;
}

const cubesum_error *workshop_cache_failure(const workshop *self) { return &self->cache_failure; }
