"""A CSV file that is wrong, or could be read in two ways, is refused with its line and cause."""

from pathlib import Path

import pytest

from samples import GOLDILOCKS, statement, table
from support import Json, try_prove, write

A, AB, UNDECLARED = {"columns": ["a"]}, {"columns": ["a", "b"]}, {}
EXT_A = {**A, "type": "ext"}

# The source's keys, the file, and words of the message.
Case = tuple[Json, str, list[str]]

CELLS: list[Case] = [
    (AB, "", ["no rows"]),
    (AB, "a,b\n", ["no rows"]),
    (AB, "a,b\r1,2\r", ["lone CR"]),
    (AB, "a,b\n1,2\n\n3,x\n", ["line 4, cell 2", '"x"']),
    (AB, "1,2\n3,\n", ["line 2, cell 2", "missing"]),
    (AB, "1,2\n3,1.5\n", ["line 2, cell 2", '"1.5"']),
    (AB, "1,2\n3,4 5\n", ["line 2, cell 2", '"4 5"']),
    (AB, f"1,{2**64 + 1}\n", ["line 1, cell 2", str(2**64 + 1)]),
    (AB, "a,b\n,2\n", ["line 2, cell 1", "empty"]),
    (AB, 'a;b\n1;""\n', ["line 2, cell 2", "empty"]),
    (AB, "a\tb\n1\t2\n\t4\n", ["line 3, cell 1", "empty"]),
    (AB, "a,b\n1,1.23457E+09\n", ["line 2, cell 2", '"1.23457E+09"', "lost digits"]),
    (AB, "a,b\n1.0,2.0\n", ["line 2, cell 1", "floating-point"]),
    (AB, "1.000e+00 2.000e+00\n3.000e+00 4.000e+00\n", ["line 1, cell 1", "scientific notation"]),
    (A, 'a\n1\n""\n', ["line 3, cell 1", "empty"]),
]

WIDTHS: list[Case] = [
    (AB, "1,2\n3\n", ["line 2", "1 cell"]),
    (AB, "5\n1,2\n", ["line 1"]),
    (AB, "1,2\n3,4,5\n", ["line 2", "3 cells"]),
    (AB, "1,2\n3;4\n", ["line 2", '"3;4"']),
    (AB, "a;b\n1,5;2\n", ["line 2, cell 1", '"1,5"']),
    (AB, "a\tb\n1,234\t\n", ["line 2, cell 1", '"1,234"']),
    (AB, "sep=;\n1,5\n", ["line 2, cell 1", '"1,5"']),
    (AB, 'a,b\n"1,234",2\n', ["line 2, cell 1", '"1,234"']),
    (AB, "a,b,\n1,234,5\n", ["line 2", "separator"]),
    (AB, "a,b,note\n1,234,5,x\n", ["line 2", "4 cells", "separator"]),
    (A, "a\n1,234\n", ["line 2", "2 cells", "separator"]),
    (UNDECLARED, "a\n1 234\n", ["line 2", "2 cells", "separator"]),
    (AB, "a,b\n1,2\n3", ["line 3", "cut off"]),
    (AB, "a,b,note\n1,2,x\n3,4", ["line 3", "cut off"]),
    (A, 'a,note\n1,x\n3,"y', ["line 3", "quote", "cut off"]),
    (A, 'a,note\n1,"x\n2,"y"\n', ["line 2", "quote"]),
]

LINES_THAT_MAY_BE_ROWS: list[Case] = [
    (A, "l0\n20\n", ["line 1", "neither a row", 'lacks "a"']),
    (AB, "a,2\n1,2\n", ["line 1", "neither a row"]),
    (AB, "1,x\n1,2\n", ["line 1, cell 2", '"x"']),
    (AB, "NaN,NaN\n1,2\n", ["line 1", "neither a row"]),
    (AB, "Trace\n1,2\n", ["line 1", 'put "# " before it']),
    (AB, "1,x\na,b\n1,2\n", ["line 1, cell 2"]),
    (AB, "b,a\nkg,m\n1,2\n", ["line 2, cell 1", '"kg"']),
    (AB, "a,b\n1,2\nTotal,2\n", ["line 3, cell 1", '"Total"']),
    (AB, "a,b\n#7,8\n1,2\n", ["line 2, cell 1", '"# "']),
    (AB, "note,a,b\nx,1,2\n# 7,3,4\n", ["line 3", "a comment or a row"]),
    (UNDECLARED, "1,2\n", ["line 1", "no header", '"columns"']),
    (UNDECLARED, "l,2\n1,2\n", ["line 1", '"2" is not a name']),
    (UNDECLARED, "a\nl0\n20\n", ["line 2", '"l0"']),
    (UNDECLARED, "a,b\nNA,NB\n1,2\n", ["line 2", '"NA"']),
    (UNDECLARED, "5\na\n6\n", ["line 1", "no header"]),
]

HEADERS: list[Case] = [
    (AB, "x,y\n1,2\n", ["line 1", 'lacks "a"']),
    ({**AB, "header": True}, "x,y\n1,2\n", ["line 1", 'lacks "a"']),
    ({"columns": ["op_code", "is_real"]}, "is real,op code\n1,7\n", ["line 1", 'did you mean "op code"']),
    (AB, "Title\nb,z\n1,2\n", ["line 2", 'lacks "a"']),
    (AB, "a,b,a\n1,2,3\n", ["line 1", 'too many headings for "a"']),
    ({"columns": ["ab"]}, "Ab,AB\n1,2\n", ["line 1", "too many headings"]),
    (UNDECLARED, "a,a\n1,2\n", ["line 1", "too many headings"]),
    (UNDECLARED, "a,unit price\n1,2\n", ["line 1", '"unit price" is not a name']),
    (EXT_A, "a[0],a[0]\n1,2\n", ["line 1", "too many headings"]),
    (EXT_A, "a_0,a_1,a_2,a_3\n1,2,3,4\n", ["line 1", "too many headings"]),
    (EXT_A, "a[1],b\n1,2\n", ["line 1", 'a coefficient of "a"']),
    (AB, "# x,y\n# made by me\n1,2\n", ["line 1", "does not match", '"header": false']),
    (AB, "# b z\n1,2\n", ["line 1", "does not match"]),
    (AB, "# b,a,c\n1,2\n", ["line 2", "2 cells"]),
    (AB, "# b,a\n# a,b\n1,2\n", ["line 2", "second header"]),
    (AB, "# a,b\n1,2\n# b,a\n3,4\n", ["line 3", "second header"]),
    (AB, "a,b\n1,2\na,b\n3,4\n", ["line 3, cell 1", '"a"']),
    (AB, "1,2\nb,a\n3,4\n", ["line 2, cell 1", '"b"']),
    (A, "x,a\ny,1\nx,z,a\ny,2,3\n", ["line 3"]),
    ({**AB, "header": False}, "a,b\n1,2\n", ["line 1, cell 1", '"a"']),
    ({**AB, "header": True}, "1,0\n1,2\n", ["line 1", '"header" is true']),
]

NUMBERED_HEADINGS: list[Case] = [
    (AB, "0,1\n10,5\n", ["line 1", "ambiguous", '"header": false or true']),
    (AB, '\n\n"0";"1"\n10;5\n', ["line 3", "ambiguous"]),
    (AB, ",0,1\n0,10,5\n", ["line 1", "ambiguous"]),
    (A, "0\n10\n", ["line 1", "ambiguous"]),
    ({**AB, "header": True}, ",0,1\n0,10,5\n,0,1\n0,3,4\n", ["line 3", "second header"]),
    (UNDECLARED, "0,1\n10,5\n", ["line 1", '"columns"']),
    ({"header": True}, ",0,1\n0,10,5\n", ["line 1", '"columns"']),
]


def refuse(keys: Json, text: str, *words: str) -> None:
    Path("t.csv").write_bytes(text.encode())
    write(statement(GOLDILOCKS, table("t", {"file": "t.csv", **keys}, "1")))
    try_prove().expect_failure(2, *words)


@pytest.mark.parametrize(
    ("keys", "text", "words"), CELLS + WIDTHS + LINES_THAT_MAY_BE_ROWS + HEADERS + NUMBERED_HEADINGS
)
def test_refusals(keys: Json, text: str, words: list[str]) -> None:
    refuse(keys, text, "t.csv", *words)


@pytest.mark.parametrize("cell", ["#N/A", "#SPILL!", "#DIV/0!", "#####", "#WERT!"])
def test_a_spreadsheet_error_is_no_comment_or_title(cell: str) -> None:
    refuse(AB, f"{cell},5\n1,2\n", "t.csv: line 1")
    refuse(AB, f"a,b\n1,1\n{cell},5\n", "t.csv: line 3", cell)
    refuse(A, f"1\n{cell}\n2\n", "t.csv: line 2", cell)
    refuse(UNDECLARED, f"a\n{cell}\n2\n", "t.csv: line 2", cell)


def test_the_header_key_is_a_boolean() -> None:
    refuse({**A, "header": "no"}, "1\n", "data[0].header", "true or false")
