"""The scripts in examples/, and what the program makes of their statements."""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from support import CPU, PROOF, ROOT, STATEMENT, Json, Result, folder_contents, run, try_prove

MODULI = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
SHAPES = "shapes.jsonl"


def make(example: str, *arguments: object) -> Result:
    line = [sys.executable, "-B", str(ROOT / "examples" / example / "make.py"), *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    return Result(done.returncode, done.stdout, done.stderr)


def made(example: str, *arguments: object) -> Json:
    result = make(example, *arguments)
    assert result.status == 0, result.stderr
    return json.loads(Path(STATEMENT).read_text())


def expect_proof(ranks: int | None = None) -> None:
    for result in (try_prove(ranks=ranks), run("verify", STATEMENT, PROOF, *CPU)):
        assert result.status == 0, result.stderr


@pytest.mark.parametrize(
    ("field", "rows", "result"),
    [("babybear", 1, 1), ("babybear", 2, 1), ("koalabear", 10, 55), ("goldilocks", 93, 12200160415121876738)],
)
def test_fibonacci(field: str, rows: int, result: int) -> None:
    assert made("fibonacci", ".", "--field", field, "--rows", rows)["publics"]["result"] == str(result)
    expect_proof()


@pytest.mark.parametrize(
    ("wrong_row", "diagnosis"),
    [(0, "row 0: constraint 1 is 1, not 0"), (18, "row 17: constraint 3 is 1, not 0")],
)
def test_fibonacci_with_a_wrong_cell(wrong_row: int, diagnosis: str) -> None:
    made("fibonacci", ".", "--wrong-row", wrong_row)
    try_prove().expect_failure(1, f'table "fibonacci", {diagnosis}')
    assert not Path(PROOF).exists()


@pytest.mark.parametrize("field", MODULI)
def test_r1cs(field: str) -> None:
    made("r1cs", ".", "--field", field)
    assert Path("Cz.csv").read_text().split()[:4] == ["9", "27", "784", "21952"]
    expect_proof()
    made("r1cs", ".", "--field", field, "--wrong-wire", 4)
    try_prove().expect_failure(1, 'table "r1cs", row 2', "a * b - c", "c = 785")


def air(height: int, width: int, constraints: int, degree: int) -> Json:
    parts = {"preprocessed": None, "cached_mains": [width // 2], "common_main": width - width // 2}
    return {
        "air_name": "same name",
        "height": height,
        "width": parts | {"after_challenge": []},
        "num_constraints": constraints,
        "max_constraint_degree": degree,
    }


def write_shapes(*airs: Json) -> None:
    Path(SHAPES).write_text(json.dumps({"segment_idx": 7, "airs": airs}) + "\n")


def on_random_line(table: Json, width: int, rng: random.Random) -> Callable[[str, int], int]:
    """Evaluates an expression with all its variables on one line, at a parameter."""
    lines = [(rng.getrandbits(64), rng.getrandbits(64)) for _ in range(2 * width + 3)]
    scopes = []
    for t in range(12):
        values = [start + t * slope for start, slope in lines]
        scope = dict(zip(("is_first", "is_last", "is_transition"), values[-3:], strict=True))
        scope |= {"c": values[:width], "next": values[width:]}
        scopes.append(scope | {name: eval(text, {}, scope) for name, text in table.get("let", {}).items()})
    return lambda text, t: eval(re.sub(r"c(\[\d+\])'", r"next\1", text), {}, scopes[t])


def true_degree(text: str, evaluate: Callable[[str, int], int], most: int, modulus: int) -> int:
    """By finite differences: -1 for the zero polynomial, and most + 1 for any degree above that."""
    values, degree = [evaluate(text, t) % modulus for t in range(most + 2)], -1
    while any(values):
        values, degree = [(b - a) % modulus for a, b in pairwise(values)], degree + 1
    return degree


def expect_shapes(statement: Json, airs: list[Json], max_rows: int, rng: random.Random) -> None:
    assert len({table["name"] for table in statement["tables"]}) == len(airs)
    for table, shape in zip(statement["tables"], airs, strict=True):
        width = sum(shape["width"]["cached_mains"]) + shape["width"]["common_main"]
        assert np.load(table["data"][0]["file"]).shape == (min(shape["height"], max_rows), width)
        constraints, degree = table.get("zero", []), shape["max_constraint_degree"]
        assert len(set(constraints)) == len(constraints) == shape["num_constraints"]
        evaluate = on_random_line(table, width, rng)
        degrees = [true_degree(text, evaluate, degree, MODULI[statement["field"]]) for text in constraints]
        assert not constraints or (min(degrees) >= 1 and max(degrees) == degree)


@pytest.mark.parametrize("field", MODULI)
def test_segment_of_odd_shapes(field: str, rng: random.Random) -> None:
    airs = [air(1, 1, 1, 1), air(2, 1, 9, 5), air(3, 2, 40, 2), air(5, 9, 30, 1), air(7, 4, 0, 0)]
    airs += [air(2500, 60, 90, 7), air(300, 200, 2, 3), air(1022, 30, 200, 3)]
    write_shapes(*airs)
    expect_shapes(made("segment", SHAPES, 7, ".", "--field", field), airs, 2500, rng)
    expect_proof()


@pytest.mark.parametrize("segment", [94, 208])
def test_real_segment(segment: int, rng: random.Random) -> None:
    data = os.environ.get("CUBESUM_TEST_DATA")
    files = sorted(Path(data, "shapes").glob("*.jsonl")) if data else []
    if not files:
        pytest.skip("CUBESUM_TEST_DATA names no folder with shapes/")
    statement = made("segment", files[0], segment, ".", "--max-rows", 300)
    airs = json.loads(files[0].read_text().splitlines()[segment])["airs"]
    expect_shapes(statement, airs, 300, rng)
    constraints = [text for table in statement["tables"] for text in table.get("zero", [])]
    assert 8 <= len(re.findall(r"[-+*]", "".join(constraints))) / len(constraints) <= 12
    read = sum(len(set(re.findall(r"c\[\d+", str(table.get("zero"))))) for table in statement["tables"])
    assert read > 0.9 * sum(np.load(table["data"][0]["file"]).shape[1] for table in statement["tables"])
    expect_proof(ranks=3)


def test_leaving_out_short_tables_changes_no_other() -> None:
    write_shapes(air(63, 9, 9, 3), air(64, 9, 9, 3), air(2, 9, 9, 3), air(100, 9, 9, 3))
    whole, files = made("segment", SHAPES, 7, "."), folder_contents()
    assert made("segment", SHAPES, 7, ".", "--min-rows", 64)["tables"] == whole["tables"][1::2]
    assert folder_contents() | {STATEMENT: b""} == files | {STATEMENT: b""}
    assert made("segment", SHAPES, 7, ".", "--seed", 1) != whole


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ("", "has no segment 7: it is empty"),
        ('{"segment_idx": 3}', "its segments run from 3 to 3"),
        ("\n{", "line 2: not a segment's shapes"),
        ("[]", "line 1: not a segment's shapes"),
        ('{"segment_idx": 7}', "the key 'airs' is missing"),
        (air(0, 2, 2, 2), "height is 0"),
        (air(2, 0, 2, 2), "the total width is 0"),
        (air(2, 2, 2, 0), "max_constraint_degree is 0"),
        (air(2, 2, 0, 1), "has no constraints"),
    ],
)
def test_bad_shapes_are_named(shapes: str | Json, words: str) -> None:
    if isinstance(shapes, str):
        Path(SHAPES).write_text(shapes)
    else:
        write_shapes(shapes)
    result = make("segment", SHAPES, 7, "out")
    assert result.status == 2 and words in result.stderr, result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("segment absent.jsonl 0 out", "absent.jsonl"),
        ("segment absent.jsonl 0 out --max-rows 0", "0 is not a positive"),
        ("fibonacci out --rows 0", "at least 1"),
        ("fibonacci out --rows 5 --wrong-row 5", "from 0 to 4"),
        ("r1cs out --steps 0", "at least 1"),
        ("r1cs out --steps 1 --wrong-wire 4", "from 1 to 3"),
    ],
)
def test_bad_arguments_are_named(line: str, words: str) -> None:
    result = make(*line.split())
    assert result.status == 2 and words in result.stderr, result.stderr
