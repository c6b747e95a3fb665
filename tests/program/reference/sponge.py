"""The duplex sponge behind the transcript."""

from __future__ import annotations

from collections.abc import Iterable

from .field import Field, Value
from .poseidon2 import permutation


class Sponge:
    def __init__(self, field: Field) -> None:
        self.field = field
        self.permute = permutation(field)
        self.state = [0] * self.permute.width
        self.rate = self.permute.width // 2
        self.pending: list[int] = []
        self.available = 0

    def copy(self) -> Sponge:
        other = Sponge(self.field)
        other.state, other.pending, other.available = list(self.state), list(self.pending), self.available
        return other

    def absorbed(self, words: list[int]) -> list[int]:
        """The state that a duplex permutes, if these are pending."""
        state = list(self.state)
        if count := len(words):
            state[: self.rate] = words + [0] * (self.rate - count)
            state[self.rate] += count
        return state

    def duplex(self) -> None:
        self.state = self.permute(self.absorbed(self.pending))
        self.pending = []
        self.available = self.rate

    def observe_word(self, word: int) -> None:
        self.available = 0
        self.pending.append(word)
        if len(self.pending) == self.rate:
            self.duplex()

    def sample_word(self) -> int:
        if self.available == 0:
            self.duplex()
        self.available -= 1
        return self.state[self.available]

    def observe(self, values: Iterable[Value]) -> None:
        for value in values:
            for word in value.words:
                self.observe_word(word)

    def observe_digest(self, digest: bytes) -> None:
        for at in range(0, len(digest), 2):
            self.observe_word(int.from_bytes(digest[at : at + 2], "little"))

    def sample(self) -> Value:
        return self.field(*(self.sample_word() for _ in range(self.field.degree)))
