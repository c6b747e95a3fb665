#include "formula.h"

#include <inttypes.h>

static void add_term(formula *self, char kind, uint64_t number) {
    self->terms[self->count].kind = kind;
    self->terms[self->count++].number = number;
}

static void add_text(formula *self, const char *before, const uint64_t *number, const char *after) {
    size_t used = strlen(self->text);
    if (number)
        snprintf(self->text + used, sizeof self->text - used, "%s%" PRIu64 "%s", before, *number, after);
    else
        snprintf(self->text + used, sizeof self->text - used, "%s%s", before, after);
}

static void add_column(formula *self, uint64_t index) {
    add_text(self, "c[", &index, "]");
    add_term(self, 'c', index);
}

/* Returns the degree. A depth of 4 has at most 31 terms. */
static unsigned grow(formula *self, cubesum_field field, unsigned columns, unsigned depth) {
    char kind = "ccccnk++--***^~"[random_below(depth == 0 ? 6 : 15)];
    uint64_t number = kind == '^' ? random_below(4) : random_base(field);
    if (kind == 'c' && columns > 0) {
        add_column(self, random_below(columns));
        return 1;
    }
    if (strchr("cnk", kind)) {
        add_text(self, kind == 'k' ? "k" : "", kind == 'k' ? NULL : &number, "");
        add_term(self, kind == 'k' ? 'k' : 'n', number);
        return 0;
    }
    add_text(self, kind == '~' ? "(-" : "(", NULL, "");
    unsigned degree = grow(self, field, columns, depth - 1);
    if (kind == '^') {
        add_text(self, "^", &number, "");
        degree *= (unsigned)number;
    } else if (kind != '~') {
        add_text(self, (char[]){kind, '\0'}, NULL, "");
        unsigned other = grow(self, field, columns, depth - 1);
        degree = kind == '*' ? degree + other : degree > other ? degree : other;
    }
    add_text(self, ")", NULL, "");
    add_term(self, kind, number);
    return degree;
}

void formula_random(formula *made, cubesum_field field, unsigned columns) {
    do {
        *made = (formula){0};
        made->degree = grow(made, field, columns, 4);
    } while (made->degree > 6 || (made->count < 3 && random_below(4)));
}

void formula_product(formula *made, unsigned factors, unsigned first, unsigned columns) {
    *made = (formula){.degree = factors};
    for (unsigned i = 0; i < factors; i++) {
        add_text(made, i ? " * " : "", NULL, "");
        add_column(made, (first + i) % columns);
        if (i > 0)
            add_term(made, '*', 0);
    }
}

cubesum_value formula_value(const formula *self, cubesum_field field, const cubesum_value *columns,
                            cubesum_value public_value) {
    cubesum_value stack[MAX_TERMS + 2];
    stack[0] = stack[1] = naive_integer(0);
    cubesum_value *top = stack + 1;
    for (unsigned i = 0; i < self->count; i++) {
        uint64_t number = self->terms[i].number;
        char kind = self->terms[i].kind;
        if (kind == 'c' || kind == 'k' || kind == 'n') {
            *++top = kind == 'c' ? columns[number] : kind == 'k' ? public_value : naive_integer(number);
        } else if (kind == '^' || kind == '~') {
            *top = kind == '^' ? naive_pow(field, *top, number) : naive_sub(field, naive_integer(0), *top);
        } else if (top > stack) {
            top--;
            *top = (kind == '+' ? naive_add : kind == '-' ? naive_sub : naive_mul)(field, top[0], top[1]);
        }
    }
    return *top;
}
