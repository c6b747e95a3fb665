/* Finishing a statement: its tables' programs, and its list of claims. */
#include "count_bounds.h"
#include "counted.h"
#include "engine/base/arguments.h"
#include "statement.h"

#include <stdlib.h>

/* Also the lets that no claim uses, since the digest covers them. */
static cubesum_status check_lets(cubesum_builder *builder, cubesum_error *error) {
    SCOPED(arena_free) arena scratch = {0};
    cubesum_expr *lets;
    ARENA_TRY(lets, &scratch, builder->node_count, error);
    size_t count = 0;
    for (cubesum_expr i = 1; i < builder->node_count; i++)
        if (builder->nodes[i].kind == NODE_LET)
            lets[count++] = i;
    node_order order;
    return walk_expressions(builder, &scratch, &order, lets, count, error);
}

static cubesum_status compile_computed_atoms(cubesum_builder *builder, lookup_list *list, arena *memory,
                                             cubesum_error *error) {
    const affine_forms *forms = &list->forms;
    cubesum_expr *computed;
    size_t count = 0;
    ARENA_TRY(computed, memory, forms->atom_count, error);
    for (uint32_t atom = 0; atom < forms->atom_count; atom++)
        if (affine_is_computed(forms, builder, atom))
            computed[count++] = forms->atoms[atom];
    return count ? compile_program(builder, &list->computed_atoms, computed, count, error) : CUBESUM_OK;
}

static cubesum_status compile_lookups(air_table *table, arena *memory, bool only_verifies,
                                      cubesum_error *error) {
    lookup_list *list = &table->lookups;
    if (list->count == 0)
        return CUBESUM_OK;
    cubesum_expr *counts;
    ARENA_TRY(counts, memory, list->count, error);
    for (size_t i = 0; i < list->count; i++)
        counts[i] = lookup_count_expression(list, i);
    if (!only_verifies)
        CUBESUM_TRY(cubesum_program_compile(table->builder, &list->program, list->outputs, list->output_count,
                                            error));
    CUBESUM_TRY(cubesum_program_compile(table->builder, &list->counts, counts, list->count, error));
    CUBESUM_TRY(affine_find(&list->forms, memory, table->builder, list->outputs, list->output_count, error));
    CUBESUM_TRY(
        compile_program(table->builder, &list->atoms, list->forms.atoms, list->forms.atom_count, error));
    return only_verifies ? CUBESUM_OK : compile_computed_atoms(table->builder, list, memory, error);
}

static cubesum_status check_table(cubesum_statement *statement, air_table *table, cubesum_error *error) {
    cubesum_builder *builder = table->builder;
    CUBESUM_TRY(check_lets(builder, error));
    if (builder->public_count != statement->system.public_count)
        return INVALID(error, "a public was declared in its builder, and so has no value");
    size_t others =
        builder->column_count + builder->periodic_count + table->sum_count + table->constraint_count;
    if (air_is_public(table) && (others > 0 || table->lookups.count == 0))
        return INVALID(error, "they are one or more lookups, with no column, sum or constraint");
    return statement_extend_marks(table, &statement->memory, builder->column_count, false, error);
}

static cubesum_status finish_table(cubesum_statement *statement, size_t index, cubesum_error *error) {
    constraint_system *system = &statement->system;
    arena *memory = &statement->memory;
    air_table *table = &system->tables[index];
    cubesum_builder *builder = table->builder;
    CUBESUM_TRY(count_bounds_add(system, table, memory, error));
    CUBESUM_TRY(statement_extend_marks(table, memory, builder->column_count, true, error));
    if (table->constraint_count > 0)
        TRY_AT(cubesum_program_compile(builder, &table->zerocheck, table->constraints,
                                       table->constraint_count, error),
               error, "zero");
    if (table->zerocheck)
        table->zerocheck->names = table->constraint_names;
    TRY_AT(compile_lookups(table, memory, statement->only_verifies, error), error, "lookups");
    table->column_count = builder->column_count;
    ARENA_TRY(table->types, memory, table->column_count, error);
    for (const node *part = builder->nodes; part < builder->nodes + builder->node_count; part++)
        if (part->kind == NODE_COLUMN)
            table->types[part->number] = part->type;
    table->witness_count = table->counted_count = 0;
    for (uint32_t i = 0; i < table->column_count; i++) {
        table->witness_count += table->is_witness[i];
        table->counted_count += table->is_counted[i];
    }
    for (size_t i = table->first_sum; i < table->first_sum + table->sum_count; i++)
        system->claims[system->claim_count++] =
            (air_claim){CLAIM_SUM, index, i, system->sums[i].program, system->sums[i].has_eq};
    if (table->zerocheck)
        system->claims[system->claim_count++] = (air_claim){CLAIM_ZERO, index, 0, table->zerocheck, true};
    if (table->lookups.atoms)
        system->claims[system->claim_count++] =
            (air_claim){CLAIM_LEAVES, index, 0, table->lookups.atoms, true};
    return CUBESUM_OK;
}

static int by_name(const void *a, const void *b, void *system) {
    return strcmp(system_public_name(system, *(const uint32_t *)a),
                  system_public_name(system, *(const uint32_t *)b));
}

static cubesum_status sort_publics(constraint_system *system, arena *memory, cubesum_error *error) {
    ARENA_TRY(system->sorted_publics, memory, system->public_count, error);
    for (uint32_t i = 0; i < system->public_count; i++)
        system->sorted_publics[i] = i;
    qsort_r(system->sorted_publics, system->public_count, sizeof *system->sorted_publics, by_name, system);
    return CUBESUM_OK;
}

static cubesum_status finish(cubesum_statement *statement, cubesum_error *error) {
    constraint_system *system = &statement->system;
    CUBESUM_TRY(statement_check_columns(statement, error));
    system->claim_count = 0;
    ARENA_TRY(system->claims, &statement->memory, system->sum_count + 2 * system->table_count, error);
    for (size_t i = 0; i < system->table_count; i++)
        TRY_AT(check_table(statement, &system->tables[i], error), error, "%s",
               air_label(&system->tables[i]).text);
    if (system->has_counted_columns)
        CUBESUM_TRY(counted_resolve(system, error));
    for (size_t i = 0; i < system->table_count; i++)
        TRY_AT(finish_table(statement, i, error), error, "%s", air_label(&system->tables[i]).text);
    if (system->claim_count == 0)
        return INVALID(error, "the statement claims nothing: no table has a sum, a constraint or a lookup");
    CUBESUM_TRY(sort_publics(system, &statement->memory, error));
    if (statement->only_verifies)
        return CUBESUM_OK;
    CUBESUM_TRY(derive_instance(&statement->instance, &statement->memory, error));
    return system->has_witness ? CUBESUM_OK : digest_layouts(&statement->instance, error);
}

cubesum_status cubesum_statement_finish(cubesum_statement *statement, cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    cubesum_status status = finish(statement, error);
    statement->is_finished = status == CUBESUM_OK;
    if (!statement->is_finished) /* it may get more claims */
        statement_forget_programs(statement);
    return status;
}
