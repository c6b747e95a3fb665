"""Bounds on counts, for a verifier without the rows."""

from collections.abc import Iterator
from functools import reduce

from .expression import NEXT, ROW_INDEX, Node
from .field import Value
from .key import column_name
from .lookups import check_buses, count_totals
from .sources import Column
from .statement import Statement
from .table import Lookup, Program, Table

CONSTRAINED, SUMMED, KNOWN = "constrained", "summed", "known"
MAX_PRODUCT_DEGREE = 4


def count_kind(table: Table, lookup: Lookup) -> str:
    names = {name.removesuffix(NEXT) for name in lookup.count.names()}
    columns = [column for column in table.columns if column.name in names]
    if any(column.witness for column in columns) or (columns and names & table.publics.keys()):
        return CONSTRAINED
    return SUMMED if columns else CONSTRAINED if ROW_INDEX in names else KNOWN


def has_leading_minus(node: Node) -> bool:
    return node.kind == "negate" or (node.kind in ("+", "-", "*") and has_leading_minus(node.operands[0]))


def magnitude(count: Node) -> Node:
    if count.kind == "negate":
        return count.operands[0]
    return Node("negate", (count,)) if has_leading_minus(count) else count


def minus(node: Node, k: int) -> Node:
    return Node("-", (node, Node("integer", number=k)))


def bit_weights(bound: int) -> list[int]:
    k = bound.bit_length()
    return [1 << i if i < k - 1 else bound + 1 - (1 << i) for i in range(k)]


def bits_of(c: Value, bound: int) -> list[int]:
    k, rest = bound.bit_length(), c.words[0]
    last = int(k > 0 and rest >= 1 << k - 1)
    rest -= sum(bit_weights(bound)[-1:]) * last
    return [last if i == k - 1 else rest >> i & 1 for i in range(k)]


def constrain_counts(table: Table, lookups: list[Lookup]) -> list[Node]:
    """Adds the columns of bits to the table, and returns the constraints to add."""
    constraints: list[Node] = []
    for c, bound in dict.fromkeys(
        (magnitude(lookup.count), lookup.max_count)
        for lookup in lookups
        if lookup.max_count is not None and count_kind(table, lookup) == CONSTRAINED
    ):
        program = Program(table, [c])
        if (bound + 1) * max(1, program.degree) <= MAX_PRODUCT_DEGREE:
            constraints.append(
                reduce(lambda a, b: Node("*", (a, b)), [minus(c, k) for k in range(bound + 1)])
            )
            continue
        rows = [bits_of(value, bound) for (value,) in program.rows()] if table.has_cells else []
        for i, weight in enumerate(bit_weights(bound)):
            bit = Node("name", name=column_name(len(table.columns)))
            table.add_column(Column(bit.name, False, [table.field(row[i]) for row in rows], witness=True))
            constraints.append(Node("*", (bit, minus(bit, 1))))
            c = Node("-", (c, Node("*", (Node("integer", number=weight), bit))))
        constraints.append(c)
    return constraints


def known_counts(table: Table, lookup: Lookup) -> Iterator[tuple[Value, int]]:
    """On the first row, the last and one period of those between, each with the number of its like."""
    h, program = table.height, Program(table, [lookup.count])
    period = max((len(column.cells) for column in table.periodic), default=1)
    ends = dict.fromkeys([0, h - 1] if h else [], 1)
    between = {row: len(range(row, h - 1, period)) for row in range(1, h - 1)[:period]}
    for row, rows in (ends | between).items():
        yield program.evaluate({name: table.cell(name, row) for name in program.inputs})[0], rows


def known_bound(table: Table, lookup: Lookup) -> int:
    """0 if there is none."""
    program = Program(table, [lookup.count])
    if program.inputs or (lookup.free_count and lookup.max_count is None):
        return lookup.max_count or 0
    low = program.evaluate({})[0].words[0]
    return min(low, table.field.p - low)


def has_totals_in_key(table: Table, lookup: Lookup) -> bool:
    return count_kind(table, lookup) == SUMMED and not lookup.free_count


def check_bounds(statement: Statement, key_totals: list[int]) -> None:
    unused = iter(key_totals)

    def totals(table: Table, lookup: Lookup) -> list[int]:
        """The positive one, the negative one, and that of the known bounds."""
        most, kind = known_bound(table, lookup) * table.height, count_kind(table, lookup)
        if kind == KNOWN:
            return [*count_totals(lookup, known_counts(table, lookup)), most]
        if lookup.free_count:
            return [0, 0, most]
        if kind == SUMMED:
            return [next(unused), next(unused), most]
        return [0, most, most] if has_leading_minus(lookup.count) else [most, 0, most]

    check_buses(statement, totals)
