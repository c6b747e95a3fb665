"""A run that fails leaves the folder as it was."""

import os
import resource
import shlex
import shutil
import signal
from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest

from samples import KOALABEAR, cells, generated, source, statement, table
from sanitizers import IS_SANITIZED
from support import (
    CPU,
    PROOF,
    STATEMENT,
    Json,
    Result,
    command,
    execute,
    folder_contents,
    prove,
    run,
    started,
    try_prove,
    write,
)

GOOD = statement(KOALABEAR, table("t", generated(2**19, "a"), "a * a"))
FALSE = statement(
    KOALABEAR, table("t", {"values": [[2], [3]], "columns": ["a"]}, "a", {"of": "a", "equals": 6})
)
LARGE = statement(KOALABEAR, table("t", generated(2**19, "a"), "a"))
BAD_CELL = statement(KOALABEAR, table("t", {"file": "bad.csv"}, "a"))

with_and_without_earlier = pytest.mark.parametrize(
    "earlier", [False, True], ids=["no earlier proof", "earlier proof"]
)


def limit_file_size() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@with_and_without_earlier
@pytest.mark.parametrize(
    ("document", "options", "before", "status", "words"),
    [
        pytest.param(
            FALSE, [], None, 1, [STATEMENT, '"t"', "sum 1", "false", "[5, 0, 0, 0]"], id="false claim"
        ),
        pytest.param(BAD_CELL, [], None, 2, ["bad.csv"], id="bad cell"),
        pytest.param(LARGE, ["--memory-limit", "4K"], None, 3, ["memory limit"], id="memory"),
        pytest.param(GOOD, [], limit_file_size, 3, [PROOF, "too large"], id="file size"),
    ],
)
def test_failed_run(
    earlier: bool,
    document: Json,
    options: list[str],
    before: Callable[[], None] | None,
    status: int,
    words: list[str],
) -> None:
    write(document)
    Path("bad.csv").write_text("a\n1\nx\n")
    if earlier:
        Path(PROOF).write_bytes(b"an earlier proof")
    contents = folder_contents()
    line = command("prove", STATEMENT, "-o", PROOF, *CPU, *options)
    execute(line, before=before).expect_failure(status, *words)
    assert folder_contents() == contents


def test_sum_that_is_false_in_its_last_coefficient_only() -> None:
    claim = {"of": "a", "equals": [5, 0, 0, 1]}
    write(statement(KOALABEAR, table("t", {"values": [[2], [3]], "columns": ["a"]}, claim)))
    try_prove().expect_failure(1, "false")


def test_success_replaces_an_earlier_proof() -> None:
    expected = prove(GOOD)
    Path(PROOF).write_bytes(bytes(2 * len(expected)))
    assert try_prove("--memory-limit", "64M").status == 0
    assert folder_contents().keys() == {STATEMENT, PROOF}
    assert Path(PROOF).read_bytes() == expected


def test_proof_has_the_usual_permissions() -> None:
    prove(GOOD)
    assert Path(PROOF).stat().st_mode == Path(STATEMENT).stat().st_mode


@pytest.mark.parametrize("output", [STATEMENT, "cells.npy", "folder/../cells.npy", "soft", "hard"])
def test_output_may_not_be_an_input(rng: Random, output: str) -> None:
    write(statement(KOALABEAR, table("t", source("npy", cells(rng, KOALABEAR, 3, 1), "a"), "a")))
    Path("folder").mkdir()
    os.symlink("cells.npy", "soft")
    os.link(STATEMENT, "hard")
    contents = folder_contents()
    run("prove", STATEMENT, "-o", output, *CPU).expect_failure(2, output, "input")
    assert folder_contents() == contents


@pytest.mark.parametrize(("output", "cause"), [("nowhere/p", "No such file"), ("folder", "directory")])
def test_output_that_cannot_be_made(output: str, cause: str) -> None:
    write(GOOD)
    Path("folder").mkdir()
    run("prove", STATEMENT, "-o", output, *CPU).expect_failure(2, output, cause)
    assert folder_contents().keys() == {STATEMENT}


def with_own_mounts(mounts: str, script: str, *line: str) -> Result:
    """Runs a shell script, in which "$@" is the line. No other process sees its mounts."""
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or execute([*shell, mounts]).status != 0:
        pytest.skip("mounting is not allowed")
    return execute([*shell, f"{mounts} && {script}", "sh", *line])


# The proof is then staged under a temporary name, as it is on NFS.
WITHOUT_UNNAMED_FILES = "mount -t tmpfs none /proc"
hides_proc = pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers need /proc")


@with_and_without_earlier
@pytest.mark.parametrize(
    "also", ["true", pytest.param(WITHOUT_UNNAMED_FILES, marks=hides_proc)], ids=["unnamed", "named"]
)
def test_full_disk(earlier: bool, also: str) -> None:
    """The disk has room for the start of the proof."""
    write(statement(KOALABEAR, table("t", generated(2, "c[9000]"), "c[0]")))
    Path("disk").mkdir()
    fill = f"printf earlier > disk/{PROOF}" if earlier else "true"
    script = f'{fill}; "$@"; status=$?; cp -R disk left; exit $status'
    line = command("prove", STATEMENT, "-o", f"disk/{PROOF}", *CPU)
    with_own_mounts(f"mount -t tmpfs -o size=128k none disk && {also}", script, *line).expect_failure(
        3, PROOF, "No space"
    )
    assert {file.name: file.read_text() for file in Path("left").iterdir()} == (
        {PROOF: "earlier"} if earlier else {}
    )


@hides_proc
def test_success_without_unnamed_files() -> None:
    expected = prove(GOOD)
    Path(PROOF).write_bytes(b"an earlier proof")
    result = with_own_mounts(WITHOUT_UNNAMED_FILES, '"$@"', *command("prove", STATEMENT, "-o", PROOF, *CPU))
    assert result.status == 0, result.stderr
    assert folder_contents() == {STATEMENT: Path(STATEMENT).read_bytes(), PROOF: expected}
    assert Path(PROOF).stat().st_mode == Path(STATEMENT).stat().st_mode


@with_and_without_earlier
def test_kill_after_the_proof_is_written(earlier: bool) -> None:
    """The report comes between writing the proof and naming it, and waits for a reader if it is long."""
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no unnamed files")
    write(statement(KOALABEAR, table("t" * 255, generated(2, "a"), *["a"] * 5000)))
    if earlier:
        Path(PROOF).write_bytes(b"an earlier proof")
    contents = folder_contents()
    with started(command("prove", STATEMENT, "-o", PROOF, *CPU)) as process:
        assert process.stdout and process.stdout.read(1) == "t"
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert folder_contents() == contents


def in_shell(script: str, ranks: int | None = None) -> Result:
    """`prove` in the script stands for the command without its output."""
    line = shlex.join(command("prove", STATEMENT, *CPU, ranks=ranks))
    return execute(["bash", "-o", "pipefail", "-c", f'prove() {{ {line} "$@"; }}; {script}'])


@pytest.mark.parametrize("closed", ["<&-", "2>&-", "<&- 2>&-", ">&-", "<&- >&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_streams(closed: str) -> None:
    expected = prove(GOOD)
    result = in_shell(f"prove -o p {closed}")
    if ">&-" in closed.split():
        assert (result.status, Path("p").exists()) == (3, False)
    else:
        assert (result.status, Path("p").read_bytes()) == (0, expected)


@pytest.mark.parametrize(
    ("script", "ranks", "cause"),
    [
        ("prove -o /dev/stdout", None, "standard output"),
        ("prove -o /dev/stdout --json | cat", None, "standard output"),
        ("prove -o /dev/fd/1 > p", None, "standard output"),
        ("prove -o /proc/self/fd/1 >> p", None, "standard output"),
        ("prove -o /dev/fd/3 3>&1", None, "standard output"),
        ("prove -o p > p", None, "standard output"),
        ("prove -o /dev/stdout >&-", None, "standard output"),
        ("prove -o /dev/stderr", None, "standard error"),
        ("echo | prove -o /dev/stdin", None, "standard input"),
        ("prove -o /dev/stdout > p", 2, "standard output"),
        ("prove -o /dev/fd/4 4> p", 2, "not open"),
    ],
)
def test_output_may_not_be_a_standard_stream(script: str, ranks: int | None, cause: str) -> None:
    write(GOOD)
    in_shell(script, ranks).expect_failure(2, cause)
    assert folder_contents().get("p", b"") == b""


@pytest.mark.parametrize(
    ("script", "ranks"),
    [
        ("prove -o /dev/fd/3 3>&1 > /dev/null | cat > p", None),
        ("prove -o /dev/null > /dev/null && prove -o /dev/fd/3 3> p", None),
        ("prove -o p > p", 2),  # the report goes through mpirun, to the file that the proof replaces
    ],
)
def test_whole_proof_beside_the_report(script: str, ranks: int | None) -> None:
    expected = prove(GOOD)
    assert (in_shell(script, ranks).status, Path("p").read_bytes()) == (0, expected)
