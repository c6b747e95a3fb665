"""What proofs and keys have in common: they are their bytes."""

from contextlib import ExitStack, closing
from typing import ClassVar

from ._arguments import Bytes, byte_string
from ._errors import at
from ._library import CData, Handle, call, core, ffi


def bytes_of(view: CData) -> bytes:
    """Those of a proof, a key or an opening."""
    return bytes(ffi.buffer(view.bytes, view.byte_count))


class Stored:
    _kind: ClassVar[str]

    def __init__(self, stored: Bytes, /) -> None:
        with at(self._kind):
            self._stored = byte_string(stored)
        with ExitStack() as cleanup:
            self._read(self._decode(cleanup, self._stored))

    def _read(self, view: CData) -> None:
        raise NotImplementedError

    @classmethod
    def _decode(cls, cleanup: ExitStack, given: object) -> CData:
        """The library's form of an instance or its bytes, which lasts until `cleanup` closes."""
        with at(cls._kind):
            stored = bytes(given) if isinstance(given, cls) else byte_string(given)
        handle = cleanup.enter_context(closing(Handle(cls._kind)))
        call(getattr(core, f"cubesum_{cls._kind}_decode"), handle.out, stored, len(stored))
        return handle.pointer

    def __bytes__(self) -> bytes:
        return self._stored

    def __eq__(self, other: object) -> bool:
        return self._stored == other._stored if isinstance(other, Stored) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._stored)

    def __reduce__(self) -> tuple[type["Stored"], tuple[bytes]]:
        return type(self), (self._stored,)

    def __repr__(self) -> str:
        return f"<cubesum.{type(self).__name__} of {len(self._stored)} bytes>"
