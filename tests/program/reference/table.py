"""A table, and what expressions over it mean."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter

from .expression import NEXT, ROW_INDEX, SELECTORS, Node
from .field import Field, Value
from .polynomial import eq
from .sources import Column

OPERATORS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
}


def variables_of(height: int) -> int:
    return max(height - 1, 0).bit_length()


def row_forms(
    field: Field, last_row: int, point: Sequence[Value]
) -> tuple[Value, tuple[Value, Value, Value]]:
    """pad, and the selectors in their order."""
    n = len(point)
    bits = [field(last_row >> i & 1) for i in range(n)]
    above = [point[i] * eq(field, bits[i + 1 :], point[i + 1 :]) for i in range(n) if bits[i] == field(0)]
    pad, first, last = sum(above, field(0)), eq(field, [field(0)] * n, point), eq(field, bits, point)
    return pad, (first, last, field(1) - pad - last)


@dataclass
class Lookup:
    bus: str
    values: list[Node]
    count: Node
    max_count: int | None
    free_count: bool

    @property
    def nodes(self) -> list[Node]:
        return [self.count, *self.values]


@dataclass
class Table:
    field: Field
    publics: dict[str, Value]
    name: str
    repeat: bool
    columns: list[Column]
    periodic: list[Column]
    lets: dict[str, Node]
    height: int

    @property
    def variables(self) -> int:
        return variables_of(self.height)

    @property
    def has_cells(self) -> bool:
        return all(column.cells for column in self.columns)

    @cached_property
    def column_numbers(self) -> dict[str, int]:
        return {column.name: j for j, column in enumerate(self.columns)}

    @cached_property
    def periodic_numbers(self) -> dict[str, int]:
        return {column.name: j for j, column in enumerate(self.periodic)}

    def add_column(self, column: Column) -> None:
        self.column_numbers[column.name] = len(self.columns)
        self.columns.append(column)

    def is_pattern(self, name: str) -> bool:
        """Whether this input is the row index, a periodic column or the next row of one."""
        return name == ROW_INDEX or name.removesuffix(NEXT) in self.periodic_numbers

    def cell(self, name: str, row: int) -> Value:
        """Any input, on a real row."""
        last = self.height - 1
        if name in SELECTORS:
            return self.field(int((row == 0, row == last, row < last)[SELECTORS.index(name)]))
        if name == ROW_INDEX:
            return self.field(row)
        if name.endswith(NEXT):
            return self.cell(name.removesuffix(NEXT), row + 1 if row < last else last if self.repeat else 0)
        if name in self.periodic_numbers:
            period = self.periodic[self.periodic_numbers[name]].cells
            return period[row % len(period)]
        return self.columns[self.column_numbers[name]].cells[row]

    def cells(self, name: str) -> list[Value]:
        return [self.cell(name, row) for row in range(self.height)]

    def closed_forms(self, point: Sequence[Value]) -> tuple[Value, dict[str, Value]]:
        """pad and the selectors at a point."""
        pad, selectors = row_forms(self.field, self.height - 1, point)
        return pad, dict(zip(SELECTORS, selectors, strict=True))

    def resolved(self, node: Node) -> Node:
        """What a let stands for, and any other node as it is."""
        return self.resolved(self.lets[node.name]) if node.name in self.lets else node

    def reach(self, nodes: Iterable[Node]) -> set[str]:
        """Every name in these expressions, and in the lets that they use."""
        reached: set[str] = set()
        waiting = [name for node in nodes for name in node.names()]
        while waiting:
            name = waiting.pop()
            if name not in reached and name in self.lets:
                waiting += self.lets[name].names()
            reached.add(name)
        return reached

    def next_row_columns(self, nodes: Iterable[Node]) -> list[str]:
        reached = self.reach(nodes)
        return [column.name + NEXT for column in self.columns if column.name + NEXT in reached]


class Program:
    """Expressions over one table, with each let computed once."""

    def __init__(self, table: Table, outputs: Sequence[Node]) -> None:
        self.table, self.outputs = table, outputs
        reached = table.reach(outputs)
        uses = {name: table.lets[name].names() for name in reached if name in table.lets}
        self.lets = [name for name in TopologicalSorter(uses).static_order() if name in uses]
        self.inputs = [name for name in reached if name not in table.lets and name not in table.publics]

    @cached_property
    def degree(self) -> int:
        known = dict.fromkeys(self.inputs, 1) | dict.fromkeys(self.table.publics, 0)

        def degree_of(node: Node) -> int:
            if node.kind == "name":
                return known[node.name]
            degrees = [degree_of(operand) for operand in node.operands]
            if node.kind == "^":
                return node.number * degrees[0]
            return sum(degrees) if node.kind == "*" else max(degrees, default=0)

        for name in self.lets:
            known[name] = degree_of(self.table.lets[name])
        return max(map(degree_of, self.outputs))

    def evaluate(self, inputs: Mapping[str, Value]) -> list[Value]:
        known = {**inputs, **self.table.publics}

        def value_of(node: Node) -> Value:
            if node.kind == "name":
                return known[node.name]
            if node.kind == "integer":
                return self.table.field(node.number)
            operands = [value_of(operand) for operand in node.operands]
            return operands[0] ** node.number if node.kind == "^" else OPERATORS[node.kind](*operands)

        for name in self.lets:
            known[name] = value_of(self.table.lets[name])
        return [value_of(output) for output in self.outputs]

    def rows(self) -> Iterator[list[Value]]:
        """The outputs on each real row."""
        inputs = {name: self.table.cells(name) for name in self.inputs}
        for row in range(self.table.height):
            yield self.evaluate({name: cells[row] for name, cells in inputs.items()})
