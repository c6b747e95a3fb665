/* From a caller's configuration to a planned session. */
#include "session.h"

typedef struct config_reader {
    planner planner;
    cubesum_session_config config;
    const field_ops *field;
    session_plan *plan;
    claim_inputs *inputs;
    size_t claim_count;
    /* Many claims may share one long array of publics, which is then read once. */
    const cubesum_value *checked_publics;
    size_t checked_public_count;
} config_reader;

/* Leaves `*elements` NULL if `values` is. */
static cubesum_status read_optional(config_reader *self, const element **elements,
                                    const cubesum_value *values, size_t count, const char *what,
                                    cubesum_error *error) {
    if (!values)
        return CUBESUM_OK;
    element *read = ARENA_ARRAY(self->planner.memory, element, count);
    return (*elements = read) ? argument_values(self->field, read, values, count, what, error)
                              : OUT_OF_MEMORY(error);
}

static cubesum_status read_claim(config_reader *self, table_plan *table, const cubesum_claim *given,
                                 cubesum_error *error) {
    CUBESUM_TRY(view_add_program(&table->view, given->program, error));
    const cubesum_program_info *program = &given->program->info;
    if (given->is_zero && !given->eq)
        return INVALID(error, "a zerocheck needs an eq point");
    if (given->is_zero && program->output_count > 1 && !given->weights)
        return INVALID(error,
                       "a zerocheck of several outputs needs random weights, or false ones can cancel");
    if (program->public_count > (given->publics == self->checked_publics ? self->checked_public_count : 0)) {
        CUBESUM_TRY(
            argument_values(self->field, NULL, given->publics, program->public_count, "publics", error));
        self->checked_publics = given->publics;
        self->checked_public_count = program->public_count;
    }
    claim_inputs *inputs = &self->inputs[self->claim_count];
    unsigned variables = table->view.shard.variables;
    inputs->publics = given->publics;
    table->claims[table->claim_count++] =
        (claim_plan){given->program, self->claim_count++, given->eq != NULL, .is_zero = given->is_zero};
    CUBESUM_TRY(
        read_optional(self, &inputs->weights, given->weights, program->output_count, "weights", error));
    return read_optional(self, &inputs->eq, variables > self->config.skip ? given->eq : NULL, variables, "eq",
                         error);
}

static cubesum_status read_table(config_reader *self, size_t index, const cubesum_table *given,
                                 cubesum_error *error) {
    unsigned variables;
    CUBESUM_TRY(argument_height(given->height, error));
    CUBESUM_TRY(argument_next(given->next, error));
    CUBESUM_TRY(argument_variables(&variables, given->height, given->variables, error));
    variables = (unsigned)max_u64(variables, self->config.skip);
    table_plan *table = &self->plan->tables[index];
    trace *rows;
    ARENA_TRY(rows, self->planner.memory, 1, error);
    ARENA_TRY(table->claims, self->planner.memory, given->claim_count, error);
    shard part = machine_shard(&self->planner.machine, self->config.order, given->height, variables);
    *rows = (trace){self->field, part, index, given->name, .next = given->next};
    CUBESUM_TRY(trace_describe(rows, &self->planner, given->sources, 0, given->source_count, error));
    CUBESUM_TRY(view_start(&table->view, &self->planner, rows, variables, error));
    for (size_t i = 0; i < given->claim_count; i++) {
        cubesum_claim claim;
        CUBESUM_TRY(READ_SIZED(cubesum_claim, &claim, given->claims, i, error));
        TRY_AT(read_claim(self, table, &claim, error), error, "claim %zu", i);
    }
    view_finish(&table->view);
    return CUBESUM_OK;
}

static cubesum_status read_config(config_reader *self, const cubesum_session_config *config,
                                  cubesum_error *error) {
    cubesum_session_config *chosen = &self->config;
    arena *memory = self->planner.memory;
    CUBESUM_TRY(READ_SIZED(cubesum_session_config, chosen, config, 0, error));
    CUBESUM_TRY(argument_field(&self->field, chosen->field, error));
    CUBESUM_TRY(argument_order(chosen->order, error));
    if ((unsigned)chosen->alignment > CUBESUM_END_TOGETHER)
        return INVALID(error, "%d is not an alignment", (int)chosen->alignment);
    if (chosen->table_count == 0)
        return INVALID(error, "a session needs a table");
    CUBESUM_TRY(argument_skip(chosen->skip, error));
    if (chosen->skip && chosen->alignment != CUBESUM_START_TOGETHER)
        return INVALID(error, "with a skip the tables must start together");
    cubesum_table *given;
    ARENA_TRY(given, memory, chosen->table_count, error);
    size_t claim_count = 0;
    for (size_t i = 0; i < chosen->table_count; i++) {
        CUBESUM_TRY(READ_SIZED(cubesum_table, &given[i], chosen->tables, i, error));
        claim_count = add_bytes(claim_count, given[i].claim_count);
    }
    table_plan *tables = ARENA_ARRAY(memory, table_plan, chosen->table_count);
    self->inputs = ARENA_ARRAY(memory, claim_inputs, claim_count);
    ARENA_TRY(self->plan, memory, 1, error);
    *self->plan = (session_plan){tables, chosen->table_count, chosen->skip, .alignment = chosen->alignment};
    for (size_t i = 0; i < chosen->table_count; i++)
        TRY_AT(read_table(self, i, &given[i], error), error, "table %zu", i);
    return session_plan_make(self->plan, &self->planner, error);
}

cubesum_status cubesum_session_workspace(const cubesum_context *context, size_t *bytes,
                                         const cubesum_session_config *config, cubesum_error *error) {
    REQUIRE(context, error);
    REQUIRE(bytes, error);
    SCOPED(arena_free) arena memory = {0};
    config_reader given = {.planner = {&memory, .machine = context_machine(context)}};
    CUBESUM_TRY(read_config(&given, config, error));
    *bytes = given.plan->reading.bytes;
    return CUBESUM_OK;
}

cubesum_status cubesum_session_create(cubesum_context *context, cubesum_session **session,
                                      const cubesum_session_config *config, cubesum_error *error) {
    REQUIRE(session, error);
    *session = NULL;
    REQUIRE(context, error);
    arena memory = context_lend_memory(context, SPARE_SESSION);
    config_reader given = {.planner = {&memory, .machine = context_machine(context)}};
    cubesum_status status = read_config(&given, config, error);
    if (status == CUBESUM_OK)
        status = code_add_session(&given.planner, given.plan, error);
    context_expect_code(context, given.planner.code, false);
    status = session_open(context, session, memory, status, given.plan,
                          &(session_inputs){.claims = given.inputs}, error);
    if (status != CUBESUM_OK)
        context_end_job(context);
    return status;
}
