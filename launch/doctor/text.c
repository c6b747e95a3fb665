#include "launch/printable.h"
#include "report.h"

#include <string.h>

typedef struct widths {
    int host, cpus;
} widths;

static int widened(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static const char *verdict(const char *failure) { return failure[0] ? "FAILED" : "ok"; }

static void print_gpu(const gpu_report *gpu) {
    printf("%-9s  %s, %.1f GiB, %s, %s\n", verdict(gpu->failure), gpu->name, (double)gpu->bytes / (1 << 30),
           gpu->bus_id, gpu->uuid);
}

static void print_row(widths wide, const char *const cells[static 6]) {
    printf("%4s  %-*s  %-*s  %4s  %7s  %-9s  ", cells[0], wide.host, cells[1], wide.cpus, cells[2], cells[3],
           cells[4], cells[5]);
}

static void print_rank(widths wide, int index, const rank_report *rank) {
    char number[16], node[16] = "-", threads[16];
    NOTE(number, "%d", index);
    NOTE(threads, "%d", rank->threads);
    if (rank->numa_node >= 0)
        NOTE(node, "%d", rank->numa_node);
    cpu_list cpus = list_cpus(&rank->cpus);
    print_row(wide,
              (const char *[]){number, rank->host, cpus.text, node, threads, verdict(rank->cpu_failure)});
    if (has_gpu(rank))
        print_gpu(&rank->gpu);
    else
        printf("%-9s  none\n", "-");
}

static void print_map(const checkup *job) {
    widths wide = {sizeof "host" - 1, sizeof "cpus" - 1};
    for (const rank_report *rank = job->ranks; rank < job->ranks + job->rank_count; rank++) {
        cpu_list cpus = list_cpus(&rank->cpus);
        wide = (widths){widened(wide.host, rank->host), widened(wide.cpus, cpus.text)};
    }
    print_row(wide, (const char *[]){"rank", "host", "cpus", "numa", "threads", "cpu check"});
    puts("gpu check  gpu");
    for (int rank = 0; rank < job->rank_count; rank++)
        print_rank(wide, rank, &job->ranks[rank]);
    for (int i = 0; i < job->spare_count; i++) {
        print_row(wide, (const char *[]){"-", job->ranks->host, "-", "-", "-", "-"});
        print_gpu(&job->spares[i]);
    }
}

void print_machines(const checkup *job) {
    const rank_report *first = job->ranks;
    print_map(job);
    putchar('\n');
    for (component part = 0; part < COMPONENT_COUNT; part++)
        printf("%-15s %s\n", component_name(part), first->versions[part][0] ? first->versions[part] : "none");
    if (first->cache_folder[0])
        printf("%-15s %s, %s\n", "code cache", as_printable(first->cache_folder).text,
               first->cache_failure[0] ? "not writable" : "writable");
}

static void print_problem(const checkup *job, const problem *found) {
    printf("%s: ", found->is_error ? "error" : "warning");
    if (found->ranks > 0 && job->rank_count > 1) {
        printf("rank %d on %s", found->rank, job->ranks[found->rank].host);
        printf(found->ranks > 1 ? " and %d more: " : ": ", found->ranks - 1);
    }
    printf("%s\n  remedy: %s\n", as_printable(found->message).text, found->remedy);
}

void print_findings(const checkup *job, const problem *problems, int count) {
    for (carrier way = 0; way < CARRIER_COUNT; way++)
        if (job->sums[way].microseconds > 0)
            printf("allreduce %-5s %.1f us\n", carrier_name(way), job->sums[way].microseconds);
    putchar('\n');
    for (int i = 0; i < count; i++)
        print_problem(job, &problems[i]);
    if (count == 0)
        puts("no problems found");
}
