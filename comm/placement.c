#include "placement.h"

#include <string.h>

void mark_near_gpus(survey *rank, hwloc_topology_t topology, hwloc_const_cpuset_t binding) {
    for (visible_gpu *gpu = rank->gpus; gpu < rank->gpus + rank->gpu_count; gpu++) {
        hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology, gpu->bus_id);
        bool is_near = device && hwloc_bitmap_intersects(
                                     hwloc_get_non_io_ancestor_obj(topology, device)->cpuset, binding);
        gpu->is_near = is_near;
    }
}

typedef struct cluster {
    place *places;
    const survey *surveys;
    int ranks;
} cluster;

/* How many ranks have been placed on a GPU. */
static int users_of(const cluster *all, const survey *viewer, const visible_gpu *gpu) {
    int users = 0;
    for (int rank = 0; rank < all->ranks; rank++) {
        const survey *other = &all->surveys[rank];
        int taken = all->places[rank].gpu;
        users += other->host == viewer->host && taken >= 0 &&
                 memcmp(other->gpus[taken].uuid, gpu->uuid, GPU_UUID_BYTES) == 0;
    }
    return users;
}

static int near_gpus(const survey *rank) {
    int count = 0;
    for (int i = 0; i < rank->gpu_count; i++)
        count += rank->gpus[i].is_near;
    return count;
}

/* The least used, then the nearest, then the first that the rank lists. */
static int best_gpu(const cluster *all, const survey *rank) {
    int best = -1, best_cost = 0;
    for (int i = 0; i < rank->gpu_count; i++) {
        int cost = 2 * users_of(all, rank, &rank->gpus[i]) + !rank->gpus[i].is_near;
        if (best < 0 || cost < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

/* Ranks with fewer choices choose first. Among equals, those that find a near GPU free go before the rest. */
static void place_gpus(const cluster *all) {
    for (int choices = 1; choices <= MAX_VISIBLE_GPUS; choices++) {
        for (int near = 1; near <= choices + 1; near++) {
            bool is_last_call = near > choices;
            for (int rank = 0; rank < all->ranks; rank++) {
                const survey *own = &all->surveys[rank];
                if (own->gpu_count != choices || all->places[rank].gpu >= 0 ||
                    (!is_last_call && near_gpus(own) != near))
                    continue;
                int best = best_gpu(all, own);
                if (is_last_call || (own->gpus[best].is_near && users_of(all, own, &own->gpus[best]) == 0))
                    all->places[rank].gpu = best;
            }
        }
    }
}

/* Ranks with the same binding split its cores. */
static int cores_of(const cluster *all, const survey *own) {
    int sharers = 0;
    for (const survey *other = all->surveys; other < all->surveys + all->ranks; other++)
        sharers += other->host == own->host && other->first_core == own->first_core;
    return sharers > 0 && own->cores > sharers ? own->cores / sharers : 1;
}

void place_ranks(place *places, const survey *surveys, int ranks) {
    cluster all = {places, surveys, ranks};
    for (int rank = 0; rank < ranks; rank++)
        places[rank] = (place){.gpu = -1, .cores = cores_of(&all, &surveys[rank])};
    place_gpus(&all);
    for (int rank = 0; rank < ranks; rank++) {
        const survey *own = &surveys[rank];
        places[rank].shares_gpu =
            places[rank].gpu >= 0 && users_of(&all, own, &own->gpus[places[rank].gpu]) > 1;
    }
}

static bool starts_with_one_of(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

/* A mapping such as ppr:2:node says nothing of cores. One by socket, or with PE=n, does. Open MPI takes
 * the words in any case, and abbreviated. */
static bool maps_to_hosts_only(const char *mapping) {
    static const char *const harmless[] = {
        "node", "slot", "ppr", "span", "nolocal", "oversubscribe", "nooversubscribe", NULL};
    for (size_t length; *(mapping += strspn(mapping, ":,0123456789")); mapping += length) {
        length = strcspn(mapping, ":,");
        const char *const *word = harmless;
        while (*word && strncasecmp(mapping, *word, length) != 0)
            word++;
        if (!*word)
            return false;
    }
    return true;
}

/* `setting` is an MCA parameter, or mpirun's option with one dash. Its value follows "=", or is `next`. */
static bool asks_for_cores(const char *setting, const char *next) {
    static const char *const mappings[] = {
        "-map", "-ppr", "rmaps_base_map", "rmaps_default_map", "rmaps_ppr_pattern", NULL};
    static const char *const bindings[] = {"-bind", "hwloc_base_bind", "hwloc_default_bind", NULL};
    static const char *const cpu_lists[] = {
        "-cpu", "hwloc_base_cpu", "hwloc_base_slot", "hwloc_default_cpu", "rmaps_base_cpus", NULL};
    static const char *const per_socket[] = {"-npersocket", "rmaps_ppr_n_persocket", NULL};
    static const char *const files[] = {"-rankfile",       "-rf", "-app", "-am", "-tune", "orte_rankfile",
                                        "rmaps_rank_file", NULL};
    const char *equals = strchr(setting, '=');
    if (starts_with_one_of(setting, mappings))
        return !maps_to_hosts_only(equals ? equals + 1 : next ? next : "");
    return starts_with_one_of(setting, bindings) || starts_with_one_of(setting, cpu_lists) ||
           starts_with_one_of(setting, per_socket) || starts_with_one_of(setting, files);
}

/* Open MPI 4 passes its options on in the environment, on every host. Open MPI 5 does not, so they show only
 * where mpirun itself is the parent; its daemon, prted, is therefore not among the launchers. */
bool is_default_binding(const char *program, const char *const *launcher, const char *const *environment) {
    static const char *const launchers[] = {"mpirun", "mpiexec", "orterun", "orted", "prterun", NULL};
    static const char *const thread_bindings[] = {
        "OMP_PLACES=", "OMP_PROC_BIND=", "GOMP_CPU_AFFINITY=", NULL};
    static const char *const parameters[] = {"OMPI_MCA_", "PRTE_MCA_", NULL};
    static const char launched[] = "OMPI_COMMAND=";
    if (!*launcher || !starts_with_one_of(basename(*launcher), launchers))
        return false;
    for (const char *const *word = launcher + 1; *word; word++)
        if (asks_for_cores(*word + (strncmp(*word, "--", 2) == 0), word[1]))
            return false;
    bool has_no_wrapper = false; /* such as numactl, which may have chosen the binding */
    for (const char *const *entry = environment; *entry; entry++) {
        if (starts_with_one_of(*entry, thread_bindings) ||
            (starts_with_one_of(*entry, parameters) && asks_for_cores(*entry + strlen(*parameters), NULL)))
            return false;
        if (strncmp(*entry, launched, strlen(launched)) == 0)
            has_no_wrapper = strcmp(basename(*entry + strlen(launched)), program) == 0;
    }
    return has_no_wrapper;
}

bool narrow_to_share(hwloc_cpuset_t cpus, hwloc_topology_t topology, int rank, int ranks) {
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE), cores = 0, index = 0;
    hwloc_obj_t core = NULL;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus, depth, core)))
        cores++;
    if (cores == 0 || cores < ranks || rank < 0 || rank >= ranks)
        return false;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus, depth, core)))
        if (index++ * ranks / cores != rank)
            hwloc_bitmap_andnot(cpus, cpus, core->cpuset);
    return true;
}
