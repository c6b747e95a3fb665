/* A caller's session on a statement's sums. */
#include "cubesum/session.h"
#include "inputs.h"

static cubesum_status open_sums(cubesum_context *context, cubesum_session **session,
                                const cubesum_statement *statement, const cubesum_data *data,
                                cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    proof_inputs inputs;
    CUBESUM_TRY(inputs_read_for(&inputs, INPUTS_PLAIN,
                                &(planner){&memory, .machine = context_machine(context)}, statement, data,
                                error));
    const constraint_system *system = inputs.instance->system;
    cubesum_table *tables = ARENA_ARRAY(&memory, cubesum_table, system->table_count);
    cubesum_claim *claims = ARENA_ARRAY(&memory, cubesum_claim, system->sum_count);
    cubesum_value *sums;
    ARENA_TRY(sums, &memory, system->sum_count, error);
    for (size_t i = 0; i < system->sum_count; i++)
        claims[i] = (cubesum_claim){sizeof *claims, system->sums[i].program, inputs.instance->publics,
                                    .eq = inputs.instance->sums[i].eq};
    for (size_t i = 0; i < system_named_tables(system); i++) {
        const air_table *air = &system->tables[i];
        const trace *rows = &inputs.traces[i];
        if (rows->shard.height == 0 || rows->column_count < air->declared.columns)
            return INVALID(error, "table \"%s\" has %s, which only a whole proof can have", air->name,
                           rows->shard.height ? "a counted column" : "no rows");
        tables[i] = (cubesum_table){.size = sizeof *tables,
                                    .height = rows->shard.height,
                                    .sources = rows->sources,
                                    .source_count = rows->source_count,
                                    .claims = &claims[air->first_sum],
                                    .claim_count = air->sum_count,
                                    .name = air->name,
                                    .next = air->next};
    }
    cubesum_session_config config = {sizeof config, system->field->id, system->order, .tables = tables,
                                     .table_count = system_named_tables(system)};
    CUBESUM_TRY(inputs_agree(context, &inputs, 'S', error));
    CUBESUM_TRY(cubesum_session_create(context, session, &config, error));
    for (size_t i = 0; i < system->sum_count; i++)
        CUBESUM_TRY(cubesum_session_sum(*session, &sums[i], i, error));
    return inputs_check_sums(&inputs, sums, error);
}

cubesum_status cubesum_session_from_statement(cubesum_context *context, cubesum_session **session,
                                              const cubesum_statement *statement, const cubesum_data *data,
                                              cubesum_error *error) {
    REQUIRE(session, error);
    *session = NULL;
    REQUIRE(context, error);
    cubesum_error cause = {0};
    cubesum_status status =
        context_conclude(context, open_sums(context, session, statement, data, &cause), &cause, error);
    if (status != CUBESUM_OK) {
        cubesum_session_destroy(*session);
        *session = NULL;
    }
    return status;
}
