"""Where a commitment has each cell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from .field import Field
from .hashes import HASHES
from .proof import require
from .vectors import Array, widen

MAX_CELLS = 2**40


class Shape(NamedTuple):
    height: int
    width: int  # in word columns


def round_rows(rows: int) -> int:
    step = max(64, 1 << max(rows.bit_length() - 5, 0))
    return -(-rows // step) * step


class Layout:
    def __init__(self, field: Field, high: bool, hash_name: str, slabs: int, shapes: Sequence[Shape]) -> None:
        self.field, self.high, self.slabs, self.shapes = field, high, slabs, shapes
        self.hash = HASHES[hash_name](field)
        tables = [t for t, shape in enumerate(shapes) if shape.width]
        tables.sort(key=lambda t: -(self.part_rows(t) & -self.part_rows(t)))
        split, common = ([t for t in tables if self.is_split(t) == kind] for kind in (True, False))
        self.parts = [part for part in [*[split] * slabs, common] if part]  # the tables of each

        cells = [sum(self.part_rows(t) * shapes[t].width for t in part) for part in self.parts]
        require(sum(cells) <= MAX_CELLS, "too many cells")
        c = (sum(cells) - 1).bit_length() + (field.name == "goldilocks")
        self.kappa = min(23, max(6, c - 9, min(c - 4, 12)))
        self.length = 1 << self.kappa
        self.part_lanes = [-(-count // self.length) for count in cells]
        self.lanes = sum(self.part_lanes)

    def is_split(self, table: int) -> bool:
        return self.shapes[table].height >= 64 * self.slabs

    def part_rows(self, table: int) -> int:
        return round_rows(-(-self.shapes[table].height // (self.slabs if self.is_split(table) else 1)))

    def rows(self, table: int, part: int) -> Array:
        """Those of the table that the part has, in their order there."""
        y = numpy.arange(self.part_rows(table))
        if not self.is_split(table):
            return y
        return (y >> 6) * 64 * self.slabs + 64 * part + (y & 63) if self.high else part * len(y) + y

    def arrange(self, tables: Sequence[Array]) -> Array:
        """The lanes, from an element for each word column and row of each table. Missing rows are 0."""
        lanes = []
        for part, (members, count) in enumerate(zip(self.parts, self.part_lanes, strict=True)):
            cells = []
            for t in members:
                rows, (_, height, depth) = self.rows(t, part), tables[t].shape
                cells.append(widen(tables[t][:, rows[rows < height]], len(rows)).reshape(-1, depth))
            lanes.append(widen(numpy.concatenate(cells), count * self.length).reshape(count, self.length, -1))
        return numpy.concatenate(lanes)
