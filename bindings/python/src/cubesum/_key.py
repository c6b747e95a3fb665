"""Verifying keys."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

from ._arguments import Bytes, text, unsigned
from ._context import Context
from ._errors import at
from ._field import Value, field_numbered
from ._job import Job, build, engine_of
from ._library import HASHES, ORDERS, CData, Handle, call, core, ffi, string
from ._proof import Proof
from ._publics import Publics, read_publics
from ._statement import HeightBound, Statement
from ._stored import Stored, bytes_of


@dataclass(frozen=True, kw_only=True)
class KeyTable:
    """What a key says of a table."""

    min_rows: int
    max_rows: int
    sum_count: int


@dataclass(frozen=True, kw_only=True)
class Verified:
    """What a proof has shown: the claims hold for some witness columns of these heights."""

    sums: tuple[Value, ...]  # table after table
    heights: dict[str, int]
    commitment: bytes  # to the witness columns; zero if there are none
    soundness: float  # in bits, at these heights


class Key(Stored):
    """Checks committed proofs without a context or any table. `bytes(key)` is what the program writes.

    A key says what is proved, so take it, or its `digest`, from a source that you trust.
    """

    _kind = "key"

    digest: bytes  # the SHA-256 of its bytes
    field: str
    order: str
    hash: str
    slabs: int
    publics: tuple[str, ...]  # their names, sorted
    tables: dict[str, KeyTable]
    height_bounds: tuple[HeightBound, ...]  # without their weights of 0
    max_proof_bytes: int  # no proof for it is longer

    def _read(self, view: CData) -> None:
        self.digest, self.field = bytes(view.digest), field_numbered(view.field).name
        self.order, self.hash, self.slabs = ORDERS[view.order], HASHES[view.hash], view.slabs
        self.publics = tuple(string(view.public_names[index]) for index in range(view.public_count))
        self.tables = {
            string(view.table_names[index]): KeyTable(
                min_rows=view.min_rows[index], max_rows=view.max_rows[index], sum_count=view.sum_counts[index]
            )
            for index in range(view.table_count)
        }
        self.height_bounds = tuple(
            self._height_bound(view.height_bounds[index]) for index in range(view.height_bound_count)
        )
        self.max_proof_bytes = view.max_proof_bytes

    def _height_bound(self, bound: CData) -> HeightBound:
        weights = {name: weight for index, name in enumerate(self.tables) if (weight := bound.weights[index])}
        return HeightBound(weights, bound.below)

    def verify(
        self,
        proof: Proof | Bytes,
        publics: Publics | None = None,
        *,
        min_bits: int = core.CUBESUM_DEFAULT_MIN_BITS,
    ) -> Verified:
        """Raises Rejected if the proof is wrong, and Invalid unless `publics` gives exactly the key's."""
        with ExitStack() as cleanup:
            key, bits = self._decode(cleanup, self), ffi.new("double *")
            field = field_numbered(key.field)
            with at("min_bits"):
                call(core.cubesum_key_set_min_bits, key, unsigned(min_bits, 32))
            given = read_publics({} if publics is None else publics, field)
            names = [ffi.new("char[]", text(public.name)) for public in given]
            values = field.array_to_c([public.value for public in given])
            view = Proof._decode(cleanup, proof)
            call(core.cubesum_key_verify, key, bits, view, names, values, len(names))
            return Verified(
                sums=field.array_from_c(view.sums, view.sum_count),
                heights={string(key.table_names[i]): view.heights[i] for i in range(key.table_count)},
                commitment=bytes(view.binding),
                soundness=bits[0],
            )


def create_key(statement: Statement, *, context: Context | None = None) -> Key:
    """Collective. Reads no witness column. The key holds neither free heights nor the publics' values."""
    with ExitStack() as cleanup:
        with engine_of(context).telling_peers():
            built = build(cleanup, statement)
            job = Job(cleanup, built, context, in_slabs=True, reads_witness=False)
        made = cleanup.enter_context(closing(Handle("key")))
        job.run(core.cubesum_key_create, made.out, built.handle.pointer, job.data)
        return Key(bytes_of(made.pointer))
