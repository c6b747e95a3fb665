/* The CPU back end: its memory, and the tables that join its folders. Every call is done when it returns. */
#include "kernels/cpu/merkle/levels.h"
#include "kernels/cpu/ntt/reverse.h"
#include "kernels/cpu/runtime/cgroup_limits.h"
#include "kernels/cpu/runtime/state.h"

#include <stdlib.h>

extern const kernel_ops EACH_FIELD(cpu_kernels);
extern const struct simd_kernels EACH_FIELD(simd_kernels_portable), EACH_FIELD(simd_kernels_avx2),
    EACH_FIELD(simd_kernels_avx512);

static const struct simd_kernels *const simd_by_set[INSTRUCTION_SET_COUNT][FIELD_ID_LIMIT] = {
    [SET_PORTABLE] = BY_FIELD(simd_kernels_portable),
#ifdef __x86_64__
    [SET_AVX2] = BY_FIELD(simd_kernels_avx2),
    [SET_AVX512] = BY_FIELD(simd_kernels_avx512),
#endif
};

static void *allocate(backend *self, size_t bytes) {
    return block_pool_take(&cpu_backend_of(self)->blocks, bytes);
}

static void release(backend *self, void *block) {
    (void)self;
    block_pool_give(block);
}

static bool can_read(backend *self, const void *address) {
    (void)self;
    return address != NULL;
}

static void upload(backend *self, void *to, size_t to_pitch, const void *host, size_t host_pitch,
                   size_t bytes, size_t count) {
    (void)self;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)to + i * to_pitch, (const char *)host + i * host_pitch, bytes);
}

static void copy(backend *self, void *to, const void *from, size_t bytes) {
    upload(self, to, 0, from, 0, bytes, 1);
}

static void clear(backend *self, void *block, size_t bytes) {
    (void)self;
    memset(block, 0, bytes);
}

static cubesum_status finish(backend *self, cubesum_error *error) { return backend_status(self, error); }

static cubesum_status take(backend *self, uint64_t *host, uint64_t *words, size_t count,
                           cubesum_error *error) {
    memcpy(host, words, count * sizeof *words);
    memset(words, 0, count * sizeof *words);
    return finish(self, error);
}

static void free_spares(backend *self) { block_pool_free_spares(&cpu_backend_of(self)->blocks); }

static void destroy(backend *self) {
    free_spares(self);
    free(self);
}

static void open_span(const char *name) { (void)name; }

static void close_span(void) {}

static void read_block(backend *self, const void *block, size_t bytes) {
    const uint32_t *words = block;
    uint32_t mixed = 0;
#pragma omp parallel for simd num_threads(cpu_threads_for(self, bytes >> 16)) reduction(^ : mixed)
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        mixed ^= words[i];
    __asm__ volatile("" : : "r"(mixed)); /* keeps the loop */
}

static const backend_ops cpu_ops = {
    .allocate = allocate,
    .release = release,
    .free_spares = free_spares,
    .can_read = can_read,
    .upload = upload,
    .copy = copy,
    .clear = clear,
    .take = take,
    .finish = finish,
    .destroy = destroy,
    .open_span = open_span,
    .close_span = close_span,
    .hash_level = cpu_hash_level,
    .reverse_rows = cpu_reverse_rows,
    .read = read_block,
    .kernels = BY_FIELD(cpu_kernels),
};

static void read_processor_name(char name[static 256]) {
    FILE *info = fopen("/proc/cpuinfo", "re");
    if (!info)
        return;
    char line[256];
    while (fgets(line, sizeof line, info) && sscanf(line, "model name : %255[^\n]", name) != 1)
        continue;
    fclose(info);
}

cubesum_status cpu_backend_create(backend **created, cubesum_error *error) {
    instruction_set instructions;
    CUBESUM_TRY(instruction_set_choose(&instructions, error));
    cpu_backend *self = calloc(1, sizeof *self);
    if (!self)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    self->instructions = instructions;
    self->simd = simd_by_set;
    self->base = (backend){.ops = &cpu_ops, .kind = CUBESUM_BACKEND_CPU, .name = "CPU", .threads = 1};
    *created = &self->base;
    return CUBESUM_OK;
}

void cpu_backend_read_host(backend *host) {
    cgroup_limits limits = cgroup_limits_read("");
    host->memory_bytes = limits.total_bytes;
    host->free_bytes = limits.free_bytes;
    host->cpu_quota = limits.cpus;
    read_processor_name(host->name);
}
