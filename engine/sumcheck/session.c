#include "session.h"

#include "engine/base/fingerprint.h"
#include "streamed.h"

static void queue_step(cubesum_session *self, const round_job *job) {
    table_prover *table = &self->tables[job->table];
    table_pass pass = table_step_pass(table, job);
    if (job->step->is_streamed && !streamed_run_step(table, job, &pass))
        return;
    if (job->step->is_skip)
        self->skips[self->skip_count++] = (skip_turns){table, pass, .sums = job->sums};
    else
        reading_queue(&self->tools.reading, &pass);
}

static void queue(void *client, const round_job *job) {
    cubesum_session *self = client;
    round_job own = *job;
    if (self->plan->is_batched)
        own.sums = batching_sums(&self->batching, job->table, job->step->where);
    queue_step(self, &own);
}

static void launch(void *client, const round_pass *pass, uint64_t *shared_sums) {
    cubesum_session *self = client;
    reading_launch(&self->tools.reading, pass->where);
    if (self->skip_count > 0)
        skip_passes_run(self->skips, self->extensions, self->skip_count);
    self->skip_count = 0;
    if (pass->shared_words > 0)
        batching_launch(&self->batching, pass, shared_sums);
}

static void take_sums(void *client, size_t table, const step *done, const uint64_t *totals) {
    cubesum_session *self = client;
    if (self->plan->is_batched)
        batching_take_totals(&self->batching, totals);
    else
        table_take_sums(&self->tables[table], done, totals);
}

static void take_rows(void *client, size_t table, const step *done, element *buffer, const element *rows) {
    const cubesum_session *self = client;
    memcpy(buffer, rows, done[1].input.rows * self->plan->tables[table].view.width * sizeof *rows);
}

static cubesum_status flagged_error(void *client, size_t table, cubesum_error *error) {
    return reading_flagged_error(&((cubesum_session *)client)->tools.reading, table, error);
}

static const round_ops session_ops = {queue, launch, take_sums, take_rows, flagged_error, ACTIVITY_SUMCHECK};

static cubesum_status open_tools(cubesum_session *self, cubesum_error *error) {
    const session_plan *plan = self->plan;
    const field_ops *field = plan->tables->view.trace->field;
    table_tools *tools = &self->tools;
    reading *rows = &tools->reading;
    CUBESUM_TRY(workspace_check_limit(self->context, add_bytes(plan->reading.bytes, plan->counted_host_bytes),
                                      error));
    CUBESUM_TRY(reading_open(rows, self->context, &self->memory, &plan->reading, error));
    uint64_t slots = 0;
    unsigned degree = 0;
    for (const table_plan *table = plan->tables; table < plan->tables + plan->table_count; table++) {
        for (const claim_plan *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
            slots = max_u64(slots, claim->program->code.slots);
            for (; degree < claim->program->code.degree; degree++)
                tools->claims.inverses[degree + 1] = field->inverse(field->from_integer(degree + 1));
        }
    }
    char *host = arena_take(&self->memory, plan->host_bytes, 1);
    driver_table *tables = ARENA_ARRAY(&self->memory, driver_table, plan->table_count);
    ARENA_TRY(tools->claims.slots, &self->memory, slots, error);
    tools->claims.skip = plan->skip;
    tools->claims.is_batched = plan->is_batched;
    tools->claims.has_skip_eq = plan->has_skip_eq;
    tools->claims.presets = rows->presets;
    tools->has_tensor_cores = context_machine(self->context).has_tensor_cores;
    tools->memory[ON_DEVICE] =
        (location_memory){reading_buffer(rows, 0), reading_preset(rows, 0),
                          reading_buffer(rows, plan->reading.scratch_at), plan->reading.scratch_bytes};
    tools->memory[ON_HOST] =
        (location_memory){host, rows->presets, host + plan->host_scratch_at, plan->host_scratch_bytes};
    tools->driver = (round_driver){
        self->context, field,  &session_ops, self,
        rows->results, tables, plan->skip,   .mail = reading_buffer(rows, plan->reading.mail_at)};
    for (size_t i = 0; i < plan->table_count; i++)
        for (location where = 0; where < LOCATIONS; where++)
            for (unsigned k = 0; k < 2; k++)
                tables[i].buffers[where][k] =
                    (element *)(tools->memory[where].buffers + plan->tables[i].buffers_at[where][k]);
    driver_start(&tools->driver, &plan->rounds);
    return CUBESUM_OK;
}

static cubesum_status open_tables(cubesum_session *self, const session_inputs *inputs, cubesum_error *error) {
    const session_plan *plan = self->plan;
    CUBESUM_TRY(open_tools(self, error));
    self->skips = ARENA_ARRAY(&self->memory, skip_turns, plan->skip ? plan->table_count : 0);
    self->extensions = ARENA_ARRAY(&self->memory, extension_job, plan->skip ? plan->table_count : 0);
    claim_prover *claims = self->claims = ARENA_ARRAY(&self->memory, claim_prover, plan->claim_count);
    ARENA_TRY(self->tables, &self->memory, plan->table_count, error);
    for (size_t i = 0; i < plan->table_count; claims += plan->tables[i++].claim_count) {
        self->tables[i] =
            (table_prover){&plan->tables[i], &self->tools, &self->tools.reading.readers[i], .claims = claims};
        CUBESUM_TRY(table_open(&self->tables[i], &self->memory, inputs->claims, error));
    }
    self->batching = (batching){plan, &self->tools, .tables = self->tables};
    if (plan->is_batched)
        CUBESUM_TRY(batching_open(&self->batching, &self->memory, &inputs->batch, error));
    context_begin_work(self->context, plan->claim_count ? "proving" : "checking",
                       schedule_cells(&plan->rounds));
    return CUBESUM_OK;
}

static uint64_t fingerprint_of(const cubesum_session *self) {
    const session_plan *plan = self->plan;
    uint64_t print = fingerprint_number(plan->skip, plan->alignment);
    for (const table_plan *table = plan->tables; table < plan->tables + plan->table_count; table++)
        FOR_EACH_STEP(each, table->schedule)
            print = fingerprint_number(fingerprint_number(print, each->rounds), each->sum_words);
    for (const claim_prover *claim = self->claims; claim < self->claims + plan->claim_count; claim++) {
        const cubesum_program *program = claim->plan->program;
        print = fingerprint_number(fingerprint_number(print, program->code.degree + claim->plan->is_zero),
                                   program->code.id[0]);
        print = fingerprint_bytes(print, claim->constants, program_constant_count(program) * sizeof(element));
        print = fingerprint_bytes(print, claim->eq, claim->eq ? claim->cube->variables * sizeof(element) : 0);
    }
    return print;
}

/* Opens the round for the tables that have taken part in the one before, or at the start for all. */
static bool open_own_rounds(cubesum_session *self) {
    const round_driver *driver = &self->tools.driver;
    bool holds = true;
    for (size_t i = 0; i < self->plan->table_count; i++)
        if (driver->round == 0 || session_takes_part(self, &self->tables[i].cube, driver->round - 1))
            holds &= table_open_round(&self->tables[i], driver->tables[i].stored);
    return holds;
}

static cubesum_status open_round(cubesum_session *self, cubesum_error *error) {
    CUBESUM_TRY(driver_advance(&self->tools.driver, error));
    if (self->plan->is_batched ? batching_open_round(&self->batching) : open_own_rounds(self))
        return CUBESUM_OK;
    CUBESUM_TRY(diagnose_zerochecks(self->tables, self->plan->table_count, self->plan->claim_count, error));
    return FAULTY_MACHINE(error, "the claims' sums are wrong though no row fails");
}

cubesum_status session_open(cubesum_context *context, cubesum_session **session, arena memory,
                            cubesum_status status, const session_plan *plan, const session_inputs *inputs,
                            cubesum_error *error) {
    cubesum_session *self = status == CUBESUM_OK ? ARENA_ARRAY(&memory, cubesum_session, 1) : NULL;
    if (!self) {
        arena_free(&memory);
        return comm_agree(context->comm, status == CUBESUM_OK ? OUT_OF_MEMORY(error) : status, 0, error);
    }
    self->memory = memory;
    self->context = context;
    self->plan = plan;
    status = open_tables(self, inputs, error);
    bool is_compared = status == CUBESUM_OK && context->comm->ranks > 1;
    uint64_t fingerprint = is_compared ? fingerprint_of(self) : 0;
    activity_span copying = activity_begin(context, ACTIVITY_SUMCHECK);
    status = reading_start(&self->tools.reading, context, status, fingerprint, error);
    activity_end(&copying);
    if (status == CUBESUM_OK)
        status = open_round(self, error);
    if (status == CUBESUM_OK)
        *session = self;
    else
        session_close(self);
    return status;
}

void session_close(cubesum_session *self) {
    arena memory = self->memory; /* in which the session itself lies */
    arena_free(&memory);
}

cubesum_status session_bind(cubesum_session *self, element challenge, cubesum_error *error) {
    unsigned round = self->tools.driver.round;
    if (self->plan->is_batched)
        batching_bind(&self->batching, challenge);
    driver_bind(&self->tools.driver, challenge);
    for (table_prover *table = self->tables; table < self->tables + self->plan->table_count; table++)
        if (session_takes_part(self, &table->cube, round))
            table_bind(table, challenge);
    cubesum_status status = open_round(self, error);
    self->has_failed = status != CUBESUM_OK;
    return status;
}

cubesum_status session_check_flags(cubesum_session *self, cubesum_error *error) {
    cubesum_status status = reading_check_flags(&self->tools.reading, error);
    self->has_failed = status != CUBESUM_OK;
    return status;
}
