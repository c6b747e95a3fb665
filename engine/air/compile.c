/* Expressions as written, to a program. */
#include "builder.h"
#include "engine/base/arguments.h"
#include "graph.h"
#include "kernels/hash/sha256.h"
#include "terms.h"

#include <stdlib.h>

typedef struct lowered {
    uint32_t value;
    unsigned degree; /* as written; it stops counting above CUBESUM_MAX_DEGREE */
} lowered;

static unsigned capped(uint64_t degree) { return (unsigned)min_u64(degree, CUBESUM_MAX_DEGREE + 1); }

static lowered apply(graph *values, opcode op, lowered a, lowered b) {
    return (lowered){graph_apply(values, op, a.value, b.value),
                     capped(op == OP_MUL ? a.degree + b.degree : max_u64(a.degree, b.degree))};
}

static lowered power_of(graph *values, lowered base, uint64_t exponent) {
    if (exponent == 0)
        return (lowered){graph_literal(values, 1), 0};
    lowered power = base;
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
        power = apply(values, OP_MUL, power, power);
        if (exponent >> bit & 1)
            power = apply(values, OP_MUL, power, base);
    }
    return power;
}

static void note_use(cubesum_program *program, input_use **uses, size_t *count, const node *part) {
    input_use added = {(uint32_t)part->number, part->type, part->kind == NODE_NEXT,
                       part->name ? arena_copy_text(&program->memory, part->name) : NULL};
    if (ARENA_GROW(&program->memory, *uses, *count))
        (*uses)[(*count)++] = added;
}

/* Gives its number among the selectors. */
static uint32_t note_pattern(cubesum_program *program, const cubesum_builder *builder, const node *part) {
    pattern_spec spec = builder->patterns[part->pattern];
    spec.name = spec.name ? arena_copy_text(&program->memory, spec.name) : NULL;
    spec.values =
        spec.values ? arena_copy(&program->memory, spec.values, spec.period, sizeof *spec.values) : NULL;
    if (ARENA_GROW(&program->memory, program->patterns, program->pattern_uses))
        program->patterns[program->pattern_uses++] = (pattern_use){part->pattern, spec};
    return SELECTOR_COUNT + part->pattern;
}

static lowered lower(graph *values, const cubesum_builder *builder, const node *part, lowered a, lowered b) {
    cubesum_program *program = values->program;
    uint32_t index = node_is_pattern(part) ? note_pattern(program, builder, part) : (uint32_t)part->number;
    switch (part->kind) {
    case NODE_CONSTANT:
        return (lowered){graph_literal(values, part->number), 0};
    case NODE_PUBLIC:
        note_use(program, &program->publics, &program->public_uses, part);
        return (lowered){graph_public(values, index), 0};
    case NODE_COLUMN:
    case NODE_NEXT:
        note_use(program, &program->columns, &program->column_uses, part);
        return (lowered){
            graph_input(values, part->kind == NODE_NEXT ? OP_NEXT : OP_COLUMN, index, part->type), 1};
    case NODE_SELECTOR:
    case NODE_PERIODIC:
    case NODE_NEXT_PERIODIC:
        program->has_selectors = true;
        return (lowered){graph_input(values, OP_SELECTOR, index, CUBESUM_BASE), 1};
    case NODE_ADD:
        return apply(values, OP_ADD, a, b);
    case NODE_SUB:
        return apply(values, OP_SUB, a, b);
    case NODE_MUL:
        return apply(values, OP_MUL, a, b);
    case NODE_NEG:
        return apply(values, OP_SUB, (lowered){graph_literal(values, 0), 0}, a);
    case NODE_POW:
        return power_of(values, a, part->number);
    default:
        return a;
    }
}

static cubesum_status lower_outputs(graph *values, uint32_t *roots, cubesum_builder *builder,
                                    const cubesum_expr *outputs, cubesum_error *error) {
    cubesum_program *program = values->program;
    node_order order;
    CUBESUM_TRY(
        walk_expressions(builder, values->memory, &order, outputs, program->info.output_count, error));
    lowered *results;
    ARENA_TRY(results, values->memory, order.count, error);
    const node *nodes = builder->nodes;
    for (uint32_t i = 0; i < order.count; i++) {
        const node *part = &nodes[order.nodes[i]];
        results[i] =
            lower(values, builder, part, results[nodes[part->a].position], results[nodes[part->b].position]);
    }
    program->code.degree = 1;
    for (size_t i = 0; i < program->info.output_count; i++) {
        const node *root = &nodes[outputs[i]];
        if (results[root->position].degree > CUBESUM_MAX_DEGREE)
            return program->info.output_count == 1
                       ? INVALID(error, "the expression's degree is above the limit of %d",
                                 CUBESUM_MAX_DEGREE)
                       : INVALID(error, "the degree of expression %zu is above the limit of %d", i,
                                 CUBESUM_MAX_DEGREE);
        roots[i] = results[root->position].value;
        program->code.degree = (unsigned)max_u64(program->code.degree, results[root->position].degree);
        program->texts[i] = root->text ? arena_copy_text(&program->memory, root->text) : NULL;
    }
    return CUBESUM_OK;
}

static cubesum_status name_code(bytecode *code, cubesum_field field, cubesum_error *error) {
    sha256 hasher = sha256_open();
    uint32_t shape[] = {field, code->length, code->degree};
    sha256_add(&hasher, shape, sizeof shape);
    sha256_add(&hasher, code->instructions, code->length * sizeof *code->instructions);
    sha256_add(&hasher, code->pieces, code->piece_count * sizeof *code->pieces);
    digest name = sha256_finish(&hasher);
    memcpy(code->id, &name, sizeof code->id);
    return close_hasher(&hasher, error);
}

static cubesum_status compile(cubesum_builder *builder, cubesum_program *program, const cubesum_expr *outputs,
                              cubesum_error *error) {
    SCOPED(arena_free) arena scratch = {0};
    graph values;
    uint32_t *roots = ARENA_ARRAY(&scratch, uint32_t, program->info.output_count);
    program->texts = ARENA_ARRAY(&program->memory, const char *, program->info.output_count);
    if (!roots || !program->texts || !graph_open(&values, &scratch, program))
        return OUT_OF_MEMORY(error);
    CUBESUM_TRY(lower_outputs(&values, roots, builder, outputs, error));
    instruction *instructions = pieces_cut(&values, roots);
    if (!instructions || !slots_assign(&scratch, &program->code, instructions))
        return OUT_OF_MEMORY(error);
    program->info.degree = program->code.degree;
    program->product_count = terms_count_products(program);
    return name_code(&program->code, program->field->id, error);
}

cubesum_status compile_program(cubesum_builder *builder, cubesum_program **program,
                               const cubesum_expr *outputs, size_t output_count, cubesum_error *error) {
    cubesum_program *created = calloc(1, sizeof *created);
    if (!created)
        return OUT_OF_MEMORY(error);
    created->field = builder->field;
    created->info =
        (cubesum_program_info){.output_count = output_count, .public_count = builder->public_count};
    cubesum_status status = compile(builder, created, outputs, error);
    if (status == CUBESUM_OK)
        *program = created;
    else
        cubesum_program_destroy(created);
    return status;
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
    return compile_program(builder, program, outputs, output_count, error);
}
