/* The sumcheck by the book: whole padded tables, with pad and each eq as columns of their own. */
#include "scenario.h"

#include <stdlib.h>

enum { PAD = MAX_SCENARIO_COLUMNS, FIRST_EQ, WIDTH = FIRST_EQ + MAX_SCENARIO_CLAIMS };

typedef struct naive_row {
    cubesum_value cells[WIDTH];
} naive_row;

typedef struct naive_table {
    const scenario *whole;
    const scenario_table *given;
    naive_row *rows;
    uint64_t count;
    unsigned first_round;
    cubesum_value at_zero[MAX_SCENARIO_CLAIMS];
} naive_table;

static cubesum_value expression(const naive_table *table, unsigned index, const naive_row *row) {
    cubesum_field field = table->whole->field;
    const scenario_claim *claim = &table->given->claims[index];
    cubesum_value total = {{0}};
    for (size_t i = 0; i < claim->output_count; i++) {
        cubesum_value output = formula_value(&claim->outputs[i], field, row->cells, claim->public_value);
        total = naive_add(field, total, naive_mul(field, output, claim->weights[i]));
    }
    return total;
}

static cubesum_value summand(const naive_table *table, unsigned index, const naive_row *row) {
    cubesum_field field = table->whole->field;
    cubesum_value padding = naive_mul(field, table->at_zero[index], row->cells[PAD]);
    return naive_mul(field, row->cells[FIRST_EQ + index],
                     naive_sub(field, expression(table, index, row), padding));
}

static void fill_eq(const naive_table *table, unsigned index) {
    cubesum_field field = table->whole->field;
    const scenario_claim *claim = &table->given->claims[index];
    table->rows[0].cells[FIRST_EQ + index] = naive_integer(1);
    for (uint64_t half = 1, bit = 0; half < table->count; half *= 2, bit++) {
        for (uint64_t row = 0; row < half; row++) {
            cubesum_value *low = &table->rows[row].cells[FIRST_EQ + index];
            cubesum_value high = claim->has_eq ? naive_mul(field, *low, claim->eq[bit]) : *low;
            table->rows[row + half].cells[FIRST_EQ + index] = high;
            *low = claim->has_eq ? naive_sub(field, *low, high) : *low;
        }
    }
}

static naive_table expand(const scenario *whole, const scenario_table *given) {
    uint64_t count = (uint64_t)1 << given->variables;
    unsigned first_round =
        whole->alignment == CUBESUM_END_TOGETHER ? whole->round_count - given->variables : 0;
    naive_table table = {whole, given, zeroed(count, sizeof(naive_row)), count, first_round, {{{0}}}};
    for (unsigned i = 0; i < given->claim_count; i++) {
        table.at_zero[i] = expression(&table, i, &table.rows[0]);
        fill_eq(&table, i);
    }
    for (uint64_t row = 0; row < count; row++) {
        table.rows[row].cells[PAD] = naive_integer(row >= given->height);
        for (unsigned i = 0; row < given->height && i < given->column_count; i++)
            table.rows[row].cells[i] = given->columns[i].values[row];
    }
    return table;
}

/* Row `index` of the table with this round's variable at t. */
static naive_row row_at(const naive_table *table, uint64_t index, cubesum_value t) {
    bool is_low = table->whole->order == CUBESUM_LOW;
    naive_row low = table->rows[is_low ? 2 * index : index];
    const naive_row *high = &table->rows[is_low ? 2 * index + 1 : index + table->count / 2];
    for (unsigned i = 0; i < FIRST_EQ + table->given->claim_count; i++)
        if (i < table->given->column_count || i >= PAD)
            low.cells[i] = naive_line(table->whole->field, low.cells[i], high->cells[i], t);
    return low;
}

static void trace_polynomial(trace *out, const naive_table *table, unsigned index) {
    const scenario_claim *claim = &table->given->claims[index];
    unsigned degree = 1;
    for (size_t i = 0; i < claim->output_count; i++)
        degree = claim->outputs[i].degree > degree ? claim->outputs[i].degree : degree;
    for (unsigned t = 0; t <= degree + claim->has_eq; t++) {
        cubesum_value sum = {{0}};
        for (uint64_t pair = 0; pair < table->count / 2; pair++) {
            naive_row row = row_at(table, pair, naive_integer(t));
            sum = naive_add(table->whole->field, sum, summand(table, index, &row));
        }
        trace_add(out, sum);
    }
}

static void trace_sums(trace *out, const naive_table *tables, unsigned table_count) {
    for (const naive_table *table = tables; table < tables + table_count; table++) {
        for (unsigned index = 0; index < table->given->claim_count; index++) {
            cubesum_value sum = {{0}};
            for (uint64_t row = 0; row < table->count; row++)
                sum = naive_add(table->whole->field, sum, summand(table, index, &table->rows[row]));
            trace_add(out, sum);
        }
    }
}

void scenario_solve(scenario *self) {
    naive_table tables[MAX_SCENARIO_TABLES] = {0};
    unsigned table_count = self->table_count;
    trace *out = &self->expected;
    out->count = 0;
    for (unsigned i = 0; i < table_count; i++)
        tables[i] = expand(self, &self->tables[i]);
    trace_sums(out, tables, table_count);
    for (unsigned round = 0; round < self->round_count; round++) {
        for (naive_table *table = tables; table < tables + table_count; table++) {
            if (round < table->first_round || table->count == 1)
                continue;
            for (unsigned index = 0; index < table->given->claim_count; index++)
                trace_polynomial(out, table, index);
            for (uint64_t pair = 0; pair < table->count / 2; pair++)
                table->rows[pair] = row_at(table, pair, self->challenges[round]);
            table->count /= 2;
        }
        trace_sums(out, tables, table_count);
    }
    for (unsigned index = 0; index < table_count; index++) {
        for (unsigned i = 0; i < tables[index].given->column_count; i++)
            trace_add(out, tables[index].rows[0].cells[i]);
        free(tables[index].rows);
    }
}
