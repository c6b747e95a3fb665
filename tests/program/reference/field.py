"""The three fields and their extensions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Field:
    name: str
    number: int
    p: int
    degree: int
    nonresidue: int  # x^degree
    word_bytes: int
    two_adicity: int
    two_adic_generator: int

    def __call__(self, *coefficients: int) -> Value:
        """The value with these lowest coefficients."""
        return Value(self, coefficients + (0,) * (self.degree - len(coefficients)))

    def generator(self, bits: int) -> Value:
        """Of the subgroup of size 2^bits."""
        return self(pow(self.two_adic_generator, 2 ** (self.two_adicity - bits), self.p))

    def parse(self, written: Any) -> Value:
        """A value as JSON writes it."""
        return self(*map(parse_integer, written if isinstance(written, list) else [written]))

    def encode(self, words: Iterable[int]) -> bytes:
        return b"".join(word.to_bytes(self.word_bytes, "little") for word in words)

    def decode(self, data: bytes) -> list[int]:
        size = self.word_bytes
        return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


class Value:
    """An element of the extension."""

    __slots__ = ("field", "words")

    def __init__(self, field: Field, words: Iterable[int]) -> None:
        self.field = field
        self.words = tuple([word % field.p for word in words])

    def __repr__(self) -> str:
        return f"{self.field.name}{self.words}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.words == other.words

    def __add__(self, other: Value) -> Value:
        return Value(self.field, map(int.__add__, self.words, other.words))

    def __sub__(self, other: Value) -> Value:
        return Value(self.field, map(int.__sub__, self.words, other.words))

    def __neg__(self) -> Value:
        return self.field(0) - self

    def __mul__(self, other: Value) -> Value:
        degree = self.field.degree
        wide = [0] * (2 * degree)
        for i, a in enumerate(self.words):
            if a:
                for j, b in enumerate(other.words):
                    wide[i + j] += a * b
        return Value(self.field, [wide[i] + self.field.nonresidue * wide[i + degree] for i in range(degree)])

    def __pow__(self, exponent: int) -> Value:
        result = self.field(1)
        for bit in f"{exponent:b}":
            result = result * result * self if bit == "1" else result * result
        return result

    def __truediv__(self, other: Value) -> Value:
        order: int = self.field.p**self.field.degree
        return self * other ** (order - 2)

    def json(self) -> list[str]:
        return [str(word) for word in self.words]


def parse_integer(written: int | str) -> int:
    if isinstance(written, int):
        return written
    return int(written, 16 if "0x" in written else 10)


FIELDS = {
    field.name: field
    for field in (
        Field("babybear", 1, 2**31 - 2**27 + 1, 4, 11, 4, 27, 440564289),
        Field("koalabear", 2, 2**31 - 2**24 + 1, 4, 3, 4, 24, 1791270792),
        Field("goldilocks", 3, 2**64 - 2**32 + 1, 2, 7, 8, 32, 1753635133440165772),
    )
}
