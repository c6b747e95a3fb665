"""The small scripts in examples/, and what the program makes of their statements."""

import csv
from pathlib import Path

import pytest

from scripts import MODULI, expect_proof, made, make
from support import PROOF, try_prove, write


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


def machine_result(steps: int) -> tuple[int, int]:
    a, b, carry = 3, 7, 0
    for _ in range(steps // 3):
        carry, total = divmod(a + b + carry, 256)
        a, b = total ^ b, total
    return a, b


@pytest.mark.parametrize(("field", "rows"), [("babybear", 1), ("koalabear", 1000), ("goldilocks", 64)])
def test_machine(field: str, rows: int) -> None:
    publics = made("machine", ".", "--field", field, "--rows", rows)["publics"]
    assert (publics["steps"], publics["last_a"], publics["last_b"]) == (rows - 1, *machine_result(rows - 1))
    expect_proof()


def read_csv(name: str) -> list[dict[str, int]]:
    rows = csv.DictReader(Path(name).read_text().splitlines())
    return [{column: int(cell) for column, cell in row.items()} for row in rows]


def change_row(name: str, index: int, **cells: int) -> None:
    rows = read_csv(name)
    rows[index] |= cells
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    Path(name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def test_only_a_lookup_catches_a_wrong_xor() -> None:
    statement = made("machine", ".", "--wrong-row", 19)
    a, b = (read_csv("cpu.csv")[19][register] for register in "ab")
    words = ('bus "xor" is not balanced', f"({a}, {b}, {a ^ b ^ 1}) add up to 1", '"cpu", row 19, lookup 1')
    try_prove().expect_failure(1, *words)
    assert not Path(PROOF).exists()
    write(statement | {"tables": [table | {"lookups": []} for table in statement["tables"]]})
    expect_proof()


def test_the_machine_cannot_drop_a_carry() -> None:
    made("machine", ".", "--rows", 25)
    last, listed = read_csv("cpu.csv")[-1], read_csv("bytes.csv")
    out = last["out"]
    assert last["overflow"] == 1 and listed[255]["uses"] == 0
    change_row("cpu.csv", -1, out=out + 256, overflow=0)
    change_row("bytes.csv", out, uses=listed[out]["uses"] - 1)
    try_prove().expect_failure(1, 'bus "byte" is not balanced', f"({out + 256}) add up to 1")
    change_row("bytes.csv", 255, value=out + 256, uses=1)
    try_prove().expect_failure(1, 'table "bytes", row 254: constraint 1')


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("segment absent.jsonl 0 out", "absent.jsonl"),
        ("segment absent.jsonl 0 out --max-rows 0", "0 is not a positive"),
        ("fibonacci out --rows 0", "at least 1"),
        ("fibonacci out --rows 5 --wrong-row 5", "from 0 to 4"),
        ("machine out --rows 0", "at least 1"),
        ("machine out --wrong-row 3", "must have an xor"),
        ("machine out --rows 4 --wrong-row 4", "below 4"),
        ("r1cs out --steps 0", "at least 1"),
        ("r1cs out --steps 1 --wrong-wire 4", "from 1 to 3"),
    ],
)
def test_bad_arguments_are_named(line: str, words: str) -> None:
    result = make(*line.split())
    assert result.status == 2 and words in result.stderr, result.stderr
