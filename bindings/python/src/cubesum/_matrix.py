"""Arrays without a statement, as the toolkit's calls take and make them."""

from contextlib import ExitStack
from typing import Any

from ._arguments import choice
from ._context import Context
from ._devices import empty_beside, is_on_device, wait_for
from ._errors import at
from ._field import Field
from ._job import context_for, source_of
from ._layout import Layout
from ._library import ORDERS, ffi, sized
from ._shard import all_rows
from ._sources import origin_of
from ._statement import Columns, Table
from ._tables import read_table, variables_of


class Result:
    """A new array beside `like`, which a call fills through `target`. `shape` has no axis of coefficients."""

    def __init__(self, field: Field, like: Any, shape: tuple[int, ...], is_ext: bool = True) -> None:
        # PyTorch has few operations on unsigned words, and the 31-bit fields fit signed ones.
        self._dtype = "uint64" if field.word_bytes == 8 else "int32" if is_on_device(like) else "uint32"
        self._is_ext = is_ext
        self._array = array = empty_beside(like, (*shape, field.degree) if is_ext else shape, self._dtype)
        self.target = sized("cubesum_target", origin=origin_of(array), **Layout(array, is_ext).members)
        wait_for(array)  # its memory may still be in use on the current stream

    def as_entry(self) -> Any:
        """In the form in which a table's data takes it."""
        return Columns(self._array, type="ext") if self._is_ext else self._array

    def as_base(self) -> Any:
        """Of extension values that all lie in the base field."""
        base = empty_beside(self._array, tuple(self._array.shape[:-1]), self._dtype)
        base[...] = self._array[..., 0]
        return base


class Matrix:
    """A table's `data`, in `struct`. If `is_local`, this rank takes all rows that it is given.

    Periodic columns are no part of it, so only a call that `has_program` can take them.
    """

    def __init__(
        self,
        cleanup: ExitStack,
        field: Field,
        data: Any,
        context: Context | None,
        *,
        order: str = "low",
        rows: int | None = None,
        is_local: bool = False,
        has_program: bool = False,
    ) -> None:
        with at("order"):
            self.order = choice(order, ORDERS)
        table = read_table(Table("", data, rows=rows), field)
        self.field, self.blocks, self.height = field, table.blocks, table.known_height()
        self.variables = variables_of(self.height)
        context = context_for(cleanup, context, [block.device for block in self.blocks])
        self.engine = context._engine
        shard = all_rows(self.height) if is_local else self.engine.rows(self.order, self.height)
        self.own_rows: int = shard.count
        read = [block for block in self.blocks if not (has_program and block.is_periodic)]
        self._sources = [source_of(block, shard, rows is None, "rows", field, context) for block in read]
        self.structs = ffi.new("cubesum_source[]", [source.struct[0] for source in self._sources])
        self.struct = sized("cubesum_matrix", field=field.number, order=self.order, height=self.height)
        self.struct.sources, self.struct.source_count = self.structs, len(self.structs)

    def result(self, shape: tuple[int, ...], is_ext: bool = True) -> Result:
        """On a GPU if any of the arrays is."""
        like = next((block.array for block in self.blocks if block.device is not None), None)
        return Result(self.field, like, shape, is_ext)
