#include "formula.h"

#include <inttypes.h>

static void add_term(formula *self, term_kind kind, uint64_t number) {
    assert_true(self->count < MAX_TERMS);
    self->terms[self->count].kind = kind;
    self->terms[self->count++].number = number;
}

__attribute__((format(printf, 2, 3))) static void set_text(formula *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(self->text, sizeof self->text, format, arguments);
    va_end(arguments);
    assert_true(length < MAX_FORMULA_TEXT);
}

formula formula_leaf(term_kind kind, uint64_t number) {
    static const char *const selectors[] = {[CUBESUM_IS_FIRST] = "is_first",
                                            [CUBESUM_IS_LAST] = "is_last",
                                            [CUBESUM_IS_TRANSITION] = "is_transition"};
    formula made = {.degree = kind != TERM_PUBLIC && kind != TERM_NUMBER};
    add_term(&made, kind, number);
    if (kind == TERM_COLUMN || kind == TERM_NEXT)
        set_text(&made, "c[%" PRIu64 "]%s", number, kind == TERM_NEXT ? "'" : "");
    else if (kind == TERM_NUMBER)
        set_text(&made, "%" PRIu64, number);
    else
        set_text(&made, "%s", kind == TERM_SELECTOR ? selectors[number] : "k");
    return made;
}

formula formula_let(const formula *lets, unsigned index) {
    formula made = {.degree = lets[index].degree};
    add_term(&made, TERM_LET, index);
    set_text(&made, "t%u", index);
    return made;
}

formula formula_join(formula left, term_kind operation, formula right) {
    formula made = left;
    for (unsigned i = 0; i < right.count; i++)
        add_term(&made, right.terms[i].kind, right.terms[i].number);
    add_term(&made, operation, 0);
    set_text(&made, "(%s %c %s)", left.text, operation, right.text);
    if (operation == TERM_MUL)
        made.degree += right.degree;
    else if (right.degree > left.degree)
        made.degree = right.degree;
    return made;
}

static formula negated(formula operand) {
    formula made = operand;
    add_term(&made, TERM_MINUS, 0);
    set_text(&made, "(-%s)", operand.text);
    return made;
}

static formula raised(formula base, unsigned exponent) {
    formula made = base;
    add_term(&made, TERM_POWER, exponent);
    set_text(&made, "(%s^%u)", base.text, exponent);
    made.degree *= exponent;
    return made;
}

static formula random_variable(const vocabulary *words) {
    uint64_t choice = words->has_row_order ? random_below(6) : 5;
    if (choice == 0)
        return formula_leaf(TERM_SELECTOR, random_below(SELECTOR_COUNT));
    if (words->columns == 0)
        return formula_leaf(TERM_NUMBER, random_base(words->field));
    return formula_leaf(choice < 3 ? TERM_NEXT : TERM_COLUMN, random_below(words->columns));
}

static formula grow(const vocabulary *words, unsigned depth) {
    term_kind kind = (term_kind) "ccccnk++--***^~"[random_below(depth == 0 ? 6 : 15)];
    if (kind == TERM_COLUMN && words->let_count > 0 && random_below(3) == 0)
        return formula_let(words->lets, (unsigned)random_below(words->let_count));
    if (kind == TERM_COLUMN)
        return random_variable(words);
    if (kind == TERM_NUMBER || kind == TERM_PUBLIC)
        return formula_leaf(kind, random_base(words->field));
    formula first = grow(words, depth - 1);
    if (kind == TERM_MINUS)
        return negated(first);
    if (kind == TERM_POWER)
        return raised(first, (unsigned)random_below(4));
    return formula_join(first, kind, grow(words, depth - 1));
}

formula formula_random(const vocabulary *words, unsigned depth, unsigned most_degree) {
    formula made;
    do
        made = grow(words, depth);
    while (made.degree > most_degree || (made.count < 3 && random_below(4)));
    return made;
}

formula formula_of_degree(const vocabulary *words, unsigned degree) {
    formula made = formula_leaf(TERM_NUMBER, 1 + random_below(1000));
    for (unsigned i = 0; i < degree; i++) {
        made = formula_join(made, TERM_MUL, random_variable(words));
        made = formula_join(made, random_below(2) ? TERM_ADD : TERM_SUB, formula_random(words, 0, 1));
    }
    return made;
}

formula formula_product(unsigned factors, unsigned first, unsigned columns) {
    formula made = formula_leaf(TERM_COLUMN, first % columns);
    for (unsigned i = 1; i < factors; i++)
        made = formula_join(made, TERM_MUL, formula_leaf(TERM_COLUMN, (first + i) % columns));
    return made;
}

static cubesum_value leaf_value(term_kind kind, uint64_t number, const formula_inputs *inputs) {
    switch (kind) {
    case TERM_COLUMN:
        return inputs->columns[number];
    case TERM_NEXT:
        return inputs->next[number];
    case TERM_SELECTOR:
        return inputs->selectors[number];
    case TERM_LET:
        return inputs->lets[number];
    case TERM_PUBLIC:
        return inputs->public_value;
    default:
        return naive_integer(number);
    }
}

/* The value of the subexpression that ends before term `end`, which then moves to where it starts. */
static cubesum_value value_before(const formula *self, unsigned *end, cubesum_field field,
                                  const formula_inputs *inputs) {
    --*end;
    term_kind kind = self->terms[*end].kind;
    uint64_t number = self->terms[*end].number;
    if (!strchr("~^+-*", (int)kind))
        return leaf_value(kind, number, inputs);
    cubesum_value last = value_before(self, end, field, inputs);
    if (kind == TERM_MINUS)
        return naive_sub(field, naive_integer(0), last);
    if (kind == TERM_POWER)
        return naive_pow(field, last, number);
    cubesum_value first = value_before(self, end, field, inputs);
    return (kind == TERM_ADD ? naive_add : kind == TERM_SUB ? naive_sub : naive_mul)(field, first, last);
}

cubesum_value formula_value(const formula *self, cubesum_field field, const formula_inputs *inputs) {
    unsigned end = self->count;
    return value_before(self, &end, field, inputs);
}
