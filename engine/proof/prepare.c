/* Asking the back end for machine code ahead of its use. */
#include "prepare.h"

#include "cubesum/session.h"
#include "engine/arguments.h"
#include "engine/expression/terms.h"

static cubesum_status prepare_codes(cubesum_context *context, cubesum_field field,
                                    const bytecode *const *codes, const uint64_t *rows, size_t count,
                                    cubesum_error *error) {
    backend *main = context->main;
    return main->ops->prepare ? main->ops->prepare(main, field, codes, rows, count, error) : CUBESUM_OK;
}

cubesum_status cubesum_program_prepare(cubesum_context *context, const cubesum_program *program,
                                       cubesum_error *error) {
    REQUIRE(context, error);
    REQUIRE(program, error);
    const bytecode *code = &program->code;
    return prepare_codes(context, program->field->id, &code, &(uint64_t){UINT64_MAX}, 1, error);
}

cubesum_status statement_prepare(cubesum_context *context, const cubesum_statement *statement,
                                 bool for_any_height, cubesum_error *error) {
    REQUIRE(context, error);
    CUBESUM_TRY(check_finished(statement, error));
    arena memory = {0};
    const bytecode **codes = ARENA_ARRAY(&memory, const bytecode *, statement->claim_count);
    uint64_t *rows = ARENA_ARRAY(&memory, uint64_t, statement->claim_count);
    size_t count = 0;
    for (size_t i = 0; rows && i < statement->claim_count; i++) {
        const statement_claim *claim = &statement->claims[i];
        if (program_runs_as_products(claim->program, !claim->sum))
            continue;
        codes[count] = &claim->program->code;
        rows[count++] = for_any_height ? UINT64_MAX : statement->tables[claim->table].height;
    }
    cubesum_status status =
        rows ? prepare_codes(context, statement->field->id, codes, rows, count, error) : OUT_OF_MEMORY(error);
    arena_free(&memory);
    return status;
}

cubesum_status cubesum_statement_prepare(cubesum_context *context, const cubesum_statement *statement,
                                         cubesum_error *error) {
    return statement_prepare(context, statement, true, error);
}
