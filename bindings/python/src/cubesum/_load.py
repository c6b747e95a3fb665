"""Reading a statement file. The program's own readers check all of it, and read its tables."""

import functools
import json
import math
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from . import _library
from ._arguments import file_path, instance
from ._errors import at
from ._field import Field
from ._library import FOLDER, Handle, call, ffi
from ._names import Run, runs_of
from ._statement import (
    Columns,
    Constraint,
    Counts,
    Entry,
    HeightBound,
    Lookup,
    Periodic,
    Random,
    Shape,
    Statement,
    Sum,
    Table,
)

RANDOM_STEP = 0x9E3779B97F4A7C15  # what each coefficient adds to the seed of a random source
NUMBER_KEYS = {"skip", "lookup_pow_bits", "slabs", "min_rows", "max_rows", "max_count", "eq", "equals"}


@functools.cache
def _readers() -> Any:
    return _library.load(FOLDER / "libcubesum_read.so")


def _numbers(written: Any) -> Any:
    if isinstance(written, list):
        return [_numbers(item) for item in written]
    return int(written, 16 if "x" in written.lower() else 10) if isinstance(written, str) else written


def _members(written: dict[str, Any], **converted: object) -> dict[str, Any]:
    """The dataclasses have the keys and the defaults of the file."""
    numbers = {key: _numbers(value) for key, value in written.items() if key in NUMBER_KEYS}
    return written | numbers | converted


def _lookups(written: dict[str, Any]) -> list[Lookup]:
    return [Lookup(**_members(lookup)) for lookup in written.get("lookups", [])]


def _height_bound(written: dict[str, Any]) -> HeightBound:
    weights = {name: _numbers(weight) for name, weight in written["weights"].items()}
    return HeightBound(weights, _numbers(written["below"]))


class _Source(NamedTuple):
    written: dict[str, Any]
    number: int  # in the whole statement
    names: list[str]
    rows: int


class _Loader:
    def __init__(self, file: Handle) -> None:
        self._file = file
        described = json.loads(ffi.string(_readers().cubesum_file_describe(file.pointer)))
        self._written, self._has_witness_rows = described["statement"], described["has_witness_rows"]
        self._opened = (
            (number, found["names"], found["rows"]) for number, found in enumerate(described["sources"])
        )
        self._field = Field(self._written["field"])

    def statement(self) -> Statement:
        written = self._written
        publics = {name: _numbers(value) for name, value in written.get("publics", {}).items()}
        tables = [self._table(table) for table in written["tables"]]
        bounds = [_height_bound(bound) for bound in written.get("height_bounds", [])]
        members = _members(
            written, publics=publics, tables=tables, lookups=_lookups(written), height_bounds=bounds
        )
        del members["version"]
        return Statement(**members)

    def _table(self, written: dict[str, Any]) -> Table:
        sources = [_Source(entry, *next(self._opened)) for entry in written["data"]]
        taken = {name for source in sources for name in source.names}  # a table may have both c and c[0]
        data = {name: entry for source in sources for name, entry in self._entries(source, taken)}
        sums = [Sum(**_members(claim)) for claim in written.get("sums", [])]
        zero = [claim if isinstance(claim, str) else Constraint(**claim) for claim in written.get("zero", [])]
        return Table(**_members(written, data=data, sums=sums, zero=zero, lookups=_lookups(written)))

    def _entries(self, source: _Source, taken: set[str]) -> Iterator[tuple[str, Entry]]:
        # A source whose rows are not read has no form, and the readers have not checked that key.
        keys = ("type", "witness") if self._is_shut(source) else ("type", "form", "witness")
        options = {key: source.written[key] for key in keys if key in source.written}
        is_plain = not options or "periodic" in source.written
        for run, array in self._arrays(source, runs_of(source.names, taken)):
            yield run.name, array if is_plain else Columns(array, **options)

    def _is_shut(self, source: _Source) -> bool:
        return bool(source.written.get("witness")) and not self._has_witness_rows

    def _arrays(self, source: _Source, runs: list[Run]) -> list[tuple[Run, Any]]:
        written, number, names, rows = source
        coefficients = (self._field.degree,) if written.get("type") == "ext" else ()
        fixed_rows = rows if "rows" in written else None
        if "counts" in written:
            return [(run, Counts(rows=fixed_rows, columns=run.length)) for run in runs]
        if "periodic" in written:
            values = np.array(_numbers(written["periodic"]), object)
            return [(run, Periodic(values[:, run.index].tolist(), rows=fixed_rows)) for run in runs]
        if self._is_shut(source):
            return [(run, Shape(run.length)) for run in runs]
        if "random" in written:
            seed, column_step = _numbers(written["random"]), rows * math.prod(coefficients) * RANDOM_STEP
            return [(run, Random((seed + run.first * column_step) % 2**64, rows, run.length)) for run in runs]
        words = np.empty((len(names), rows, *coefficients), f"u{self._field.word_bytes}")
        call(_readers().cubesum_file_read, self._file.pointer, number, ffi.from_buffer(words))
        return [(run, words.swapaxes(0, 1)[:, run.index]) for run in runs]


def load(path: object, witness: object) -> Statement:
    with at("path"):
        name = file_path(path)
    with at("witness"):
        instance(witness, bool)
    with closing(Handle("file", _readers())) as file:
        call(_readers().cubesum_file_open, file.out, name, witness)
        return _Loader(file).statement()
