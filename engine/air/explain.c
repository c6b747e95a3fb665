/* Putting a constraint that fails into words. */
#include "builder.h"
#include "engine/math/value_text.h"
#include "program.h"

#include <stdlib.h>

/* These leave space for the table's name and the row. */
enum { MOST_TEXT_BYTES = 200, MOST_MESSAGE_BYTES = 690 };

/* What an output reads, in the order in which that is listed. */
typedef enum input_kind { INPUT_COLUMN, INPUT_NEXT, INPUT_SELECTOR, INPUT_PUBLIC } input_kind;

typedef struct input {
    input_kind kind;
    uint32_t index;
    element value;
    const char *public_name;
} input;

typedef struct explanation {
    const cubesum_program *program;
    const element *constants;
    const program_inputs *inputs;
    bool *is_slot_read, *is_constant_read;
    input *read;
    size_t read_count;
    char message[MOST_MESSAGE_BYTES + sizeof ", ..."];
    size_t length;
} explanation;

/* Backwards from the output's instruction. */
static void find_row_inputs(explanation *self, const instruction *last) {
    static const input_kind kinds[] = {
        [OP_COLUMN] = INPUT_COLUMN, [OP_NEXT] = INPUT_NEXT, [OP_SELECTOR] = INPUT_SELECTOR};
    self->is_slot_read[last->a] = true;
    for (const instruction *step = last; step-- > self->program->code.instructions;) {
        if (step->op == OP_OUTPUT || !self->is_slot_read[step->slot])
            continue;
        self->is_slot_read[step->slot] = false;
        if (is_arithmetic(step->op))
            self->is_slot_read[step->a] = self->is_slot_read[step->b] = true;
        else if (step->op == OP_CONSTANT)
            self->is_constant_read[step->a] = true;
        else if (step->op != OP_LITERAL)
            self->read[self->read_count++] = (input){
                kinds[step->op], step->a, program_step(self->program, *step, NULL, NULL, self->inputs), NULL};
    }
}

static const char *name_in(const input_use *uses, uint32_t index) {
    while (uses->index != index)
        uses++;
    return uses->name;
}

static void find_publics(explanation *self) {
    const cubesum_program *program = self->program;
    for (size_t i = program_constant_count(program); i-- > program->info.output_count;) {
        recipe made = program->recipes[i - program->info.output_count];
        if (self->is_constant_read[i] && is_arithmetic(made.op))
            self->is_constant_read[made.a] = self->is_constant_read[made.b] = true;
        else if (self->is_constant_read[i] && made.op == OP_CONSTANT)
            self->read[self->read_count++] =
                (input){INPUT_PUBLIC, made.a, self->constants[i], name_in(program->publics, made.a)};
    }
}

static int in_listing_order(const void *a, const void *b) {
    const input *x = a, *y = b;
    if (x->public_name && y->public_name)
        return strcmp(x->public_name, y->public_name);
    return x->kind != y->kind ? (int)x->kind - (int)y->kind : (x->index > y->index) - (x->index < y->index);
}

static const pattern_spec *pattern_of(const cubesum_program *program, uint32_t selector) {
    const pattern_use *use = program->patterns;
    while (use->index != selector - SELECTOR_COUNT)
        use++;
    return &use->spec;
}

/* NULL for a column without one. */
static const char *name_of(const cubesum_program *program, const input *read, bool *is_next) {
    *is_next = read->kind == INPUT_NEXT;
    if (read->kind != INPUT_SELECTOR)
        return read->public_name ? read->public_name : name_in(program->columns, read->index);
    if (read->index < SELECTOR_COUNT)
        return names_of_selectors[read->index];
    const pattern_spec *pattern = pattern_of(program, read->index);
    *is_next = pattern->is_next;
    return pattern->name ? pattern->name : "a periodic column";
}

/* A part that does not fit ends the message with an ellipsis. */
__attribute__((format(printf, 2, 3))) static bool say(explanation *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t buffer = MOST_MESSAGE_BYTES - self->length;
    size_t length = (size_t)vsnprintf(self->message + self->length, buffer, format, arguments);
    va_end(arguments);
    if (length < buffer)
        self->length += length;
    else
        memcpy(self->message + self->length, ", ...", sizeof ", ...");
    return length < buffer;
}

static void say_inputs(explanation *self) {
    qsort(self->read, self->read_count, sizeof *self->read, in_listing_order);
    bool fits = true;
    for (const input *read = self->read; fits && read < self->read + self->read_count; read++) {
        if (read > self->read && in_listing_order(read - 1, read) == 0)
            continue;
        char number[32];
        snprintf(number, sizeof number, "column %u", read->index);
        bool is_next;
        const char *name = name_of(self->program, read, &is_next);
        fits = say(self, ", %s%s%s = %s", read == self->read ? "where " : "", name ? name : number,
                   is_next ? "'" : "", value_text_of_element(self->program->field, read->value).text);
    }
}

static void explain(explanation *self, element *slots, uint32_t output) {
    const cubesum_program *program = self->program;
    const instruction *step = program->code.instructions;
    for (; step->op != OP_OUTPUT || step->b != output; step++)
        if (step->op != OP_OUTPUT)
            slots[step->slot] = program_step(program, *step, slots, self->constants, self->inputs);
    say(self, "constraint %u%s is %s, not 0", output,
        name_quoted(program->names ? program->names[output] : NULL).text,
        value_text_of_element(program->field, slots[step->a]).text);
    const char *text = program->texts[output];
    if (text)
        say(self, ": %.*s%s", MOST_TEXT_BYTES, text, strlen(text) > MOST_TEXT_BYTES ? "..." : "");
    for (char *blank = self->message; (blank = strpbrk(blank, "\t\r\n"));)
        *blank = ' ';
    find_row_inputs(self, step);
    find_publics(self);
    say_inputs(self);
}

cubesum_status explain_output(const cubesum_program *program, uint32_t output, const element *constants,
                              const program_inputs *inputs, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    explanation self = {.program = program,
                        .constants = constants,
                        .inputs = inputs,
                        .is_slot_read = ARENA_ARRAY(&memory, bool, program->code.slots),
                        .is_constant_read = ARENA_ARRAY(&memory, bool, program_constant_count(program)),
                        .read = ARENA_ARRAY(&memory, input, program->code.length + program->recipe_count)};
    element *slots;
    ARENA_TRY(slots, &memory, program->code.slots, error);
    explain(&self, slots, output);
    return REJECTED(error, "%s", self.message);
}
