#include "functions.h"

#include "source.h"

#include <inttypes.h>
#include <stdlib.h>

/* The most instructions in one function, as NVRTC's time grows faster than a function does. */
#define SEGMENT_LENGTH (getenv("K_SEG") ? atoi(getenv("K_SEG")) : 160)

/* By instruction. */
typedef struct links {
    uint32_t a, b, last_reader;
    bool varies; /* its argument is not the same in all the pieces */
} links;

typedef struct writer {
    FILE *out;
    shape alike;
    value_level base_up_to;
    const instruction *steps;
    links *links;
    uint32_t segment_first, segment_end, words_read;
} writer;

static void link_instructions(const writer *self) {
    uint32_t writers[MAX_COMPILED_SLOTS] = {0};
    for (uint32_t at = 0; at < self->alike.pieces->length; at++) {
        instruction step = self->steps[at];
        links *own = &self->links[at];
        if (step.op >= OP_ADD)
            self->links[own->a = writers[step.a]].last_reader = at;
        if (is_arithmetic(step.op))
            self->links[own->b = writers[step.b]].last_reader = at;
        if (step.op != OP_OUTPUT)
            writers[step.slot] = at;
        for (uint32_t i = 1; i < self->alike.piece_count; i++)
            own->varies |= argument_of(self->alike.pieces[i].steps[at]) != argument_of(step);
    }
}

/* Piece after piece. The last word keeps the table from being empty. */
static void write_arguments(const writer *self) {
    fprintf(self->out, "static __device__ const fp arguments%u[] = {\n", self->alike.number);
    for (const shaped_piece *each = self->alike.pieces; each < self->alike.pieces + self->alike.piece_count;
         each++)
        for (uint32_t at = 0; at < each->length; at++)
            if (self->links[at].varies)
                fprintf(self->out, "%" PRIu64 "u,\n", argument_of(each->steps[at]));
    fputs("0};\n", self->out);
}

static void write_argument(writer *self, uint32_t at, const char *after) {
    if (self->links[at].varies)
        fprintf(self->out, "__ldg(arguments + %u)%s", self->words_read++, after);
    else
        fprintf(self->out, "%" PRIu64 "u%s", argument_of(self->steps[at]), after);
}

static bool is_base(const writer *self, instruction step) { return step.level <= self->base_up_to; }

/* A value from an earlier segment waits in its slot. */
static void write_operand(const writer *self, uint32_t value, const char *after) {
    instruction step = self->steps[value];
    if (value >= self->segment_first)
        fprintf(self->out, "v%u%s", value, after);
    else
        fprintf(self->out, "%s(slots[%u])%s", is_base(self, step) ? "narrow" : "widen", step.slot, after);
}

static void write_value(writer *self, uint32_t at) {
    static const char *const functions[] = {[OP_LITERAL] = "",
                                            [OP_CONSTANT] = "s.constant",
                                            [OP_ADD] = "add",
                                            [OP_SUB] = "sub",
                                            [OP_MUL] = "mul"};
    instruction step = self->steps[at];
    if (step.op == OP_SELECTOR) {
        fprintf(self->out, "%s(s.selector(%u));\n", is_base(self, step) ? "narrow" : "widen", step.a);
    } else if (step.op == OP_COLUMN || step.op == OP_NEXT) {
        fprintf(self->out, "s.%s_column(%s(", is_base(self, step) ? "base" : "ext",
                step.op == OP_NEXT ? "s.next" : "");
        write_argument(self, at, "));\n");
    } else if (is_arithmetic(step.op)) {
        fprintf(self->out, "opaque(%s(", functions[step.op]);
        write_operand(self, self->links[at].a, ", ");
        write_operand(self, self->links[at].b, "));\n");
    } else {
        fprintf(self->out, "%s(", functions[step.op]);
        write_argument(self, at, ");\n");
    }
}

static void write_instruction(writer *self, uint32_t at) {
    instruction step = self->steps[at];
    if (step.op == OP_OUTPUT) {
        fputs("s.output(", self->out);
        write_operand(self, self->links[at].a, ", ");
        write_argument(self, at, ");\n");
        return;
    }
    fprintf(self->out, "%s v%u = ", is_base(self, step) ? "fp" : "ext", at);
    write_value(self, at);
    if (self->links[at].last_reader >= self->segment_end)
        fprintf(self->out, "slots[%u] = widen(v%u);\n", step.slot, at);
}

static void write_functions(writer *self) {
    uint32_t length = self->alike.pieces->length, segments = (uint32_t)divide_up(length, SEGMENT_LENGTH);
    unsigned number = self->alike.number;
    for (uint32_t segment = 0; segment < segments; segment++) {
        self->segment_first = self->segment_end;
        self->segment_end = (uint32_t)((uint64_t)length * (segment + 1) / segments);
        fprintf(
            self->out,
            "SEGMENT ext segment%u_%u(const program_job *job, point at, ext *slots, const fp *arguments) {\n"
            "segment s(job, at);\n",
            number, segment);
        for (uint32_t at = self->segment_first; at < self->segment_end; at++)
            write_instruction(self, at);
        fputs("return s.finish();\n}\n", self->out);
    }
    fprintf(self->out,
            "DEVICE ext shape%u(const program_job *job, point at, ext *slots, unsigned piece) {\n"
            "ext total = element_zero();\n",
            number);
    for (uint32_t segment = 0; segment < segments; segment++)
        fprintf(self->out, "total = add(total, segment%u_%u(job, at, slots, arguments%u + piece * %uu));\n",
                number, segment, number, self->words_read);
    fputs("return total;\n}\n", self->out);
}

bool write_shape(FILE *out, shape alike, value_level base_up_to) {
    writer self = {.out = out, .alike = alike, .base_up_to = base_up_to, .steps = alike.pieces->steps};
    self.links = calloc(alike.pieces->length, sizeof *self.links);
    if (!self.links)
        return false;
    link_instructions(&self);
    write_arguments(&self);
    write_functions(&self);
    free(self.links);
    return true;
}
