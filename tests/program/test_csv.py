"""CSV files as people and their programs save them give the proof of a clean one."""

from pathlib import Path
from random import Random

import pytest

from reference.field import Field
from samples import GOLDILOCKS, KOALABEAR, cells, csv_text, source, statement, table
from support import Json, prove

ROWS = {"values": [[1, 2, 3], [4, -5, 6]], "columns": ["a", "b", "c"]}

# These need `columns`.
UNNAMED = {
    "no header": "1,2,3\n4,-5,6\n",
    "no last newline": "1,2,3\n4,-5,6",
    "mark before a row": "\ufeff1,2,3\n4,-5,6\n",
    "hexadecimal": "0x1,0x02,+3\n4,-0x5,006\n",
    "reordered header": "c,a,b\n3,1,2\n6,4,-5\n",
    "reordered in upper case": "C;A;B\n3;1;2\n6;4;-5\n",
    "reordered in a comment": "# by hand\n# c a b\n3 1 2\n6 4 -5\n",
    "reordered under a title": "c,b,a is the old order\nc,a,b\n3,1,2\n6,4,-5\n",
    "header of other names": "x,y,z\n1,2,3\n4,-5,6\n",
    "header of some other names": 'A title\nx,b,"the last, or third"\n1,2,3\n4,-5,6\n',
    "comment of as many words": "# b comes second\n1,2,3\n4,-5,6\n",
    "year as a title": "2031\na,b,c\n1,2,3\n4,-5,6\n",
}

# These work with it and without.
NAMED = {
    "header": "a,b,c\n1,2,3\n4,-5,6\n",
    "mark before a header": "\ufeffa,b,c\n1,2,3\n4,-5,6\n",
    "crlf": "a,b,c\r\n1,2,3\r\n4,-5,6\r\n",
    "crlf twice": "a,b,c\r\r\n1,2,3\r\r\n4,-5,6\r\r\n",
    "semicolons": "sep=;\na;b;c\n1;2;3\n4; -5 ;6\n",
    "tabs": "a\tb\tc\n1\t2\t3\n4\t-5\t6\n",
    "aligned with tabs": "a\t\tb\tc\n1\t\t2\t3\n4\t-5\t\t6\n",
    "aligned with spaces": "  a    b  c\n  1    2  3\n  4   -5  6  \n",
    "tabs after commas": "a,\tb,\tc\n1,\t2,\t3\n4,\t-5,\t6\n",
    "quotes": '"a", b ,"c"\n 1 ,"2", " 3"\n\'4\',"-5",6  \n',
    "quotes and spaces": '"a" "b" "c"\n"1" "2" "3"\n"4" "-5" "6"\n',
    "blank lines": "\n\na,b,c\n\n1,2,3\n\r\n  \n4,-5,6\n\n",
    "blank rows": ',,\na,b,c\n,,\n1,2,3\n"","",""\n4,-5,6\n , ,\n',
    "comments": "# 1,2,3\na,b,c\n#7,8,9\n1,2,3\n  // x\n4,-5,6\n# the end",
    "commented header": "# a,b,c\n1,2,3\n4,-5,6\n",
    "titles": 'Trace of run 12\n"Saved, at last",2031-01-05\n3 columns\n\na,b,c\n1,2,3\n4,-5,6\n',
    "padded titles": "Trace;;;\nRows;2;;\n;;;\na;b;c;\n1;2;3;\n4;-5;6;\n",
    "row labels": ",a,b,c\n0,1,2,3\n1,4,-5,6\n",
    "quoted row labels": '"","a","b","c"\n"one",1,2,3\n"two",4,-5,6\n',
}


def assert_same(field: Field, data: Json, clean: Json) -> None:
    """The binding covers every cell and name, so one simple claim is enough."""
    assert prove(statement(field, table("t", data, "a"))) == prove(statement(field, table("t", clean, "a")))


@pytest.mark.parametrize("form", UNNAMED | NAMED)
def test_forms(form: str) -> None:
    Path("t.csv").write_bytes((UNNAMED | NAMED)[form].encode())
    assert_same(KOALABEAR, {"file": "t.csv", "columns": ROWS["columns"]}, ROWS)
    if form in NAMED:
        assert_same(KOALABEAR, {"file": "t.csv"}, ROWS)


@pytest.mark.parametrize("keys", [{}, {"columns": ["a"]}])
def test_one_column_under_titles(keys: dict[str, list[str]]) -> None:
    Path("t.csv").write_text("Trace\nof run 12\n\na\n1\n\n2\n")
    assert_same(KOALABEAR, {"file": "t.csv", **keys}, {"values": [[1], [2]], "columns": ["a"]})


@pytest.mark.parametrize("name", ["T.CSV", "t.tsv", "t.v2.Csv"])
def test_file_endings(name: str) -> None:
    Path(name).write_text(NAMED["tabs"])
    assert_same(KOALABEAR, {"file": name}, ROWS)


@pytest.mark.parametrize("order", ["low", "high"])
def test_every_rank_passes_over_the_same_lines(rng: Random, order: str) -> None:
    array = cells(rng, KOALABEAR, 3000, 2)
    noise = ["", "", "\r\n", ";\r\n", "# 1;2\r\n"]
    Path("t.csv").write_bytes(
        ("Title\r\nb;a\r\n" + "".join(f"{b};{a}\r\n{rng.choice(noise)}" for a, b in array)).encode()
    )
    untidy, clean = {"file": "t.csv", "columns": ["a", "b"]}, source("npy", array, "a", "b")
    expected = prove(statement(KOALABEAR, table("t", clean, "a"), order=order))
    assert prove(statement(KOALABEAR, table("t", untidy, "a"), order=order), ranks=3) == expected


@pytest.mark.parametrize("declared", [False, True])
def test_csv_header_with_indices(rng: Random, declared: bool) -> None:
    array = cells(rng, KOALABEAR, 5, 3)
    header, places = ("c[1],a,c[0]", [2, 0, 1]) if declared else ("a,c[0],c[1]", [0, 1, 2])
    Path("t.csv").write_text(f"{header}\n{csv_text(array[:, places])}")
    data = {"file": "t.csv", **({"columns": ["a", "c[2]"]} if declared else {})}
    assert_same(KOALABEAR, data, source("values", array, "a", "c[2]"))


@pytest.mark.parametrize("header", ["a,b", "a[0],a[1],b[0],b[1]", "a_0,a_1,b_0,b_1", "a,,b,", "a,b,,"])
def test_csv_ext_headings(rng: Random, header: str) -> None:
    array = cells(rng, GOLDILOCKS, 5, 2, ext=True)
    Path("t.csv").write_text(f"{header}\n{csv_text(array)}")
    data = {"file": "t.csv", "type": "ext"}
    assert_same(GOLDILOCKS, data, source("values", array, "a", "b"))
    assert_same(GOLDILOCKS, {**data, "columns": ["b", "a"]}, source("values", array[:, ::-1], "b", "a"))
