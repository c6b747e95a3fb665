/* Running the scheduled steps. All tables that are due share one result buffer, and so one collective. */
#include "engine/polynomial.h"
#include "session.h"

/* A table's results: its bad-word flag, padded to an element; then its grids, or its gathered columns. Each
 * cell of those is written by one rank and zero on the others, so the sum over ranks is the gather. */
enum { ELEMENT_WORDS = sizeof(element) / sizeof(uint64_t), FLAG_WORDS = ELEMENT_WORDS };

static size_t grid_words(const session_term *part, unsigned rounds) {
    return rounds ? (size_t)grid_points(part->code.degree, rounds) * ELEMENT_LIMBS : 0;
}

size_t step_result_words(const session_table *table, const step *next) {
    size_t words = FLAG_WORDS;
    if (next->fate == FOLD_GATHERED)
        words += share_folded(next->input, next->fold_bits).height * table->data.column_count * ELEMENT_WORDS;
    for (const session_claim *claim = table->claims; claim < table->claims + table->claim_count; claim++)
        for (size_t i = 0; i < claim->term_count; i++)
            words += grid_words(&claim->terms[i], next->rounds);
    return words;
}

static const step *due_step(const session_table *table, site_id id) {
    if (table->grid_rounds > 0 || table->steps_done == table->step_count)
        return NULL;
    const step *next = &table->steps[table->steps_done];
    return next->site == id ? next : NULL;
}

static void fold_weights(const cubesum_session *session, element *weights, const session_table *table,
                         unsigned fold_bits) {
    const element *pending = session->challenges + table->first_round + table->bound - fold_bits;
    bit_weights bits[MAX_FOLD_BITS];
    for (unsigned i = 0; i < fold_bits; i++)
        bits[bit_of_round(session->order, fold_bits, i)] = bit_weights_at(session->field, pending[i]);
    row_weights(session->field, weights, bits, fold_bits);
}

static void aim_claims(const cubesum_session *session, session_table *table, const step *next,
                       uint64_t *sums) {
    unsigned first_rest_bit = session->order == CUBESUM_LOW ? table->bound + next->rounds : 0;
    claim_pass *pass = table->sites[next->site].passes;
    for (const session_claim *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
        for (size_t i = 0; i < claim->term_count; i++, pass++) {
            pass->eq_point = claim->eq ? claim->eq + first_rest_bit : NULL;
            pass->sums = sums;
            sums += grid_words(&claim->terms[i], next->rounds);
        }
    }
}

static void start_step(const cubesum_session *session, session_table *table, const step *next,
                       uint64_t *results) {
    if (next->input.rows == 0 || (next->fate == FOLD_DROPPED && table->term_count == 0))
        return;
    const site *place = &session->sites[next->site];
    share folded = share_folded(next->input, next->fold_bits), rest = share_folded(folded, next->rounds);
    element weights[1 << MAX_FOLD_BITS];
    fold_weights(session, weights, table, next->fold_bits);
    aim_claims(session, table, next, results + FLAG_WORDS);
    table_pass pass = {
        .columns = table->stored,
        .fold = share_grouping(next->input, next->fold_bits),
        .weights = weights,
        .folds_on_tensor_cores = next->folds_on_tensor_cores,
        .look = share_grouping(folded, next->rounds),
        .rest = rest.map,
        .rest_variables = rest.variables,
        .claims = table->sites[next->site].passes,
        .claim_count = next->rounds ? table->term_count : 0,
        .saw_bad_word = results,
        .scratch = place->scratch,
    };
    if (next->fate == FOLD_KEPT) {
        pass.out = table->sites[next->site].buffers[next->buffer];
        pass.out_pitch = folded.rows;
    } else if (next->fate == FOLD_GATHERED) {
        pass.out = (element *)(results + FLAG_WORDS) + folded.map.first;
        pass.out_pitch = folded.height;
    }
    place->backend->ops->kernels[session->field->id]->run_pass(place->backend, &pass);
}

static void finish_step(const cubesum_session *session, session_table *table, const step *next,
                        const uint64_t *totals) {
    share folded = share_folded(next->input, next->fold_bits);
    uint32_t columns = table->data.column_count;
    totals += FLAG_WORDS;
    if (next->fate == FOLD_KEPT) {
        table->stored =
            (column_set){NULL, table->sites[next->site].buffers[next->buffer], folded.rows, columns};
    } else if (next->fate == FOLD_GATHERED) {
        element *tail = table->sites[SITE_HOST].buffers[next->buffer];
        memcpy(tail, totals, folded.height * columns * sizeof *tail);
        table->stored = (column_set){NULL, tail, folded.height, columns};
    }
    table->steps_done++;
    table->grid_rounds = next->rounds;
    for (size_t i = 0; next->rounds > 0 && i < table->claim_count; i++) {
        const session_claim *claim = &table->claims[i];
        for (session_term *part = claim->terms; part < claim->terms + claim->term_count; part++) {
            term_take_grid(session, part, next->rounds, totals);
            totals += grid_words(part, next->rounds);
        }
    }
}

static cubesum_status run_due_steps(cubesum_session *session, site_id id, cubesum_error *error) {
    site *place = &session->sites[id];
    session_table *end = session->tables + session->table_count;
    size_t words = 0;
    for (session_table *table = session->tables; table < end; table++)
        if (due_step(table, id))
            words += step_result_words(table, due_step(table, id));
    if (words == 0)
        return CUBESUM_OK;

    const backend_ops *runner = place->backend->ops;
    runner->open_span("cubesum pass");
    uint64_t *results = place->results;
    for (session_table *table = session->tables; table < end; table++) {
        const step *next = due_step(table, id);
        if (next) {
            start_step(session, table, next, results);
            results += step_result_words(table, next);
        }
    }
    uint64_t *totals = session->totals;
    cubesum_status status = id == SITE_MAIN
                                ? context_collect(session->context, totals, place->results, words, error)
                                : runner->take(place->backend, totals, place->results, words, error);
    runner->close_span();
    CUBESUM_TRY(status);

    for (session_table *table = session->tables; table < end; table++) {
        const step *next = due_step(table, id);
        if (!next)
            continue;
        if (totals[0])
            return bad_word_error((size_t)(table - session->tables), error);
        finish_step(session, table, next, totals);
        totals += step_result_words(table, next);
    }
    return CUBESUM_OK;
}

cubesum_status session_advance(cubesum_session *session, cubesum_error *error) {
    CUBESUM_TRY(run_due_steps(session, SITE_MAIN, error));
    return run_due_steps(session, SITE_HOST, error);
}
