"""Proofs are the program's, and wrong ones are rejected."""

import pickle
from dataclasses import replace

import cubesum
import numpy as np
import program
import pytest
from cases import FIELDS, KINDS, MODULUS, ORDERS, example, lookup_tables, single
from cubesum import Proof, Rejected, Statement, Sum

import support


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("field", FIELDS)
def test_same_bytes_as_the_program(cpu, field, order, kind):
    statement = example(field, order, kind)
    expected = program.proof(statement)
    assert bytes(cubesum.prove(statement, context=cpu)) == expected
    cubesum.verify(statement, expected, context=cpu)


def test_defaults_are_those_of_a_file():
    lookups = [{"bus": "b", "values": ["c'"]}, {"bus": "b", "values": ["c"], "count": "-1"}]
    table = {"name": "t", "data": [{"values": [[1], [2], [3]], "columns": ["c"]}], "lookups": lookups}
    expected = support.prove({"version": 1, "field": "goldilocks", "tables": [table]})
    statement = single([1, 2, 3], "goldilocks", lookups=[cubesum.Lookup(**entry) for entry in lookups])
    assert bytes(cubesum.prove(statement)) == expected


def test_version_is_the_programs():
    assert cubesum.__version__ in support.run("--version").stdout.split()


def test_a_proof_is_its_bytes(cpu):
    proof = cubesum.prove(single([1, 2, -4], sums=["c", "c^2"]), context=cpu)
    assert proof.sums == ((MODULUS["koalabear"] - 1, 0, 0, 0), (21, 0, 0, 0))
    for again in (Proof(bytes(proof)), Proof(bytearray(bytes(proof))), pickle.loads(pickle.dumps(proof))):
        assert again == proof and hash(again) == hash(proof) and again.sums == proof.sums


def test_one_row_takes_an_empty_point(cpu):
    statement = single(np.array([5]), "goldilocks", sums=[Sum("c", eq=[])])
    assert bytes(cubesum.prove(statement, context=cpu)) == program.proof(statement)


def test_wrong_proofs(cpu):
    statement = single([1, 2, 3], sums=["c^2"])
    stored = bytes(cubesum.prove(statement, context=cpu))
    for wrong in (b"", stored[:-1], stored + b"\0", stored[:-4] + bytes([stored[-4] ^ 1]) + stored[-3:]):
        with pytest.raises(Rejected):
            cubesum.verify(statement, wrong, context=cpu)
    with pytest.raises(Rejected):
        Proof(stored[:-1])
    with pytest.raises(Rejected, match="other data"):
        cubesum.verify(single([1, 3, 2], sums=["c^2"]), stored, context=cpu)
    with pytest.raises(Rejected, match="another statement"):
        cubesum.verify(single([1, 2, 3], sums=["c^3"]), stored, context=cpu)


def test_commitment(cpu):
    statement = example()
    proof = cubesum.prove(statement, context=cpu, commitment=b"a\0b")
    cubesum.verify(statement, proof, context=cpu, commitment=bytearray(b"a\0b"))
    for other in (None, b"a", b"a\0c"):
        with pytest.raises(Rejected, match="other data"):
            cubesum.verify(statement, proof, context=cpu, commitment=other)


@pytest.mark.parametrize(
    "statement",
    [
        single(np.array([1, 2]), sums=[Sum("c", equals=4)]),
        single(np.array([0, 1, 2]), zero=["c^2 - c"]),
        Statement("babybear", lookup_tables(20)[:1], lookup_pow_bits=0),
    ],
)
def test_false_claims_have_the_programs_message(cpu, statement):
    with pytest.raises(Rejected) as caught:
        cubesum.prove(statement, context=cpu)
    assert str(caught.value) == support.diagnosis(program.document(statement))


def test_a_statement_sees_changes_to_its_arrays(cpu):
    column = np.array([1, 2, 3])
    statement = replace(single(column, sums=["c"]), order="high")
    cpu.compile(statement)
    column[0] = 11
    assert cubesum.prove(statement, context=cpu).sums == ((16, 0, 0, 0),)


def test_counts_that_wrap_need_free_count(cpu):
    def weighted(**keys):
        return single([10**9, 10**9, 130706433], lookups=[cubesum.Lookup("b", ["99"], count="c", **keys)])

    proof = cubesum.prove(weighted(free_count=True), context=cpu)
    with pytest.raises(cubesum.Invalid, match="could wrap"):
        cubesum.prove(weighted(), context=cpu)
    with pytest.raises(cubesum.Invalid, match="could wrap"):
        cubesum.verify(weighted(), proof, context=cpu)
    with pytest.raises(cubesum.Invalid, match="free_count: must be a bool"):
        cubesum.prove(weighted(free_count="no"), context=cpu)


def test_the_floor_of_soundness(cpu):
    lookups = [cubesum.Lookup("b", ["c"] * 2047, count=count) for count in ("1", "-1")]
    weak = cubesum.Statement("babybear", single([1] * 4096, lookups=lookups).tables, lookup_pow_bits=0)
    proof = cubesum.prove(weak, context=cpu, min_bits=99)
    cubesum.verify(weak, proof, context=cpu, min_bits=99)
    with pytest.raises(cubesum.Invalid, match="99.6 bits, below the floor of 100"):
        cubesum.prove(weak, context=cpu)
    with pytest.raises(cubesum.Invalid, match="99.6 bits, below the floor of 100"):
        cubesum.verify(weak, proof, context=cpu)
