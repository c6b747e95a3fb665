#include "opener.h"

#include "engine/math/polynomial.h"
#include "engine/sumcheck/grid.h"

cubesum_status opener_collect(opener *self, size_t bytes, bool is_shared, cubesum_error *error) {
    backend *main = self->context->main;
    result_buffer results = self->results;
    if (!is_shared) /* the flag stays up for the next that is */
        return main->ops->take(main, opener_totals(self), opener_results(self),
                               opener_words(bytes) - FLAG_WORDS, error);
    CUBESUM_TRY(context_collect(self->context, results.totals, results.words, opener_words(bytes), error));
    return results.totals[0] ? lane_reader_error(&self->lanes, 0, error) : CUBESUM_OK;
}

void opener_give_values(const opener *self, uint64_t first, const element *values, uint64_t count) {
    const field_ops *field = self->layout->field;
    row_copy job = {{NULL, source_dense_run(field, opener_results(self), true, 0), {first, 1, 1}},
                    {NULL, source_dense_run(field, values, true, 0), {0, 1, 1}},
                    count,
                    .count = 1};
    if (count > 0)
        self->kernels->copy_rows(self->context->main, &job, 1);
}

void opener_queue_product(const opener *self, product_pair from, product_step wanted) {
    if (from.rows == 0)
        return;
    shard rows = shard_of_rank(wanted.order, from.rows, variables_of(from.rows), 0, 1);
    element weights[1 << MAX_FOLD_BITS];
    weights_of_fold(self->layout->field, weights, wanted.order, wanted.challenges, wanted.fold_bits);
    claim_pass product = {{.degree = 2, .factor_count = 2, .factors = {0, 1}},
                          .sum.sums = opener_results(self)};
    table_pass pass = {.kind = PASS_ROUNDS,
                       .columns = folded_columns(from.values, from.rows, 2),
                       .fold = shard_subcubes(rows, wanted.fold_bits),
                       .weights = weights,
                       .out = wanted.out,
                       .out_pitch = wanted.out_pitch,
                       .look = shard_subcubes(shard_folded(rows, wanted.fold_bits), wanted.rounds),
                       .rest = rows.map,
                       .claims = &product,
                       .claim_count = wanted.rounds > 0,
                       .saw_bad_word = self->results.words};
    self->kernels->run_passes(self->context->main, &pass, 1);
}

cubesum_status opener_play_product(opener *self, element *challenges, cubesum_order order, unsigned rounds,
                                   uint64_t bad_challenges, cubesum_error *error) {
    enum { POINTS = 3 };

    const field_ops *field = self->layout->field;
    const element inverses[POINTS] = {element_zero(), field->one,
                                      field->from_integer(field->info.modulus / 2 + 1)};
    element points[MAX_PRODUCT_POINTS], values[POINTS], coefficients[POINTS];
    grid sums = {points, .degree = POINTS - 1};
    grid_take(&sums, field, order, rounds, opener_totals(self));
    for (unsigned round = 0; round < rounds; round++) {
        for (unsigned point = 0; point < POINTS; point++)
            values[point] = grid_point(&sums, field, point, NULL);
        polynomial_interpolate(field, coefficients, values, POINTS, inverses);
        CUBESUM_TRY(opening_round(&self->channel, &challenges[round],
                                  (element[]){coefficients[0], coefficients[2]}, bad_challenges >> round,
                                  error));
        polynomial_weights(field, values, POINTS, challenges[round], inverses);
        grid_bind(&sums, field, values);
    }
    return CUBESUM_OK;
}
