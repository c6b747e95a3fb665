#include "layer_schedule.h"

/* By measurement on an H200. In the tail, a launch would cost more than the host's rounds. */
enum { TAIL_PARENTS = 256, WIDE_PARENTS = 128, FOUR_ROUND_PARENTS = 1 << 16, THREE_ROUND_PARENTS = 1 << 17 };

/* A pass over trees that are apart has a job for each, and so waits longer. The least is for tests. */
enum { MOST_HOST_TREES = 2, BUNDLE_PARENTS = 1 << 19, FEWEST_BUNDLE_PARENTS = 64 };

/* Stored folds fit in the place of dead layers, since a pass on the device takes at least two rounds. The
 * host's passes are too small to gain from more than one. */
enum { FEWEST_ROUNDS = 2, HOST_ROUNDS = 1 };

uint64_t layer_tail_parents(const machine *rank, size_t tree_count) {
    return rank->tuning.avoids_host_tail ? 0 : TAIL_PARENTS / tree_count;
}

void layer_start(table_schedule *tree, step *steps, shard children, location where, uint32_t columns,
                 uint64_t tail_parents) {
    tree->row_elements[ON_DEVICE] = (uint64_t)CHILDREN_VALUES * columns;
    tree->row_elements[ON_HOST] = CHILDREN_VALUES;
    tree->tail_rows = power_of_two(variables_of(tail_parents / columns + 1)) / 2; /* a host pads them */
    schedule_start(tree, steps, shard_folded(children, 1), where);
}

/* A grid has (3/2)^rounds points for each parent. That costs nothing while a GPU's pass is mostly waiting,
 * and little on the tensor cores. */
static unsigned rounds_for(const machine *rank, uint64_t parents) {
    if (rank->tuning.rounds_per_pass)
        return min_u32((unsigned)max_u64(rank->tuning.rounds_per_pass, FEWEST_ROUNDS), MAX_LAYER_ROUNDS);
    parents /= (uint64_t)rank->ranks;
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
    return min_u32(min_u32(rounds, most_rounds), rounds_for(rank, parents));
}

static void share_sums(round_schedule *layer) {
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
    share_sums(layer);
}

bool layer_has_bundle(const machine *rank, size_t tree_count, uint64_t columns) {
    return rank->ranks == 1 && (rank->tuning.avoids_host_tail ||
                                (rank->is_gpu && (tree_count > MOST_HOST_TREES || columns > TAIL_PARENTS)));
}

bool layer_suits_bundle(const machine *rank, size_t tree_count, unsigned variables) {
    return tree_count << variables <=
           (rank->tuning.avoids_host_tail ? FEWEST_BUNDLE_PARENTS : BUNDLE_PARENTS);
}

/* Of the next pass, in which the trees are still apart; 0 if they join the bundle. */
static unsigned rounds_apart(const round_schedule *layer, const machine *rank, unsigned variables) {
    uint64_t parents = 0;
    unsigned rounds = MAX_LAYER_ROUNDS;
    for (const table_schedule *tree = layer->tables; tree < layer->tables + layer->table_count; tree++) {
        parents += schedule_rows(tree).height * layer_columns(tree);
        rounds = min_u32(rounds, schedule_rows(tree).local_rounds);
    }
    bool joins = rounds < FEWEST_ROUNDS || layer_suits_bundle(rank, layer->table_count, variables);
    return joins ? 0 : min_u32(rounds, rounds_for(rank, parents));
}

void layer_schedule_bundle(round_schedule *layer, const machine *rank, step *steps, size_t tree_count,
                           unsigned variables) {
    table_schedule *bundle = layer->tables + layer->table_count;
    unsigned left = variables;
    for (unsigned rounds; (rounds = rounds_apart(layer, rank, left)) > 0; left -= rounds)
        for (table_schedule *tree = layer->tables; tree < bundle; tree++)
            schedule_add(tree, rounds, false);
    *bundle = (table_schedule){BUNDLE_NUMBER, .row_elements = {CHILDREN_VALUES * tree_count}};
    schedule_start(bundle, steps, shard_of_rank(CUBESUM_LOW, power_of_two(left), left, 0, 1), ON_DEVICE);
    bundle->end->bound = variables - left;
    for (unsigned rounds; left > 0; left -= rounds) {
        rounds = min_u32(left, rounds_for(rank, tree_count << left));
        schedule_add(bundle, rounds, false);
    }
    schedule_gather(bundle, schedule_rows(bundle), ON_HOST);
    layer->table_count++;
    share_sums(layer);
}
