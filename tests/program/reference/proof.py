"""The proof file."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .field import FIELDS, Field, Value

MAGIC = b"CUBESUM\0"
HEADER = struct.Struct("<8sIII32s32s")
SECTION = struct.Struct("<IQQ")
MAX_SKIP = 6
COMMITTED = 3  # the version of such a proof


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


Section = tuple[int, int, int, bytes]  # tag, rows, width and content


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
    publics: Sequence[Value] = ()  # only a committed proof has these three
    heights: Sequence[int] = ()
    openings: bytes = b""

    @property
    def skip_variables(self) -> int:
        return self.skip.variables if self.skip else 0

    def sections(self) -> list[Section]:
        sections = [value_section(1, self.sums), *round_sections(2, self)]
        if self.witness is not None:
            sections += [value_section(4, [self.witness]), value_section(5, self.gkr)]
        if skip := self.skip:
            sections += [value_section(6, [self.field(skip.variables)]), value_section(7, skip.message)]
            sections += round_sections(8, skip)
        if self.version == COMMITTED:
            heights = struct.pack(f"<{len(self.heights)}Q", *self.heights)
            sections += [value_section(10, self.publics), (11, len(self.heights), 8, heights)]
            sections.append((12, len(self.openings), 1, self.openings))
        return sections

    def encode(self, sections: Sequence[Section] = ()) -> bytes:
        """With these sections, if there are any, in place of its own."""
        header = HEADER.pack(MAGIC, self.version, self.field.number, self.high, self.digest, self.binding)
        return header + b"".join(SECTION.pack(*each[:3]) + each[3] for each in sections or self.sections())


def encode_values(values: Sequence[Value]) -> bytes:
    return b"".join(value.field.encode(value.words) for value in values)


def decode_words(field: Field, data: bytes) -> list[int]:
    words = field.decode(data)
    require(all(word < field.p for word in words), "a word of p or more")
    return words


def decode_values(field: Field, data: bytes) -> list[Value]:
    words = decode_words(field, data)
    return [field(*words[at : at + field.degree]) for at in range(0, len(words), field.degree)]


def value_section(tag: int, values: Sequence[Value], width: int = 1) -> Section:
    return tag, len(values) // width, width, encode_values(values)


def round_sections(tag: int, part: Proof | Skip) -> list[Section]:
    coefficients = [c for polynomial in part.rounds for c in polynomial]
    return [value_section(tag, coefficients, part.round_width), value_section(tag + 1, part.evaluations)]


def read_content(data: bytes, expected_tag: int, unit_bytes: int = 1) -> tuple[int, bytes, bytes]:
    """The section's width, its content, and the bytes after it."""
    require(len(data) >= SECTION.size, "cut short")
    tag, rows, width = SECTION.unpack_from(data)
    is_right_width = width > 0 if tag in (2, 8) else width == (8 if tag == 11 else 1)
    require(tag == expected_tag and is_right_width, "a malformed section")
    end = SECTION.size + rows * width * unit_bytes
    require(len(data) >= end, "cut short")
    return width, data[SECTION.size : end], data[end:]


def read_section(field: Field, data: bytes, tag: int) -> tuple[int, list[Value], bytes]:
    width, content, data = read_content(data, tag, field.degree * field.word_bytes)
    return width, decode_values(field, content), data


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
    require(
        magic == MAGIC and version in (1, 2, COMMITTED) and number in fields and order < 2,
        "a malformed header",
    )
    field = fields[number]
    _, sums, data = read_section(field, data[HEADER.size :], 1)
    width, rounds, evaluations, data = read_rounds(field, data, 2)
    proof = Proof(field, bool(order), digest, binding, sums, width, rounds, evaluations, version=version)
    if data[:1] == b"\4":
        _, witnesses, data = read_section(field, data, 4)
        require(len(witnesses) == 1, "a malformed section")
        proof.witness = witnesses[0]
        _, proof.gkr, data = read_section(field, data, 5)
    if data[:1] == b"\6" or version == 2:
        proof.skip, data = read_skip(field, data)
    if version == COMMITTED:
        _, proof.publics, data = read_section(field, data, 10)
        _, heights, data = read_content(data, 11)
        proof.heights = struct.unpack(f"<{len(heights) // 8}Q", heights)
        _, proof.openings, data = read_content(data, 12)
    require(not data, "bytes after the end")
    return proof
