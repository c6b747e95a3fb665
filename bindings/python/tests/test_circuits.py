"""Counted and periodic columns, public arrays and lookups, empty tables, names, and `check`."""

from dataclasses import replace
from pathlib import Path

import cubesum
import pytest
from cases import FIELDS, circuit, single
from cubesum import (
    Columns,
    Commitment,
    Constraint,
    Counts,
    Evaluations,
    Invalid,
    Lookup,
    Periodic,
    Rejected,
    Session,
    Shape,
    Statement,
    Table,
)

import support
from support import STATEMENT


def written(digits, field="koalabear", pin=(4, 7)):
    """The file of `circuit`."""
    first = {
        "name": "digits",
        "data": [
            {"periodic": [[1], [0]], "columns": ["even"]},
            {"values": [[digit] for digit in digits], "columns": ["d"], "witness": True},
        ],
        "min_rows": 0,
        "max_rows": 4200,
        "zero": [{"name": "even rows", "of": "even * (d - 1) * (d - 2) * (d - 9)"}],
        "sums": [{"of": "d * row_index"}],
        "lookups": [{"name": "a digit", "bus": "range", "values": ["d"]}],
    }
    second = {
        "name": "allowed",
        "data": [{"counts": True, "rows": 10, "columns": ["uses"]}],
        "lookups": [{"bus": "range", "values": ["row_index"], "count": "-uses"}],
    }
    lookups = [{"bus": "range", "values": [f"pin[{index}]"]} for index in range(2)]
    top = {"version": 1, "field": field, "publics": {"pin[2]": pin}, "lookup_pow_bits": 4}
    return {**top, "lookups": lookups, "tables": [first, second]}


@pytest.mark.parametrize("field", FIELDS)
def test_one_key_for_runs_of_any_length(cpu, field):
    key = cubesum.create_key(circuit(Shape(), field), context=cpu)
    for digits in ([2, 0, 9, 2, 1], []):
        statement = circuit(digits, field)
        proof = cubesum.prove(statement, context=cpu, key=key)
        assert bytes(proof) == support.prove(written(digits, field), "--threads", 1)
        cubesum.verify(statement, proof, context=cpu)
        verified = key.verify(proof, {"pin[2]": [4, 7]})
        assert verified.heights == {"digits": len(digits), "allowed": 10}
        assert verified.sums == (sum(row * digit for row, digit in enumerate(digits)),)
        assert key.verify(proof, dict(zip(key.publics, proof.publics, strict=True))) == verified
        with pytest.raises(Rejected):
            key.verify(proof, {"pin[2]": [7, 4]})
    assert support.run("keygen", STATEMENT, "-o", "out.key", *support.CPU).status == 0
    assert Path("out.key").read_bytes() == bytes(key)


@pytest.mark.parametrize(
    ("digits", "pin", "words"),
    [
        ([2, 0, 12], (4, 7), 'row 2: constraint 0 "even rows"'),
        ([2, 12], (4, 7), 'row 1, lookup 0 "a digit"'),
        ([2], (4, 70), "(70) is not listed"),
    ],
)
def test_diagnoses_are_the_programs(cpu, digits, pin, words):
    expected = support.diagnosis(written(digits, pin=pin))
    circuit(digits, pin=pin).save("saved.json")
    for statement in (circuit(digits, pin=pin), Statement.load("saved.json")):
        for function in (cubesum.check, cubesum.prove):
            with pytest.raises(Rejected) as caught:
                function(statement, context=cpu)
            assert str(caught.value) == expected and words in expected


def test_check_passes_a_true_statement(cpu):
    assert (
        cubesum.check(circuit(), context=cpu)
        is cubesum.check(single([1, 1], zero=["c - 1"]), context=cpu)
        is None
    )


def test_periodic_columns_have_no_evaluation(cpu):
    statement = Statement(
        "babybear", [Table("t", {"k": Periodic([[1, 2], [3, 4]]), "a": [5, 6, 7]}, sums=["k[1] * a"])]
    )
    with Commitment(statement, context=cpu) as commitment, Session(statement, context=cpu) as session:
        assert session.sums == (2 * 5 + 4 * 6 + 2 * 7,)
        for challenge in (1, 0):
            session.bind(challenge)
        assert session.evaluations() == {"t": {"a": 6}}
        claims = {"t": Evaluations([1, 0], {"a": 6})}
        cubesum.verify_opening(statement, commitment.root, claims, commitment.open(claims))


def test_only_a_proof_counts(cpu):
    for kind in (Session, Commitment):
        with pytest.raises(Invalid, match="counted"):
            kind(circuit(), context=cpu)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"k": Periodic([1, 2])}, {}, "one of them must give its rows"),
        ({"k": Periodic([1, 2], rows=0)}, {}, 'data "k": rows: must be at least 1'),
        ({"k": Periodic([1, 2, 3], rows=3)}, {}, 'data "k": .*power of two'),
        ({"k": Periodic([], rows=3)}, {}, 'data "k": .*power of two'),
        ({"k": Periodic([1, 0.5], rows=3)}, {}, 'data "k": row 1, column k: must be an integer'),
        ({"k": Columns(Periodic([1], rows=3), witness=True)}, {}, "is no witness"),
        ({"k": Periodic([1], rows=3)}, {"max_rows": 2}, "3 rows"),
        ({"a": [1], "n": Counts(rows=2)}, {}, 'data "n": has 2 rows, and the table has 1'),
        ({"n": Counts(rows=2)}, {}, "lookup"),
        ({"a": []}, {}, "rows"),
        ({"a": [1]}, {"max_rows": 0}, "max_rows: must be at least 1"),
        ({"a": [0]}, {"zero": [Constraint("a", name=3)]}, r"zero\[0\]: name: must be a string"),
        ({"a": [0]}, {"lookups": [Lookup("b", [], name="x" * 256)]}, r"lookups\[0\]: .*255"),
    ],
)
def test_bad_tables(cpu, data, options, message):
    with pytest.raises(Invalid, match=message):
        cubesum.check(Statement("koalabear", [Table("t", data, sums=["1"], **options)]), context=cpu)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"publics": {"pin[2]": [1]}}, r'^publics "pin\[2\]": has 1 values, not 2'),
        ({"publics": {"pin[2]": 1}}, "must be a list"),
        ({"publics": {"pin[0]": []}}, "1 or more"),
        ({"publics": {"pin[2]": [1, 0.5]}}, r'^publics "pin\[1\]": must be an integer'),
        ({"lookups": [Lookup("range", ["d"])]}, r"^lookups\[0\]: values\[0\]: "),
        ({"lookups": Lookup("range", [])}, "^lookups: must be a list"),
    ],
)
def test_bad_publics(cpu, change, message):
    with pytest.raises(Invalid, match=message):
        cubesum.check(replace(circuit(), **change), context=cpu)
