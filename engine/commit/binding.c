#include "binding.h"

#include "engine/statement/instance.h"

cubesum_status binding_plan_make(binding_plan *self, planner *total, const cubesum_data *data,
                                 const trace *tables, size_t count, cubesum_error *error) {
    count = data->commitment ? 0 : count;
    *self = (binding_plan){.data = data};
    ARENA_TRY(self->tables, total->memory, count, error);
    for (size_t i = 0; i < count; i++) {
        if (tables[i].shard.height == 0)
            continue;
        CUBESUM_TRY(merkle_plan_make(&self->tables[self->table_count], total, &tables[i], error));
        self->gathered_words += self->tables[self->table_count++].gathered_words;
    }
    if (count > 0) {
        planner_add_agreement(total);
        count_collective(&total->cost.sent, total->machine.ranks, self->gathered_words);
    }
    return CUBESUM_OK;
}

static cubesum_status hash_own_rows(cubesum_context *context, const binding_plan *plan, uint64_t *own,
                                    cubesum_error *error) {
    double cells = 0;
    for (size_t i = 0; i < plan->table_count; i++)
        cells += reading_plan_cells(&plan->tables[i].reading);
    context_begin_work(context, "hashing", cells);
    for (size_t i = 0, at = 0; i < plan->table_count; at += plan->tables[i++].gathered_words)
        CUBESUM_TRY(merkle_make_own_nodes(context, &plan->tables[i], own + at, error));
    return CUBESUM_OK;
}

/* One sum gathers the nodes of all tables. */
static cubesum_status hash_tables(cubesum_context *context, const binding_plan *plan, sha256 *hasher,
                                  cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    size_t words = plan->gathered_words;
    uint64_t *own = ARENA_ARRAY(&memory, uint64_t, words), *all = ARENA_ARRAY(&memory, uint64_t, words);
    CUBESUM_TRY(comm_agree(context->comm,
                           all ? hash_own_rows(context, plan, own, error) : OUT_OF_MEMORY(error), 0, error));
    CUBESUM_TRY(comm_sum(context->comm, memcpy(all, own, words * sizeof *own), words, error));
    for (size_t i = 0, at = 0; i < plan->table_count; at += plan->tables[i++].gathered_words)
        CUBESUM_TRY(merkle_hash_roots(context->host, &plan->tables[i], hasher, own + at, all + at, error));
    return CUBESUM_OK;
}

cubesum_status binding_find(cubesum_context *context, const binding_plan *plan, digest *binding,
                            cubesum_error *error) {
    if (plan->data->commitment)
        return digest_commitment(binding, plan->data->commitment, plan->data->commitment_bytes, error);
    sha256 hasher = sha256_open();
    digest_text(&hasher, "cubesum tables");
    cubesum_status status = hash_tables(context, plan, &hasher, error);
    *binding = sha256_finish(&hasher);
    cubesum_status closed = close_hasher(&hasher, status == CUBESUM_OK ? error : NULL);
    return status == CUBESUM_OK ? closed : status;
}
