/* A statement is a constraint system and one instance of it, which its calls build side by side. */
#pragma once

#include "cubesum/statement.h"
#include "instance.h"

/* Every table declares all publics, and every sum or count compiles all that it reaches. Without these limits
 * a small statement could take quadratic memory. */
enum { MAX_DECLARED_PUBLICS = 1 << 20, MAX_REVISITS = 1 << 23 };

struct cubesum_statement {
    arena memory;
    constraint_system system;
    instance instance;
    uint64_t revisits;
    unsigned min_bits;
    bool is_finished;
    /* It is a key's: its heights and publics only stand in, and it lacks the prover's programs. */
    bool only_verifies;
};

cubesum_status statement_check_open(const cubesum_statement *statement, cubesum_error *error);
cubesum_status statement_check_finished(const cubesum_statement *statement, cubesum_error *error);

/* That it is finished, and keeps to its floor of soundness. */
cubesum_status statement_check_sound(const cubesum_statement *statement, cubesum_error *error);

/* Of all tables so far. */
cubesum_status statement_check_columns(const cubesum_statement *statement, cubesum_error *error);

/* The table that takes the claims now. `what` is such a claim, for the message. */
cubesum_status statement_last_table(cubesum_statement *statement, air_table **table, const char *what,
                                    cubesum_error *error);

static inline uint64_t statement_last_height(const cubesum_statement *statement) {
    return statement->instance.tables[statement->system.table_count - 1].height;
}

/* Compiles a sum or a count of that table. */
cubesum_status statement_compile(cubesum_statement *statement, cubesum_program **program,
                                 cubesum_builder *builder, cubesum_expr expression, cubesum_error *error);

/* Marks those of the table's columns up to `end` that have no mark yet. */
cubesum_status statement_extend_marks(air_table *table, arena *memory, size_t end, bool is_witness,
                                      cubesum_error *error);

/* That of a constraint or a lookup, which may be NULL. */
cubesum_status statement_copy_name(cubesum_statement *statement, const char **copy, const char *name,
                                   cubesum_error *error);

/* Undoes what finishing makes. */
void statement_forget_programs(cubesum_statement *statement);
