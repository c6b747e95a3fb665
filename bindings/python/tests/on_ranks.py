"""What each rank runs for test_ranks.py and test_gpu.py. The argument names the scenario."""

import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cubesum
import numpy as np
from cases import (
    MODULUS,
    ORDERS,
    TALL,
    circuit,
    example,
    own_share,
    play,
    single,
    tall_digits,
    uploaded,
    with_witness,
)
from cubesum import Commitment, Context, Evaluations, Invalid, Rejected, Session
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
IS_LAST = WORLD.rank == WORLD.size - 1


@contextmanager
def raises(kind, words, shared=True):
    try:
        yield
    except kind as error:
        assert words in str(error) and getattr(error, "shared", shared) == shared, error
    else:
        raise AssertionError(f"no {kind.__name__}")


class Unreadable:
    def __array__(self, *_, **__):
        raise OSError("the disk is gone")


def same_as_alone(context):
    assert (context.description.rank, context.description.ranks) == (WORLD.rank, WORLD.size)
    for order in ORDERS:
        statement = example(order=order, height=TALL)
        assert sorted(np.concatenate(WORLD.allgather(context.rows(TALL, order)))) == list(range(TALL))
        expected, own = Path(f"{order}.proof").read_bytes(), own_share(statement, context)
        assert bytes(cubesum.prove(statement, context=context)) == expected
        cubesum.verify(own, expected, context=context)
        with Session(own, context=context) as shared, Session(statement) as alone:
            assert play(shared, range(2, 14)) == play(alone, range(2, 14))


def committed_as_alone(context):
    statement = replace(with_witness(example(order="high", kind="sums", height=TALL)), slabs=8)
    key, expected = cubesum.create_key(statement), cubesum.prove(statement)
    assert cubesum.create_key(statement, context=context) == key
    assert cubesum.prove(statement, context=context) == expected
    assert cubesum.prove(own_share(statement, context, "slab_rows"), context=context, key=key) == expected
    with raises(Invalid, "Context.slab_rows"):
        cubesum.prove(own_share(statement, context), context=context)

    fixed = single(np.arange(TALL), sums=["c"])
    proof = cubesum.prove(fixed, context=context, key=cubesum.create_key(fixed))
    cubesum.verify(own_share(fixed, context, "slab_rows"), proof, context=context)
    with Context(comm=WORLD, backend="cpu", timeout=60, slabs=fixed.slabs) as slabbed:
        own = own_share(fixed, slabbed)
        with Commitment(own, context=slabbed) as commitment, Session(own, context=slabbed) as session:
            claims = {"t": Evaluations(range(2, 14), play(session, range(2, 14))[2]["t"])}
            with raises(Invalid, "claims"):
                commitment.open(None if IS_LAST else claims)
            cubesum.verify_opening(fixed, commitment.root, claims, commitment.open(claims))


def circuits_as_alone(context):
    digits = tall_digits()
    whole = circuit(digits, order="high", slabs=4)
    own = circuit(digits[context.slab_rows(TALL, "high", 4)], order="high", slabs=4)
    own = replace(own, tables=[replace(own.tables[0], slab_rows=TALL), own.tables[1]])
    assert cubesum.prove(own, context=context) == cubesum.prove(whole)
    digits[-1] = 12
    with raises(Rejected, f'(12) is not listed in table "allowed"; table "digits", row {TALL - 1}'):
        cubesum.check(whole, context=context)


def toolkit_as_alone(context):
    field, array, point = "koalabear", np.arange(2 * TALL).reshape(TALL, 2) ** 2, range(2, 14)
    for order in ORDERS:
        own, ranks = context.rows(TALL, order), {"order": order, "context": context}
        assert cubesum.evaluate(field, array[own], point, rows=TALL, **ranks) == cubesum.evaluate(
            field, array, point
        )
        folded = cubesum.fold(field, array, point[:2], order=order).array[context.folded_rows(TALL, 2, order)]
        assert np.array_equal(cubesum.fold(field, array, point[:2], **ranks).array, folded)
        weights = cubesum.eq_table(field, point).array[context.rows(2**12, order)]
        assert np.array_equal(cubesum.eq_table(field, point, **ranks).array, weights)
        following = cubesum.compute(field, "c[0]'", {"c": array[own]}, rows=TALL, **ranks)
        assert np.array_equal(following, np.roll(array[:, 0], -1)[own])
    with raises(Invalid, "point"):
        cubesum.evaluate(field, array, [] if IS_LAST else point, context=context)


def one_rank_fails(context):
    column, where = np.arange(TALL), f"(on rank {WORLD.size - 1})"
    good = single(column, sums=["c"])
    with raises(Invalid, f"holds float64, not integers {where}"):
        cubesum.prove(single(column / 2, sums=["c"]) if IS_LAST else good, context=context)
    with raises(Invalid, f"row {TALL - 1}, column c"):
        Session(single(np.append(column[1:], MODULUS["koalabear"])), context=context)
    with raises(OSError if IS_LAST else cubesum.Failed, "the disk is gone"):
        cubesum.prove(single(Unreadable()) if IS_LAST else good, context=context)
    with raises(Invalid, "disagree"):
        cubesum.prove(replace(good, order="high") if IS_LAST else good, context=context)
    proof = bytes(cubesum.prove(good, context=context))
    with raises(Rejected, where):
        cubesum.verify(good, proof[:-1] if IS_LAST else proof, context=context)
    with Session(good, context=context) as session:
        with raises(Invalid, "challenge"):
            session.bind("one" if IS_LAST else 1)
        assert play(session, [0] * 11 + [1])[2] == {"t": {"c": (2048, 0, 0, 0)}}
    for bad, words in (({"threads": -1}, where), ({"timeout": -1}, "timeout"), ({"device": 0}, where)):
        with raises(Invalid, words):
            Context(comm=WORLD, backend="cpu", **(bad if IS_LAST else {}))


def one_rank_leaves():
    """Its own code fails while the others go on calling."""
    kind, words = (KeyError, "mistake") if IS_LAST else (cubesum.Failed, "a rank has closed its context")
    with raises(kind, words, shared=False), Context(comm=WORLD, backend="cpu", timeout=60) as context:
        session = Session(example(), context=context)
        if IS_LAST:
            raise KeyError("mistake")
        with raises(Invalid, "statement"):
            cubesum.prove(None, context=context)
        if WORLD.rank == 0:
            cubesum.prove(example(), context=context)
        session.bind(1)
    with raises(Invalid, "the context is closed", shared=False):
        context.rows(1)


def work():
    one_rank_leaves()
    context = Context(comm=WORLD, backend="cpu", timeout=60)
    one_rank_fails(context)
    same_as_alone(context)
    if WORLD.size == 3:
        committed_as_alone(context)
    else:
        circuits_as_alone(context)
        toolkit_as_alone(context)
    session = Session(example(), context=context)
    if WORLD.size == 2:  # otherwise all is left open until Python ends
        MPI.Finalize()
        with raises(Invalid, "the session is closed", shared=False):
            session.polynomials()
    return session


def gpu():
    import cupy

    with Context(comm=WORLD, backend="cuda", timeout=120) as context:
        cupy.cuda.Device(context.description.device).use()

        def on_gpu(statement):
            return uploaded(statement, cupy.asarray)

        low, high = (example(order=order, height=TALL) for order in ORDERS)
        for statement in (
            on_gpu(low),
            on_gpu(own_share(low, context)),
            on_gpu(own_share(high, context)),
            high,
        ):
            expected = Path(f"{statement.order}.proof").read_bytes()
            assert bytes(cubesum.prove(statement, context=context)) == expected
        with raises(Invalid, "Table(rows=height)"):
            cubesum.prove(on_gpu(high), context=context)


left_open = globals()[sys.argv[1]]()
print("done")
