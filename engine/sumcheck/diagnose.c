/* Finding the first row that fails a zerocheck: every rank searches its own. */
#include "engine/trace/false_rows.h"
#include "table.h"

/* `failures` has a word for each of the table's claims. */
static void search(table_prover *table, size_t index, uint64_t *failures) {
    reading *rows = &table->tools->reading;
    size_t count = 0;
    for (size_t i = 0; i < table->plan->claim_count; i++) {
        const claim_plan *claim = &table->plan->claims[i];
        if (claim->is_zero)
            table->jobs[count++] = (claim_pass){
                claim->program->code, reading_preset(rows, claim->constants_at), .failure = failures + i};
    }
    false_rows_search(rows, index, table->jobs, count);
}

/* The results are a flag for each table, and then a word for each claim. */
cubesum_status diagnose_zerochecks(table_prover *tables, size_t table_count, size_t claim_count,
                                   cubesum_error *error) {
    reading *rows = &tables->tools->reading;
    CUBESUM_TRY(reading_copy_next_rows(rows, error));
    context_begin_work(rows->context, "searching", 0);
    for (size_t i = 0, word = table_count; i < table_count; word += tables[i++].plan->claim_count)
        search(&tables[i], i, rows->results.words + word);
    failure first;
    CUBESUM_TRY(
        failure_find_first(rows->context, &first, rows->results.words, table_count + claim_count, error));
    if (!first.is_found)
        return CUBESUM_OK;
    if (first.word < table_count)
        return reading_flagged_error(rows, first.word, error);
    size_t table = 0, claim = first.word - table_count;
    for (; claim >= tables[table].plan->claim_count; table++)
        claim -= tables[table].plan->claim_count;
    const claim_prover *failed = &tables[table].claims[claim];
    return false_rows_report(rows, table, failed->plan->program, failed->constants, first, error);
}
