"""Writing a statement file, with its tables beside it."""

import dataclasses
import itertools
import json
import operator
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ._arguments import file_path, instance, is_list, text
from ._build import BuiltStatement
from ._columns import Block
from ._errors import Invalid, at
from ._field import Field, Value
from ._job import build
from ._library import TYPES
from ._names import runs_of
from ._sources import canonical_words
from ._staging import Staging
from ._statement import Random, Shape, Statement, Sum
from ._tables import ReadTable

VERSION = 1
EXACT_IN_JSON = 2**53  # other tools would round a larger number


def _members(given: Any, **converted: object) -> dict[str, Any]:
    """Those of a dataclass that differ from its defaults, which are the file's too."""
    members = {}
    for member in dataclasses.fields(given):
        value = converted[member.name] if member.name in converted else getattr(given, member.name)
        has_default = member.default is not dataclasses.MISSING
        if value is not None and not (has_default and _plain(value) == _plain(member.default)):
            members[member.name] = value
    return members


def _plain(given: Any) -> Any:
    """As JSON has it."""
    if given is None or isinstance(given, str | bool):
        return given
    if isinstance(given, Value) and not any(given[1:]):
        return _plain(given[0])
    if dataclasses.is_dataclass(given):
        return _plain(_members(given))
    if isinstance(given, Mapping):
        return {key: _plain(value) for key, value in given.items()}
    if is_list(given):
        return [_plain(item) for item in given]
    number = operator.index(given)
    return number if abs(number) <= EXACT_IN_JSON else str(number)


def _source_key(block: Block) -> object:
    """Adjacent blocks with the same key make one source."""
    if block.is_derived or isinstance(block.given, Random):
        return block.name
    return block.type, block.is_witness, isinstance(block.given, Shape)


class _Saver:
    def __init__(self, staging: Staging, stem: str, field: Field) -> None:
        self._staging, self._field = staging, field
        self._file_names = (f"{stem}.{number}.npy" for number in itertools.count())

    def statement(self, statement: Statement, built: BuiltStatement) -> dict[str, Any]:
        values = [public.value for public in built.publics]
        with at("publics"):
            runs = runs_of([public.name for public in built.publics])
            publics = {run.declaration: values[run.index] for run in runs}
        members = _members(statement, field=self._field.name, publics=publics or None, tables=None)
        return {"version": VERSION, **members, "tables": [self._table(table) for table in built.tables]}

    def _table(self, read: ReadTable) -> dict[str, Any]:
        table = read.given
        with at(f'table "{read.name}"'):
            for block in read.blocks:
                if block.rows not in (None, read.height):
                    raise Invalid(
                        f"{block.place}: has {block.rows} of {read.height} rows, and a file needs all"
                    )
            data = [self._source(list(blocks)) for _, blocks in itertools.groupby(read.blocks, _source_key)]
        sums = [Sum(claim) if isinstance(claim, str) else claim for claim in table.sums]
        return _members(table, data=data, let=table.let or None, sums=sums, rows=None, slab_rows=None)

    def _source(self, blocks: list[Block]) -> dict[str, Any]:
        first = blocks[0]
        names = [name for block in blocks for name in block.column_names]
        source: dict[str, Any] = {"columns": [run.declaration for run in runs_of(names)]}
        source |= {"type": TYPES[first.type]} if first.is_ext else {}
        source |= {"witness": True} if first.is_witness and not first.is_counted else {}
        return self._origin(blocks) | source

    def _origin(self, blocks: list[Block]) -> dict[str, Any]:
        first, given = blocks[0], blocks[0].given
        if isinstance(given, Random):
            return {"random": given.seed, "rows": given.rows}
        if first.is_derived:
            origin = {"periodic": self._words(first.period)} if first.period else {"counts": True}
            return origin if first.height is None else {**origin, "rows": first.height}
        if isinstance(given, Shape) and first.is_witness:
            return {}
        words = np.concatenate([self._words(block) for block in blocks], axis=1)
        with self._staging.create(name := next(self._file_names)) as file:
            np.save(file, words)
        return {"file": name}

    def _words(self, block: Block) -> Any:
        with at(block.place):
            return canonical_words(block, self._field)


def save(statement: Statement, path: object, overwrite: bool) -> None:
    with at("path"):
        place = Path(os.fsdecode(file_path(path)))
        text(place.name)  # the tables' names are made of it
    with at("overwrite"):
        instance(overwrite, bool)
    with ExitStack() as cleanup:
        built = build(cleanup, statement)
        staging = Staging(cleanup, place.parent, overwrite)
        staging.check(place.name)  # before the work
        written = _Saver(staging, place.stem, built.field).statement(statement, built)
        with staging.create(place.name) as file:
            file.write(f"{json.dumps(_plain(written), ensure_ascii=False, indent=2)}\n".encode())
        staging.publish()
