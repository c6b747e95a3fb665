#include "later_level.h"

#include "engine/math/subgroup.h"

/* With fewer positions, a level takes less time than the two collectives of splitting it. */
enum { GPU_SPLIT_BITS = 18, CPU_SPLIT_BITS = 11 };

/* The first of these levels has so many cosets of a lane's length. */
enum { PIECES_BITS = 3 };

static position_tree own_tree(const later_level *self) {
    return tree_of_rank(self->shape.position_bits, self->rank, self->ranks);
}

later_level later_level_plan(size_t *block, const lane_layout *layout, unsigned number, const machine *rank) {
    later_level self = {whir_level_of(layout, number), 0, .ranks = 1};
    unsigned bits = self.piece_bits = self.shape.position_bits;
    bool splits_small = !rank->is_gpu || rank->tuning.avoids_host_tail;
    if (rank->ranks > 1 && bits >= (splits_small ? CPU_SPLIT_BITS : GPU_SPLIT_BITS))
        self = (later_level){self.shape, rank->rank, rank->ranks, .piece_bits = bits - PIECES_BITS};
    position_tree tree = own_tree(&self);
    uint64_t piece = power_of_two(self.piece_bits);
    self.first_made = tree.first / piece * piece;
    self.made = tree.count > 0 ? round_up(tree.first + tree.count, piece) - self.first_made : 0;
    self.codewords_at = workspace_reserve(block, self.made, WHIR_LANES * sizeof(element));
    self.tree_at = workspace_reserve(block, tree_bytes(tree.count), 1);
    return self;
}

void later_level_add_cost(planner *total, const later_level *self, const lane_layout *layout) {
    uint64_t positions = own_tree(self).count;
    total->cost.work[WORK_ENCODED_BYTES] += (double)(self->made * WHIR_LANES * sizeof(element));
    tree_add_hashes(total, layout, positions, WHIR_LANES * sizeof(element), false);
    tree_add_hashes(total, layout, positions, 2 * sizeof(digest), true);
    opener_add_collect(total, TOP_NODES * sizeof(digest), later_level_is_split(self));
}

/* Each coefficient of each lane is a codeword of base words. */
static void encode_piece(const later_level *self, const opener *shared, const element *vector,
                         uint64_t first) {
    const field_ops *field = shared->layout->field;
    const whir_level *shape = &self->shape;
    unsigned word = field->info.word_bytes, degree = field->info.degree;
    char *codewords = shared->block + self->codewords_at + (first - self->first_made) * word;
    size_t pitch = self->made * word;
    row_copy jobs[CUBESUM_MAX_COEFFICIENTS];
    for (size_t k = 0; k < degree; k++)
        jobs[k] =
            (row_copy){{.run = {{codewords + k * pitch, .stride = word}, degree * pitch}, .rows = {0, 1, 1}},
                       {.run = {{(const char *)vector + k * word, .stride = sizeof(element)},
                                sizeof(element) << shape->lane_bits},
                        .rows = {0, 1, 1}},
                       power_of_two(shape->lane_bits),
                       .count = WHIR_LANES};
    shared->kernels->copy_rows(shared->context->main, jobs, degree);
    ntt_job job = {{codewords, codewords, pitch, pitch, (uint32_t)shape->row_words, self->piece_bits, word},
                   .shift = field->one,
                   .scale = field->one,
                   .ratio = field->one};
    element generator = subgroup_generator(field, shape->position_bits);
    for (uint32_t power = reverse_bits((uint32_t)first, shape->position_bits); power > 0; power--)
        job.shift = field->mul(job.shift, generator);
    shared->kernels->transform(shared->context->main, &job);
}

cubesum_status later_level_commit(const later_level *self, opener *shared, position_tree *tree,
                                  const element *vector, cubesum_error *error) {
    backend *main = shared->context->main;
    size_t word = shared->layout->field->info.word_bytes;
    char *codewords = shared->block + self->codewords_at;
    *tree = own_tree(self);
    tree->nodes = (digest *)(shared->block + self->tree_at);
    if (self->made > 0 && self->piece_bits > self->shape.lane_bits)
        main->ops->clear(main, codewords, self->made * WHIR_LANES * sizeof(element));
    for (uint64_t done = 0; done < self->made; done += power_of_two(self->piece_bits))
        encode_piece(self, shared, vector, self->first_made + done);
    if (tree->count > 0)
        tree_run_hashes(shared->context, shared->layout,
                        (hash_job){.from = codewords + (tree->first - self->first_made) * word,
                                   .pitch = self->made * word,
                                   .count = (uint32_t)self->shape.row_words,
                                   .is_last = true,
                                   .rows = tree->count,
                                   .out = tree->nodes});
    tree_build(tree, shared->context, shared->layout, opener_results(shared));
    CUBESUM_TRY(opener_collect(shared, TOP_NODES * sizeof(digest), later_level_is_split(self), error));
    tree_finish(tree, &shared->channel.hasher, opener_totals(shared));
    digest root = *tree_root(tree);
    return opening_pass_root(&shared->channel, &root, error);
}

void later_level_find_rows(const later_level *self, const position_tree *tree, uint32_t *places,
                           const position_list *positions) {
    for (size_t i = 0; i < positions->count; i++) {
        uint64_t position = positions->items[i];
        places[i] =
            position - tree->first < tree->count ? (uint32_t)(position - self->first_made) : PICK_NONE;
    }
}
