"""The proof file."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .field import FIELDS, Field, Value

MAGIC = b"CUBESUM\0"
HEADER = struct.Struct("<8sIII32s32s")
SECTION = struct.Struct("<IQQ")
MAX_SKIP = 6


class Rejected(Exception):
    """The proof is malformed or false."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


@dataclass
class Skip:
    """The sumcheck that has a skip."""

    variables: int
    message: list[Value]  # the quotient in version 1, and the polynomial in version 2
    round_width: int
    rounds: list[list[Value]]
    evaluations: list[Value]


Section = tuple[int, int, int, Sequence[Value]]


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
    skip: Skip | None = None
    version: int = 1

    def encode(self) -> bytes:
        data = HEADER.pack(MAGIC, self.version, self.field.number, self.high, self.digest, self.binding)
        sections: list[Section] = [(1, len(self.sums), 1, self.sums), *round_sections(2, self)]
        if self.witness is not None:
            sections += [(4, 1, 1, [self.witness]), (5, len(self.gkr), 1, self.gkr)]
        if skip := self.skip:
            sections += [(6, 1, 1, [self.field(skip.variables)]), (7, len(skip.message), 1, skip.message)]
            sections += round_sections(8, skip)
        for tag, rows, width, values in sections:
            data += SECTION.pack(tag, rows, width) + self.field.encode(w for v in values for w in v.words)
        return data


def round_sections(tag: int, part: Proof | Skip) -> list[Section]:
    coefficients = [c for polynomial in part.rounds for c in polynomial]
    return [
        (tag, len(part.rounds), part.round_width, coefficients),
        (tag + 1, len(part.evaluations), 1, part.evaluations),
    ]


def read_section(field: Field, data: bytes, expected_tag: int) -> tuple[int, list[Value], bytes]:
    """The section's width, its values, and the bytes after it."""
    require(len(data) >= SECTION.size, "cut short")
    tag, rows, width = SECTION.unpack_from(data)
    require(tag == expected_tag and (width > 0 if tag in (2, 8) else width == 1), "a malformed section")
    end = SECTION.size + rows * width * field.degree * field.word_bytes
    require(len(data) >= end, "cut short")
    words = field.decode(data[SECTION.size : end])
    require(all(word < field.p for word in words), "a word of p or more")
    values = [field(*words[at : at + field.degree]) for at in range(0, len(words), field.degree)]
    return width, values, data[end:]


def read_rounds(field: Field, data: bytes, tag: int) -> tuple[int, list[list[Value]], list[Value], bytes]:
    """Their width, the rounds, the evaluations, and the bytes after those."""
    width, coefficients, data = read_section(field, data, tag)
    _, evaluations, data = read_section(field, data, tag + 1)
    return (
        width,
        [coefficients[at : at + width] for at in range(0, len(coefficients), width)],
        evaluations,
        data,
    )


def read_skip(field: Field, data: bytes) -> tuple[Skip, bytes]:
    _, variables, data = read_section(field, data, 6)
    require(variables in [[field(k)] for k in range(1, MAX_SKIP + 1)], "a malformed section")
    _, message, data = read_section(field, data, 7)
    width, rounds, evaluations, data = read_rounds(field, data, 8)
    return Skip(variables[0].words[0], message, width, rounds, evaluations), data


def decode(data: bytes) -> Proof:
    require(len(data) >= HEADER.size, "cut short")
    magic, version, number, order, digest, binding = HEADER.unpack_from(data)
    fields = {field.number: field for field in FIELDS.values()}
    require(magic == MAGIC and version in (1, 2) and number in fields and order < 2, "a malformed header")
    field = fields[number]
    _, sums, data = read_section(field, data[HEADER.size :], 1)
    width, rounds, evaluations, data = read_rounds(field, data, 2)
    proof = Proof(field, bool(order), digest, binding, sums, width, rounds, evaluations, version=version)
    if data[:1] == b"\4":
        _, witnesses, data = read_section(field, data, 4)
        require(len(witnesses) == 1, "a malformed section")
        proof.witness = witnesses[0]
        _, proof.gkr, data = read_section(field, data, 5)
    if data or version == 2:
        proof.skip, data = read_skip(field, data)
    require(not data, "bytes after the end")
    return proof
