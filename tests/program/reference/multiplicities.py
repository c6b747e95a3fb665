"""The columns that the prover counts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .field import Value
from .sources import Column
from .table import Lookup, Program, Table

Tuple = tuple[str, tuple[tuple[int, ...], ...]]  # its bus, and the words of its values


class Place(NamedTuple):
    """Where a tuple is listed. The least place is the first."""

    table: int
    row: int
    lookup: int
    column: Column


def counted_column(table: Table, lookup: Lookup) -> Column | None:
    """The one whose negative is the lookup's count."""
    count = table.resolved(lookup.count)
    j = table.column_numbers.get(table.resolved(count.operands[0]).name) if count.kind == "negate" else None
    return table.columns[j] if j is not None and table.columns[j].counted else None


def tuple_of(lookup: Lookup, values: Sequence[Value]) -> Tuple:
    return lookup.bus, tuple(value.words for value in values)


def count_uses(lookups: Sequence[tuple[Table, Lookup]]) -> None:
    """Fills the counted columns. The uses of a tuple that is not listed leave its bus unbalanced."""
    tables = list(dict.fromkeys(table.name for table, _ in lookups))
    places: defaultdict[Tuple, list[Place]] = defaultdict(list)
    for j, (table, lookup) in enumerate(lookups):
        if column := counted_column(table, lookup):
            column.cells = [table.field(0)] * table.height
            for row, values in enumerate(Program(table, lookup.values).rows()):
                places[tuple_of(lookup, values)].append(Place(tables.index(table.name), row, j, column))

    buses = {bus for bus, _ in places}
    for table, lookup in lookups:
        if lookup.bus in buses and not counted_column(table, lookup):
            for count, *values in Program(table, lookup.nodes).rows():
                if listed := places[tuple_of(lookup, values)]:
                    first = min(listed)
                    first.column.cells[first.row] += count
