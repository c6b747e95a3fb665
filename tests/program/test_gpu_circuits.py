"""Patterns, counted columns, public lookups and empty tables on the GPU, against the CPU."""

from pathlib import Path
from random import Random

import pytest

from circuits import (
    STREAMED,
    cases,
    counted_tables,
    expect_same_when_streamed,
    whole_circuit,
    with_unlisted_tuples,
)
from keyed import KEY, keygen, verify_by_key
from reference.field import FIELDS
from samples import KOALABEAR, statement
from support import CUDA, STATEMENT, Json, diagnosis, gpu_proof, prove, run

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]


@pytest.fixture(autouse=True)
def cold_cache(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("CUBESUM_CACHE_DIR", str(tmp_path / "cache"))


@cases(
    ("koalabear", "low", False, {}, None),
    ("babybear", "high", False, {"skip": 0}, None),
    ("goldilocks", "high", False, {"skip": 3}, 2),
    ("goldilocks", "low", True, {"skip": 0}, None),
    ("babybear", "low", True, {"skip": 6}, 3),
    ("koalabear", "high", True, {}, 2),
)
def test_interpreted_and_compiled(
    rng: Random, field: str, order: str, is_committed: bool, keys: Json, ranks: int | None
) -> None:
    expected = prove(whole_circuit(rng, FIELDS[field], order, 2**18 + 77, is_committed, **keys))
    assert gpu_proof(ranks) == expected
    assert run("compile", STATEMENT, *CUDA, ranks=ranks).status == 0
    assert gpu_proof(ranks) == expected


@pytest.mark.parametrize("skip", range(7))
def test_short_tables(rng: Random, skip: int) -> None:
    field, order = list(FIELDS.values())[skip % 3], ("low", "high")[skip % 2]
    expected = prove(whole_circuit(rng, field, order, 21, is_committed=True, skip=skip))
    assert gpu_proof() == expected


@pytest.mark.parametrize("comm", ["mpi", "nccl"])
def test_under_a_key(rng: Random, comm: str) -> None:
    document = whole_circuit(rng, KOALABEAR, "low", 20011, is_committed=True)
    key, proof = keygen(document), prove(document)
    assert keygen(document, *CUDA, "--comm", comm, ranks=2) == key
    assert prove(document, "--key", KEY, *CUDA, "--comm", comm, ranks=2) == proof
    assert verify_by_key(document["publics"]).status == 0


@pytest.mark.parametrize("listed", [1, 2**16])
def test_many_uses(listed: int) -> None:
    """With one listed row, all threads add to the same counts."""
    expected = prove(statement(KOALABEAR, *counted_tables(KOALABEAR, 2**20 + 1, listed)))
    assert gpu_proof() == expected


@STREAMED
def test_streamed(
    rng: Random, field: str, order: str, is_committed: bool, keys: Json, ranks: int | None
) -> None:
    document = whole_circuit(rng, FIELDS[field], order, 2**17 + 1, is_committed, **keys)
    expect_same_when_streamed(document, CUDA, ranks)


@pytest.mark.parametrize(("order", "ranks"), [("low", None), ("high", 2)])
def test_the_same_diagnosis(order: str, ranks: int | None) -> None:
    message = diagnosis(with_unlisted_tuples(order, 2**17 + 1))
    run("check", STATEMENT, *CUDA, ranks=ranks).expect_failure(1, message)
