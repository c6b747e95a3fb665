/* Sweeps over tuples, and the index of those that are listed. */
#include "kernels/common/tuples.h"

#include "gkr.h"
#include "kernels/cpu/runtime/state.h"

/* A thread's additions wait in a direct-mapped cache, so that a popular sum costs few atomics. */
enum { CACHED_WORDS = 2 * SKETCH_BUCKETS, TASK_ROWS = 1024 };

typedef struct word_cache {
    uint64_t *words[CACHED_WORDS];
    uint64_t sums[CACHED_WORDS];
} word_cache;

static void add_cached(word_cache *cache, uint64_t *word, uint64_t addend) {
    size_t line = (uintptr_t)word / sizeof *word % CACHED_WORDS;
    if (cache->words[line] != word) {
        add_to_word(cache->words[line], cache->sums[line]);
        cache->words[line] = word;
        cache->sums[line] = 0;
    }
    cache->sums[line] += addend;
}

static void add_limbs(word_cache *cache, const limb_store *sums, const tuple_addend *addend) {
    for (unsigned limb = 0; limb < sums->limbs; limb++)
        for (unsigned i = 0; addend->value.limbs[limb] != 0 && i < addend->count; i++)
            add_cached(cache, &sums->words[limb * sums->pitch + addend->places[i]],
                       addend->value.limbs[limb]);
}

static void run_task(const tuple_job *job, word_cache *cache, uint64_t task, fp *largest) {
    const tuple_form *form = &job->of.forms[task % job->of.form_count];
    uint64_t first = task / job->of.form_count * TASK_ROWS, end = min_u64(first + TASK_ROWS, job->of.rows);
    for (uint64_t row = first; row < end; row += TUPLES_AT_ONCE) {
        tuple read[TUPLES_AT_ONCE];
        tuples_read(read, &job->of, form, row, 1, largest);
        for (unsigned i = 0; i < TUPLES_AT_ONCE && row + i < end; i++) {
            tuple_addend addend = tuple_visit(job, job->work, form, row + i, read[i]);
            add_limbs(cache, &job->sums, &addend);
        }
    }
}

void PER_FIELD(cpu_sweep_tuples)(backend *self, const tuple_job *job) {
#pragma omp parallel num_threads(self->threads) if (job->of.rows * job->of.form_count >= WORK_FOR_ALL_THREADS)
    {
        word_cache cache = {0};
        fp largest = 0;
#pragma omp for nowait
        for (uint64_t task = 0; task < divide_up(job->of.rows, TASK_ROWS) * job->of.form_count; task++)
            run_task(job, &cache, task, &largest);
        for (size_t line = 0; line < CACHED_WORDS; line++)
            add_to_word(cache.words[line], cache.sums[line]);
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
