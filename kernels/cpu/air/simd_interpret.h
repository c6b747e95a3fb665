/* Running a program on a strip of subcubes. Each instruction serves a batch of the grid's points, which share
 * its decoding and its columns' rows. */
#pragma once

#include "kernels/common/output.h"
#include "kernels/common/selector.h"
#include "kernels/cpu/vector/simd_fold.h"
#include "kernels/cpu/vector/simd_samples.h"
#include "simd_values.h"
#include "task.h"

typedef struct interpreter {
    packed_sum totals[BATCH_POINTS][EXT_DEGREE];
    bool has_loose_totals; /* they have taken one product since they were trim */
    packed seen;
    const program_task *task;
    slot *slots;
    value_level base_up_to;
    unsigned points[BATCH_POINTS], point_count; /* ascending */
    strip subcubes;
    operand first_samples; /* of column 0 */
    size_t sample_step;    /* to the next column's */
    uint64_t failure;
} interpreter;

INLINE unsigned width_at(const interpreter *self, unsigned level) {
    return level <= self->base_up_to ? 1 : EXT_DEGREE;
}

/* The batch's points, from the values at the corners, which lie `step` apart. */
INLINE void extend_as(const interpreter *self, slot *out, const packed *corners, size_t step,
                      unsigned width) {
    unsigned rounds = self->task->sweep->pass.look.bits, line = self->task->claim->code.degree + 1;
    unsigned done = 0, count = self->point_count;
    packed low[EXT_DEGREE], high[EXT_DEGREE], value[EXT_DEGREE], slope[EXT_DEGREE];
    for (unsigned k = 0; k < width; k++) {
        low[k] = corners[k];
        high[k] = corners[(rounds > 0 ? step : 0) + k];
    }
    for (unsigned start = 0;; start += line) {
        for (unsigned k = 0; k < width; k++) {
            value[k] = low[k];
            slope[k] = packed_sub(high[k], low[k]);
        }
        for (unsigned at = start; self->points[done] < start + line; at++) {
            if (at == self->points[done]) {
                store_point(out, value, done, count, width);
                if (++done == count)
                    return;
            }
            for (unsigned k = 0; k < width; k++)
                value[k] = at == start ? high[k] : packed_add(value[k], slope[k]);
        }
        for (unsigned k = 0; k < width; k++) {
            low[k] = packed_add(low[k], packed_sub(corners[2 * step + k], corners[k]));
            high[k] = packed_add(high[k], packed_sub(corners[3 * step + k], corners[step + k]));
        }
    }
}

static void extend(const interpreter *self, slot *out, const packed *corners, size_t step, unsigned width) {
    if (width == 1)
        extend_as(self, out, corners, step, 1);
    else
        extend_as(self, out, corners, step, EXT_DEGREE);
    use_own_words(out, self->point_count);
}

static void widen_samples(const interpreter *self, slot *out, unsigned width) {
    operand lines = out->value;
    memset(out->words, 0, (size_t)width * self->point_count * sizeof(packed));
    for (size_t k = 0; k < width; k++)
        for (size_t i = 0; i < self->point_count; i++)
            memcpy(&out->words[k * self->point_count + i],
                   lines.first + k * lines.word_step + i * lines.point_step, lines.point_step);
    use_own_words(out, self->point_count);
}

INLINE void load_samples(const interpreter *self, slot *out, uint32_t index, unsigned width) {
    out->value = self->first_samples;
    out->value.first += index * self->sample_step;
    if (self->first_samples.point_step < sizeof(packed))
        widen_samples(self, out, width);
}

static void load_column(interpreter *self, slot *out, uint32_t index, unsigned width) {
    const sweep *s = self->task->sweep;
    const subcube_split *look = &s->pass.look;
    column source = column_at(&s->pass.columns, index);
    packed corners[EXT_DEGREE << MAX_INTERPRETED_ROUNDS];
    if (s->pass.fold.bits == 0)
        read_vertices(corners, &source, look, self->subcubes, &self->seen);
    /* The columns are too many for the processor to follow. */
    for (size_t i = 0; is_unfolded(&s->pass) && i < 1u << look->bits; i++)
        prefetch_piece(upcoming_at(&source, look, self->subcubes.first + LANES), i, source.is_ext);
    for (size_t i = 0; s->pass.fold.bits > 0 && i < 1u << look->bits; i++)
        fold_strip(corners + i * EXT_DEGREE, &s->pass.fold, s->weights, &source,
                   strip_of_vertex(look, self->subcubes, i), &self->seen);
    for (unsigned i = 0; source.is_canonical && i < width << look->bits; i++)
        corners[i] = packed_from_canonical(corners[i]);
    extend(self, out, corners, width, width);
}

static void load_selector(const interpreter *self, slot *out, unsigned selector, unsigned width) {
    const table_pass *pass = &self->task->sweep->pass;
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
    extend(self, out, corners, EXT_DEGREE, width);
}

INLINE void add_output_as(interpreter *self, operand value, unsigned width, const ext_factor *weight,
                          bool trims_before, bool trims_after) {
    for (size_t i = 0, count = self->point_count; i < count; i++) {
        packed words[EXT_DEGREE];
        packed_sum sums[EXT_DEGREE];
        load_point(words, value, i, width);
        for (int k = 0; k < EXT_DEGREE; k++)
            sums[k] = trims_before ? packed_sum_trim(self->totals[i][k]) : self->totals[i][k];
        weigh_value(sums, words, weight, width > 1, !trims_after);
        for (int k = 0; k < EXT_DEGREE; k++)
            self->totals[i][k] = sums[k];
    }
}

static void add_output(interpreter *self, instruction step) {
    operand value = self->slots[step.a].value;
    bool is_base = width_at(self, step.a_level) == 1, were_loose = self->has_loose_totals;
    ext given = self->task->claim->constants[step.b];
    ext_factor weight = {{0}};
    if (is_base)
        memcpy(&weight.entries[EXT_DEGREE - 1], &given, sizeof given);
    else
        weight = ext_prepare(given);
    self->has_loose_totals = is_base && !were_loose;
    if (!is_base)
        add_output_as(self, value, EXT_DEGREE, &weight, were_loose, true);
    else if (were_loose)
        add_output_as(self, value, 1, &weight, false, true);
    else
        add_output_as(self, value, 1, &weight, false, false);
}

static void check_output(interpreter *self, instruction step) {
    packed words[EXT_DEGREE];
    load_point(words, self->slots[step.a].value, 0, width_at(self, step.a_level));
    for (unsigned k = 0; k < width_at(self, step.a_level); k++) {
        fp lanes[LANES];
        memcpy(lanes, &words[k], sizeof lanes);
        for (unsigned lane = 0; lane < self->subcubes.count; lane++)
            if (lanes[lane] != 0)
                self->failure =
                    max_u64(self->failure,
                            failure_key(row_map_at(self->task->sweep->pass.rest, self->subcubes.first + lane),
                                        step.b));
    }
}

/* Each lane's value of an output, in a pass of one point. */
static void read_output(const interpreter *self, ext values[LANES], instruction output) {
    packed words[EXT_DEGREE];
    load_point(words, self->slots[output.a].value, 0, width_at(self, output.a_level));
    packed_store_elements(values, words);
}

static void store_outputs(interpreter *self, instruction step) {
    ext values[LANES];
    read_output(self, values, step);
    for (unsigned lane = 0; lane < self->subcubes.count; lane++)
        store_output(&self->task->claim->outputs, step.b, self->subcubes.first + lane, values[lane]);
}

static void run_output(interpreter *self, instruction step) {
    pass_kind kind = self->task->sweep->pass.kind;
    if (has_sums(&self->task->sweep->pass))
        add_output(self, step);
    else
        (kind == PASS_OUTPUTS ? store_outputs : check_output)(self, step);
}

INLINE void run_arithmetic(const interpreter *self, slot *out, opcode op, instruction step) {
    operand a = self->slots[step.a].value, b = self->slots[step.b].value;
    if (step.level <= self->base_up_to)
        combine_as(out, op, a, 1, b, 1, self->point_count);
    else
        combine(out, op, a, step.a_level <= self->base_up_to, b, step.b_level <= self->base_up_to,
                self->point_count);
}

INLINE void run_instruction(interpreter *self, const table_pass *pass, instruction step) {
    slot *out = &self->slots[step.slot];
    switch (step.op) {
    case OP_LITERAL:
        set_constant(out, ext_from_base((fp)literal_word(step)), 1);
        break;
    case OP_CONSTANT:
        set_constant(out, self->task->claim->constants[step.a], EXT_DEGREE);
        break;
    case OP_COLUMN:
    case OP_NEXT: {
        uint32_t index = step.op == OP_NEXT ? pass->next_places[step.a] : step.a;
        if (pass->kind == PASS_SAMPLES)
            load_samples(self, out, index, width_at(self, step.level));
        else
            load_column(self, out, index, width_at(self, step.level));
        break;
    }
    case OP_SELECTOR:
        if (pass->kind == PASS_SAMPLES)
            load_samples(self, out, sampled_selector(&pass->samples, step.a), 1);
        else
            load_selector(self, out, step.a, width_at(self, step.level));
        break;
    case OP_ADD:
        run_arithmetic(self, out, OP_ADD, step);
        break;
    case OP_SUB:
        run_arithmetic(self, out, OP_SUB, step);
        break;
    case OP_MUL:
        run_arithmetic(self, out, OP_MUL, step);
        break;
    default:
        run_output(self, step);
    }
}

static void find_samples(interpreter *self) {
    const program_task *task = self->task;
    const sample_store *store = &task->sweep->pass.samples;
    sample_lines at = sample_lines_at(store, self->subcubes.first - task->first,
                                      task->claim->sum.first_sample + self->points[0], 0);
    self->first_samples = (operand){task->samples + at.offset, at.point_step, at.word_step};
    self->sample_step = at.word_step * (store->value_bytes / sizeof(fp));
}

/* Leaves the weighted outputs of the task's pieces in the totals. */
static void run_pieces(interpreter *self) {
    const program_task *task = self->task;
    const bytecode *code = &task->claim->code;
    memset(self->totals, 0, self->point_count * sizeof *self->totals);
    self->has_loose_totals = false;
    if (task->sweep->pass.kind == PASS_SAMPLES)
        find_samples(self);
    const instruction *end = code->instructions + code->pieces[task->end_piece - 1].end;
    for (const instruction *step = code->instructions + code->pieces[task->first_piece].first; step < end;
         step++)
        run_instruction(self, &task->sweep->pass, *step);
}
