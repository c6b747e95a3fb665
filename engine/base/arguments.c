#include "arguments.h"

#include "kernels/ntt.h"

#include <inttypes.h>

enum { LARGEST_STRUCT_BYTES = 4096 };

cubesum_status argument_struct(void *copy, size_t copy_size, const void *array, size_t index,
                               const char *type, cubesum_error *error) {
    memset(copy, 0, copy_size);
    if (!array)
        return INVALID(error, "a pointer to %s is NULL", type);
    size_t size = *(const size_t *)array;
    if (size <= sizeof size || size > LARGEST_STRUCT_BYTES)
        return INVALID(error, "%s.size is %zu; set it to the struct's sizeof", type, size);
    const char *item = (const char *)array + index * size;
    for (size_t i = copy_size; i < size; i++)
        if (item[i] != 0)
            return INVALID(error, "%s sets a member that version %s does not have", type, CUBESUM_VERSION);
    memcpy(copy, item, min_u64(size, copy_size));
    *(size_t *)copy = copy_size;
    return CUBESUM_OK;
}

cubesum_status argument_field(const field_ops **field, cubesum_field id, cubesum_error *error) {
    static const field_ops *const fields[FIELD_ID_LIMIT] = BY_FIELD(field_ops);
    *field = (unsigned)id < FIELD_ID_LIMIT ? fields[id] : NULL;
    return *field ? CUBESUM_OK : INVALID(error, "%d is not a field", (int)id);
}

cubesum_status argument_order(cubesum_order order, cubesum_error *error) {
    if (order != CUBESUM_LOW && order != CUBESUM_HIGH)
        return INVALID(error, "%d is not a binding order", (int)order);
    return CUBESUM_OK;
}

cubesum_status argument_next(cubesum_next next, cubesum_error *error) {
    return (unsigned)next > CUBESUM_NEXT_REPEAT
               ? INVALID(error, "%d is not a rule for the next row", (int)next)
               : CUBESUM_OK;
}

cubesum_status argument_hash(cubesum_hash hash, cubesum_error *error) {
    return (unsigned)hash <= CUBESUM_POSEIDON2 ? CUBESUM_OK : INVALID(error, "%d is not a hash", (int)hash);
}

cubesum_status argument_slabs(unsigned slabs, cubesum_error *error) {
    if (slabs > CUBESUM_MAX_SLABS || __builtin_popcount(slabs) != 1)
        return INVALID(error, "the slabs are a power of two up to %d, not %u", CUBESUM_MAX_SLABS, slabs);
    return CUBESUM_OK;
}

cubesum_status argument_height(uint64_t height, cubesum_error *error) {
    if (height == 0 || height > power_of_two(CUBESUM_MAX_VARIABLES))
        return INVALID(error, "a table has from 1 to 2^%d rows, not %" PRIu64, CUBESUM_MAX_VARIABLES, height);
    return CUBESUM_OK;
}

cubesum_status argument_subgroup(const field_ops *field, unsigned log_size, cubesum_error *error) {
    if (log_size > field->info.two_adicity)
        return INVALID(error, "%s has no subgroup of size 2^%u: its transforms go up to 2^%u",
                       field->info.name, log_size, field->info.two_adicity);
    return CUBESUM_OK;
}

cubesum_status argument_skip(unsigned skip, cubesum_error *error) {
    _Static_assert(CUBESUM_MAX_SKIP == MAX_SKIP_BITS, "the kernels take any skip");
    return skip <= CUBESUM_MAX_SKIP ? CUBESUM_OK
                                    : INVALID(error, "a skip has at most %d variables", CUBESUM_MAX_SKIP);
}

cubesum_status argument_variables(unsigned *variables, uint64_t height, unsigned given,
                                  cubesum_error *error) {
    unsigned fewest = variables_of(height);
    *variables = given ? given : fewest;
    if (*variables < fewest || *variables > CUBESUM_MAX_VARIABLES)
        return INVALID(error, "its height allows from %u to %d variables, not %u", fewest,
                       CUBESUM_MAX_VARIABLES, *variables);
    return CUBESUM_OK;
}

cubesum_status argument_values(const field_ops *field, element *elements, const cubesum_value *values,
                               size_t count, const char *what, cubesum_error *error) {
    if (count > 0 && !values)
        return INVALID(error, "%s is NULL", what);
    for (size_t i = 0; i < count; i++) {
        for (unsigned k = 0; k < CUBESUM_MAX_COEFFICIENTS; k++)
            if (values[i].coefficients[k] >= (k < field->info.degree ? field->info.modulus : 1))
                return INVALID(error, "%s: coefficient %u of value %zu is %" PRIu64 ", out of range for %s",
                               what, k, i, values[i].coefficients[k], field->info.name);
        if (elements)
            elements[i] = field->from_value(&values[i]);
    }
    return CUBESUM_OK;
}
