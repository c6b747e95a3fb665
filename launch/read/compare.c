#include "compare.h"

#include "comm/comm.h"

#include <xxhash.h>

/* A block stays in a core's second cache. */
enum { BLOCK_BYTES = 128 << 10 };

static const char other_bytes[] = "is not the same as on rank 0";
static const char other_description[] = "has another size, layout, form or seed than on rank 0";

/* A group is the ranks that see the very same files, and is known by its lowest rank. */
typedef struct comparison {
    const statement_file *input;
    cubesum_comm *comm;
    uint64_t *own, *summed; /* a word a source */
    uint64_t *by_rank;
    size_t sources, rank, ranks;
    size_t group, group_size, in_group;
} comparison;

/* Names the file; or without one, the source's place in the statement. The agreement then adds the rank. */
static cubesum_status refuse_source(const statement_file *input, size_t index, const char *cause,
                                    cubesum_error *error) {
    if (input->readers[index].file.path)
        return BAD_AT(AT_FILE(input->readers[index].file.path), error, "%s", cause);
    size_t table = 0;
    while (index >= input->tables[table].source_count)
        index -= input->tables[table++].source_count;
    const place *entry = AT_INDEX(AT_KEY(AT_FILE(input->path), "tables"), table);
    return BAD_AT(AT_INDEX(AT_KEY(entry, "data"), index), error, "%s", cause);
}

/* All that decides a source's values, but for the bytes of its file. */
static uint64_t description_of(const data_source *source) {
    const cubesum_source *columns = &source->columns;
    const matrix *layout = &source->matrix;
    const uint64_t marks[] = {columns->origin,  columns->type,      columns->form,     columns->columns,
                              columns->seed,    source->height,     source->file.size, layout->offset,
                              layout->row_step, layout->column_step};
    return XXH3_64bits(marks, sizeof marks);
}

static uint64_t identity_of(const data_source *source) { return input_identity(&source->file); }

/* Leaves this rank's marks in `own`. In `summed`, those that differ from rank 0's are 1, and the others 0. */
static cubesum_status compare_marks(comparison *self, uint64_t (*mark_of)(const data_source *),
                                    cubesum_error *error) {
    for (size_t i = 0; i < self->sources; i++) {
        self->own[i] = mark_of(&self->input->readers[i]);
        self->summed[i] = self->rank == 0 ? self->own[i] : 0;
    }
    CUBESUM_TRY(comm_sum(self->comm, self->summed, self->sources, error));
    for (size_t i = 0; i < self->sources; i++)
        self->summed[i] = self->summed[i] != self->own[i];
    return CUBESUM_OK;
}

/* Collective. A rank that `may_refuse` refuses its first source whose word in `summed` is not zero. */
static cubesum_status refuse_first(comparison *self, bool may_refuse, const char *cause,
                                   cubesum_error *error) {
    cubesum_status status = CUBESUM_OK;
    for (size_t i = 0; may_refuse && status == CUBESUM_OK && i < self->sources; i++)
        if (self->summed[i] != 0)
            status = refuse_source(self->input, i, cause, error);
    return comm_agree(self->comm, status, 0, error);
}

/* Each rank adds a word at some place in `by_rank`. */
static cubesum_status sum_by_rank(comparison *self, size_t position, uint64_t word, cubesum_error *error) {
    memset(self->by_rank, 0, self->ranks * sizeof *self->by_rank);
    self->by_rank[position] = word;
    return comm_sum(self->comm, self->by_rank, self->ranks, error);
}

/* From the identities in `own`. */
static cubesum_status find_group(comparison *self, cubesum_error *error) {
    uint64_t seen = XXH3_64bits(self->own, self->sources * sizeof *self->own);
    CUBESUM_TRY(sum_by_rank(self, self->rank, seen, error));
    self->group = self->rank;
    self->group_size = 1;
    for (size_t rank = 0; rank < self->ranks; rank++) {
        if (rank != self->rank && self->by_rank[rank] == seen) {
            self->group = smaller(self->group, rank);
            self->group_size++;
            self->in_group += rank < self->rank;
        }
    }
    return CUBESUM_OK;
}

/* A file's checksum is the sum of its blocks' hashes, each seeded with its position. So the parts of a
 * group's ranks add up to it, however many they are. */
static cubesum_status hash_own_part(const comparison *self, uint64_t *checksum, const input_file *file,
                                    int threads, cubesum_error *error) {
    size_t blocks = (file->size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    size_t first = blocks * self->in_group / self->group_size,
           end = blocks * (self->in_group + 1) / self->group_size;
    uint64_t sum = 0;
    cubesum_status status = CUBESUM_OK;
#pragma omp parallel num_threads(threads) reduction(+ : sum) if (end - first > 1)
    {
        cubesum_error cause = {0};
#pragma omp for schedule(static)
        for (size_t block = first; block < end; block++) {
            char bytes[BLOCK_BYTES];
            size_t offset = block * BLOCK_BYTES, count = smaller(BLOCK_BYTES, file->size - offset);
            if (cause.status == CUBESUM_OK && input_read(file, bytes, offset, count, &cause) == CUBESUM_OK)
                sum += XXH3_64bits_withSeed(bytes, count, block);
        }
#pragma omp critical(checksum_failure)
        if (cause.status != CUBESUM_OK)
            status = CUBESUM_FAIL(error, cause.status, "%s", cause.message);
    }
    *checksum = sum;
    return status;
}

/* From the differences of identity in `summed`, to this rank's part of the checksum of each file that has
 * several copies, in `own`. */
static cubesum_status hash_copies(comparison *self, int threads, cubesum_error *error) {
    CUBESUM_TRY(comm_sum(self->comm, self->summed, self->sources, error));
    memset(self->own, 0, self->sources * sizeof *self->own);
    cubesum_status status = CUBESUM_OK;
    for (size_t i = 0; status == CUBESUM_OK && i < self->sources; i++)
        if (self->summed[i] > 0)
            status = hash_own_part(self, &self->own[i], &self->input->readers[i].file, threads, error);
    return comm_agree(self->comm, status, 0, error);
}

/* A group's files add up to one word, so the traffic grows with ranks plus files and not with their product.
 * The weights are odd, so that no change is lost, and differ, so that swapped files show. */
static cubesum_status compare_checksums(comparison *self, cubesum_error *error) {
    uint64_t total = 0;
    for (uint64_t i = 0; i < self->sources; i++)
        total += self->own[i] * (XXH3_64bits(&i, sizeof i) | 1);
    CUBESUM_TRY(sum_by_rank(self, self->group, total, error));
    CUBESUM_TRY(sum_by_rank(self, self->rank, self->by_rank[self->group] != self->by_rank[0], error));
    size_t differing = 0;
    while (differing < self->ranks && !self->by_rank[differing])
        differing++;
    if (differing == self->ranks)
        return CUBESUM_OK;
    /* Taking that group's checksums from rank 0's leaves zero but for the files that differ. */
    for (size_t i = 0; i < self->sources; i++)
        self->summed[i] = self->group == 0 ? self->own[i] : self->group == differing ? -self->own[i] : 0;
    CUBESUM_TRY(comm_sum(self->comm, self->summed, self->sources, error));
    return refuse_first(self, self->group == differing, other_bytes, error);
}

static cubesum_status compare_all(comparison *self, int threads, cubesum_error *error) {
    CUBESUM_TRY(comm_agree(self->comm, CUBESUM_OK, self->sources << 8 | 'F', error));
    CUBESUM_TRY(compare_marks(self, description_of, error));
    CUBESUM_TRY(refuse_first(self, true, other_description, error));
    CUBESUM_TRY(compare_marks(self, identity_of, error));
    CUBESUM_TRY(find_group(self, error));
    if (self->group_size == self->ranks)
        return CUBESUM_OK;
    CUBESUM_TRY(hash_copies(self, threads, error));
    return compare_checksums(self, error);
}

cubesum_status compare_sources(cubesum_comm *comm, const statement_file *input, int threads,
                               cubesum_error *error) {
    if (!comm || comm->ranks == 1)
        return CUBESUM_OK;
    size_t sources = input->reader_count, ranks = (size_t)comm->ranks;
    uint64_t *words = MEMORY_ARRAY(uint64_t, 2 * sources + ranks);
    comparison self = {
        input,         comm, words, words + sources, words + 2 * sources, sources, .rank = (size_t)comm->rank,
        .ranks = ranks};
    cubesum_status status = compare_all(&self, threads, error);
    free(words);
    return status;
}

cubesum_status compare_bytes(cubesum_comm *comm, const char *name, const void *bytes, size_t count,
                             cubesum_error *error) {
    if (!comm)
        return CUBESUM_OK;
    CUBESUM_TRY(comm_agree(comm, CUBESUM_OK, 'C', error));
    uint64_t own = XXH3_64bits(bytes, count), first = comm->rank == 0 ? own : 0;
    CUBESUM_TRY(comm_sum(comm, &first, 1, error));
    return comm_agree(comm, own == first ? CUBESUM_OK : BAD_AT(AT_FILE(name), error, "%s", other_bytes), 0,
                      error);
}

cubesum_status compare_after_work(cubesum_comm *comm, const statement_file *input, cubesum_status status,
                                  cubesum_error *error) {
    if (status == CUBESUM_INVALID || (status != CUBESUM_OK && !error->shared))
        return status;
    cubesum_error change = {0};
    cubesum_status checked = CUBESUM_OK;
    for (size_t i = 0; checked == CUBESUM_OK && i < input->reader_count; i++)
        checked = input_check_unchanged(&input->readers[i].file, &change);
    checked = cubesum_comm_agree(comm, checked, &change);
    if (checked == CUBESUM_OK || (status != CUBESUM_OK && checked != CUBESUM_INVALID))
        return status;
    *error = change;
    return checked;
}
