"""The polynomial commitment by itself.

What a struct points to is entered into an ExitStack, which keeps it alive for the call.
"""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import NDArray

from ._arguments import Bytes, byte_string, entries, instance, listed, option
from ._borrower import Borrower
from ._context import Context
from ._errors import Invalid, at
from ._field import Field, ValueLike
from ._job import Job, engine_of
from ._library import CData, Handle, call, core, ffi, sized
from ._statement import Statement
from ._stored import bytes_of
from ._tables import ReadTable, Tables, variables_of
from ._transcript import Transcript, lent


@dataclass(frozen=True, eq=False)
class Evaluations:
    """The values of all of a table's columns at a point, as `Session.evaluations` gives them.

    Coordinate i belongs to bit i of the row index. "a'" is the next row of a, and may be left out. If a
    univariate `skip` has bound so many variables with `skip_challenge`, their coordinates are not read.
    """

    point: Sequence[ValueLike] | NDArray[Any]
    values: Mapping[str, ValueLike]
    _: KW_ONLY
    skip: int = 0
    skip_challenge: ValueLike = 0


def _config(keep: ExitStack, tables: Tables, sources: CData) -> CData:
    """`sources` has one for each stored block."""
    matrices = keep.enter_context(ffi.new("cubesum_matrix[]", len(tables.tables)))
    for matrix, table in zip(matrices, tables.tables, strict=True):
        matrix.size, matrix.field, matrix.order = ffi.sizeof(matrix), tables.field.number, tables.order
        with at(f'table "{table.name}"'):
            matrix.height = table.known_height()
            if any(block.is_counted for block in table.blocks):
                raise Invalid("has a counted column, which only a proof can fill")
            if len(set(table.column_names)) < len(table.column_names):
                raise Invalid("has two columns of one name")
        matrix.sources, matrix.source_count = sources, len(table.stored)
        sources = sources + len(table.stored)
    if len({table.name for table in tables.tables}) < len(matrices):
        raise Invalid("two tables have one name")
    members = {
        "matrices": matrices,
        "matrix_count": len(matrices),
        "hash": tables.hash,
        "slabs": tables.slabs,
    }
    return sized("cubesum_commitment_config", **members)


def _fill_claim(keep: ExitStack, claim: CData, given: Evaluations, table: ReadTable, field: Field) -> None:
    claim.skip, claim.next = option("skip", given.skip, 32), table.next
    with at("skip_challenge"):
        claim.skip_challenge.coefficients = field.coefficients(given.skip_challenge)
    with at("point"):
        point, variables = listed(given.point), max(variables_of(table.known_height()), claim.skip)
        if len(point) != variables:
            raise Invalid(f"has {len(point)} coordinates, not {variables}")
        claim.point = keep.enter_context(field.array_to_c(point))
    names, values = table.column_names, {}
    known = {*names, *(f"{name}'" for name in names)}
    for place, name, value in entries("values", given.values):
        with at(place):
            if name not in known:
                raise Invalid("is no column of the table")
            values[name] = field.coefficients(value)
    if missing := [name for name in names if name not in values]:
        raise Invalid(f'values: "{missing[0]}" is missing')
    following = {index: values[f"{name}'"] for index, name in enumerate(names) if f"{name}'" in values}
    claim.evaluations = keep.enter_context(field.array_to_c([values[name] for name in names]))
    claim.next_columns = keep.enter_context(ffi.new("size_t[]", list(following)))
    claim.next_evaluations = keep.enter_context(field.array_to_c(list(following.values())))
    claim.next_count = len(following)


def _claims(keep: ExitStack, tables: Tables, given: object) -> CData:
    claims = ffi.new("cubesum_evaluation_claim[]", len(tables.tables))
    for claim in claims:
        claim.size = ffi.sizeof(claim)
    numbers = {table.name: number for number, table in enumerate(tables.tables)}
    for place, name, evaluations in entries("claims", given):
        with at(place):
            if (number := numbers.get(name)) is None:
                raise Invalid("is no table of the statement")
            evaluations = instance(evaluations, Evaluations)
            _fill_claim(keep, claims[number], evaluations, tables.tables[number], tables.field)
    return claims


class Commitment(Borrower):
    """To all columns of a statement's tables, with its hash and slabs. It needs no claims.

    Making one is collective. It hides nothing. The arrays must not change until it is closed.
    """

    def __init__(self, statement: Statement, *, context: Context | None = None) -> None:
        root = ffi.new("uint8_t[]", core.CUBESUM_DIGEST_BYTES)
        with ExitStack() as cleanup:
            with engine_of(context).telling_peers():
                tables = Tables(statement)
                job = Job(cleanup, tables, context, in_slabs=True)
                config = _config(cleanup, tables, job.structs)
            super().__init__("commitment", cleanup, job, core.cubesum_commit, root, config)
        self._root, self._tables = bytes(root), weakref.proxy(tables)  # the job holds them, and the arrays

    @property
    def root(self) -> bytes:
        """The same on any ranks and back end. Your transcript must take it in before it draws a point."""
        return self._root

    def open(self, claims: Mapping[str, Evaluations], *, transcript: Transcript | None = None) -> bytes:
        """Collective. Proves evaluations of the tables that it names. Raises Rejected if one is false.

        The opening continues your `transcript`, and otherwise has one of its own.
        """
        with self._engine.lock, ExitStack() as keep:
            with self._engine.telling_peers():
                commitment = self._handle.pointer
                given = _claims(keep, self._tables, claims)
                sponge = keep.enter_context(lent(transcript))
            self._engine.agree()
            opening = keep.enter_context(closing(Handle("opening")))
            call(core.cubesum_open, commitment, opening.out, given, sponge)
            return bytes_of(opening.pointer)


def verify_opening(
    statement: Statement,
    root: Bytes,
    claims: Mapping[str, Evaluations],
    opening: Bytes,
    *,
    transcript: Transcript | None = None,
) -> None:
    """Raises Rejected unless the opening proves the claims. It needs only the shapes of the tables."""
    tables = Tables(statement)
    with at("root"):
        if len(root := byte_string(root)) != core.CUBESUM_DIGEST_BYTES:
            raise Invalid(f"has {len(root)} bytes, not {core.CUBESUM_DIGEST_BYTES}")
    with at("opening"):
        opening = byte_string(opening)
    size = ffi.sizeof("cubesum_source")
    shapes = [
        {"size": size, "type": block.type, "columns": len(block.column_names)}
        for table in tables.tables
        for block in table.stored
    ]
    with ExitStack() as keep:
        config = _config(keep, tables, keep.enter_context(ffi.new("cubesum_source[]", shapes)))
        given = _claims(keep, tables, claims)
        sponge = keep.enter_context(lent(transcript))
        call(core.cubesum_opening_verify, config, root, given, opening, len(opening), sponge)
