"""Constraint systems with traces that satisfy them."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import numpy

from reference.expression import NEXT
from reference.field import Field
from reference.statement import build
from reference.table import Program
from samples import cells, generated, generated_cells, point, source, statement, table, value, word
from support import Json
from terms import Term, column, constant, selectors

LARGE_CONSTRAINTS = 5000


def fibonacci(field: Field, rows: int, name: str = "fib") -> Json:
    """A table with inline rows. It needs the public `start` at 1."""
    values = [[1, 1]]
    while len(values) < rows:
        values.append([values[-1][1], sum(values[-1]) % field.p])
    data = {"values": [[str(cell) for cell in row] for row in values], "columns": ["a", "b"]}
    zero = ["is_first * (a - start)", "is_transition * (b' - total)", "is_transition * (a' - b)"]
    return table(name, data, let={"total": "a + b"}, zero=zero)


class RandomTable:
    """Random inputs, and for each constraint a column that holds the value of a random expression.

    The results are in the files NAME_base.npy and NAME_ext.npy.
    """

    def __init__(self, rng: Random, field: Field, name: str, rows: int, publics: Json, ext: bool) -> None:
        self.rng, self.field, self.name, self.rows, self.ext = rng, field, name, rows, ext
        self.rule = rng.choice(["wrap", "repeat"])
        self.selectors = selectors(field, rows)
        base, wide = cells(rng, field, rows, 3), cells(rng, field, rows, 1, ext=True)
        self.data = [source(rng.choice(["npy", "column-major"]), base, "a", "c[2]", stem=f"{name}_inputs")]
        columns = [column(field, name, base[:, j]) for j, name in enumerate(["a", "c[0]", "c[1]"])]
        if ext:
            self.data.append(source("row-major", wide, "e", stem=f"{name}_e"))
            columns.append(column(field, "e", wide[:, 0]))
        self.inputs = [*columns, *columns, *(c.next_row(self.rule) for c in columns), *self.selectors]
        self.constants = [
            constant(field, key, list(map(int, words if isinstance(words, list) else [words])), rows)
            for key, words in publics.items()
            if ext or not isinstance(words, list)
        ]
        self.lets: dict[str, str] = {"unused": "c[1]' * is_last"}
        self.shared: list[Term] = []
        self.results: dict[bool, list[Any]] = {False: [], True: []}

    def leaf(self, degree: int) -> Term:
        if degree == 1:
            return self.rng.choice(self.inputs)
        integer = word(self.rng, self.field)
        return self.rng.choice([*self.constants, constant(self.field, str(integer), [integer], self.rows)])

    def term(self, degree: int, sums: int = 2) -> Term:
        """An expression of exactly this degree, with sums nested at most so deep."""
        rng = self.rng
        if (lets := [term for term in self.shared if term.degree == degree]) and rng.random() < 0.3:
            return rng.choice(lets)
        form = rng.choice(["plain", "plain", "power", *["sum", "sum", "negate", "let"] * (sums > 0)])
        if form == "sum":
            a, b = rng.sample([self.term(degree, sums - 1), self.term(rng.randint(0, degree), sums - 1)], 2)
            return a + b if rng.random() < 0.5 else a - b
        if form == "negate":
            return -self.term(degree, sums - 1)
        if form == "let":
            term = self.term(degree, sums - 1)
            self.shared.append(term.named(f"u{len(self.shared)}"))
            self.lets[self.shared[-1].text] = term.text
            return self.shared[-1]
        if form == "power" and degree != 1:
            exponent = rng.choice([e for e in range(1, 8) if degree % e == 0]) if degree else 0
            return self.term(degree // exponent if degree else 1, max(sums - 1, 0)) ** exponent
        if degree < 2:
            return self.leaf(degree) * self.leaf(0) if rng.random() < 0.2 else self.leaf(degree)
        left = rng.randint(1, degree - 1)
        return self.term(left, sums) * self.term(degree - left, sums)

    def constraint(self, degree: int) -> str:
        gate = self.rng.choice([None, None, None, *self.selectors]) if degree > 1 else None
        term = self.term(degree - (gate is not None))
        results = self.results[term.ext]
        name, words = f"{'s' if term.ext else 'r'}[{len(results)}]", term.words
        if gate is None:
            results.append(words)
            return f"{term.text} - {name}"
        # The result is wrong wherever the selector is 0.
        words = (words + 1 - gate.words[:, :1]) % self.field.p
        is_shifted = gate.text == "is_transition" and self.rng.random() < 0.5
        results.append(numpy.roll(words, int(is_shifted), axis=0))
        return f"{gate.text} * ({name}{NEXT * is_shifted} - {term.text})"

    def entry(self, degrees: Sequence[int], sum_count: int) -> Json:
        zero = [self.constraint(degree) for degree in degrees]
        sums: list[Json] = [{"of": self.term(self.rng.randint(1, 3)).text} for _ in range(sum_count)]
        for claim in sums[1::2]:
            claim["eq"] = point(self.rng, self.field, self.rows)
        for ext, letter, kind in ((False, "r", "base"), (True, "s", "ext")):
            if results := self.results[ext]:
                array = numpy.stack(results, axis=1).astype(f"<u{self.field.word_bytes}")
                columns, stem = f"{letter}[{len(results)}]", f"{self.name}_{kind}"
                self.data.append(source("npy", array if ext else array[:, :, 0], columns, stem=stem))
        return table(self.name, self.data, *sums, let=self.lets, zero=zero, next=self.rule)


def random_system(
    rng: Random, field: Field, order: str, heights: Sequence[int], degrees: Sequence[int], sums: int = 0
) -> Json:
    """A table of each height, with a constraint of each degree. Every second one is all in the base field."""
    publics = {"k": str(word(rng, field)), "x": value(rng, field)}
    tables = [
        RandomTable(rng, field, f"t{i}", rows, publics, ext=i % 2 == 0).entry(degrees, sums)
        for i, rows in enumerate(heights)
    ]
    tables.insert(1, {"name": "idle", "data": [generated(1, "u")]})
    return statement(field, *tables, order=order, publics=publics)


def repeating_system(field: Field, rows: int, order: str) -> Json:
    """Its constraints repeat a few shapes with other columns and literals, and fill several modules of
    machine code. Constraint i defines column i of y.npy."""
    width, shapes, copies, p = 40, 8, 3, field.p
    period = generated_cells(field, 64, width).astype(object)
    following, zero, results = numpy.roll(period, -1, axis=0), [], []
    for shape, copy in product(range(shapes), range(copies)):
        picks = [
            ((i + copy) % width, (i + copy + 13) % width, 3 + i + 100 * len(zero)) for i in range(16 + shape)
        ]
        zero.append(
            " + ".join(f"x[{a}]' * ({k} - x[{b}]) * x[{a}]" for a, b, k in picks) + f" - y[{len(zero)}]"
        )
        results.append(sum(following[:, a] * (k - period[:, b]) * period[:, a] for a, b, k in picks) % p)
    data = [
        source(
            "npy", numpy.tile(array.astype("<u8"), (rows // 64, 1)), f"{name}[{array.shape[1]}]", stem=name
        )
        for name, array in (("x", period), ("y", numpy.stack(results, axis=1)))
    ]
    return statement(field, table("repeating", data, zero=zero), order=order)


def large_system(rng: Random, field: Field, rows: int) -> Json:
    """10,000 columns and 120,000 operations. Constraint i defines column i of y.npy."""
    half, p, word_type = LARGE_CONSTRAINTS, field.p, "<u8" if field.word_bytes == 4 else object
    inputs = generated_cells(field, rows, half).astype(word_type)
    following, results = numpy.roll(inputs, -1, axis=0), numpy.zeros_like(inputs)
    lets, zero, previous = {"u0": "1"}, [], numpy.ones(rows, dtype=word_type)
    for i in range(half):
        # 24 operations, and degree 7. Each let needs the one before it.
        picks = [[rng.randrange(half) for _ in range(3)] for _ in range(7)]
        text, values = [], []
        for a, b, c in picks:
            text.append(f"(x[{a}] + x[{b}]' - x[{c}])")
            values.append((inputs[:, a] + following[:, b] + p - inputs[:, c]) % p)
        lets[f"u{i + 1}"] = f"u{i} + x[{i}] * {i + 2}"
        previous = (previous + inputs[:, i] * (i + 2)) % p
        zero.append(f"{' * '.join(text)} + u{i + 1} - y[{i}]")
        results[:, i] = (reduce(lambda a, b: a * b % p, values) + previous) % p
    data = [
        source("npy", array.astype("<u8"), f"{name}[{half}]", stem=name)
        for name, array in (("x", inputs), ("y", results))
    ]
    return statement(field, table("large", data, let=lets, zero=zero))


def shown(words: Sequence[int]) -> str:
    """A value as a diagnosis prints it."""
    return str(list(words) if any(words[1:]) else words[0])


def first_failure(document: Json) -> str | None:
    """How the diagnosis of a false statement must begin."""
    parsed = build(document, Path())
    for entry in parsed.tables:
        for row, outputs in enumerate(Program(entry, parsed.constraints[entry.name]).rows()):
            for i, output in enumerate(outputs):
                if output != parsed.field(0):
                    return (
                        f'table "{entry.name}", row {row}: constraint {i} is {shown(output.words)}, not 0: '
                    )
    return None


def spoil(path: str, field: Field, *places: tuple[int, int]) -> None:
    """Adds 1 to these cells of a NumPy file."""
    array = numpy.load(path)
    for place in places:
        array[place] = (int(array[place]) + 1) % field.p
    numpy.save(path, array)


def counter(field: Field, name: str, rows: int) -> Json:
    """A table in NAME.npy that counts rows in `i`, and has their cubes in `cube`."""
    array = numpy.array([[i, i**3 % field.p] for i in range(rows)], dtype=f"<u{field.word_bytes}")
    zero = ["cube - i^3", "is_transition * (i' - i - 1)", "is_last * i'"]
    return table(name, source("npy", array, "i", "cube", stem=name), zero=zero)
