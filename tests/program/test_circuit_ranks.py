"""Patterns, counted columns, public lookups and empty tables on several ranks, and streamed."""

from random import Random

from circuits import STREAMED, cases, expect_same_when_streamed, whole_circuit, with_unlisted_tuples
from reference.field import FIELDS
from support import CPU, Json, diagnosis, prove


@cases(
    ("koalabear", "low", False, {"skip": 0}, 3),
    ("babybear", "high", False, {"skip": 4}, 2),
    ("goldilocks", "high", False, {"skip": 0}, 3),
    ("goldilocks", "low", True, {"skip": 6}, 2),
    ("koalabear", "high", True, {"skip": 2}, 3),
    ("babybear", "low", True, {"slabs": 2}, 3),
)
def test_any_ranks(rng: Random, field: str, order: str, is_committed: bool, keys: Json, ranks: int) -> None:
    document = whole_circuit(rng, FIELDS[field], order, 5003, is_committed, **keys)
    assert prove(document, "--threads", 1, ranks=ranks) == prove(document)


@STREAMED
def test_streamed(
    rng: Random, field: str, order: str, is_committed: bool, keys: Json, ranks: int | None
) -> None:
    expect_same_when_streamed(
        whole_circuit(rng, FIELDS[field], order, 20011, is_committed, **keys), CPU, ranks
    )


def test_the_same_diagnosis_on_any_ranks() -> None:
    document = with_unlisted_tuples("high", 5003)
    message = diagnosis(document)
    assert 'is not listed in table "triples"; table "user", row 5001, lookup 2' in message
    assert diagnosis(document, ranks=3) == message
