"""Columns that the prover counts, against the Python reference."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from buses import inline, lookup
from circuits import counted_tables, counts, listing, periodic
from key_agreement import agree_with_key, assert_stopped, prover_of, under_the_key_of
from keyed import keygen, witness
from reference.field import Field
from reference.statement import build
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, statement, table
from support import Json, diagnosis, prove, verify


def with_tables(*tables: Json, **keys: object) -> Json:
    return statement(KOALABEAR, *tables, lookup_pow_bits=0, **keys)


def digits(*values: int, **keys: object) -> Json:
    data = witness({"values": [[each] for each in values], "columns": ["d"]})
    return table("digits", data, lookups=[lookup("range", "d", **keys)])


def agreed_counts(document: Json) -> list[list[int]]:
    """The cells of each counted column, which are in the proof of the program too."""
    agree_with_key(document)
    columns = [column for entry in build(document, Path()).tables for column in entry.columns]
    return [[cell.words[0] for cell in column.cells] for column in columns if column.counted]


@pytest.mark.parametrize(
    ("field", "order", "keys"),
    [(BABYBEAR, "low", {"skip": 1}), (KOALABEAR, "high", {}), (GOLDILOCKS, "high", {"hash": "poseidon2"})],
)
def test_tuples_and_counts_of_every_kind(field: Field, order: str, keys: Json) -> None:
    agree_with_key(statement(field, *counted_tables(field, 5, 3), order=order, lookup_pow_bits=0, **keys))


def test_thousands_of_tuples() -> None:
    """Only the program proves it. Its sums show where the uses went."""
    document = statement(BABYBEAR, *counted_tables(BABYBEAR, 2500, 700), lookup_pow_bits=0)
    expected = [
        sum((row[0] for row in claim.program.rows()), BABYBEAR(0)) for claim in build(document, Path()).sums
    ]
    report = verify(document, prove(document), "--json").json()
    assert [each["sum"] for each in report["sums"]] == [total.json() for total in expected]


def test_the_first_listing_gets_all_uses() -> None:
    """By table, then row, then lookup."""
    lookups = [lookup("range", "v", count="-m"), lookup("range", "w", count="-n")]
    first = inline("first", lookups, v=[4, 1, 1, 3], w=[3, 1, 4, 3])
    first["data"].append(counts("m", "n"))
    document = with_tables(first, digits(1, 3, 3, 4, 4, 4, 2, 2), listing("range", 5))
    assert agreed_counts(document) == [[3, 1, 0, 0], [2, 0, 0, 0], [0, 0, 2, 0, 0]]


def test_counts_are_added_modulo_p() -> None:
    """Also those of the listing's own table. A tuple whose counts cancel need not be listed."""
    half = KOALABEAR.p // 2
    weighted = [lookup("range", "d", count="w", free_count=True)]
    user = inline("user", weighted, d=[0, 0, 0, 1, 9, 9], w=[half, half, 8, -3, 6, -6])
    allowed = listing("range", 3)
    allowed["lookups"].append(lookup("range", "2", count="row_index", free_count=True))
    assert agreed_counts(with_tables(user, allowed)) == [[7, KOALABEAR.p - 3, 3]]


def test_tuples_differ_by_bus_and_length_but_not_by_type() -> None:
    user = inline(
        "user", [lookup("b", "d"), lookup("b", "d", "0", count="2"), lookup("c", "d", count="4")], d=[1]
    )
    user["data"][0]["type"] = "ext"
    tuples = [("b", "row_index"), ("b", "row_index", "0"), ("c", "row_index")]
    lookups = [lookup(*each, count=f"-n[{i}]") for i, each in enumerate(tuples)]
    document = with_tables(user, table("allowed", counts("n[3]", rows=2), lookups=lookups))
    assert agreed_counts(document) == [[0, 1], [0, 2], [0, 4]]


def test_other_claims_read_the_counts() -> None:
    """No digit is used twice, and another bus has those that are used. A periodic column lists them."""
    lookups = [lookup("range", "p", count="-uses"), lookup("used", "p", count="uses", max_count=1)]
    data = [counts("uses"), periodic([[2], [3], [5], [7]], "p")]
    keys = {"min_rows": 3, "max_rows": 3, "zero": ["uses * (uses - 1)"], "lookups": lookups}
    used = inline("used", [lookup("used", "v", count="-1")], v=[2, 5])
    assert agreed_counts(with_tables(digits(5, 2), table("primes", data, "uses' * p", **keys), used)) == [
        [1, 0, 1]
    ]


@pytest.mark.parametrize("most", [3, 5])  # 5 takes bits
def test_a_max_count(most: int) -> None:
    def document(uses: int) -> Json:
        return with_tables(digits(0, *[1] * uses), listing("range", 2, max_count=most))

    assert agreed_counts(document(most)) == [[1, most]]
    message = diagnosis(document(most + 1))
    assert [word for word in ('"allowed"', "row 1", "max_count") if word not in message] == []
    prover = prover_of(document(most + 1))
    assert_stopped(prover.key, prover.prove(), "round 0 does not add up")


def written_listing(uses: Sequence[int]) -> Json:
    data = witness({"values": [[each] for each in uses], "columns": ["uses"]})
    return listing("range", 3, free_count=True) | {"data": [data], "min_rows": 3, "max_rows": 3}


def test_it_is_a_witness_like_any_other() -> None:
    counted, written = (
        with_tables(digits(2, 0, 2), each) for each in (listing("range", 3), written_listing([1, 0, 2]))
    )
    assert keygen(counted) == keygen(written)
    assert prove(counted) == prove(written)


def test_tuple_that_is_not_listed() -> None:
    document = with_tables(digits(2, 3, 0), listing("range", 3))
    assert '(3) is not listed in table "allowed"; table "digits", row 1, lookup 0' in diagnosis(document)
    prover = prover_of(document)
    assert_stopped(prover.key, prover.prove(), "the roots do not add up to 0")


@pytest.mark.parametrize(
    ("header", "check"),
    [({}, "a height is out of bounds"), ({"heights": [1, 10]}, "round 0 does not add up")],
)
def test_longer_range_table_than_the_key_fixes(header: Json, check: str) -> None:
    true, longer = (with_tables(digits(12), listing("range", rows)) for rows in (10, 13))
    assert_stopped(*under_the_key_of(true, longer, **header), check)
