"""bench --replay-ranks, against real ranks and against plan."""

from random import Random

import pytest

from keyed import ragged_statement
from samples import KOALABEAR, both_orders, generated, statement, table
from sanitizers import IS_SANITIZED
from support import CPU, CUDA, STATEMENT, Json, run, write

SMALL = ("r1cs", "--vars", 12, *CPU)


def replay(ranks: int, *arguments: object) -> Json:
    return run("bench", *arguments, "--replay-ranks", ranks, "--json").json()


@both_orders
def test_each_rank_does_what_a_real_one_does(rng: Random, order: str) -> None:
    write(ragged_statement(rng, KOALABEAR, order))
    real = run("bench", STATEMENT, *CPU, "--threads", 1, "--json", ranks=3).json()
    replayed = replay(3, STATEMENT, *CPU, "--threads", 1)
    assert [rank["usage"] for rank in replayed["by_rank"]] == [rank["usage"] for rank in real["by_rank"]]
    assert (replayed["checked"], replayed["comm"], replayed["ranks"]) == (True, "replay", 3)
    assert replayed["collectives"] == real["usage"]["collectives"]


@pytest.mark.skipif(IS_SANITIZED, reason="a thousand proofs take the sanitizers too long")
@pytest.mark.parametrize("ranks", [100, 130])
def test_more_ranks_with_a_slab_than_with_a_part_of_the_tree(ranks: int) -> None:
    write(statement(KOALABEAR, table("t", generated(2**14, "a", "b", witness=True), "a * b'"), slabs=128))
    assert replay(ranks, STATEMENT, *CPU, "--threads", 1)["checked"]


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("ranks", [2, 19])
def test_on_the_gpu(rng: Random, ranks: int) -> None:
    write(ragged_statement(rng, KOALABEAR, "low", tall=2**18 + 1))
    planned = run("plan", STATEMENT, *CUDA, "--ranks", ranks, "--json").json()["phases"]["prove"]["usage"]
    replayed = replay(ranks, STATEMENT, *CUDA)
    assert replayed["checked"] and replayed["usage"] == planned


def test_the_job_takes_as_long_as_each_rank_with_its_waiting() -> None:
    report = replay(5, *SMALL)
    assert len(report["by_rank"]) == 5
    for rank in report["by_rank"]:
        assert rank["waiting_ms"] >= 0
        assert rank["work_ms"] + rank["waiting_ms"] == pytest.approx(report["ms"])


@pytest.mark.parametrize(
    ("options", "latency_us", "bandwidth"),
    [((), 20, 100), (("--latency", 3.5, "--bandwidth", 0.25), 3.5, 0.25)],
)
def test_the_network_is_a_term_of_its_own(
    options: tuple[object, ...], latency_us: float, bandwidth: float
) -> None:
    report = replay(4, *SMALL, *options)
    expected = report["collectives"] * latency_us / 1e3 + report["collective_bytes"] / bandwidth / 1e6
    assert report["network_ms"] == pytest.approx(expected)
    planned = run("plan", *SMALL, "--ranks", 4, *options, "--json").json()["phases"]["prove"]
    assert planned["network_ms"] == pytest.approx(expected) and planned["ms"] > expected


def test_one_rank_has_no_network() -> None:
    report = replay(1, *SMALL)
    assert (report["collectives"], report["network_ms"]) == (0, 0)


def test_a_false_statement_fails_as_on_one_rank(rng: Random) -> None:
    document = ragged_statement(rng, KOALABEAR, "low")
    write({**document, "publics": document["publics"] | {"last": 5}})
    cause = run("bench", STATEMENT, *CPU).messages[0]
    run("bench", STATEMENT, *CPU, "--replay-ranks", 3).expect_failure(1, cause)


@pytest.mark.parametrize(
    ("line", "ranks", "cause"),
    [
        ("bench r1cs --vars 8 --replay-ranks 0", None, "--replay-ranks"),
        ("bench r1cs --vars 8 --replay-ranks 513", None, "512"),
        ("bench r1cs --vars 8..9 --replay-ranks 2", None, "one size"),
        ("bench r1cs --vars 8 --replay-ranks 2 --latency -1", None, "--latency"),
        ("bench r1cs --vars 8 --replay-ranks 2 --bandwidth 0", None, "--bandwidth"),
        ("bench r1cs --vars 8 --latency 5", None, "--replay-ranks"),
        ("bench ntt --vars 8 --replay-ranks 2", None, "nothing to replay"),
        ("bench r1cs --vars 8 --replay-ranks 2", 2, "one process"),
    ],
)
def test_bad_usage(line: str, ranks: int | None, cause: str) -> None:
    run(*line.split(), *CPU, ranks=ranks).expect_failure(2, cause)
