/* Text to expressions, by recursive descent:
 *
 *   sum      = product {("+" | "-") product}
 *   product  = signed {"*" signed}
 *   signed   = "-" signed | atom ["^" exponent]
 *   exponent = (integer | "(" exponent ")") ["^" exponent]
 *   atom     = integer | name ["[" integer "]"] ["'"] | "(" sum ")"
 */
#include "builder.h"
#include "engine/base/spelling.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_NESTING = 1000 };

typedef struct parser {
    cubesum_builder *builder;
    const char *text, *at;
    unsigned depth;
} parser;

#define FAIL_AT(self, place, format, ...)                                                                    \
    BUILDER_FAIL((self)->builder, "character %td: " format, (place) - (self)->text + 1, __VA_ARGS__)

static bool has_failed(const parser *self) { return self->builder->error.status != CUBESUM_OK; }

static char peek(parser *self) {
    self->at += strspn(self->at, " \t\r\n");
    return *self->at;
}

static bool accept(parser *self, char wanted) {
    if (has_failed(self) || peek(self) != wanted)
        return false;
    self->at++;
    return true;
}

static cubesum_expr expected(parser *self, const char *wanted) {
    unsigned char found = (unsigned char)peek(self);
    if (!found)
        return FAIL_AT(self, self->at, "expected %s, but the expression ends", wanted);
    if (found < ' ' || found > '~')
        return FAIL_AT(self, self->at, "expected %s, not the byte 0x%02x", wanted, found);
    return FAIL_AT(self, self->at, "expected %s, not '%c'", wanted, found);
}

/* The depth is the number of parentheses, minus signs and powers around the part that begins here. */
static bool descend(parser *self) {
    if (self->depth++ > MAX_NESTING)
        (void)FAIL_AT(self, self->at, "the expression nests deeper than %d", MAX_NESTING);
    return !has_failed(self);
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static uint64_t parse_integer(parser *self, const char *wanted) {
    if (!is_digit(peek(self)))
        return expected(self, wanted);
    const char *start = self->at;
    char *end;
    errno = 0;
    uint64_t value = strtoull(start, &end, start[0] == '0' && (start[1] == 'x' || start[1] == 'X') ? 16 : 10);
    self->at = end;
    return errno == ERANGE ? FAIL_AT(self, start, "%s", "the integer is too large") : value;
}

static uint64_t parse_exponent(parser *self) {
    if (!descend(self))
        return 0;
    const char *start = self->at;
    bool is_enclosed = accept(self, '(');
    uint64_t base = is_enclosed ? parse_exponent(self) : parse_integer(self, "a constant exponent");
    if (is_enclosed && !accept(self, ')'))
        return expected(self, "')' after a constant exponent");
    uint64_t times = accept(self, '^') ? parse_exponent(self) : 1, value = 1;
    for (times = base < 2 ? min_u64(times, 1) : times; times > 0; times--)
        if (__builtin_mul_overflow(value, base, &value))
            return FAIL_AT(self, start, "%s", "the exponent is too large");
    self->depth--;
    return value;
}

/* Inlined, its buffer would be in every frame of the descent. */
__attribute__((noinline)) static cubesum_expr refuse_name(parser *self, const char *start, const char *name) {
    const cubesum_builder *builder = self->builder;
    suggestion near = {.typed = name};
    for (unsigned selector = 0; selector < SELECTOR_COUNT; selector++)
        spelling_consider(&near, names_of_selectors[selector]);
    spelling_consider(&near, ROW_INDEX_NAME);
    for (cubesum_expr i = 1; i < builder->node_count; i++)
        if (builder->nodes[i].name)
            spelling_consider(&near, builder->nodes[i].name);
    return FAIL_AT(self, start, "unknown name \"%s\"%s", name, near.text);
}

static cubesum_expr parse_name(parser *self) {
    const char *start = self->at;
    size_t length = name_identifier_length(start);
    int kept = (int)min_u64(length, MAX_NAME_BYTES + 1);
    char name[MAX_NAME_BYTES + 32];
    self->at += length;
    if (accept(self, '[')) {
        snprintf(name, sizeof name, "%.*s[%" PRIu64 "]", kept, start, parse_integer(self, "an index"));
        if (!accept(self, ']'))
            return expected(self, "']'");
    } else {
        snprintf(name, sizeof name, "%.*s", kept, start);
    }
    unsigned selector = name_to_selector(name);
    cubesum_expr found = selector < SELECTOR_COUNT
                             ? cubesum_expr_selector(self->builder, (cubesum_selector)selector)
                             : builder_find(self->builder, name);
    if (!found && strcmp(name, ROW_INDEX_NAME) == 0)
        found = cubesum_expr_row_index(self->builder);
    if (!found)
        return refuse_name(self, start, name);
    if (!accept(self, '\''))
        return found;
    if (!node_has_next_row(&self->builder->nodes[found]))
        return FAIL_AT(self, start, "only a column has a next row, and \"%s\" is not one", name);
    return cubesum_expr_next(self->builder, found);
}

static cubesum_expr parse_sum(parser *self);

static cubesum_expr parse_atom(parser *self) {
    if (accept(self, '(')) {
        cubesum_expr inner = parse_sum(self);
        return accept(self, ')') ? inner : expected(self, "an operator or ')'");
    }
    if (name_identifier_length(self->at) > 0)
        return parse_name(self);
    const char *start = self->at;
    uint64_t value = parse_integer(self, "a number, a name or '('");
    if (value >= self->builder->field->info.modulus)
        return FAIL_AT(self, start, "%" PRIu64 " is not below p = %" PRIu64, value,
                       self->builder->field->info.modulus);
    return cubesum_expr_constant(self->builder, value);
}

static cubesum_expr parse_signed(parser *self) {
    if (!descend(self))
        return 0;
    cubesum_expr value;
    if (accept(self, '-')) {
        value = cubesum_expr_neg(self->builder, parse_signed(self));
    } else {
        value = parse_atom(self);
        if (accept(self, '^'))
            value = cubesum_expr_pow(self->builder, value, parse_exponent(self));
    }
    self->depth--;
    return value;
}

static cubesum_expr parse_product(parser *self) {
    cubesum_expr value = parse_signed(self);
    while (accept(self, '*'))
        value = cubesum_expr_mul(self->builder, value, parse_signed(self));
    return value;
}

static cubesum_expr parse_sum(parser *self) {
    cubesum_expr value = parse_product(self);
    for (;;) {
        if (accept(self, '+'))
            value = cubesum_expr_add(self->builder, value, parse_product(self));
        else if (accept(self, '-'))
            value = cubesum_expr_sub(self->builder, value, parse_product(self));
        else
            return value;
    }
}

cubesum_expr cubesum_expr_parse(cubesum_builder *builder, const char *text) {
    if (!builder)
        return 0;
    if (!text)
        return BUILDER_FAIL(builder, "the text is NULL");
    parser self = {builder, text, text, 0};
    cubesum_expr value = parse_sum(&self);
    if (peek(&self))
        expected(&self, "an operator");
    if (has_failed(&self))
        return 0;
    /* Any number of outputs may be this one name, and each copies its text: so keep only the name. */
    node *root = &builder->nodes[value];
    char name[MAX_NAME_BYTES + 2];
    if (root->name)
        snprintf(name, sizeof name, "%s%s", root->name, node_is_next_row(root) ? "'" : "");
    if (!root->text && !(root->text = arena_copy_text(&builder->memory, root->name ? name : text)))
        (void)OUT_OF_MEMORY(&builder->error);
    return root->text ? value : 0;
}
