/* The passes of one call on the CPU. They share one parallel region, so that short tables run beside tall
 * ones.
 */
#include "kernels/common/eq.h"
#include "kernels/common/infinity.h"
#include "kernels/cpu/air/task.h"
#include "kernels/cpu/ntt/ntt.h"
#include "kernels/cpu/runtime/task_queue.h"
#include "sumcheck.h"
#include "tiling.h"

#include <omp.h>

typedef struct pass_list {
    const simd_kernels *simd;
    const table_pass *passes;
    size_t count;
    const extension_job *extensions; /* one for each, if they are passes of samples */
    const extension_tables *tables;
    uint64_t threads, task_work;
    /* A pass whose programs need scratch runs alone, and only as many threads sum it as that has space for.
     */
    uint64_t thread_scratch, workers;
} pass_list;

/* One thread's view of a pass. */
typedef struct open_pass {
    const pass_list *list;
    size_t index;
    uint64_t thread;
    tiling cut;
    sweep first, later; /* before and after a kept fold */
} open_pass;

typedef struct tile {
    uint64_t first, end;
    char *samples;
} tile;

static uint64_t scratch_of(const table_pass *pass) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < pass->claim_count; i++)
        bytes = max_u64(bytes, cpu_thread_scratch(&pass->claims[i].code));
    return bytes;
}

static bool is_listed(const pass_list *list, size_t index) {
    return list->thread_scratch > 0 || scratch_of(&list->passes[index]) == 0;
}

static tiling cut_pass(const pass_list *list, size_t index) {
    return tiling_of(&list->passes[index], list->task_work, list->workers < list->threads);
}

static void open_pass_at(open_pass *self, size_t index, tiling cut) {
    if (self->index == index)
        return;
    self->index = index;
    self->cut = cut;
    sweep_prepare(&self->first, self->list->passes[index]);
    sweep_prepare(&self->later, pass_after_fold(&self->first.pass));
}

/* Samples that last only for one task lie where the thread's last ones did, which is in its cache. */
static tile tile_at(const open_pass *self, uint64_t number) {
    const tiling *cut = &self->cut;
    const sample_store *store = &self->first.pass.samples;
    tile part = {.first = cut->first + number * cut->tile_subcubes};
    part.end = min_u64(cut->end, part.first + cut->tile_subcubes);
    if (self->list->extensions) {
        uint64_t place = cut->column_parts == 0 && cut->tiles > self->list->threads ? self->thread : number;
        part.samples = store->data + place * cut->tile_subcubes * sample_subcube_bytes(store);
    }
    return part;
}

/* A tile's folded rows are one range if the vertices of a subcube are adjacent, and else a range a vertex. */
static void prepare_columns(const open_pass *self, tile part, uint32_t first, uint32_t end) {
    const pass_list *list = self->list;
    const subcube_split *look = &self->first.pass.look;
    if (list->extensions) {
        list->simd->extend_subcubes(&(extension_task){
            &list->extensions[self->index], list->tables, part.samples, {part.first, part.end, first, end}});
        return;
    }
    for (unsigned i = 0; first < end && i < (look->subcube_step == 1 ? 1u << look->bits : 1); i++)
        list->simd->keep_fold(&self->first,
                              (column_tile){vertex_row(look, part.first, i),
                                            min_u64(look->rows, vertex_row(look, part.end, i)), first, end});
}

static void sum_product(const open_pass *self, const claim_pass *claim, tile part) {
    unsigned degree = claim->code.factor_count, rounds = self->later.pass.look.bits;
    ext grid[MAX_PRODUCT_POINTS];
    self->list->simd->sum_product(grid, &self->later, claim, part.first, part.end);
    grid_from_infinity(grid, degree, rounds);
    cpu_publish(claim->sum.sums, grid, grid_points(degree, rounds));
}

static void run_program(const open_pass *self, const claim_pass *claim, tile part, uint32_t first_piece,
                        uint32_t end_piece) {
    const table_pass *pass = &self->later.pass;
    program_task task = {&self->later,
                         claim,
                         first_piece,
                         end_piece,
                         max_u64(part.first, first_subcube_of(pass, claim)),
                         min_u64(part.end, end_subcube_of(pass, claim)),
                         part.samples,
                         pass->scratch};
    if (self->list->thread_scratch > 0)
        task.scratch += self->list->thread_scratch * self->thread;
    unsigned points =
        pass->kind == PASS_SAMPLES ? claim->sum.samples : grid_points(claim->code.degree, pass->look.bits);
    ext grid[1 << (MAX_SKIP_BITS + COSET_BITS)];
    memset(grid, 0, points * sizeof *grid);
    uint64_t failure = self->list->simd->run_program(grid, &task);
    if (has_sums(pass))
        cpu_publish(claim->sum.sums, grid, points);
    else if (pass->kind == PASS_CHECK)
        raise_word(claim->failure, failure);
}

/* A product counts as one piece. The claims begin at different parts, so that short ones spread out too. */
static void sum_claims(const open_pass *self, tile part, uint64_t claim_part) {
    const table_pass *pass = &self->later.pass;
    uint64_t parts = self->cut.claim_parts;
    for (size_t i = 0; i < pass->claim_count; i++) {
        const claim_pass *claim = &pass->claims[i];
        uint64_t pieces = is_product(&claim->code) ? 1 : claim->code.piece_count,
                 own = (claim_part + i) % parts;
        uint32_t first = (uint32_t)(own * pieces / parts), end = (uint32_t)((own + 1) * pieces / parts);
        if (first < end && is_product(&claim->code))
            sum_product(self, claim, part);
        else if (first < end)
            run_program(self, claim, part, first, end);
    }
}

/* All that has to be there before any tile is summed. A pass's last task is its eq. */
static void prepare_passes(open_pass *self, task_queue queue) {
    for (size_t index = 0; index < self->list->count; index++) {
        if (!is_listed(self->list, index))
            continue;
        const table_pass *pass = &self->list->passes[index];
        tiling cut = cut_pass(self->list, index);
        uint64_t parts = cut.column_parts, columns = tiling_columns(pass);
        for (uint64_t task; task_queue_take(&queue, cut.tiles * parts + 1, &task);) {
            if (task < cut.tiles * parts) {
                open_pass_at(self, index, cut);
                prepare_columns(self, tile_at(self, task / parts), (uint32_t)(task % parts * columns / parts),
                                (uint32_t)((task % parts + 1) * columns / parts));
                continue;
            }
            for (size_t i = 0; i < pass->claim_count; i++)
                if (needs_eq_factors(pass, i))
                    fill_eq_factors(pass->claims[i].sum.eq_factors, pass->claims[i].sum.eq_point,
                                    pass->rest_variables);
        }
    }
}

static void sum_passes(open_pass *self, task_queue queue) {
    for (size_t index = 0; index < self->list->count; index++) {
        if (!is_listed(self->list, index))
            continue;
        tiling cut = cut_pass(self->list, index);
        for (uint64_t task; task_queue_take(&queue, cut.tiles * cut.claim_parts, &task);) {
            open_pass_at(self, index, cut);
            tile part = tile_at(self, task / cut.claim_parts);
            if (cut.column_parts == 0)
                prepare_columns(self, part, 0, tiling_columns(&self->first.pass));
            sum_claims(self, part, task % cut.claim_parts);
        }
    }
}

static void take_part(const pass_list *list, uint64_t thread, uint64_t taken[2]) {
    open_pass self; /* large, and so not cleared */
    self.list = list;
    self.index = SIZE_MAX;
    self.thread = thread;
    prepare_passes(&self, (task_queue){.taken = &taken[0]});
    if (list->threads > 1) {
#pragma omp barrier
    }
    if (thread < list->workers)
        sum_passes(&self, (task_queue){.taken = &taken[1]});
}

static void run_list(pass_list list) {
    uint64_t work = 0, taken[2] = {0};
    for (size_t i = 0; i < list.count; i++)
        work += is_listed(&list, i) ? tiling_work(&list.passes[i]) : 0;
    list.threads = work < WORK_FOR_ALL_THREADS ? 1 : list.threads;
    list.workers = list.thread_scratch ? list.passes->scratch_bytes / list.thread_scratch : list.threads;
    list.task_work = list.threads == 1 ? UINT64_MAX / 2
                                       : max_u64(work / list.threads, WORK_FOR_ALL_THREADS) / TASKS_A_THREAD;
    if (list.threads == 1) {
        take_part(&list, 0, taken);
        return;
    }
#pragma omp parallel num_threads((int)list.threads)
    take_part(&list, (uint64_t)omp_get_thread_num(), taken);
}

static void run_passes(backend *self, const table_pass *passes, size_t count, const extension_job *extensions,
                       const extension_tables *tables) {
    pass_list all = {
        cpu_simd_kernels(self), passes, count, extensions, tables, .threads = (uint64_t)self->threads};
    run_list(all);
    for (size_t i = 0; i < count; i++) {
        uint64_t scratch = scratch_of(&passes[i]);
        if (scratch > 0)
            run_list((pass_list){all.simd, &passes[i], 1, extensions ? &extensions[i] : NULL, tables,
                                 all.threads, .thread_scratch = scratch});
    }
}

void PER_FIELD(cpu_run_passes)(backend *self, const table_pass *passes, size_t count) {
    run_passes(self, passes, count, NULL, NULL);
}

void PER_FIELD(cpu_run_turn)(backend *self, const extension_job *jobs, const table_pass *passes,
                             size_t count) {
    extension_tables tables;
    PER_FIELD(cpu_find_extension_tables)(&tables, jobs->split.bits);
    run_passes(self, passes, count, jobs, &tables);
}
