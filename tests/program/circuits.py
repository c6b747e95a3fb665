"""Tables with the row index, periodic columns, counted columns or no rows, fast to make at any height."""

from pathlib import Path
from random import Random

import numpy
import pytest

from buses import lookup
from keyed import witness
from reference.field import Field
from samples import KOALABEAR, cells, generated_cells, point, source, statement, table, value
from support import PROOF, STATEMENT, Json, prove, run, try_prove
from systems import spoil


def periodic(period: list[list[object]], *columns: str, **keys: object) -> Json:
    return {"periodic": period, "columns": list(columns), **keys}


def counts(*columns: str, **keys: object) -> Json:
    return {"counts": True, "columns": list(columns), **keys}


def listing(bus: str, rows: int, name: str = "allowed", **keys: object) -> Json:
    """It has the numbers below its height, and counts their uses."""
    return table(name, counts("uses", rows=rows), lookups=[lookup(bus, "row_index", count="-uses", **keys)])


def patterned(rng: Random, field: Field, rows: int, period: int, rule: str, **source_keys: object) -> Json:
    """Stored columns repeat its row index and periodic columns, and claims of every kind compare the two."""
    name, row = f"patterned{rows}", numpy.arange(rows)
    following = numpy.append(row[1:], 0 if rule == "wrap" else rows - 1)
    values = cells(rng, field, period, 2)
    numbers = numpy.stack([row, row % 2, following % 2], axis=1).astype(values.dtype)
    copies = numpy.concatenate([numbers, values[row % period], values[following % period]], axis=1)
    data = [
        periodic(values.astype(str).tolist(), "p[2]"),
        source("npy", copies, "i", "bit", "next_bit", "now[2]", "next[2]", stem=name) | source_keys,
        periodic([[0], [1]], "odd"),
    ]
    sums = ["p[0]' * i + row_index + 1", {"of": "row_index * p[1]", "eq": point(rng, field, rows)}]
    zero = ["row_index - i", "p[0] * p[1]' - now[0] * next[1]", "is_transition * (odd + odd' - 1)"]
    lookups = [
        lookup("pairs", "row_index", "p[0]'", count="odd'"),
        lookup("pairs", "i", "next[0]", count="-next_bit", max_count=1),
        lookup("weights", "odd", count="row_index * p[1]", free_count=True),
        lookup("weights", "bit", count="-i * now[1]", free_count=True),
    ]
    return table(name, data, *sums, zero=zero, lookups=lookups, next=rule)


def counted_tables(field: Field, rows: int, listed: int) -> list[Json]:
    """`user` has tuples of 0, 1 and 3 values, and one in the extension. Two tables list `range`, and overlap;
    `triples` has each of its tuples twice. The sums tell which rows got the uses."""
    picks = generated_cells(field, rows, 3)
    picks[:, :2] %= numpy.array([listed, 2], picks.dtype)
    triples = generated_cells(field, listed, 3)[numpy.arange(2 * listed) % listed]
    wide = generated_cells(field, listed, 1, ext=True)
    user_data = [
        witness(source("npy", picks, "digit", "on", "weight", stem="picks")),
        witness(source("npy", triples[picks[:, 0]], "t[3]", stem="picked_triples")),
        source("npy", wide[picks[:, 0]], "e", stem="picked_wide"),
    ]
    uses = [
        lookup("range", "digit"),
        lookup("range", "digit'", count="on", max_count=1),
        lookup("mixed", "t[0]", "t[1]", "t[2]", count="weight", free_count=True),
        lookup("mixed", count="is_transition"),
        lookup("wide", "e", "digit", count="weight * e", free_count=True),
    ]
    short = listing("range", min(listed // 2 + 1, 200), "short", max_count=2 * rows)
    return [
        short | {"sums": [{"of": "uses * row_index"}]},
        table("user", user_data, lookups=uses),
        table(
            "triples",
            [counts("n[2]"), source("npy", triples, "t[3]", stem="triples")],
            "n[0] * row_index + n[1] * t[0]",
            lookups=[lookup("mixed", "t[0]", "t[1]", "t[2]", count="-n[0]"), lookup("mixed", count="-n[1]")],
        ),
        table(
            "wide",
            [witness(source("npy", wide, "e", stem="wide")), counts("weights", type="ext"), counts("uses")],
            "uses * row_index",
            lookups=[
                lookup("wide", "e", "row_index", count="-weights"),
                lookup("range", "row_index", count="-uses"),
            ],
        ),
    ]


def empty(name: str = "unused", *sums: str | Json, **keys: object) -> Json:
    return table(name, {"values": [], "columns": ["a", "b"]}, *sums, min_rows=0, **keys)


def whole_circuit(
    rng: Random, field: Field, order: str, rows: int, is_committed: bool, **keys: object
) -> Json:
    """All of the above, with public lookups. Only a committed one has counted columns."""
    tables = [
        empty("unused", "a + 1", zero=["a - 1"], lookups=[lookup("idle", "b")]),
        patterned(rng, field, rows, 256, "wrap", witness=is_committed),
        patterned(rng, field, 1 << rows.bit_length() - 1, 8, "repeat"),
        patterned(rng, field, 70, 128, "wrap", witness=is_committed),
        table("bare", periodic([[1], [5]], "p", rows=rows + 64), "p' * row_index^2"),
    ]
    lookups = [lookup("pairs", "io[1]", "k"), lookup("pairs", "3", "k", count="-1")]
    if is_committed:
        tables += counted_tables(field, rows, listed=min(rows // 2, 3000))
        lookups.append(lookup("range", "io[0]"))
    publics = {"io[2]": [7, 3], "k": value(rng, field)}
    return statement(field, *tables, order=order, publics=publics, lookups=lookups, lookup_pow_bits=4, **keys)


def with_unlisted_tuples(order: str, rows: int) -> Json:
    """The first is in the last but one row."""
    document = statement(KOALABEAR, *counted_tables(KOALABEAR, rows, 1500), order=order)
    spoil("picked_triples.npy", KOALABEAR, (rows - 2, 1), (rows - 1, 2))
    return document


def cases(*rows: tuple[str, str, bool, Json, int | None]) -> pytest.MarkDecorator:
    """A test's arguments for whole_circuit, and its ranks."""
    return pytest.mark.parametrize(("field", "order", "is_committed", "keys", "ranks"), rows)


def expect_same_when_streamed(document: Json, backend: tuple[str, str], ranks: int | None) -> None:
    proof = prove(document)
    least = run("plan", STATEMENT, *backend, "--ranks", ranks or 1, "--json").json()["least_memory_bytes"]
    report = try_prove(*backend, "--memory-limit", least, "--json", ranks=ranks).json()
    assert report["usage"]["streamed_bytes"] > 0 and report["usage"]["memory_bytes"] <= least
    assert Path(PROOF).read_bytes() == proof


STREAMED = cases(
    ("koalabear", "low", False, {"skip": 3}, None),
    ("babybear", "high", False, {"skip": 0}, 2),
    ("koalabear", "high", True, {"skip": 3}, None),
    ("babybear", "low", True, {"skip": 0}, 2),
)
