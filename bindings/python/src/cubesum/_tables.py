"""The shapes and arrays of a statement's tables, without their claims."""

from collections import Counter
from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from typing import Any

from ._arguments import choice, entries, instance, listed, option, text, unsigned
from ._columns import Block, read_block
from ._errors import Invalid, at
from ._field import Field, field_given
from ._library import HASHES, NEXT_RULES, ORDERS
from ._statement import Columns, Statement, Table


@dataclass(frozen=True)
class ReadTable:
    given: Table
    height: int | None  # none if it has only shapes, and does not say
    next: int
    blocks: list[Block]

    @property
    def name(self) -> str:
        return self.given.name

    @property
    def column_names(self) -> list[str]:
        """Periodic columns are not among them."""
        return [name for block in self.blocks if not block.is_periodic for name in block.column_names]

    @property
    def stored(self) -> list[Block]:
        """Those that have a source."""
        return [block for block in self.blocks if not block.is_derived]

    @property
    def has_fixed_height(self) -> bool:
        return any(block.is_derived and block.height is not None for block in self.blocks)

    def known_height(self) -> int:
        if self.height is None:
            raise Invalid("has only shapes, and no height")
        return self.height


def variables_of(height: int) -> int:
    return max(height - 1, 0).bit_length()


def check_point(point: Sized, height: int) -> None:
    if len(point) != (variables := variables_of(height)):
        raise Invalid(f"has {len(point)} coordinates, and {height} rows take {variables}")


def _named_entries(data: object) -> object:
    """Those of a data frame, which is whatever has `columns` to index it by. Anything else stays as it is."""
    frame: Any = data.array if isinstance(data, Columns) else data
    if isinstance(frame, Mapping) or not (hasattr(frame, "columns") and hasattr(frame, "__getitem__")):
        return data
    counts = Counter(list(frame.columns))
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise Invalid(f'data: has two columns named "{repeated[0]}"')
    return {
        name: replace(data, array=frame[name]) if isinstance(data, Columns) else frame[name]
        for name in counts
    }


def _height(table: Table, blocks: list[Block]) -> int | None:
    arrays = [block for block in blocks if block.rows is not None]
    for block in arrays:
        if block.rows != arrays[0].rows:
            raise Invalid(
                f'{block.place}: has {block.rows} rows, and "{arrays[0].name}" has {arrays[0].rows}'
            )
    if table.rows is not None and table.slab_rows is not None:
        raise Invalid("has both rows and slab_rows")
    height = arrays[0].rows if arrays else None
    if table.rows is not None or table.slab_rows is not None:
        height = option("rows", table.rows, 64) or option("slab_rows", table.slab_rows, 64)
    for block in blocks:
        if height is None:
            height = block.height
        elif block.height not in (None, height):
            raise Invalid(f"{block.place}: has {block.height} rows, and the table has {height}")
    if all(block.is_derived and block.height is None for block in blocks):
        least = option("min_rows", table.min_rows, 64)
        if least == 0 or least != option("max_rows", table.max_rows, 64):
            raise Invalid("has only periodic and counted columns, so one of them must give its rows")
        return least if height is None else height
    return height


def read_table(table: Table, field: Field) -> ReadTable:
    with at("name"):
        text(table.name)
    blocks: list[Block] = []
    for place, name, given in entries("data", _named_entries(table.data)):
        with at(place):
            blocks.append(read_block(name, given, field))
    if not blocks:
        raise Invalid("data: must hold at least one array")
    height = _height(table, blocks)
    with at("next"):
        return ReadTable(table, height, choice(table.next, NEXT_RULES), blocks)


class Tables:
    def __init__(self, statement: Statement) -> None:
        with at("statement"):
            instance(statement, Statement)
        self.field = field_given(statement.field)
        with at("order"):
            self.order = choice(statement.order, ORDERS)
        with at("hash"):
            self.hash = choice(statement.hash, HASHES)
        with at("slabs"):
            self.slabs = unsigned(statement.slabs, 32)
        with at("tables"):
            tables = [instance(table, Table) for table in listed(statement.tables)]
        self.tables: list[ReadTable] = []
        for table in tables:
            with at(f'table "{table.name}"'):
                self.tables.append(read_table(table, self.field))

    @property
    def blocks(self) -> list[Block]:
        return [block for table in self.tables for block in table.blocks]

    @property
    def has_witness(self) -> bool:
        return any(block.is_witness for block in self.blocks)
