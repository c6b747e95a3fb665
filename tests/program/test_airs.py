"""Constraint systems of a real size: Plonky3's AIRs from CUBESUM_TEST_DATA, and a larger generated one."""

import json
import os
import shutil
from pathlib import Path
from random import Random

import numpy
import pytest

from reference.field import FIELDS
from reference.proof import decode
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import BABYBEAR
from support import CPU, STATEMENT, Json, prove, run, try_prove, verify, write
from systems import LARGE_CONSTRAINTS, first_failure, large_system, spoil

TRACE = "trace.npy"
KECCAK_PERIOD = 120  # five permutations of 24 rounds


def air(name: str) -> Json:
    """Copies its trace into the test's folder."""
    folder = os.environ.get("CUBESUM_TEST_DATA")
    if not folder or not Path(folder, "airs").is_dir():
        pytest.skip("CUBESUM_TEST_DATA names no folder with airs")
    shutil.copyfile(Path(folder, "airs", name, TRACE), TRACE)
    return json.loads(Path(folder, "airs", name, STATEMENT).read_text())


@pytest.mark.parametrize(("name", "order"), [("poseidon2", "high"), ("keccak", "low")])
def test_proof_verifies(name: str, order: str) -> None:
    document = {**air(name), "order": order}
    proof = prove(document)
    assert verify(document, proof).status == 0
    assert verify({**document, "skip": 4}, prove({**document, "skip": 4})).status == 0
    # The Python verifier is slow on many cells.
    numpy.save(TRACE, numpy.load(TRACE)[:5])
    assert len(reference_verify(build(document, Path()), prove(document)).rounds) == 3


def test_keccak_repeats_on_several_ranks() -> None:
    document = {**air("keccak"), "order": "high"}
    numpy.save(TRACE, numpy.tile(numpy.load(TRACE)[:KECCAK_PERIOD], (3, 1)))
    assert prove(document, ranks=3) == prove(document)


def test_bench_repeats_keccak() -> None:
    arguments = ("bench", write(air("keccak")), "--rows", 130, *CPU)
    assert run(*arguments, "--period", KECCAK_PERIOD, "--json").json()["checked"] is True
    run(*arguments).expect_failure(1, 'table "keccak", row 127')


@pytest.mark.parametrize(("name", "column"), [("poseidon2", 100), ("keccak", 161)])
def test_wrong_cell(name: str, column: int) -> None:
    document = air(name)
    numpy.save(TRACE, numpy.load(TRACE)[:6])
    spoil(TRACE, FIELDS[document["field"]], (3, column))
    expected = first_failure(document)
    assert expected is not None
    write(document)
    try_prove().expect_failure(1, expected)


def test_10000_columns_and_120000_operations(rng: Random) -> None:
    document, half, p = large_system(rng, BABYBEAR, rows=5), LARGE_CONSTRAINTS, BABYBEAR.p
    proof = prove(document)
    assert decode(proof).round_width == 9
    assert verify(document, proof).status == 0
    spoil("y.npy", BABYBEAR, (4, half - 1))
    try_prove().expect_failure(1, f'table "large", row 4: constraint {half - 1} is {p - 1}, not 0')
