#include "claims.h"
#include "commands.h"
#include "launch/read/compare.h"

typedef struct replay {
    const statement_file *input;
    input_file challenge_file;
    cubesum_value challenges[CUBESUM_MAX_VARIABLES];
    unsigned round_count;
    cubesum_session *session;
    json_t *sums; /* the result, an object a claim */
} replay;

static cubesum_status read_challenges(replay *run, const char *path, cubesum_error *error) {
    for (const file_table *table = run->input->tables; table < run->input->tables + run->input->table_count;
         table++)
        if (table->sum_count > 0 && table->variables > run->round_count)
            run->round_count = table->variables;
    CUBESUM_TRY(input_open(&run->challenge_file, NULL, path, error));
    json_auto_t *root = NULL;
    CUBESUM_TRY(json_text_parse(&root, &run->challenge_file, error));
    const json_node *list = JSON_ROOT(root, path);
    CUBESUM_TRY(json_expect(list, JSON_ARRAY, error));
    if (json_length(list) < run->round_count)
        return BAD_INPUT(error, "%s: has %zu challenges, and the statement needs %u", path, json_length(list),
                         run->round_count);
    return json_read_values(run->input->field, run->challenges, run->round_count, list, error);
}

static cubesum_status record_sums(replay *run, cubesum_error *error) {
    for (const file_table *table = run->input->tables; table < run->input->tables + run->input->table_count;
         table++) {
        for (size_t i = 0; i < table->sum_count; i++) {
            cubesum_value sum;
            CUBESUM_TRY(cubesum_session_sum(run->session, &sum, json_array_size(run->sums), error));
            json_array_append_new(run->sums, json_pack("{sssos[]}", "table", table->name, "sum",
                                                       output_value(run->input->field, &sum), "rounds"));
        }
    }
    return CUBESUM_OK;
}

static cubesum_status record_round(replay *run, cubesum_error *error) {
    for (size_t claim = 0; claim < json_array_size(run->sums); claim++) {
        cubesum_value coefficients[CUBESUM_MAX_ROUND_COEFFICIENTS];
        size_t count;
        CUBESUM_TRY(cubesum_session_polynomial(run->session, coefficients, &count, claim, error));
        json_t *rounds = json_object_get(json_array_get(run->sums, claim), "rounds");
        if (count > 0)
            json_array_append_new(rounds, output_values(run->input->field, coefficients, count));
    }
    return CUBESUM_OK;
}

static cubesum_status record_finals(replay *run, size_t index, size_t first_claim, cubesum_error *error) {
    const file_table *table = &run->input->tables[index];
    size_t columns = json_array_size(table->column_names), next_count = 0;
    size_t *next_columns = MEMORY_ARRAY(size_t, columns);
    cubesum_value *values = MEMORY_ARRAY(cubesum_value, 2 * columns); /* of this row, and then of the next */
    cubesum_status status = cubesum_session_evaluations(run->session, values, index, error);
    if (status == CUBESUM_OK)
        status = cubesum_session_next_evaluations(run->session, values + columns, next_columns, &next_count,
                                                  index, error);
    json_auto_t *finals = json_object();
    for (size_t i = 0; status == CUBESUM_OK && i < columns + next_count; i++) {
        const json_t *column =
            json_array_get(table->column_names, i < columns ? i : next_columns[i - columns]);
        char name[MAX_DECLARED_BYTES];
        snprintf(name, sizeof name, i < columns ? "%s" : "%s'", json_string_value(column));
        json_object_set_new(finals, name, output_value(run->input->field, &values[i]));
    }
    for (size_t i = 0; i < table->sum_count; i++)
        json_object_set(json_array_get(run->sums, first_claim + i), "finals", finals);
    free(values);
    free(next_columns);
    return status;
}

static cubesum_status play_rounds(replay *run, cubesum_context *context, cubesum_error *error) {
    CUBESUM_TRY(cubesum_session_from_statement(context, &run->session, run->input->statement,
                                               &run->input->data, error));
    CUBESUM_TRY(record_sums(run, error));
    for (unsigned round = 0; round < run->round_count; round++) {
        CUBESUM_TRY(record_round(run, error));
        CUBESUM_TRY(cubesum_session_bind(run->session, &run->challenges[round], error));
    }
    return CUBESUM_OK;
}

static cubesum_status play(job *self, replay *run, cubesum_error *error) {
    const statement_file *input = run->input;
    const char *challenge_path = self->options.challenges;
    CUBESUM_TRY(job_read_statement(self, error));
    CUBESUM_TRY(read_challenges(run, challenge_path, error));
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(compare_sources(self->comm, input, self->info->threads, error));
    CUBESUM_TRY(compare_bytes(self->comm, challenge_path, run->challenges, sizeof run->challenges, error));
    CUBESUM_TRY(claims_after_work(self->comm, input, play_rounds(run, self->context, error), error));
    if (self->rank != 0)
        return CUBESUM_OK;
    for (size_t i = 0, claim = 0; i < input->table_count; claim += input->tables[i++].sum_count)
        if (input->tables[i].sum_count > 0)
            CUBESUM_TRY(record_finals(run, i, claim, error));
    output_print_json(json_pack("{sO}", "sums", run->sums));
    return CUBESUM_OK;
}

cubesum_status command_rounds(job *self, cubesum_error *error) {
    replay run = {.input = &self->input, .sums = json_array()};
    cubesum_status status = play(self, &run, error);
    json_decref(run.sums);
    cubesum_session_destroy(run.session);
    input_close(&run.challenge_file);
    return status;
}
