"""Messages suggest what a misspelt word meant, and text from a statement cannot act on a terminal."""

import json
import unicodedata
from pathlib import Path

import pytest

from samples import KOALABEAR, statement, table
from support import CPU, PROOF, STATEMENT, Json, run, try_prove, write

DATA = {"values": [[1, 2, 3]], "columns": ["carry", "bits[2]"]}


def claiming(expression: str = "carry", name: str = "t", data: Json = DATA, **keys: object) -> Json:
    return statement(KOALABEAR, table(name, data, expression, **keys), publics={"start": 1})


@pytest.mark.parametrize(
    ("document", "meant"),
    [
        (claiming() | {"feild": 1}, "field"),
        (claiming() | {"field": "KoalaBear"}, "koalabear"),
        (claiming() | {"order": "hihg"}, "high"),
        (claiming(zeros=[]), "zero"),
        (claiming(lookups=[{"bus": "b", "values": [], "maxcount": 1}]), "max_count"),
        (claiming(data=DATA | {"colums": []}), "columns"),
        (claiming("cary"), "carry"),
        (claiming("Start"), "start"),
        (claiming("bits[2]"), "bits[1]"),
        (claiming("bit[0]"), "bits[0]"),
        (claiming("is_frist"), "is_first"),
        (claiming("totl", let={"total": "1"}), "total"),
        (claiming("borrow"), None),
        (claiming("x", let={"y": "1"}), None),
        (claiming(colour=1), None),
    ],
)
def test_misspelt_statements(document: Json, meant: str | None) -> None:
    write(document)
    result = try_prove()
    result.expect_failure(2)
    assert result.messages[0].partition("; did you mean ")[2] == (f'"{meant}"?' if meant else "")


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("prvoe x", "prove"),
        ("doctor --thread=2", "--threads"),
        ("doctor -json", "--json"),
        ("doctor --backend CPU", "cpu"),
        ("bench product_ext --vars 1", "product-ext"),
    ],
)
def test_misspelt_command_lines(line: str, meant: str) -> None:
    run(*line.split()).expect_failure(2, f'did you mean "{meant}"?')


def test_a_misspelt_heading() -> None:
    Path("t.csv").write_text("vaule,uses\n1,2\n")
    write(claiming("uses", data={"file": "t.csv", "columns": ["uses", "value"]}))
    try_prove().expect_failure(2, 'lacks "value"; did you mean "vaule"?')


def test_a_misspelt_bus() -> None:
    lookups = [{"bus": bus, "values": [], "count": count} for bus, count in (("rnage", "1"), ("range", "0"))]
    write(claiming(lookups=lookups))
    try_prove().expect_failure(1, 'bus "rnage"', 'did you mean "range"?')


HOSTILE = 'größe"\\\x1b[2J\x9b2J\x07\r\n\x7f\u202e\u2028%n'
SHOWN = 'größe"\\?[2J?2J??????%n'


def assert_harmless(text: str) -> None:
    assert SHOWN in text
    assert [
        c for c in text if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Zl") or c == "\ufffd"
    ] == []


@pytest.mark.parametrize(
    "document",
    [
        claiming(name=HOSTILE, zero=["carry"]),
        claiming(lookups=[{"bus": HOSTILE, "values": []}]),
        claiming(data={"file": HOSTILE, "columns": ["carry"]}),
        claiming(let={HOSTILE: "1"}),
        claiming(next=HOSTILE + "é" * 200),
        claiming() | {HOSTILE: 1},
        claiming() | {"publics": {"k": HOSTILE}},
    ],
)
def test_errors_are_one_harmless_line(document: Json) -> None:
    write(document)
    result = try_prove()
    assert result.status in (1, 2) and result.stderr.count("\n") == 1
    assert_harmless(result.stderr)


def test_results_are_harmless() -> None:
    write(claiming(name=HOSTILE, zero=["0"], lookups=[{"bus": "b", "values": [], "count": "0"}]))
    assert_harmless(try_prove().stdout)
    Path(PROOF).rename(HOSTILE)
    assert_harmless(run("verify", STATEMENT, HOSTILE, *CPU).stdout)
    write([], "challenges.json")
    for result in (try_prove("--json"), run("rounds", STATEMENT, "--challenges", "challenges.json", *CPU)):
        assert result.stdout.isascii() and json.loads(result.stdout)["sums"][0]["table"] == HOSTILE
