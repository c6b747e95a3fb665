#include "instance.h"

#include "engine/arguments.h"
#include "engine/fingerprint.h"
#include "engine/session/session.h"

/* Counts the sources from `first` on that make up the table's columns. */
static cubesum_status count_sources(const cubesum_data *data, size_t *count, size_t first,
                                    const statement_table *table, cubesum_error *error) {
    *count = 0;
    for (size_t index = 0; index < table->column_count; ++*count) {
        cubesum_source source;
        if (first + *count == data->source_count)
            return INVALID(error, "the sources end before its column %zu", index);
        CUBESUM_TRY(READ_SIZED(cubesum_source, &source, data->sources, first + *count, error));
        if (source.columns > table->column_count - index)
            return INVALID(error, "source %zu runs past its last column", first + *count);
        for (size_t end = index + source.columns; index < end; index++)
            if (table->types[index] != source.type)
                return INVALID(error, "source %zu is not of the type of its column %zu", first + *count,
                               index);
    }
    return CUBESUM_OK;
}

cubesum_status instance_plan(instance *job, cubesum_context *context, const cubesum_statement *statement,
                             const cubesum_data *data, cubesum_error *error) {
    job->context = context;
    CUBESUM_TRY(check_finished(statement, error));
    CUBESUM_TRY(READ_SIZED(cubesum_data, &job->data, data, 0, error));
    if (!job->data.commitment != !job->data.commitment_bytes)
        return INVALID(error, "a commitment and its size come together");
    job->tables = ARENA_ARRAY(&job->memory, table_data, statement->table_count);
    if (!job->tables)
        return OUT_OF_MEMORY(error);
    job->statement = statement;
    size_t first = 0, count;
    for (size_t i = 0; i < statement->table_count; i++, first += count) {
        const statement_table *table = &statement->tables[i];
        share part = share_of_rank(statement->order, table->height, table->variables, context->comm->rank,
                                   context->comm->ranks);
        TRY_AT(count_sources(&job->data, &count, first, table, error), error, "table \"%s\"", table->name);
        CUBESUM_TRY(table_data_plan(context, &job->memory, &job->tables[i], statement->field, part,
                                    job->data.sources, first, count, error));
    }
    if (first < job->data.source_count)
        return INVALID(error, "there are %zu sources, and the tables take %zu", job->data.source_count,
                       first);
    return CUBESUM_OK;
}

cubesum_status instance_agree(const instance *job, uint64_t purpose, cubesum_error *error) {
    purpose = fingerprint_bytes(purpose, &job->statement->digest, sizeof(digest));
    purpose = fingerprint_bytes(purpose, job->data.commitment, job->data.commitment_bytes);
    return comm_agree(job->context->comm, CUBESUM_OK, purpose, error);
}

cubesum_status instance_load(instance *job, cubesum_error *error) {
    backend *main = job->context->main;
    cubesum_status status = CUBESUM_OK;
    instance_begin_phase(job, "load");
    for (size_t i = 0; status == CUBESUM_OK && i < job->statement->table_count; i++)
        status = table_data_load(job->context, &job->tables[i], error);
    if (status == CUBESUM_OK)
        status = main->ops->finish(main, error);
    return instance_end_phase(job, comm_agree(job->context->comm, status, 0, error));
}

static cubesum_claim session_claim_of(instance *job, const statement_claim *claim, const dialogue *drawn) {
    cubesum_claim made = {.size = sizeof made,
                          .program = claim->program,
                          .publics = job->statement->publics,
                          .eq = claim->sum ? claim->sum->eq : NULL,
                          .is_zero = !claim->sum};
    const statement_table *table = &job->statement->tables[claim->table];
    cubesum_value *point = made.is_zero ? ARENA_ARRAY(&job->memory, cubesum_value, table->variables) : NULL;
    if (point) {
        dialogue_eq_point(drawn, point, table);
        made.eq = point;
    }
    return made;
}

cubesum_status instance_session(instance *job, cubesum_session **session, const dialogue *drawn,
                                bool only_evaluates, cubesum_error *error) {
    const cubesum_statement *statement = job->statement;
    cubesum_table *tables = ARENA_ARRAY(&job->memory, cubesum_table, statement->table_count);
    cubesum_claim *claims = ARENA_ARRAY(&job->memory, cubesum_claim, statement->claim_count);
    if (!tables || !claims)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0, first = 0; i < statement->table_count; i++) {
        const statement_table *table = &statement->tables[i];
        tables[i] = (cubesum_table){.size = sizeof *tables,
                                    .height = table->height,
                                    .sources = job->tables[i].sources,
                                    .source_count = job->tables[i].source_count,
                                    .claims = claims + first,
                                    .claim_count = table->sum_count + (drawn && table->zerocheck),
                                    .name = table->name,
                                    .next = table->next};
        for (size_t k = first; k < first + tables[i].claim_count; k++)
            claims[k] = session_claim_of(job, &statement->claims[k], drawn);
        first += table->sum_count + (table->zerocheck != NULL);
    }
    if (job->memory.is_exhausted)
        return OUT_OF_MEMORY(error);
    cubesum_session_config config = {.size = sizeof config,
                                     .field = statement->field->id,
                                     .order = statement->order,
                                     .tables = tables,
                                     .table_count = statement->table_count};
    session_extras extras = {drawn ? drawn->constraint_weights : NULL, only_evaluates};
    return session_create(job->context, session, &config, extras, error);
}

cubesum_status instance_evaluations(const instance *job, cubesum_value *evaluations,
                                    const cubesum_session *session, cubesum_error *error) {
    for (size_t i = 0; i < job->statement->table_count; i++) {
        const statement_table *table = &job->statement->tables[i];
        cubesum_value *own = evaluations + table->first_evaluation;
        CUBESUM_TRY(cubesum_session_evaluations(session, own, i, error));
        CUBESUM_TRY(
            cubesum_session_next_evaluations(session, own + table->column_count, NULL, NULL, i, error));
    }
    return CUBESUM_OK;
}

cubesum_status instance_finish(instance *job, cubesum_status status, cubesum_error *cause,
                               cubesum_error *error) {
    for (size_t i = 0; job->statement && i < job->statement->table_count; i++)
        workspace_release(job->context, &job->tables[i].copies);
    arena_free(&job->memory);
    status = comm_agree(job->context->comm, status, 0, cause);
    if (status != CUBESUM_OK && error)
        *error = *cause;
    return status;
}

cubesum_status cubesum_session_from_statement(cubesum_context *context, cubesum_session **session,
                                              const cubesum_statement *statement, const cubesum_data *data,
                                              cubesum_error *error) {
    REQUIRE(session, error);
    *session = NULL;
    REQUIRE(context, error);
    instance job = {0};
    cubesum_error cause = {0};
    cubesum_status status = instance_plan(&job, context, statement, data, &cause);
    if (status == CUBESUM_OK)
        status = instance_agree(&job, 'S', &cause);
    if (status == CUBESUM_OK)
        status = instance_session(&job, session, NULL, false, &cause);
    status = instance_finish(&job, status, &cause, error);
    if (status != CUBESUM_OK) {
        cubesum_session_destroy(*session);
        *session = NULL;
    }
    return status;
}
