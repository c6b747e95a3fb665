"""Tables beyond --memory-limit."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from samples import (
    BABYBEAR,
    FILE_KINDS,
    KOALABEAR,
    both_orders,
    generated,
    generated_cells,
    source,
    statement,
    table,
    value,
)
from sanitizers import IS_SANITIZED
from support import (
    CPU,
    CUDA,
    PROOF,
    STATEMENT,
    Json,
    command,
    environment,
    execute,
    folder_contents,
    prove,
    run,
    try_prove,
    write,
)

ROWS, SMALL = 40001, ("--memory-limit", "400K")
MIB = 2**20


def from_files(order: str, rows: int = ROWS) -> Json:
    """The same two columns from every kind of file, which constraints tie together."""
    array = generated_cells(KOALABEAR, rows, 2)
    data = [source(kind, array, f"c{i}[2]", stem=kind) for i, kind in enumerate(FILE_KINDS)]
    zero = [f"c{i}[1] - c0[1]" for i in range(1, len(data))] + ["is_transition * (c1[0]' - c2[0]')^2"]
    short = table("short", generated(100, "e", type="ext"), "e * e'")
    return statement(KOALABEAR, table("t", data, "c0[0] * c4[1]", zero=zero), short, order=order)


def expect_same_when_streamed(order: str, *options: object, ranks: int) -> None:
    expected = prove(from_files(order))
    for count in (None, ranks):
        report = run("prove", STATEMENT, "-o", "streamed.proof", *options, "--json", ranks=count).json()
        assert Path("streamed.proof").read_bytes() == expected
        assert report["usage"]["streamed_bytes"] > 0
        assert report["usage"]["memory_bytes"] <= 400 * 1024
    assert run("verify", STATEMENT, PROOF, *options).status == 0


@both_orders
def test_files_give_the_same_proof(order: str) -> None:
    expect_same_when_streamed(order, *CPU, *SMALL, ranks=2)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@both_orders
def test_files_on_the_gpu(order: str) -> None:
    expect_same_when_streamed(order, *CUDA, *SMALL, "--comm", "nccl" if order == "low" else "mpi", ranks=2)


def test_verify_rejects_a_changed_cell() -> None:
    array = generated_cells(BABYBEAR, 2**17, 2)
    prove(statement(BABYBEAR, table("t", source("npy", array, "a", "b"), "a * b")))
    array[-1, 1] ^= 1
    source("npy", array, "a", "b")
    run("verify", STATEMENT, PROOF, *CPU, *SMALL).expect_failure(1, "other data")


def test_rounds(rng: Random) -> None:
    write(statement(BABYBEAR, table("t", generated(2**17 - 3, "a", "b"), "a * b' * is_transition")))
    line = ("rounds", STATEMENT, "--challenges", write([value(rng, BABYBEAR) for _ in range(17)], "r.json"))
    assert run(*line, *CPU, *SMALL).json() == run(*line, *CPU).json()


def test_bad_cell_on_one_rank() -> None:
    array = generated_cells(KOALABEAR, 2**18, 2)
    array[-5, 0] = KOALABEAR.p
    write(statement(KOALABEAR, table("t", source("npy", array, "a", "b"), "a * b")))
    before = folder_contents()
    try_prove(*SMALL, ranks=2).expect_failure(2, "cells.npy", f"row {2**18 - 5}", "rank 1")
    assert folder_contents() == before


def test_lookups_are_refused_with_a_need_that_will_do() -> None:
    """Their leaves alone are 2.5 MiB."""
    lookups = [{"bus": "b", "values": ["a"], "count": count} for count in ("1", "-1")]
    expected = prove(statement(KOALABEAR, table("t", generated(2**16, "a"), lookups=lookups)))
    refused = try_prove("--memory-limit", "64K")
    refused.expect_failure(3, "the memory limit is 64.00 KiB")
    need = re.search(r"at least ([0-9.]+) KiB", refused.stderr)
    assert need and float(need[1]) < 256
    assert try_prove("--memory-limit", f"{need[1]}K").status == 0
    assert Path(PROOF).read_bytes() == expected


def peak_resident_bytes(*arguments: object, refusal: str = "") -> int:
    """A child's peak begins at its parent's, so a small process stands in between."""
    if IS_SANITIZED:
        pytest.skip("the sanitizer keeps freed memory")
    script = (
        "import os, sys\n"
        "_, ending, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)\n"
        "print(os.waitstatus_to_exitcode(ending), usage.ru_maxrss)"
    )
    result = execute([sys.executable, "-S", "-c", script, *command(*arguments)])
    status, kibibytes = map(int, result.stdout.split()[-2:])
    assert (status, len(result.messages)) == ((3, 1) if refusal else (0, 0)), result.stderr
    assert refusal in result.stderr
    return 1024 * kibibytes


@both_orders
def test_resident_memory_keeps_to_the_limit(order: str) -> None:
    with Path("zeros.bin").open("wb") as sparse:
        sparse.truncate(256 * MIB)
    data = {"file": "zeros.bin", "columns": ["c[16]"]}
    write(statement(KOALABEAR, table("t", data, "c[0] * c[1]", zero=["c[2]' * c[3]"]), order=order))
    for arguments in (("prove", STATEMENT, "-o", PROOF), ("verify", STATEMENT, PROOF)):
        assert peak_resident_bytes(*arguments, *CPU, "--memory-limit", "32M") <= (32 + 64) * MIB


def test_many_claims_keep_to_the_limit_or_are_refused() -> None:
    zero = [f"(a + {i}) * (b + {i}) - a * b - {i} * (a + b + {i})" for i in range(100000)]
    sums = table("t", generated(4, "a"), *["a' * is_first"] * 100000)
    for entry in (sums, table("t", generated(256, "a", "b"), zero=zero)):
        write(statement(KOALABEAR, entry))
        line = ("prove", STATEMENT, "-o", PROOF, *CPU, "--memory-limit")
        # The limit is polled, so a busy machine lets the process grow a little longer.
        assert peak_resident_bytes(*line, "64M", refusal="memory limit") < 3 * 64 * MIB
        assert not Path(PROOF).exists()
    assert peak_resident_bytes(*line, "300M") <= (300 + 64) * MIB


def test_a_table_inside_the_statement_counts_against_the_limit() -> None:
    write(statement(KOALABEAR, table("t", {"values": [[1]] * 200000, "columns": ["a"]}, "a")))
    try_prove("--memory-limit", "4M").expect_failure(3, "memory limit")


@pytest.mark.parametrize("origin", ["source", "host", "pinned"])
def test_bench(origin: str) -> None:
    report = run("bench", "product-ext", "--vars", 15, "--from", origin, *CPU, *SMALL, "--json").json()
    assert report["checked"] and report["workspace_bytes"] <= 400 * 1024
    assert report["usage"]["streamed_bytes"] >= (report["input_bytes"] if origin == "source" else 0)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("origin", "order"), [("host", "high"), ("pinned", "low"), ("pinned", "high")])
def test_bench_from_host_memory_on_the_gpu(origin: str, order: str) -> None:
    options = ("--from", origin, "--order", order, "--memory-limit", "128M")
    report = run("bench", "product-mixed", "--vars", 24, *options, *CUDA, "--json").json()
    assert report["checked"] and report["usage"]["streamed_bytes"] >= 2 * report["input_bytes"]


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
def test_128_gib_in_16() -> None:
    sums = []
    for order in ("low", "high"):
        write(statement(KOALABEAR, table("t", generated(2**34, "a", "b"), "a * b"), order=order))
        report = run("prove", STATEMENT, "-o", PROOF, *CUDA, "--memory-limit", "16G", "--json").json()
        assert report["usage"]["memory_bytes"] <= 15 * 2**30
        assert run("verify", STATEMENT, PROOF, *CUDA, "--memory-limit", "1G").status == 0
        sums.append(report["sums"])
    assert sums[0] == sums[1]


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_long_run_shows_progress_on_a_terminal(ranks: int | None) -> None:
    write(statement(KOALABEAR, table("t", generated(2**36, "a"), "a")))
    line = command("prove", STATEMENT, "-o", PROOF, *CPU, "--memory-limit", "64M", ranks=ranks)
    screen, terminal = pty.openpty()
    with subprocess.Popen(line, stdin=subprocess.DEVNULL, stderr=terminal, env=environment(line)) as job:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # the terminal closes if the job ends
            while b"%" not in shown:
                shown += os.read(screen, 100)
        job.terminate()
    os.close(screen)
    assert re.search(rb"\rhashing \d+%", shown), shown
