#include "workshop.h"

#include "cache.h"
#include "compiler.h"
#include "exit.h"
#include "pool.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    /* Loading holds a lock of the driver's, so those threads are few, and do not yield. */
    SEARCHING_THREADS = 2,
    /* A text that another process is compiling is put off. That process may have been stopped, so in the end
     * the text is compiled here too. */
    PATIENCE_MS = 30000,
    /* The longest that the end of a workshop is meant to take. A text that is expected to take longer by
     * itself is cancelled then. */
    GRACE_MS = 5000,
    /* Beyond this the optimizer's time grows faster than the text, so the text gets less of it. */
    LONG_COMPILE_MS = 2800
};

typedef enum build_stage { SEARCHING, MISSING, COMPILING, LOADED, FAILED } build_stage;

struct build {
    task search, compile;
    workshop *shop;
    build *next;
    compiler_job text; /* its source is freed once it is loaded */
    digest key;
    bool has_key, is_wanted;
    atomic_bool is_cancelled;
    _Atomic build_stage stage;
    int64_t patient_until_ms;
    void *_Atomic loaded;
    cubesum_error failure;
};

struct workshop {
    int architecture;
    code_loader loader;
    code_cache cache;
    pool *searchers, *compilers;
    exit_hook at_exit;
    build *builds;
    atomic_bool is_closing;
    pthread_mutex_t mutex; /* guards the builds' stages and wishes, and what follows */
    cubesum_error cache_failure;
    size_t unaccounted_bytes; /* stored since the cache was last trimmed */
    atomic_int compiling;
};

/* The mutex is held. */
static void enter_stage(build *job, build_stage stage) {
    workshop *self = job->shop;
    job->stage = stage == MISSING && job->is_wanted ? COMPILING : stage;
    if (job->stage == COMPILING) {
        self->compiling++;
        pool_add(self->compilers, &job->compile);
    }
    if (job->stage == LOADED) {
        free(job->text.source);
        job->text.source = NULL;
    }
}

/* Takes the bytes. */
static bool load(build *job, cubin code) {
    const code_loader *loader = &job->shop->loader;
    void *loaded = NULL;
    if (!job->shop->is_closing && loader->load(loader->user, &loaded, code, &job->failure) == CUBESUM_OK)
        job->loaded = loaded;
    free(code.bytes);
    return job->loaded != NULL;
}

static bool find(const build *job, cubin *found) {
    return job->has_key && code_cache_load(&job->shop->cache, found, &job->key);
}

static bool search(task *taken) {
    build *job = (build *)((char *)taken - offsetof(build, search));
    cubin found;
    job->has_key = compiler_key(&job->key, &job->text);
    build_stage outcome = !find(job, &found) ? MISSING : load(job, found) ? LOADED : FAILED;
    pthread_mutex_lock(&job->shop->mutex);
    enter_stage(job, outcome);
    pthread_mutex_unlock(&job->shop->mutex);
    return true;
}

static void store(build *job, cubin made) {
    workshop *self = job->shop;
    cubesum_error failure = {0};
    cubesum_status status = code_cache_store(&self->cache, &job->key, made, &failure);
    pthread_mutex_lock(&self->mutex);
    self->unaccounted_bytes += made.size;
    if (status != CUBESUM_OK)
        self->cache_failure = failure;
    pthread_mutex_unlock(&self->mutex);
}

/* A trim reads the whole folder, so many entries share one. */
static void end_compiling(build *job, build_stage outcome) {
    workshop *self = job->shop;
    pthread_mutex_lock(&self->mutex);
    enter_stage(job, outcome);
    bool is_last = --self->compiling == 0;
    bool trims = self->unaccounted_bytes > (is_last ? 0 : self->cache.most_bytes / 16);
    if (trims)
        self->unaccounted_bytes = 0;
    pthread_mutex_unlock(&self->mutex);
    if (trims)
        code_cache_trim(&self->cache);
}

static bool compile(task *taken) {
    build *job = (build *)((char *)taken - offsetof(build, compile));
    workshop *self = job->shop;
    if (!job->patient_until_ms)
        job->patient_until_ms = pool_clock_ms() + PATIENCE_MS;
    int reservation = -1;
    bool is_ours = !job->has_key || code_cache_reserve(&self->cache, &reservation, &job->key) ||
                   pool_clock_ms() > job->patient_until_ms;
    cubin made = {0};
    /* Another may have stored it since the search. */
    if (!find(job, &made) && is_ours &&
        compiler_run(&made, &job->text, &job->is_cancelled, &job->failure) == CUBESUM_OK && job->has_key)
        store(job, made);
    code_cache_release(reservation);
    if (!made.bytes && !is_ours)
        return false;
    end_compiling(job, made.bytes && load(job, made) ? LOADED : FAILED);
    return true;
}

static bool keeps_code(workshop *self) {
    return workshop_cache_failure(self).status == CUBESUM_OK &&
           code_cache_open(&self->cache, NULL) == CUBESUM_OK;
}

static bool outlasts_grace(const build *job) { return job->compile.expected_ms >= GRACE_MS; }

static void close_shop(void *shop) {
    workshop *self = shop;
    if (!self->builds || atomic_exchange(&self->is_closing, true))
        return;
    pool_wait(self->searchers, NULL);
    bool has_grace = self->compiling > 0 && keeps_code(self);
    for (build *job = self->builds; job; job = job->next)
        job->is_cancelled = !has_grace || outlasts_grace(job);
    pool_close(self->compilers, has_grace ? GRACE_MS : 0);
    if (self->unaccounted_bytes > 0)
        code_cache_trim(&self->cache);
}

workshop *workshop_create(int architecture, int threads, code_loader loader) {
    workshop *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->architecture = architecture;
    self->loader = loader;
    code_cache_locate(&self->cache);
    pthread_mutex_init(&self->mutex, NULL);
    self->searchers = pool_create(threads < SEARCHING_THREADS ? threads : SEARCHING_THREADS, false);
    self->compilers = pool_create(threads, true);
    self->at_exit = (exit_hook){.run = close_shop, .user = self};
    exit_hook_add(&self->at_exit);
    if (self->searchers && self->compilers)
        return self;
    workshop_destroy(self);
    return NULL;
}

void workshop_destroy(workshop *self) {
    if (!self)
        return;
    exit_hook_remove(&self->at_exit);
    close_shop(self);
    pool_destroy(self->searchers);
    pool_destroy(self->compilers);
    for (build *job = self->builds, *next; job; job = next) {
        next = job->next;
        if (job->loaded)
            self->loader.unload(job->loaded);
        free(job->text.source);
        free(job);
    }
    pthread_mutex_destroy(&self->mutex);
    free(self);
}

build *workshop_order(workshop *self, build_order order) {
    build *job = malloc(sizeof *job);
    if (!job) {
        free(order.source);
        return NULL;
    }
    *job = (build){.search = {.run = search, .weight = order.weight},
                   .compile = {.run = compile, .weight = order.weight, .expected_ms = order.expected_ms},
                   .shop = self,
                   .next = self->builds,
                   .text = {order.source, self->architecture, order.expected_ms > LONG_COMPILE_MS}};
    self->builds = job;
    pool_add(self->searchers, &job->search);
    return job;
}

void workshop_await_search(workshop *self, build *job) {
    pool_wait(self->searchers, job ? &job->search : NULL);
}

static void want(build *job) {
    job->is_wanted = true;
    if (job->stage == MISSING)
        enter_stage(job, COMPILING);
}

void workshop_compile(workshop *self, build *job) {
    bool has_failed = job->stage == FAILED;
    if (has_failed)
        pool_wait(self->compilers, &job->compile);
    pthread_mutex_lock(&self->mutex);
    if (has_failed)
        job->stage = MISSING;
    want(job);
    pthread_mutex_unlock(&self->mutex);
}

void workshop_compile_all(workshop *self, bool may_end_soon) {
    if (may_end_soon && !keeps_code(self))
        return;
    pthread_mutex_lock(&self->mutex);
    for (build *job = self->builds; job; job = job->next)
        if (!may_end_soon || !outlasts_grace(job))
            want(job);
    pthread_mutex_unlock(&self->mutex);
}

cubesum_status workshop_finish(workshop *self, build *job, cubesum_error *error) {
    pool_wait(self->searchers, &job->search);
    pool_wait(self->compilers, &job->compile);
    if (job->loaded)
        return CUBESUM_OK;
    if (error)
        *error = job->failure;
    return CUBESUM_FAILED;
}

void *build_loaded(const build *job) { return job->loaded; }

cubesum_error workshop_cache_failure(workshop *self) {
    pthread_mutex_lock(&self->mutex);
    cubesum_error failure = self->cache_failure;
    pthread_mutex_unlock(&self->mutex);
    return failure;
}
