/* Expressions to bytecode. Each instruction first writes a slot of its own; slots are then shared out. */
#include "builder.h"
#include "engine/arguments.h"
#include "program.h"

#include <stdlib.h>

typedef struct lowered {
    operand at;
    value_level level;
    unsigned degree; /* as written; it stops counting above CUBESUM_MAX_DEGREE */
} lowered;

/* Running out of memory leaves the arrays as they were, and is noticed once, from the arena. */
typedef struct compiler {
    cubesum_program *program;
    instruction *instructions;
    uint32_t length;
} compiler;

static unsigned capped(uint64_t degree) { return (unsigned)min_u64(degree, CUBESUM_MAX_DEGREE + 1); }

static lowered add_constant(compiler *self, constant added) {
    cubesum_program *program = self->program;
    lowered result = {operand_make(OPERAND_CONSTANT, (uint32_t)program->constant_count),
                      added.kind == CONSTANT_LITERAL ? BASE_ALWAYS : BASE_NEVER, 0};
    constant *grown = arena_grow(&program->memory, program->constants, program->constant_count, sizeof added);
    if (grown)
        (program->constants = grown)[program->constant_count++] = added;
    return result;
}

static lowered add_column(compiler *self, column_use added) {
    cubesum_program *program = self->program;
    column_use *grown = arena_grow(&program->memory, program->uses, program->use_count, sizeof added);
    if (grown)
        (program->uses = grown)[program->use_count++] = added;
    return (lowered){operand_make(OPERAND_COLUMN, added.index),
                     added.type == CUBESUM_BASE ? BASE_UNTIL_FOLDED : BASE_NEVER, 1};
}

static lowered emit(compiler *self, opcode op, lowered a, lowered b) {
    instruction added = {(uint8_t)op, (uint8_t)a.level, (uint8_t)b.level, self->length, a.at, b.at};
    instruction *grown = arena_grow(&self->program->memory, self->instructions, self->length, sizeof added);
    if (grown)
        (self->instructions = grown)[self->length++] = added;
    return (lowered){operand_make(OPERAND_SLOT, added.slot), (value_level)max_u64(a.level, b.level),
                     capped(op == OP_MUL ? a.degree + b.degree : max_u64(a.degree, b.degree))};
}

static lowered emit_power(compiler *self, lowered base, uint64_t exponent) {
    if (exponent == 0)
        return add_constant(self, (constant){CONSTANT_LITERAL, 1});
    lowered power = base;
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
        power = emit(self, OP_MUL, power, power);
        if (exponent >> bit & 1)
            power = emit(self, OP_MUL, power, base);
    }
    return power;
}

static lowered lower(compiler *self, const node *part, lowered a, lowered b) {
    switch (part->kind) {
    case NODE_CONSTANT:
        return add_constant(self, (constant){CONSTANT_LITERAL, part->number});
    case NODE_PUBLIC:
        return add_constant(self, (constant){CONSTANT_PUBLIC, part->number});
    case NODE_COLUMN:
        return add_column(self, (column_use){(uint32_t)part->number, part->type});
    case NODE_ADD:
        return emit(self, OP_ADD, a, b);
    case NODE_SUB:
        return emit(self, OP_SUB, a, b);
    case NODE_MUL:
        return emit(self, OP_MUL, a, b);
    case NODE_NEG:
        return emit(self, OP_SUB, add_constant(self, (constant){CONSTANT_LITERAL, 0}), a);
    case NODE_POW:
        return emit_power(self, a, part->number);
    default:
        return a;
    }
}

/* Each output joins the total as soon as it is known, so that its slot is free again. */
static lowered lower_all(compiler *self, lowered *values, const cubesum_builder *builder, node_order order,
                         const cubesum_expr *outputs, size_t output_count) {
    const node *nodes = builder->nodes;
    lowered total = {0};
    uint32_t done = 0;
    for (size_t i = 0; i < output_count; i++) {
        for (; done <= nodes[outputs[i]].position; done++) {
            const node *part = &nodes[order.nodes[done]];
            values[done] =
                lower(self, part, values[nodes[part->a].position], values[nodes[part->b].position]);
        }
        lowered term = values[nodes[outputs[i]].position];
        if (output_count > 1)
            term = emit(self, OP_MUL, term, add_constant(self, (constant){CONSTANT_WEIGHT, i}));
        total = i == 0 ? term : emit(self, OP_ADD, total, term);
    }
    return total;
}

typedef struct slot_pool {
    uint32_t *readers; /* by instruction: the uses of its result that are still to come */
    uint32_t *free, free_count;
} slot_pool;

static void count_reader(slot_pool *pool, operand value) {
    if (operand_kind_of(value) == OPERAND_SLOT)
        pool->readers[operand_index(value)]++;
}

static void read_slot(slot_pool *pool, const instruction *instructions, operand *value) {
    if (operand_kind_of(*value) != OPERAND_SLOT)
        return;
    uint32_t writer = operand_index(*value), slot = instructions[writer].slot;
    if (--pool->readers[writer] == 0)
        pool->free[pool->free_count++] = slot;
    *value = operand_make(OPERAND_SLOT, slot);
}

/* A slot is free again after its last reader, so there are only as many as values live at once. */
static void share_slots(bytecode *code, instruction *instructions, slot_pool *pool) {
    for (instruction *step = instructions; step < instructions + code->length; step++) {
        count_reader(pool, step->a);
        count_reader(pool, step->b);
    }
    count_reader(pool, code->result);
    for (uint32_t at = 0; at < code->length; at++) {
        instruction *step = &instructions[at];
        read_slot(pool, instructions, &step->a);
        read_slot(pool, instructions, &step->b);
        step->slot = pool->free_count ? pool->free[--pool->free_count] : code->slots++;
        if (pool->readers[at] == 0)
            pool->free[pool->free_count++] = step->slot;
    }
    read_slot(pool, instructions, &code->result);
}

static cubesum_status compile(cubesum_builder *builder, arena *scratch, cubesum_program *program,
                              const cubesum_expr *outputs, cubesum_error *error) {
    node_order order;
    CUBESUM_TRY(builder_walk(builder, scratch, &order, outputs, program->output_count, error));
    lowered *values = ARENA_ARRAY(scratch, lowered, order.count);
    compiler self = {program, ARENA_ARRAY(&program->memory, instruction, 0), 0};
    if (!values || !self.instructions)
        return OUT_OF_MEMORY(error);
    lowered total = lower_all(&self, values, builder, order, outputs, program->output_count);
    slot_pool pool = {ARENA_ARRAY(scratch, uint32_t, self.length),
                      ARENA_ARRAY(scratch, uint32_t, self.length), 0};
    if (!pool.readers || !pool.free || program->memory.is_exhausted)
        return OUT_OF_MEMORY(error);
    if (total.degree > CUBESUM_MAX_DEGREE)
        return INVALID(error, "the expression's degree is above the limit of %d", CUBESUM_MAX_DEGREE);
    bytecode *code = &program->code;
    *code = (bytecode){.instructions = self.instructions,
                       .length = self.length,
                       .result = total.at,
                       .degree = (unsigned)max_u64(total.degree, 1)};
    share_slots(code, self.instructions, &pool);
    return CUBESUM_OK;
}

cubesum_status cubesum_program_compile(cubesum_builder *builder, cubesum_program **program,
                                       const cubesum_expr *outputs, size_t output_count,
                                       cubesum_error *error) {
    REQUIRE(program, error);
    *program = NULL;
    REQUIRE(builder, error);
    REQUIRE(outputs, error);
    if (output_count == 0 || output_count > CUBESUM_MAX_COLUMNS)
        return INVALID(error, "a program has from 1 to %d outputs", CUBESUM_MAX_COLUMNS);
    cubesum_program *created = calloc(1, sizeof *created);
    if (!created)
        return OUT_OF_MEMORY(error);
    created->field = builder->field;
    created->public_count = builder->public_count;
    created->output_count = output_count;
    arena scratch = {0};
    cubesum_status status = compile(builder, &scratch, created, outputs, error);
    arena_free(&scratch);
    if (status == CUBESUM_OK)
        *program = created;
    else
        cubesum_program_destroy(created);
    return status;
}
