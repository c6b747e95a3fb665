/* The table of eq. */
#include "cubesum/multilinear.h"
#include "engine/trace/destination.h"

cubesum_status cubesum_eq_table(cubesum_context *context, const cubesum_target *target, cubesum_field field,
                                cubesum_order order, const cubesum_value *point, unsigned variables,
                                cubesum_error *error) {
    REQUIRE(context, error);
    const field_ops *arithmetic;
    element coordinates[CUBESUM_MAX_VARIABLES] = {0};
    CUBESUM_TRY(argument_field(&arithmetic, field, error));
    CUBESUM_TRY(argument_order(order, error));
    if (variables > CUBESUM_MAX_VARIABLES)
        return INVALID(error, "a point has at most %d coordinates, not %u", CUBESUM_MAX_VARIABLES, variables);
    CUBESUM_TRY(argument_values(arithmetic, coordinates, point, variables, "point", error));

    shard rows = shard_of_slabs(order, power_of_two(variables), variables, context->options.slabs,
                                context->comm->rank, context->comm->ranks);
    SCOPED(arena_free) arena memory = {0};
    destination out;
    CUBESUM_TRY(
        destination_open(&out, context, &memory, arithmetic, target, CUBESUM_EXT, 1, rows.rows, error));
    char *block;
    size_t bytes = workspace_aligned(sizeof coordinates);
    size_t factors_at = workspace_reserve(&bytes, eq_factor_entries(variables), sizeof(element));
    CUBESUM_TRY(workspace_take(context, &memory, &block, bytes, error));

    backend *main = context->main;
    backend_upload(main, block, coordinates, sizeof coordinates);
    eq_table_job job = {.point = (const element *)block,
                        .factors = (element *)(block + factors_at),
                        .variables = variables,
                        .map = rows.map,
                        .rows = rows.rows,
                        .out = destination_elements(&out)};
    backend_kernels(main, arithmetic)->fill_eq_table(main, &job);
    CUBESUM_TRY(destination_deliver(&out, error));
    return main->ops->finish(main, error);
}
