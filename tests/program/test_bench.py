"""The bench command checks its answers and reports what it measured."""

from random import Random

import pytest

from buses import lookup, range_check
from reference.field import Field
from samples import KOALABEAR, both_orders, every_field, generated, mixed_statement, statement, table
from support import CPU, Json, run, write

# The base and ext columns of each.
WORKLOADS = {
    "product-ext": (0, 2),
    "product-mixed": (1, 1),
    "product-base": (2, 0),
    "r1cs": (3, 0),
    "logup": (0, 2),
    "ntt": (1, 0),
    "reduce": (0, 1),
}


def bench(*arguments: object, ranks: int | None = None) -> Json:
    report: Json = run("bench", *arguments, "--json", *CPU, ranks=ranks).json()
    assert report["checked"] is True
    assert report["backend"] == "cpu"
    assert isinstance(report["device"], str) and report["device"]
    assert all(isinstance(report[key], int | float) for key in ("ms", "read_ms"))
    return report


@every_field
@both_orders
@pytest.mark.parametrize("workload", WORKLOADS)
def test_workloads(field: Field, order: str, workload: str) -> None:
    base, ext = WORKLOADS[workload]
    report = bench(workload, "--vars", 9, "--field", field.name, "--order", order)
    assert report["input_bytes"] == 2**9 * (base + ext * field.degree) * field.word_bytes


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("variables", [0, 1])
def test_smallest_workloads(workload: str, variables: int) -> None:
    assert bench(workload, "--vars", variables)["ranks"] == 1


@pytest.mark.parametrize(("workload", "share"), [("product-ext", 0.8), ("logup", 1.5)])
def test_workspace_against_the_input(workload: str, share: float) -> None:
    report = bench(workload, "--vars", 16)
    assert 0 < report["workspace_bytes"] <= share * report["input_bytes"]


@pytest.mark.parametrize("workload", ["logup", "ntt", "reduce"])
def test_on_two_ranks(workload: str) -> None:
    assert bench(workload, "--vars", 11, "--order", "high", ranks=2)["ranks"] == 2


def test_text() -> None:
    result = run("bench", "r1cs", "--vars", 4, *CPU)
    assert (result.status, result.stderr) == (0, "")
    assert all(word in result.stdout for word in ("r1cs", " ms", "checked"))


@both_orders
def test_statement(rng: Random, order: str) -> None:
    assert bench(write(mixed_statement(rng, KOALABEAR, "low", [300, 3])), "--order", order)["ranks"] == 1


@pytest.mark.parametrize(("rows", "period"), [(1000, []), (1000, ["--period", 3]), (2, [])])
def test_statement_with_repeated_rows(rows: int, period: list[object]) -> None:
    path = write(statement(KOALABEAR, table("t", generated(5, "a", "b"), "a * b + 1")))
    assert bench(path, "--rows", rows, *period)["input_bytes"] == rows * 2 * KOALABEAR.word_bytes


@both_orders
def test_statement_with_lookups(order: str) -> None:
    lookups = [lookup("step", "a"), lookup("step", "a'", count="-1")]
    path = write(statement(KOALABEAR, table("t", generated(5, "a"), lookups=lookups), lookup_pow_bits=4))
    assert bench(path, "--order", order)["input_bytes"] == 5 * KOALABEAR.word_bytes
    assert bench(path, "--order", order, "--rows", 300)["input_bytes"] == 300 * KOALABEAR.word_bytes


def test_repeated_rows_that_do_not_balance() -> None:
    path = write(statement(KOALABEAR, *range_check([2, 0, 2, 1], [1, 1, 2]), lookup_pow_bits=4))
    bench(path)
    run("bench", path, "--rows", 12, *CPU).expect_failure(1, 'bus "range" is not balanced')


def test_under_mpirun() -> None:
    path = write(statement(KOALABEAR, table("t", generated(5, "a", "b"), "a * b + 1")))
    assert bench(path, "--rows", 3000, "--period", 3, "--order", "high", ranks=3)["ranks"] == 3


@pytest.mark.parametrize(
    ("sizes", "expected", "ranks"),
    [("0..3", [0, 1, 2, 3], None), ("5..5", [5], None), ("7..12:2", [7, 9, 11], 2)],
)
def test_sweep(sizes: str, expected: list[int], ranks: int | None) -> None:
    report = run("bench", "r1cs", "--vars", sizes, "--threads", 2, "--json", *CPU, ranks=ranks).json()
    assert (report["checked"], report["ranks"], report["threads"]) == (True, ranks or 1, 2)
    assert [size["vars"] for size in report["sizes"]] == expected
    last, alone = report["sizes"][-1], bench("r1cs", "--vars", expected[-1], "--threads", 2, ranks=ranks)
    assert all(last[key] == alone[key] for key in ("input_bytes", "workspace_bytes"))
    assert all(size["ms"] > 0 and size["read_ms"] >= 0 for size in report["sizes"])


def test_sweep_that_outgrows_the_memory() -> None:
    arguments = ("bench", "logup", "--vars", "2..22:10", "--memory-limit", "16M", *CPU)
    result = run(*arguments)
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["logup", "vars", "2", "12"]
    assert result.status == 3
    run(*arguments, "--json").expect_failure(3, "at 2^22 rows", "memory limit")
