"""The evaluations that an opening proves, as weights on the cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from .field import Field, Value
from .layout import Layout
from .polynomial import powers
from .vectors import Array, array, eq_vector, scale


@dataclass
class TableClaim:
    """What is claimed of one table's columns in one commitment."""

    field: Field
    high: bool
    height: int
    repeat: bool
    depths: list[int]  # the word columns of each column
    point: list[Value]
    skip_weights: list[Value]
    next_columns: list[int]
    evaluations: list[Value]  # none, or those of the columns and then of the next-row columns

    def row_weights(self) -> Array:
        """e(y), on the rows of the padding too."""
        by_vertex = scale(self.field, eq_vector(self.field, self.point), self.skip_weights)
        return (by_vertex if self.high else by_vertex.swapaxes(0, 1)).reshape(-1, self.field.degree)

    def kernels(self) -> tuple[Array, Array]:
        e = self.row_weights()[: self.height]
        following = numpy.concatenate([e[:1] * 0, e[:-1]])
        following[-1 if self.repeat else 0] += e[-1]
        return e, following % self.field.p

    def weights(self, factors: Sequence[Value]) -> Array:
        """By word column and row, with a factor for each evaluation."""
        field, x = self.field, powers(self.field(0, 1), self.field.degree)
        if not self.depths:
            return array(field, [])
        own, following = self.kernels()
        by_column = dict(enumerate(factors[: len(self.depths)]))
        by_next_column = dict(zip(self.next_columns, factors[len(self.depths) :], strict=True))

        def term(kernel: Array, factor_of: dict[int, Value]) -> Array:
            columns = enumerate(self.depths)
            return scale(
                field, kernel, [factor_of.get(j, field(0)) * x[d] for j, n in columns for d in range(n)]
            )

        weights = term(own, by_column)
        return (weights + term(following, by_next_column)) % field.p if by_next_column else weights


def lane_weights(layout: Layout, claims: Sequence[TableClaim], factors: Sequence[Value]) -> Array:
    """W, by lane and cell."""
    unused = iter(factors)
    return layout.arrange([claim.weights([next(unused) for _ in claim.evaluations]) for claim in claims])
