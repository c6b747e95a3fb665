#include "store.cuh"

#include <stdlib.h>

/* Well above a statement's 4096 tables, and 256 MiB of instructions. */
enum { MOST_PROGRAMS = 1 << 14, MOST_INSTRUCTIONS = 1 << 24 };

static void link_reads(instruction *steps, stored_piece *pieces, const bytecode *code) {
    memcpy(steps, code->instructions, code->length * sizeof *steps);
    for (const code_piece *part = code->pieces; part < code->pieces + code->piece_count; part++) {
        uint32_t read = NO_READ;
        for (instruction *step = steps + part->end; step-- > steps + part->first;) {
            if (reads_column(step->op)) {
                step->b = read;
                read = column_read(*step);
            }
        }
        *pieces++ = {part->first, part->end, part->level, read};
    }
}

static stored_program *add_program(backend *self, stored_program **bucket, const bytecode *code) {
    program_store *store = &cuda_of(self)->programs;
    size_t bytes = code->length * sizeof(instruction) + code->piece_count * sizeof(stored_piece);
    stored_program *added = (stored_program *)calloc(1, sizeof *added);
    instruction *linked = (instruction *)malloc(bytes);
    if (!added || !linked)
        cuda_check(self, cudaErrorMemoryAllocation, "to get host memory");
    else
        added->instructions = (instruction *)cuda_allocate_own(self, bytes);
    if (!added || !added->instructions) {
        free(added);
        free(linked);
        return NULL;
    }
    link_reads(linked, (stored_piece *)(linked + code->length), code);
    cuda_upload(self, added->instructions, 0, linked, 0, bytes, 1);
    free(linked);
    memcpy(added->id, code->id, sizeof added->id);
    added->next = *bucket;
    store->count++;
    store->instruction_count += code->length;
    return *bucket = added;
}

stored_program *cuda_find_program(backend *self, const bytecode *code) {
    stored_program **bucket = &cuda_of(self)->programs.buckets[code->id[0] % PROGRAM_BUCKETS];
    for (stored_program *known = *bucket; known; known = known->next)
        if (memcmp(known->id, code->id, sizeof known->id) == 0)
            return known;
    return add_program(self, bucket, code);
}

void cuda_forget_programs(backend *self) {
    program_store *store = &cuda_of(self)->programs;
    workshop_destroy(store->compiler);
    if (store->count > 0)
        cuda_finish(self, NULL);
    for (stored_program *&bucket : store->buckets) {
        while (stored_program *known = bucket) {
            bucket = known->next;
            for (machine_code &version : known->versions)
                machine_code_unload(&version);
            self->ops->release(self, known->instructions);
            free(known);
        }
    }
    *store = {};
}

void cuda_trim_programs(backend *self) {
    const program_store *store = &cuda_of(self)->programs;
    if (store->count > MOST_PROGRAMS || store->instruction_count > MOST_INSTRUCTIONS)
        cuda_forget_programs(self);
}
