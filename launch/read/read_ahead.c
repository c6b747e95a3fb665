/* Short reads, served from what their thread has read before. */
#include "input.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A system call costs about as much as copying this many bytes, so no longer gap is worth reading through. */
enum { CALL_BYTES = 2048 };

/* 8 MiB at most, and only what is used becomes resident. Further threads and lanes read directly. */
enum { CACHES = 16, CACHE_BYTES = 512 << 10, MAX_LANES = 512, MAX_WINDOW_BYTES = 32 << 10 };

typedef struct window {
    size_t begin, end;
} window;

/* What one thread has read of one file. */
typedef struct thread_cache {
    uint64_t serial;
    window windows[MAX_LANES];
    char bytes[CACHE_BYTES];
} thread_cache;

/* Not themselves thread-local: that would add to the stack of every thread, also of MPI's and the driver's.
 */
static thread_cache caches[CACHES];
static atomic_bool is_taken[CACHES];
static pthread_key_t cache_key;
static bool has_key;

static void give_back(void *cache) { is_taken[(thread_cache *)cache - caches] = false; }

static void make_key(void) { has_key = pthread_key_create(&cache_key, give_back) == 0; }

/* A thread keeps its cache until it ends. */
static thread_cache *take_cache(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    for (size_t i = 0; has_key && i < CACHES; i++) {
        if (!is_taken[i] && !atomic_exchange(&is_taken[i], true)) {
            pthread_setspecific(cache_key, &caches[i]);
            return &caches[i];
        }
    }
    return NULL;
}

static thread_cache *own_cache(const input_file *file, size_t lanes) {
    static _Thread_local thread_cache *own;
    if (!own && !(own = take_cache()))
        return NULL;
    if (own->serial != file->serial)
        memset(own->windows, 0, lanes * sizeof *own->windows);
    own->serial = file->serial;
    return own;
}

cubesum_status input_read_ahead(const input_file *file, read_lane which, void *buffer, size_t offset,
                                size_t count, cubesum_error *error) {
    size_t capacity = smaller(CACHE_BYTES / which.count, MAX_WINDOW_BYTES);
    bool is_short = count <= smaller(CALL_BYTES, capacity / 2) && which.count <= MAX_LANES && !file->bytes;
    thread_cache *own = is_short ? own_cache(file, which.count) : NULL;
    if (!own)
        return input_read(file, buffer, offset, count, error);
    window *held = &own->windows[which.index];
    char *bytes = own->bytes + which.index * capacity;
    if (offset < held->begin || offset + count > held->end) {
        /* The window doubles while reads stay close, so a lone one costs no more than its own bytes. */
        bool is_close = offset >= held->begin && offset <= held->end + CALL_BYTES;
        size_t wanted = is_close ? smaller(2 * (offset + count - held->begin), capacity) : count;
        size_t end = smaller(offset + wanted, file->size);
        *held = (window){0};
        CUBESUM_TRY(input_read(file, bytes, offset, end - offset, error));
        *held = (window){offset, end};
    }
    memcpy(buffer, bytes + (offset - held->begin), count);
    return CUBESUM_OK;
}
