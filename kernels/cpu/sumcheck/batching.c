#include "kernels/common/batch_grid.h"
#include "kernels/common/batch_skip.h"
#include "sumcheck.h"

static const team lone_thread = {0, 1};

static void batch_grids(const batching_pass *pass) {
    grid_tools tools = grid_tools_of(pass);
    grid_space space;
    for (size_t i = 0; i < pass->grid_count; i++)
        batch_grid(&pass->grids[i], &space, &tools, lone_thread);
}

static void batch_skips(const batching_pass *pass) {
    skip_tools tools = skip_tools_of(pass);
    skip_space space;
    for (size_t i = 0; i < pass->skip_count; i++)
        batch_skip(&pass->skips[i], &space, &tools, lone_thread);
}

void PER_FIELD(cpu_batch_claims)(backend *self, const batching_pass *pass) {
    (void)self;
    if (pass->grid_count > 0)
        batch_grids(pass);
    if (pass->skip_count > 0)
        batch_skips(pass);
}
