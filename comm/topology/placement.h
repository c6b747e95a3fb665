/* Which GPU and which cores a rank gets. It works that out from what all ranks see, and so do the other
 * ranks of its host, with the same result. */
#pragma once

#include "topology.h"

typedef struct placement {
    int gpu;                   /* an index into the rank's `gpus`; -1 if any rank has none */
    int host_ranks, gpu_ranks; /* itself included */
    cpu_set_t cpus;            /* within its binding */
    int threads;               /* its share of those; 0 if unknown */
    bool shares_cores;         /* as the ranks outnumber them */
} placement;

/* A pure function, linear in the number of hosts. `topology` is that of the rank's host. False if memory ran
 * out. */
bool placement_find(placement *found, const rank_topology *seen, int ranks, int rank,
                    hwloc_topology_t topology);
