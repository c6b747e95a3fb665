"""A statement and its claims."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .expression import Node, parse
from .field import FIELDS, Field, Value
from .polynomial import horner
from .sources import read_source
from .table import Program, Table


@dataclass
class Claim:
    program: Program
    eq: list[Value] | None
    equals: Value | None
    alpha: Value | None = None  # only a zero claim has one

    @property
    def table(self) -> Table:
        return self.program.table

    @property
    def degree(self) -> int:
        return max(self.program.degree, 1) + (self.eq is not None)

    def expression(self, inputs: Mapping[str, Value]) -> Value:
        outputs = self.program.evaluate(inputs)
        return outputs[0] if self.alpha is None else horner(outputs, self.alpha)

    @cached_property
    def at_zero(self) -> Value:
        return self.expression(dict.fromkeys(self.program.inputs, self.table.field(0)))

    def summand(self, inputs: Mapping[str, Value], eq: Value, pad: Value) -> Value:
        return eq * (self.expression(inputs) - self.at_zero * pad)


@dataclass
class Statement:
    field: Field
    high: bool
    publics: dict[str, Value]
    tables: list[Table]
    sums: list[Claim]
    constraints: dict[str, list[Node]]  # by the table's name

    @property
    def variables(self) -> int:
        return max(table.variables for table in self.tables)

    @property
    def has_constraints(self) -> bool:
        return any(self.constraints.values())

    def point(self, table: Table, values: Sequence[Value]) -> list[Value]:
        """The table's final point from the challenges, or its zero claim's eq point from z."""
        taken = list(values[: table.variables])
        return taken[::-1] if self.high else taken

    def sums_of(self, table: Table) -> list[Claim]:
        return [claim for claim in self.sums if claim.table is table]

    def claims(self, alpha: Value, z: Sequence[Value]) -> list[Claim]:
        claims = []
        for table in self.tables:
            claims += self.sums_of(table)
            if constraints := self.constraints[table.name]:
                claims.append(Claim(Program(table, constraints), self.point(table, z), self.field(0), alpha))
        return claims

    def evaluated(self, table: Table, with_constraints: bool = True) -> list[str]:
        """The columns and next-row columns whose evaluations a proof carries."""
        nodes = [node for claim in self.sums_of(table) for node in claim.program.outputs]
        nodes += self.constraints[table.name] if with_constraints else []
        return [*table.column_numbers, *table.next_row_columns(nodes)]


def build(document: Mapping[str, Any], folder: Path) -> Statement:
    field = FIELDS[document["field"]]
    publics = {name: field.parse(value) for name, value in document.get("publics", {}).items()}
    statement = Statement(field, document.get("order") == "high", publics, [], [], {})
    for entry in document["tables"]:
        columns = [column for source in entry["data"] for column in read_source(field, folder, source)]
        lets = {name: parse(text) for name, text in entry.get("let", {}).items()}
        table = Table(field, publics, entry["name"], entry.get("next") == "repeat", columns, lets)
        statement.tables.append(table)
        for claim in entry.get("sums", []):
            eq = [field.parse(z) for z in claim["eq"]] if "eq" in claim else None
            equals = field.parse(claim["equals"]) if "equals" in claim else None
            statement.sums.append(Claim(Program(table, [parse(claim["of"])]), eq, equals))
        statement.constraints[table.name] = [parse(text) for text in entry.get("zero", [])]
    return statement


def load(path: Path) -> Statement:
    return build(json.loads(path.read_text(encoding="utf-8")), path.parent)
