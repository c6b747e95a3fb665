/* Asking the back end for machine code ahead of its use. */
#include "prepare.h"

#include "cubesum/session.h"
#include "engine/arguments.h"
#include "engine/expression/terms.h"

static cubesum_status prepare_codes(cubesum_context *context, cubesum_field field,
                                    const code_request *requests, size_t count, cubesum_error *error) {
    backend *main = context->main;
    if (!main->ops->prepare)
        return CUBESUM_OK;
    CUBESUM_TRY(main->ops->prepare(main, field, requests, count, error));
    context->info.cache_failure =
        main->cache_failure.status == CUBESUM_OK ? NULL : main->cache_failure.message;
    return CUBESUM_OK;
}

cubesum_status cubesum_program_prepare(cubesum_context *context, const cubesum_program *program,
                                       cubesum_error *error) {
    REQUIRE(context, error);
    REQUIRE(program, error);
    if (program_runs_as_products(program, true) && !context->tuning.avoids_tuned_kernels)
        return CUBESUM_OK;
    code_request anywhere = {&program->code, UINT64_MAX, true, true, true};
    return prepare_codes(context, program->field->id, &anywhere, 1, error);
}

cubesum_status statement_prepare(cubesum_context *context, const cubesum_statement *statement,
                                 bool for_any_height, cubesum_error *error) {
    REQUIRE(context, error);
    CUBESUM_TRY(check_finished(statement, error));
    arena memory = {0};
    code_request *requests = ARENA_ARRAY(&memory, code_request, statement->claim_count);
    bool is_low = statement->order == CUBESUM_LOW;
    size_t count = 0;
    for (size_t i = 0; requests && i < statement->claim_count; i++) {
        const statement_claim *claim = &statement->claims[i];
        bool skips = claim->kind == CLAIM_ZERO && statement->skip;
        if (!skips && program_runs_as_products(claim->program, claim->kind == CLAIM_ZERO))
            continue;
        uint64_t rows = for_any_height ? UINT64_MAX : statement->tables[claim->table].height;
        requests[count++] =
            (code_request){&claim->program->code, rows, !skips && is_low, !skips && !is_low, skips};
    }
    cubesum_status status = requests ? prepare_codes(context, statement->field->id, requests, count, error)
                                     : OUT_OF_MEMORY(error);
    arena_free(&memory);
    return status;
}

cubesum_status cubesum_statement_prepare(cubesum_context *context, const cubesum_statement *statement,
                                         cubesum_error *error) {
    return statement_prepare(context, statement, true, error);
}
