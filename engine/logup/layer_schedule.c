#include "layer_schedule.h"

/* By measurement on an H200. In the tail, a launch would cost more than the host's rounds. */
enum { TAIL_PARENTS = 256, WIDE_PARENTS = 128, FOUR_ROUND_PARENTS = 1 << 16, THREE_ROUND_PARENTS = 1 << 17 };

/* A pass over trees that are apart has a job for each, and so waits longer. The least is for tests. */
enum { MOST_HOST_TREES = 2, BUNDLE_PARENTS = 1 << 19, FEWEST_BUNDLE_PARENTS = 64 };

/* So many parents take about as long to gather as two collectives do, or on a CPU to sum. */
enum { GPU_GATHERED_PARENTS = 1 << 16, CPU_GATHERED_PARENTS = 1 << 12 };

/* Stored folds fit in the place of dead layers, since a pass on the device takes at least two rounds. The
 * host's passes are too small to gain from more than one. */
enum { FEWEST_ROUNDS = 2, HOST_ROUNDS = 1 };

uint64_t layer_tail_parents(const machine *rank, size_t tree_count) {
    return rank->tuning.avoids_host_tail ? 0 : TAIL_PARENTS / tree_count;
}

cubesum_status layer_open(round_schedule *layer, arena *memory, size_t table_count, unsigned variables,
                          cubesum_error *error) {
    size_t most_steps = variables + 3; /* with a gather, a last fold and the end */
    step *steps = ARENA_ARRAY(memory, step, table_count * most_steps);
    ARENA_TRY(layer->tables, memory, table_count, error);
    layer->table_count = table_count;
    for (size_t i = 0; i < table_count; i++)
        schedule_start(&layer->tables[i], steps + i * most_steps, (shard){0}, ON_DEVICE);
    return CUBESUM_OK;
}

void layer_start(table_schedule *tree, size_t number, shard children, location where, uint32_t columns,
                 uint64_t tail_parents) {
    tree->number = number;
    tree->row_elements[ON_DEVICE] = (uint64_t)CHILDREN_VALUES * columns;
    tree->row_elements[ON_HOST] = CHILDREN_VALUES;
    tree->tail_rows = power_of_two(variables_of(tail_parents / columns + 1)) / 2; /* a host pads them */
    schedule_start(tree, tree->steps, shard_folded(children, 1), where);
}

/* A grid has (3/2)^rounds points for each parent. That costs nothing while a GPU's pass is mostly waiting,
 * and little on the tensor cores. */
unsigned layer_rounds_for(const machine *rank, uint64_t parents) {
    if (rank->tuning.rounds_per_pass)
        return min_u32((unsigned)max_u64(rank->tuning.rounds_per_pass, FEWEST_ROUNDS), MAX_LAYER_ROUNDS);
    if (!rank->is_gpu)
        return FEWEST_ROUNDS;
    if (parents <= FOUR_ROUND_PARENTS)
        return MAX_LAYER_ROUNDS;
    return parents <= THREE_ROUND_PARENTS || rank->has_tensor_cores ? TENSOR_LAYER_ROUNDS : FEWEST_ROUNDS;
}

static bool can_stay(const table_schedule *tree, unsigned rounds) {
    return tree->end->where == ON_DEVICE && schedule_rows(tree).local_rounds >= rounds &&
           !schedule_suits_host(tree);
}

/* Of the device's next pass; 0 if no tree stays there. */
static unsigned choose_rounds(const round_schedule *layer, const machine *rank) {
    uint64_t parents = 0;
    unsigned most_rounds = MAX_LAYER_ROUNDS, rounds = 0;
    for (const table_schedule *tree = layer->tables; tree < layer->tables + layer->table_count; tree++) {
        if (!can_stay(tree, FEWEST_ROUNDS))
            continue;
        shard rows = schedule_rows(tree);
        parents += rows.height * layer_columns(tree);
        /* A narrow tree that cannot take the others' rounds goes to the host. A wide one holds them back. */
        if ((uint64_t)layer_columns(tree) << rows.variables > WIDE_PARENTS)
            most_rounds = min_u32(most_rounds, rows.local_rounds);
        rounds = (unsigned)max_u64(rounds, rows.local_rounds);
    }
    return min_u32(min_u32(rounds, most_rounds), layer_rounds_for(rank, parents / (uint64_t)rank->ranks));
}

void layer_share_sums(round_schedule *layer) {
    for (table_schedule *table = layer->tables; table < layer->tables + layer->table_count; table++)
        FOR_EACH_STEP(each, table)
            each->sum_words = grid_words(2, each->rounds);
    layer->shares_sums = true;
}

void layer_schedule(round_schedule *layer, const machine *rank) {
    table_schedule *end = layer->tables + layer->table_count;
    for (unsigned rounds = 1; rounds > 0;) {
        rounds = choose_rounds(layer, rank);
        for (table_schedule *tree = layer->tables; tree < end; tree++) {
            if (rounds > 0 && can_stay(tree, rounds))
                schedule_add(tree, rounds, false);
            else if (tree->end->where == ON_DEVICE)
                schedule_gather(tree, layer_on_host(schedule_rows(tree), layer_columns(tree)), ON_HOST);
        }
    }
    for (table_schedule *tree = layer->tables; tree < end; tree++)
        schedule_finish(tree, HOST_ROUNDS);
    layer_share_sums(layer);
}

bool layer_has_bundle(const machine *rank, size_t tree_count, uint64_t columns) {
    bool has_many = tree_count > MOST_HOST_TREES || columns > TAIL_PARENTS;
    return rank->tuning.avoids_host_tail || (has_many && (rank->is_gpu || rank->ranks > 1));
}

uint64_t layer_bundle_parents(const machine *rank) {
    if (rank->tuning.avoids_host_tail)
        return FEWEST_BUNDLE_PARENTS;
    return !rank->is_gpu ? CPU_GATHERED_PARENTS : rank->ranks == 1 ? BUNDLE_PARENTS : GPU_GATHERED_PARENTS;
}

/* Such a layer saves all its collectives, and so is worth a larger gather. */
bool layer_starts_bundled(const machine *rank, size_t tree_count, unsigned variables) {
    return tree_count << variables <= layer_bundle_parents(rank) * (rank->ranks > 1 ? 2 : 1);
}

/* A layer's trees until they join the bundle. */
typedef struct trees_apart {
    table_schedule *split, *whole; /* the latter is NULL on one rank */
    size_t count;
} trees_apart;

static bool is_whole(const trees_apart *self, size_t tree) {
    return self->whole && self->whole[tree].steps->input.height > 0;
}

static table_schedule *table_in_use(const trees_apart *self, size_t tree) {
    return is_whole(self, tree) ? &self->whole[tree] : &self->split[tree];
}

/* Those that cannot take so many rounds while they are split. */
static void gather_trees(const trees_apart *self, unsigned rounds) {
    for (size_t i = 0; self->whole && i < self->count; i++) {
        const table_schedule *split = &self->split[i];
        table_schedule *whole = &self->whole[i];
        if (is_whole(self, i) || schedule_rows(split).local_rounds >= rounds)
            continue;
        whole->number = split->number;
        whole->row_elements[ON_DEVICE] = split->row_elements[ON_DEVICE];
        schedule_start(whole, whole->steps, shard_gathered(schedule_rows(split)), ON_DEVICE);
        whole->end->bound = split->end->bound;
    }
}

/* Of the next pass, in which the trees are still apart; 0 if they join the bundle. A tree that has no round
 * left on its own rows is gathered ahead of the others, if those are still large. */
static unsigned rounds_apart(const trees_apart *self, const machine *rank, unsigned variables) {
    uint64_t parents = 0, padded_parents = self->count << variables;
    unsigned of_rows = MAX_LAYER_ROUNDS, of_own_rows = MAX_LAYER_ROUNDS;
    for (size_t i = 0; i < self->count; i++) {
        const table_schedule *tree = table_in_use(self, i);
        shard rows = schedule_rows(tree);
        parents += rows.height * layer_columns(tree);
        of_rows = min_u32(of_rows, rows.variables);
        of_own_rows = min_u32(of_own_rows, rows.local_rounds);
    }
    bool is_stuck = of_own_rows < FEWEST_ROUNDS;
    if (of_rows < FEWEST_ROUNDS || padded_parents <= layer_bundle_parents(rank) * (is_stuck ? 2 : 1))
        return 0;
    return min_u32(is_stuck ? of_rows : of_own_rows, layer_rounds_for(rank, parents / (uint64_t)rank->ranks));
}

void layer_start_bundle(table_schedule *bundle, size_t tree_count, shard rows, unsigned bound) {
    bundle->number = BUNDLE_NUMBER;
    bundle->row_elements[ON_DEVICE] = CHILDREN_VALUES * tree_count;
    schedule_start(bundle, bundle->steps, rows, ON_DEVICE);
    bundle->end->bound = bound;
}

void layer_finish_bundle(table_schedule *bundle, const machine *rank) {
    bundle->is_replicated = true;
    for (unsigned rounds, left = bundle->steps->input.variables; left > 0; left -= rounds) {
        rounds = min_u32(left, layer_rounds_for(rank, (uint64_t)layer_columns(bundle) << left));
        schedule_add(bundle, rounds, false);
    }
    schedule_gather(bundle, schedule_rows(bundle), ON_HOST);
}

void layer_schedule_bundle(round_schedule *layer, const machine *rank, size_t tree_count,
                           unsigned variables) {
    trees_apart trees = {layer->tables, .count = layer->table_count > 1 ? tree_count : 0};
    trees.whole = rank->ranks > 1 ? trees.split + trees.count : NULL;
    unsigned left = variables;
    for (unsigned rounds; (rounds = rounds_apart(&trees, rank, left)) > 0; left -= rounds) {
        gather_trees(&trees, rounds);
        for (size_t i = 0; i < trees.count; i++)
            schedule_add(table_in_use(&trees, i), rounds, false);
    }
    gather_trees(&trees, NEVER);
    table_schedule *bundle = &layer->tables[layer->table_count - 1];
    layer_start_bundle(bundle, tree_count, layer_in_bundle(left), variables - left);
    layer_finish_bundle(bundle, rank);
    layer_share_sums(layer);
}

size_t layer_gathered_words(const round_schedule *layer, unsigned first_round, unsigned end_round) {
    size_t words = 0;
    for (const table_schedule *split = layer->tables; split < layer->tables + layer_split_count(layer);
         split++)
        if (split->end->bound >= first_round && split->end->bound < end_round)
            words += layer_words_of_gather(split);
    return words;
}
