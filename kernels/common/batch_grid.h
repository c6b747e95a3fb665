/* One grid's batching, by a team of threads. */
#pragma once

#include "batch_team.h"

typedef struct grid_tools {
    fp inverses[MOST_COSETS + 1];
} grid_tools;

typedef struct grid_space {
    ext values[MAX_INTERPRETED_POINTS];
    ext kept_lines[MOST_COSETS];
} grid_space;

static inline grid_tools grid_tools_of(const batching_pass *pass) {
    grid_tools tools;
    for (unsigned i = 0; i <= MOST_COSETS; i++)
        tools.inverses[i] = ext_get(pass->inverses[i], 0);
    return tools;
}

INLINE ext horner(const ext *coefficients, unsigned count, ext x) {
    ext value = coefficients[count - 1];
    for (unsigned i = count - 1; i-- > 0;)
        value = ext_add(ext_mul(value, x), coefficients[i]);
    return value;
}

INLINE ext line_at(ext at_zero, ext at_one, unsigned x) {
    return ext_add(at_zero, ext_scale(ext_sub(at_one, at_zero), fp_from_canonical(x)));
}

INLINE ext grid_value(const grid_batching *self, unsigned x, unsigned y) {
    unsigned line = self->job.degree + 1;
    ext value = take_sum(self->job.sums, self->is_reversed && self->rounds > 1 ? x * line + y : y * line + x);
    if (self->known == KNOWN_CORNERS && x < 2 && y < 2)
        return element_zero();
    const ext *corners = self->left_out;
    if (self->job.has_left_out)
        value = ext_add(value,
                        line_at(line_at(corners[0], corners[1], x), line_at(corners[2], corners[3], x), y));
    return value;
}

/* From the values at 0, 1, ... to coefficients, in Newton's way. */
INLINE void interpolate_line(ext *line, size_t step, unsigned count, const grid_tools *tools) {
    for (unsigned order = 1; order < count; order++)
        for (unsigned i = count - 1; i >= order; i--)
            line[i * step] = ext_scale(ext_sub(line[i * step], line[(i - 1) * step]), tools->inverses[order]);
    for (unsigned node = count - 1; node-- > 1;)
        for (unsigned i = node; i + 1 < count; i++)
            line[i * step] =
                ext_sub(line[i * step], ext_scale(line[(i + 1) * step], fp_from_canonical(node)));
}

/* A coefficient of a product with eq(z, X), from the other factor's own and the one below it. */
INLINE ext times_eq(ext own, ext below, ext z) {
    ext difference = ext_sub(own, below);
    return ext_sub(difference, ext_mul(ext_sub(difference, below), z));
}

INLINE ext times_first_eq(const grid_batching *self, const ext *values, unsigned x, unsigned y) {
    unsigned line = self->job.degree + 1;
    const ext *row = values + (size_t)y * line;
    return times_eq(x < line ? row[x] : element_zero(), x > 0 ? row[x - 1] : element_zero(), self->eq[0]);
}

INLINE void batch_grid(const grid_batching *self, grid_space *space, const grid_tools *tools, team threads) {
    const batching_job *job = &self->job;
    const kept_point *before = &self->before;
    unsigned line = job->degree + 1, lines = self->rounds > 1 ? line : 1;
    ext *values = space->values;
    TEAM_FOR(i, line * lines, threads)
        values[i] = grid_value(self, i % line, i / line);
    TEAM_FOR(i, self->known == KNOWN_ONE ? before->lines : 0, threads)
        space->kept_lines[i] = horner(job->kept + (size_t)i * before->line, before->line, before->at[0]);
    team_barrier();
    TEAM_FOR(y, lines, threads) {
        if (self->known == KNOWN_ONE) { /* the sum is the line through the points 0 and 1, at eq */
            ext sum = horner(space->kept_lines, before->lines, before->at[1]);
            values[1] = ext_add(values[0], ext_mul(ext_sub(sum, values[0]), self->eq_inverse));
        }
        interpolate_line(values + (size_t)y * line, 1, line, tools);
    }
    team_barrier();
    TEAM_FOR(x, lines > 1 ? line : 0, threads)
        interpolate_line(values + x, line, line, tools);
    team_barrier();
    TEAM_FOR(i, job->kept ? line * lines : 0, threads)
        job->kept[i] = values[i];
    TEAM_FOR(i, grid_points(line, self->rounds), threads) {
        unsigned x = i % (line + 1), y = i / (line + 1);
        ext value = y < lines ? times_first_eq(self, values, x, y) : element_zero();
        if (lines > 1)
            value =
                times_eq(value, y > 0 ? times_first_eq(self, values, x, y - 1) : element_zero(), self->eq[1]);
        add_to_total(job->total, y * self->total_line + x, ext_mul(value, job->weight));
    }
}
