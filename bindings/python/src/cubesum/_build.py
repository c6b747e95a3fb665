"""Building a cubesum_statement from a Statement.

Whatever a spec points to has a local name, which keeps it alive until the library has copied it.
"""

from collections.abc import Callable
from typing import Any

from ._arguments import entries, instance, is_list, listed, option, text, unsigned
from ._errors import Invalid, at
from ._library import Handle, call, core, ffi, sized
from ._statement import Lookup, Statement, Sum, Table
from ._tables import ReadTable, Tables


def _each(key: str, given: object, add: Callable[[Any], object]) -> list[Any]:
    with at(key):
        items = listed(given)
    results = []
    for index, item in enumerate(items):
        with at(f"{key}[{index}]"):
            results.append(add(item))
    return results


def _least_height(table: Table) -> int:
    """For a table of shapes alone. Its key is the same at every height that the key allows."""
    sums = table.sums if is_list(table.sums) else ()
    points = [listed(claim.eq) for claim in sums if isinstance(claim, Sum) and is_list(claim.eq)]
    variables = min(max(map(len, points), default=0), core.CUBESUM_MAX_VARIABLES)
    return max(option("min_rows", table.min_rows, 64), (1 << variables) // 2 + 1)


class BuiltStatement(Tables):
    """The finished statement is in `handle`, which the caller closes even if building fails."""

    def __init__(self, handle: Handle, statement: Statement) -> None:
        super().__init__(statement)
        self.handle = handle
        self.sum_count = 0
        self._builder = ffi.new("cubesum_builder **")  # of the table that was added last
        self._height = 0  # likewise
        call(core.cubesum_statement_create, handle.out, self.field.number, self.order)
        for place, name, value in entries("publics", statement.publics):
            with at(place):
                self._call(core.cubesum_statement_add_public, text(name), self.field.to_c(value))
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
        self._call(core.cubesum_statement_finish)

    def set_min_bits(self, bits: int) -> None:
        with at("min_bits"):
            self._call(core.cubesum_statement_set_min_bits, unsigned(bits, 32))

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        call(function, self.handle.pointer, *arguments)

    def _expression(self, function: Callable[..., int], *arguments: object) -> int:
        expression = function(self._builder[0], *arguments)
        call(core.cubesum_builder_status, self._builder[0])
        return expression

    def _parse(self, given: object) -> int:
        return self._expression(core.cubesum_expr_parse, text(given))

    def _add_table(self, read: ReadTable) -> None:
        table, first = read.given, 0
        table_name = ffi.new("char[]", text(table.name))
        self._height = _least_height(table) if read.height is None else read.height
        spec = sized("cubesum_table_spec", name=table_name, height=self._height, next=read.next)
        spec.min_rows = option("min_rows", table.min_rows, 64)
        spec.max_rows = option("max_rows", table.max_rows, 64)
        self._call(core.cubesum_statement_add_table, self._builder, spec)
        for block in read.blocks:
            with at(f'data "{block.name}"'):
                for name in block.column_names:
                    self._expression(core.cubesum_expr_column, text(name), block.type)
                if block.is_witness:
                    self._call(core.cubesum_statement_mark_witness, first, len(block.column_names))
            first += len(block.column_names)
        self._add_lets(table.let)
        _each("sums", table.sums, self._add_sum)
        _each("zero", table.zero, lambda zero: self._call(core.cubesum_statement_add_zero, self._parse(zero)))
        _each("lookups", table.lookups, self._add_lookup)

    def _add_lets(self, lets: object) -> None:
        """All are declared before any is parsed, as they may come in any order."""
        declared = []
        for place, name, value in entries("let", lets):
            with at(place):
                declared.append((place, self._expression(core.cubesum_expr_let, text(name)), value))
        for place, let, value in declared:
            with at(place):
                self._expression(core.cubesum_expr_define, let, self._parse(value))

    def _add_sum(self, given: object) -> None:
        claim = Sum(given) if isinstance(given, str) else instance(given, Sum)
        spec = sized("cubesum_sum_spec", of=self._parse(claim.of))
        if claim.eq is not None:
            with at("eq"):
                point, height = listed(claim.eq), self._height
                if len(point) != (variables := (height - 1).bit_length()):
                    raise Invalid(f"has {len(point)} coordinates, and {height} rows take {variables}")
                coordinates = self.field.array_to_c(point)
                spec.eq = coordinates
        if claim.equals is not None:
            with at("equals"):
                equals = self.field.to_c(claim.equals)
                spec.equals = equals
        self._call(core.cubesum_statement_add_sum, spec)
        self.sum_count += 1

    def _add_lookup(self, given: object) -> None:
        lookup = instance(given, Lookup)
        with at("bus"):
            bus = ffi.new("char[]", text(lookup.bus))
        spec = sized("cubesum_lookup_spec", bus=bus)
        with at("count"):
            spec.count = self._parse(lookup.count)
        values = ffi.new("cubesum_expr[]", _each("values", lookup.values, self._parse))
        spec.values, spec.value_count = values, len(values)
        if lookup.max_count is not None:
            with at("max_count"):
                max_count = ffi.new("uint64_t *", unsigned(lookup.max_count, 64))
                spec.max_count = max_count
        with at("free_count"):
            spec.free_count = instance(lookup.free_count, bool)
        self._call(core.cubesum_statement_add_lookup, spec)
