"""Files that take many tiles, threads and system calls, checked against the generator that made them."""

import os
import resource
import subprocess
from pathlib import Path
from random import Random

import numpy
import pytest

from reference.field import Field
from samples import (
    BINARY_KINDS,
    GOLDILOCKS,
    KOALABEAR,
    both_orders,
    generated,
    generated_cells,
    source,
    statement,
    table,
)
from support import CPU, PROOF, STATEMENT, Json, command, execute, finish, prove, started, try_prove, write

binary_kinds = pytest.mark.parametrize("kind", BINARY_KINDS)


def summing(field: Field, data: Json | list[Json], order: str = "low") -> Json:
    """The binding covers every cell, so the claim can be cheap."""
    return statement(field, table("t", data, "c[0]"), order=order)


@pytest.mark.parametrize("field", [KOALABEAR, GOLDILOCKS], ids=lambda field: field.name)
@pytest.mark.parametrize("ext", [False, True], ids=["base", "ext"])
@pytest.mark.parametrize(("rows", "columns"), [(270001, 1), (70003, 6), (37, 8197)])
def test_narrow_and_wide(field: Field, ext: bool, rows: int, columns: int) -> None:
    array, names = generated_cells(field, rows, columns, ext), f"c[{columns}]"
    expected = prove(summing(field, generated(rows, names, type="ext" if ext else "base")))
    for threads, kind in enumerate(BINARY_KINDS, 1):
        assert prove(summing(field, source(kind, array, names)), "--threads", threads) == expected, kind


@both_orders
def test_ranks(order: str) -> None:
    array = generated_cells(KOALABEAR, 30011, 3, ext=True)

    def document(data: list[Json]) -> Json:
        return statement(KOALABEAR, *(table(f"t{i}", d, "c[0]") for i, d in enumerate(data)), order=order)

    files = [source(kind, array, "c[3]", stem=kind) for kind in BINARY_KINDS]
    expected = prove(document([generated(len(array), "c[3]", type="ext")] * len(files)))
    assert prove(document(files), ranks=3) == expected


@binary_kinds
def test_the_lowest_bad_cell_is_named(rng: Random, kind: str) -> None:
    array = generated_cells(KOALABEAR, 50000, 3, ext=True)
    row = rng.randrange(20000, 40000)
    array[row, 2, 3] = array[row + 1, 0, 0] = array[-1, 1, 1] = KOALABEAR.p
    data = source(kind, array, "c[3]")
    write(summing(KOALABEAR, data))
    try_prove("--threads", 3).expect_failure(2, data["file"], f"row {row}, column 2 (c[2])", "out of range")


@pytest.mark.parametrize(("kind", "rows"), [("npy", 5000), ("npy", 300000), ("csv", 5000)])
def test_file_that_is_cut_short_during_the_run(kind: str, rows: int) -> None:
    data = source(kind, generated_cells(KOALABEAR, rows, 2), "c[2]")
    os.mkfifo("gate.bin")
    write(summing(KOALABEAR, [data, {"file": "gate.bin", "columns": ["g"]}]))
    with started(command("prove", STATEMENT, "-o", PROOF, *CPU, "--threads", 2)) as process:
        with open("gate.bin", "wb") as gate:  # opens once the program is past the first file
            os.truncate(data["file"], 4096)
            gate.write(bytes(4 * rows))
        finish(process).expect_failure(2, data["file"], "changed while it was read")
    assert not Path(PROOF).exists()


def has_read(process: "subprocess.Popen[str]", count: int) -> bool:
    return int(Path(f"/proc/{process.pid}/io").read_text().split()[1]) > count


@pytest.mark.parametrize("name", [STATEMENT, "challenges.json"])
def test_json_that_is_emptied_while_it_is_read(name: str) -> None:
    write(summing(KOALABEAR, generated(2, "c[1]")))
    Path("challenges.json").write_text("[1]")
    Path(name).write_text("[" + " " * (32 << 20))
    with started(command("rounds", STATEMENT, "--challenges", "challenges.json", *CPU)) as process:
        while process.poll() is None and not has_read(process, 4 << 20):
            pass
        os.truncate(name, 0)
        result = finish(process)
    result.expect_failure(2, name)
    # On a busy machine, the program may have come to the end first.
    assert "changed while it was read" in result.stderr or "near end of file" in result.stderr


def test_more_large_files_than_descriptors() -> None:
    numpy.zeros((2**14, 16), dtype="<u4").tofile("t.bin")
    write(
        summing(
            KOALABEAR,
            [{"file": "t.bin", "columns": [f"{name}[16]"]} for name in ["c", *(f"d{i}" for i in range(40))]],
        )
    )
    line = command("prove", STATEMENT, "-o", PROOF, *CPU)
    result = execute(line, before=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert result.status == 0, result.stderr
