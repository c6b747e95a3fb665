"""However large a table file is, and in whatever pieces it is read, little of it stays resident."""

import resource
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import pytest

from samples import BINARY_KINDS, KOALABEAR, generated_cells, source, statement, table
from sanitizers import IS_SANITIZED
from support import STATEMENT, Json, command, execute, write

# The sanitizer adds its shadow memory, and keeps freed blocks.
MOST_KIBIBYTES = (16 if IS_SANITIZED else 12) << 10

# Rows, and their stride: a rank alone, one of three in high order, and folds of rows that lie far apart.
PIECES = [(4096, 4096), (64, 192), (64, 8192), (1, 509)]


def check_sweeps(array: Any, data: list[Json], before: Callable[[], None] | None = None) -> None:
    """Each source has these cells."""
    write(statement(KOALABEAR, *(table(f"t{i}", one, "c[0]") for i, one in enumerate(data))))
    values = array.reshape(*array.shape[:2], -1).sum(axis=2, dtype="u8")
    index = numpy.arange(len(array), dtype="u8")
    by_row = values @ numpy.arange(1, array.shape[1] + 1, dtype="u8") * (index + 1)
    for rows, stride in PIECES:
        report = execute(command(STATEMENT, rows, stride), before=before).json()
        assert report["sum"] == len(data) * int(by_row[index % stride < rows].sum()) % 2**64, (rows, stride)
        assert report["kibibytes"] < MOST_KIBIBYTES, (rows, stride)


@pytest.fixture(scope="module")
def large() -> Any:
    """32 MiB, and a row that leaves a short last piece."""
    return generated_cells(KOALABEAR, 2**20 + 1, 2, ext=True)


@pytest.mark.parametrize("kind", BINARY_KINDS)
def test_binary_file(large: Any, kind: str) -> None:
    check_sweeps(large, [source(kind, large, "c[2]")])


def test_csv_with_more_rows_than_its_index_can_list() -> None:
    """Lines are short, and some are comments or long, so an entry for each would take 32 MiB."""
    array = generated_cells(KOALABEAR, 2**22 + 1, 1) % 10
    text = numpy.full((len(array), 8), ord(" "), dtype="u1")
    text[:, 3:4], text[:, 7], text[::7, :2] = array + ord("0"), ord("\n"), list(b"#\n")
    Path("t.csv").write_bytes(text[:1000].tobytes() + b" " * 200000 + text[1000:].tobytes())
    check_sweeps(array, [{"file": "t.csv", "columns": ["c[1]"], "header": False}])


@pytest.mark.parametrize("kind", ["npy-fortran", "csv"])
def test_more_files_than_descriptors(kind: str) -> None:
    array = generated_cells(KOALABEAR, 30000 if kind == "csv" else 100000, 2)
    data = [source(kind, array, "c[2]")] * 48
    check_sweeps(array, data, lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
