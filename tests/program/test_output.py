"""A run that fails leaves the folder as it was."""

import os
import resource
from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest

from samples import KOALABEAR, cells, generated, source, statement, table
from support import (
    CPU,
    PROOF,
    STATEMENT,
    Json,
    command,
    execute,
    folder_contents,
    prove,
    run,
    try_prove,
    write,
)

GOOD = statement(KOALABEAR, table("t", generated(2**19, "a"), "a * a"))
FALSE = statement(
    KOALABEAR, table("t", {"values": [[2], [3]], "columns": ["a"]}, "a", {"of": "a", "equals": 6})
)
BAD_CELL = statement(KOALABEAR, table("t", {"file": "bad.csv"}, "a"))


def limit_file_size() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize("earlier", [False, True], ids=["no earlier proof", "earlier proof"])
@pytest.mark.parametrize(
    ("document", "options", "before", "status", "words"),
    [
        pytest.param(
            FALSE, [], None, 1, [STATEMENT, '"t"', "sum 1", "false", "[5, 0, 0, 0]"], id="false claim"
        ),
        pytest.param(BAD_CELL, [], None, 2, ["bad.csv"], id="bad cell"),
        pytest.param(GOOD, ["--memory-limit", "1M"], None, 3, ["memory limit"], id="memory"),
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
