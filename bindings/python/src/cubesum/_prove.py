"""Proving, checking and verifying a whole statement."""

from contextlib import ExitStack, closing

from ._arguments import Bytes, byte_string
from ._context import Context
from ._errors import at
from ._job import Job, build, engine_of
from ._key import Key
from ._library import CData, Handle, core, ffi
from ._proof import COMMITTED_VERSION, Proof
from ._statement import Statement
from ._stored import bytes_of


def _bind_by(cleanup: ExitStack, data: CData, commitment: Bytes | None) -> None:
    if commitment is not None:
        with at("commitment"):
            given = byte_string(commitment)
        data.commitment, data.commitment_bytes = cleanup.enter_context(ffi.new("char[]", given)), len(given)


def prove(
    statement: Statement,
    *,
    context: Context | None = None,
    key: Key | Bytes | None = None,
    commitment: Bytes | None = None,
    min_bits: int = core.CUBESUM_DEFAULT_MIN_BITS,
) -> Proof:
    """Collective. Raises Rejected if a claim is false, and Invalid if the soundness is below `min_bits`.

    The proof is committed if the statement has witness columns, or with a `key`, which must be its own.
    Otherwise your own `commitment` to the tables binds the proof in place of their Merkle root.
    """
    with ExitStack() as cleanup:
        with engine_of(context).telling_peers():
            built = build(cleanup, statement)
            built.set_min_bits(min_bits)
            job = Job(cleanup, built, context, in_slabs=built.has_witness or key is not None)
            _bind_by(cleanup, job.data, commitment)
            if key is not None:
                job.data.key = Key._decode(cleanup, key)
        made = cleanup.enter_context(closing(Handle("proof")))
        job.run(core.cubesum_prove, made.out, built.handle.pointer, job.data)
        return Proof(bytes_of(made.pointer))


def check(statement: Statement, *, context: Context | None = None) -> None:
    """Collective. Raises Rejected if a claim is false, with the diagnosis of `prove`, and makes no proof."""
    with ExitStack() as cleanup:
        with engine_of(context).telling_peers():
            built = build(cleanup, statement)
            job = Job(cleanup, built, context, in_slabs=built.has_witness)
        job.run(core.cubesum_check, built.handle.pointer, job.data)


def verify(
    statement: Statement,
    proof: Proof | Bytes,
    *,
    context: Context | None = None,
    commitment: Bytes | None = None,
    min_bits: int = core.CUBESUM_DEFAULT_MIN_BITS,
) -> None:
    """Collective. Checks the proof against the statement and its arrays. Raises Rejected if it is wrong.

    No witness column is read: a committed proof is checked against the key that `create_key` would make.
    """
    with ExitStack() as cleanup:
        with engine_of(context).telling_peers():
            built = build(cleanup, statement)
            built.set_min_bits(min_bits)
            decoded = Proof._decode(cleanup, proof)
            is_committed = built.has_witness or (decoded.version >= COMMITTED_VERSION and commitment is None)
            job = Job(cleanup, built, context, in_slabs=is_committed, reads_witness=False)
            _bind_by(cleanup, job.data, commitment)
        if is_committed and not built.has_witness:
            key = cleanup.enter_context(closing(Handle("key")))
            job.run(core.cubesum_key_create, key.out, built.handle.pointer, job.data)
            job.data.key = key.pointer
        job.run(core.cubesum_verify, built.handle.pointer, decoded, job.data)
