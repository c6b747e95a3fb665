/* The machine code that a session's schedule calls for. */
#include "engine/air/terms.h"
#include "session_plan.h"

/* A streamed table sums its chunks, each of which is folded into a buffer first. */
static column_access access_of(const table_plan *table, const step *each) {
    if (each->where != ON_DEVICE || each->rounds == 0)
        return ACCESS_NONE;
    if (each->is_skip)
        return sample_tile_bits(step_rest(each).rows) == MOST_TILE_BITS ? ACCESS_SAMPLES : ACCESS_NONE;
    if (each == table->schedule->steps) {
        subcube_split look = shard_subcubes(each->input, each->rounds);
        return unfolded_access(&look, trace_is_uniform(table->view.trace, each->is_streamed));
    }
    bool is_folded = each->fold == FOLD_STORED || each->fold_bits == 0 || each->is_streamed;
    return is_folded && each->rounds == 1 ? ACCESS_FOLDED : ACCESS_NONE;
}

static uint64_t points_of(const claim_plan *claim, const step *each) {
    uint64_t subcubes = step_rest(each).rows;
    if (!each->is_skip)
        return claim->is_expanded ? 0 : subcubes * grid_points(claim->program->code.degree, each->rounds);
    return subcubes * (claim->cosets - claim->first_coset) << each->rounds;
}

static code_request request_of(const table_plan *table, const claim_plan *claim, bool takes_all) {
    code_request request = {claim->program->field->id, &claim->program->code, {0}};
    FOR_EACH_STEP(each, table->schedule) {
        column_access access = access_of(table, each);
        uint64_t points = access == ACCESS_NONE ? 0 : points_of(claim, each);
        if (points > 0)
            request.points[access] = takes_all ? UINT64_MAX : request.points[access] + points;
    }
    return request;
}

cubesum_status code_add_session(planner *total, const session_plan *self, cubesum_error *error) {
    if (!total->machine.is_gpu)
        return CUBESUM_OK;
    code_list all = {0};
    ARENA_TRY(all.requests, total->memory, total->code.count + self->claim_count, error);
    for (; all.count < total->code.count; all.count++)
        all.requests[all.count] = total->code.requests[all.count];
    for (const table_plan *table = self->tables; table < self->tables + self->table_count; table++)
        for (const claim_plan *claim = table->claims; claim < table->claims + table->claim_count; claim++)
            if (!claim->is_expanded || table->skip)
                all.requests[all.count++] =
                    request_of(table, claim, total->machine.tuning.always_runs_compiled);
    total->code = all;
    return CUBESUM_OK;
}

cubesum_status cubesum_program_prepare(cubesum_context *context, const cubesum_program *program,
                                       cubesum_error *error) {
    REQUIRE(context, error);
    REQUIRE(program, error);
    if (!context->main->ops->code ||
        (terms_are_products(program, true) && !context->tuning.avoids_tuned_kernels))
        return CUBESUM_OK;
    bool reads_ext_column = false;
    for (size_t i = 0; i < program->column_uses; i++)
        reads_ext_column |= program->columns[i].type == CUBESUM_EXT;
    code_request request = {program->field->id, &program->code, {0}};
    for (int access = 0; access < ACCESS_COUNT; access++)
        request.points[access] =
            reads_ext_column && (access == ACCESS_QUADS || access == ACCESS_APART) ? 0 : UINT64_MAX;
    context_expect_code(context, (code_list){&request, 1}, true);
    return context_await_code(context, (code_list){&request, 1}, error);
}
