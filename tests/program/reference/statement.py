"""A statement and its claims."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from .expression import Node, parse
from .field import FIELDS, Field, Value, parse_integer
from .multiplicities import count_uses, counted_column
from .polynomial import dot, eq_table, powers
from .sources import Column, expand, read_source
from .table import Lookup, Program, Table

PUBLIC_TABLE = ""  # the name of the one that has the public lookups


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
    def tables_with_rows(self) -> list[Table]:
        """The others have no claims."""
        return [table for table in self.tables if table.height]

    @property
    def variables(self) -> int:
        return max(table.variables for table in self.tables)

    @property
    def claimed_sums(self) -> list[Claim]:
        return [claim for claim in self.sums if claim.table.height]

    @property
    def has_constraints(self) -> bool:
        return any(self.constraints[table.name] for table in self.tables_with_rows)

    @property
    def skip(self) -> int:
        return (self.asked_skip or 0) if self.has_constraints else 0

    def with_skip(self, skip: int) -> Statement:
        """What a proof that has this skip is checked against."""
        return replace(self, asked_skip=skip) if self.asked_skip is None else self

    @property
    def version(self) -> int:
        return self.newest_version if self.skip and (self.claimed_sums or self.trees) else 1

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
        tables = self.tables_with_rows
        zero, others = self.constraints, {table.name: self.other_nodes(table) for table in tables}
        every = {name: others[name] + zero[name] for name in others}
        if not self.skip:
            return [Sumcheck(0, tables if any(every.values()) else [], every)]
        first, second = (zero, others) if self.version == 1 else (every, {name: [] for name in zero})
        parts = ((self.skip, first), (0, second))
        return [Sumcheck(skip, [t for t in tables if nodes[t.name]], nodes) for skip, nodes in parts]

    @property
    def trees(self) -> list[Table]:
        """The tables that have rows and lookups."""
        return [table for table in self.tables_with_rows if self.lookups[table.name]]

    @property
    def all_lookups(self) -> list[tuple[Table, Lookup]]:
        """Those of empty tables too."""
        return [(table, lookup) for table in self.tables for lookup in self.lookups[table.name]]

    @property
    def buses(self) -> list[str]:
        return list(dict.fromkeys(lookup.bus for _, lookup in self.all_lookups))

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
        for table in self.tables_with_rows:
            if nodes := self.constraints[table.name]:
                point = self.point(table, z, self.variables_without_eq)
                weights = powers(alpha, len(nodes))
                claims[table.name] = Claim(
                    Program(table, nodes), point, None, weights, self.field(0), self.variables_without_eq
                )
        return claims

    def claims(self, zero: Mapping[str, Claim], leaf: Mapping[str, Claim]) -> list[Claim]:
        claims = []
        for table in self.tables_with_rows:
            claims += self.sums_of(table) + [kind[table.name] for kind in (zero, leaf) if table.name in kind]
        return claims if self.version == 1 else [claim.skipping(self.skip, self.high) for claim in claims]


def read_publics(field: Field, written: Mapping[str, Any]) -> dict[str, Value]:
    return {
        name: field.parse(value)
        for key, entry in written.items()
        for name, value in zip(expand([key]), entry if key.endswith("]") else [entry], strict=True)
    }


def stated_height(entry: Mapping[str, Any]) -> int | None:
    """The `rows` of a table's counted or periodic source."""
    sources = [source for source in entry["data"] if "periodic" in source or source.get("counts")]
    return next((parse_integer(source["rows"]) for source in sources if "rows" in source), None)


def height_of(entry: Mapping[str, Any], columns: Sequence[Column]) -> int:
    heights = [len(column.cells) for column in columns if not column.counted]
    heights += [parse_integer(h) for h in (stated_height(entry), entry.get("min_rows")) if h is not None]
    return heights[0]


def add_table(statement: Statement, entry: Mapping[str, Any], folder: Path) -> None:
    field, publics = statement.field, statement.publics
    columns: list[Column] = []
    periodic: list[Column] = []
    for source in entry["data"]:
        (periodic if "periodic" in source else columns).extend(read_source(field, folder, source))
    declared = {*publics, *entry.get("let", {}), *(column.name for column in columns + periodic)}
    read = partial(parse, declared=declared)
    lets = {name: read(text) for name, text in entry.get("let", {}).items()}
    repeat, height = entry.get("next") == "repeat", height_of(entry, columns)
    table = Table(field, publics, entry["name"], repeat, columns, periodic, lets, height)

    def read_sum(claim: Mapping[str, Any]) -> Claim:
        eq = [field.parse(z) for z in claim["eq"]] if "eq" in claim else None
        equals = field.parse(claim["equals"]) if "equals" in claim else None
        return Claim(Program(table, [read(claim["of"])]), eq, equals)

    def read_lookup(claim: Mapping[str, Any]) -> Lookup:
        max_count = parse_integer(claim["max_count"]) if "max_count" in claim else None
        values, count = list(map(read, claim["values"])), read(claim.get("count", "1"))
        lookup = Lookup(claim["bus"], values, count, max_count, claim.get("free_count", False))
        lookup.free_count |= max_count is None and counted_column(table, lookup) is not None
        return lookup

    statement.tables.append(table)
    statement.sums += map(read_sum, entry.get("sums", []))
    texts = [each if isinstance(each, str) else each["of"] for each in entry.get("zero", [])]
    statement.constraints[table.name] = list(map(read, texts))
    statement.lookups[table.name] = list(map(read_lookup, entry.get("lookups", [])))


def table_entries(document: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """With the table of the public lookups, if there are any."""
    lookups = document.get("lookups")
    public: Mapping[str, Any] = {"name": PUBLIC_TABLE, "data": [], "min_rows": 1, "lookups": lookups}
    return [*document["tables"], *([public] if lookups else [])]


def build(document: Mapping[str, Any], folder: Path) -> Statement:
    field = FIELDS[document["field"]]
    publics = read_publics(field, document.get("publics", {}))
    pow_bits = parse_integer(document.get("lookup_pow_bits", 16))
    skip = parse_integer(document["skip"]) if "skip" in document else None
    statement = Statement(field, document.get("order") == "high", publics, [], [], {}, {}, pow_bits, skip)
    for entry in table_entries(document):
        add_table(statement, entry, folder)
    count_uses(statement.all_lookups)
    return statement


def load(path: Path) -> Statement:
    return build(json.loads(path.read_text(encoding="utf-8")), path.parent)
