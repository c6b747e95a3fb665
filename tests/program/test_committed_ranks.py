"""A key and a committed proof are the same bytes on any ranks and back end, and streamed."""

from pathlib import Path
from random import Random

import pytest

from keyed import KEY, keygen, ragged_statement, verify_by_key
from reference.field import FIELDS
from samples import KOALABEAR, both_orders
from support import CPU, CUDA, PROOF, STATEMENT, Json, prove, run, try_prove


@pytest.mark.parametrize(
    ("field", "order", "keys", "rank_counts"),
    [
        ("koalabear", "low", {}, (3, 17)),
        ("babybear", "high", {"skip": 3}, (8, 17)),
        ("goldilocks", "high", {"hash": "poseidon2", "slabs": 2}, (3,)),
    ],
)
def test_any_ranks(rng: Random, field: str, order: str, keys: Json, rank_counts: tuple[int, ...]) -> None:
    document = ragged_statement(rng, FIELDS[field], order, **keys)
    key, proof = keygen(document, ranks=2), prove(document)
    assert keygen(document) == key
    for ranks in rank_counts:
        assert prove(document, "--key", KEY, "--threads", 1, ranks=ranks) == proof
    assert verify_by_key(document["publics"]).status == 0


def test_verifying_under_a_launcher(rng: Random) -> None:
    document = ragged_statement(rng, KOALABEAR, "high")
    keygen(document)
    prove(document)
    alone = verify_by_key(document["publics"]).stdout
    assert verify_by_key(document["publics"], ranks=2).stdout == alone
    assert run("verify", STATEMENT, PROOF, *CPU, ranks=3).stdout == alone
    verify_by_key(document["publics"] | {"k": 0}, ranks=2).expect_failure(1, PROOF, "rejected")


@both_orders
@pytest.mark.parametrize(
    ("backend", "ranks"),
    [(CPU, None), (CPU, 3), *(pytest.param(CUDA, n, marks=pytest.mark.gpu) for n in (None, 2))],
)
def test_streamed(
    rng: Random, request: pytest.FixtureRequest, order: str, backend: tuple[str, str], ranks: int | None
) -> None:
    if backend == CUDA:
        request.getfixturevalue("gpu")
    proof = prove(ragged_statement(rng, KOALABEAR, order, tall=2**17 + 1))
    least = run("plan", STATEMENT, *backend, "--ranks", ranks or 1, "--json").json()["least_memory_bytes"]
    report = try_prove(*backend, "--memory-limit", least, "--json", ranks=ranks).json()
    assert report["usage"]["streamed_bytes"] > 0 and Path(PROOF).read_bytes() == proof


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("field", "order", "keys", "ranks", "comm"),
    [
        ("babybear", "low", {"hash": "poseidon2", "skip": 4}, None, "auto"),
        ("koalabear", "high", {"hash": "poseidon2"}, None, "auto"),
        ("goldilocks", "low", {"hash": "poseidon2"}, None, "auto"),
        ("goldilocks", "high", {"skip": 2}, 2, "mpi"),
        ("koalabear", "low", {}, 3, "mpi"),
        ("babybear", "high", {}, 17, "mpi"),
        ("koalabear", "low", {"skip": 5}, 2, "nccl"),
        ("goldilocks", "low", {"slabs": 2}, 3, "nccl"),
        ("babybear", "high", {}, 8, "nccl"),
    ],
)
def test_the_gpu(rng: Random, field: str, order: str, keys: Json, ranks: int | None, comm: str) -> None:
    document = ragged_statement(rng, FIELDS[field], order, tall=2**18 + 1, **keys)
    key, proof = keygen(document), prove(document)
    assert keygen(document, *CUDA, "--comm", comm, ranks=ranks) == key
    report = try_prove("--key", KEY, *CUDA, "--comm", comm, "--json", ranks=ranks).json()
    assert (report["backend"], report["comm"]) == ("cuda", comm if ranks else "none")
    assert Path(PROOF).read_bytes() == proof and verify_by_key(document["publics"]).status == 0
