"""Joint bounds on the tables' heights, in a statement and in its key."""

from dataclasses import replace
from pathlib import Path

import pytest

from buses import lookup
from key_agreement import agree_with_key, assert_malformed, assert_stopped, prover_of, under_the_key_of
from keyed import KEY, keygen, try_keygen, witness
from reference.key import HeightBound
from samples import KOALABEAR, generated, statement, table
from support import CPU, STATEMENT, Json, prove, run, try_prove, verify, write

BROKEN = "the heights break a joint bound"
MOST = 2**64 - 1


def bound(below: object, **weights: object) -> Json:
    return {"weights": weights, "below": below}


BOUNDS = [bound(7, right=1), bound(12, left=2, right=1)]


def sides(left: int, right: int, bounds: object = BOUNDS) -> Json:
    def side(name: str, height: int) -> Json:
        data = witness({"values": [[row] for row in range(height)], "columns": ["a"]})
        return table(name, data, "a", min_rows=0, max_rows=8)

    return statement(KOALABEAR, side("left", left), side("right", right), height_bounds=bounds)


def fixed(**keys: object) -> Json:
    return statement(KOALABEAR, table("t", generated(5, "a"), "a"), **keys)


@pytest.mark.parametrize("heights", [(5, 1), (3, 5), (0, 6)])
def test_heights_just_within_the_bounds(heights: tuple[int, int]) -> None:
    agree_with_key(sides(*heights))


@pytest.mark.parametrize(("left", "right"), [(6, 0), (3, 6), (0, 7), (8, 8)])
def test_a_prover_whose_heights_break_a_bound(left: int, right: int) -> None:
    assert_stopped(*under_the_key_of(sides(1, 1), sides(left, right, [])), BROKEN)


def test_a_verifier_with_the_statement_holds_a_proof_to_them() -> None:
    proof = under_the_key_of(sides(1, 1), sides(3, 6, []))[1]
    verify(sides(1, 1), proof.encode()).expect_failure(1, "height bound 1")


@pytest.mark.parametrize(("left", "right"), [(2, 0), (1, 1)])
def test_a_sum_does_not_wrap(left: int, right: int) -> None:
    bounds = [bound(str(MOST), left=str(2**63), right=str(2**63))]
    assert_stopped(*under_the_key_of(sides(1, 0, bounds), sides(left, right, [])), BROKEN)
    write(sides(left, right, bounds))
    try_prove().expect_failure(2, "add up to 2^64 or more", str(MOST))


def test_a_statement_whose_own_heights_break_a_bound() -> None:
    words = "height bound 1: the heights times their weights add up to 12, which is not below 12"
    write(sides(3, 6))
    try_prove().expect_failure(2, STATEMENT, words)
    run("check", STATEMENT, *CPU).expect_failure(2, STATEMENT, words)


def test_a_key_needs_only_some_heights_that_pass() -> None:
    bounds = [bound(1, left=1), bound(2, right=1)]
    assert keygen(sides(8, 8, bounds)) == prover_of(sides(0, 1, bounds)).key.encode()
    assert verify(sides(8, 8, bounds), prove(sides(0, 1, bounds), "--key", KEY)).status == 0
    required = sides(8, 8, bounds)
    required["tables"][0]["min_rows"] = 1
    try_keygen(required).expect_failure(2, "height bound 0", "add up to 1")


def test_fixed_tables_weigh_and_public_lookups_do_not() -> None:
    keys = {"lookups": [lookup("b", count="0")], "lookup_pow_bits": 0}
    agree_with_key(fixed(height_bounds=[bound(1), bound("0x10", t=3)], **keys))
    try_keygen(fixed(height_bounds=[bound(15, t=3)], **keys)).expect_failure(2, "add up to 15")


def test_a_proof_that_is_not_committed_does_not_depend_on_them() -> None:
    assert prove(fixed(height_bounds=[bound(6, t=1)])) == prove(fixed())


def test_a_benchmark_at_other_heights_drops_them() -> None:
    path = write(fixed(height_bounds=[bound(6, t=1)]))
    assert run("bench", path, "--rows", 64, *CPU).status == 0


def test_a_key_shows_them() -> None:
    keygen(sides(0, 0, [*BOUNDS, bound(str(MOST))]))
    lines = ["0: 1 * right < 7", "1: 2 * left + 1 * right < 12", f"2: 0 < {MOST}"]
    assert "".join(f"height bound {line}\n" for line in lines) in run("inspect", KEY).stdout
    assert run("inspect", KEY, "--json").json()["height_bounds"] == [
        {"weights": [0, 1], "below": 7},
        {"weights": [2, 1], "below": 12},
        {"weights": [0, 0], "below": str(MOST)},
    ]


@pytest.mark.parametrize(
    ("bounds", "words"),
    [
        (bound(1), "height_bounds: must be an array"),
        ([1], "height_bounds[0]: must be an object"),
        ([{"weights": {}}], "below: is missing"),
        ([{"below": 1}], "weights: is missing"),
        ([{"weights": [1, 2], "below": 1}], "weights: must be an object"),
        ([{"weight": {}, "below": 1}], 'did you mean "weights"?'),
        ([bound(1), bound(9, rihgt=1)], 'no table "rihgt"; did you mean "right"?'),
        ([bound(9, left=-1)], "weights.left: must not be negative"),
        ([bound(9, left=0.5)], "weights.left: must be an integer"),
        ([bound(str(2**64))], "height_bounds[0].below"),
        ([bound(0)], "add up to 0, which is not below 0"),
        ([bound(1)] * (2**16 + 1), "at most 65536 height bounds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_statements(bounds: object, words: str) -> None:
    try_keygen(sides(1, 1, bounds)).expect_failure(2, STATEMENT, words)
    assert not Path(KEY).exists()


def test_the_most_weights() -> None:
    tables = [table(f"t{i}", witness(generated(1, "a")), "a") for i in range(1024)]
    keygen(statement(KOALABEAR, *tables, height_bounds=[bound(1)] * 1024))
    too_many = statement(KOALABEAR, *tables, height_bounds=[bound(1)] * 1025)
    try_keygen(too_many).expect_failure(2, "height_bounds[1024]", "tables times its height bounds")


@pytest.mark.parametrize(
    "bounds",
    [
        [HeightBound([1], 9)],
        [HeightBound([1, 1, 1], 9)],
        [HeightBound([2**64, 1], 9)],
        [HeightBound([1, 1], 2**64)],
        [HeightBound([0, 0], 1)] * (2**16 + 1),
    ],
    ids=["a weight fewer", "a weight more", "weight of 2^64", "limit of 2^64", "too many"],
)
def test_malformed_key(bounds: list[HeightBound]) -> None:
    prover = prover_of(sides(1, 1))
    assert_malformed(replace(prover.key, height_bounds=bounds), prover.prove())
