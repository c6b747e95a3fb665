/* Finding the first row that fails a zerocheck: every rank searches its own rows, in one pass of no rounds.
 */
#include "engine/arguments.h"
#include "engine/expression/explain.h"
#include "session.h"

#include <inttypes.h>

/* The larger of two, word by word, comes first. Zeroed, there is none. */
typedef struct failure {
    uint64_t inverted_claim, key;
} failure;

static size_t search_words(const session_table *table) { return 1 + table->claim_count; }

static bool aim_search(const cubesum_session *session, table_pass *pass, session_table *table,
                       uint64_t *results) {
    step all_rows = {.site = SITE_MAIN, .input = table->data.share};
    table->stored = table->unfolded;
    table->selectors = selectors_start(session->field);
    table->bound = 0;
    *pass = table_pass_of(session, table, &all_rows);
    pass->saw_bad_word = results;
    for (size_t i = 0; i < table->claim_count; i++) {
        const session_claim *claim = &table->claims[i];
        if (claim->is_zero)
            table->passes[pass->claim_count++] = (claim_pass){.code = claim->program->code,
                                                              .constants = claim->sites[SITE_MAIN].constants,
                                                              .sums = results + 1 + i};
    }
    return pass->claim_count > 0 && table->data.share.rows > 0;
}

/* This rank's first failure, and one more than the first table with a word that is not below p. */
static cubesum_status search(cubesum_session *session, failure *first, uint64_t *bad_table,
                             cubesum_error *error) {
    site *main = &session->sites[SITE_MAIN];
    size_t words = 0, count = 0;
    for (session_table *table = session->tables; table < session->tables + session->table_count; table++) {
        count += aim_search(session, &session->passes[count], table, main->results + words);
        words += search_words(table);
    }
    main->backend->ops->kernels[session->field->id]->run_passes(main->backend, session->passes, count);
    CUBESUM_TRY(main->backend->ops->take(main->backend, session->totals, main->results, words, error));
    const uint64_t *word = session->totals;
    for (size_t i = 0, claim = 0; i < session->table_count; word += search_words(&session->tables[i++])) {
        if (word[0] && !*bad_table)
            *bad_table = i + 1;
        for (size_t k = 0; k < session->tables[i].claim_count; k++, claim++)
            if (word[1 + k] && !first->key)
                *first = (failure){~claim, word[1 + k]};
    }
    return CUBESUM_OK;
}

static cubesum_status agree_on_first(cubesum_session *session, failure *first, cubesum_error *error) {
    struct finding {
        failure first;
        uint64_t bad_table;
    } *findings = ARENA_ARRAY(&session->memory, struct finding, (size_t)session->context->comm->ranks);

    cubesum_comm *comm = session->context->comm;
    cubesum_status status =
        findings ? search(session, &findings[comm->rank].first, &findings[comm->rank].bad_table, error)
                 : OUT_OF_MEMORY(error);
    CUBESUM_TRY(comm_agree(comm, status, 0, error));
    size_t words = (size_t)comm->ranks * sizeof *findings / sizeof(uint64_t);
    CUBESUM_TRY(comm_break_on(comm, comm->sum(comm, (uint64_t *)findings, words, error)));
    for (const struct finding *each = findings; each < findings + comm->ranks; each++) {
        if (each->bad_table)
            return bad_word_error(each->bad_table - 1, error);
        if (each->first.inverted_claim > first->inverted_claim ||
            (each->first.inverted_claim == first->inverted_claim && each->first.key > first->key))
            *first = each->first;
    }
    return CUBESUM_OK;
}

/* Leaves the row's values in the session's totals. */
static cubesum_status gather_row(cubesum_session *session, const session_table *table, uint64_t row,
                                 cubesum_error *error) {
    site *main = &session->sites[SITE_MAIN];
    uint64_t own_row = share_rows_below(table->data.share, row);
    row_copy job = {{.matrix = (element *)main->results},
                    {.columns = table->unfolded.list, .first = own_row},
                    1,
                    table->width};
    if (share_rows_below(table->data.share, row + 1) > own_row)
        main->backend->ops->kernels[session->field->id]->copy_rows(main->backend, &job, 1);
    CUBESUM_TRY(context_collect(session->context, session->totals, main->results,
                                max_u64((size_t)table->width * ELEMENT_WORDS, 1), error));
    element *values = (element *)session->totals;
    for (uint32_t i = 0; i < table->width; i++)
        if (table->columns[i].is_canonical)
            values[i] = session->field->from_canonical(values[i]);
    return CUBESUM_OK;
}

static cubesum_status report(const cubesum_session *session, const session_claim *claim, uint64_t row,
                             uint32_t output, cubesum_error *error) {
    const session_table *table = claim->table;
    const field_ops *field = session->field;
    uint64_t last_row = table->data.share.height - 1;
    element selectors[SELECTOR_COUNT] = {[CUBESUM_IS_FIRST] = field->from_integer(row == 0),
                                         [CUBESUM_IS_LAST] = field->from_integer(row == last_row),
                                         [CUBESUM_IS_TRANSITION] = field->from_integer(row < last_row)};
    program_inputs inputs = {(const element *)session->totals, selectors, table->next_places};
    cubesum_status status = explain_output(claim->program, output, claim->constants, &inputs, error);
    if (table->name)
        prefix_error(status, error, "table \"%s\", row %" PRIu64, table->name, row);
    else
        prefix_error(status, error, "table %td, row %" PRIu64, table - session->tables, row);
    return status;
}

cubesum_status session_diagnose(cubesum_session *session, cubesum_error *error) {
    failure first = {0};
    session->has_failed = true;
    CUBESUM_TRY(session_copy_next_rows(session, error));
    CUBESUM_TRY(agree_on_first(session, &first, error));
    if (!first.key)
        return CUBESUM_OK;
    const session_claim *claim = session->claims[~first.inverted_claim];
    uint64_t row = ~first.key >> OUTPUT_BITS;
    CUBESUM_TRY(gather_row(session, claim->table, row, error));
    cubesum_status status =
        report(session, claim, row, (uint32_t)(~first.key % power_of_two(OUTPUT_BITS)), error);
    if (error)
        error->shared = status == CUBESUM_REJECTED;
    return status;
}
