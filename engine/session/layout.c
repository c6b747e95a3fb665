/* Where everything lies in a site's one block of memory. The same walk sizes the block and then carves it,
 * which is why the workspace query is exact. */
#include "session.h"

typedef struct carver {
    site *site;
    workspace used;
} carver;

/* NULL while the block is only being sized. */
static void *carve(carver *self, uint64_t count, uint64_t item_bytes) {
    size_t offset = workspace_reserve(&self->used, count, item_bytes);
    return self->site->memory.bytes ? self->site->memory.bytes + offset : NULL;
}

static const void *carve_copy(carver *self, const void *items, uint64_t count, uint64_t item_bytes) {
    void *copy = carve(self, count, item_bytes);
    backend *holder = self->site->backend;
    if (copy && count > 0)
        holder->ops->upload(holder, copy, 0, items, 0, count * item_bytes, 1);
    return copy;
}

/* The most that any of a table's steps needs at a site. */
typedef struct needs {
    uint64_t buffer_rows[2], result_words, scratch_bytes, eq_entries;
} needs;

static void raise_to(uint64_t *most, uint64_t need) { *most = max_u64(*most, need); }

static needs needs_of(const session_table *table, site_id id, const backend *runner) {
    needs most = {0};
    for (const step *next = table->steps; next < table->steps + table->step_count; next++) {
        share folded = share_folded(next->input, next->fold_bits), rest = share_folded(folded, next->rounds);
        if (next->fate == FOLD_GATHERED && id == SITE_HOST)
            raise_to(&most.buffer_rows[next->buffer], folded.height);
        if (next->site != id)
            continue;
        if (next->fate == FOLD_KEPT)
            raise_to(&most.buffer_rows[next->buffer], folded.rows);
        raise_to(&most.result_words, step_result_words(table, next));
        for (size_t i = 0; next->rounds > 0 && i < table->claim_count; i++) {
            const session_claim *claim = &table->claims[i];
            for (const session_term *part = claim->terms; part < claim->terms + claim->term_count; part++)
                raise_to(&most.scratch_bytes,
                         runner->ops->scratch_bytes(runner, &part->code, next->rounds, rest.rows));
            raise_to(&most.eq_entries, eq_factor_entries(rest.variables));
        }
    }
    return most;
}

/* While sizing, `passes` is NULL. */
static void carve_claims(carver *self, claim_pass *passes, const session_table *table, uint64_t eq_entries) {
    for (size_t i = 0; i < table->claim_count; i++) {
        const session_claim *claim = &table->claims[i];
        element *eq_factors = carve(self, claim->eq ? eq_entries : 0, sizeof(element));
        for (const session_term *part = claim->terms; part < claim->terms + claim->term_count; part++) {
            claim_pass pass = {.code = part->code, .eq_factors = eq_factors};
            if (!is_product(&part->code)) {
                pass.code.instructions =
                    carve_copy(self, pass.code.instructions, pass.code.length, sizeof(instruction));
                pass.constants =
                    carve_copy(self, claim->constants, claim->program->constant_count, sizeof(element));
                pass.at_zero = claim->at_zero;
            }
            if (passes)
                *passes++ = pass;
        }
    }
}

/* Returns the size. Until this runs on real memory, a table's stored columns are listed on the host. */
static size_t carve_site(cubesum_session *session, site_id id) {
    site *place = &session->sites[id];
    carver self = {place, {0}};
    uint64_t scratch_bytes = 0;
    place->result_words = 0;
    for (session_table *table = session->tables; table < session->tables + session->table_count; table++) {
        needs most = needs_of(table, id, place->backend);
        uint32_t columns = table->data.column_count;
        if (id == SITE_MAIN)
            table->stored.list = carve_copy(&self, table->stored.list, columns, sizeof(column));
        for (int i = 0; i < 2; i++)
            table->sites[id].buffers[i] = carve(&self, most.buffer_rows[i] * columns, sizeof(element));
        carve_claims(&self, table->sites[id].passes, table, most.eq_entries);
        place->result_words += most.result_words;
        raise_to(&scratch_bytes, most.scratch_bytes);
    }
    place->results = carve(&self, place->result_words, sizeof(uint64_t));
    place->scratch = carve(&self, scratch_bytes, 1);
    return self.used.size;
}

void session_measure(cubesum_session *session) {
    for (site_id id = 0; id < SITE_COUNT; id++)
        session->sites[id].memory.size = carve_site(session, id);
}

static cubesum_status load_table(cubesum_session *session, session_table *table, cubesum_error *error) {
    arena *memory = &session->memory;
    unsigned most_rounds = 0;
    for (unsigned i = 0; i < table->step_count; i++)
        most_rounds = (unsigned)max_u64(most_rounds, table->steps[i].rounds);
    for (session_claim *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
        for (session_term *part = claim->terms; part < claim->terms + claim->term_count; part++)
            part->grid = ARENA_ARRAY(memory, element, grid_points(part->code.degree, most_rounds));
        claim->at_zero = program_evaluate(claim->program, session->slots, claim->constants, NULL);
    }
    for (site_id id = 0; id < SITE_COUNT; id++)
        table->sites[id].passes = ARENA_ARRAY(memory, claim_pass, table->term_count);
    column *columns = ARENA_ARRAY(memory, column, table->data.column_count);
    if (!columns)
        return OUT_OF_MEMORY(error);
    CUBESUM_TRY(table_data_load(session->context, &table->data, error));
    table_data_columns(&table->data, columns);
    table->stored = (column_set){.list = columns, .count = table->data.column_count};
    return CUBESUM_OK;
}

cubesum_status session_load(cubesum_session *session, cubesum_error *error) {
    site *main = &session->sites[SITE_MAIN], *host = &session->sites[SITE_HOST];
    uint64_t slots = 0;
    for (size_t i = 0; i < session->claim_count; i++)
        raise_to(&slots, session->claims[i]->program->code.slots);
    CUBESUM_TRY(workspace_allocate(session->context, &main->memory, error));
    host->memory.bytes = arena_take(&session->memory, host->memory.size, 1);
    session->totals =
        ARENA_ARRAY(&session->memory, uint64_t, max_u64(main->result_words, host->result_words));
    session->slots = ARENA_ARRAY(&session->memory, element, slots);
    if (!session->slots)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < session->table_count; i++)
        CUBESUM_TRY(load_table(session, &session->tables[i], error));
    for (site_id id = 0; id < SITE_COUNT; id++)
        carve_site(session, id);
    main->backend->ops->clear(main->backend, main->results, main->result_words * sizeof *main->results);
    return backend_status(main->backend, error);
}
