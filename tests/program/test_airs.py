"""Constraint systems of a real size: Plonky3's AIRs from CUBESUM_TEST_DATA, and a larger generated one."""

import json
import os
import shutil
from functools import reduce
from pathlib import Path
from random import Random

import numpy
import pytest

from reference.field import FIELDS
from reference.proof import decode
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import BABYBEAR, generated_cells, source, statement, table
from support import CPU, STATEMENT, Json, prove, run, try_prove, verify, write
from systems import first_failure, spoil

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
    rows, half, p = 5, 5000, BABYBEAR.p
    inputs = generated_cells(BABYBEAR, rows, half).astype("<u8")
    following, results = numpy.roll(inputs, -1, axis=0), numpy.zeros_like(inputs)
    lets, zero, previous = {"u0": "1"}, [], numpy.ones(rows, dtype="<u8")
    for i in range(half):
        # 24 operations, and degree 7. Each let needs the one before it.
        picks = [[rng.randrange(half) for _ in range(3)] for _ in range(7)]
        text, values = [], []
        for a, b, c in picks:
            text.append(f"(x[{a}] + x[{b}]' - x[{c}])")
            values.append((inputs[:, a] + following[:, b] + p - inputs[:, c]) % p)
        lets[f"u{i + 1}"] = f"u{i} + x[{i}] * {i + 2}"
        previous = (previous + inputs[:, i] * (i + 2)) % p
        zero.append(f"{' * '.join(text)} + u{i + 1} - y[{i}]")
        results[:, i] = (reduce(lambda a, b: a * b % p, values) + previous) % p
    data = [source("npy", inputs, f"x[{half}]", stem="x"), source("npy", results, f"y[{half}]", stem="y")]
    document = statement(BABYBEAR, table("large", data, let=lets, zero=zero))

    proof = prove(document)
    assert decode(proof).round_width == 9
    assert verify(document, proof).status == 0
    spoil("y.npy", BABYBEAR, (4, half - 1))
    try_prove().expect_failure(1, f'table "large", row 4: constraint {half - 1} is {p - 1}, not 0')
