#include "shard.h"

#include "engine/statement/lanes.h"

/* Up to 2^WHOLE_BITS rows, a table stays whole on rank 0. */
enum { WHOLE_BITS = 8 };

/* A row of each unit, or a period of rows, is gathered in the end. For balance that may grow to 1 in 2^this
 * of the table's rows. */
enum { GATHERED_PART_BITS = 8 };

/* Whether partitioning into `units` of `unit_rows` leaves no rank more than 1/16 over its part of `rows`. */
static bool is_balanced(uint64_t units, uint64_t unit_rows, uint64_t rows, uint64_t ranks) {
    return divide_up(units, ranks) * unit_rows * ranks <= rows + rows / 16;
}

/* One range of rows a rank, in units that are as large as balance allows: that leaves least to gather. */
static void partition_ranges(shard *part, uint64_t rank, uint64_t ranks) {
    unsigned bits = variables_of(part->height);
    while (bits > RUN_BITS && divide_up(part->height, power_of_two(bits)) < ranks)
        bits--;
    while (bits > GATHERED_PART_BITS &&
           !is_balanced(divide_up(part->height, power_of_two(bits)), power_of_two(bits), part->height, ranks))
        bits--;
    uint64_t units = divide_up(part->height, power_of_two(bits));
    part->local_rounds = bits;
    part->map.first = rank * units / ranks << bits;
    part->rows = min_u64(part->height, (rank + 1) * units / ranks << bits) - part->map.first;
}

/* One range of every period of rows a rank, with the shortest period that is balanced. */
static void partition_periods(shard *part, uint64_t rank, uint64_t ranks) {
    unsigned bits = WHOLE_BITS;
    while (bits < variables_of(part->height) && power_of_two(bits - RUN_BITS) < ranks)
        bits++;
    while (bits + GATHERED_PART_BITS < variables_of(part->height) &&
           !is_balanced(power_of_two(bits - RUN_BITS), RUN_ROWS, power_of_two(bits), ranks))
        bits++;
    uint64_t period = power_of_two(bits), runs = period / RUN_ROWS;
    uint64_t first = rank * runs / ranks * RUN_ROWS, end = (rank + 1) * runs / ranks * RUN_ROWS;
    part->local_rounds = part->variables - bits;
    part->is_interleaved = true;
    part->map = (row_map){first, end - first, period};
    part->rows = row_map_below(part->map, part->height);
}

static void partition_slabs(shard *part, int rank, int ranks) {
    uint64_t first = shard_first_slab(part->slabs, rank, ranks),
             end = shard_first_slab(part->slabs, rank + 1, ranks);
    uint64_t rows = slab_height(part->height, part->slabs);
    if (part->order == CUBESUM_HIGH) {
        part->local_rounds = part->variables - RUN_BITS - variables_of(part->slabs);
        part->is_interleaved = true;
        part->map = (row_map){first * RUN_ROWS, (end - first) * RUN_ROWS, (uint64_t)part->slabs * RUN_ROWS};
        part->rows = row_map_below(part->map, part->height);
    } else {
        unsigned even_share = part->slabs % (unsigned)ranks ? 1 : part->slabs / (unsigned)ranks;
        part->local_rounds = (unsigned)__builtin_ctzll(rows * even_share);
        part->map.first = min_u64(first, divide_up(part->height, rows)) * rows;
        part->rows = min_u64(part->height, end * rows) - min_u64(part->height, first * rows);
    }
}

static bool is_split(shard part, int ranks) {
    if (part.is_placed)
        return false;
    if (part.slabs)
        return ranks > 1 && part.slabs > 1 && slabs_split(part.height, part.slabs);
    return ranks > 1 && part.height > power_of_two(WHOLE_BITS);
}

uint64_t shard_rows_below(shard part, uint64_t row) {
    return min_u64(row_map_below(part.map, row), part.rows);
}

shard shard_on_rank(shard part, int rank, int ranks) {
    part.is_split = is_split(part, ranks);
    part.local_rounds = part.variables;
    part.is_interleaved = false;
    part.map = (row_map){0, 1, 1};
    part.rows = rank == part.owner ? part.height : 0;
    if (part.is_split && part.slabs)
        partition_slabs(&part, rank, ranks);
    else if (part.is_split)
        (part.order == CUBESUM_LOW ? partition_ranges : partition_periods)(&part, (uint64_t)rank,
                                                                           (uint64_t)ranks);
    return part;
}

shard shard_placed(shard part, int owner, int rank) {
    part.is_placed = true;
    part.owner = owner;
    return shard_on_rank(part, rank, 1);
}

/* The last rank whose rows begin no later. One without rows begins where the next does, or after all. */
int shard_holder(shard part, uint64_t row, int ranks) {
    if (!part.is_split)
        return part.owner;
    uint64_t place = part.is_interleaved ? row % part.map.stride : row;
    int low = 0;
    for (int high = ranks; high - low > 1;) {
        int middle = (low + high) / 2;
        *(shard_on_rank(part, middle, ranks).map.first <= place ? &low : &high) = middle;
    }
    return low;
}

uint64_t shard_most_rows(shard part, unsigned folded_bits, int ranks) {
    uint64_t most = 0;
    for (int rank = 0; rank < ranks; rank++)
        most = max_u64(most, shard_folded(shard_on_rank(part, rank, ranks), folded_bits).rows);
    return most;
}

int shard_choose_owner(owner_loads *loads, double work) {
    int first = shard_first_owner(loads->ranks), least = 0;
    for (int i = 1; i < loads->ranks - first; i++)
        least = loads->work[i] < loads->work[least] ? i : least;
    loads->work[least] += work;
    return first + least;
}

shard shard_of_slabs(cubesum_order order, uint64_t height, unsigned variables, unsigned slabs, int rank,
                     int ranks) {
    return shard_on_rank((shard){order, height, variables, .slabs = slabs}, rank, ranks);
}

shard shard_of_rank(cubesum_order order, uint64_t height, unsigned variables, int rank, int ranks) {
    return shard_of_slabs(order, height, variables, 0, rank, ranks);
}

shard shard_of_runs(shard rows) {
    shard runs = rows;
    unsigned bits = min_u32(RUN_BITS, rows.variables);
    runs.height = divide_up(rows.height, RUN_ROWS);
    runs.variables -= bits;
    runs.rows = divide_up(rows.rows, RUN_ROWS);
    runs.map.first /= RUN_ROWS;
    if (rows.is_interleaved) {
        runs.map.run /= RUN_ROWS;
        runs.map.stride /= RUN_ROWS;
    } else {
        runs.local_rounds -= bits;
    }
    return runs;
}

shard shard_as_read(shard whole, unsigned bound, int rank) {
    if (bound == 0 || bound < whole.local_rounds)
        return shard_folded(whole, bound);
    shard all = shard_folded(shard_gathered(whole), bound);
    all.rows = rank == 0 ? all.rows : 0;
    return all;
}

cubesum_rows shard_public_rows(shard part) {
    uint64_t one_run = max_u64(part.rows, 1);
    return part.is_interleaved && part.rows > 0
               ? (cubesum_rows){part.map.first, part.map.run, part.map.stride, part.rows}
               : (cubesum_rows){part.map.first, one_run, one_run, part.rows};
}

shard shard_gathered(shard part) { return shard_placed(part, 0, 0); }
