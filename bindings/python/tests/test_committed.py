"""Witness columns, keys, and the commitment by itself."""

import gc
import hashlib
import pickle
import weakref
from dataclasses import replace

import cubesum
import numpy as np
import program
import pytest
from cases import DEGREE, FIELDS, example, play, single, with_witness, words
from cubesum import (
    Columns,
    Commitment,
    Evaluations,
    HeightBound,
    Invalid,
    Key,
    KeyTable,
    Rejected,
    Session,
    Shape,
    Statement,
    Table,
)


@pytest.mark.parametrize(
    ("field", "order", "merkle_hash"),
    [("babybear", "low", "sha256"), ("koalabear", "high", "poseidon2"), ("goldilocks", "high", "sha256")],
)
def test_a_key_from_shapes_verifies_the_programs_proof(field, order, merkle_hash, cpu):
    plain = replace(example(field, order), hash=merkle_hash)
    statement, shapes = with_witness(plain), with_witness(plain, hide=True)
    key = cubesum.create_key(shapes, context=cpu)
    proof = cubesum.prove(statement, context=cpu, key=bytes(key))
    assert bytes(proof) == program.proof(statement)
    cubesum.verify(shapes, proof, context=cpu)

    verified = pickle.loads(pickle.dumps(key)).verify(bytes(proof), plain.publics)
    assert verified.sums == proof.sums == cubesum.prove(plain, context=cpu).sums
    assert verified.heights == {"tall": 70, "short": 3, "counter": 70, "digits": 70, "allowed": 10}
    assert (verified.commitment, tuple(verified.heights.values())) == (proof.commitment, proof.heights)
    assert verified.soundness >= 100
    assert proof.key_digest == key.digest == hashlib.sha256(bytes(key)).digest()
    assert proof.publics[1] == tuple(plain.publics["r"])
    assert 0 < proof.opening_bytes < len(bytes(proof)) <= key.max_proof_bytes
    assert (key.field, key.order, key.hash, key.slabs, key.publics) == (
        field,
        order,
        merkle_hash,
        4,
        ("k", "r"),
    )
    assert key.tables["short"] == KeyTable(min_rows=3, max_rows=4, sum_count=2)


def counting(array, start=0, **options):
    data = {"n": Columns(array, witness=True)}
    table = Table("t", data, zero=["is_first * (n - start)"], sums=["n"], min_rows=2, max_rows=9, **options)
    return Statement("koalabear", [table], publics={"start": start})


def test_one_key_serves_any_height_and_publics(cpu):
    key = cubesum.create_key(counting(Shape()), context=cpu)
    assert key.tables == {"t": KeyTable(min_rows=2, max_rows=9, sum_count=1)}
    assert key == cubesum.create_key(counting([0.5] * 4, start=7), context=cpu)  # no witness is read
    for start, height in ((3, 2), (5, 9)):
        proof = cubesum.prove(counting(np.arange(height) + start, start), context=cpu, key=key)
        assert key.verify(proof, {"start": start}).heights == {"t": height}
    with pytest.raises(Rejected):
        key.verify(proof, {"start": 4})
    with pytest.raises(Rejected):
        key.verify(bytes(proof)[:-1], {"start": 5})
    for publics, phrase in (
        (None, "start"),
        ({"start": 5, "end": 1}, "end"),
        ({"start": 0.5}, 'publics "start"'),
    ):
        with pytest.raises(Invalid, match=phrase):
            key.verify(proof, publics)
    with pytest.raises(Invalid, match="120"):
        key.verify(proof, {"start": 5}, min_bits=120)


def budgeted(left, right, *bounds):
    tables = [
        Table(name, {"a": Columns(array, witness=True)}, sums=["a"], min_rows=0)
        for name, array in (("left", left), ("right", right))
    ]
    return Statement("koalabear", tables, height_bounds=bounds)


def test_a_key_holds_joint_bounds_on_the_heights(cpu):
    bounds = HeightBound({"left": 2, "right": 1}, 3), HeightBound({"right": 2**62}, below=2**64 - 1)
    key = cubesum.create_key(
        budgeted(Shape(), Shape(), *bounds), context=cpu
    )  # one row each would break them
    assert key.height_bounds == bounds
    proof = cubesum.prove(budgeted([], [4, 5], *bounds), context=cpu, key=key)
    assert key.verify(proof).heights == {"left": 0, "right": 2}
    with pytest.raises(Invalid, match="height bound 0: .* add up to 3, which is not below 3"):
        cubesum.prove(budgeted([3], [4], *bounds), context=cpu)


@pytest.mark.parametrize(
    ("bound", "phrase"),
    [
        ({"weights": {}, "below": 1}, "must be a HeightBound"),
        (HeightBound([1, 2], 9), "weights: must be a dict"),
        (HeightBound({"middle": 1}, 9), 'weights "middle": the statement has no such table'),
        (HeightBound({"left": -1}, 9), 'weights "left": -1 is out of range'),
        (HeightBound({}, 2**64), "below: .* is out of range"),
    ],
)
def test_bad_height_bounds(cpu, bound, phrase):
    with pytest.raises(Invalid, match=rf"height_bounds\[0\]: {phrase}"):
        cubesum.create_key(budgeted([1], [2], bound), context=cpu)


def test_a_key_binds_the_fixed_columns(cpu):
    statement = single([1, 2], sums=["c"])
    key, plain = cubesum.create_key(statement, context=cpu), cubesum.prove(statement, context=cpu)
    keyed = cubesum.prove(statement, context=cpu, key=key)
    assert key.verify(keyed).commitment == bytes(32)
    cubesum.verify(statement, keyed, context=cpu)
    for other, commitment in [(single([2, 1], sums=["c"]), None), (statement, b"mine")]:
        with pytest.raises(Rejected):
            cubesum.verify(other, keyed, context=cpu, commitment=commitment)
    assert (plain.key_digest, plain.commitment, plain.heights, plain.publics) == (None, None, (), ())
    with pytest.raises(Rejected):
        key.verify(plain)
    with pytest.raises(Invalid, match="key"):
        cubesum.prove(single([2, 1], sums=["c"]), context=cpu, key=key)
    with pytest.raises(Invalid):
        Key(bytes(key)[:20])


@pytest.mark.parametrize(
    ("statement", "phrase"),
    [
        (counting(Shape()), 'table "t": has only shapes'),
        (counting(Shape(), rows=4), 'data "n": is only a Shape'),
        (counting(Shape(0)), "has 0 columns"),
        (counting([0, 1], rows=2, slab_rows=2), "both rows and slab_rows"),
        (counting([0] * 10), 'table "t"'),
        (replace(counting([0, 1]), hash="md5"), "hash: must be 'sha256' or 'poseidon2'"),
        (replace(counting([0, 1]), slabs=3), "slabs: "),
        (single(Columns([1], witness=1)), "witness: must be a bool"),
    ],
)
def test_bad_statements_are_named(statement, phrase, cpu):
    with pytest.raises(Invalid, match=phrase):
        cubesum.prove(statement, context=cpu)


@pytest.mark.parametrize("field", FIELDS)
def test_an_opening_proves_what_a_session_leaves_open(field, cpu):
    statement, point = example(field, kind="sums"), words(field, 7, DEGREE[field])
    with Session(statement, context=cpu) as session:
        values = play(session, point)[2]["tall"]
    assert "c[2]'" in values
    true, false = ({"tall": Evaluations(point, values | change)} for change in ({}, {"c[2]'": 1}))
    with Commitment(statement, context=cpu) as commitment:
        with pytest.raises(Rejected):
            commitment.open(false)
        opening = commitment.open(true)
    shapes = with_witness(statement, hide=True)
    tall, short = shapes.tables
    shapes = replace(statement, tables=[tall, replace(short, rows=3)])
    cubesum.verify_opening(shapes, commitment.root, true, opening)
    for root, claims in ((commitment.root, false), (bytes(32), true)):
        with pytest.raises(Rejected):
            cubesum.verify_opening(shapes, root, claims, opening)


@pytest.mark.parametrize(
    ("claims", "phrase"),
    [
        ({"u": Evaluations([1], {"c": 1})}, 'claims "u": is no table'),
        ({"t": Evaluations([1, 2], {"c": 1})}, "point: has 2 coordinates, not 1"),
        ({"t": Evaluations([1], {"c'": 1})}, '"c" is missing'),
        ({"t": Evaluations([1], {"c": 1, "d": 1})}, 'values "d": is no column'),
        ({"t": {"c": 1}}, "must be a Evaluations"),
    ],
)
def test_bad_claims_are_named(claims, phrase):
    with pytest.raises(Invalid, match=phrase):
        cubesum.verify_opening(single([4, 5]), bytes(32), claims, b"")


def test_a_commitment_keeps_its_arrays_until_it_or_its_context_closes():
    array, claims = np.array([4, 5], np.uint32), {"t": Evaluations([3], {"c": 7})}
    alive, context = weakref.ref(array), cubesum.Context(backend="cpu")
    commitment = Commitment(Statement("babybear", [Table("t", {"c": array})]), context=context)
    del array
    gc.collect()
    assert alive() is not None and commitment.open(claims)
    context.close()
    with pytest.raises(Invalid, match="the commitment is closed"):
        commitment.open(claims)
    commitment.close()
    gc.collect()
    assert alive() is None
