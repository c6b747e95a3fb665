"""The key file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from .binding import (
    COLUMN,
    INTEGER,
    NEXT_PERIODIC,
    NEXT_ROW,
    NUMBERED_AS_SELECTORS,
    OPERATOR_TAGS,
    PERIODIC,
    PUBLIC,
    SELECTOR,
)
from .expression import NEXT, Node
from .field import FIELDS, Field, Value
from .hashes import DIGEST_BYTES, HASHES
from .proof import MAX_SKIP
from .statement import PUBLIC_TABLE
from .table import Lookup, variables_of

MAGIC = b"CUBEKEY\0"
MAX_ROWS, MAX_HEIGHT_BOUNDS, MAX_WEIGHTS = 2**40, 2**16, 2**20
PERIODS = [1 << k for k in range(17)]
# A key's columns have no names. These patterns give no identifier, so no public has one of their names.
INPUT_NAMES = {COLUMN: "#{}", NEXT_ROW: "#{}" + NEXT, PERIODIC: "%{}", NEXT_PERIODIC: "%{}" + NEXT}
Item = TypeVar("Item")


class BadKey(Exception):
    """The key is malformed."""


def column_name(j: int) -> str:
    return INPUT_NAMES[COLUMN].format(j)


def periodic_name(j: int) -> str:
    return INPUT_NAMES[PERIODIC].format(j)


class Sum(NamedTuple):
    of: Node
    eq: list[Value] | None
    equals: Value | None


class Kind(NamedTuple):
    ext: bool
    witness: bool


class HeightBound(NamedTuple):
    weights: list[int]  # one for each named table
    below: int


def has_free_height(columns: Sequence[Kind]) -> bool:
    return bool(columns) and all(kind.witness for kind in columns)


@dataclass
class KeyTable:
    """Its expressions have no lets."""

    name: str
    repeat: bool
    least: int
    greatest: int
    columns: list[Kind]
    periodic: list[list[int]]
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
    height_bounds: list[HeightBound]
    fixed_root: bytes
    totals: list[int]  # two for each summed count without free_count

    @property
    def named_tables(self) -> list[KeyTable]:
        """Those whose heights a proof has."""
        return [table for table in self.tables if table.name != PUBLIC_TABLE]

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
            + listed(numbers(*weights, below) for weights, below in self.height_bounds)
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
            elif node.name in NUMBERED_AS_SELECTORS:
                encoded = numbers(SELECTOR, NUMBERED_AS_SELECTORS.index(node.name))
            elif node.name:
                j = int(node.name[1:].removesuffix(NEXT))
                (tag,) = (tag for tag, pattern in INPUT_NAMES.items() if pattern.format(j) == node.name)
                encoded = numbers(tag, j)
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
            + listed(listed(map(numbers, period)) for period in table.periodic)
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

    def node(self, key: Key, columns: int, periodic: int, earlier: Sequence[Node]) -> Node:
        operators = {tag: kind for kind, tag in OPERATOR_TAGS.items()}
        tag = self.number([INTEGER, PUBLIC, SELECTOR, *INPUT_NAMES, *operators])
        if tag == INTEGER:
            return Node("integer", number=self.number(range(key.field.p)))
        if tag in INPUT_NAMES:
            j = self.number(range(columns if tag in (COLUMN, NEXT_ROW) else periodic))
            return Node("name", name=INPUT_NAMES[tag].format(j))
        if tag in (PUBLIC, SELECTOR):
            return Node("name", name=self.choice(key.publics if tag == PUBLIC else NUMBERED_AS_SELECTORS))
        kind = operators[tag]
        operands = tuple(self.choice(earlier) for _ in range(1 if kind in ("negate", "^") else 2))
        return Node(kind, operands, self.number() if kind == "^" else 0)

    def table(self, key: Key) -> KeyTable:
        name, repeat, least = self.text(), self.flag(), self.number(range(MAX_ROWS + 1))
        greatest = self.number(range(least, MAX_ROWS + 1))
        columns = self.items(lambda: self.choice([Kind(bool(k & 1), bool(k & 2)) for k in range(4)]))
        expect(least == greatest or has_free_height(columns), "a table has no one height")
        periodic = self.items(lambda: self.items(lambda: self.number(range(key.field.p))))
        expect(all(len(period) in PERIODS for period in periodic), "a period is no power of two")
        nodes: list[Node] = []
        self.items(lambda: nodes.append(self.node(key, len(columns), len(periodic), nodes)))

        def read_sum() -> Sum:
            of, variables = self.choice(nodes), variables_of(greatest)
            eq = [self.value(key.field) for _ in range(variables)] if self.flag() else None
            expect(eq is None or variables_of(least) == variables, "an eq point has no one length")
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
        return KeyTable(name, repeat, least, greatest, columns, periodic, *claims)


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
    key = Key(field, high, hash_name, slabs, pow_bits, skip, publics, buses, [], [], b"", [])
    key.tables = reader.items(lambda: reader.table(key))
    for table in key.tables:
        if table.name == PUBLIC_TABLE:
            plain = KeyTable(PUBLIC_TABLE, False, 1, 1, [], [], [], [], table.lookups)
            expect(table == plain and table is key.tables[-1], "the public lookups' table is malformed")
    named = dict.fromkeys(lookup.bus for table in key.tables for lookup in table.lookups)
    expect(buses == list(named), "the buses are not in order")
    key.height_bounds = reader.items(
        lambda: HeightBound([reader.number() for _ in key.named_tables], reader.number())
    )
    count = len(key.height_bounds)
    expect(count <= MAX_HEIGHT_BOUNDS and count * len(key.tables) <= MAX_WEIGHTS, "too many height bounds")
    key.fixed_root = reader.take(DIGEST_BYTES)
    while reader.at < len(data):
        key.totals.append(reader.number())
    return key
