"""Systems of lookups whose buses are balanced, and what to expect of those that are not."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy

from reference.field import Field, Value
from reference.statement import build
from reference.table import Program
from samples import generated, generated_cells, source, statement, table, value, word
from support import Json
from systems import RandomTable, shown
from terms import constant

BUSES = ("memory", "range", "größe 2")
Words = tuple[int, ...]


def lookup(bus: str, *values: str, **keys: object) -> Json:
    return {"bus": bus, "values": list(values), **keys}


def inline(name: str, lookups: Sequence[Json], **columns: Sequence[object]) -> Json:
    data = {"values": [list(row) for row in zip(*columns.values(), strict=True)], "columns": list(columns)}
    return table(name, data, lookups=list(lookups))


def range_check(digits: Sequence[int], uses: Sequence[int]) -> list[Json]:
    """Two tables, which balance if each v is among the digits uses[v] times."""
    return [
        inline("digits", [lookup("range", "d")], d=digits),
        inline("allowed", [lookup("range", "v", count="-uses")], v=range(len(uses)), uses=uses),
    ]


class Ledger:
    """Draws random lookups, and then makes the tables that balance them."""

    def __init__(self, rng: Random, field: Field) -> None:
        self.rng, self.field = rng, field
        # For each length and type, the uses of each tuple on each bus.
        self.uses: dict[tuple[int, bool], dict[tuple[Words, ...], dict[str, Value]]] = {}

    def draw(self, user: RandomTable) -> Json:
        rng, field = self.rng, self.field
        values = [user.term(rng.choice([0, 1, 1, 1, 2, 3]), 1) for _ in range(rng.choice([0, 1, 1, 3, 3]))]
        one, minus_two = (constant(field, str(k), [k], user.rows) for k in (1, -2))
        count = rng.choice([one, one, minus_two, rng.choice(user.selectors), user.term(1), user.term(2, 1)])
        entry = lookup(rng.choice(BUSES), *(term.text for term in values))
        if count is not one:
            entry["count"] = count.text
        if count.text.startswith("is_"):
            entry["max_count"] = 1
        elif count not in (one, minus_two):
            entry["free_count"] = True

        listing = self.uses.setdefault((len(values), any(term.ext for term in [count, *values])), {})
        for row in range(user.rows):
            uses = listing.setdefault(tuple(tuple(term.words[row]) for term in values), {})
            uses[entry["bus"]] = uses.get(entry["bus"], field(0)) + field(*count.words[row])
        return entry

    def listings(self) -> list[Json]:
        tables, zero = [], self.field(0)
        for (length, ext), listing in self.uses.items():
            name = f"{'ext' if ext else 'base'}{length}"
            buses = sorted({bus for uses in listing.values() for bus in uses})
            rows = [[*key, *(uses.get(bus, zero).words for bus in buses)] for key, uses in listing.items()]
            self.rng.shuffle(rows)
            array = numpy.array(rows, dtype=f"<u{self.field.word_bytes}")
            values, counts = [f"v{i}" for i in range(length)], [f"uses{i}" for i in range(len(buses))]
            data = source("npy", array if ext else array[:, :, 0], *values, *counts, stem=name)
            lookups = [
                lookup(bus, *values, count=f"-{c}", free_count=True)
                for bus, c in zip(buses, counts, strict=True)
            ]
            tables.append(table(name, data, lookups=lookups))
        return tables


def random_buses(
    rng: Random, field: Field, order: str, shapes: Sequence[tuple[int, int]], mixed: bool = True
) -> Json:
    """A table of each height and number of lookups. If mixed, some have sums or constraints too."""
    publics = {"k": str(word(rng, field)), "x": value(rng, field)}
    ledger, tables = Ledger(rng, field), []
    for i, (rows, lookups) in enumerate(shapes):
        user = RandomTable(rng, field, f"t{i}", rows, publics, ext=i % 2 == 0)
        drawn = [ledger.draw(user) for _ in range(lookups)]
        entry = user.entry([2, 1][: (i + 2) % 3 * mixed], sum_count=(i + 1) % 3 * mixed)
        tables.append({**entry, "lookups": drawn})
    tables += [*ledger.listings(), {"name": "idle", "data": [generated(3, "u")]}]
    rng.shuffle(tables)
    return statement(field, *tables, order=order, publics=publics, lookup_pow_bits=rng.randint(0, 4))


def machine(field: Field, order: str, rows: int) -> Json:
    """Fast enough for tall tables. `cpu` has five lookups, and `sorted` has its rows in another order."""
    word_type = f"<u{field.word_bytes}"
    cpu = generated_cells(field, rows, 4) % numpy.array([field.p, 300, 17, 2], dtype=word_type)
    wide = generated_cells(field, rows, 1, ext=True)
    a, digit, small, on = cpu.T
    uses = numpy.bincount(numpy.concatenate([digit, (small * small)[on == 1]]).astype(int), minlength=300)
    by_a = numpy.argsort(a, kind="stable")
    moved = numpy.stack([a, numpy.roll(digit, -1)], axis=1)[by_a]

    lookups = [
        lookup("range", "digit"),
        lookup("range", "small^2", count="on", max_count=1),
        lookup("memory", "a", "digit'", "e"),
        lookup("step", "a + shift", count="is_transition + is_last"),
        lookup("step", "a' + shift", count="-1"),
    ]
    cpu_data = [
        source("npy", cpu, "a", "digit", "small", "on", stem="cpu"),
        source("npy", wide, "e", stem="e"),
    ]
    sorted_data = [
        source("npy", moved, "a", "d", stem="sorted"),
        source("npy", wide[by_a], "e", stem="moved"),
    ]
    allowed = numpy.stack([numpy.arange(300), uses], axis=1)
    tables = (
        table("cpu", cpu_data, "a * e", zero=["on^2 - on"], lookups=lookups),
        table("sorted", sorted_data, lookups=[lookup("memory", "a", "d", "e", count="-1")]),
        table(
            "range",
            source("npy", allowed, "v", "n", stem="range"),
            lookups=[lookup("range", "v", count="-n")],
        ),
    )
    return statement(field, *tables, order=order, publics={"shift": [1] * field.degree}, lookup_pow_bits=8)


class Imbalance(NamedTuple):
    """A tuple that fails, in the words of a diagnosis."""

    counts: str
    first: str
    opposite: str


def imbalances(document: Json) -> list[Imbalance]:
    """In the order of their first places."""
    parsed = build(document, Path())
    zero, p = parsed.field(0), parsed.field.p
    uses: dict[tuple[str, str], list[tuple[Value, str]]] = {}
    for entry in parsed.trees:
        lookups = parsed.lookups[entry.name]
        for row, outputs in enumerate(
            zip(*(Program(entry, each.nodes).rows() for each in lookups), strict=True)
        ):
            for j, (count, *values) in enumerate(outputs):
                if count != zero:
                    key = lookups[j].bus, ", ".join(shown(v.words) for v in values)
                    uses.setdefault(key, []).append((count, f'table "{entry.name}", row {row}, lookup {j}'))

    def is_negative(count: Value) -> bool:
        return count.words[0] > p // 2

    found = []
    for (_, values), places in uses.items():
        total, (count, first) = sum((count for count, _ in places), zero), places[0]
        low, *higher = total.words
        signed = str(low - p) if is_negative(total) and not any(higher) else shown(total.words)
        others = (f"{place} " for other, place in places if is_negative(other) != is_negative(count))
        if total != zero:
            counts = f"counts of ({values}) add up to {signed}"
            found.append(Imbalance(counts, f"{first} uses it", next(others, "no row has the other sign")))
    return found
