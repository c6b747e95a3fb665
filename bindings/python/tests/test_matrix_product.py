"""examples/matrix_product, with provers that cheat."""

import runpy
from types import SimpleNamespace

import cubesum
import numpy as np
import pytest
from cubesum import Commitment, Rejected, Statement, Table

from support import ROOT

SCRIPT = ROOT / "examples" / "matrix_product" / "matrix_product.py"


@pytest.fixture(scope="module")
def example():
    names = SimpleNamespace(**runpy.run_path(str(SCRIPT)))
    names.c, names.key = names.a @ names.b, names.factors.root
    names.wrong = names.c.copy()
    names.wrong[5, 7] += 1
    return names


def test_it_is_short():
    assert len(SCRIPT.read_text().splitlines()) < 40


def test_a_wrong_product(example):
    honest = example.prove(example.factors, example.a, example.b, example.c)
    example.verify(example.key, example.c, honest)
    for proof in (honest, example.prove(example.factors, example.a, example.b, example.wrong)):
        with pytest.raises(Rejected, match="the sumcheck fails"):
            example.verify(example.key, example.wrong, proof)


def test_rounds_of_the_wrong_shape(example):
    rounds, *rest = example.prove(example.factors, example.a, example.b, example.c)
    for changed in (
        rounds[:-1],
        [*rounds, rounds[-1]],
        [*rounds[:-1], (*rounds[-1], example.F(0))],
        [()] * 6,
    ):
        with pytest.raises(Rejected):
            example.verify(example.key, example.c, (changed, *rest))


def test_other_factors_than_the_keys(example):
    """Their sumcheck is flawless, so only the opening can tell."""
    a, b = example.a + 1, example.b
    tables = [Table("a", {"m": a.T.ravel()}), Table("b", {"m": b.ravel()})]
    with Commitment(Statement(example.F, tables)) as other:
        proof = example.prove(SimpleNamespace(root=example.key, open=other.open), a, b, a @ b)
    with pytest.raises(Rejected) as caught:
        example.verify(example.key, a @ b, proof)
    assert "the sumcheck fails" not in str(caught.value)


def cofactor(rows, i):
    """Of row i, in a matrix that has lost its first column."""
    rest = np.delete(rows, i, 0)
    return (-1) ** i * (
        sum(rest[k, 0] * cofactor(rest[:, 1:], k) for k in range(len(rest))) if len(rest) else 1
    )


def test_a_product_chosen_after_the_challenges(example):
    """A verifier that did not observe the product would take this one, which has the true one's value."""
    proof = example.prove(example.factors, example.a, example.b, example.c)
    point = cubesum.Transcript(example.F).observe(example.key, example.c).sample_point(12)
    weights = cubesum.eq_table(example.F, point[6:] + point[:6]).array[:5].astype(object)

    forged = example.c.copy()
    for i in range(5):  # five values of an extension of degree 4 are dependent
        forged[0, i] = (int(forged[0, i]) + cofactor(weights, i)) % example.F.modulus
    values = [cubesum.evaluate(example.F, c.ravel(), point[6:] + point[:6]) for c in (forged, example.c)]
    assert values[0] == values[1] and ((forged - example.c) % example.F.modulus).any()
    with pytest.raises(Rejected):
        example.verify(example.key, forged, proof)
