"""`prove` and `bench` split the proving time by phase."""

import pytest

from buses import machine
from samples import KOALABEAR, generated, table
from support import CPU, CUDA, Json, run, try_prove, write

PHASES = [
    *("counting", "commit", "grinding", "leaves", "trees", "gkr", "sumcheck", "opening"),
    *("host", "waiting"),
]


def busy_phases(report: Json, total_ms: float) -> list[str]:
    phases = report["phases_ms"]
    assert list(phases) == PHASES
    assert min(phases.values()) >= 0
    assert sum(phases.values()) == pytest.approx(total_ms, rel=1e-4)
    return [name for name in PHASES if phases[name] > 0]


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_statement_with_lookups(ranks: int | None, is_committed: bool) -> None:
    claims = machine(KOALABEAR, "low", 1 << 14)
    extra = table("extra", generated(100, "w", witness=is_committed), "w")
    path = write({**claims, "tables": [*claims["tables"], extra]})
    idle = {"counting", *(() if ranks else ["waiting"]), *(() if is_committed else ["commit", "opening"])}
    expected = [name for name in PHASES if name not in idle]
    proved = try_prove("--json", ranks=ranks).json()
    assert busy_phases(proved, proved["timings_ms"]["prove"]) == expected
    timed = run("bench", path, "--json", *CPU, ranks=ranks).json()
    assert busy_phases(timed, timed["ms"]) == expected


@pytest.mark.parametrize(
    ("workload", "expected"),
    [("product-ext", ["sumcheck", "host"]), ("logup", ["trees", "gkr", "host"])],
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
