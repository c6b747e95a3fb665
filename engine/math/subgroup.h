/* Polynomials on the subgroup of size 2^bits and its cosets, as a univariate skip has them. */
#pragma once

#include "kernels/field/ops.h"
#include "kernels/ntt.h"

enum { MAX_SKIP_POINTS = 1 << MAX_SKIP_BITS };

element subgroup_generator(const field_ops *field, unsigned bits);

/* Turns the values on one of kernels/ntt.h's cosets into the 2^bits coefficients that have those. Coset 0 is
 * the subgroup. */
void subgroup_interpolate(const field_ops *field, element *values, unsigned bits, unsigned coset);

/* Turns `count` such polynomials, of the cosets from `first` on and one after the other, into the one that is
 * each of them on its coset. */
void subgroup_join_cosets(const field_ops *field, element *coefficients, unsigned bits, unsigned first,
                          unsigned count);

/* What the values on the subgroup weigh in the value at x, which may lie in it. */
void subgroup_weights(const field_ops *field, element *weights, unsigned bits, element x);

/* A polynomial's values on the subgroup, added. */
element subgroup_sum(const field_ops *field, const element *coefficients, size_t count, unsigned bits);

/* Whether all those values are zero. */
bool subgroup_is_root(const field_ops *field, const element *coefficients, size_t count, unsigned bits);

/* x^(2^bits) - 1. */
element subgroup_vanishing(const field_ops *field, unsigned bits, element x);
