/* Running a piece of a program on a strip of subcubes. Each instruction serves a batch of the grid's points,
 * which share its decoding and its columns' rows. */
#pragma once

#include "kernels/common/leaf.h"
#include "kernels/cpu/vector/simd_fold.h"
#include "task.h"

/* A base value uses the first coefficient only. */
typedef struct slot {
    packed coefficients[EXT_DEGREE][BATCH_POINTS];
} slot;

_Static_assert(sizeof(slot) <= SLOT_BYTES, "the scratch is sized without knowing the field or the vectors");

typedef struct interpreter {
    packed_sum totals[BATCH_POINTS][EXT_DEGREE];
    packed seen;
    const sweep *sweep;
    const claim_pass *claim;
    slot *slots;
    value_level base_up_to;
    unsigned points[BATCH_POINTS], point_count; /* ascending */
    strip subcubes;
    uint64_t failure;
} interpreter;

INLINE unsigned width_at(const interpreter *self, unsigned level) {
    return level <= self->base_up_to ? 1 : EXT_DEGREE;
}

/* One coefficient at the batch's points, from its values at the corners, which lie `step` apart. */
static void extend(const interpreter *self, packed *out, const packed *corners, size_t step) {
    unsigned rounds = self->sweep->pass.look.bits, line = self->claim->code.degree + 1;
    packed low = corners[0], high = corners[rounds > 0 ? step : 0], low_slope = low, high_slope = high;
    if (rounds == 2) {
        low_slope = packed_sub(corners[2 * step], low);
        high_slope = packed_sub(corners[3 * step], high);
    }
    const unsigned *point = self->points, *end = point + self->point_count;
    for (unsigned start = 0;; start += line) {
        packed value = low, slope = packed_sub(high, low);
        for (unsigned at = start; *point < start + line; at++) {
            if (at == *point) {
                *out++ = value;
                if (++point == end)
                    return;
            }
            value = at == start ? high : packed_add(value, slope);
        }
        low = packed_add(low, low_slope);
        high = packed_add(high, high_slope);
    }
}

static void load_samples(const interpreter *self, slot *out, uint32_t index, unsigned width) {
    const sample_store *store = &self->sweep->pass.samples;
    const char *first = sample_address(store, self->subcubes.first, self->claim->sum.first_sample, index);
    for (unsigned k = 0; k < width; k++, first += sample_line_bytes(store)) {
        for (unsigned i = 0; i < self->point_count; i++) {
            const char *words = first + self->points[i] * sample_point_bytes(store);
            if (self->subcubes.count == LANES) {
                out->coefficients[k][i] = packed_load(words);
            } else {
                out->coefficients[k][i] = packed_broadcast(0);
                memcpy(&out->coefficients[k][i], words, self->subcubes.count * sizeof(fp));
            }
        }
    }
}

static void load_column(interpreter *self, slot *out, uint32_t index, unsigned width) {
    const sweep *s = self->sweep;
    const subcube_split *look = &s->pass.look;
    if (s->pass.kind == PASS_SAMPLES) {
        load_samples(self, out, index, width);
        return;
    }
    column source = column_at(&s->pass.columns, index);
    packed corners[EXT_DEGREE << MAX_INTERPRETED_ROUNDS];
    if (s->pass.fold.bits == 0)
        read_vertices(corners, &source, look, self->subcubes, &self->seen);
    for (size_t i = 0; s->pass.fold.bits > 0 && i < 1u << look->bits; i++)
        fold_strip(corners + i * EXT_DEGREE, &s->pass.fold, s->weights, &source,
                   strip_of_vertex(look, self->subcubes, i), &self->seen);
    for (unsigned i = 0; source.is_canonical && i < width << look->bits; i++)
        corners[i] = packed_from_canonical(corners[i]);
    for (unsigned k = 0; k < width; k++)
        extend(self, out->coefficients[k], corners + k, width);
}

static void load_selector(const interpreter *self, slot *out, unsigned selector, unsigned width) {
    const table_pass *pass = &self->sweep->pass;
    packed corners[EXT_DEGREE << MAX_INTERPRETED_ROUNDS];
    for (size_t i = 0; i < 1u << pass->look.bits; i++) {
        strip rows = strip_of_vertex(&pass->look, self->subcubes, i);
        ext values[LANES];
        for (unsigned lane = 0; lane < LANES; lane++)
            values[lane] = lane < rows.count
                               ? selector_at(&pass->selectors, selector, rows.first + lane * rows.step)
                               : element_zero();
        packed_load_elements(corners + i * EXT_DEGREE, (const char *)values, sizeof *values);
    }
    for (unsigned k = 0; k < width; k++)
        extend(self, out->coefficients[k], corners + k, EXT_DEGREE);
}

static void load_constant(const interpreter *self, slot *out, ext value, unsigned width) {
    for (unsigned k = 0; k < width; k++)
        for (unsigned i = 0; i < self->point_count; i++)
            out->coefficients[k][i] = packed_broadcast(ext_get(value, (int)k));
}

/* Here and below, the result may share a slot with an operand. */
static void add_or_subtract(const interpreter *self, instruction step) {
    static const packed zeros[BATCH_POINTS];
    unsigned a_width = width_at(self, step.a_level), b_width = width_at(self, step.b_level),
             count = self->point_count;
    for (unsigned k = 0; k < width_at(self, step.level); k++) {
        const packed *a = k < a_width ? self->slots[step.a].coefficients[k] : zeros;
        const packed *b = k < b_width ? self->slots[step.b].coefficients[k] : zeros;
        packed *out = self->slots[step.slot].coefficients[k];
        if (step.op == OP_ADD)
            for (unsigned i = 0; i < count; i++)
                out[i] = packed_add(a[i], b[i]);
        else
            for (unsigned i = 0; i < count; i++)
                out[i] = packed_sub(a[i], b[i]);
    }
}

INLINE void point_of(packed *words, const slot *value, unsigned point) {
    for (int k = 0; k < EXT_DEGREE; k++)
        words[k] = value->coefficients[k][point];
}

static void multiply(const interpreter *self, instruction step) {
    bool a_is_base = width_at(self, step.a_level) == 1, b_is_base = width_at(self, step.b_level) == 1;
    const slot *a = &self->slots[a_is_base ? step.a : step.b], *b = &self->slots[a_is_base ? step.b : step.a];
    slot *out = &self->slots[step.slot];
    unsigned count = self->point_count;
    for (unsigned k = width_at(self, step.level); (a_is_base || b_is_base) && k-- > 0;)
        for (unsigned i = 0; i < count; i++)
            out->coefficients[k][i] = packed_mul(a->coefficients[0][i], b->coefficients[k][i]);
    for (unsigned i = 0; !a_is_base && !b_is_base && i < count; i++) {
        packed left[EXT_DEGREE], right[EXT_DEGREE];
        point_of(left, a, i);
        point_of(right, b, i);
        packed_ext_mul(left, left, right);
        for (int k = 0; k < EXT_DEGREE; k++)
            out->coefficients[k][i] = left[k];
    }
}

static void add_output(interpreter *self, instruction step) {
    const slot *value = &self->slots[step.a];
    ext weight = self->claim->constants[step.b];
    if (width_at(self, step.a_level) == 1) {
        for (unsigned i = 0; i < self->point_count; i++)
            for (int k = 0; k < EXT_DEGREE; k++)
                self->totals[i][k] = packed_sum_trim(
                    packed_sum_add_scaled(self->totals[i][k], value->coefficients[0][i], ext_get(weight, k)));
        return;
    }
    ext_factor prepared = ext_prepare(weight);
    for (unsigned i = 0; i < self->point_count; i++) {
        packed words[EXT_DEGREE];
        point_of(words, value, i);
        weigh_vertex(self->totals[i], words, &prepared, false);
    }
}

static void check_output(interpreter *self, instruction step) {
    for (unsigned k = 0; k < width_at(self, step.a_level); k++) {
        fp lanes[LANES];
        memcpy(lanes, self->slots[step.a].coefficients[k], sizeof lanes);
        for (unsigned lane = 0; lane < self->subcubes.count; lane++)
            if (lanes[lane] != 0)
                self->failure = max_u64(
                    self->failure,
                    failure_key(row_map_at(self->sweep->pass.rest, self->subcubes.first + lane), step.b));
    }
}

/* Each lane's value of an output, in a pass of one point. */
static void read_output(const interpreter *self, ext values[LANES], instruction output) {
    packed words[EXT_DEGREE];
    for (unsigned k = 0; k < EXT_DEGREE; k++)
        words[k] = k < width_at(self, output.a_level) ? self->slots[output.a].coefficients[k][0]
                                                      : packed_broadcast(0);
    packed_store_elements(values, words);
}

static void store_outputs(interpreter *self, instruction step) {
    ext values[LANES];
    read_output(self, values, step);
    for (unsigned lane = 0; lane < self->subcubes.count; lane++)
        store_output(&self->claim->outputs, step, self->subcubes.first + lane, values[lane]);
}

static void store_leaves(interpreter *self, instruction count) {
    const leaf_store *leaves = &self->claim->leaves;
    packed words[EXT_DEGREE];
    ext numerators[LANES], denominators[LANES];
    read_output(self, numerators, count);
    for (int k = 0; k < EXT_DEGREE; k++) {
        words[k] = packed_add(packed_sum_reduce(self->totals[0][k]),
                              packed_broadcast(ext_get(self->claim->constants[count.b], k)));
        self->totals[0][k] = packed_sum_zero();
    }
    packed_store_elements(denominators, words);
    for (unsigned lane = 0; lane < self->subcubes.count; lane++)
        store_leaf(leaves, count, self->subcubes.first + lane, numerators[lane], denominators[lane]);
}

static void run_output(interpreter *self, instruction step) {
    pass_kind kind = self->sweep->pass.kind;
    if (kind == PASS_LEAVES && is_count(step))
        store_leaves(self, step);
    else if (kind == PASS_LEAVES || has_sums(&self->sweep->pass))
        add_output(self, step);
    else
        (kind == PASS_OUTPUTS ? store_outputs : check_output)(self, step);
}

static void run_instruction(interpreter *self, instruction step) {
    const table_pass *pass = &self->sweep->pass;
    slot *out = &self->slots[step.op == OP_OUTPUT ? 0 : step.slot];
    switch (step.op) {
    case OP_LITERAL:
        load_constant(self, out, ext_from_base((fp)literal_word(step)), 1);
        break;
    case OP_CONSTANT:
        load_constant(self, out, self->claim->constants[step.a], EXT_DEGREE);
        break;
    case OP_COLUMN:
    case OP_NEXT:
        load_column(self, out, step.op == OP_NEXT ? pass->next_places[step.a] : step.a,
                    width_at(self, step.level));
        break;
    case OP_SELECTOR:
        if (pass->kind == PASS_SAMPLES)
            load_samples(self, out, sampled_selector(&pass->samples, step.a), 1);
        else
            load_selector(self, out, step.a, width_at(self, step.level));
        break;
    case OP_MUL:
        multiply(self, step);
        break;
    case OP_OUTPUT:
        run_output(self, step);
        break;
    default:
        add_or_subtract(self, step);
    }
}

/* Leaves the weighted outputs in the totals. */
static void run_piece(interpreter *self, code_piece part) {
    memset(self->totals, 0, self->point_count * sizeof *self->totals);
    for (uint32_t at = part.first; at < part.end; at++)
        run_instruction(self, self->claim->code.instructions[at]);
}
