"""Tables of no rows, against the Python reference."""

from dataclasses import replace
from pathlib import Path

import numpy
import pytest

from agreement import agree, assert_rejected, assert_told_apart
from buses import inline, lookup
from circuits import counts, empty, listing, periodic
from key_agreement import agree_with_key, assert_accepted, assert_stopped, prover_of, under_the_key_of
from keyed import KEY, witness
from opening_cheats import relabelled
from reference.field import Field
from reference.soundness import soundness_bits
from reference.statement import build
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, generated, source, statement, table
from support import Json, diagnosis, prove, try_prove, verify, write

# None of these would hold on a row.
CLAIMS = {
    "sums": {"sums": [{"of": "a^5 + 1", "equals": 0}, {"of": "b'", "eq": []}]},
    "zero": {"zero": ["1", "is_first * (a^7 - 1)", "2"]},
    "lookups": {"lookups": [lookup("idle", "a"), lookup("b", "b", count="a", max_count=5)]},
}
TRUE_CLAIMS = {
    "sums": {"sums": [{"of": "a"}]},
    "zero": {"zero": ["a - row_index"]},
    "lookups": {"lookups": [lookup("b", "a"), lookup("b", "a'", count="-1")]},
}


def as_witness(entry: Json) -> Json:
    return entry | {"data": [witness(each) for each in entry["data"]]}


@pytest.mark.parametrize(
    ("field", "order", "skip", "kinds"),
    [
        (BABYBEAR, "low", 2, "sums zero lookups"),
        (KOALABEAR, "high", 0, "zero lookups"),
        (GOLDILOCKS, "high", 1, "zero"),
        (BABYBEAR, "high", 3, "sums"),
        (KOALABEAR, "low", 2, "lookups"),
        (GOLDILOCKS, "low", 2, ""),
    ],
)
def test_only_the_others_have_claims(field: Field, order: str, skip: int, kinds: str) -> None:
    """The empty tables have claims of all kinds, and the table with rows has these."""
    full, unused = inline("full", [], a=[0, 1, 2]), empty()
    for kind, claims in CLAIMS.items():
        unused |= claims
        full |= TRUE_CLAIMS[kind] if kind in kinds else {}

    def document(*tables: Json) -> Json:
        return statement(field, *tables, order=order, skip=skip, lookup_pow_bits=1)

    plain = document(unused, full, unused | {"name": "last"})
    report = verify(plain, agree(plain).encode(), "--json").json()
    assert report["soundness_bits"] == soundness_bits(build(plain, Path()))
    agree_with_key(document(as_witness(unused), as_witness(full), unused | {"name": "last"}))


@pytest.mark.parametrize("kind", CLAIMS)
def test_all_tables_are_empty(kind: str) -> None:
    entry = empty() | CLAIMS[kind]
    proof = agree(statement(KOALABEAR, entry, skip=3))
    assert (proof.rounds, proof.evaluations, proof.skip, proof.witness) == ([], [], None, None)
    committed = agree_with_key(statement(KOALABEAR, as_witness(entry))).prove()
    assert (committed.binding, committed.openings) == (bytes(32), b"")


def test_only_an_empty_table_has_a_witness() -> None:
    prover = agree_with_key(
        statement(BABYBEAR, as_witness(empty("t", "a")), table("fixed", generated(2, "a"), "a"))
    )
    assert_stopped(prover.key, relabelled(prover, binding=bytes(31) + b"\1"), "a root without columns")


def test_every_kind_of_source() -> None:
    nothing = numpy.zeros((0, 2), "<u4")
    Path("header.csv").write_text("\ufeffa,b\r\n")
    sources = [source(kind, nothing, "a", "b", stem=kind) for kind in ("npy", "row-major", "column-major")]
    expected = agree(statement(KOALABEAR, empty("t", "a"))).encode()
    for data in [*sources, {"file": "header.csv"}]:
        assert prove(statement(KOALABEAR, empty("t", "a") | {"data": [data]})) == expected


def optional(cells: list[int], **keys: object) -> Json:
    """Digits that begin with 1, if there are any."""
    data = [witness({"values": [[each] for each in cells], "columns": ["d"]}), periodic([[1], [2]], "p")]
    claims = {"zero": ["is_first * (d - p)"], "lookups": [lookup("range", "d")], "min_rows": 0}
    return statement(
        KOALABEAR, table("digits", data, "d", **claims | keys), listing("range", 3), lookup_pow_bits=0
    )


def test_one_key_serves_with_and_without_rows() -> None:
    key = agree_with_key(optional([])).key
    assert_accepted(key, prove(optional([1, 0, 2]), "--key", KEY))


@pytest.mark.parametrize(("cells", "eq", "bounds"), [([], [], (0, 1)), ([1, 2], [5], (2, 2))])
def test_an_eq_point_narrows_the_heights(cells: list[int], eq: list[int], bounds: tuple[int, int]) -> None:
    document = optional(cells)
    document["tables"][0]["sums"][0]["eq"] = eq
    narrowed = agree_with_key(document).key.tables[0]
    assert (narrowed.least, narrowed.greatest) == bounds


def test_empty_listing() -> None:
    listed = as_witness(empty("listed", lookups=[lookup("range", "a", count="-uses")]))
    listed["data"].append(counts("uses"))
    user = inline("user", [lookup("range", "d")], d=[1])
    agree_with_key(statement(KOALABEAR, listed, user, listing("range", 2), lookup_pow_bits=0))
    assert "(1) is not listed" in diagnosis(statement(KOALABEAR, listed, user))


def test_a_table_has_to_ask_for_it() -> None:
    write(optional([], min_rows=1))
    try_prove().expect_failure(2, "tables[0]", "min_rows")
    assert_stopped(*under_the_key_of(optional([1], min_rows=1), optional([])), "a height is out of bounds")


def test_the_digest_has_the_claims_of_an_empty_table() -> None:
    for claims in (CLAIMS["zero"], CLAIMS["lookups"]):
        assert_told_apart([statement(BABYBEAR, empty("t", "a") | each) for each in ({}, claims)])


def test_sum_that_is_not_zero() -> None:
    """The transcript does not observe it, so the rest of the proof stays true."""
    for others in ([], [table("full", generated(2, "a"), "a")]):
        document = statement(KOALABEAR, empty("t", "a"), *others)
        proof = agree(document)
        proof.sums[0] = KOALABEAR(0, 0, 0, 1)
        assert_rejected(document, proof.encode(), "an empty table has a sum")
    prover = prover_of(optional([]))
    assert_stopped(prover.key, replace(prover.prove(), sums=[KOALABEAR(1)]), "an empty table has a sum")


def test_equals_that_is_not_zero() -> None:
    document = statement(KOALABEAR, empty("t", {"of": "a", "equals": 1}))
    assert '"t"' in diagnosis(document)
    prover = prover_of(document)
    assert_stopped(prover.key, replace(prover.prove(), sums=[KOALABEAR(1)]), "an empty table has a sum")


def test_rows_that_the_proof_calls_none() -> None:
    """Its false row would then go unchecked."""
    prover = prover_of(optional([2]))
    assert_stopped(prover.key, relabelled(prover, heights=[0, 3]), "other sizes")
