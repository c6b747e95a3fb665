"""The levels of WHIR: their parameters, and their trees."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, count

import numpy

from .field import Field
from .layout import Layout
from .vectors import Array, encode

FOLD_BITS = 4
CLEAR_BITS = 8  # f is sent whole once it has no more variables


def free_bits(field: Field) -> int:
    return 19 if field.name == "goldilocks" else 15


def work_against(field: Field, bad: int) -> int:
    return max((bad - 1).bit_length() - free_bits(field), 0)


@dataclass
class Level:
    layout: Layout
    number: int

    @property
    def variables(self) -> int:
        """Of a lane."""
        return self.layout.kappa - FOLD_BITS * self.number

    @property
    def depth(self) -> int:
        """It has 2^depth positions."""
        return self.variables + (self.number + 2 if self.number else 1)

    @property
    def row_shape(self) -> tuple[int, int]:
        return (1 << FOLD_BITS, self.layout.field.degree) if self.number else (self.layout.lanes, 1)

    @property
    def work(self) -> int:
        return min(self.layout.kappa, 16 if self.number else 20)

    @property
    def agreement(self) -> Fraction:
        return (1 + Fraction(1 << self.variables, 1 << self.depth)) / 2

    @cached_property
    def queries(self) -> int:
        agreement, error = self.agreement, Fraction(2) ** (self.work - (106 if self.number else 103))
        return next(q for q in count() if agreement**q <= error)

    @property
    def round_work(self) -> list[int]:
        """What the rounds that give its challenges have work against."""
        return [factor << self.depth for factor in (8, 4, 2, 1)]

    def rows(self, lanes: Array) -> Array:
        """By position, lane and coefficient."""
        return encode(self.layout.field, lanes, self.depth).swapaxes(0, 1)

    def leaves(self, rows: Array) -> list[bytes]:
        words, hashes = rows.reshape(len(rows), -1), self.layout.hash
        if self.number:
            return hashes.hash(words)
        ends = list(accumulate(self.layout.part_lanes))
        return hashes.join(*map(hashes.hash, numpy.split(words, ends[:-1], axis=1)))


def levels_of(layout: Layout) -> list[Level]:
    levels = [Level(layout, 0)]
    while levels[-1].variables > CLEAR_BITS:
        levels.append(Level(layout, len(levels)))
    return levels


def missing_siblings(known: Iterable[int]) -> list[int]:
    nodes = set(known)
    return sorted(node ^ 1 for node in nodes if node ^ 1 not in nodes)


def root_from(level: Level, positions: Sequence[int], rows: Array, read_digest: Callable[[], bytes]) -> bytes:
    known = dict(zip(positions, level.leaves(rows), strict=True))
    for _ in range(level.depth):
        known |= {node: read_digest() for node in missing_siblings(known)}
        parents = sorted({node // 2 for node in known})
        sides = ([known[2 * parent + side] for parent in parents] for side in (0, 1))
        known = dict(zip(parents, level.layout.hash.join(*sides), strict=True))
    return known[0]


class Tree:
    def __init__(self, level: Level, rows: Array, leaves: list[bytes]) -> None:
        self.rows, self.layers = rows, [leaves]
        while len(nodes := self.layers[-1]) > 1:
            self.layers.append(level.layout.hash.join(nodes[::2], nodes[1::2]))
        self.root = nodes[0]

    def siblings(self, positions: Sequence[int]) -> list[bytes]:
        return [
            nodes[node]
            for height, nodes in enumerate(self.layers[:-1])
            for node in missing_siblings(position >> height for position in positions)
        ]
