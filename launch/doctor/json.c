#include "launch/output.h"
#include "report.h"

/* Null if it is empty. A path, or a message that was cut short, need not be UTF-8, and JSON must. */
static json_t *text_to_json(const char *text) {
    char ascii[sizeof((problem){0}).message];
    NOTE(ascii, "%s", text);
    for (char *letter = ascii; *letter; letter++)
        *letter = (char)(*letter & 0x80 ? '?' : *letter);
    json_t *string = text[0] ? json_string(text) : json_null();
    return string ? string : json_string(ascii);
}

static json_t *gpu_to_json(const gpu_report *gpu) {
    return json_pack("{sosssssIsb}", "name", text_to_json(gpu->name), "bus_id", gpu->bus_id, "uuid",
                     gpu->uuid, "memory_bytes", (json_int_t)gpu->bytes, "checked", !gpu->failure[0]);
}

static json_t *rank_to_json(const rank_report *rank) {
    json_t *versions = json_object();
    for (component part = 0; part < COMPONENT_COUNT; part++)
        versions = with_member(versions, component_name(part), text_to_json(rank->versions[part]));
    json_t *cache = rank->cache_folder[0] ? json_pack("{sosb}", "folder", text_to_json(rank->cache_folder),
                                                      "writable", !rank->cache_failure[0])
                                          : json_null();
    cpu_list cpus = list_cpus(&rank->cpus);
    return json_pack("{sosssosisbsososo}", "host", text_to_json(rank->host), "cpus", cpus.text, "numa_node",
                     rank->numa_node < 0 ? json_null() : json_integer(rank->numa_node), "threads",
                     rank->threads, "checked", !rank->cpu_failure[0], "gpu",
                     has_gpu(rank) ? gpu_to_json(&rank->gpu) : json_null(), "versions", versions,
                     "code_cache", cache);
}

static json_t *problem_to_json(const problem *found) {
    return json_pack("{sssssosisoss}", "name", found->name, "severity", found->is_error ? "error" : "warning",
                     "rank", found->ranks > 0 ? json_integer(found->rank) : json_null(), "ranks",
                     found->ranks, "message", text_to_json(found->message), "remedy", found->remedy);
}

cubesum_status print_checkup_json(const checkup *job, const problem *problems, int count,
                                  cubesum_error *error) {
    json_t *ranks = json_array(), *spares = json_array(), *sums = json_object(), *findings = json_array();
    for (int i = 0; i < job->rank_count; i++)
        ranks = appended(ranks, rank_to_json(&job->ranks[i]));
    for (int i = 0; i < job->spare_count; i++)
        spares = appended(spares, gpu_to_json(&job->spares[i]));
    for (carrier way = 0; way < CARRIER_COUNT; way++) {
        double time = job->sums[way].microseconds;
        sums = with_member(sums, carrier_name(way), time > 0 ? json_real(time) : json_null());
    }
    for (int i = 0; i < count; i++)
        findings = appended(findings, problem_to_json(&problems[i]));
    return print_json(json_pack("{sosososo}", "ranks", ranks, "other_gpus", spares, "allreduce_us", sums,
                                "problems", findings),
                      error);
}
