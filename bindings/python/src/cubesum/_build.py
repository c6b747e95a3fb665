"""Building a cubesum_statement from a Statement.

Whatever a spec points to has a local name, which keeps it alive until the library has copied it.
"""

from collections.abc import Callable
from typing import Any

from ._arguments import entries, instance, is_list, listed, option, positive, text, unsigned
from ._builder import Builder
from ._errors import Invalid, at
from ._library import CData, Handle, call, core, ffi, sized
from ._publics import read_publics
from ._statement import Constraint, HeightBound, Lookup, Statement, Sum, Table
from ._tables import ReadTable, Tables, check_point


def _each(key: str, given: object, add: Callable[[Any], object]) -> list[Any]:
    with at(key):
        items = listed(given)
    results = []
    for index, item in enumerate(items):
        with at(f"{key}[{index}]"):
            results.append(add(item))
    return results


def _least_height(table: Table) -> int:
    """For a table of shapes alone. If these heights break a joint bound, so do all that the key allows."""
    sums = table.sums if is_list(table.sums) else ()
    points = [listed(claim.eq) for claim in sums if isinstance(claim, Sum) and is_list(claim.eq)]
    variables = min(max(map(len, points), default=0), core.CUBESUM_MAX_VARIABLES)
    least = 1 if table.min_rows is None else option("min_rows", table.min_rows, 64)
    return max(least, (1 << variables) // 2 + 1) if variables else least


def _set_bounds(spec: CData, read: ReadTable) -> None:
    table = read.given
    spec.min_rows = option("min_rows", table.min_rows, 64)
    spec.may_be_empty = table.min_rows is not None and spec.min_rows == 0
    if table.max_rows is not None:
        with at("max_rows"):
            spec.max_rows = positive(table.max_rows)
    # Bounds that leave the height out stay, so that the library refuses them.
    if read.has_fixed_height and spec.min_rows <= spec.height <= (spec.max_rows or spec.height):
        spec.min_rows = spec.max_rows = spec.height


def _name(given: object) -> CData:
    with at("name"):
        return ffi.NULL if given is None else ffi.new("char[]", text(given))


class BuiltStatement(Tables):
    """The finished statement is in `handle`, which the caller closes even if building fails."""

    def __init__(self, handle: Handle, statement: Statement) -> None:
        super().__init__(statement)
        self.handle = handle
        self.sum_count = 0
        self._builder = Builder(ffi.NULL)  # of the table that was added last
        self._height = 0  # likewise
        call(core.cubesum_statement_create, handle.out, self.field.number, self.order)
        self.publics = read_publics(statement.publics, self.field)
        for public in self.publics:
            with at(public.place):
                self._call(
                    core.cubesum_statement_add_public, text(public.name), self.field.to_c(public.value)
                )
        if statement.skip is not None:
            with at("skip"):
                self._call(core.cubesum_statement_set_skip, unsigned(statement.skip, 32))
        with at("lookup_pow_bits"):
            self._call(core.cubesum_statement_set_lookup_pow_bits, unsigned(statement.lookup_pow_bits, 32))
        self._call(core.cubesum_statement_set_hash, self.hash)
        with at("slabs"):
            self._call(core.cubesum_statement_set_slabs, self.slabs)
        for table in self.tables:
            with at(f'table "{table.name}"'):
                self._add_table(table)
        with at("lookups"):
            if listed(statement.lookups):
                self._begin(core.cubesum_statement_begin_public_lookups)
        _each("lookups", statement.lookups, self._add_lookup)
        _each("height_bounds", statement.height_bounds, self._add_height_bound)
        self._call(core.cubesum_statement_finish)

    def set_min_bits(self, bits: int) -> None:
        with at("min_bits"):
            self._call(core.cubesum_statement_set_min_bits, unsigned(bits, 32))

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        call(function, self.handle.pointer, *arguments)

    def _begin(self, function: Callable[..., int], *arguments: object) -> None:
        """Calls a function that lends a builder."""
        lent = ffi.new("cubesum_builder **")
        self._call(function, lent, *arguments)
        self._builder = Builder(lent[0])

    def _add_table(self, read: ReadTable) -> None:
        table, first = read.given, 0
        table_name = ffi.new("char[]", text(table.name))
        self._height = _least_height(table) if read.height is None else read.height
        spec = sized("cubesum_table_spec", name=table_name, height=self._height, next=read.next)
        _set_bounds(spec, read)
        self._begin(core.cubesum_statement_add_table, spec)
        for block in read.blocks:
            count = 0 if block.is_periodic else len(block.column_names)
            with at(block.place):
                self._builder.declare(block, self.field)
                if block.is_counted:
                    self._call(core.cubesum_statement_mark_counted, first, count)
                elif block.is_witness:
                    self._call(core.cubesum_statement_mark_witness, first, count)
            first += count
        self._builder.define(table.let)
        _each("sums", table.sums, self._add_sum)
        _each("zero", table.zero, self._add_constraint)
        _each("lookups", table.lookups, self._add_lookup)

    def _add_sum(self, given: object) -> None:
        claim = Sum(given) if isinstance(given, str) else instance(given, Sum)
        spec = sized("cubesum_sum_spec", of=self._builder.parse(claim.of))
        if claim.eq is not None:
            with at("eq"):
                check_point(point := listed(claim.eq), self._height)
                coordinates = self.field.array_to_c(point)
                spec.eq = coordinates
        if claim.equals is not None:
            with at("equals"):
                equals = self.field.to_c(claim.equals)
                spec.equals = equals
        self._call(core.cubesum_statement_add_sum, spec)
        self.sum_count += 1

    def _add_constraint(self, given: object) -> None:
        claim = given if isinstance(given, Constraint) else Constraint(given)  # type: ignore[arg-type]
        self._call(core.cubesum_statement_add_named_zero, self._builder.parse(claim.of), _name(claim.name))

    def _add_lookup(self, given: object) -> None:
        lookup = instance(given, Lookup)
        with at("bus"):
            bus = ffi.new("char[]", text(lookup.bus))
        name = _name(lookup.name)
        spec = sized("cubesum_lookup_spec", bus=bus, name=name)
        with at("count"):
            spec.count = self._builder.parse(lookup.count)
        values = ffi.new("cubesum_expr[]", _each("values", lookup.values, self._builder.parse))
        spec.values, spec.value_count = values, len(values)
        if lookup.max_count is not None:
            with at("max_count"):
                max_count = ffi.new("uint64_t *", unsigned(lookup.max_count, 64))
                spec.max_count = max_count
        with at("free_count"):
            spec.free_count = instance(lookup.free_count, bool)
        self._call(core.cubesum_statement_add_lookup, spec)

    def _add_height_bound(self, given: object) -> None:
        bound, weights = instance(given, HeightBound), {table.name: 0 for table in self.tables}
        for place, name, weight in entries("weights", bound.weights):
            with at(place):
                if name not in weights:
                    raise Invalid("the statement has no such table")
                weights[name] = unsigned(weight, 64)
        with at("below"):
            below = unsigned(bound.below, 64)
        self._call(core.cubesum_statement_add_height_bound, list(weights.values()), len(weights), below)
