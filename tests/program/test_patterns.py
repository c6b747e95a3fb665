"""The row index and periodic columns, against the Python reference."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest

from agreement import agree, agree_on_rounds, assert_rejected, assert_told_apart
from buses import lookup
from circuits import patterned, periodic
from key_agreement import (
    agree_with_key,
    assert_accepted,
    assert_malformed,
    assert_stopped,
    prover_of,
    under_the_key_of,
    with_table,
)
from keyed import KEY, keygen, witness
from reference.expression import Node
from reference.field import Field
from reference.key import Key
from reference.prover import Prover
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, both_orders, generated, statement, table, value
from support import Json, prove, try_prove, write

RULES = ("wrap", "repeat")


def sums_of(document: Json) -> list[int]:
    return [total.words[0] for total in agree(document).sums]


def test_their_values() -> None:
    data = periodic([[1], [10], [100], [-1]], "p", rows=6)
    sums = ["row_index", "p", "p'", "is_last * p'", "p * row_index"]
    wrap, repeat = (table(rule, data, *sums, next=rule) for rule in RULES)
    assert sums_of(statement(KOALABEAR, wrap, repeat)) == [15, 121, 121, 1, 261, 15, 121, 130, 10, 261]


@pytest.mark.parametrize(
    ("field", "order", "skip", "rows", "period", "rule"),
    [
        (BABYBEAR, "low", 0, 1, 4, "wrap"),
        (KOALABEAR, "high", 0, 11, 4, "wrap"),
        (GOLDILOCKS, "low", 1, 8, 1, "repeat"),
        (BABYBEAR, "high", 2, 5, 16, "repeat"),
    ],
)
def test_claims_of_every_kind(
    rng: Random, field: Field, order: str, skip: int, rows: int, period: int, rule: str
) -> None:
    def document(**keys: object) -> Json:
        entry = patterned(rng, field, rows, period, rule, **keys)
        return statement(field, entry, order=order, skip=skip, lookup_pow_bits=0)

    agree(document())
    agree_with_key(document(witness=True))


@both_orders
@pytest.mark.parametrize("skip", range(7))
def test_every_skip(rng: Random, order: str, skip: int) -> None:
    """The sum makes a proof of version 2, and without it there is one of version 1."""
    field = (BABYBEAR, KOALABEAR, GOLDILOCKS)[skip % 3]
    data = periodic([[value(rng, field)[0]] for _ in range(8)], "p", rows=2**skip + 3)
    sums = ["p' + row_index"] * (order == ("low", "high")[skip % 2])
    entry = table("t", data, *sums, zero=["p - p + row_index * 0"], next=rng.choice(RULES))
    agree(statement(field, entry, order=order, skip=skip))


@both_orders
@pytest.mark.parametrize("skip", range(7))
def test_heights_around_the_period_and_the_skip(rng: Random, order: str, skip: int) -> None:
    """Only the program proves these."""
    field = (GOLDILOCKS, BABYBEAR, KOALABEAR)[skip % 3]
    shapes = [(1, 2), (3, 8), (32, 32), (65, 4), (rng.randrange(66, 128), 128), (rng.randrange(129, 200), 16)]
    tables = [patterned(rng, field, rows, period, rng.choice(RULES)) for rows, period in shapes]
    document = statement(field, *tables, order=order, skip=skip, lookup_pow_bits=0)
    assert reference_verify(build(document, Path()), prove(document)).skip_variables == skip


def test_the_longest_period() -> None:
    data = periodic([[row * row % 65521] for row in range(2**16)], "p", rows=2**16 + 5)
    write(statement(KOALABEAR, table("t", data, "p'")))
    (total,) = try_prove("--json").json()["sums"]
    assert int(total["sum"][0]) == sum((row % 2**16) ** 2 % 65521 for row in range(2**16 + 5)) % KOALABEAR.p


def test_rounds(rng: Random) -> None:
    entry = patterned(rng, BABYBEAR, 6, 4, "wrap")
    agree_on_rounds(statement(BABYBEAR, entry, order="high"), [value(rng, BABYBEAR) for _ in range(3)])


@pytest.mark.parametrize(
    ("keys", "publics"),
    [
        ({"data": [{"values": [[7]] * 3, "columns": ["row_index"]}]}, {}),
        ({"data": [periodic([[7]], "row_index", rows=3)]}, {}),
        ({"let": {"row_index": "7"}}, {}),
        ({}, {"row_index": 7}),
    ],
)
def test_a_declared_name_hides_the_row_index(keys: Json, publics: Json) -> None:
    document = statement(KOALABEAR, table("t", generated(3, "a"), "row_index") | keys, publics=publics)
    assert sums_of(document) == [21]
    assert keygen(document) == prover_of(document).key.encode()


def alternating(rows: int, period: tuple[int, ...] = (3, 4), **keys: object) -> Json:
    """A witness that has to equal a periodic column plus the row index."""
    cells = witness({"values": [[period[row % len(period)] + row] for row in range(rows)], "columns": ["a"]})
    data = [cells, periodic([[each] for each in period], "p", **keys)]
    return statement(KOALABEAR, table("t", data, zero=["a - p - row_index"]))


def test_they_leave_the_height_free() -> None:
    key = agree_with_key(alternating(3)).key
    for rows in (1, 1500):
        assert_accepted(key, prove(alternating(rows), "--key", KEY))


@pytest.mark.parametrize(
    "entry",
    [
        table("t", periodic([[1]], "p", rows=3), "p", max_rows=9),
        table("t", periodic([[1]], "p"), "p", min_rows=3, max_rows=3),
        table("t", [witness(generated(3, "a")), periodic([[1]], "p", rows=3)], "p * a"),
    ],
)
def test_heights_that_are_fixed(entry: Json) -> None:
    (fixed,) = agree_with_key(statement(GOLDILOCKS, entry)).key.tables
    assert (fixed.least, fixed.greatest) == (3, 3)


def test_every_kind_of_count() -> None:
    """Known, summed, constrained by a product, and constrained by bits in a table of no columns."""
    counts = [("p * is_transition + scale * p'", {}), ("k * row_index + p", {})]
    counts.append(("is_first * row_index", {"max_count": 1}))
    lookups = [lookup("b", count=count, **keys) for count, keys in counts]
    lookups += [lookup("b", count=f"0 - ({count})", free_count=True) for count, _ in counts]
    data = [periodic([[1], [-2]], "p"), {"values": [[5], [0], [-1], [2], [2]], "columns": ["k"]}]
    by_row = [lookup("c", count="row_index", max_count=4), lookup("c", count="-row_index", free_count=True)]
    tables = [
        table("t", data, lookups=lookups),
        table("bare", periodic([[0]], "p", rows=5), lookups=by_row),
        table("own", witness(generated(1, "a"))),
    ]
    prover = agree_with_key(statement(KOALABEAR, *tables, publics={"scale": 3}, lookup_pow_bits=0))
    assert (prover.key.totals, len(prover.statement.tables[1].columns)) == ([14, 3], 3)


@pytest.mark.parametrize(("count", "most_rows"), [("p", 9), ("p'", 9), ("-p * is_transition", 10)])
def test_known_counts_that_add_up_to_p(count: str, most_rows: int) -> None:
    """Every fourth row has half of p, and a free count cancels it."""

    def document(rows: int) -> Json:
        data = [witness(generated(rows, "a")), periodic([[0], [KOALABEAR.p // 2], [0], [0]], "p")]
        lookups = [lookup("b", count=count), lookup("b", count=f"0 - ({count})", free_count=True)]
        return statement(KOALABEAR, table("t", data, lookups=lookups), lookup_pow_bits=0)

    key = prover_of(document(most_rows + 1)).key
    assert_accepted(key, prove(document(most_rows)))
    assert_stopped(key, prover_of(document(most_rows + 1)).prove(), "a bus could wrap")


def test_the_digest_has_the_periodic_columns() -> None:
    def document(rows: list[list[object]], name: str = "p") -> Json:
        return statement(BABYBEAR, table("t", [generated(1, "a"), periodic(rows, name)], "a"))

    for other in (document([[1], [3]]), document([[1], [2], [1], [2]]), document([[1], [2]], "q")):
        assert_told_apart([document([[1], [2]]), other])


@pytest.mark.parametrize("skip", [0, 2])
def test_other_periodic_values_under_a_key(skip: int) -> None:
    true, other = (alternating(7, period) | {"skip": skip} for period in ((3, 4), (3, 4, 3, 5)))
    assert_stopped(*under_the_key_of(true, other), "the last check fails")


@pytest.mark.parametrize(
    ("total", "other"),
    [
        ("p", {"data": [periodic([[3], [5]], "p", rows=5)]}),
        ("p'", {"next": "repeat", "data": [periodic([[3], [4], [3], [4], [9]] + [[0]] * 3, "p", rows=5)]}),
        ("row_index", {}),
    ],
)
def test_prover_that_reads_other_values(monkeypatch: pytest.MonkeyPatch, total: str, other: Json) -> None:
    """Without other periodic values, it counts the rows from 1."""
    entry = table("t", periodic([[3], [4]], "p", rows=5), total)
    document = statement(KOALABEAR, entry)
    parsed, (forged,) = build(document, Path()), build(statement(KOALABEAR, entry | other), Path()).tables
    monkeypatch.setattr(parsed.tables[0], "cell", lambda name, row: forged.cell(name, row + (not other)))
    assert_rejected(document, Prover(parsed).prove().encode(), "the last check fails")


BAD_KEYS: dict[str, Callable[[Key], Key]] = {
    "period of 0": lambda key: with_table(key, 0, periodic=[[]]),
    "period of 3": lambda key: with_table(key, 0, periodic=[[3, 4, 3]]),
    "period of 2^17": lambda key: with_table(key, 0, periodic=[[3, 4] * 2**16]),
    "value of p": lambda key: with_table(key, 0, periodic=[[3, KOALABEAR.p]]),
    "column that is not there": lambda key: with_table(key, 0, constraints=[Node("name", name="%1'")]),
    "free height without columns": lambda key: with_table(
        key, 0, columns=[], constraints=[Node("name", name="%0")]
    ),
}


@pytest.mark.parametrize("fault", BAD_KEYS)
def test_malformed_key(fault: str) -> None:
    prover = prover_of(alternating(1))
    assert_malformed(BAD_KEYS[fault](prover.key), prover.prove())
