/* Which univariate skip a proof has. */
#include "engine/arguments.h"
#include "statement.h"

/* By measurement on an H200. With fewer cells a proof is mostly waiting, and a skip only adds to its size. */
enum { CHOSEN_SKIP = 5, FEWEST_CELLS = 1 << 22 };

cubesum_status cubesum_statement_set_skip(cubesum_statement *statement, unsigned skip, cubesum_error *error) {
    CUBESUM_TRY(check_open(statement, error));
    CUBESUM_TRY(check_skip(skip, error));
    statement->skip = skip;
    statement->names_skip = true;
    return CUBESUM_OK;
}

/* From the shapes alone, so that the proof is the same on any ranks and back end. */
static unsigned choose_skip(const cubesum_statement *statement) {
    double cells = 0;
    for (const statement_table *table = statement->tables; table < statement->tables + statement->table_count;
         table++)
        if (table->constraint_count > 0)
            cells += (double)table->height * table->column_count;
    return cells >= FEWEST_CELLS ? CHOSEN_SKIP : 0;
}

bool skip_is_allowed(const cubesum_statement *statement, unsigned skip, bool has_commitment) {
    if (statement->most_constraints == 0)
        return skip == 0;
    if (statement->names_skip)
        return skip == statement->skip;
    return skip <= (has_commitment ? 0 : CUBESUM_MAX_SKIP);
}

const proof_layout *skip_layout_to_prove(const cubesum_statement *statement, bool has_commitment) {
    unsigned skip = statement->names_skip ? statement->skip : choose_skip(statement);
    return &statement->layouts[skip_is_allowed(statement, skip, has_commitment) ? skip : 0];
}
