"""Lookups on the GPU against the CPU."""

from pathlib import Path
from random import Random

import pytest

from buses import machine, random_buses, range_check
from reference.field import FIELDS, Field
from samples import BABYBEAR, KOALABEAR, both_orders, every_field, statement
from support import CUDA, STATEMENT, Json, diagnosis, gpu_proof, prove, run
from systems import spoil

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]


def rich_system(rng: Random, field: Field, order: str, rows: int) -> Json:
    document = random_buses(rng, field, order, [(257, 5), (1024, 1), (33, 9), (1, 1), (2, 3), (3, 2), (5, 0)])
    tall = machine(field, order, rows)
    document["tables"] += tall["tables"]
    document["publics"] |= tall["publics"]
    return document


@every_field
@both_orders
def test_same_bytes_as_the_cpu(rng: Random, field: Field, order: str) -> None:
    expected = prove(rich_system(rng, field, order, 2**18 if order == "low" else 2**17 + 77))
    assert gpu_proof() == expected


def test_compiled_code(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("CUBESUM_CACHE_DIR", str(tmp_path / "cache"))
    expected = prove(machine(KOALABEAR, "low", 2**14 + 5))
    assert run("compile", STATEMENT, *CUDA).status == 0
    assert gpu_proof() == expected


@pytest.mark.parametrize(("field", "order", "ranks"), [("goldilocks", "low", 2), ("koalabear", "high", 3)])
def test_ranks_that_share_the_gpu(rng: Random, field: str, order: str, ranks: int) -> None:
    expected = prove(rich_system(rng, FIELDS[field], order, 20011))
    assert gpu_proof(ranks) == expected


@pytest.mark.parametrize(
    ("field", "bits"), [("koalabear", 16), ("koalabear", 20), ("babybear", 16), ("goldilocks", 20)]
)
def test_same_witness_as_the_cpu(field: str, bits: int) -> None:
    expected = prove(statement(FIELDS[field], *range_check([2, 0, 2, 1], [1, 1, 2]), lookup_pow_bits=bits))
    assert gpu_proof() == expected


@pytest.mark.parametrize(("order", "wrong_rows", "ranks"), [("low", 1, None), ("high", 5000, 2)])
def test_same_diagnosis_as_the_cpu(order: str, wrong_rows: int, ranks: int | None) -> None:
    document = machine(BABYBEAR, order, 20011)
    spoil("sorted.npy", BABYBEAR, *((20010 - row, 1) for row in range(wrong_rows)))
    on_the_cpu = diagnosis(document)
    assert on_the_cpu.startswith('bus "memory" is not balanced')
    result = run("prove", STATEMENT, "-o", "gpu.proof", *CUDA, ranks=ranks)
    result.expect_failure(1, on_the_cpu)
    assert not Path("gpu.proof").exists()


def test_bench_logup() -> None:
    report = run("bench", "logup", "--vars", 22, *CUDA, "--json").json()
    assert report["checked"] is True
    assert report["workspace_bytes"] <= 1.5 * report["input_bytes"]
