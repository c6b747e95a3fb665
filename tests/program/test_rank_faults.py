"""A fault on one rank ends the whole job, with one message and no proof."""

from pathlib import Path
from random import Random

import pytest

from samples import KOALABEAR, cells, generated, source, statement, table
from support import (
    CPU,
    PROOF,
    STATEMENT,
    Result,
    each_rank,
    execute,
    folder_contents,
    prove,
    run,
    try_prove,
    write,
)


def write_copy(folder: str, rows: int = 1000, of: str = "a", kind: str = "row-major") -> None:
    """A statement and its table, as one node would hold them."""
    Path(folder).mkdir()
    data = source(kind, cells(Random(1), KOALABEAR, rows, 1), "a", stem=f"{folder}/cells")
    data["file"] = Path(data["file"]).name
    write(statement(KOALABEAR, table("t", data, of)), f"{folder}/{STATEMENT}")


def prove_copies(*folders: str) -> Result:
    return execute(each_rank(*(["prove", f"{folder}/{STATEMENT}", "-o", PROOF, *CPU] for folder in folders)))


@pytest.mark.parametrize(
    ("kind", "order", "place"),
    [("row-major", "low", "row 4095"), ("npy", "high", "row 4095"), ("csv", "low", "line 4096")],
)
def test_bad_cell_on_the_last_rank(rng: Random, kind: str, order: str, place: str) -> None:
    array = cells(rng, KOALABEAR, 4096, 2)
    array[-1, 1] = KOALABEAR.p
    data = source(kind, array, "a", "b")
    write(statement(KOALABEAR, table("t", data, "a * b"), order=order))
    before = folder_contents()
    try_prove(ranks=4).expect_failure(2, data["file"], place, "out of range")
    assert folder_contents() == before


def test_false_claim() -> None:
    write(statement(KOALABEAR, table("t", generated(1000, "a"), {"of": "a", "equals": 1})))
    try_prove(ranks=3).expect_failure(1, "false")
    assert not Path(PROOF).exists()


def test_usage_error_is_printed_once() -> None:
    run("prove", "--frobnicate", ranks=3).expect_failure(2, "--frobnicate")


def test_output_that_only_rank_0_finds_unwritable() -> None:
    write(statement(KOALABEAR, table("t", generated(1000, "a"), "a")))
    run("prove", STATEMENT, "-o", "nowhere/p", *CPU, ranks=2).expect_failure(2, "nowhere/p")


def test_equal_copies_in_different_folders() -> None:
    write_copy("one")
    write_copy("two")
    assert prove_copies("one", "two").status == 0
    assert run("verify", f"two/{STATEMENT}", PROOF, *CPU).status == 0


def test_different_statements() -> None:
    write_copy("one")
    write_copy("two", of="a + 1")
    prove_copies("one", "one", "two").expect_failure(2, "rank")
    assert not Path(PROOF).exists()


@pytest.mark.parametrize("kind", ["row-major", "csv"])
def test_different_file_sizes(kind: str) -> None:
    write_copy("one", kind=kind)
    write_copy("two", kind=kind, rows=1001)
    prove_copies("one", "two").expect_failure(2, "rank")
    assert not Path(PROOF).exists()


def test_different_commands() -> None:
    prove(statement(KOALABEAR, table("t", generated(1000, "a"), "a")))
    line = each_rank(["prove", STATEMENT, "-o", "new.proof", *CPU], ["verify", STATEMENT, PROOF, *CPU])
    execute(line).expect_failure(2, "rank")
    assert not Path("new.proof").exists()


@pytest.mark.parametrize(("folder", "name"), [("one", "cells.bin"), ("two", "cells.bin"), ("two", STATEMENT)])
def test_file_missing_on_one_rank(folder: str, name: str) -> None:
    write_copy("one")
    write_copy("two")
    Path(folder, name).unlink()
    prove_copies("one", "two").expect_failure(2, f"{folder}/{name}", "No such file")
    assert not Path(PROOF).exists()


def test_memory_limit_on_one_rank() -> None:
    write(statement(KOALABEAR, table("t", generated(2**20, "a"), "a * a")))
    arguments = ["prove", STATEMENT, "-o", PROOF, *CPU]
    execute(each_rank(arguments, [*arguments, "--memory-limit", "1K"])).expect_failure(3, "memory limit")
    assert not Path(PROOF).exists()
