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
    "separator line before a row": "sep=;\r\n1;2;3\r\n4;-5;6\r\n",
    "hexadecimal": "0x1,0x02,+3\n4,-0x5,006\n",
    "reordered header": "c,a,b\n3,1,2\n6,4,-5\n",
    "reordered in upper case": "C;A;B\n3;1;2\n6;4;-5\n",
    "reordered in a comment": "# by hand\n# c a b\n3 1 2\n6 4 -5\n",
    "reordered above a comment": "# c,a,b\n# made by the trace writer\n3,1,2\n6,4,-5\n",
    "reordered after a label": "# columns: c a b\n3,1,2\n6,4,-5\n",
    "reordered above padded rows": "# c,a,b\n3,1,2,\n6,4,-5,\n",
    "reordered under a title": "c,b,a is the old order\nc,a,b\n3,1,2\n6,4,-5\n",
    "comments that are prose": "# a short trace\n# a and b and c\n# 7,8,9\n1,2,3\n# c is even\n4,-5,6\n",
    "year as a title": "2031\na,b,c\n1,2,3\n4,-5,6\n",
    "title with the names": "Trace of a b c\na b c\n1 2 3\n4 -5 6\n",
    "other columns": 'note,a,unit price,b,,c,note\nx y,1,2.5,2,#N/A,3,"p,q"\n#7,4,,-5,caf\u00e9,6,\n',
    "other columns in a comment": "# x a b c\n0.5 1 2 3\nnan 4 -5 6\n",
    "other columns between tabs": 'price, net\ta\tb\tc\tsize\n1,5\t1\t2\t3\t5" disk\n\t4\t-5\t6\t\n',
    "a heading that differs in case": "A,a,b,c\n9,1,2,3\n9,4,-5,6\n",
    "line breaks in quotes": 'a,b,c,"two\nlines"\n1,2,3,"x\n7,8,9,y\n\n# ""z"""\n4,-5,6,"\r\n"\r\n',
    "row numbers under a hash": "#,a,b,c\n1,1,2,3\n2,4,-5,6\n",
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
    "comments": '# 1,2,3\na,b,c\n# 7,8,9\n1,2,3\n  //"x\n#\n4,-5,6\n# the end',
    "commented header": "# a,b,c\n1,2,3\n4,-5,6\n",
    "commented header among comments": "# made by me\n# a,b,c\n# rows, in order\n1,2,3\n4,-5,6\n",
    "commented header twice": "# a,b,c\n1,2,3\n# a,b,c\n4,-5,6\n",
    "header with another separator": "a,b,c\n1 2 3\n4 -5 6\n",
    "bars": "a|b|c\n1|2|3\n4|-5|6\n",
    "padded rows": "a,b,c\n1,2,3,\n4,-5,6,,\n",
    "row labels between tabs": "\ta\tb\tc\n0\t1\t2\t3\n1\t4\t-5\t6\n",
    "titles of names": "Sales report\nSecond quarter\nTrace\n2031-01-05\na,b,c\n1,2,3\n4,-5,6\n",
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
    Path("t.csv").write_text("a study\nof run 12\n\na\n\n1\n\n2\n\n")
    assert_same(KOALABEAR, {"file": "t.csv", **keys}, {"values": [[1], [2]], "columns": ["a"]})


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("0,1\n10,5\n", True, [[10, 5]]),
        ("0,1\n10,5\n", False, [[0, 1], [10, 5]]),
        ("\n0;1\n0;1\n", True, [[0, 1]]),
        (",0,1\n0,10,5\n", True, [[10, 5]]),
        ("\n0\n0\n7\n", True, [[0], [7]]),
        ("0\n7\n", False, [[0], [7]]),
        (",0\n0,7\n", True, [[7]]),
        ("b,a\n0,1\n", True, [[1, 0]]),
        ("# a,b\n0,1\n", True, [[0, 1]]),
        ("# a,b\n0,1\n", None, [[0, 1]]),
        ("# b,a\n# x,y\n1,2\n", False, [[1, 2]]),
        ("1,0\n0,1\n", None, [[1, 0], [0, 1]]),
        ("# a comment\n5\n", None, [[5]]),
    ],
)
def test_the_header_key(text: str, header: bool | None, rows: list[list[int]]) -> None:
    Path("t.csv").write_text(text)
    columns, key = {"columns": ["a", "b"][: len(rows[0])]}, {} if header is None else {"header": header}
    assert_same(KOALABEAR, {"file": "t.csv", **columns, **key}, {"values": rows, **columns})


def test_columns_that_differ_in_case() -> None:
    Path("t.csv").write_text("A,a\n1,2\n")
    columns = {"columns": ["a", "A"]}
    assert_same(KOALABEAR, {"file": "t.csv", **columns}, {"values": [[2, 1]], **columns})


@pytest.mark.parametrize("name", ["T.CSV", "t.tsv", "t.v2.Csv"])
def test_file_endings(name: str) -> None:
    Path(name).write_text(NAMED["tabs"])
    assert_same(KOALABEAR, {"file": name}, ROWS)


@pytest.mark.parametrize("order", ["low", "high"])
def test_every_rank_passes_over_the_same_lines(rng: Random, order: str) -> None:
    array = cells(rng, KOALABEAR, 3000, 2)
    notes, noise = ["", "x", '"1;2\r\n3;4;"'], ["", "", "\r\n", ";\r\n", "# 1;2\r\n"]
    lines = [f"{b};{a};{rng.choice(notes)}\r\n{rng.choice(noise)}" for a, b in array]
    Path("t.csv").write_bytes(("Title\r\nb;a;note\r\n" + "".join(lines)).encode())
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


@pytest.mark.parametrize("header", ["a[1],b[1],a[0],b[0]", "a_1,b_1,a_0,b_0"])
@pytest.mark.parametrize("keys", [{}, {"columns": ["a", "b"]}])
def test_coefficients_in_any_order(header: str, keys: Json) -> None:
    Path("t.csv").write_text(f"{header}\n2,4,1,3\n")
    clean = {"values": [[[1, 2], [3, 4]]], "columns": ["a", "b"], "type": "ext"}
    assert_same(GOLDILOCKS, {"file": "t.csv", "type": "ext", **keys}, clean)
