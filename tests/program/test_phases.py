"""`prove` and `bench` split the proving time by phase."""

import pytest

from buses import machine
from samples import KOALABEAR
from support import CPU, CUDA, Json, run, try_prove, write

PHASES = ["commit", "grinding", "leaves", "trees", "gkr", "sumcheck", "opening", "host", "waiting"]


def busy_phases(report: Json, total_ms: float) -> list[str]:
    phases = report["phases_ms"]
    assert list(phases) == PHASES
    assert min(phases.values()) >= 0
    assert sum(phases.values()) == pytest.approx(total_ms, rel=1e-4)
    return [name for name in PHASES if phases[name] > 0]


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_statement_with_lookups(ranks: int | None) -> None:
    path = write(machine(KOALABEAR, "low", 1 << 14))
    expected = PHASES if ranks else PHASES[:-1]
    proved = try_prove("--json", ranks=ranks).json()
    assert busy_phases(proved, proved["timings_ms"]["prove"]) == expected
    timed = run("bench", path, "--json", *CPU, ranks=ranks).json()
    assert busy_phases(timed, timed["ms"]) == expected


@pytest.mark.parametrize(
    ("workload", "expected"),
    [("product-ext", ["sumcheck", "opening", "host"]), ("logup", ["trees", "gkr", "host"])],
)
def test_each_size_of_a_sweep(workload: str, expected: list[str]) -> None:
    for size in run("bench", workload, "--vars", "14..15", "--json", *CPU).json()["sizes"]:
        assert busy_phases(size, size["ms"]) == expected


@pytest.mark.parametrize("workload", ["ntt", "reduce"])
def test_what_is_no_proof_has_no_phases(workload: str) -> None:
    assert "phases_ms" not in run("bench", workload, "--vars", 8, "--json", *CPU).json()


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("comm", ["mpi", "nccl"])
def test_ranks_on_a_gpu(comm: str) -> None:
    report = run("bench", "logup", "--vars", 22, "--json", *CUDA, "--comm", comm, ranks=2).json()
    assert busy_phases(report, report["ms"]) == ["trees", "gkr", "host", "waiting"]
