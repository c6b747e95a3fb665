#include "functions.h"

#include "source.h"

#include <inttypes.h>

typedef struct writer {
    FILE *out;
    shape alike;
    value_level base_up_to;
    uint32_t words_read;                  /* of a piece's arguments */
    uint32_t writers[MAX_COMPILED_SLOTS]; /* the instruction whose value each slot holds */
    bool varies[MAX_COMPILED_PIECE];
} writer;

/* Whether an instruction's argument is not the same in all the pieces. */
static bool varies(shape alike, uint32_t at) {
    for (uint32_t i = 1; i < alike.piece_count; i++)
        if (argument_of(alike.pieces[i].steps[at]) != argument_of(alike.pieces->steps[at]))
            return true;
    return false;
}

/* A row for each piece, whose first word keeps it from being empty. */
static void write_arguments(writer *self) {
    const shaped_piece *pieces = self->alike.pieces;
    unsigned words = 1;
    for (uint32_t at = 0; at < pieces->length; at++)
        words += self->varies[at] = varies(self->alike, at);
    fprintf(self->out, "static __device__ const fp arguments%u[][%u] = {\n", self->alike.number, words);
    for (const shaped_piece *each = pieces; each < pieces + self->alike.piece_count; each++) {
        fputs("{0", self->out);
        for (uint32_t at = 0; at < each->length; at++)
            if (self->varies[at])
                fprintf(self->out, ", %" PRIu64 "u", argument_of(each->steps[at]));
        fputs("},\n", self->out);
    }
    fputs("};\n", self->out);
}

static void write_argument(writer *self, uint32_t at, const char *after) {
    if (self->varies[at])
        fprintf(self->out, "__ldg(arguments + %u)%s", ++self->words_read, after);
    else
        fprintf(self->out, "%" PRIu64 "u%s", argument_of(self->alike.pieces->steps[at]), after);
}

static void write_instruction(writer *self, uint32_t at) {
    static const char *const functions[] = {[OP_LITERAL] = "",
                                            [OP_CONSTANT] = "m.constant",
                                            [OP_ADD] = "add",
                                            [OP_SUB] = "sub",
                                            [OP_MUL] = "mul"};
    instruction step = self->alike.pieces->steps[at];
    bool is_base = step.level <= self->base_up_to;
    if (step.op == OP_OUTPUT) {
        fprintf(self->out, "m.output(v%u, ", self->writers[step.a]);
        write_argument(self, at, ");\n");
        return;
    }
    fprintf(self->out, "%s v%u = ", is_base ? "fp" : "wide", at);
    if (is_arithmetic(step.op)) {
        fprintf(self->out, "%s(v%u, v%u);\n", functions[step.op], self->writers[step.a],
                self->writers[step.b]);
    } else if (step.op == OP_SELECTOR) {
        fprintf(self->out, "%s(m.selector(%u));\n", is_base ? "narrow" : "", step.a);
    } else if (reads_column(step.op)) {
        fprintf(self->out, "m.%s_column(%s(", is_base ? "base" : "ext", step.op == OP_NEXT ? "m.next" : "");
        write_argument(self, at, "));\n");
    } else {
        fprintf(self->out, "%s(", functions[step.op]);
        write_argument(self, at, ");\n");
    }
    self->writers[step.slot] = at;
}

void write_shape(FILE *out, shape alike, value_level base_up_to) {
    writer self = {.out = out, .alike = alike, .base_up_to = base_up_to};
    write_arguments(&self);
    fprintf(out,
            "DEVICE void shape%u(machine &m, unsigned piece) {\nconst fp *arguments = arguments%u[piece];\n",
            alike.number, alike.number);
    for (uint32_t at = 0; at < alike.pieces->length; at++)
        write_instruction(&self, at);
    fputs("}\n", out);
}
