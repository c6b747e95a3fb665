"""Univariate polynomials as coefficients, lowest first, and multilinear ones as values on the cube."""

from collections.abc import Sequence
from itertools import accumulate

from .field import Field, Value


def horner(coefficients: Sequence[Value], x: Value) -> Value:
    result = x.field(0)
    for coefficient in reversed(coefficients):
        result = result * x + coefficient
    return result


def powers(x: Value, count: int) -> list[Value]:
    return list(accumulate([x] * (count - 1), Value.__mul__, initial=x.field(1)))


def interpolate(values: Sequence[Value]) -> list[Value]:
    """The polynomial with these values at 0, 1, 2 and so on, by Newton's differences."""
    field = values[0].field
    result = [field(0)] * len(values)
    basis = [field(1)]
    for k in range(len(values)):
        for i, coefficient in enumerate(basis):
            result[i] += values[0] * coefficient
        values = [values[i + 1] - values[i] for i in range(len(values) - 1)]
        scale = field(pow(k + 1, -1, field.p))
        basis = [
            (a - field(k) * b) * scale for a, b in zip([field(0), *basis], [*basis, field(0)], strict=True)
        ]
    return result


def eq(field: Field, left: Sequence[Value], right: Sequence[Value]) -> Value:
    product = one = field(1)
    for z, x in zip(left, right, strict=True):
        product *= z * x + (one - z) * (one - x)
    return product


def eq_table(field: Field, point: Sequence[Value]) -> list[Value]:
    """eq(point, x) for every row x."""
    table = [field(1)]
    for z in point:
        table = [entry * factor for factor in (field(1) - z, z) for entry in table]
    return table


def dot(field: Field, left: Sequence[Value], right: Sequence[Value]) -> Value:
    """The shorter side counts as filled up with zeros."""
    return sum(map(Value.__mul__, left, right), field(0))


def bind(values: Sequence[Value], r: Value, high: bool) -> list[Value]:
    """Fixes the variable of the top bit, or of bit 0."""
    half = len(values) // 2
    sides = (values[:half], values[half:]) if high else (values[::2], values[1::2])
    return [a + (b - a) * r for a, b in zip(*sides, strict=True)]
