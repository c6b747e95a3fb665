/* Sweeps over tuples, and the index of those that are listed. */
#include "kernels/common/tuples.h"

#include "gkr.h"
#include "kernels/cpu/runtime/state.h"

enum { TASK_ROWS = 256, MOST_LINE_BITS = 16, SUM_BITS = 40 };

/* A thread's additions wait in a direct-mapped cache, so that the threads seldom meet at a word. A line has
 * the high bits of its word's number, above a sum. Small jobs use few of the lines. */
typedef struct word_cache {
    uint64_t *words;
    unsigned line_bits;
    uint64_t lines[1 << MOST_LINE_BITS];
} word_cache;

static void flush_line(const word_cache *cache, uint64_t line) {
    uint64_t held = cache->lines[line];
    add_to_word(&cache->words[held >> SUM_BITS << cache->line_bits | line], held % power_of_two(SUM_BITS));
}

INLINE void add_cached(word_cache *cache, uint64_t word, uint32_t addend) {
    uint64_t line = word & (power_of_two(cache->line_bits) - 1), tag = word >> cache->line_bits;
    if ((cache->lines[line] + addend) >> SUM_BITS != tag || cache->lines[line] >> SUM_BITS != tag) {
        flush_line(cache, line);
        cache->lines[line] = tag << SUM_BITS;
    }
    cache->lines[line] += addend;
}

INLINE void add_limbs(word_cache *cache, const limb_store *sums, const tuple_addend *addend) {
    for (unsigned limb = 0; limb < sums->limbs; limb++)
        for (unsigned i = 0; addend->value.limbs[limb] != 0 && i < addend->count; i++)
            add_cached(cache, limb * sums->pitch + addend->places[i], addend->value.limbs[limb]);
}

/* All of a task's slots are asked for before the first is read. */
INLINE void run_task(const tuple_job *job, tuple_work work, word_cache *cache, uint64_t task, fp *largest) {
    const tuple_form *form = &job->of.forms[task % job->of.form_count];
    uint64_t first = task / job->of.form_count * TASK_ROWS, count = min_u64(TASK_ROWS, job->of.rows - first);
    tuple read[TASK_ROWS];
    for (uint64_t i = 0; i < count; i += TUPLES_AT_ONCE)
        tuples_read(read + i, &job->of, form, first + i, 1, largest);
    for (uint64_t i = 0; work == TUPLES_COUNT && i < count; i++)
        __builtin_prefetch(&job->index.slots[first_slot(&job->index, read[i].key)]);
    for (uint64_t i = 0; i < count; i++) {
        tuple_addend addend;
        tuple_visit(&addend, job, work, form, first + i, &read[i]);
        add_limbs(cache, &job->sums, &addend);
    }
}

/* A tag must fit above its sum. */
static unsigned line_bits_for(const tuple_job *job) {
    uint64_t words = job->sums.pitch * job->sums.limbs, tuples = job->of.rows * job->of.form_count;
    unsigned bits = 0;
    while (bits < MOST_LINE_BITS &&
           (power_of_two(bits) < min_u64(words, tuples) || words >> bits >> (63 - SUM_BITS)))
        bits++;
    return bits;
}

void PER_FIELD(cpu_sweep_tuples)(backend *self, const tuple_job *job) {
#pragma omp parallel num_threads(self->threads) if (job->of.rows * job->of.form_count >= WORK_FOR_ALL_THREADS)
    {
        word_cache cache;
        cache.words = job->sums.words;
        cache.line_bits = line_bits_for(job);
        memset(cache.lines, 0, sizeof *cache.lines << cache.line_bits);
        fp largest = 0;
#pragma omp for nowait
        for (uint64_t task = 0; task < divide_up(job->of.rows, TASK_ROWS) * job->of.form_count; task++) {
            if (job->work == TUPLES_COUNT)
                run_task(job, TUPLES_COUNT, &cache, task, &largest);
            else
                run_task(job, job->work, &cache, task, &largest);
        }
        for (uint64_t line = 0; line < power_of_two(cache.line_bits); line++)
            if (cache.lines[line] != 0)
                flush_line(&cache, line);
        report_words(job->of.saw_bad_word, largest);
    }
}

void PER_FIELD(cpu_index_tuples)(backend *self, const tuple_index *index) {
#pragma omp parallel num_threads(self->threads) if (index->entries >= WORK_FOR_ALL_THREADS)
    {
#pragma omp for
        for (uint64_t entry = 0; entry < index->entries; entry++)
            index_entry(index, (uint32_t)entry);
#pragma omp for
        for (uint64_t slot = 0; slot < index->slot_count; slot++)
            index_slot(index, slot);
    }
}

void PER_FIELD(cpu_write_counts)(backend *self, const counted_job *job) {
#pragma omp parallel for num_threads(self->threads) if (job->rows >= WORK_FOR_ALL_THREADS)
    for (uint64_t row = 0; row < job->rows; row++)
        write_count(job, row);
}
