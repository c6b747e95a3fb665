/* From bytecode to operations. Fetching a value, and scaling one by a literal, are put off until it is used.
 */
#include "operations.h"

#include <stdlib.h>

#define NOWHERE UINT32_MAX

/* What one instruction of a piece gives. Its operands are the numbers of others. */
typedef struct value {
    instruction made_by;
    uint32_t uses;   /* that are still to come */
    uint32_t place;  /* a slot, or from SHARED_SLOTS on a place in scratch */
    bool is_put_off; /* it has not been fetched or scaled yet */
} value;

typedef struct free_places {
    uint32_t *stack, count;
    uint32_t unused; /* the first that was never taken */
} free_places;

typedef struct translator {
    value *values;
    uint32_t *writers; /* by the bytecode's slots */
    operation *next;
    uint32_t accumulator; /* the value that it holds */
    free_places slots, scratch;
} translator;

static bool has_free_slot(const translator *self) {
    return self->slots.count > 0 || self->slots.unused < SHARED_SLOTS;
}

static uint32_t take_place(translator *self) {
    free_places *from = has_free_slot(self) ? &self->slots : &self->scratch;
    return from->count > 0 ? from->stack[--from->count] : from->unused++;
}

static void use_up(translator *self, uint32_t number) {
    value *used = &self->values[number];
    free_places *to = used->place < SHARED_SLOTS ? &self->slots : &self->scratch;
    if (--used->uses == 0 && used->place != NOWHERE)
        to->stack[to->count++] = used->place;
}

static bool is_scaling(const translator *self, uint32_t number) {
    return self->values[number].is_put_off && self->values[number].made_by.op == OP_MUL;
}

/* The value that an operation reads to have this one as its operand. */
static uint32_t source_of(const translator *self, uint32_t number) {
    return is_scaling(self, number) ? self->values[number].made_by.a : number;
}

/* Before an operation that overwrites the accumulator, and uses its value so many times. */
static void save_accumulator(translator *self, operation *made, uint32_t uses) {
    value *held = self->accumulator == NOWHERE ? NULL : &self->values[self->accumulator];
    if (!held || held->place != NOWHERE || held->uses == uses)
        return;
    held->place = take_place(self);
    if (held->place < SHARED_SLOTS) {
        made->control |= SAVES | held->place << SAVED_TO_BIT;
    } else {
        *self->next++ = (operation){DO_SPILL, held->place - SHARED_SLOTS, {0}};
    }
}

static void set_literal(operation *made, instruction literal) {
    made->words[0] = literal.a;
    made->words[1] = literal.b;
}

static void set_source(operation *made, uint32_t flag, uint32_t index, uint32_t detail) {
    made->control |= flag;
    made->operand = index | detail << DETAIL_BIT;
}

/* A column for which there is no slot is read again. */
static void name_column(translator *self, operation *made, value *read, bool may_keep) {
    bool keeps = may_keep && read->uses > 1 && has_free_slot(self);
    if (keeps) {
        read->place = take_place(self);
        read->is_put_off = false;
    }
    set_source(made, FROM_COLUMN, read->made_by.a | (read->made_by.op == OP_NEXT ? READS_NEXT_ROW : 0),
               keeps ? read->place : NO_SLOT);
}

static void name_operand(translator *self, operation *made, uint32_t number) {
    uint32_t source = source_of(self, number);
    value *read = &self->values[source];
    made->control |= (uint32_t)self->values[number].made_by.level << OPERAND_LEVEL_BIT;
    if (source != number) {
        made->control |= IS_SCALED;
        set_literal(made, self->values[self->values[number].made_by.b].made_by);
    }
    if (source == self->accumulator)
        return;
    if (read->place < SHARED_SLOTS) {
        set_source(made, FROM_SLOT, read->place, 0);
    } else if (!read->is_put_off) {
        set_source(made, FROM_ELSEWHERE, read->place - SHARED_SLOTS, IN_SCRATCH);
    } else if (reads_column(read->made_by.op)) {
        name_column(self, made, read, (made->control & ACTION_FLAGS) != DO_LOAD || source != number);
    } else if (read->made_by.op == OP_LITERAL) {
        made->control |= FROM_LITERAL;
        set_literal(made, read->made_by);
    } else {
        set_source(made, FROM_ELSEWHERE, read->made_by.a,
                   read->made_by.op == OP_CONSTANT ? IN_CONSTANTS : IN_SELECTORS);
    }
}

/* This is no use of the value. */
static void load(translator *self, uint32_t number) {
    uint32_t source = source_of(self, number);
    operation made = {.control = DO_LOAD};
    save_accumulator(self, &made, source == self->accumulator);
    name_operand(self, &made, number);
    *self->next++ = made;
    if (source != number)
        use_up(self, source);
    self->values[number].is_put_off = false;
    self->accumulator = number;
}

/* Higher for the operand that the accumulator had better hold. */
static int suitability(const translator *self, uint32_t number) {
    if (number == self->accumulator)
        return 3;
    if (self->values[number].place < SHARED_SLOTS)
        return 2;
    return source_of(self, number) == self->accumulator;
}

static void add_arithmetic(translator *self, uint32_t number) {
    instruction step = self->values[number].made_by;
    bool swaps = suitability(self, step.b) > suitability(self, step.a);
    uint32_t left = swaps ? step.b : step.a, right = swaps ? step.a : step.b;
    if (left != self->accumulator && self->values[left].place >= SHARED_SLOTS)
        load(self, left);
    uint32_t source = source_of(self, right);
    operation made = {.control = step.op == OP_MUL   ? DO_MUL
                                 : step.op == OP_ADD ? DO_ADD
                                 : swaps             ? DO_SUB_FROM
                                                     : DO_SUB};
    save_accumulator(self, &made, (left == self->accumulator) + (source == self->accumulator));
    name_operand(self, &made, right);
    if (left != self->accumulator)
        made.control |= LOADS_LEFT | self->values[left].place << LEFT_BIT;
    made.control |= (uint32_t)self->values[left].made_by.level << LEFT_LEVEL_BIT;
    *self->next++ = made;
    use_up(self, left);
    use_up(self, source);
    self->accumulator = number;
}

static void add_output(translator *self, instruction output) {
    const value *given = &self->values[output.a];
    if (is_scaling(self, output.a) || (given->is_put_off && given->made_by.op == OP_LITERAL))
        load(self, output.a);
    operation made = {.control = DO_OUTPUT};
    name_operand(self, &made, output.a);
    made.words[0] = output.b;
    *self->next++ = made;
    use_up(self, output.a);
}

static void find_values(translator *self, const shaped_piece *piece) {
    for (uint32_t at = 0; at < piece->length; at++) {
        instruction step = piece->steps[at];
        if (step.op >= OP_ADD)
            self->values[step.a = self->writers[step.a]].uses++;
        if (is_arithmetic(step.op))
            self->values[step.b = self->writers[step.b]].uses++;
        if (step.op != OP_OUTPUT)
            self->writers[step.slot] = at;
        self->values[at] = (value){step, 0, NOWHERE, step.op < OP_ADD};
    }
}

static bool can_put_off(const translator *self, const value *product) {
    instruction step = product->made_by;
    return step.op == OP_MUL && product->uses == 1 && self->values[step.b].made_by.op == OP_LITERAL &&
           self->values[step.b].uses == 1 && self->values[step.b].place == NOWHERE &&
           !is_scaling(self, step.a);
}

/* Gives the first. */
static uint32_t link_reads(operation *first, operation *end) {
    uint32_t later = NO_READ;
    while (end-- > first) {
        if (end->control & FROM_COLUMN) {
            uint32_t own = operand_index(*end);
            set_source(end, FROM_COLUMN, later, operand_detail(*end));
            later = own;
        }
    }
    return later;
}

static operation_piece translate_piece(translator *self, const shaped_piece *piece, const operation *all) {
    operation *first = self->next;
    uint32_t level = 0;
    find_values(self, piece);
    self->accumulator = NOWHERE;
    for (uint32_t at = 0; at < piece->length; at++) {
        value *next = &self->values[at];
        level = (uint32_t)max_u64(level, next->made_by.level);
        if (next->made_by.op == OP_OUTPUT)
            add_output(self, next->made_by);
        else if (can_put_off(self, next))
            next->is_put_off = true;
        else if (is_arithmetic(next->made_by.op))
            add_arithmetic(self, at);
    }
    return (operation_piece){(uint32_t)(first - all), (uint32_t)(self->next - all), level,
                             link_reads(first, self->next)};
}

/* An instruction takes a load and an act at most, and each may need a spill first. */
enum { MOST_OPERATIONS = 4 };

bool operations_translate(translation *made, const bytecode *code, const shaped_piece *ordered) {
    uint32_t slots[SHARED_SLOTS];
    size_t piece_bytes = code->piece_count * sizeof *made->pieces;
    operation *all = malloc((size_t)MOST_OPERATIONS * code->length * sizeof *all + piece_bytes);
    operation_piece *pieces = malloc(piece_bytes);
    translator self = {.values = calloc(code->longest_piece, sizeof *self.values),
                       .writers = calloc(code->slots, sizeof *self.writers),
                       .next = all,
                       .slots = {slots, 0, 0},
                       .scratch = {calloc(code->slots, sizeof(uint32_t)), 0, SHARED_SLOTS}};
    bool has_room =
        all && pieces && self.values && self.writers && self.scratch.stack && code->slots < NO_READ;
    for (uint32_t i = 0; has_room && i < code->piece_count; i++)
        pieces[i] = translate_piece(&self, &ordered[i], all);
    if (has_room)
        *made = (translation){all, memcpy(self.next, pieces, piece_bytes),
                              (size_t)(self.next - all) * sizeof *all + piece_bytes, self.slots.unused};
    else
        free(all);
    free(pieces);
    free(self.values);
    free(self.writers);
    free(self.scratch.stack);
    return has_room;
}
