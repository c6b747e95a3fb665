#include "layer_stream.h"

static void run(const layer_stream *self, const step *due, const layer_job *job, uint64_t *sums) {
    layer_jobs_run(self->driver, self->channel, ON_DEVICE, due->bound,
                   (layer_pass){.jobs = job, .job_count = 1, .sums = sums});
}

static layer_job job_in_chunk(const layer_stream *self, node_chunk *made, parent_rows from, const step *due,
                              unsigned rounds) {
    return layer_job_make(from, due->fold_bits, rounds, due->fold_bits ? node_chunk_next_buffer(made) : NULL,
                          leaves_flag(self->leaves, self->tree->number));
}

/* Gives the step's job on the next chunk, with so many of its rounds. */
static bool next_job(const layer_stream *self, node_chunk *made, layer_job *job, const step *due,
                     unsigned rounds) {
    if (!leaves_next_chunk(self->leaves, made, self->tree->number, self->channel->layer + 1,
                           1 + due->bound + rounds))
        return false;
    parent_rows from = parents_of_layer(made->nodes, made->rows);
    for (const step *earlier = self->tree->steps + 1; earlier < due; earlier++) {
        *job = job_in_chunk(self, made, from, earlier, 0);
        run(self, earlier, job, NULL);
        from = parents_of_fold(job->to.first, shard_folded(from.rows, earlier->fold_bits), from.nodes.count);
    }
    *job = job_in_chunk(self, made, from, due, rounds);
    return true;
}

void layer_stream_sum(const layer_stream *self, const step *due, const element *weights, uint64_t *sums) {
    layer_job job;
    uint64_t count = 0;
    for (node_chunk made = {0}; next_job(self, &made, &job, due, due->rounds);) {
        job.rest = chunk_subcube_map(&made.piece, step_rest(due).map);
        job.first_column = self->leaves->trees->plan->trees[self->tree->number].first_column;
        job.numerator_weight = weights[0];
        job.half_denominator_weight = weights[1];
        run(self, due, &job, sums);
        if (++count % CHUNKS_BEFORE_REDUCING == 0)
            driver_reduce_sums(self->driver, sums, due->sum_words);
    }
    driver_reduce_sums(self->driver, sums, due->sum_words);
}

parent_rows layer_stream_fold(const layer_stream *self, const step *due, element *out) {
    shard folded = step_folded(due);
    layer_job job;
    for (node_chunk made = {0}; next_job(self, &made, &job, due, 0);) {
        job.to = (fraction_store){out, 2 * folded.rows};
        job.place.first = made.piece.first_subcube;
        run(self, due, &job, NULL);
    }
    return parents_of_fold(out, folded, layer_columns(self->tree));
}
