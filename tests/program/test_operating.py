"""What an operator needs: failures as JSON, a log of progress, each rank's times, and threads that rest."""

import json
import os
import re
import socket
from pathlib import Path

import pytest

from keyed import KEY, keygen, witness
from sabotage import MIDDLE, sabotaged, usual_proof
from samples import KOALABEAR, generated, statement, table
from sanitizers import IS_SANITIZED
from support import CPU, PROOF, STATEMENT, command, execute, prove, run, started, try_prove, write

WITH_JSON = (*CPU, "--timeout", 1, "--json")


@pytest.mark.parametrize(
    ("line", "ranks"),
    [
        ("--json", None),
        ("prove --nonsense -xy --threads 0 --json", None),
        ("prove --nonsense --json", 3),
        ("prove absent -o p --json", 3),
        ('keygen "é\\\x1b -o k --json', None),
        ("verify absent p --json", None),
        ("rounds absent --challenges c --json", None),
        ("inspect absent --json", None),
        ("compile absent --json", None),
        ("bench absent --json", None),
        ("plan absent --json", None),
    ],
)
def test_bad_input_is_one_json_object(line: str, ranks: int | None) -> None:
    result = run(*line.split(), ranks=ranks)
    result.expect_failure(2)
    assert list(json.loads(result.stdout)) == ["error", "status"]


@pytest.mark.parametrize("line", ["prove --nonsense -o --json", "prove --nonsense -- --json"])
def test_a_word_that_is_no_option_does_not_ask_for_json(line: str) -> None:
    result = run(*line.split())
    assert (result.status, result.stdout) == (2, "")


def test_a_rejection_is_not_verified() -> None:
    document = statement(KOALABEAR, table("t", witness(generated(4, "a")), "a"))
    keygen(document)
    Path(PROOF).write_bytes(prove(document)[:-1])
    result = run("verify", "--key", KEY, PROOF, "--json")
    result.expect_failure(1)
    assert json.loads(result.stdout)["verified"] is False


def test_a_timeout_is_one_json_object() -> None:
    usual_proof()
    with sabotaged({2: f"{MIDDLE} stop"}, WITH_JSON, ranks=3) as job:
        job.failure().expect_failure(3, "rank 2 has shown no sign of life")


def test_a_frozen_rank_ends_a_job_of_many_proofs() -> None:
    usual_proof()
    write(statement(KOALABEAR, table("t", {"file": "never.bin", "columns": ["x"]}, "x")), "stuck.json")
    os.mkfifo("never.bin")
    with sabotaged({1: "sum 40 stop"}, ("stuck.json", *WITH_JSON)) as job:
        job.end().expect_failure(3, "rank 1 has shown no sign of life")


@pytest.mark.skipif(IS_SANITIZED, reason="the limit is not watched")
def test_ranks_that_outgrow_the_limit_give_one_json_object() -> None:
    write(statement(KOALABEAR, table("t", {"values": [[1]] * 10**6, "columns": ["a"]}, "a")))
    result = try_prove("--memory-limit", "1M", "--json", ranks=2)
    assert result.status == json.loads(result.stdout)["status"] == 3
    assert "more than the memory limit" in result.stdout


def test_prove_splits_each_ranks_time() -> None:
    usual_proof()
    report = try_prove("--json", ranks=2).json()
    assert [rank["host"] for rank in report["by_rank"]] == [socket.gethostname()] * 2
    first = report["by_rank"][0]
    assert first["waiting_ms"] > report["phases_ms"]["waiting"] > 0
    assert first["work_ms"] + first["waiting_ms"] < report["timings_ms"]["total"]


@pytest.mark.parametrize("ranks", [None, 2])
def test_bench_splits_each_ranks_time(ranks: int | None) -> None:
    report = run("bench", "r1cs", "--vars", 12, *CPU, "--json", ranks=ranks).json()
    assert [rank["waiting_ms"] > 0 for rank in report["by_rank"]] == ([True] * 2 if ranks else [False])
    first = report["by_rank"][0]
    assert first["work_ms"] + first["waiting_ms"] == pytest.approx(report["ms"], rel=1e-4)


def test_a_long_run_writes_lines_to_a_log() -> None:
    """It waits for a table that never comes, which takes no core."""
    write(statement(KOALABEAR, table("t", {"file": "never.bin", "columns": ["x"]}, "x")))
    os.mkfifo("never.bin")
    with started(command("prove", STATEMENT, "absent.json", "-o", "proofs", *CPU)) as job:
        assert job.stderr and job.stderr.readline().startswith("cubesum: absent.json")
        assert re.fullmatch(r"\[\d+ s\] 1 of 2 statements done, 50%\n", job.stderr.readline())


@pytest.mark.usefixtures("no_openmp_settings")
@pytest.mark.parametrize(
    ("threads", "given", "spins"),
    [(1, {}, True), (1024, {}, False), (1024, {"OMP_WAIT_POLICY": "active"}, True)],
)
def test_threads_that_outnumber_the_cores_do_not_spin(
    threads: int, given: dict[str, str], spins: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    line = command("plan", "r1cs", "--vars", 1, *CPU, "--threads", threads, ranks=2)
    result = execute(line, {"OMP_DISPLAY_ENV": "verbose", **given})
    assert result.status == 0, result.stderr
    assert result.stderr.count("GOMP_SPINCOUNT = '0'") == (0 if spins else 2)
