"""A statement with its tables, and what its claims mean."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .expression import Node, parse
from .field import FIELDS, Field, Value
from .sources import Column, read_source

OPERATORS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
}


@dataclass
class Table:
    field: Field
    publics: dict[str, Value]
    name: str
    repeat: bool
    columns: list[Column]
    lets: dict[str, Node]

    @property
    def height(self) -> int:
        return len(self.columns[0].cells)

    @property
    def variables(self) -> int:
        return (self.height - 1).bit_length()

    def degree(self, node: Node) -> int:
        if node.kind == "name":
            if node.name in self.lets:
                return self.degree(self.lets[node.name])
            return 0 if node.name in self.publics else 1
        degrees = [self.degree(operand) for operand in node.operands]
        if node.kind == "^":
            return node.number * degrees[0]
        return sum(degrees) if node.kind == "*" else max(degrees, default=0)

    def evaluate(self, node: Node, cell: Callable[[str], Value]) -> Value:
        if node.kind == "integer":
            return self.field(node.number)
        if node.kind == "name":
            if node.name in self.lets:
                return self.evaluate(self.lets[node.name], cell)
            return self.publics[node.name] if node.name in self.publics else cell(node.name)
        operands = [self.evaluate(operand, cell) for operand in node.operands]
        return operands[0] ** node.number if node.kind == "^" else OPERATORS[node.kind](*operands)


@dataclass
class Claim:
    table: Table
    of: Node
    eq: list[Value] | None
    equals: Value | None

    @property
    def degree(self) -> int:
        return max(self.table.degree(self.of), 1) + (self.eq is not None)

    @cached_property
    def at_zero(self) -> Value:
        return self.table.evaluate(self.of, lambda _: self.table.field(0))

    def summand(self, cell: Callable[[str], Value], eq: Value, pad: Value) -> Value:
        return eq * (self.table.evaluate(self.of, cell) - self.at_zero * pad)


@dataclass
class Statement:
    field: Field
    high: bool
    publics: dict[str, Value]
    tables: list[Table]
    claims: list[Claim]

    @property
    def variables(self) -> int:
        return max(table.variables for table in self.tables)

    @property
    def degree(self) -> int:
        return max(claim.degree for claim in self.claims)

    def final_point(self, table: Table, challenges: Sequence[Value]) -> list[Value]:
        taken = list(challenges[: table.variables])
        return taken[::-1] if self.high else taken


def build(document: Mapping[str, Any], folder: Path) -> Statement:
    field = FIELDS[document["field"]]
    publics = {name: field.parse(value) for name, value in document.get("publics", {}).items()}
    statement = Statement(field, document.get("order") == "high", publics, [], [])
    for entry in document["tables"]:
        columns = [column for source in entry["data"] for column in read_source(field, folder, source)]
        lets = {name: parse(text) for name, text in entry.get("let", {}).items()}
        table = Table(field, publics, entry["name"], entry.get("next") == "repeat", columns, lets)
        statement.tables.append(table)
        for claim in entry.get("sums", []):
            eq = [field.parse(z) for z in claim["eq"]] if "eq" in claim else None
            equals = field.parse(claim["equals"]) if "equals" in claim else None
            statement.claims.append(Claim(table, parse(claim["of"]), eq, equals))
    return statement


def load(path: Path) -> Statement:
    return build(json.loads(path.read_text(encoding="utf-8")), path.parent)
