"""Counts that the prover chooses are held to their bounds."""

import pytest

from keyed import KEY, keygen, try_keygen, witness
from samples import KOALABEAR, statement, table
from support import PROOF, Json, diagnosis, prove, run, try_prove, write


def weighted(counts: list[int], count: str = "c", **bound: object) -> Json:
    """Each row's count is cancelled by a free one."""
    lookups = [
        {"bus": "b", "values": [], "count": count, **bound},
        {"bus": "b", "values": [], "count": f"0 - ({count})", "free_count": True},
    ]
    data = witness({"values": [[each] for each in counts], "columns": ["c"]})
    return statement(KOALABEAR, table("t", data, lookups=lookups), lookup_pow_bits=0)


def expect_proof(document: Json) -> None:
    keygen(document)
    prove(document, "--key", KEY)
    assert run("verify", "--key", KEY, PROOF).status == 0


def test_a_count_needs_a_bound_or_free_count() -> None:
    for result in (try_keygen(weighted([1])), try_prove()):
        result.expect_failure(2, '"t"', "lookup 0", "max_count", "free_count")
    expect_proof(weighted([5, -5, KOALABEAR.p // 2], free_count=True))


@pytest.mark.parametrize("count", ["c", "-c"])
@pytest.mark.parametrize("most", [0, 1, 3, 4, 5, 255, 256, 1000003])
def test_a_count_stays_within_its_bound(count: str, most: int) -> None:
    counts = [0, most, most // 2, (most + 1) // 2]
    expect_proof(weighted(counts, count, max_count=most))
    for outside in (most + 1, -1):
        message = diagnosis(weighted([*counts, outside], count, max_count=most))
        assert [word for word in ('"t"', "row 4", "lookup 0", "max_count") if word not in message] == []


def test_the_bounds_of_a_bus_are_taken_at_the_proofs_height() -> None:
    most = KOALABEAR.p // 4
    expect_proof(weighted([most] * 4, max_count=most))
    write(weighted([0] * 5, max_count=most))
    try_prove("--key", KEY).expect_failure(2, 'bus "b"')
