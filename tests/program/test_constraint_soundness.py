"""Changed constraints, and provers with a false trace, are rejected by both verifiers."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from agreement import assert_rejected, assert_told_apart
from cheats import CHEATS, FalseSums, MadeUpLastEvaluation
from reference.field import Field
from reference.proof import decode
from reference.statement import build
from samples import KOALABEAR, both_orders, every_field, generated, statement, table
from support import prove, verify
from systems import counter, fibonacci, spoil

ORIGINAL = """{"version": 1, "field": "koalabear", "publics": {"k": 0},
  "tables": [
    {"name": "t", "data": [{"values": [[0, 0], [0, 0], [0, 0]], "columns": ["a", "b"]}], "let": {"u": "b'"},
     "sums": [{"of": "a"}], "zero": ["is_first * a", "a' - u", "k * b^2", "0"]},
    {"name": "other", "data": [{"values": [[0]], "columns": ["c"]}], "zero": []}]}"""

# Every one is true too.
CHANGES = {
    "is_last": ("is_first", "is_last"),
    "is_transition": ("is_first", "is_transition"),
    "column for a selector": ("is_first", "a"),
    "this row for the next": ("a' - u", "a - u"),
    "next row of another column": ("a' - u", "b' - u"),
    "let written out": ("a' - u", "a' - b'"),
    "inside a let": ('"b\'"', '"b"'),
    "operator": ("a' - u", "a' + u"),
    "exponent": ("b^2", "b^3"),
    "value of a public": ('"k": 0', '"k": 1'),
    "next": ('"let"', '"next": "repeat", "let"'),
    "constraints swapped": ('"k * b^2", "0"', '"0", "k * b^2"'),
    "constraint dropped": (', "0"', ""),
    "constraint repeated": ('"0"', '"0", "0"'),
    "constraint in another table": ('"zero": []', '"zero": ["0"]'),
    "all constraints dropped": ('"is_first * a", "a\' - u", "k * b^2", "0"', ""),
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_part_of_a_constraint_is_bound(change: str) -> None:
    old, new = CHANGES[change]
    assert ORIGINAL.count(old) == 1
    assert_told_apart([json.loads(ORIGINAL), json.loads(ORIGINAL.replace(old, new))])


def test_the_table_of_a_constraint_is_bound() -> None:
    moved = json.loads(ORIGINAL)
    moved["tables"][1]["zero"].append(moved["tables"][0]["zero"].pop())
    assert_told_apart([json.loads(ORIGINAL), moved])


@every_field
@both_orders
@pytest.mark.parametrize(("cheat", "reason"), CHEATS)
def test_one_wrong_cell(field: Field, order: str, cheat: type[FalseSums], reason: str) -> None:
    summed = table("summed", generated(3, "a"), "a * a'")
    document = statement(field, fibonacci(field, 6), summed, order=order, publics={"start": 1})
    assert verify(document, cheat(build(document, Path())).prove().encode()).status == 0
    document["tables"][0]["data"][0]["values"][5][0] = 7
    assert_rejected(document, cheat(build(document, Path())).prove().encode(), reason)


@pytest.mark.parametrize(("cheat", "reason"), CHEATS[1:])
def test_wrong_cell_without_rounds(cheat: type[FalseSums], reason: str) -> None:
    document = statement(KOALABEAR, table("t", {"values": [[5]], "columns": ["a"]}, zero=["a - 6"]))
    assert_rejected(document, cheat(build(document, Path())).prove().encode(), reason)


@pytest.mark.parametrize("constraints", [["a"], ["a^2", "-a^2"]], ids=["over rows", "over constraints"])
def test_failures_that_cancel_in_a_plain_sum(constraints: list[str]) -> None:
    document = statement(KOALABEAR, table("t", {"values": [[1], [-1]], "columns": ["a"]}, zero=constraints))
    assert_rejected(document, FalseSums(build(document, Path())).prove().encode(), "round 0")


@every_field
@both_orders
def test_made_up_next_row_evaluation(field: Field, order: str) -> None:
    document = statement(field, counter(field, "t", 6), order=order)
    spoil("t.npy", field, (3, 1))
    assert_rejected(
        document, MadeUpLastEvaluation(build(document, Path())).prove().encode(), "not the table's"
    )


@both_orders
def test_next_rows_by_the_other_rule(order: str, monkeypatch: pytest.MonkeyPatch) -> None:
    # With these next rows the constraints hold, so only the check against the table can tell.
    entry = counter(KOALABEAR, "t", 5)
    wrapping = build(statement(KOALABEAR, entry), Path()).tables[0]
    document = statement(KOALABEAR, {**entry, "next": "repeat"}, order=order)
    parsed = build(document, Path())
    monkeypatch.setattr(parsed.tables[0], "cells", wrapping.cells)
    assert_rejected(document, FalseSums(parsed).prove().encode(), "not the table's")


def test_edited_proof() -> None:
    document = statement(KOALABEAR, table("t", generated(5, "a"), zero=["a' * 0"]))
    proof = decode(prove(document))
    column, next_row = proof.evaluations
    for edited, reason in (
        (replace(proof, evaluations=[column, next_row + KOALABEAR(1)]), "not the table's"),
        (replace(proof, evaluations=[next_row, column]), "not the table's"),
        (replace(proof, evaluations=[column]), "other sizes"),
        (replace(proof, sums=[KOALABEAR(0)]), "other sizes"),
    ):
        assert_rejected(document, edited.encode(), reason)
