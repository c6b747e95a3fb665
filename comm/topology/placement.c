#include "placement.h"

#include <stdlib.h>
#include <string.h>

/* With fewer cores than this, a rank also takes far ones that would stay idle. */
enum { ENOUGH_CORES = 4 };

/* A rank of the host that is being placed. */
typedef struct local_rank {
    const rank_topology *seen;
    const visible_gpu *gpu; /* NULL while it has none */
    cpu_set_t wanted;       /* the CPUs that it would like a share of */

    /* Ranks that want the same CPUs are a group, and the first of them keeps its account. */
    struct local_rank *leader;
    int turn; /* in the group */
    int members, cores;
    cpu_set_t pool;
} local_rank;

typedef struct host {
    cpu_set_t cores[CPU_SETSIZE];
    int core_count;
    local_rank *end;
    local_rank ranks[];
} host;

static bool is_crowded(const local_rank *group) { return group->cores < group->members; }

static int users_of(const host *shared, const visible_gpu *gpu) {
    int users = 0;
    for (const local_rank *other = shared->ranks; other < shared->end; other++)
        users += other->gpu && memcmp(other->gpu->uuid, gpu->uuid, GPU_UUID_BYTES) == 0;
    return users;
}

static int near_gpus(const rank_topology *rank) {
    int count = 0;
    for (int i = 0; i < rank->gpu_count; i++)
        count += rank->gpus[i].is_near;
    return count;
}

/* The least used, then the nearest, then the first that the rank lists. */
static const visible_gpu *best_gpu(const host *shared, const rank_topology *rank) {
    const visible_gpu *best = rank->gpus;
    int best_cost = INT32_MAX;
    for (const visible_gpu *gpu = rank->gpus; gpu < rank->gpus + rank->gpu_count; gpu++) {
        int cost = 2 * users_of(shared, gpu) + !gpu->is_near;
        if (cost < best_cost) {
            best = gpu;
            best_cost = cost;
        }
    }
    return best;
}

/* Spreads the ranks evenly over the GPUs that they see. Ranks with fewer choices choose first. Among equals,
 * those that find a near GPU free go before the rest. */
static void assign_gpus(host *shared) {
    for (int choices = 1; choices <= MAX_VISIBLE_GPUS; choices++) {
        for (int near = 1; near <= choices + 1; near++) {
            bool is_last_call = near > choices;
            for (local_rank *each = shared->ranks; each < shared->end; each++) {
                if (each->gpu || each->seen->gpu_count != choices ||
                    (!is_last_call && near_gpus(each->seen) != near))
                    continue;
                const visible_gpu *best = best_gpu(shared, each->seen);
                if (is_last_call || (best->is_near && users_of(shared, best) == 0))
                    each->gpu = best;
            }
        }
    }
}

static void form_groups(host *shared) {
    for (local_rank *each = shared->ranks; each < shared->end; each++) {
        each->members = each->cores = 0;
        CPU_ZERO(&each->pool);
        each->leader = shared->ranks;
        while (!CPU_EQUAL(&each->leader->wanted, &each->wanted))
            each->leader++;
        each->turn = each->leader->members++;
    }
}

/* It has fewer cores a member, or else fewer to choose from. */
static bool is_needier(const local_rank *group, const local_rank *other) {
    int lead = group->cores * other->members - other->cores * group->members;
    return lead != 0 ? lead < 0 : CPU_COUNT(&group->wanted) < CPU_COUNT(&other->wanted);
}

/* Counts the groups that want any of `cpus`. */
static int find_neediest(local_rank **neediest, host *shared, const cpu_set_t *cpus) {
    int rivals = 0;
    for (local_rank *group = shared->ranks; group < shared->end; group++)
        if (group->members > 0 && cpus_overlap(&group->wanted, cpus) &&
            (rivals++ == 0 || is_needier(group, *neediest)))
            *neediest = group;
    return rivals;
}

/* A core is split only if a launcher has bound ranks to parts of it. */
static void give_away(host *shared, cpu_set_t core) {
    for (local_rank *group; find_neediest(&group, shared, &core) > 0; group->cores++) {
        cpu_set_t taken = common_cpus(&core, &group->wanted);
        CPU_OR(&group->pool, &group->pool, &taken);
        CPU_XOR(&core, &core, &taken);
    }
}

/* Cores that only one group wants go first, so that the others can even out the shares. */
static void fill_pools(host *shared) {
    local_rank *neediest;
    for (int contested = false; contested <= true; contested++)
        for (const cpu_set_t *core = shared->cores; core < shared->cores + shared->core_count; core++)
            if ((find_neediest(&neediest, shared, core) > 1) == contested)
                give_away(shared, *core);
}

/* A core of one's own is worth more than a near one. */
static bool should_widen(const local_rank *member, const cpu_set_t *assigned) {
    const local_rank *group = member->leader;
    const cpu_set_t *binding = &member->seen->binding;
    if (group->cores < ENOUGH_CORES * group->members && !cpus_include(assigned, binding))
        return true;
    return is_crowded(group) && !cpus_include(&member->wanted, binding);
}

static bool widen_wanted(host *shared) {
    cpu_set_t assigned = {0};
    for (const local_rank *group = shared->ranks; group < shared->end; group++)
        CPU_OR(&assigned, &assigned, &group->pool);
    bool has_widened = false;
    for (local_rank *each = shared->ranks; each < shared->end; each++) {
        if (should_widen(each, &assigned)) {
            each->wanted = each->seen->binding;
            has_widened = true;
        }
    }
    return has_widened;
}

/* Gives each group a pool of cores that no other has. */
static void assign_cores(host *shared) {
    do {
        form_groups(shared);
        fill_pools(shared);
    } while (widen_wanted(shared));
}

/* A rank's run of whole, neighbouring cores in its group's pool. */
static cpu_set_t share_of_pool(const host *shared, const local_rank *member) {
    const local_rank *group = member->leader;
    cpu_set_t share = {0};
    for (int i = 0, in_pool = 0; i < shared->core_count; i++)
        if (cpus_overlap(&shared->cores[i], &group->pool) &&
            in_pool++ * group->members / group->cores == member->turn)
            CPU_OR(&share, &share, &shared->cores[i]);
    return common_cpus(&share, &group->pool);
}

static host *gather_host(const rank_topology *seen, int ranks, uint64_t name, hwloc_topology_t topology) {
    size_t count = 0;
    for (int rank = 0; rank < ranks; rank++)
        count += seen[rank].host == name;
    host *shared = calloc(1, sizeof *shared + count * sizeof(local_rank));
    if (!shared)
        return NULL;
    shared->core_count = topology_list_cores(shared->cores, topology);
    shared->end = shared->ranks;
    for (int rank = 0; rank < ranks; rank++)
        if (seen[rank].host == name)
            *shared->end++ = (local_rank){.seen = &seen[rank], .wanted = seen[rank].binding};
    return shared;
}

static bool all_have_gpus(const rank_topology *seen, int ranks) {
    for (int rank = 0; rank < ranks; rank++)
        if (seen[rank].gpu_count == 0)
            return false;
    return true;
}

/* Cores that a launcher or a cgroup has set aside for one rank are all its own, near or not. */
static bool has_choice(const host *shared, const local_rank *own, hwloc_topology_t topology) {
    for (const local_rank *other = shared->ranks; other < shared->end; other++)
        if (other != own && cpus_overlap(&other->seen->binding, &own->seen->binding))
            return true;
    return topology_is_spanned_by(topology, &own->seen->binding);
}

static void want_near_cores(host *shared, hwloc_topology_t topology) {
    for (local_rank *each = shared->ranks; each < shared->end; each++) {
        cpu_set_t near = topology_cpus_near(topology, each->gpu->bus_id);
        if (each->seen->may_move && has_choice(shared, each, topology) && cpus_overlap(&near, &each->wanted))
            each->wanted = common_cpus(&near, &each->wanted);
    }
}

/* Where ranks outnumber cores, the kernel shares them out better than any fixed binding. */
static placement placement_of(const host *shared, const local_rank *own) {
    const local_rank *group = own->leader;
    placement found = {.gpu = own->gpu ? (int)(own->gpu - own->seen->gpus) : -1,
                       .host_ranks = (int)(shared->end - shared->ranks),
                       .gpu_ranks = own->gpu ? users_of(shared, own->gpu) : 0,
                       .cpus = own->seen->binding};
    if (!is_crowded(group)) {
        cpu_set_t share = share_of_pool(shared, own);
        found.threads = CPU_COUNT(&share);
        found.cpus = own->seen->may_move ? share : found.cpus;
    } else if (CPU_COUNT(&found.cpus) > 0) {
        int each = CPU_COUNT(&group->pool) / group->members;
        found.threads = each > 0 ? each : 1;
        found.shares_cores = true;
    }
    return found;
}

bool placement_find(placement *found, const rank_topology *seen, int ranks, int rank,
                    hwloc_topology_t topology) {
    host *shared = gather_host(seen, ranks, seen[rank].host, topology);
    if (!shared)
        return false;
    if (all_have_gpus(seen, ranks)) {
        assign_gpus(shared);
        want_near_cores(shared, topology);
    }
    assign_cores(shared);
    const local_rank *own = shared->ranks;
    while (own->seen != &seen[rank])
        own++;
    *found = placement_of(shared, own);
    free(shared);
    return true;
}
