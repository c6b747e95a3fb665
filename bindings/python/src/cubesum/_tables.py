"""The shapes and arrays of a statement's tables, without their claims."""

from dataclasses import dataclass

from ._arguments import choice, entries, instance, listed, option, text, unsigned
from ._columns import Block, read_block
from ._errors import Invalid, at
from ._field import Field, field_named
from ._library import HASHES, NEXT_RULES, ORDERS
from ._statement import Statement, Table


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
        return [name for block in self.blocks for name in block.column_names]

    def known_height(self) -> int:
        if self.height is None:
            raise Invalid("has only shapes, and no height")
        return self.height


def _read_table(table: Table, field: Field) -> ReadTable:
    with at("name"):
        text(table.name)
    blocks: list[Block] = []
    first: Block | None = None  # that has an array
    for place, name, given in entries("data", table.data):
        with at(place):
            blocks.append(block := read_block(name, given, field))
            if block.rows is not None:
                first = first or block
                if block.rows != first.rows:
                    raise Invalid(f'has {block.rows} rows, and "{first.name}" has {first.rows}')
    if not blocks:
        raise Invalid("data: must hold at least one array")
    if table.rows is not None and table.slab_rows is not None:
        raise Invalid("has both rows and slab_rows")
    height = first.rows if first else None
    if table.rows is not None or table.slab_rows is not None:
        height = option("rows", table.rows, 64) or option("slab_rows", table.slab_rows, 64)
    with at("next"):
        return ReadTable(table, height, choice(table.next, NEXT_RULES), blocks)


class Tables:
    def __init__(self, statement: Statement) -> None:
        with at("statement"):
            instance(statement, Statement)
        with at("field"):
            self.field = field_named(statement.field)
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
                self.tables.append(_read_table(table, self.field))

    @property
    def blocks(self) -> list[Block]:
        return [block for table in self.tables for block in table.blocks]

    @property
    def has_witness(self) -> bool:
        return any(block.is_witness for block in self.blocks)
