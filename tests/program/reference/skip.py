"""The univariate skip: a table's first variables as one, over a subgroup."""

from collections.abc import Sequence

from .expression import SELECTORS
from .field import Value
from .polynomial import dot, powers
from .table import Table, row_forms


def lagrange(skip: int, x: Value) -> list[Value]:
    """What each index weighs in the value at x."""
    field, size = x.field, 2**skip
    back, share = field.generator(skip) ** (size - 1), field(pow(size, -1, field.p))
    weights = []
    for power in powers(back, size):
        weight, y = share, x * power
        for _ in range(skip):  # the sum of y^i is (1 + y) * (1 + y^2) * (1 + y^4) and so on
            weight, y = weight + weight * y, y * y
        weights.append(weight)
    return weights


def vanishing(skip: int, x: Value) -> Value:
    size: int = 2**skip
    return x**size - x.field(1)


def groups(values: Sequence[Value], skip: int, high: bool) -> list[list[Value]]:
    """Pads a column, and lists each group's members."""
    size, field = 2**skip, values[0].field
    count = max(2 ** (len(values) - 1).bit_length() // size, 1)
    padded = [*values, *[field(0)] * (count * size - len(values))]
    return [padded[x::count] if high else padded[x * size : (x + 1) * size] for x in range(count)]


def bind_skip(values: Sequence[Value], weights: Sequence[Value], high: bool) -> list[Value]:
    skip = (len(weights) - 1).bit_length()
    return [dot(values[0].field, members, weights) for members in groups(values, skip, high)]


def closed_forms(
    table: Table, weights: Sequence[Value], point: Sequence[Value], high: bool
) -> tuple[Value, dict[str, Value]]:
    """pad and the selectors, with these weights for the skipped variables and this point for the rest."""
    field, last_row = table.field, table.height - 1
    if high:
        j, group = divmod(last_row, 2 ** len(point))
    else:
        group, j = divmod(last_row, len(weights))
    _, (first, last, before) = row_forms(field, group, point)
    below = sum(weights[:j], field(0))
    transition = below + weights[j] * before if high else before + below * last
    selectors = (weights[0] * first, weights[j] * last, transition)
    return field(1) - selectors[1] - transition, dict(zip(SELECTORS, selectors, strict=True))
