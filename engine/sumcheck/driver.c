#include "driver.h"

#include "engine/math/weights.h"
#include "hand_over.h"

void driver_start(round_driver *self, const round_schedule *schedule) {
    self->schedule = schedule;
    self->next_pass = schedule->passes;
    self->round = 0;
    for (size_t i = 0; i < schedule->table_count; i++) {
        self->tables[i].next = schedule->tables[i].steps;
        self->tables[i].stored = NULL;
    }
}

static void launch_steps(const round_driver *self, const round_pass *pass, uint64_t *results) {
    uint64_t *kept = results + pass->words;
    for (size_t i = 0; i < self->schedule->table_count; i++) {
        const driver_table *table = &self->tables[i];
        const step *due = table->next;
        if (!step_is_in(due, pass))
            continue;
        uint64_t *words = results + pass->shared_words + due->results_at;
        round_job job = {.table = i, .step = due, .stored = table->stored, .flag = words};
        job.sums = pass->shared_words ? results : words + FLAG_WORDS;
        if (due->fold == FOLD_STORED)
            job.out = table->buffers[due->where][due->buffer];
        if (step_gathers_for(due, ON_HOST))
            job.out = (element *)(words + FLAG_WORDS + step_own_sum_words(self->schedule, due));
        if (step_gathers_for(due, ON_DEVICE)) {
            job.out = (element *)kept;
            kept += step_gathered_words(&self->schedule->tables[i], due);
        }
        if (due->input.rows > 0 && step_has_work(due))
            self->ops->queue(self->client, &job);
    }
    self->ops->launch(self->client, pass, results);
}

static void move_kept_rows(const round_driver *self, const round_pass *pass) {
    backend *main = self->context->main;
    const uint64_t *kept = self->results.words + pass->words;
    for (size_t i = 0; i < self->schedule->table_count; i++) {
        const step *done = self->tables[i].next;
        if (!step_is_in(done, pass) || !step_gathers_for(done, ON_DEVICE))
            continue;
        size_t words = step_gathered_words(&self->schedule->tables[i], done);
        if (done[1].input.rows > 0)
            main->ops->copy(main, self->tables[i].buffers[ON_DEVICE][done->buffer], kept,
                            words * sizeof *kept);
        kept += words;
    }
    main->ops->clear(main, self->results.words + pass->words, pass->kept_words * sizeof *kept);
}

static cubesum_status take_results(round_driver *self, const round_pass *pass, cubesum_error *error) {
    const uint64_t *shared = self->results.totals;
    double cells = 0;
    if (pass->kept_words > 0)
        move_kept_rows(self, pass);
    for (size_t i = 0; i < self->schedule->table_count; i++) {
        driver_table *table = &self->tables[i];
        const step *done = table->next;
        if (!step_is_in(done, pass))
            continue;
        const uint64_t *words = self->results.totals + pass->shared_words + done->results_at;
        if (*words)
            return self->ops->flagged_error(self->client, i, error);
        const step *next = ++table->next;
        element *buffer = table->buffers[next->where][done->buffer];
        if (step_gathers_for(done, ON_HOST))
            self->ops->take_rows(
                self->client, i, done, buffer,
                (const element *)(words + FLAG_WORDS + step_own_sum_words(self->schedule, done)));
        if (done->fold != FOLD_RECOMPUTED)
            table->stored = buffer;
        if (done->rounds > 0 && shared) {
            self->ops->take_sums(self->client, i, done, pass->shared_words ? shared : words + FLAG_WORDS);
            shared = pass->shared_words ? NULL : shared;
        }
        if (!done->is_streamed) /* chunks count themselves */
            cells += step_cells(&self->schedule->tables[i], done);
    }
    return pass->where == ON_DEVICE ? context_advance(self->context, cells, error) : CUBESUM_OK;
}

static cubesum_status await_results(const round_driver *self, const round_pass *pass, cubesum_error *error) {
    result_buffer results = self->results;
    if (pass->where == ON_HOST)
        return backend_status(self->context->host, error);
    if (pass->is_replicated)
        return context_take(self->context, results.totals, results.words, pass->words, error);
    return context_collect_keeping(self->context, results.totals, results.words, pass->words,
                                   pass->kept_words, error);
}

static cubesum_status run_pass(round_driver *self, const round_pass *pass, cubesum_error *error) {
    activity_span span =
        activity_begin(self->context, pass->where == ON_DEVICE ? self->ops->on_device : ACTIVITY_HOST);
    if (pass->where == ON_HOST)
        memset(self->results.totals, 0, pass->words * sizeof(uint64_t));
    launch_steps(self, pass, pass->where == ON_HOST ? self->results.totals : self->results.words);
    cubesum_status status = await_results(self, pass, error);
    activity_end(&span);
    return status == CUBESUM_OK ? take_results(self, pass, error) : status;
}

cubesum_status driver_advance(round_driver *self, cubesum_error *error) {
    const round_pass *end = self->schedule->passes + self->schedule->pass_count;
    while (self->next_pass < end && self->next_pass->round == self->round) {
        const round_pass *pass = self->next_pass++;
        CUBESUM_TRY(pass->sends ? hand_over_run(self, pass, error) : run_pass(self, pass, error));
    }
    return CUBESUM_OK;
}

void driver_reduce_sums(const round_driver *self, uint64_t *sums, size_t words) {
    backend *main = self->context->main;
    uint64_t *taken = self->results.totals;
    if (words == 0 || main->ops->take(main, taken, sums, words, NULL) != CUBESUM_OK)
        return;
    for (uint64_t *limbs = taken; limbs < taken + words; limbs += ELEMENT_LIMBS) {
        element sum = self->field->from_limb_sums(limbs);
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            limbs[limb] = sum.limbs[limb];
    }
    backend_upload(main, sums, taken, words * sizeof *sums);
}

void driver_bind(round_driver *self, element challenge) {
    if (self->round < self->skip) {
        subgroup_weights(self->field, self->skip_weights, self->skip, challenge);
        self->round = self->skip;
    } else {
        self->challenges[self->round++] = challenge;
    }
}

void driver_fold_weights(const round_driver *self, element *weights, cubesum_order order, unsigned round,
                         unsigned bits) {
    unsigned skip = round == 0 && bits > 0 ? self->skip : 0, later = bits - skip;
    element of_later[1 << MAX_FOLD_BITS];
    weights_of_fold(self->field, skip ? of_later : weights, order, self->challenges + round + skip, later);
    for (uint64_t i = 0; skip && i < power_of_two(bits); i++) {
        bool is_low = order == CUBESUM_LOW;
        uint64_t low = i % power_of_two(is_low ? skip : later), high = i >> (is_low ? skip : later);
        weights[i] = self->field->mul(self->skip_weights[is_low ? low : high], of_later[is_low ? high : low]);
    }
}
