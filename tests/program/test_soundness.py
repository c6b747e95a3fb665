"""Changed statements, changed proofs and cheating provers are rejected by both verifiers."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest

from agreement import assert_rejected
from cheats import CHEATS, FalseSums
from reference.field import Field, Value
from reference.polynomial import horner
from reference.proof import HEADER, SECTION, Proof, decode
from reference.prover import Prover
from reference.statement import build
from reference.verifier import Transcript, bound_sponge
from reference.verifier import verify as reference_verify
from samples import KOALABEAR, both_orders, every_field, generated, statement, table
from support import Json, prove, verify

ORIGINAL = """{"version": 1, "field": "koalabear", "order": "low", "publics": {"k": 3, "idle": [1, 2, 3, 4]},
  "tables": [
    {"name": "t", "next": "wrap", "let": {"u": "a + k", "spare": "b + 1"},
     "data": [{"values": [[1, 2], [3, 4], [5, 6]], "columns": ["a", "b"]},
              {"values": [[7, 8], [9, 10], [11, 12]], "columns": ["x", "y"], "type": "base"}],
     "sums": [{"of": "a * b", "equals": 44}, {"of": "u * 0", "eq": [5, 6]}, {"of": "b^1"}, {"of": "a - a"}]},
    {"name": "other", "data": [{"values": [[[1, 2, 3, 4]], [9], [0]], "columns": ["e"], "type": "ext"}]}]}"""

# No change alters a sum, so only the digest or the binding can tell it from the original.
CHANGES = {
    "field": ('"koalabear"', '"babybear"'),
    "order": ('"low"', '"high"'),
    "value of a public": ('"k": 3', '"k": 4'),
    "last coefficient of an unused public": ('"idle": [1, 2, 3, 4]', '"idle": [1, 2, 3, 5]'),
    "name of a public": ('"idle"', '"idler"'),
    "one more public": ('"k": 3', '"k": 3, "l": 0'),
    "name of a table": ('"other"', '"another"'),
    "one more table": ('"ext"}]}', '"ext"}]}, {"name": "z", "data": [{"values": [[0]], "columns": ["z"]}]}'),
    "next": ('"wrap"', '"repeat"'),
    "name of a let": ('"spare"', '"spare2"'),
    "unused let": ('"b + 1"', '"b + 2"'),
    "let written out": ('"u * 0"', '"(a + k) * 0"'),
    "public written out": ('"a + k"', '"a + 3"'),
    "name of a column": ('"y"', '"z"'),
    "order of names": ('"x", "y"', '"y", "x"'),
    "type of a column": ('"base"', '"ext"'),
    "order of factors": ('"a * b"', '"b * a"'),
    "exponent left out": ('"b^1"', '"b"'),
    "minus as a sign": ('"a - a"', '"a + -a"'),
    "other column": ('"a - a"', '"b - b"'),
    "equals dropped": (', "equals": 44', ""),
    "equals added": ('"a - a"', '"a - a", "equals": 0'),
    "eq dropped": (', "eq": [5, 6]', ""),
    "eq coordinate": ('"eq": [5, 6]', '"eq": [5, [6, 0, 0, 1]]'),
    "eq reversed": ('"eq": [5, 6]', '"eq": [6, 5]'),
    "unused cell": ("[11, 12]", "[11, 13]"),
    "rows swapped": ("[1, 2], [3, 4]", "[3, 4], [1, 2]"),
    "last coefficient of a cell": ("[[[1, 2, 3, 4]]", "[[[1, 2, 3, 5]]"),
    "zero row added": ("[9], [0]", "[9], [0], [0]"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_item_is_bound(change: str) -> None:
    old, new = CHANGES[change]
    assert ORIGINAL.count(old) == 1
    documents = json.loads(ORIGINAL), json.loads(ORIGINAL.replace(old, new))
    # Verifying shows that the replayed challenge is the one that the program used.
    before, after = (reference_verify(build(document, Path()), prove(document)) for document in documents)
    assert before.sums == after.sums
    assert bound_sponge(before).sample() != bound_sponge(after).sample()
    assert_rejected(documents[1], before.encode())
    assert_rejected(documents[1], replace(before, digest=after.digest, binding=after.binding).encode())


@both_orders
@pytest.mark.parametrize(("row", "column"), [(0, 1), (63, 31), (64, 32), (129, 33)])
def test_every_cell_is_bound(order: str, row: int, column: int) -> None:
    rows = [[0] * 34 for _ in range(130)]
    document = statement(KOALABEAR, table("t", {"values": rows, "columns": ["c[34]"]}, "c[0]"), order=order)
    before = prove(document)
    rows[row][column] = 1
    assert bound_sponge(decode(prove(document))).sample() != bound_sponge(decode(before)).sample()
    assert_rejected(document, before, "other tables")


def sample(field: Field, order: str = "low") -> Json:
    """The first claim is linear in the first column, which no other claim reads."""
    tall = table("tall", generated(13, "a", "b", "unused"), "a * b + 1", {"of": "b^2", "eq": [2, 3, 4, 5]})
    return statement(field, tall, table("short", generated(3, "e", type="ext"), "e * e"), order=order)


def nudged(values: list[Value], at: int) -> list[Value]:
    return [v + v.field(0, 1) if i == at else v for i, v in enumerate(values)]


EDITS: dict[str, Callable[[Proof], Proof]] = {
    "first round dropped": lambda p: replace(p, rounds=p.rounds[1:]),
    "last round dropped": lambda p: replace(p, rounds=p.rounds[:-1]),
    "all rounds dropped": lambda p: replace(p, rounds=[]),
    "round added": lambda p: replace(p, rounds=[*p.rounds, p.rounds[-1]]),
    "rounds swapped": lambda p: replace(p, rounds=[p.rounds[i] for i in (0, 2, 1, 3)]),
    "degree raised": lambda p: replace(p, round_width=5, rounds=[[*g, p.field(0)] for g in p.rounds]),
    "degree lowered": lambda p: replace(p, round_width=3, rounds=[g[:-1] for g in p.rounds]),
    "sum changed": lambda p: replace(p, sums=nudged(p.sums, 2)),
    "sum dropped": lambda p: replace(p, sums=p.sums[:-1]),
    "zero sum added": lambda p: replace(p, sums=[*p.sums, p.field(0)]),
    "evaluation changed": lambda p: replace(p, evaluations=nudged(p.evaluations, 3)),
    "unused evaluation changed": lambda p: replace(p, evaluations=nudged(p.evaluations, 2)),
    "evaluation dropped": lambda p: replace(p, evaluations=p.evaluations[:-1]),
    "evaluation added": lambda p: replace(p, evaluations=[*p.evaluations, p.field(0)]),
    "order changed": lambda p: replace(p, high=True),
}


@every_field
@pytest.mark.parametrize("edit", EDITS)
def test_edited_proof(field: Field, edit: str) -> None:
    document = sample(field)
    assert_rejected(document, EDITS[edit](decode(prove(document))).encode())


@every_field
def test_damaged_proof(field: Field) -> None:
    document = sample(field)
    proof = prove(document)
    for size in (0, 7, HEADER.size, len(proof) - 1):
        assert_rejected(document, proof[:size])
    assert_rejected(document, proof + b"\0")
    for at in (0, 8, 12, 20, 52, HEADER.size, HEADER.size + 11, len(proof) // 2, len(proof) - 1):
        assert_rejected(document, proof[:at] + bytes([proof[at] ^ 0x80]) + proof[at + 1 :])


@every_field
def test_other_encoding_of_the_same_sum(field: Field) -> None:
    document = sample(field)
    proof = prove(document)
    at = HEADER.size + SECTION.size + field.word_bytes  # the first sum is a base element, so this word is 0
    assert field.decode(proof[at : at + field.word_bytes]) == [0]
    assert_rejected(
        document, proof[:at] + field.encode([field.p]) + proof[at + field.word_bytes :], "p or more"
    )


@every_field
@both_orders
@pytest.mark.parametrize(("cheat", "reason"), CHEATS)
def test_false_sum(field: Field, order: str, cheat: type[FalseSums], reason: str) -> None:
    document = sample(field, order)
    parsed = build(document, Path())
    assert verify(document, cheat(parsed, field(0)).prove().encode()).status == 0
    assert_rejected(document, cheat(parsed, field(0), field(0), field(1)).prove().encode(), reason)


@pytest.mark.parametrize(("cheat", "reason"), CHEATS[1:])
def test_false_sum_without_rounds(cheat: type[FalseSums], reason: str) -> None:
    document = statement(KOALABEAR, table("t", {"values": [[5]], "columns": ["a"]}, {"of": "a", "equals": 6}))
    assert_rejected(document, cheat(build(document, Path()), KOALABEAR(1)).prove().encode(), reason)


@every_field
def test_honest_proof_of_another_sum_than_the_claimed(field: Field) -> None:
    document = sample(field)
    document["tables"][0]["sums"][1]["equals"] = 1
    assert_rejected(document, Prover(build(document, Path())).prove().encode(), "not the claimed one")


@every_field
@both_orders
def test_errors_that_cancel_under_the_honest_weight(field: Field, order: str) -> None:
    document = sample(field, order)
    honest = decode(prove(document))
    parsed = build(document, Path())
    weight = Transcript(parsed, bound_sponge(honest), parsed.sumchecks[0], parsed.sums, honest.sums).weight
    forged = FalseSums(parsed, -weight, field(1)).prove()
    assert forged.sums != honest.sums
    assert horner(forged.sums, weight) == horner(honest.sums, weight)
    assert_rejected(document, forged.encode(), "round 0")
    assert_rejected(document, replace(honest, sums=forged.sums).encode(), "round 0")
