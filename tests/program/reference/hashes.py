"""The commitment's two hashes. Each call works on many inputs, as NumPy is slow on one."""

from collections.abc import Sequence

import numpy

from .binding import sha
from .field import Field
from .poseidon2 import permutation
from .proof import decode_words
from .sponge import Sponge
from .vectors import Array, array, to_bytes

DIGEST_BYTES = 32
NO_ROOT = bytes(DIGEST_BYTES)


class Sha256:
    def __init__(self, field: Field) -> None:
        self.field = field

    def hash(self, rows: Array) -> list[bytes]:
        return [sha(to_bytes(self.field, row)) for row in rows]

    def join(self, *sides: Sequence[bytes]) -> list[bytes]:
        """Result i joins digest i of each side."""
        return list(map(sha, *sides))

    def observe(self, sponge: Sponge, digest: bytes) -> None:
        sponge.observe_digest(digest)


class Poseidon2:
    def __init__(self, field: Field) -> None:
        self.field, self.permutation = field, permutation(field)
        self.half = self.permutation.width // 2

    def digests(self, states: Array) -> list[bytes]:
        return [to_bytes(self.field, words) for words in states[: self.half].T]

    def hash(self, rows: Array) -> list[bytes]:
        states = numpy.zeros((self.permutation.width, len(rows)), rows.dtype)
        for at in range(0, rows.shape[1], self.half):
            words = rows[:, at : at + self.half].T
            states[: self.half] = 0
            states[: len(words)] = words
            states = self.permutation.of_many(states)
        return self.digests(states)

    def join(self, *sides: Sequence[bytes]) -> list[bytes]:
        joined = list(sides[0])
        for side in sides[1:]:
            pairs = [decode_words(self.field, a + b) for a, b in zip(joined, side, strict=True)]
            joined = self.digests(self.permutation.of_many(array(self.field, pairs).T))
        return joined

    def observe(self, sponge: Sponge, digest: bytes) -> None:
        for word in decode_words(self.field, digest):
            sponge.observe_word(word)


Hash = Sha256 | Poseidon2
HASHES: dict[str, type[Hash]] = {"sha256": Sha256, "poseidon2": Poseidon2}
