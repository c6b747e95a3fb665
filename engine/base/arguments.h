/* Checking what callers pass in. */
#pragma once

#include "cubesum/source.h"
#include "errors.h"
#include "kernels/field/ops.h"

/* Copies element `index` of an array of structs that begin with their size. Members that the caller's
 * version lacks become zero; members that this version lacks must be zero. */
cubesum_status argument_struct(void *copy, size_t copy_size, const void *array, size_t index,
                               const char *type, cubesum_error *error);

#define READ_SIZED(type, copy, array, index, error)                                                          \
    argument_struct((type *){copy}, sizeof(type), (const type *){array}, index, #type, error)

cubesum_status argument_field(const field_ops **field, cubesum_field id, cubesum_error *error);
cubesum_status argument_order(cubesum_order order, cubesum_error *error);
cubesum_status argument_next(cubesum_next next, cubesum_error *error);
cubesum_status argument_skip(unsigned skip, cubesum_error *error);
cubesum_status argument_hash(cubesum_hash hash, cubesum_error *error);
cubesum_status argument_slabs(unsigned slabs, cubesum_error *error);
cubesum_status argument_height(uint64_t height, cubesum_error *error);
cubesum_status argument_subgroup(const field_ops *field, unsigned log_size, cubesum_error *error);

/* ceil(log2 height). */
static inline unsigned variables_of(uint64_t height) {
    return height > 1 ? 64 - (unsigned)__builtin_clzll(height - 1) : 0;
}

/* Those of a table, where `given` may be 0 for the fewest. */
cubesum_status argument_variables(unsigned *variables, uint64_t height, unsigned given, cubesum_error *error);

/* `what` names the values in the message. With `elements` NULL, they are only checked. */
cubesum_status argument_values(const field_ops *field, element *elements, const cubesum_value *values,
                               size_t count, const char *what, cubesum_error *error);
