"""What the commands say of a statement's claims, and what they refuse to vouch for."""

from pathlib import Path

import numpy
import pytest

from buses import lookup
from reference.prover import Prover
from reference.statement import build
from samples import BABYBEAR, KOALABEAR, generated, statement, table
from support import CPU, PROOF, STATEMENT, Json, prove, run, try_prove, verify, write


def weak(pow_bits: int) -> Json:
    """2^12 rows of two lookups with 2^12 outputs each are 2^25 bad challenges, of 2^123.6."""
    lookups = [lookup("b", *["x"] * 4095, count=count) for count in ("1", "-1")]
    return statement(BABYBEAR, table("t", generated(4096, "x"), lookups=lookups), lookup_pow_bits=pow_bits)


@pytest.mark.parametrize("ranks", [None, 2])
def test_low_soundness_is_refused(ranks: int | None) -> None:
    words = (STATEMENT, "98.6 bits", "floor of 100", "--min-bits", "lookup_pow_bits")
    write(weak(0))
    try_prove(ranks=ranks).expect_failure(2, *words)
    assert not Path(PROOF).exists()
    proof = prove(weak(0), "--min-bits", 98)
    verify(weak(0), proof, ranks=ranks).expect_failure(2, *words)


def test_the_floor_can_be_moved() -> None:
    proof = prove(weak(0), "--min-bits", 0)
    assert verify(weak(0), proof, "--min-bits", 98, "--json").json()["soundness_bits"] == 98.6
    verify(weak(0), proof, "--min-bits", 99).expect_failure(2, "floor of 99")
    assert "soundness: 100.6 bits" in verify(weak(2), prove(weak(2))).stdout


def test_work_is_suggested_only_where_it_helps() -> None:
    write(statement(BABYBEAR, table("t", generated(4, "x"), "x")))
    result = try_prove("--min-bits", 128)
    result.expect_failure(2, "floor of 128")
    assert "lookup_pow_bits" not in result.stderr


def claiming(equals: int) -> Json:
    data = {"values": [[1], [2]], "columns": ["x"]}
    first, second = table("s", data, "x"), table("t", data, "x", {"of": "x", "eq": [1], "equals": equals})
    return statement(KOALABEAR, first, second)


@pytest.mark.parametrize("ranks", [None, 2])
def test_rounds_refuse_a_false_sum(ranks: int | None) -> None:
    options = ("--challenges", write([5], "r.json"), *CPU)
    assert run("rounds", write(claiming(2)), *options, ranks=ranks).json()["sums"][2]["sum"][0] == "2"
    run("rounds", write(claiming(3)), *options, ranks=ranks).expect_failure(
        1, STATEMENT, 'table "t", sum 1', "the sum is [2, 0, 0, 0], not [3, 0, 0, 0]"
    )


def test_heights_and_the_modulus_are_shown() -> None:
    """Words of 64 bits pass for twice as many of 32."""
    numpy.array([KOALABEAR.p - 1, 3, 4], dtype="<i8").tofile("t.bin")
    document = statement(KOALABEAR, table("t", {"file": "t.bin", "columns": ["x"]}, "x"))
    write(document)
    report = try_prove("--json").json()
    assert (report["tables"], report["modulus"]) == ([{"name": "t", "rows": 6}], str(KOALABEAR.p))
    total = f"[6, 0, 0, 0] (mod {KOALABEAR.p})"
    for result in (try_prove(), verify(document, Prover(build(document, Path())).prove().encode())):
        assert result.stdout.splitlines()[:2] == ["t: 6 rows", f"t: sum 0 = {total}"]
    assert total in run("inspect", PROOF).stdout


def test_many_sums_with_a_public_each() -> None:
    count = 20000
    entry = table("t", {"values": [[1], [2]], "columns": ["x"]}, *(f"x * k{i}" for i in range(count)))
    write(statement(KOALABEAR, entry, publics={f"k{i}": i for i in range(count)}))
    assert [int(each["sum"][0]) for each in try_prove("--json").json()["sums"]] == list(
        range(0, 3 * count, 3)
    )
