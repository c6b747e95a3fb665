"""A statement and its claims."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .expression import Node, parse
from .field import FIELDS, Field, Value, parse_integer
from .polynomial import dot, eq_table, powers
from .sources import read_source
from .table import Program, Table


@dataclass
class Claim:
    program: Program
    eq: list[Value] | None
    equals: Value | None = None
    # Only zero claims and leaf claims have these: the outputs' weights in C, and the sum.
    weights: list[Value] | None = None
    total: Value | None = None
    skip: int = 0  # its eq point lacks those variables
    skip_eq: list[Value] | None = None  # what they give each vertex, in version 2

    def skipping(self, skip: int, high: bool) -> Claim:
        """As version 2 has it. A short table's point gets zeros for the variables of its padding."""
        if self.eq is None:
            return replace(self, skip=skip)
        field = self.table.field
        point = self.eq + [field(0)] * (skip - len(self.eq))
        skipped, rest = (point[-skip:], point[:-skip]) if high else (point[:skip], point[skip:])
        return replace(self, skip=skip, eq=rest, skip_eq=eq_table(field, skipped))

    def skip_factor(self, weights: Sequence[Value]) -> Value:
        field = self.table.field
        return field(1) if self.skip_eq is None else dot(field, self.skip_eq, weights)

    @property
    def table(self) -> Table:
        return self.program.table

    @property
    def degree(self) -> int:
        return max(self.program.degree, 1) + (self.eq is not None)

    def expression(self, inputs: Mapping[str, Value]) -> Value:
        outputs = self.program.evaluate(inputs)
        return outputs[0] if self.weights is None else dot(self.table.field, self.weights, outputs)

    @cached_property
    def at_zero(self) -> Value:
        return self.expression(dict.fromkeys(self.program.inputs, self.table.field(0)))

    def summand(self, inputs: Mapping[str, Value], eq: Value, pad: Value) -> Value:
        return eq * (self.expression(inputs) - self.at_zero * pad)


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
class Sumcheck:
    skip: int
    tables: list[Table]
    nodes: dict[str, list[Node]]  # the expressions of its claims, by the table's name

    @property
    def rounds(self) -> int:
        """After the skip."""
        return max([0, *(table.variables - self.skip for table in self.tables)])

    def evaluated(self, table: Table) -> list[str]:
        """The columns and next-row columns whose evaluations a proof carries."""
        return [*table.column_numbers, *table.next_row_columns(self.nodes[table.name])]


@dataclass
class Statement:
    field: Field
    high: bool
    publics: dict[str, Value]
    tables: list[Table]
    sums: list[Claim]
    constraints: dict[str, list[Node]]  # by the table's name
    lookups: dict[str, list[Lookup]]  # likewise
    pow_bits: int
    asked_skip: int | None  # None if the statement names none; its proofs may then have any
    newest_version: int = 2

    @property
    def variables(self) -> int:
        return max(table.variables for table in self.tables)

    @property
    def has_constraints(self) -> bool:
        return any(self.constraints.values())

    @property
    def skip(self) -> int:
        return (self.asked_skip or 0) if self.has_constraints else 0

    def with_skip(self, skip: int) -> Statement:
        """What a proof that has this skip is checked against."""
        return replace(self, asked_skip=skip) if self.asked_skip is None else self

    @property
    def version(self) -> int:
        return self.newest_version if self.skip and (self.sums or self.trees) else 1

    @property
    def variables_without_eq(self) -> int:
        """Of a zero claim."""
        return self.skip if self.version == 1 else 0

    @property
    def z_count(self) -> int:
        return self.sumchecks[0].rounds + self.skip - self.variables_without_eq

    @property
    def sumchecks(self) -> list[Sumcheck]:
        """In the order in which they are proved. The last may have no claims."""
        zero, others = self.constraints, {table.name: self.other_nodes(table) for table in self.tables}
        every = {name: others[name] + zero[name] for name in zero}
        if not self.skip:
            return [Sumcheck(0, self.tables, every)]
        first, second = (zero, others) if self.version == 1 else (every, {name: [] for name in zero})
        parts = ((self.skip, first), (0, second))
        return [Sumcheck(skip, [t for t in self.tables if nodes[t.name]], nodes) for skip, nodes in parts]

    @property
    def trees(self) -> list[Table]:
        """The tables that have lookups."""
        return [table for table in self.tables if self.lookups[table.name]]

    @property
    def buses(self) -> list[str]:
        return list(dict.fromkeys(lookup.bus for each in self.lookups.values() for lookup in each))

    @property
    def depths(self) -> list[int]:
        return list(map(self.depth, self.trees))

    def depth(self, table: Table) -> int:
        return table.variables + (len(self.lookups[table.name]) - 1).bit_length()

    def lookup_nodes(self, table: Table) -> list[Node]:
        return [node for lookup in self.lookups[table.name] for node in lookup.nodes]

    def sum_nodes(self, table: Table) -> list[Node]:
        return [node for claim in self.sums_of(table) for node in claim.program.outputs]

    def other_nodes(self, table: Table) -> list[Node]:
        """All but the constraints."""
        return self.sum_nodes(table) + self.lookup_nodes(table)

    def point(self, table: Table, values: Sequence[Value], skip: int = 0) -> list[Value]:
        """The table's final point from the challenges, or a claim's eq point from z or u."""
        taken = list(values[: max(table.variables - skip, 0)])
        return taken[::-1] if self.high else taken

    def sums_of(self, table: Table) -> list[Claim]:
        return [claim for claim in self.sums if claim.table is table]

    def zero_claims(self, alpha: Value, z: Sequence[Value]) -> dict[str, Claim]:
        """By the table's name."""
        claims = {}
        for table in self.tables:
            if nodes := self.constraints[table.name]:
                point = self.point(table, z, self.variables_without_eq)
                weights = powers(alpha, len(nodes))
                claims[table.name] = Claim(
                    Program(table, nodes), point, None, weights, self.field(0), self.variables_without_eq
                )
        return claims

    def claims(self, zero: Mapping[str, Claim], leaf: Mapping[str, Claim]) -> list[Claim]:
        claims = []
        for table in self.tables:
            claims += self.sums_of(table) + [kind[table.name] for kind in (zero, leaf) if table.name in kind]
        return claims if self.version == 1 else [claim.skipping(self.skip, self.high) for claim in claims]


def read_lookup(entry: Mapping[str, Any]) -> Lookup:
    max_count = parse_integer(entry["max_count"]) if "max_count" in entry else None
    values, count = list(map(parse, entry["values"])), parse(entry.get("count", "1"))
    return Lookup(entry["bus"], values, count, max_count, entry.get("free_count", False))


def build(document: Mapping[str, Any], folder: Path) -> Statement:
    field = FIELDS[document["field"]]
    publics = {name: field.parse(value) for name, value in document.get("publics", {}).items()}
    pow_bits = parse_integer(document.get("lookup_pow_bits", 16))
    skip = parse_integer(document["skip"]) if "skip" in document else None
    statement = Statement(field, document.get("order") == "high", publics, [], [], {}, {}, pow_bits, skip)
    for entry in document["tables"]:
        columns = [column for source in entry["data"] for column in read_source(field, folder, source)]
        lets = {name: parse(text) for name, text in entry.get("let", {}).items()}
        repeat = entry.get("next") == "repeat"
        table = Table(field, publics, entry["name"], repeat, columns, lets, len(columns[0].cells))
        statement.tables.append(table)
        for claim in entry.get("sums", []):
            eq = [field.parse(z) for z in claim["eq"]] if "eq" in claim else None
            equals = field.parse(claim["equals"]) if "equals" in claim else None
            statement.sums.append(Claim(Program(table, [parse(claim["of"])]), eq, equals))
        statement.constraints[table.name] = [parse(text) for text in entry.get("zero", [])]
        statement.lookups[table.name] = list(map(read_lookup, entry.get("lookups", [])))
    return statement


def load(path: Path) -> Statement:
    return build(json.loads(path.read_text(encoding="utf-8")), path.parent)
