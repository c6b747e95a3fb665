"""The proof file."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .field import FIELDS, Field, Value

MAGIC = b"CUBESUM\0"
HEADER = struct.Struct("<8sIII32s32s")
SECTION = struct.Struct("<IQQ")


class Rejected(Exception):
    """The proof is malformed or false."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


@dataclass
class Proof:
    field: Field
    high: bool
    digest: bytes
    binding: bytes
    sums: list[Value]
    round_width: int  # a proof of no rounds has one too
    rounds: list[list[Value]]
    evaluations: list[Value]
    witness: Value | None = None  # only a proof of lookups has these two
    gkr: Sequence[Value] = ()

    def encode(self) -> bytes:
        data = HEADER.pack(MAGIC, 1, self.field.number, self.high, self.digest, self.binding)
        sections: list[tuple[int, int, int, Sequence[Value]]] = [
            (1, len(self.sums), 1, self.sums),
            (2, len(self.rounds), self.round_width, [c for polynomial in self.rounds for c in polynomial]),
            (3, len(self.evaluations), 1, self.evaluations),
        ]
        if self.witness is not None:
            sections += [(4, 1, 1, [self.witness]), (5, len(self.gkr), 1, self.gkr)]
        for tag, rows, width, values in sections:
            data += SECTION.pack(tag, rows, width) + self.field.encode(w for v in values for w in v.words)
        return data


def read_section(field: Field, data: bytes, expected_tag: int) -> tuple[int, list[Value], bytes]:
    """The section's width, its values, and the bytes after it."""
    require(len(data) >= SECTION.size, "cut short")
    tag, rows, width = SECTION.unpack_from(data)
    require(tag == expected_tag and (width > 0 if tag == 2 else width == 1), "a malformed section")
    end = SECTION.size + rows * width * field.degree * field.word_bytes
    require(len(data) >= end, "cut short")
    words = field.decode(data[SECTION.size : end])
    require(all(word < field.p for word in words), "a word of p or more")
    values = [field(*words[at : at + field.degree]) for at in range(0, len(words), field.degree)]
    return width, values, data[end:]


def decode(data: bytes) -> Proof:
    require(len(data) >= HEADER.size, "cut short")
    magic, version, number, order, digest, binding = HEADER.unpack_from(data)
    fields = {field.number: field for field in FIELDS.values()}
    require(magic == MAGIC and version == 1 and number in fields and order < 2, "a malformed header")
    field = fields[number]
    _, sums, data = read_section(field, data[HEADER.size :], 1)
    width, coefficients, data = read_section(field, data, 2)
    _, evaluations, data = read_section(field, data, 3)
    rounds = [coefficients[at : at + width] for at in range(0, len(coefficients), width)]
    proof = Proof(field, bool(order), digest, binding, sums, width, rounds, evaluations)
    if data:
        _, witnesses, data = read_section(field, data, 4)
        require(len(witnesses) == 1, "a malformed section")
        proof.witness = witnesses[0]
        _, proof.gkr, data = read_section(field, data, 5)
    require(not data, "bytes after the end")
    return proof
