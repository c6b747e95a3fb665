#include "commands.h"

static const char usage[] =
    "cubesum proves sums, constraints and lookups over tables, on GPUs or CPUs.\n"
    "It runs alone, or with one rank a GPU under mpirun or srun.\n"
    "\n"
    "Usage:\n"
    "  cubesum prove STATEMENT -o PROOF            prove every claim\n"
    "  cubesum verify STATEMENT PROOF              check a proof against the tables\n"
    "  cubesum rounds STATEMENT --challenges FILE  replay the sums with given challenges\n"
    "  cubesum inspect PROOF                       show what a proof holds\n"
    "  cubesum compile STATEMENT                   compile its expressions for the GPU ahead\n"
    "  cubesum bench WORKLOAD --vars N|FIRST..LAST[:STEP] [--field F] [--order low|high]\n"
    "  cubesum bench STATEMENT [--rows H [--period K]] [--order low|high] [--skip S]\n"
    "  cubesum plan STATEMENT [--ranks N]          predict memory, collectives and time\n"
    "  cubesum doctor                              check the machine or cluster\n"
    "  cubesum --help | --version\n"
    "\n"
    "Workloads: product-ext, product-mixed, product-base, r1cs, logup, ntt, reduce\n"
    "           on 2^N rows; --vars 16..28:2 times every other size from 2^16 to 2^28\n"
    "           plan takes the first five; bench --from host|pinned streams from host memory\n"
    "Fields:    koalabear (bench's default), babybear, goldilocks\n"
    "\n"
    "Options:\n"
    "  --json                    results as JSON\n"
    "  --backend auto|cuda|cpu   auto takes the GPU if there is one\n"
    "  --comm auto|nccl|mpi      auto takes NCCL if every rank has a GPU of its own\n"
    "  --comm none               run alone, also inside a job of mpirun or srun\n"
    "  --threads N               host threads a rank (default: its share of the cores)\n"
    "  --timeout SECONDS         how long a peer may show no sign of life (default: 300)\n"
    "  --memory-limit SIZE       a rank's memory, as 512M or 40G; larger tables are streamed\n"
    "  --min-bits N              the least soundness that prove and verify accept (default: 100)\n"
    "\n"
    "Exit status: 0 done, 1 false claim or rejected proof, 2 bad usage or input,\n"
    "3 the machine failed.\n";

cubesum_status run_help(job *self, cubesum_error *error) {
    (void)self, (void)error;
    fputs(usage, stdout);
    return CUBESUM_OK;
}

cubesum_status run_version(job *self, cubesum_error *error) {
    (void)self, (void)error;
    printf("cubesum %s\n", cubesum_version());
    return CUBESUM_OK;
}
