#include "opening_claims.h"

cubesum_status opening_claims_start(opening_claims *self, arena *memory, const lane_layout *layout,
                                    cubesum_error *error) {
    *self = (opening_claims){layout, .tables = ARENA_ARRAY(memory, table_claim, layout->table_count)};
    ARENA_TRY(self->evaluations, memory, KERNELS * layout->word_columns, error);
    ARENA_TRY(self->weights, memory, layout->word_columns, error);
    for (size_t i = 0; i < layout->table_count; i++)
        ARENA_TRY(self->tables[i].next_columns, memory, layout->tables[i].column_count, error);
    return CUBESUM_OK;
}

void opening_claims_weigh(const opening_claims *self, const element *powers_of_lambda) {
    const field_ops *field = self->layout->field;
    element x = field->from_value(&(cubesum_value){{0, 1}});
    for (size_t i = 0; i < self->layout->table_count; i++) {
        const laid_table *table = &self->layout->tables[i];
        const table_claim *claim = &self->tables[i];
        if (!claim->is_made)
            continue;
        element(*weights)[KERNELS] = self->weights + table->first_word_column;
        for (uint32_t index = 0, next = 0; index < table->column_count; index++, weights++) {
            (*weights)[KERNEL_OWN] = powers_of_lambda[index];
            if (next < claim->next_count && claim->next_columns[next] == index)
                (*weights)[KERNEL_NEXT] = powers_of_lambda[table->column_count + next++];
            for (unsigned d = 1; table->types[index] == CUBESUM_EXT && d < field->info.degree; d++, weights++)
                for (unsigned kernel = 0; kernel < KERNELS; kernel++)
                    weights[1][kernel] = field->mul(weights[0][kernel], x);
        }
        powers_of_lambda += table->column_count + claim->next_count;
    }
}
