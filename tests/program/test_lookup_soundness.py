"""Changed lookups, changed proofs and provers with an unbalanced bus are rejected by both verifiers."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from agreement import assert_rejected, assert_told_apart
from buses import inline, lookup, range_check
from cheats import CHEATS, FalseSums
from lookup_cheats import ForgedLayers, ForgedLeaf, OtherWitness, ZeroOverZeroLeaf, ZeroOverZeroRoot
from reference.field import Field, Value
from reference.lookup_prover import LookupProver
from reference.proof import SECTION, decode
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, both_orders, every_field, generated, statement, table
from support import STATEMENT, Json, prove, try_prove, verify

ORIGINAL = """{"version": 1, "field": "koalabear", "publics": {"k": 0}, "lookup_pow_bits": 2,
  "tables": [
    {"name": "t", "data": [{"values": [[0, 0], [0, 0], [0, 0]], "columns": ["a", "b"]}], "let": {"u": "b"},
     "lookups": [{"bus": "x", "values": ["a", "u"], "count": "a * 1", "max_count": 1},
                 {"bus": "y", "values": ["k"], "count": "b"}, {"bus": "y", "values": [], "count": "0"}]},
    {"name": "other", "data": [{"values": [[0]], "columns": ["c"]}], "lookups": []}]}"""
LAST = '{"bus": "y", "values": [], "count": "0"}'

# Every count stays 0, so every one is true too.
CHANGES = {
    "bits": ('"lookup_pow_bits": 2', '"lookup_pow_bits": 3'),
    "no bits": ('"lookup_pow_bits": 2', '"lookup_pow_bits": 0'),
    "name of a bus": ('"x"', '"z"'),
    "other bus": ('"y", "values": []', '"x", "values": []'),
    "value": ('["a", "u"]', '["b", "u"]'),
    "values swapped": ('["a", "u"]', '["u", "a"]'),
    "value dropped": ('["a", "u"]', '["a"]'),
    "zero added": ('["k"]', '["k", "0"]'),
    "let written out": ('["a", "u"]', '["a", "b"]'),
    "public written out": ('["k"]', '["0"]'),
    "next row": ('["a", "u"]', '["a\'", "u"]'),
    "count": ('"a * 1"', '"a"'),
    "value and count swapped": ('["k"], "count": "b"', '["b"], "count": "k"'),
    "max_count": ('"max_count": 1', '"max_count": 2'),
    "max_count dropped": (', "max_count": 1', ""),
    "max_count of 0 added": ('"count": "0"', '"count": "0", "max_count": 0'),
    "lookup dropped": (f", {LAST}", ""),
    "lookup repeated": (LAST, f"{LAST}, {LAST}"),
    "lookup in another table": ('"lookups": []', f'"lookups": [{LAST}]'),
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_part_of_a_lookup_is_bound(change: str) -> None:
    old, new = CHANGES[change]
    assert ORIGINAL.count(old) == 1
    assert_told_apart([json.loads(ORIGINAL), json.loads(ORIGINAL.replace(old, new))])


@pytest.mark.parametrize("to", [0, 1])
def test_the_place_of_a_lookup_is_bound(to: int) -> None:
    moved = json.loads(ORIGINAL)
    moved["tables"][to]["lookups"].insert(0, moved["tables"][0]["lookups"].pop())
    assert_told_apart([json.loads(ORIGINAL), moved])


def digits(field: Field, order: str = "low", last: int = 1, bits: int = 1) -> Json:
    """Balanced if the last digit is 1. The first tree is the deepest, and has both kinds of padding."""
    tables = range_check([2, 0, last], [1, 1, 1])
    tables[0]["lookups"] += [lookup("step", "d"), lookup("step", "d'", count="-1")]
    return statement(field, *tables, order=order, lookup_pow_bits=bits)


def forge(
    document: Json, cheat: type[LookupProver], *how: object, then: type[FalseSums] = FalseSums
) -> bytes:
    parsed = build(document, Path())
    prover = then(parsed)
    prover.lookups = cheat(parsed, *how)
    return prover.prove().encode()


def test_cheats_are_honest_on_a_balanced_bus() -> None:
    document = digits(KOALABEAR)
    honest = prove(document)
    assert forge(document, ForgedLayers, 4) == forge(document, ForgedLeaf, 0, "q") == honest


@every_field
@both_orders
def test_honest_roots(field: Field, order: str) -> None:
    document = digits(field, order, last=3)
    assert_rejected(document, forge(document, LookupProver), "roots do not add up")


@every_field
@pytest.mark.parametrize("layers", range(4))
def test_forged_root(field: Field, layers: int) -> None:
    document = digits(field, last=3)
    assert_rejected(document, forge(document, ForgedLayers, layers), f"layer {layers}")


@every_field
@both_orders
@pytest.mark.parametrize(("then", "reason"), CHEATS)
def test_every_layer_forged(field: Field, order: str, then: type[FalseSums], reason: str) -> None:
    document = digits(field, order, last=3)
    assert_rejected(document, forge(document, ForgedLayers, 4, then=then), reason)


@both_orders
@pytest.mark.parametrize(
    ("place", "part"),
    [(0, "p"), (0, "q"), (3, "p"), (12, "p")],
    ids=["count", "tuple", "no row", "no lookup"],
)
@pytest.mark.parametrize(("then", "reason"), CHEATS[:2])
def test_forged_leaf(order: str, place: int, part: str, then: type[FalseSums], reason: str) -> None:
    document = digits(BABYBEAR, order, last=3)
    assert_rejected(document, forge(document, ForgedLeaf, place, part, then=then), reason)


def test_forged_tree_of_one_leaf() -> None:
    document = statement(KOALABEAR, inline("t", [lookup("b", "a")], a=[5]), lookup_pow_bits=0)
    assert_rejected(document, forge(document, ForgedLayers, 0), "last check")


@every_field
@pytest.mark.parametrize("cheat", [ZeroOverZeroLeaf, ZeroOverZeroRoot])
def test_zero_over_zero(field: Field, cheat: type[LookupProver]) -> None:
    document = digits(field, last=3)
    assert_rejected(document, forge(document, cheat), "denominator is 0")


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        (["x", "a"], ["y", "a"]),
        (["x"], ["y"]),
        (["x", "a"], ["x", "a", "0"]),
        (["x", "a"], ["x", "a", "1"]),
        (["x", "a"], ["x", "0", "a"]),
        (["x"], ["x", "0"]),
        (["x", "a + 1"], ["y", "a"]),
        (["x", "a", "1"], ["x", "1", "a"]),
    ],
    ids=" ".join,
)
def test_other_bus_or_tuple_does_not_cancel(given: list[str], taken: list[str]) -> None:
    entry = inline("t", [lookup(*given), lookup(*taken, count="-1")], a=[5])
    document = statement(KOALABEAR, entry, lookup_pow_bits=0)
    assert_rejected(document, forge(document, LookupProver), "roots do not add up")
    try_prove().expect_failure(1, STATEMENT, "is not balanced")


@every_field
@pytest.mark.parametrize(("bits", "worked"), [(0, 0), (1, 0), (5, 0), (5, 4)])
def test_too_little_work(field: Field, bits: int, worked: int) -> None:
    document = digits(field, bits=bits)
    assert_rejected(document, forge(document, OtherWitness, worked), "witness is not valid")


@every_field
def test_any_valid_witness_is_accepted(field: Field) -> None:
    document = digits(field, bits=1)
    proof = forge(document, OtherWitness, 5)
    assert proof != prove(document)
    reference_verify(build(document, Path()), proof)
    assert verify(document, proof).status == 0


@every_field
@pytest.mark.parametrize("bits", [0, 3])
def test_other_encodings_of_the_witness(field: Field, bits: int) -> None:
    document = digits(field, bits=bits)
    data = prove(document)
    proof = decode(data)
    assert proof.witness is not None
    for k in range(1, field.degree):
        edited = replace(proof, witness=proof.witness + field(*[0] * k, 1))
        assert_rejected(document, edited.encode(), "not a base element")
    at = len(replace(proof, witness=None).encode()) + SECTION.size
    wrapped = field.encode([proof.witness.words[0] + field.p])
    assert_rejected(document, data[:at] + wrapped + data[at + len(wrapped) :], "p or more")


@every_field
def test_other_sizes(field: Field) -> None:
    document = digits(field)
    data = prove(document)
    proof = decode(data)
    gkr, last_layer = list(proof.gkr), 2 * 3 + 4
    for messages in ([], gkr[:4], gkr[1:], gkr[:-1], gkr[:-last_layer], [*gkr, field(0)], gkr + gkr[-12:]):
        assert_rejected(document, replace(proof, gkr=messages).encode(), "other sizes")

    three = replace(proof, witness=None).encode()
    assert_rejected(document, three, "other sizes")
    size = field.degree * field.word_bytes
    witness, fifth = data[len(three) + SECTION.size :][:size], data[len(three) + SECTION.size + size :]
    for sections in (
        SECTION.pack(4, 1, 1) + witness,
        fifth,
        fifth + SECTION.pack(4, 1, 1) + witness,
        SECTION.pack(4, 0, 1) + fifth,
        SECTION.pack(4, 2, 1) + 2 * witness + fifth,
        SECTION.pack(4, 1, 1) + witness + SECTION.pack(5, len(gkr) // 2, 2) + fifth[SECTION.size :],
        SECTION.pack(4, 1, 1) + witness + SECTION.pack(5, len(gkr) + 2**60, 1) + fifth[SECTION.size :],
        data[len(three) : -1],
        data[len(three) :] + b"\0",
    ):
        assert_rejected(document, three + sections)


@pytest.mark.parametrize("messages", [[], [KOALABEAR(0), KOALABEAR(1)]], ids=["empty", "a root"])
def test_lookup_sections_without_lookups(messages: list[Value]) -> None:
    document = statement(KOALABEAR, table("t", generated(3, "a"), "a"))
    proof = replace(decode(prove(document)), witness=KOALABEAR(0), gkr=messages)
    assert_rejected(document, proof.encode(), "other sizes")


def test_every_value_of_the_gkr() -> None:
    document = digits(GOLDILOCKS, "high")
    proof = decode(prove(document))
    for at in range(len(proof.gkr)):
        gkr = list(proof.gkr)
        gkr[at] += GOLDILOCKS(at % 2, 1 - at % 2)
        assert_rejected(document, replace(proof, gkr=gkr).encode(), "layer")
