#include "position_tree.h"

void tree_run_hashes(cubesum_context *context, const lane_layout *layout, hash_job job) {
    job.is_poseidon2 = layout->hash == CUBESUM_POSEIDON2;
    backend_kernels(context->main, layout->field)->hash_rows(context->main, &job);
}

void tree_add_hashes(planner *total, const lane_layout *layout, uint64_t messages, size_t bytes, bool joins) {
    if (layout->hash == CUBESUM_POSEIDON2)
        total->cost.work[WORK_PERMUTATIONS] +=
            (double)(messages * (divide_up(bytes, sizeof(digest)) - joins));
    else
        total->cost.work[WORK_HASHED_BYTES] += (double)(messages * round_up(bytes + 1, HASHED_BYTES_AT_ONCE));
}

static uint64_t first_node(const position_tree *self, unsigned level) {
    return 2 * (self->count - (self->count >> level));
}

void tree_build(const position_tree *self, cubesum_context *context, const lane_layout *layout,
                digest *lowest) {
    unsigned levels = self->bits - TOP_BITS;
    for (unsigned level = 1; self->count > 0 && level <= levels; level++)
        tree_run_hashes(context, layout,
                        (hash_job){.joins = true,
                                   .from = (const char *)(self->nodes + first_node(self, level - 1)),
                                   .pitch = sizeof(digest),
                                   .step = 2,
                                   .count = 2,
                                   .is_last = true,
                                   .rows = self->count >> level,
                                   .out = level < levels ? self->nodes + first_node(self, level)
                                                         : lowest + (self->first >> levels)});
}

void tree_finish(position_tree *self, tree_hasher *hasher, const void *lowest) {
    memcpy(self->top + TOP_NODES, lowest, TOP_NODES * sizeof(digest));
    for (size_t node = TOP_NODES - 1; node > 0; node--)
        self->top[node] = tree_hash_join(hasher, self->top + 2 * node, 2);
}

static void add_sibling(const position_tree *self, sibling_list *found, unsigned level, uint32_t node) {
    uint64_t own = node - (self->first >> level);
    if (level >= self->bits - TOP_BITS)
        found->in_top[found->top_count++] = (uint32_t)power_of_two(self->bits - level) + node;
    else
        found->below_top[found->below_count++] =
            own < self->count >> level ? (uint32_t)(first_node(self, level) + own) : PICK_NONE;
}

void tree_find_siblings(const position_tree *self, sibling_list *found, const position_list *positions) {
    position_list known = *positions;
    found->below_count = found->top_count = 0;
    for (unsigned level = 0; level < self->bits; level++) {
        size_t parents = 0;
        for (size_t i = 0; i < known.count; i++) {
            if (has_known_sibling(&known, i))
                i++;
            else
                add_sibling(self, found, level, known.items[i] ^ 1);
            known.items[parents++] = known.items[i] / 2;
        }
        known.count = parents;
    }
}
