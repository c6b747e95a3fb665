#include "branches.h"

#include "source.h"

#include <inttypes.h>

typedef struct writer {
    FILE *out;
    shape alike;
    value_level base_up_to;
    uint32_t words_read;                  /* of a piece's arguments */
    uint32_t writers[MAX_COMPILED_SLOTS]; /* the instruction whose value each slot holds */
} writer;

/* Whether an instruction's argument is not the same in all the pieces. */
static bool varies(shape alike, uint32_t at) {
    for (uint32_t i = 1; i < alike.piece_count; i++)
        if (argument_of(alike.pieces[i].steps[at]) != argument_of(alike.pieces->steps[at]))
            return true;
    return false;
}

/* A row's first word keeps it from being empty. */
void write_arguments(FILE *out, shape alike) {
    bool is_listed[MAX_COMPILED_PIECE];
    unsigned words = 1;
    for (uint32_t at = 0; at < alike.pieces->length; at++)
        words += is_listed[at] = varies(alike, at);
    fprintf(out, "static __device__ const fp arguments%u[][%u] = {\n", alike.first, words);
    for (const shaped_piece *each = alike.pieces; each < alike.pieces + alike.piece_count; each++) {
        fputs("{0", out);
        for (uint32_t at = 0; at < alike.pieces->length; at++)
            if (is_listed[at])
                fprintf(out, ", %" PRIu64 "u", argument_of(each->steps[at]));
        fputs("},\n", out);
    }
    fputs("};\n", out);
}

static void write_argument(writer *self, uint32_t at, const char *after) {
    if (varies(self->alike, at))
        fprintf(self->out, "__ldg(arguments + %u)%s", ++self->words_read, after);
    else
        fprintf(self->out, "%" PRIu64 "u%s", argument_of(self->alike.pieces->steps[at]), after);
}

static void write_instruction(writer *self, uint32_t at) {
    static const char *const functions[] = {[OP_LITERAL] = "",
                                            [OP_CONSTANT] = "m.constant",
                                            [OP_ADD] = "m.add",
                                            [OP_SUB] = "m.sub",
                                            [OP_MUL] = "m.mul"};
    instruction step = self->alike.pieces->steps[at];
    bool is_base = step.level <= self->base_up_to;
    if (step.op == OP_OUTPUT) {
        fprintf(self->out, "m.output(v%u, ", self->writers[step.a]);
        write_argument(self, at, ")");
        return;
    }
    fprintf(self->out, "%s v%u = ", is_base ? "fp" : "wide", at);
    if (is_arithmetic(step.op)) {
        fprintf(self->out, "%s(v%u, v%u)", functions[step.op], self->writers[step.a],
                self->writers[step.b]);
    } else if (step.op == OP_SELECTOR) {
        fprintf(self->out, "m.selector(%u)", step.a);
    } else if (reads_column(step.op)) {
        fprintf(self->out, "m.%s_column(%s(", is_base ? "base" : "ext", step.op == OP_NEXT ? "m.next" : "");
        write_argument(self, at, "))");
    } else {
        fprintf(self->out, "%s(", functions[step.op]);
        write_argument(self, at, ")");
    }
    self->writers[step.slot] = at;
}

void write_branch(FILE *out, shape alike, value_level base_up_to) {
    writer self = {.out = out, .alike = alike, .base_up_to = base_up_to};
    fprintf(out, "if (piece < %u) { \\\nconst fp *arguments = arguments%u[piece - %u]; \\\n",
            alike.first + alike.piece_count, alike.first, alike.first);
    for (uint32_t at = 0; at < alike.pieces->length; at++) {
        write_instruction(&self, at);
        fputs("; \\\n", out);
    }
    fputs("continue; } \\\n", out);
}
