#include "streamed.h"

#include "pass_rules.h"
#include "skip_passes.h"

/* Folds as many variables a sweep as the kernels can. It ends with `last`, for its sums or its place. */
static void sweep_chunk(const table_prover *table, shard rows, const table_pass *last) {
    const table_tools *tools = table->tools;
    unsigned bound = table->cube.bound, skip = tools->driver.skip;
    column_set columns = last->columns;
    for (unsigned done = 0, turn = 0, bits; turn == 0 || done < bound; turn++, done += bits) {
        unsigned most_bits =
            tools->has_tensor_cores ? pass_rules_tensor_bits(&table->plan->view, done == 0) : MAX_PASS_ROUNDS;
        bits = min_u32(bound - done, done < skip ? skip : most_bits);
        shard folded = shard_folded(rows, bits);
        table_pass pass = done + bits == bound ? *last
                                               : (table_pass){.look = shard_subcubes(folded, 0),
                                                              .saw_bad_word = last->saw_bad_word};
        pass.columns = columns;
        if (!pass.out && bits > 0) {
            pass.out = reading_chunk_buffer(&tools->reading, table->plan->chunk_folds_at[turn % 2]);
            pass.out_pitch = folded.rows;
        }
        element weights[1 << MAX_FOLD_BITS];
        table_set_fold(table, &pass, weights, rows, done, bits);
        reading_run(&tools->reading, &pass);
        columns = folded_columns(pass.out, pass.out_pitch, columns.count);
        rows = folded;
    }
}

/* `job` is NULL for a pass that has no sums. */
static void run_chunks(table_prover *table, const table_pass *whole, const round_job *job) {
    shard folded = shard_folded(table->plan->view.shard, table->cube.bound);
    unsigned bits = table->cube.bound + whole->look.bits;
    uint64_t count = 0;
    for (chunk piece = {0}; reader_next_chunk(table->reader, &piece, bits, whole->saw_bad_word);) {
        table_pass pass = *whole;
        chunk_narrow_pass(&piece, folded, &pass);
        pass.out = pass.out ? pass.out + piece.first_subcube : NULL;
        if (job && job->step->is_skip)
            skip_passes_run(&(skip_turns){table, pass, .sums = job->sums}, &(extension_job){0}, 1);
        else
            sweep_chunk(table, piece.rows, &pass);
        if (job && ++count % CHUNKS_BEFORE_REDUCING == 0)
            driver_reduce_sums(&table->tools->driver, job->sums, job->step->sum_words);
    }
    if (job)
        driver_reduce_sums(&table->tools->driver, job->sums, job->step->sum_words);
}

void streamed_fold(table_prover *table, const table_pass *pass) {
    table_pass fold = {.columns = pass->columns,
                       .out = pass->out,
                       .out_pitch = pass->out_pitch,
                       .saw_bad_word = pass->saw_bad_word};
    run_chunks(table, &fold, NULL);
}

/* A chunk's folded rows would lie apart in high order if it spanned the pass's rounds too. So a fold that is
 * stored is streamed alone, and summed afterwards. */
bool streamed_run_step(table_prover *table, const round_job *job, table_pass *pass) {
    if (!pass->out) {
        run_chunks(table, pass, job);
        return false;
    }
    streamed_fold(table, pass);
    *pass = pass_after_fold(pass);
    return reading_status(&table->tools->reading, NULL) == CUBESUM_OK && pass->claim_count > 0;
}
