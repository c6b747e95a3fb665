/* Which univariate skip a proof has. */
#include "engine/air/terms.h"
#include "instance.h"

/* By measurement on an H200. With fewer cells a proof is mostly waiting, and a skip adds more to its size
 * than it takes off its time. A cell that does not suit it loses more than another gains. */
enum { CHOSEN_SKIP = 5, FEWEST_CELLS = 1 << 20, UNSUITED_CELL_WEIGHT = 4 };

/* In high order the subcubes of a shorter table may cross the ranks of a node, and it is then gathered whole.
 */
enum { FEWEST_HIGH_ROWS = 1 << 17, MOST_GATHERED_CELLS = 1 << 22 };

/* The skip keeps the work in the base field. A few products are as fast in their own kernels, unless they are
 * a leaf claim's, whose eq keeps them off the tensor cores. */
static bool suits_skip(const constraint_system *system, const air_table *table) {
    for (uint32_t i = 0; i < table->column_count; i++)
        if (table->types[i] == CUBESUM_EXT)
            return false;
    bool gains =
        table->lookups.count > 0 || (table->zerocheck && !terms_are_products(table->zerocheck, true));
    for (size_t i = table->first_sum; i < table->first_sum + table->sum_count; i++)
        gains |= !terms_are_products(system->sums[i].program, false);
    return gains;
}

/* From the statement alone, so that the proof is the same on any ranks and back end. */
static unsigned choose_skip(const instance *self) {
    double gain = 0;
    for (const instance_table *table = self->tables; table < self->tables + self->system->table_count;
         table++) {
        if (!table->air->zerocheck && table->air->sum_count + table->air->lookups.count == 0)
            continue;
        double cells = (double)table->height * table->air->column_count;
        if (self->system->order == CUBESUM_HIGH && table->height < FEWEST_HIGH_ROWS &&
            cells > MOST_GATHERED_CELLS)
            return 0;
        gain += suits_skip(self->system, table->air) ? cells : -UNSUITED_CELL_WEIGHT * cells;
    }
    return gain >= FEWEST_CELLS ? CHOSEN_SKIP : 0;
}

bool skip_is_allowed(const instance *self, unsigned skip, bool has_commitment) {
    const constraint_system *system = self->system;
    if (self->most_constraints == 0)
        return skip == 0;
    if (system->names_skip)
        return skip == system->skip;
    return skip <= (has_commitment ? 0 : CUBESUM_MAX_SKIP);
}

const proof_layout *skip_layout_to_prove(const instance *self, bool has_commitment) {
    unsigned skip = self->system->names_skip ? self->system->skip : choose_skip(self);
    return layout_of_today(self, skip_is_allowed(self, skip, has_commitment) ? skip : 0);
}
