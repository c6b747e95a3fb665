"""Running the scripts in examples/."""

import csv
import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from reference.field import FIELDS
from support import CPU, PROOF, ROOT, STATEMENT, Json, Result, run, try_prove

MODULI = {name: field.p for name, field in FIELDS.items()}


def make(example: str, *arguments: object) -> Result:
    """Without site packages, as a fresh clone has only the standard library."""
    line = [sys.executable, "-B", "-S", str(ROOT / "examples" / example / "make.py"), *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    return Result(done.returncode, done.stdout, done.stderr)


def made(example: str, *arguments: object) -> Json:
    result = make(example, *arguments)
    assert result.status == 0, result.stderr
    return json.loads(Path(STATEMENT).read_text())


def expect_proof(ranks: int | None = None) -> None:
    for result in (try_prove(ranks=ranks), run("verify", STATEMENT, PROOF, *CPU)):
        assert result.status == 0, result.stderr


def read_rows(name: str) -> list[dict[str, int]]:
    rows = csv.DictReader(Path(name).read_text().splitlines())
    return [{column: int(cell) for column, cell in row.items()} for row in rows]


def change_cells(name: str, cells: Mapping[tuple[int, str], int]) -> None:
    """Of a CSV file, by row and heading."""
    header, *rows = csv.reader(Path(name).read_text().splitlines())
    for (row, column), cell in cells.items():
        rows[row][header.index(column)] = str(cell)
    Path(name).write_text("".join(",".join(line) + "\n" for line in [header, *rows]))
