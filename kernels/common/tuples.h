/* One thread's part in a sweep over tuples. */
#pragma once

#include "column.h"
#include "kernels/tuples.h"
#include "random.h"

/* Rows that share the decoding of their terms, and whose loads are under way together. */
enum { TUPLES_AT_ONCE = 4 };

typedef struct tuple {
    ext key, count;
} tuple;

INLINE column column_of_term(const tuple_rows *of, uint32_t term) {
    uint32_t index = of->terms[term].column;
    return index < of->column_count ? of->columns[index]
                                    : column_of_run(&of->computed, index - of->column_count);
}

/* Adds up some terms on the rows `step` apart from `first` on. Beyond the end they repeat the last row. */
INLINE void add_terms(ext_sum *sums, const tuple_rows *of, uint32_t term, uint32_t end, uint64_t first,
                      unsigned step, fp *largest) {
    for (; term < end; term++) {
        column source = column_of_term(of, term);
        ext weight = column_convert(&source, of->terms[term].weight, true); /* so it takes the stored words */
        if (source.is_ext) {
            ext_factor factor = ext_prepare(weight);
            UNROLL
            for (unsigned i = 0; i < TUPLES_AT_ONCE; i++) {
                ext value =
                    column_load_as(&source, min_u64(first + (uint64_t)i * step, of->rows - 1), true, false);
                watch_words(largest, value);
                ext_sum_add_terms(&sums[i], value, EXT_DEGREE, &factor);
            }
            continue;
        }
        UNROLL
        for (unsigned i = 0; i < TUPLES_AT_ONCE; i++) {
            fp word = ext_get(
                column_load_as(&source, min_u64(first + (uint64_t)i * step, of->rows - 1), false, false), 0);
            *largest = word > *largest ? word : *largest;
            ext_sum_add_scaled(&sums[i], weight, EXT_DEGREE, word);
        }
    }
}

/* The tuples of those rows. */
INLINE void tuples_read(tuple *read, const tuple_rows *of, const tuple_form *form, uint64_t first,
                        unsigned step, fp *largest) {
    ext_sum sums[TUPLES_AT_ONCE];
    UNROLL
    for (unsigned i = 0; i < TUPLES_AT_ONCE; i++)
        sums[i] = ext_sum_zero();
    add_terms(sums, of, form->first, form->first_count, first, step, largest);
    UNROLL
    for (unsigned i = 0; i < TUPLES_AT_ONCE; i++) {
        read[i].key = ext_add(form->key, ext_sum_reduce(&sums[i]));
        read[i].count = form->count;
        sums[i] = ext_sum_zero();
    }
    if (form->first_count == form->end)
        return;
    add_terms(sums, of, form->first_count, form->end, first, step, largest);
    UNROLL
    for (unsigned i = 0; i < TUPLES_AT_ONCE; i++)
        read[i].count = ext_add(form->count, ext_sum_reduce(&sums[i]));
}

INLINE uint64_t key_hash(ext key) {
    static_assert(ELEMENT_LIMBS == 4, "two pairs are the whole key");
    return mix_bits(key.pairs[0] * 0x9e3779b97f4a7c15u + key.pairs[1]);
}

INLINE uint32_t first_slot(const tuple_index *index, ext key) {
    return (uint32_t)((key_hash(key) >> 32) * index->slot_count >> 32);
}

INLINE uint32_t next_slot(const tuple_index *index, uint32_t slot) {
    return (uint64_t)slot + 1 < index->slot_count ? slot + 1 : 0;
}

/* Gives what the word held. */
INLINE uint32_t swap_if(uint32_t *word, uint32_t expected, uint32_t wanted) {
#ifdef __CUDA_ARCH__
    return atomicCAS(word, expected, wanted);
#else
    __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
}

/* An index is made in two sweeps: the entries take their slots, and then the slots their keys. */
INLINE void index_entry(const tuple_index *index, uint32_t entry) {
    ext key = index->keys[entry];
    for (uint32_t slot = first_slot(index, key), expected = 0;;) {
        uint32_t held = swap_if(&index->slots[slot].limbs[ENTRY_LIMB], expected, entry + 1);
        bool is_same = held != 0 && element_equal(index->keys[held - 1], key);
        if (held == expected || (is_same && held <= entry))
            return;
        expected = is_same ? held : 0;
        slot = is_same ? slot : next_slot(index, slot);
    }
}

INLINE void index_slot(const tuple_index *index, uint64_t slot) {
    uint32_t held = index->slots[slot].limbs[ENTRY_LIMB];
    if (held == 0)
        return;
    ext marked = index->keys[held - 1];
    marked.limbs[ENTRY_LIMB] = held;
    index->slots[slot] = marked;
}

/* 1 plus the key's entry, or 0. */
INLINE uint32_t find_entry(const tuple_index *index, ext key) {
    for (uint32_t slot = first_slot(index, key);; slot = next_slot(index, slot)) {
        ext held = index->slots[slot];
        if (held.limbs[ENTRY_LIMB] == 0 || (held.pairs[0] == key.pairs[0] && held.limbs[2] == key.limbs[2]))
            return held.limbs[ENTRY_LIMB];
    }
}

/* A value, and the sums that it is to be added to. */
typedef struct tuple_addend {
    ext value;
    uint32_t places[SKETCH_ARRAYS];
    unsigned count;
} tuple_addend;

/* It has no places if the key is off the sketch's path. */
INLINE tuple_addend sketch_addend(const tuple_sketch *sketch, tuple read) {
    uint64_t hash = key_hash(read.key), path = hash >> (64 - (sketch->depth + 1) * BUCKET_BITS);
    uint64_t other = mix_bits(hash + sketch->depth);
    tuple_addend addend = {ext_scale(read.count, (fp)(1 + mix_bits(other) % (FP_MODULUS - 1))),
                           {(uint32_t)(path % BUCKETS)},
                           path / BUCKETS == sketch->path ? (unsigned)SKETCH_ARRAYS : 0};
    UNROLL
    for (unsigned i = 1; i < SKETCH_ARRAYS; i++, other >>= BUCKET_BITS)
        addend.places[i] = i * BUCKETS + (uint32_t)(other % BUCKETS);
    return addend;
}

INLINE bool is_suspect(const tuple_sketch *sketch, tuple read) {
    tuple_addend addend = sketch_addend(sketch, read);
    bool may_fail = addend.count > 0;
    UNROLL
    for (unsigned i = 0; i < SKETCH_ARRAYS; i++)
        may_fail &= sketch->is_dirty[addend.places[i]];
    for (unsigned i = 0; may_fail && i < sketch->known_count; i++)
        may_fail = !element_equal(sketch->known[i], read.key);
    return may_fail;
}

INLINE uint64_t row_in_table(const tuple_rows *of, uint64_t row) {
    return row_map_at(of->map, row_map_at(of->window, row));
}

/* Does the job's work on a tuple, but for its additions. Callers pass a constant for `work` where they can.
 */
INLINE void tuple_visit(tuple_addend *addend, const tuple_job *job, tuple_work work, const tuple_form *form,
                        uint64_t row, const tuple *read) {
    addend->places[0] = addend->count = 0;
    UNROLL
    for (int k = 0; k < EXT_DEGREE; k++)
        ext_set(&addend->value, k, fp_to_canonical(ext_get(read->count, k)));
    if (work == TUPLES_LIST)
        job->index.keys[form->first_entry + row_in_table(&job->of, row) * job->of.form_count] = read->key;
    if (work == TUPLES_LIST || element_equal(read->count, element_zero()))
        return;
    bool is_found = false;
    if (work == TUPLES_COUNT) {
        uint32_t found = find_entry(&job->index, read->key);
        addend->places[0] = found - 1;
        addend->count = found != 0;
    } else if (work == TUPLES_SKETCH) {
        *addend = sketch_addend(job->sketch, *read);
    } else if (work == TUPLES_SUSPECT) {
        is_found = is_suspect(job->sketch, *read);
    } else if (element_equal(read->key, job->tallied.key)) {
        addend->count = 1;
        is_found = (ext_get(addend->value, 0) > FP_MODULUS / 2) == job->tallied.is_negative;
    }
    if (is_found)
        raise_word(job->first_found, failure_key(row_in_table(&job->of, row), form->lookup));
}

INLINE void write_count(const counted_job *job, uint64_t row) {
    const uint64_t *first = job->sums.words + job->first_entry + row_map_at(job->map, row) * job->entry_step;
    uint64_t limbs[ELEMENT_LIMBS];
    UNROLL
    for (unsigned i = 0; i < ELEMENT_LIMBS; i++)
        limbs[i] = i < job->sums.limbs ? first[i * job->sums.pitch] : 0;
    ext count = ext_from_limb_sums(limbs);
    column_store(&job->out, row, job->out.is_canonical ? count : ext_from_canonical(count));
}
