/* From a graph to pieces of instructions, with few values alive at a time.
 *
 * A piece computes all that its outputs need, so a value that two pieces use is computed twice. A cheap value
 * is also computed again within a piece, rather than kept for long. Neither makes the code more than a
 * constant times as long as the graph: a cheap value has a bounded cost, and no piece ends before it has
 * computed as many values for the first time as it has repeated dear ones. */
#include "graph.h"

enum {
    CHEAP_COST = 12,   /* instructions, if nothing were shared */
    KEPT_FOR = 96,     /* instructions without a use, after which a cheap value is given up */
    SHORT_PIECE = 96,  /* from here on a piece ends where that loses little */
    LONG_PIECE = 4096, /* and from here on wherever it can */
    COST_LIMIT = 1 << 20
};

typedef struct value_facts {
    uint32_t cost;                      /* up to COST_LIMIT */
    uint32_t slots;                     /* to compute it as a tree, by Sethi and Ullman */
    uint32_t first_output, last_output; /* that would compute it, and read it, if there were one piece */
    uint32_t end;                       /* of its latest instruction; 0 before any */
    uint32_t last_use;
} value_facts;

/* A value whose operands are being computed, in the order given. */
typedef struct pending {
    uint32_t value, operands_done;
} pending;

typedef struct cutter {
    const graph *graph;
    value_facts *facts;
    pending *path;
    instruction *instructions;
    uint32_t length;
    code_piece current;
    uint32_t fresh, repeated;
    uint64_t wanted_later; /* the cost of the piece's dear values that later outputs read */

    struct released {
        uint32_t piece_start;
        uint64_t cost;
    } * after_output;
} cutter;

static void weigh_values(const cutter *self) {
    for (uint32_t i = 0; i < self->graph->count; i++) {
        graph_value value = self->graph->values[i];
        value_facts *facts = &self->facts[i];
        *facts = (value_facts){.cost = 1, .slots = 1, .first_output = UINT32_MAX};
        if (!is_arithmetic(value.op))
            continue;
        const value_facts *a = &self->facts[value.a], *b = &self->facts[value.b];
        facts->cost = min_u32(1 + a->cost + (a == b ? 0 : b->cost), COST_LIMIT);
        facts->slots = (uint32_t)max_u64(a->slots, b->slots) + (a != b && a->slots == b->slots);
    }
}

static void note_reader(value_facts *read, uint32_t output) {
    read->first_output = min_u32(read->first_output, output);
    read->last_output = (uint32_t)max_u64(read->last_output, output);
}

static void find_readers(const cutter *self, const uint32_t *outputs) {
    for (uint32_t i = 0; i < self->graph->program->info.output_count; i++)
        note_reader(&self->facts[outputs[i]], i);
    for (uint32_t i = self->graph->count; i-- > 0;) {
        graph_value value = self->graph->values[i];
        if (is_arithmetic(value.op) && self->facts[i].first_output != UINT32_MAX) {
            note_reader(&self->facts[value.a], self->facts[i].first_output);
            note_reader(&self->facts[value.b], self->facts[i].first_output);
        }
    }
}

static void append(cutter *self, instruction added) {
    if (ARENA_GROW(self->graph->memory, self->instructions, self->length))
        self->instructions[self->length++] = added;
    self->current.level = (uint32_t)max_u64(self->current.level, added.level);
}

/* Whether the piece holds the value for one more use. A literal or constant costs less than its slot. */
static bool reuse(const cutter *self, uint32_t value) {
    value_facts *facts = &self->facts[value];
    bool is_given_up = self->graph->values[value].op <= OP_CONSTANT ||
                       (facts->cost <= CHEAP_COST && self->length - facts->last_use > KEPT_FOR);
    facts->last_use = self->length;
    return facts->end > self->current.first && !is_given_up;
}

static void account(cutter *self, const value_facts *facts, uint32_t output) {
    self->fresh += facts->end == 0;
    if (facts->cost <= CHEAP_COST)
        return;
    self->repeated += facts->end > 0;
    if (facts->last_output <= output)
        return;
    struct released *later = &self->after_output[facts->last_output];
    if (later->piece_start != self->current.first)
        *later = (struct released){self->current.first, 0};
    later->cost += facts->cost;
    self->wanted_later += facts->cost;
}

static void append_value(cutter *self, uint32_t number, uint32_t output) {
    const graph_value *values = self->graph->values, *value = &values[number];
    instruction added = {
        .op = (uint8_t)value->op, .level = (uint8_t)value->level, .a = value->a, .b = value->b};
    if (is_arithmetic(value->op)) {
        added.a_level = (uint8_t)values[value->a].level;
        added.b_level = (uint8_t)values[value->b].level;
        added.a = self->facts[value->a].end - 1;
        added.b = self->facts[value->b].end - 1;
    }
    account(self, &self->facts[number], output);
    append(self, added);
    self->facts[number].end = self->facts[number].last_use = self->length;
}

/* Depth first, and the operand that needs more slots before the other. */
static void append_output(cutter *self, uint32_t root, uint32_t output) {
    size_t depth = 0;
    if (!reuse(self, root))
        self->path[depth++] = (pending){root, 0};
    while (depth > 0) {
        pending *top = &self->path[depth - 1];
        graph_value value = self->graph->values[top->value];
        if (!is_arithmetic(value.op) || top->operands_done == 2) {
            append_value(self, self->path[--depth].value, output);
            continue;
        }
        bool a_leads = self->facts[value.a].slots >= self->facts[value.b].slots;
        uint32_t operand = a_leads == (top->operands_done++ == 0) ? value.a : value.b;
        if (!reuse(self, operand))
            self->path[depth++] = (pending){operand, 0};
    }
    append(self, (instruction){.op = OP_OUTPUT,
                               .a_level = (uint8_t)self->graph->values[root].level,
                               .a = self->facts[root].end - 1,
                               .b = output});
    self->fresh++;
    if (self->after_output[output].piece_start == self->current.first)
        self->wanted_later -= self->after_output[output].cost;
}

static bool should_end_piece(const cutter *self) {
    uint32_t length = self->length - self->current.first;
    return length >= SHORT_PIECE && self->graph->program->code.piece_count + 1 < MAX_PIECES &&
           self->repeated <= self->fresh && (2 * self->wanted_later <= length || length >= LONG_PIECE);
}

instruction *pieces_cut(const graph *self, const uint32_t *outputs) {
    cubesum_program *program = self->program;
    bytecode *code = &program->code;
    cutter job = {.graph = self,
                  .facts = ARENA_ARRAY(self->memory, value_facts, self->count),
                  .path = ARENA_ARRAY(self->memory, pending, self->count),
                  .after_output = ARENA_ARRAY(self->memory, struct released, program->info.output_count)};
    code_piece *pieces = ARENA_ARRAY(self->memory, code_piece, program->info.output_count);
    if (self->memory->is_exhausted)
        return NULL;
    weigh_values(&job);
    find_readers(&job, outputs);
    for (uint32_t i = 0; i < program->info.output_count && !self->memory->is_exhausted; i++) {
        append_output(&job, outputs[i], i);
        if (i + 1 < program->info.output_count && !should_end_piece(&job))
            continue;
        job.current.end = job.length;
        pieces[code->piece_count++] = job.current;
        code->longest_piece = (uint32_t)max_u64(code->longest_piece, job.length - job.current.first);
        code->level = (value_level)max_u64(code->level, job.current.level);
        job.current = (code_piece){.first = job.length};
        job.fresh = job.repeated = job.wanted_later = 0;
    }
    code->length = job.length;
    code->pieces = arena_copy(&program->memory, pieces, code->piece_count, sizeof *pieces);
    instruction *kept = arena_copy(&program->memory, job.instructions, job.length, sizeof *kept);
    return self->memory->is_exhausted ? NULL : kept;
}
