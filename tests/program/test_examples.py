"""The small scripts in examples/, and what the program makes of their statements."""

from pathlib import Path

import pytest

from scripts import expect_proof, made, make
from support import PROOF, try_prove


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


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("segment absent.jsonl 0 out", "absent.jsonl"),
        ("segment absent.jsonl 0 out --max-rows 0", "0 is not a positive"),
        ("fibonacci out --rows 0", "at least 1"),
        ("fibonacci out --rows 5 --wrong-row 5", "from 0 to 4"),
        ("zkvm out", "input 0 is missing"),
        ("zkvm out 4096", "from 0 to 4095"),
        ("zkvm out 0 --wrong-row 9", "from 0 to 8"),
        ("zkvm out --program absent.asm", "absent.asm"),
        ("r1cs out --steps 0", "at least 1"),
        ("r1cs out --steps 1 --wrong-wire 5", "from 0 to 4"),
    ],
)
def test_bad_arguments_are_named(line: str, words: str) -> None:
    result = make(*line.split())
    assert result.status == 2 and words in result.stderr, result.stderr
