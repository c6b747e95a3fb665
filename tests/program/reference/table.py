"""A table, and what expressions over it mean."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter

from .expression import NEXT, SELECTORS, Node
from .field import Field, Value
from .polynomial import eq
from .sources import Column

OPERATORS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
}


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
class Table:
    field: Field
    publics: dict[str, Value]
    name: str
    repeat: bool
    columns: list[Column]
    lets: dict[str, Node]
    height: int

    @property
    def variables(self) -> int:
        return (self.height - 1).bit_length()

    @property
    def has_cells(self) -> bool:
        return bool(self.columns[0].cells)

    @cached_property
    def column_numbers(self) -> dict[str, int]:
        return {column.name: j for j, column in enumerate(self.columns)}

    def add_column(self, column: Column) -> None:
        self.column_numbers[column.name] = len(self.columns)
        self.columns.append(column)

    def cells(self, name: str) -> list[Value]:
        """A column, next-row column or selector, on the real rows."""
        if name in SELECTORS:
            last = self.height - 1
            return [
                self.field(int((row == 0, row == last, row < last)[SELECTORS.index(name)]))
                for row in range(self.height)
            ]
        cells = self.columns[self.column_numbers[name.removesuffix(NEXT)]].cells
        return [*cells[1:], cells[-1 if self.repeat else 0]] if name.endswith(NEXT) else cells

    def closed_forms(self, point: Sequence[Value]) -> tuple[Value, dict[str, Value]]:
        """pad and the selectors at a point."""
        pad, selectors = row_forms(self.field, self.height - 1, point)
        return pad, dict(zip(SELECTORS, selectors, strict=True))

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
