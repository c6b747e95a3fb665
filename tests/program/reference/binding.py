"""The statement digest and the data binding."""

import hashlib

from .expression import NEXT, ROW_INDEX, SELECTORS, Node
from .field import Value
from .sources import Column
from .statement import Statement
from .table import Lookup, Table

GROUP_COLUMNS = 32
RUN_ROWS = 64
INTEGER, COLUMN, PUBLIC, LET, NEXT_ROW, SELECTOR, PERIODIC, NEXT_PERIODIC = 1, 2, 3, 4, 10, 11, 12, 13
NUMBERED_AS_SELECTORS = (*SELECTORS, ROW_INDEX)
OPERATOR_TAGS = {"+": 5, "-": 6, "*": 7, "negate": 8, "^": 9}


def sha(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def number(k: int) -> bytes:
    return k.to_bytes(8, "little")


def text(s: str) -> bytes:
    return number(len(s.encode())) + s.encode()


def value(v: Value) -> bytes:
    return b"".join(map(number, v.words))


def expression_hash(table: Table, node: Node) -> bytes:
    if node.kind == "integer":
        return sha(number(INTEGER), number(node.number))
    if node.name in table.publics:
        return sha(number(PUBLIC), text(node.name))
    if node.name in table.lets:
        return sha(number(LET), text(node.name))
    if node.name in NUMBERED_AS_SELECTORS:
        return sha(number(SELECTOR), number(NUMBERED_AS_SELECTORS.index(node.name)))
    name, is_next = node.name.removesuffix(NEXT), node.name.endswith(NEXT)
    if name in table.periodic_numbers:
        return sha(number(NEXT_PERIODIC if is_next else PERIODIC), number(table.periodic_numbers[name]))
    if name in table.column_numbers:
        return sha(number(NEXT_ROW if is_next else COLUMN), number(table.column_numbers[name]))
    operands = [expression_hash(table, operand) for operand in node.operands]
    return sha(number(OPERATOR_TAGS[node.kind]), *operands, number(node.number) if node.kind == "^" else b"")


def lookup_bytes(table: Table, lookup: Lookup) -> bytes:
    hashes = b"".join(expression_hash(table, node) for node in [*lookup.values, lookup.count])
    bound = number(0) if lookup.max_count is None else number(1) + number(lookup.max_count)
    return text(lookup.bus) + number(len(lookup.values)) + hashes + bound


def periodic_bytes(column: Column) -> bytes:
    return text(column.name) + number(len(column.cells)) + b"".join(number(c.words[0]) for c in column.cells)


def statement_digest(statement: Statement) -> bytes:
    parts = [text("cubesum statement"), number(1), text(statement.field.name), number(statement.high)]
    parts.append(number(len(statement.publics)))
    parts += [text(name) + value(statement.publics[name]) for name in sorted(statement.publics)]
    parts.append(number(len(statement.tables)))
    for table in statement.tables:
        parts += [text(table.name), number(table.height), number(table.repeat), number(len(table.columns))]
        parts += [text(column.name) + number(column.ext) for column in table.columns]
        parts.append(number(len(table.lets)))
        parts += [text(name) + expression_hash(table, table.lets[name]) for name in sorted(table.lets)]
        claims = statement.sums_of(table)
        parts.append(number(len(claims)))
        for claim in claims:
            parts.append(expression_hash(table, claim.program.outputs[0]))
            parts += [number(0)] if claim.eq is None else [number(1), *map(value, claim.eq)]
            parts += [number(0)] if claim.equals is None else [number(1), value(claim.equals)]
    if any(statement.constraints.values()):
        parts.append(text("zero"))
        for table in statement.tables:
            constraints = statement.constraints[table.name]
            parts += [number(len(constraints)), *(expression_hash(table, node) for node in constraints)]
    if statement.all_lookups:
        parts += [text("lookups"), number(statement.pow_bits)]
        for table in statement.tables:
            lookups = statement.lookups[table.name]
            parts += [number(len(lookups)), *(lookup_bytes(table, lookup) for lookup in lookups)]
    if any(table.periodic for table in statement.tables):
        parts.append(text("periodic"))
        for table in statement.tables:
            parts += [number(len(table.periodic)), *map(periodic_bytes, table.periodic)]
    if statement.skip:
        parts += [text("skip"), number(statement.skip)]
    return sha(*parts)


def leaf(table: Table, group: list[Column], start: int) -> bytes:
    words: list[int] = []
    for column in group:
        run = column.cells[start : start + RUN_ROWS]
        for cell in run + [table.field(0)] * (RUN_ROWS - len(run)):
            words += cell.words if column.ext else cell.words[:1]
    return sha(table.field.encode(words))


def root(table: Table, group: list[Column], high: bool) -> bytes:
    empty = bytes(32)
    starts = range(0, 2**table.variables, RUN_ROWS)
    level = [leaf(table, group, start) if start < table.height else empty for start in starts]
    while half := len(level) // 2:
        children = (level[:half], level[half:]) if high else (level[::2], level[1::2])
        level = [empty if a == b == empty else sha(a, b) for a, b in zip(*children, strict=True)]
    return level[0]


def data_binding(statement: Statement) -> bytes:
    roots = [
        root(table, table.columns[at : at + GROUP_COLUMNS], statement.high)
        for table in statement.tables_with_rows
        for at in range(0, len(table.columns), GROUP_COLUMNS)
    ]
    return sha(text("cubesum tables"), *roots)
