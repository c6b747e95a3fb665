"""Constraints, next-row columns and selectors: the program against the Python prover and verifier."""

import json
from pathlib import Path
from random import Random

import pytest

from agreement import agree, agree_on_rounds
from reference.field import FIELDS, Field
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import (
    BABYBEAR,
    GOLDILOCKS,
    KOALABEAR,
    both_orders,
    every_field,
    generated,
    statement,
    table,
    value,
)
from support import CPU, PROOF, ROOT, Json, prove, run, try_prove, verify, write
from systems import counter, fibonacci, random_system


@every_field
@both_orders
def test_ragged_random_systems(rng: Random, field: Field, order: str) -> None:
    heights = rng.sample([1, 2, 3, 4, 7, 13], 6)
    agree(random_system(rng, field, order, heights, [1, 2, 3, rng.randint(4, 6)], sums=2))


@every_field
@both_orders
@pytest.mark.parametrize("rows", [1, 2, 3, 11])
def test_one_random_table(rng: Random, field: Field, order: str, rows: int) -> None:
    proof = agree(random_system(rng, field, order, [rows], [7, 0, 2, 5]))
    assert (proof.sums, proof.round_width) == ([], 9)


@pytest.mark.parametrize(
    ("field", "order", "rows"),
    [("koalabear", "low", 257), ("babybear", "high", 300), ("goldilocks", "high", 449)],
)
def test_tall_random_tables(rng: Random, field: str, order: str, rows: int) -> None:
    # A proof that verifies has the true rounds, so the slow Python prover would add nothing.
    document = random_system(rng, FIELDS[field], order, [rows, 1025, 64, 512], [1, 2, 3, 3, 4, 7], sums=2)
    proof = prove(document)
    assert len(reference_verify(build(document, Path()), proof).sums) == 8
    assert verify(document, proof).status == 0


@both_orders
def test_same_bytes_above_256_rows(rng: Random, order: str) -> None:
    agree(random_system(rng, GOLDILOCKS, order, [259, 5], [2, 3], sums=1))


@both_orders
def test_selectors_at_every_height_to_34(order: str) -> None:
    tables = [counter(GOLDILOCKS, f"t{rows}", rows) for rows in range(1, 35)]
    for entry in tables:
        entry["sums"] = [{"of": "is_first + 100 * is_last * i + 10000 * is_transition"}]
    document = statement(GOLDILOCKS, *tables, order=order)
    proof = reference_verify(build(document, Path()), prove(document))
    assert proof.sums == [GOLDILOCKS(1 + 10100 * last) for last in range(34)]


@both_orders
@pytest.mark.parametrize(("rule", "totals"), [("wrap", (10, 31)), ("repeat", (13, 46))])
def test_next_rules(order: str, rule: str, totals: tuple[int, int]) -> None:
    data = {"values": [[2], [3], [5]], "columns": ["a"]}
    proof = agree(statement(KOALABEAR, table("t", data, "a'", "a * a'", next=rule), order=order))
    assert proof.sums == [KOALABEAR(total) for total in totals]


@pytest.mark.parametrize(
    ("constraints", "degree", "next_rows"),
    [
        (["0"], 2, 0),
        (["k - 7", "k^0 - 1"], 2, 0),
        (["a - a", "0 * a^5"], 6, 0),
        (["a' * 0"], 2, 1),
        (["a'^0 - 1"], 2, 1),
        (["c[1]' - c[1]'", "a' - a'"], 2, 2),
        (["step - step"], 2, 1),
        (["is_last + is_transition - 1"], 2, 0),
        (["is_first * is_last"], 3, 0),
        (["one - 1", "one' - 1", "one^32 - 1"], 33, 1),
        ([" c [ 0 ] ' * 0"], 2, 1),
    ],
)
def test_taken_as_written(constraints: list[str], degree: int, next_rows: int) -> None:
    data = [generated(3, "a", "c[2]"), {"values": [[1]] * 3, "columns": ["one"]}]
    lets = {"step": "inner - a", "inner": "a'", "unused": "c[0]' * c[1]'"}
    proof = agree(statement(BABYBEAR, table("t", data, zero=constraints, let=lets), publics={"k": 7}))
    assert (proof.round_width, len(proof.evaluations)) == (degree + 1, 4 + next_rows)


@both_orders
def test_tables_with_only_sums_or_only_constraints(order: str) -> None:
    tables = (
        counter(KOALABEAR, "u", 3),
        table("tall", generated(20, "a"), "a * a'"),
        counter(KOALABEAR, "v", 6),
    )
    assert len(agree(statement(KOALABEAR, *tables, order=order)).sums) == 1


def test_empty_zero_is_the_same_as_none() -> None:
    def with_keys(*others: Json, **keys: object) -> bytes:
        return prove(statement(KOALABEAR, table("t", generated(5, "a"), "a", **keys), *others))

    assert with_keys(zero=[]) == with_keys()
    assert with_keys(counter(KOALABEAR, "u", 3), zero=[]) == with_keys(counter(KOALABEAR, "u", 3))


@every_field
@both_orders
@pytest.mark.parametrize("kind", ["random", "with zeros and ones"])
def test_rounds(rng: Random, field: Field, order: str, kind: str) -> None:
    challenges: list[object] = [value(rng, field) for _ in range(4)]
    if kind != "random":
        challenges[0], challenges[2] = 1, 0
    assert (
        len(agree_on_rounds(random_system(rng, field, order, [11, 1, 2, 3], [2], sums=3), challenges)) == 12
    )


def test_rounds_leave_out_the_constraints() -> None:
    entry = table("t", generated(3, "a", "c[3]"), "a", "u", let={"u": "c[2]'", "v": "a'"}, zero=["c[0]'"])
    for printed in agree_on_rounds(statement(KOALABEAR, entry, counter(KOALABEAR, "tall", 9)), [5, 6]):
        assert sorted(printed["finals"]) == ["a", "c[0]", "c[1]", "c[2]", "c[2]'"]


@pytest.mark.parametrize(
    ("field", "order", "rank_counts"),
    [("koalabear", "low", (2, 3, 8)), ("babybear", "high", (2, 3, 5)), ("goldilocks", "high", (4,))],
)
def test_same_bytes_at_any_rank_count(rng: Random, field: str, order: str, rank_counts: list[int]) -> None:
    heights = [2049, 257, 1024, 700, 1, 3, 256]
    document = random_system(rng, FIELDS[field], order, heights, [1, 2, 3, 5], sums=2)
    for rule in ("wrap", "repeat"):
        data = [generated(4100, "a"), generated(4100, "e", type="ext")]
        document["tables"].append(table(rule, data, "a' * e + is_last * e'", next=rule))
    alone = prove(document, "--threads", 1)
    assert prove(document, "--threads", 5) == alone
    for ranks in rank_counts:
        assert prove(document, ranks=ranks) == alone, f"{ranks} ranks"
    assert verify(document, alone, ranks=3).status == 0


def test_rounds_on_several_ranks(rng: Random) -> None:
    path = write(random_system(rng, BABYBEAR, "high", [1500, 300, 2], [2], sums=4))
    arguments = (
        "rounds",
        path,
        "--challenges",
        write([value(rng, BABYBEAR) for _ in range(11)], "r.json"),
        *CPU,
    )
    assert run(*arguments, ranks=3).json() == run(*arguments).json()


def test_commands_on_a_proof_without_sums() -> None:
    path = write(statement(KOALABEAR, fibonacci(KOALABEAR, 9), publics={"start": 1}))
    assert try_prove("--json").json()["sums"] == []
    shown = run("inspect", PROOF, "--json").json()
    assert (shown["sums"], len(shown["rounds"]), len(shown["evaluations"])) == ([], 4, 4)
    assert run("inspect", PROOF).status == 0
    assert run("rounds", path, "--challenges", write([], "r.json"), *CPU).json() == {"sums": []}
    assert run("bench", path, "--json", *CPU).json()["checked"] is True


def test_compile_on_the_cpu(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CUBESUM_CACHE_DIR", "cache")
    result = run("compile", write(statement(KOALABEAR, counter(KOALABEAR, "t", 5))), *CPU)
    assert result.status == 0, result.stderr
    assert "nothing to compile" in result.stdout + result.stderr
    assert not Path("cache").exists()


def test_example_in_the_docs() -> None:
    page = (ROOT / "docs" / "statements.md").read_text(encoding="utf-8")
    example = page.split("```json")[2].split("```")[0]
    agree(json.loads(example))
    write(json.loads(example.replace("8", "9")))
    result = try_prove()
    result.expect_failure(1)
    assert f"    {result.messages[0]}\n" in page
