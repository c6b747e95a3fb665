"""What every collective call starts from: some tables, a context, and this rank's rows."""

import re
from collections.abc import Callable
from contextlib import ExitStack, closing

from ._arguments import instance
from ._build import BuiltStatement
from ._columns import Block
from ._context import Context
from ._engine import Engine
from ._errors import Invalid, at
from ._field import Field
from ._library import CData, Handle, ffi, sized
from ._shard import are_same_rows, own_rows
from ._sources import Source
from ._statement import Statement
from ._tables import ReadTable, Tables


def engine_of(context: Context | None) -> Engine:
    """Without a context, an engine that has no peers to tell."""
    with at("context"):
        return Engine() if context is None else instance(context, Context)._engine


def build(cleanup: ExitStack, statement: Statement) -> BuiltStatement:
    return BuiltStatement(cleanup.enter_context(closing(Handle("statement"))), statement)


def context_for(cleanup: ExitStack, context: Context | None, devices: list[int | None]) -> Context:
    """The one given, or else a new one for arrays that lie on these devices."""
    if context is not None:
        with at("context"):
            return instance(context, Context)
    device = next((device for device in devices if device is not None), None)
    return cleanup.enter_context(Context() if device is None else Context(backend="cuda", device=device))


def check_device(device: int | None, context: Context) -> None:
    if device is not None and device != (own := context.description.device):
        ours = "the CPU" if own is None else f"GPU {own}"
        raise Invalid(f"is on GPU {device}, and the context on {ours}; move it there")


def source_of(
    block: Block, shard: CData, is_whole: bool, kind: str, field: Field, context: Context
) -> Source:
    with at(block.place):
        check_device(block.device, context)
        return Source(block, own_rows(block, shard, is_whole, kind), shard, field)


class Job:
    """Makes no collective call until `run`. What it opens, `cleanup` closes."""

    def __init__(
        self,
        cleanup: ExitStack,
        tables: Tables,
        context: Context | None,
        *,
        in_slabs: bool = False,
        reads_witness: bool = True,
    ) -> None:
        self.context = context_for(cleanup, context, [block.device for block in tables.blocks])
        self.engine = self.context._engine
        self._tables, self._in_slabs = tables, in_slabs
        self.sources: list[Source] = []
        for table in tables.tables:
            if blocks := [block for block in table.stored if reads_witness or not block.is_witness]:
                with at(f'table "{table.name}"'):
                    self._add_sources(table, blocks)
        self.structs = ffi.new("cubesum_source[]", [source.struct[0] for source in self.sources])
        self.data = sized("cubesum_data", sources=self.structs, source_count=len(self.sources))

    def _shard(self, table: ReadTable, in_slabs: bool) -> CData:
        slabs = self._tables.slabs if in_slabs else None
        return self.engine.rows(self._tables.order, table.known_height(), slabs)

    def _add_sources(self, table: ReadTable, blocks: list[Block]) -> None:
        shard, kind = self._shard(table, self._in_slabs), "slab_rows" if self._in_slabs else "rows"
        has_slab_rows = table.given.slab_rows is not None
        is_whole = table.given.rows is None and not has_slab_rows
        if not is_whole and not are_same_rows(shard, self._shard(table, has_slab_rows)):
            raise Invalid(
                f"holds other rows than this call takes; give Context.{kind} with Table({kind}=height), "
                f"or make the Context with slabs={self._tables.slabs}"
            )
        field = self._tables.field
        self.sources += [source_of(block, shard, is_whole, kind, field, self.context) for block in blocks]

    def run(self, function: Callable[..., int], *arguments: object) -> None:
        """Collective. Calls a function that takes the context first."""
        try:
            self.engine.call(function, *arguments)
        except Invalid as error:
            # The library knows a table with a bad word only by its number.
            if found := re.match(r"table (\d+)(: .*)", str(error)):
                error.args = (f'table "{self._tables.tables[int(found[1])].name}"{found[2]}',)
            raise
