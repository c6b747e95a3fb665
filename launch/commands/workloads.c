#include "workloads.h"

#include "launch/output.h"

#include <string.h>

enum { MAX_WORKLOAD_COLUMNS = 3 };

typedef struct workload {
    const char *name, *summand;
    const char *types[MAX_WORKLOAD_COLUMNS]; /* of the columns a, b and c */
    bool has_eq;
    cubesum_bench_subject subject;
} workload;

static const workload workloads[] = {
    {"product-ext", "a * b", {"ext", "ext"}, false, CUBESUM_BENCH_STATEMENT},
    {"product-mixed", "a * b", {"base", "ext"}, false, CUBESUM_BENCH_STATEMENT},
    {"product-base", "a * b", {"base", "base"}, false, CUBESUM_BENCH_STATEMENT},
    {"r1cs", "a * b - c", {"base", "base", "base"}, true, CUBESUM_BENCH_STATEMENT},
    {"logup", "a", {"ext", "ext"}, false, CUBESUM_BENCH_FRACTIONS},
    {"ntt", "a", {"base"}, false, CUBESUM_BENCH_NTT},
    {"reduce", "a", {"ext"}, false, CUBESUM_BENCH_REDUCE},
};

enum { WORKLOAD_COUNT = sizeof workloads / sizeof *workloads };

choice_list list_workloads(const char *name) {
    const char *names[WORKLOAD_COUNT + 1] = {0};
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        names[i] = workloads[i].name;
    return list_choices(name, names);
}

static const workload *find(const char *name) {
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        if (strcmp(name, workloads[i].name) == 0)
            return &workloads[i];
    return NULL;
}

bool is_workload(const char *name) { return find(name) != NULL; }

cubesum_bench_subject workload_subject(const char *name) {
    return is_workload(name) ? find(name)->subject : CUBESUM_BENCH_STATEMENT;
}

/* Coordinates from the whole extension, as a transcript would draw them. An unknown field gives none. */
static json_t *drawn_point(const char *field_name, unsigned variables) {
    json_t *point = json_array();
    for (cubesum_field id = 1; cubesum_field_describe(id); id++) {
        const cubesum_field_info *field = cubesum_field_describe(id);
        cubesum_transcript *transcript;
        if (strcmp(field->name, field_name) != 0)
            continue;
        if (cubesum_transcript_create(&transcript, id, CUBESUM_SPONGE_DEFAULT, NULL) != CUBESUM_OK) {
            json_decref(point);
            return NULL;
        }
        for (unsigned i = 0; i < variables; i++) {
            cubesum_value coordinate = cubesum_transcript_sample_value(transcript);
            point = appended(point, value_to_json(field, &coordinate));
        }
        cubesum_transcript_destroy(transcript);
    }
    return point;
}

json_t *workload_statement(const char *name, const char *field, unsigned variables) {
    const workload *chosen = find(name);
    json_t *data = json_array();
    for (int i = 0; i < MAX_WORKLOAD_COLUMNS && chosen->types[i]; i++)
        data = appended(data, json_pack("{sisIsss[s#]}", "random", i + 1, "rows", (json_int_t)1 << variables,
                                        "type", chosen->types[i], "columns", &"abc"[i], 1));
    json_t *sum = chosen->has_eq
                      ? json_pack("{ssso}", "of", chosen->summand, "eq", drawn_point(field, variables))
                      : json_pack("{ss}", "of", chosen->summand);
    return json_pack("{sisos[{sssos[o]}]}", "version", 1, "field", json_string_nocheck(field), "tables",
                     "name", name, "data", data, "sums", sum);
}
