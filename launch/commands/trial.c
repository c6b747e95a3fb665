#include "trial.h"

#include "launch/base/output.h"

#include <inttypes.h>
#include <unistd.h>

enum { MAX_WORKLOAD_COLUMNS = 3 };

/* A built-in benchmark. It takes its generated columns from an ordinary statement. */
typedef struct workload {
    const char *name, *summand;
    const char *types[MAX_WORKLOAD_COLUMNS]; /* of the columns a, b and c */
    bool has_eq;
    bench_subject subject;
} workload;

static const workload workloads[] = {
    {"product-ext", "a * b", {"ext", "ext"}, false, BENCH_STATEMENT},
    {"product-mixed", "a * b", {"base", "ext"}, false, BENCH_STATEMENT},
    {"product-base", "a * b", {"base", "base"}, false, BENCH_STATEMENT},
    {"r1cs", "a * b - c", {"base", "base", "base"}, true, BENCH_STATEMENT},
    {"logup", "a", {"ext", "ext"}, false, BENCH_FRACTIONS},
    {"ntt", "a", {"base"}, false, BENCH_NTT},
    {"reduce", "a", {"ext"}, false, BENCH_REDUCE},
};

enum { WORKLOAD_COUNT = sizeof workloads / sizeof *workloads };

/* Coordinates from the whole extension, as a transcript would draw them. An unknown field gives none. */
static json_t *drawn_point(const char *field_name, unsigned variables) {
    json_t *point = json_array();
    for (cubesum_field id = 1; cubesum_field_describe(id); id++) {
        const cubesum_field_info *field = cubesum_field_describe(id);
        cubesum_transcript *draws = NULL;
        cubesum_transcript_create(&draws, id, CUBESUM_SPONGE_DEFAULT, NULL);
        for (unsigned i = 0; i < variables && strcmp(field->name, field_name) == 0; i++) {
            cubesum_value coordinate = cubesum_transcript_sample_value(memory_require(draws));
            json_array_append_new(point, output_value(field, &coordinate));
        }
        cubesum_transcript_destroy(draws);
    }
    return point;
}

/* The statement as its file would hold it. */
static json_t *workload_statement(const workload *chosen, const char *field, unsigned variables) {
    json_t *data = json_array();
    for (int i = 0; i < MAX_WORKLOAD_COLUMNS && chosen->types[i]; i++)
        json_array_append_new(data,
                              json_pack("{sisIsss[s#]}", "random", i + 1, "rows", (json_int_t)1 << variables,
                                        "type", chosen->types[i], "columns", &"abc"[i], 1));
    json_t *sum = chosen->has_eq
                      ? json_pack("{ssso}", "of", chosen->summand, "eq", drawn_point(field, variables))
                      : json_pack("{ss}", "of", chosen->summand);
    return json_pack("{sisos[{sssos[o]}]}", "version", 1, "field", json_string_nocheck(field), "tables",
                     "name", chosen->name, "data", data, "sums", sum);
}

static cubesum_status take_workload(statement_file *input, const workload *built_in, const options *chosen,
                                    unsigned vars, cubesum_error *error) {
    if (!chosen->vars.step || chosen->rows || chosen->period || json_object_size(chosen->heights) > 0)
        return BAD_INPUT(error, "a workload needs --vars N, and takes no --rows or --period");
    input->path = chosen->operands[0];
    input->root = workload_statement(built_in, chosen->field ? chosen->field : "koalabear", vars);
    return CUBESUM_OK;
}

/* A misspelt name must show before that table's files are missed. */
static cubesum_status check_table_names(json_t *heights, const statement_file *input, cubesum_error *error) {
    const json_t *tables = json_object_get(input->root, "tables");
    FOR_EACH_KEY(told, JSON_ROOT(heights, "--rows")) {
        suggestion near = {.typed = told};
        bool is_found = false;
        for (size_t i = 0; !is_found && i < json_array_size(tables); i++) {
            const char *name = json_string_value(json_object_get(json_array_get(tables, i), "name"));
            is_found = name && strcmp(name, told) == 0;
            spelling_consider(&near, name ? name : "");
        }
        if (!is_found)
            return BAD_INPUT(error, "--rows: %.300s has no table \"%.200s\"%s", input->path, told, near.text);
    }
    return CUBESUM_OK;
}

static cubesum_status take_statement(statement_file *input, const char *const *workload_names,
                                     const options *chosen, cubesum_error *error) {
    const char *path = chosen->operands[0];
    if (access(path, F_OK) != 0)
        return BAD_INPUT(error, "%.300s: is neither a file nor one of the workloads %s", path,
                         choices_list(path, workload_names).text);
    if (chosen->vars.step || chosen->field)
        return BAD_INPUT(error, "--vars and --field are for workloads; a statement takes --rows");
    if (chosen->period && !chosen->rows)
        return BAD_INPUT(error, "--period needs --rows");
    input->forced_height = chosen->rows;
    input->told_heights = chosen->command == PLAN ? chosen->heights : NULL;
    CUBESUM_TRY(statement_file_parse(input, path, error));
    return check_table_names(chosen->heights, input, error);
}

static cubesum_status plan_repeats(table_repeat **repeats, const statement_file *input, uint64_t period,
                                   cubesum_error *error) {
    *repeats = MEMORY_ARRAY(table_repeat, input->table_count + 1); /* and that of any public lookups */
    for (size_t i = 0; i < input->table_count; i++) {
        const file_table *table = &input->tables[i];
        if (table->height == 0)
            return BAD_INPUT(error, "table \"%s\" has no rows for --rows to repeat", table->name);
        if (period > table->height)
            return BAD_INPUT(error, "--period is %" PRIu64 ", and table \"%s\" has only %" PRIu64 " rows",
                             period, table->name, table->height);
        uint64_t rows = period ? period : table->height;
        (*repeats)[i] =
            (table_repeat){table->height, rows < input->forced_height ? rows : input->forced_height};
    }
    return CUBESUM_OK;
}

cubesum_status trial_open(job *self, bench_job *wanted, unsigned vars, cubesum_error *error) {
    const options *chosen = &self->options;
    statement_file *input = &self->input;
    statement_file_close(input);
    *input = (statement_file){0};
    const char *names[WORKLOAD_COUNT + 1] = {0};
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        names[i] = workloads[i].name;
    unsigned index = choices_find(chosen->operands[0], names);
    const workload *built_in = index < WORKLOAD_COUNT ? &workloads[index] : NULL;
    CUBESUM_TRY(built_in ? take_workload(input, built_in, chosen, vars, error)
                         : take_statement(input, names, chosen, error));
    if (chosen->order)
        json_object_set_new(input->root, "order", json_string_nocheck(chosen->order));
    if (chosen->skip != NOT_GIVEN)
        json_object_set_new(input->root, "skip", json_integer((json_int_t)chosen->skip));
    CUBESUM_TRY(statement_file_build(input, error));
    if (chosen->rows)
        CUBESUM_TRY(plan_repeats(&self->repeats, input, chosen->period, error));
    *wanted = (bench_job){built_in ? built_in->subject : BENCH_STATEMENT, input->statement, &input->data,
                          self->repeats, (bench_origin)chosen->origin};
    return CUBESUM_OK;
}

void trial_tell_if_unprepared(const job *self, const cubesum_error *unprepared) {
    if (unprepared->status != CUBESUM_OK && self->rank == 0)
        fprintf(stderr, "cubesum: %s; timed the interpreter\n", unprepared->message);
}
