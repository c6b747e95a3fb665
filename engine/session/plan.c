/* From a caller's configuration to a scheduled session. */
#include "engine/arguments.h"
#include "engine/fingerprint.h"
#include "session.h"

static cubesum_status check_program(const cubesum_session *session, const session_table *table,
                                    const cubesum_type *types, const cubesum_program *program,
                                    cubesum_error *error) {
    REQUIRE(program, error);
    if (program->field != session->field)
        return INVALID(error, "the program is for %s, and the session for %s", program->field->info.name,
                       session->field->info.name);
    for (const column_use *use = program->uses; use < program->uses + program->use_count; use++) {
        if (use->index >= table->data.column_count)
            return INVALID(error, "the program reads column %u, and the table has %u", use->index,
                           table->data.column_count);
        if (use->type != types[use->index])
            return INVALID(error, "column %u is base in one of program and table, and ext in the other",
                           use->index);
    }
    return CUBESUM_OK;
}

static cubesum_status plan_claim(cubesum_session *session, session_claim *claim, const cubesum_claim *given,
                                 cubesum_error *error) {
    const field_ops *field = session->field;
    const cubesum_program *program = claim->program = given->program;
    unsigned variables = claim->table->variables;
    claim->eq = given->eq ? ARENA_ARRAY(&session->memory, element, variables) : NULL;
    claim->constants = ARENA_ARRAY(&session->memory, element, program->constant_count);
    if (!claim->constants)
        return OUT_OF_MEMORY(error);
    CUBESUM_TRY(read_values(field, NULL, given->publics, program->public_count, "publics", error));
    if (given->weights)
        CUBESUM_TRY(read_values(field, NULL, given->weights, program->output_count, "weights", error));
    if (given->eq)
        CUBESUM_TRY(read_values(field, claim->eq, given->eq, variables, "eq", error));
    program_constants(program, claim->constants, given->publics, given->weights);
    claim->scale =
        given->weights && program->output_count == 1 ? field->from_value(given->weights) : field->one;
    return CUBESUM_OK;
}

static cubesum_status plan_terms(cubesum_session *session, session_claim *claim, const cubesum_type *types,
                                 bool may_expand, cubesum_error *error) {
    term terms[MAX_CLAIM_TERMS];
    if (!may_expand || !program_expand(claim->program, terms, &claim->term_count, claim->constants, types)) {
        terms[0] = (term){claim->program->code, session->field->one};
        claim->term_count = 1;
    }
    claim->terms = ARENA_ARRAY(&session->memory, session_term, claim->term_count);
    if (!claim->terms)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < claim->term_count; i++)
        claim->terms[i] = (session_term){terms[i].code, terms[i].coefficient, NULL};
    return CUBESUM_OK;
}

static cubesum_status plan_claims(const cubesum_context *context, cubesum_session *session,
                                  session_table *table, const cubesum_table *given, cubesum_error *error) {
    table->claim_count = given->claim_count;
    table->claims = ARENA_ARRAY(&session->memory, session_claim, given->claim_count);
    cubesum_type *types = ARENA_ARRAY(&session->memory, cubesum_type, table->data.column_count);
    if (!table->claims || !types)
        return OUT_OF_MEMORY(error);
    table_data_types(&table->data, types);
    for (size_t i = 0; i < given->claim_count; i++) {
        cubesum_claim claim;
        table->claims[i].table = table;
        CUBESUM_TRY(READ_SIZED(cubesum_claim, &claim, given->claims, i, error));
        TRY_AT(check_program(session, table, types, claim.program, error), error, "claim %zu", i);
        TRY_AT(plan_claim(session, &table->claims[i], &claim, error), error, "claim %zu", i);
        CUBESUM_TRY(
            plan_terms(session, &table->claims[i], types, !context->tuning.avoids_tuned_kernels, error));
        table->term_count += table->claims[i].term_count;
    }
    return CUBESUM_OK;
}

static cubesum_status plan_table(const cubesum_context *context, cubesum_session *session,
                                 session_table *table, const cubesum_table *given, cubesum_error *error) {
    CUBESUM_TRY(check_height(given->height, error));
    unsigned fewest = variables_of(given->height);
    table->variables = given->variables ? given->variables : fewest;
    if (table->variables < fewest || table->variables > CUBESUM_MAX_VARIABLES)
        return INVALID(error, "its height allows from %u to %d variables, not %u", fewest,
                       CUBESUM_MAX_VARIABLES, table->variables);
    share part = share_of_rank(session->order, given->height, table->variables, context->comm->rank,
                               context->comm->ranks);
    CUBESUM_TRY(table_data_plan(context, &session->memory, &table->data, session->field, part, given->sources,
                                0, given->source_count, error));
    return plan_claims(context, session, table, given, error);
}

static table_shape shape_of(const cubesum_session *session, const session_table *table) {
    const table_data *data = &table->data;
    bool is_all_base = data->row_bytes == data->column_count * field_value_bytes(session->field, false);
    table_shape shape = {.share = data->share,
                         .columns = data->column_count,
                         .row_bytes = data->row_bytes,
                         .widest_value_bytes = field_value_bytes(session->field, !is_all_base),
                         .first_round = table->first_round,
                         .has_company = session->table_count > 1};
    for (const session_claim *claim = table->claims; claim < table->claims + table->claim_count; claim++)
        for (size_t i = 0; i < claim->term_count; i++)
            workload_add(&shape.work, &claim->terms[i].code, claim->eq != NULL);
    return shape;
}

static cubesum_status schedule(const cubesum_context *context, cubesum_session *session,
                               cubesum_alignment alignment, cubesum_error *error) {
    session_claim **listed = session->claims =
        ARENA_ARRAY(&session->memory, session_claim *, session->claim_count);
    for (session_table *table = session->tables; table < session->tables + session->table_count; table++) {
        table->steps = ARENA_ARRAY(&session->memory, step, table->variables + 2);
        if (!table->steps || !listed)
            return OUT_OF_MEMORY(error);
        table->first_round = alignment == CUBESUM_END_TOGETHER ? session->round_count - table->variables : 0;
        table_shape shape = shape_of(session, table);
        table->step_count = schedule_table(context, table->steps, &shape);
        for (size_t i = 0; i < table->claim_count; i++)
            *listed++ = &table->claims[i];
    }
    return CUBESUM_OK;
}

cubesum_status session_plan(const cubesum_context *context, cubesum_session *session,
                            const cubesum_session_config *config, cubesum_error *error) {
    cubesum_session_config chosen;
    CUBESUM_TRY(READ_SIZED(cubesum_session_config, &chosen, config, 0, error));
    CUBESUM_TRY(read_field(&session->field, chosen.field, error));
    CUBESUM_TRY(check_order(chosen.order, error));
    if ((unsigned)chosen.alignment > CUBESUM_END_TOGETHER)
        return INVALID(error, "%d is not an alignment", (int)chosen.alignment);
    if (chosen.table_count == 0)
        return INVALID(error, "a session needs a table");
    session->order = chosen.order;
    session->sites[SITE_MAIN].backend = context->main;
    session->sites[SITE_HOST].backend = context->host;
    session->tables = ARENA_ARRAY(&session->memory, session_table, chosen.table_count);
    if (!session->tables)
        return OUT_OF_MEMORY(error);
    session->table_count = chosen.table_count;
    for (size_t i = 0; i < chosen.table_count; i++) {
        cubesum_table given;
        session_table *table = &session->tables[i];
        CUBESUM_TRY(READ_SIZED(cubesum_table, &given, chosen.tables, i, error));
        TRY_AT(plan_table(context, session, table, &given, error), error, "table %zu", i);
        session->claim_count += table->claim_count;
        session->round_count = (unsigned)max_u64(session->round_count, table->variables);
    }
    return schedule(context, session, chosen.alignment, error);
}

uint64_t session_fingerprint(const cubesum_session *session) {
    uint64_t print = fingerprint_number(session->field->id, session->order);
    for (const session_table *table = session->tables; table < session->tables + session->table_count;
         table++) {
        uint64_t shape[] = {table->data.share.height, table->variables,  table->first_round,
                            table->data.row_bytes,    table->term_count, table->step_count};
        for (size_t i = 0; i < sizeof shape / sizeof *shape; i++)
            print = fingerprint_number(print, shape[i]);
        for (unsigned i = 0; i < table->step_count; i++)
            print = fingerprint_number(print, table->steps[i].rounds);
    }
    for (size_t i = 0; i < session->claim_count; i++) {
        const session_claim *claim = session->claims[i];
        const bytecode *code = &claim->program->code;
        print = fingerprint_number(fingerprint_number(print, code->degree), code->length);
        print = fingerprint_bytes(print, claim->constants, claim->program->constant_count * sizeof(element));
        print =
            fingerprint_bytes(print, claim->eq, claim->eq ? claim->table->variables * sizeof(element) : 0);
    }
    return print;
}
