#include "branches.h"

#include <inttypes.h>

typedef struct writer {
    FILE *out;
    shape alike;
    value_level base_up_to;
    uint32_t words_read; /* of a piece's arguments */
    uint32_t outputs;
    uint32_t writers[MAX_COMPILED_SLOTS]; /* the instruction whose value each slot holds */
} writer;

/* Whether an instruction's argument is not the same in all the pieces. */
static bool varies(shape alike, uint32_t at) {
    for (uint32_t i = 1; i < alike.piece_count; i++)
        if (argument_of(alike.pieces[i].steps[at]) != argument_of(alike.pieces->steps[at]))
            return true;
    return false;
}

void branches_write_arguments(FILE *out, shape alike) {
    bool is_listed[MAX_COMPILED_PIECE];
    uint32_t length = alike.pieces->length;
    for (uint32_t at = 0; at < length; at++)
        is_listed[at] = varies(alike, at);
    for (const shaped_piece *each = alike.pieces; each < alike.pieces + alike.piece_count; each++) {
        for (uint32_t at = 0; at < length; at++)
            if (is_listed[at])
                fprintf(out, "%" PRIu64 "u,", argument_of(each->steps[at]));
        fputc('\n', out);
    }
}

/* Into the register that has this letter and the instruction's number. */
static void write_argument(writer *self, const char *kind, char letter, uint32_t at) {
    if (varies(self->alike, at))
        fprintf(self->out, "%s_ARGUMENT(%c%u,%u)", kind, letter, at, self->words_read++);
    else
        fprintf(self->out, "%s(%c%u,%" PRIu64 ")", kind, letter, at,
                argument_of(self->alike.pieces->steps[at]));
}

static char width_of(const writer *self, uint32_t at) {
    return self->alike.pieces->steps[at].level <= self->base_up_to ? 'B' : 'W';
}

static bool is_known(const writer *self, uint32_t at) {
    return self->alike.pieces->steps[at].op == OP_LITERAL && !varies(self->alike, at);
}

/* Where the order is free, a wide operand comes first, and a known literal last. */
static void write_arithmetic(const writer *self, instruction step, uint32_t at) {
    static const char *const names[] = {[OP_ADD] = "ADD", [OP_SUB] = "SUB", [OP_MUL] = "MUL"};
    bool swaps = step.op != OP_SUB && width_of(self, self->writers[step.a]) == 'B' &&
                 !is_known(self, self->writers[step.b]);
    uint32_t a = self->writers[swaps ? step.b : step.a], b = self->writers[swaps ? step.a : step.b];
    fprintf(self->out, "%s_%c%c(v%u,v%u,v%u)", names[step.op], width_of(self, a),
            step.op == OP_MUL && is_known(self, b) ? 'L' : width_of(self, b), at, a, b);
}

static void write_indexed(writer *self, instruction step, uint32_t at) {
    write_argument(self, "INDEX", 'i', at);
    if (step.op == OP_NEXT)
        fprintf(self->out, "NEXT(i%u)", at);
    uint32_t value = step.op == OP_OUTPUT ? self->writers[step.a] : at;
    const char *name = step.op == OP_OUTPUT     ? "OUTPUT"
                       : step.op == OP_CONSTANT ? "CONSTANT"
                       : reads_pattern(step)    ? "PATTERN"
                                                : "COLUMN";
    fprintf(self->out, "%s_%c(v%u,i%u)", name, width_of(self, value), value, at);
}

static void write_instruction(writer *self, uint32_t at) {
    instruction step = self->alike.pieces->steps[at];
    if (is_arithmetic(step.op))
        write_arithmetic(self, step, at);
    else if (step.op == OP_LITERAL)
        write_argument(self, "LITERAL", 'v', at);
    else if (step.op == OP_SELECTOR && !reads_pattern(step))
        fprintf(self->out, "SELECTOR_%c(v%u,%u)", width_of(self, at), at, step.a);
    else
        write_indexed(self, step, at);
    if (step.op != OP_OUTPUT)
        self->writers[step.slot] = at;
    else if (++self->outputs % 2 == 0 || at + 1 == self->alike.pieces->length)
        fputs("TRIM_TOTALS", self->out);
    fputs(" \\\n", self->out);
}

uint64_t branches_write(FILE *out, shape alike, uint64_t offset, value_level base_up_to) {
    writer self = {.out = out, .alike = alike, .base_up_to = base_up_to};
    uint32_t words = 0;
    for (uint32_t at = 0; at < alike.pieces->length; at++)
        words += varies(alike, at);
    fprintf(out, "SHAPE(%u,%u,%" PRIu64 ",%u) \\\n", alike.first, alike.first + alike.piece_count, offset,
            words);
    for (uint32_t at = 0; at < alike.pieces->length; at++)
        write_instruction(&self, at);
    fputs("END_SHAPE \\\n", out);
    return offset + (uint64_t)words * alike.piece_count;
}
