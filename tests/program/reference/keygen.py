"""From a statement to its key, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .counts import CONSTRAINED, SUMMED, constrain_counts, count_kind, has_totals_in_key
from .expression import NEXT, Node
from .field import Value, parse_integer
from .hashes import NO_ROOT
from .key import (
    MAX_ROWS,
    HeightBound,
    Key,
    KeyTable,
    Kind,
    Sum,
    column_name,
    decode_key,
    expect,
    has_free_height,
    periodic_name,
)
from .layout import Layout, Shape
from .lookups import summed_totals
from .opening_prover import OpeningProver
from .sources import Column
from .statement import PUBLIC_TABLE, Claim, Statement, build, stated_height, table_entries
from .table import Program, Table
from .vectors import Array, array

DEFAULT_SLABS = 16


def key_table(statement: Statement, table: Table, entry: Mapping[str, Any]) -> KeyTable:
    def plain(node: Node) -> Node:
        node = table.resolved(node)
        for numbers, name in ((table.column_numbers, column_name), (table.periodic_numbers, periodic_name)):
            if (j := numbers.get(node.name.removesuffix(NEXT))) is not None:
                return Node("name", name=name(j) + NEXT * node.name.endswith(NEXT))
        return replace(node, operands=tuple(map(plain, node.operands)))

    sums = [
        Sum(plain(claim.program.outputs[0]), claim.eq, claim.equals) for claim in statement.sums_of(table)
    ]
    lookups = [
        replace(lookup, values=list(map(plain, lookup.values)), count=plain(lookup.count))
        for lookup in statement.lookups[table.name]
    ]
    columns = [Kind(column.ext, column.witness) for column in table.columns]
    least = greatest = table.height
    if has_free_height(columns) and stated_height(entry) is None:
        least, greatest = (
            parse_integer(entry.get("min_rows", 1)),
            parse_integer(entry.get("max_rows", MAX_ROWS)),
        )
        if any(each.eq is not None for each in sums):
            most = 1 << table.variables
            least, greatest = max(least, most // 2 + 1 if most > 1 else 0), min(greatest, most)
    periodic = [[cell.words[0] for cell in column.cells] for column in table.periodic]
    constraints = list(map(plain, statement.constraints[table.name]))
    return KeyTable(table.name, table.repeat, least, greatest, columns, periodic, sums, constraints, lookups)


def height_bounds(document: Mapping[str, Any]) -> list[HeightBound]:
    names = [entry["name"] for entry in document["tables"]]
    return [
        HeightBound(
            [parse_integer(bound["weights"].get(name, 0)) for name in names], parse_integer(bound["below"])
        )
        for bound in document.get("height_bounds", [])
    ]


def statement_at(
    key: Key, heights: Sequence[int], publics: dict[str, Value], cells_of: Statement | None = None
) -> Statement:
    """The heights are a proof's, which has none for the public lookups."""
    statement = Statement(key.field, key.high, publics, [], [], {}, {}, key.pow_bits, key.skip)
    heights = [*heights, *[1] * (len(key.tables) - len(key.named_tables))]
    for t, (entry, height) in enumerate(zip(key.tables, heights, strict=True)):
        columns = [
            Column(column_name(j), ext, cells_of.tables[t].columns[j].cells if cells_of else [], witness)
            for j, (ext, witness) in enumerate(entry.columns)
        ]
        periodic = [
            Column(periodic_name(j), False, list(map(key.field, period)))
            for j, period in enumerate(entry.periodic)
        ]
        table = Table(key.field, publics, entry.name, entry.repeat, columns, periodic, {}, height)
        statement.tables.append(table)
        statement.sums += [Claim(Program(table, [of]), eq, equals) for of, eq, equals in entry.sums]
        statement.constraints[table.name] = entry.constraints + constrain_counts(table, entry.lookups)
        statement.lookups[table.name] = entry.lookups
    return statement


def named_heights(statement: Statement) -> list[int]:
    return [table.height for table in statement.tables if table.name != PUBLIC_TABLE]


def committed_columns(table: Table, is_witness: bool) -> list[Column]:
    return [column for column in table.columns if column.witness == is_witness and table.height]


def word_depths(table: Table, is_witness: bool) -> list[int]:
    return [table.field.degree if column.ext else 1 for column in committed_columns(table, is_witness)]


def layout_of(key: Key, statement: Statement, is_witness: bool) -> Layout:
    shapes = [Shape(table.height, sum(word_depths(table, is_witness))) for table in statement.tables]
    return Layout(key.field, key.high, key.hash, key.slabs, shapes)


def word_columns(table: Table, is_witness: bool) -> Array:
    columns = zip(committed_columns(table, is_witness), word_depths(table, is_witness), strict=True)
    words = [[cell.words[d] for cell in column.cells] for column, depth in columns for d in range(depth)]
    return array(table.field, words).reshape(len(words), table.height, 1)


def commit(prover: OpeningProver, key: Key, statement: Statement, is_witness: bool) -> bytes:
    layout = layout_of(key, statement, is_witness)
    tables = [word_columns(table, is_witness) for table in statement.tables]
    return prover.commit(layout, tables) if layout.parts else NO_ROOT


def keygen(document: Mapping[str, Any], folder: Path = Path()) -> tuple[Key, Statement]:
    """The key, and what it is at the document's heights, with its cells."""
    read = build(document, folder)
    tables = [key_table(read, *pair) for pair in zip(read.tables, table_entries(document), strict=True)]
    hash_name, slabs = document.get("hash", "sha256"), parse_integer(document.get("slabs", DEFAULT_SLABS))
    parameters = read.field, read.high, hash_name, slabs, read.pow_bits, read.asked_skip
    key = Key(*parameters, sorted(read.publics), read.buses, tables, height_bounds(document), NO_ROOT, [])
    statement = statement_at(key, named_heights(read), read.publics, read)
    key.fixed_root = commit(OpeningProver(), key, statement, is_witness=False)
    for table, lookup in statement.all_lookups:
        if count_kind(table, lookup) == SUMMED:
            totals = summed_totals(table, lookup)
            key.totals += [] if lookup.free_count else totals
    return key, statement


def read_key(data: bytes) -> Key:
    """Raises BadKey unless it is well formed."""
    key = decode_key(data)
    heights = [table.least for table in key.named_tables]
    lookups = statement_at(key, heights, dict.fromkeys(key.publics, key.field(0))).all_lookups
    expect(len(key.totals) == 2 * sum(has_totals_in_key(*pair) for pair in lookups), "other totals")
    for table, lookup in lookups:
        is_bounded = lookup.free_count or lookup.max_count is not None
        expect(is_bounded or count_kind(table, lookup) != CONSTRAINED, "a count has no bound")
    return key
