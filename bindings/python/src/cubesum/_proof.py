"""A statement's proof."""

from ._field import Value, field_numbered
from ._library import CData
from ._stored import Stored

COMMITTED_VERSION = 3


class Proof(Stored):
    """`bytes(proof)` is what the program writes. Making one from bytes verifies nothing but their format."""

    _kind = "proof"

    def _read(self, view: CData) -> None:
        field, is_committed = field_numbered(view.field), view.version >= COMMITTED_VERSION
        self._sums = field.array_from_c(view.sums, view.sum_count)
        self._key_digest = bytes(view.statement_digest) if is_committed else None
        self._commitment = bytes(view.binding) if is_committed else None
        self._heights = tuple(view.heights[index] for index in range(view.table_count))
        self._publics = field.array_from_c(view.publics, view.public_count)
        self._opening_bytes: int = view.opening_bytes

    @property
    def sums(self) -> tuple[Value, ...]:
        """The value of each sum, table after table."""
        return self._sums

    @property
    def key_digest(self) -> bytes | None:
        """The digest of the key that it is for; None unless it is committed."""
        return self._key_digest

    @property
    def commitment(self) -> bytes | None:
        """To the witness columns, and zero without any; None unless it is committed."""
        return self._commitment

    @property
    def heights(self) -> tuple[int, ...]:
        """Those of the tables; empty unless it is committed."""
        return self._heights

    @property
    def publics(self) -> tuple[Value, ...]:
        """Their values, in the order of their sorted names; empty unless it is committed."""
        return self._publics

    @property
    def opening_bytes(self) -> int:
        """How many of its bytes open the commitments."""
        return self._opening_bytes
