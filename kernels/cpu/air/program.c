/* Threads take tiles of subcubes, and split the pieces where those are few. */
#include "program.h"
#include "kernels/ntt.h"
#include "task.h"

#include <omp.h>

typedef struct split_program {
    const simd_kernels *simd;
    program_task whole;
    uint64_t tiles, parts; /* of the subcubes, and of the pieces */
} split_program;

static uint64_t run_task(const split_program *job, ext *grid, uint64_t index, int thread) {
    program_task task = job->whole;
    uint64_t part = index % job->parts, pieces = job->whole.end_piece;
    task.first_piece = (uint32_t)(part * pieces / job->parts);
    task.end_piece = (uint32_t)((part + 1) * pieces / job->parts);
    task.first += index / job->parts * MAX_PROGRAM_SUBCUBES;
    task.end = min_u64(task.first + MAX_PROGRAM_SUBCUBES, job->whole.end);
    task.scratch += cpu_thread_scratch(&task.claim->code) * (uint64_t)thread;
    return job->simd->run_program(grid, &task);
}

/* Takes tasks until there are none, and then adds one limb to each sum. */
static void work(const split_program *job, uint64_t *next_task, int thread) {
    const claim_pass *claim = job->whole.claim;
    const table_pass *pass = &job->whole.sweep->pass;
    unsigned points =
        pass->kind == PASS_SAMPLES ? claim->sum.samples : grid_points(claim->code.degree, pass->look.bits);
    ext grid[1 << (MAX_SKIP_BITS + COSET_BITS)];
    memset(grid, 0, points * sizeof *grid);
    uint64_t failure = 0;
    for (uint64_t index;
         (index = __atomic_fetch_add(next_task, 1, __ATOMIC_RELAXED)) < job->tiles * job->parts;)
        failure = max_u64(failure, run_task(job, grid, index, thread));
    if (has_sums(pass))
        cpu_publish(claim->sum.sums, grid, points);
    else if (pass->kind == PASS_CHECK)
        raise_word(claim->failure, failure);
}

void PER_FIELD(cpu_run_program)(backend *self, const simd_kernels *simd, const sweep *s,
                                const claim_pass *claim) {
    const bytecode *code = &claim->code;
    uint64_t first = first_subcube_of(&s->pass, claim), end = end_subcube_of(&s->pass, claim),
             subcubes = end - first;
    uint64_t next_task = 0, thread_scratch = cpu_thread_scratch(code);
    split_program job = {simd,
                         {s, claim, 0, code->piece_count, first, end, s->pass.scratch},
                         divide_up(subcubes, MAX_PROGRAM_SUBCUBES),
                         1};
    uint64_t workers = min_u64((uint64_t)self->threads,
                               thread_scratch ? s->pass.scratch_bytes / thread_scratch : UINT64_MAX);
    /* A strip costs the same however few of its lanes are used. */
    uint64_t work_done = max_u64(subcubes, 16) * code->length * summed_points(&s->pass, claim);
    job.parts = min_u64(code->piece_count, divide_up(TASKS_A_THREAD * workers, job.tiles));
    if (workers == 1 || job.tiles * job.parts == 1 || work_done < WORK_FOR_ALL_THREADS) {
        work(&job, &next_task, 0);
        return;
    }
#pragma omp parallel num_threads(self->threads)
    if ((uint64_t)omp_get_thread_num() < workers)
        work(&job, &next_task, omp_get_thread_num());
}
