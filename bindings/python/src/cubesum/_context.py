"""Where work runs."""

import weakref
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _ranks
from ._arguments import choice, option, unsigned
from ._build import BuiltStatement
from ._engine import Engine
from ._errors import Invalid, at
from ._library import BACKENDS, ORDERS, CData, Handle, call, core, sized, string
from ._shard import row_numbers
from ._statement import Order, Statement

if TYPE_CHECKING:
    from mpi4py.MPI import Comm  # type: ignore[import-not-found, unused-ignore]
    from typing_extensions import Self


@dataclass(frozen=True, kw_only=True)
class ContextDescription:
    """What a context runs on."""

    backend: str  # "cpu" or "cuda"
    device: int | None  # the CUDA ordinal
    device_name: str  # the GPU's or the processor's
    fallback: str | None  # why "auto" took the CPU
    comm: str  # what joins the partial sums: "none", "mpi" or "nccl"
    rank: int
    ranks: int
    threads: int
    cache_failure: str | None  # why compiled code could not be kept on disk


def _decoded(given: CData) -> str | None:
    return string(given) if given else None


def _table(order: Order, height: int) -> tuple[int, int]:
    with at("order"):
        order_number = choice(order, ORDERS)
    with at("height"):
        return order_number, unsigned(height, 64)


class Context:
    """A back end, its memory, and the ranks that share the job. Keep one to reuse that memory.

    With `comm`, making and closing it are collective, and it picks each rank's `device`. `memory_limit` is in
    bytes, and `timeout` is the seconds for which a peer may show no sign of life. With `slabs`, all calls
    deal rows as a commitment of so many slabs does, so that `rows` and `slab_rows` are the same.
    """

    def __init__(
        self,
        *,
        backend: Literal["auto", "cpu", "cuda"] = "auto",
        device: int | None = None,
        threads: int | None = None,
        memory_limit: int | None = None,
        slabs: int | None = None,
        comm: "Comm | None" = None,
        timeout: float | None = None,
    ) -> None:
        self._engine = engine = Engine()
        if comm is None:
            weakref.finalize(self, engine.close)
        else:
            _ranks.join(engine, comm, backend, timeout)
        try:
            with engine.telling_peers():
                if comm is None and timeout is not None:
                    raise Invalid("timeout: is for ranks, and needs comm")
                if comm is not None and device is not None:
                    raise Invalid("device: comm picks each rank's GPU; read it from the description")
                options = sized(
                    "cubesum_context_options",
                    comm=engine.comm.out[0],
                    device=option("device", device, 31),
                    threads=option("threads", threads, 31),
                    memory_limit=option("memory_limit", memory_limit, 64),
                    slabs=option("slabs", slabs, 32),
                )
                with at("backend"):
                    options.backend = choice(backend, BACKENDS)
                call(core.cubesum_context_create, engine.context.out, options)
            engine.agree()
        except BaseException:
            engine.close()
            raise

    @property
    def description(self) -> ContextDescription:
        with self._engine.lock:
            info = core.cubesum_context_describe(self._engine.context.pointer)
            return ContextDescription(
                backend=BACKENDS[info.backend],
                device=info.device if info.device >= 0 else None,
                device_name=_decoded(info.device_name) or "",
                fallback=_decoded(info.fallback),
                comm=string(info.comm),
                rank=info.rank,
                ranks=info.ranks,
                threads=info.threads,
                cache_failure=_decoded(info.cache_failure),
            )

    def rows(self, height: int, order: Order = "low") -> NDArray[np.int64]:
        """The numbers of the rows that this rank holds of a table, ascending."""
        return row_numbers(self._engine.rows(*_table(order, height)))

    def slab_rows(
        self, height: int, order: Order = "low", slabs: int = core.CUBESUM_DEFAULT_SLABS
    ) -> NDArray[np.int64]:
        """The same in a key, a committed proof or a commitment. Give the table its height as `slab_rows`."""
        return row_numbers(self._engine.rows(*_table(order, height), option("slabs", slabs, 32)))

    def folded_rows(self, height: int, bound: int, order: Order = "low") -> NDArray[np.int64]:
        """The same in what `fold` makes of a table of this height with `bound` challenges."""
        return row_numbers(self._engine.folded_rows(*_table(order, height), option("bound", bound, 32)))

    def compile(self, statement: Statement) -> None:
        """Compiles the statement's expressions for the GPU now, and not after its first proof."""
        with closing(Handle("statement")) as handle:
            BuiltStatement(handle, statement)
            self._engine.call(core.cubesum_statement_prepare, handle.pointer)

    def close(self) -> None:
        """Closes its sessions and commitments too. A second call does nothing."""
        self._engine.close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Context cannot be copied or pickled")
