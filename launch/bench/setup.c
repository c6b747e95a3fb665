#include "setup.h"

#include "engine/prover/residence.h"
#include "tables.h"

typedef struct pinned_block {
    backend *main;
    void *bytes;
} pinned_block;

static void unpin(void *owner) {
    const pinned_block *block = owner;
    if (block->bytes)
        block->main->ops->pin(block->main, block->bytes, 0);
}

static cubesum_status give_sources(backend *main, arena *memory, trace *table, const table_repeat *repeat,
                                   bench_origin origin, cubesum_error *error) {
    host_block block = {0};
    if (repeat && table->source_count > 0)
        CUBESUM_TRY(tables_repeat(memory, table, repeat->height, repeat->period, error));
    if (origin != BENCH_FROM_SOURCE)
        CUBESUM_TRY(tables_move_to_host(memory, table, &block, error));
    if (origin != BENCH_FROM_PINNED || !main->ops->pin || !block.bytes)
        return CUBESUM_OK;
    pinned_block *pinned = arena_take_owner(memory, sizeof *pinned, unpin);
    if (!pinned || !main->ops->pin(main, block.bytes, block.size))
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "the tables cannot be pinned in host memory");
    *pinned = (pinned_block){main, block.bytes};
    return CUBESUM_OK;
}

cubesum_status setup_open(bench_setup *self, const bench_job *wanted, const phase *const *phases,
                          cubesum_error *error) {
    proof_inputs *inputs = &self->given;
    CUBESUM_TRY(inputs_read(inputs, &(planner){&self->memory, .machine = context_machine(self->context)},
                            wanted->statement, wanted->data, error));
    if (wanted->subject == BENCH_NTT) /* before a column of that size is made */
        CUBESUM_TRY(argument_subgroup(inputs->traces->field, inputs->traces->shard.variables, error));
    for (size_t i = 0; i < inputs->instance->system->table_count; i++) {
        self->input_bytes += inputs->traces[i].row_bytes * inputs->traces[i].shard.rows;
        CUBESUM_TRY(give_sources(self->context->main, &self->memory, &inputs->traces[i],
                                 wanted->repeats ? &wanted->repeats[i] : NULL, wanted->origin, error));
    }
    return residence_load(self->context, &self->plan, (proof_job){inputs, phases}, 'B', error);
}

void setup_close(bench_setup *self) {
    proof_plan_close(&self->plan);
    arena_free(&self->memory);
}

void setup_await_code(const bench_setup *self, cubesum_error *unprepared) {
    context_expect_code(self->context, self->plan.code, true);
    (void)context_await_code(self->context, self->plan.code, unprepared);
}

cubesum_status bench_output_compare(const bench_output *made, const bench_output *checked,
                                    cubesum_error *error) {
    const cubesum_proof *proof = made->proof;
    bool is_same = proof
                       ? proof->byte_count == checked->proof->byte_count &&
                             memcmp(proof->bytes, checked->proof->bytes, proof->byte_count) == 0
                       : memcmp(made->values, checked->values, made->value_count * sizeof *made->values) == 0;
    return is_same ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_FAILED, "two runs gave different proofs");
}

void bench_output_free(bench_output *made) {
    cubesum_proof_destroy(made->proof);
    arena_free(&made->memory);
}
