/* Runs the bytecode on small sparse polynomials. */
#include "terms.h"

enum { MAX_EXPANDED_SLOTS = 8 };

typedef struct monomial {
    element coefficient;
    unsigned degree;
    uint32_t columns[MAX_PRODUCT_FACTORS]; /* ascending, then zeros */
} monomial;

typedef struct sparse {
    monomial monomials[MAX_CLAIM_TERMS + 1];
    size_t count;
} sparse;

static bool add_monomial(const field_ops *field, sparse *sum, const monomial *added) {
    for (monomial *known = sum->monomials; known < sum->monomials + sum->count; known++) {
        if (known->degree == added->degree &&
            memcmp(known->columns, added->columns, sizeof added->columns) == 0) {
            known->coefficient = field->add(known->coefficient, added->coefficient);
            return true;
        }
    }
    if (sum->count == MAX_CLAIM_TERMS + 1)
        return false;
    sum->monomials[sum->count++] = *added;
    return true;
}

static bool add_product(const field_ops *field, sparse *sum, const monomial *a, const monomial *b) {
    monomial product = {field->mul(a->coefficient, b->coefficient), a->degree + b->degree, {0}};
    if (product.degree > MAX_PRODUCT_FACTORS)
        return false;
    for (unsigned i = 0, j = 0; i + j < product.degree;) {
        uint32_t *next = &product.columns[i + j];
        bool takes_a = j == b->degree || (i < a->degree && a->columns[i] < b->columns[j]);
        *next = takes_a ? a->columns[i++] : b->columns[j++];
    }
    return add_monomial(field, sum, &product);
}

static sparse fetch(const field_ops *field, const sparse *slots, const element *constants, operand value) {
    switch (operand_kind_of(value)) {
    case OPERAND_SLOT:
        return slots[operand_index(value)];
    case OPERAND_COLUMN:
        return (sparse){{{field->one, 1, {operand_index(value)}}}, 1};
    default:
        return (sparse){{{constants[operand_index(value)], 0, {0}}}, 1};
    }
}

static bool combine(const field_ops *field, sparse *result, opcode op, const sparse *a, const sparse *b) {
    *result = op == OP_MUL ? (sparse){.count = 0} : *a;
    bool fits = true;
    for (size_t j = 0; j < b->count; j++) {
        monomial right = b->monomials[j];
        if (op == OP_SUB)
            right.coefficient = field->sub(element_zero(), right.coefficient);
        if (op != OP_MUL)
            fits &= add_monomial(field, result, &right);
        for (size_t i = 0; op == OP_MUL && i < a->count; i++)
            fits &= add_product(field, result, &a->monomials[i], &right);
    }
    return fits;
}

static term term_of(const monomial *product, const cubesum_type *column_types) {
    bytecode code = {.degree = product->degree};
    for (unsigned i = 0; i < product->degree; i++) {
        uint32_t index = product->columns[i];
        unsigned place = column_types[index] == CUBESUM_BASE ? code.base_factor_count++ : i;
        code.factors[code.factor_count++] = code.factors[place];
        code.factors[place] = index;
    }
    return (term){code, product->coefficient};
}

bool program_expand(const cubesum_program *program, term terms[MAX_CLAIM_TERMS], size_t *count,
                    const element *constants, const cubesum_type *column_types) {
    const field_ops *field = program->field;
    const bytecode *code = &program->code;
    if (code->slots > MAX_EXPANDED_SLOTS)
        return false;
    sparse slots[MAX_EXPANDED_SLOTS] = {0};
    for (uint32_t at = 0; at < code->length; at++) {
        const instruction *next = &code->instructions[at];
        sparse a = fetch(field, slots, constants, next->a), b = fetch(field, slots, constants, next->b);
        if (!combine(field, &slots[next->slot], next->op, &a, &b))
            return false;
    }
    sparse total = fetch(field, slots, constants, code->result);
    *count = 0;
    for (const monomial *product = total.monomials; product < total.monomials + total.count; product++) {
        if (product->degree == 0)
            continue;
        if (*count == MAX_CLAIM_TERMS)
            return false;
        terms[(*count)++] = term_of(product, column_types);
    }
    return true;
}
