"""The key file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from .binding import OPERATOR_TAGS
from .expression import NEXT, SELECTORS, Node
from .field import FIELDS, Field, Value
from .hashes import DIGEST_BYTES, HASHES
from .proof import MAX_SKIP
from .statement import Lookup

MAGIC = b"CUBEKEY\0"
MAX_ROWS = 2**40
INTEGER, COLUMN, PUBLIC, NEXT_ROW, SELECTOR = 1, 2, 3, 10, 11
Item = TypeVar("Item")


class BadKey(Exception):
    """The key is malformed."""


def column_name(j: int) -> str:
    """A key's columns have no names. This is no identifier, so no public has it."""
    return f"#{j}"


class Sum(NamedTuple):
    of: Node
    eq: list[Value] | None
    equals: Value | None


class Kind(NamedTuple):
    ext: bool
    witness: bool


@dataclass
class KeyTable:
    """Its expressions have no lets."""

    name: str
    repeat: bool
    least: int
    greatest: int
    columns: list[Kind]
    sums: list[Sum]
    constraints: list[Node]
    lookups: list[Lookup]


@dataclass
class Key:
    field: Field
    high: bool
    hash: str
    slabs: int
    pow_bits: int
    skip: int | None
    publics: list[str]
    buses: list[str]
    tables: list[KeyTable]
    fixed_root: bytes
    totals: list[int]  # two for each summed count without free_count

    def encode(self) -> bytes:
        skip = 0 if self.skip is None else 1 + self.skip
        head = numbers(1, self.field.number, self.high, list(HASHES).index(self.hash), self.slabs)
        names = listed(map(text, self.publics)) + listed(map(text, self.buses))
        tables = listed(map(self.encode_table, self.tables))
        return (
            MAGIC
            + head
            + numbers(self.pow_bits, skip)
            + names
            + tables
            + self.fixed_root
            + numbers(*self.totals)
        )

    def encode_table(self, table: KeyTable) -> bytes:
        places: dict[bytes, int] = {}

        def place(node: Node) -> bytes:
            if node.kind == "integer":
                encoded = numbers(INTEGER, node.number)
            elif node.name in self.publics:
                encoded = numbers(PUBLIC, self.publics.index(node.name))
            elif node.name in SELECTORS:
                encoded = numbers(SELECTOR, SELECTORS.index(node.name))
            elif node.name:
                encoded = numbers(
                    NEXT_ROW if node.name.endswith(NEXT) else COLUMN, int(node.name.strip("#'"))
                )
            else:
                encoded = numbers(OPERATOR_TAGS[node.kind]) + b"".join(map(place, node.operands))
                encoded += numbers(node.number) if node.kind == "^" else b""
            return numbers(places.setdefault(encoded, len(places)))

        def optional(values: Sequence[Value] | None) -> bytes:
            return numbers(0) if values is None else numbers(1, *(w for value in values for w in value.words))

        def lookup_bytes(lookup: Lookup) -> bytes:
            bound = [] if lookup.max_count is None else [lookup.max_count]
            nodes = listed(map(place, lookup.values)) + place(lookup.count)
            return (
                numbers(self.buses.index(lookup.bus))
                + nodes
                + numbers(len(bound) + 2 * lookup.free_count, *bound)
            )

        claims = listed(
            place(of) + optional(eq) + optional(None if equals is None else [equals])
            for of, eq, equals in table.sums
        )
        claims += listed(map(place, table.constraints)) + listed(map(lookup_bytes, table.lookups))
        head = text(table.name) + numbers(table.repeat, table.least, table.greatest)
        return (
            head
            + listed(numbers(ext + 2 * witness) for ext, witness in table.columns)
            + listed(places)
            + claims
        )


def numbers(*items: int) -> bytes:
    data = []
    for item in items:
        while item >= 128:
            data.append(item % 128 + 128)
            item //= 128
        data.append(item)
    return bytes(data)


def text(s: str) -> bytes:
    return numbers(len(s.encode())) + s.encode()


def listed(items: Iterable[bytes]) -> bytes:
    encoded = list(items)
    return numbers(len(encoded)) + b"".join(encoded)


def expect(condition: bool, reason: str) -> None:
    if not condition:
        raise BadKey(reason)


class KeyReader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        expect(self.at <= len(self.data), "cut short")
        return self.data[self.at - size : self.at]

    def number(self, allowed: Sequence[int] = range(2**64)) -> int:
        digits = self.take(1)
        while digits[-1] >= 128:
            digits += self.take(1)
        number = sum(digit % 128 << 7 * i for i, digit in enumerate(digits))
        expect(numbers(number) == digits, "a number is not in its shortest form")
        expect(number in allowed, "a number is out of range")
        return number

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.number(range(len(items)))]

    def flag(self) -> bool:
        return self.choice([False, True])

    def text(self) -> str:
        return self.take(self.number()).decode()

    def items(self, read: Callable[[], Item]) -> list[Item]:
        return [read() for _ in range(self.number())]

    def value(self, field: Field) -> Value:
        return field(*(self.number(range(field.p)) for _ in range(field.degree)))

    def node(self, key: Key, columns: int, earlier: Sequence[Node]) -> Node:
        operators = {tag: kind for kind, tag in OPERATOR_TAGS.items()}
        tag = self.number([INTEGER, COLUMN, PUBLIC, NEXT_ROW, SELECTOR, *operators])
        if tag == INTEGER:
            return Node("integer", number=self.number(range(key.field.p)))
        if tag in (COLUMN, NEXT_ROW):
            return Node("name", name=column_name(self.number(range(columns))) + NEXT * (tag == NEXT_ROW))
        if tag in (PUBLIC, SELECTOR):
            return Node("name", name=self.choice(key.publics if tag == PUBLIC else SELECTORS))
        kind = operators[tag]
        operands = tuple(self.choice(earlier) for _ in range(1 if kind in ("negate", "^") else 2))
        return Node(kind, operands, self.number() if kind == "^" else 0)

    def table(self, key: Key) -> KeyTable:
        name, repeat, least = self.text(), self.flag(), self.number(range(1, MAX_ROWS + 1))
        greatest = self.number(range(least, MAX_ROWS + 1))
        columns = self.items(lambda: self.choice([Kind(bool(k & 1), bool(k & 2)) for k in range(4)]))
        expect(least == greatest or all(kind.witness for kind in columns), "a fixed column has no one height")
        nodes: list[Node] = []
        self.items(lambda: nodes.append(self.node(key, len(columns), nodes)))

        def read_sum() -> Sum:
            of, variables = self.choice(nodes), (greatest - 1).bit_length()
            eq = [self.value(key.field) for _ in range(variables)] if self.flag() else None
            expect(eq is None or (least - 1).bit_length() == variables, "an eq point has no one length")
            return Sum(of, eq, self.value(key.field) if self.flag() else None)

        def read_lookup() -> Lookup:
            bus, values, count = (
                self.choice(key.buses),
                self.items(lambda: self.choice(nodes)),
                self.choice(nodes),
            )
            flags = self.number(range(4))
            return Lookup(bus, values, count, self.number() if flags & 1 else None, bool(flags & 2))

        claims = self.items(read_sum), self.items(lambda: self.choice(nodes)), self.items(read_lookup)
        return KeyTable(name, repeat, least, greatest, columns, *claims)


def decode_key(data: bytes) -> Key:
    """The caller checks that the totals are as many as its counts need."""
    reader = KeyReader(data)
    expect(reader.take(len(MAGIC)) == MAGIC and reader.number() == 1, "a malformed header")
    fields = {field.number: field for field in FIELDS.values()}
    field, high, hash_name = fields[reader.number(list(fields))], reader.flag(), reader.choice(list(HASHES))
    slabs, pow_bits = reader.number([1 << k for k in range(9)]), reader.number(range(31))
    skip = reader.choice([None, *range(MAX_SKIP + 1)])
    publics, buses = reader.items(reader.text), reader.items(reader.text)
    expect(publics == sorted(set(publics)), "the publics are not sorted")
    key = Key(field, high, hash_name, slabs, pow_bits, skip, publics, buses, [], b"", [])
    key.tables = reader.items(lambda: reader.table(key))
    named = dict.fromkeys(lookup.bus for table in key.tables for lookup in table.lookups)
    expect(buses == list(named), "the buses are not in order")
    key.fixed_root = reader.take(DIGEST_BYTES)
    while reader.at < len(data):
        key.totals.append(reader.number())
    return key
