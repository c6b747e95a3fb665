"""The calls on whole columns, against the same work on single values."""

import re

import cubesum
import numpy as np
import pytest
from cases import DEGREE, FIELDS, ORDERS, single, words
from cubesum import Columns, Field, Invalid, Session

KOALA = Field("koalabear")


def ext(field, *shape):
    return Columns(words(field.name, *shape, field.degree), type="ext")


def values(field, column):
    return [field(row) for row in (column.array if isinstance(column, Columns) else column)]


def bits(row, count):
    return [row >> bit & 1 for bit in range(count)]


@pytest.fixture(params=FIELDS)
def field(request):
    return Field(request.param)


@pytest.mark.parametrize("variables", [0, 3])
def test_eq_table(cpu, field, variables):
    point = values(field, ext(field, variables))
    expected = [cubesum.eq(field, point, bits(row, variables)) for row in range(2**variables)]
    assert values(field, cubesum.eq_table(field, point, context=cpu)) == expected


def test_evaluate(cpu, field):
    point, base, wide = values(field, ext(field, 3)), words(field.name, 6, 2), ext(field, 6)

    def expected(column):
        return sum(cubesum.eq(field, point, bits(row, 3)) * v for row, v in enumerate(values(field, column)))

    assert cubesum.evaluate(field, base, point, context=cpu) == (expected(base[:, 0]), expected(base[:, 1]))
    assert cubesum.evaluate(field, base[:, :1], point, context=cpu) == (expected(base[:, 0]),)
    assert cubesum.evaluate(field, wide, point, order="high", context=cpu) == expected(wide)


def test_one_fold(cpu):
    r = KOALA([1, 2, 3, 4])
    assert values(KOALA, cubesum.fold(KOALA, [1, 2, 7], [r], context=cpu)) == [1 + r, 7 - 7 * r]
    assert values(KOALA, cubesum.fold(KOALA, [1, 2, 7], [r], order="high", context=cpu)) == [
        1 + 6 * r,
        2 - 2 * r,
    ]


@pytest.mark.parametrize("order", ORDERS)
def test_folds_end_where_a_session_does(cpu, field, order):
    challenges, array = values(field, ext(field, 4)), words(field.name, 11, 3)
    half = cubesum.fold(field, array, challenges[:2], order=order, context=cpu)
    assert half.array.shape == (len(cpu.folded_rows(11, 2, order)), 3, DEGREE[field.name])
    last = cubesum.fold(field, half, challenges[2:], order=order, context=cpu)
    statement = cubesum.Statement(field, single(array).tables, order=order)
    with Session(statement, context=cpu) as session:
        for challenge in challenges:
            session.bind(challenge)
        assert values(field, last.array[0]) == list(session.evaluations()["t"].values())


def test_combine(cpu, field):
    array, weights = words(field.name, 5, 3), values(field, ext(field, 3))
    expected = [sum(w * cell for w, cell in zip(weights, row, strict=True)) for row in array]
    assert values(field, cubesum.combine(field, array, weights, context=cpu)) == expected


def test_compute(cpu, field):
    a, e, r = words(field.name, 5), ext(field, 5), field(words(field.name, field.degree))
    numbers = a.tolist()
    base = cubesum.compute(field, "a * a' - k", {"a": a}, publics={"k": 3}, next="repeat", context=cpu)
    following = numbers[1:] + numbers[-1:]
    assert base.tolist() == [(x * y - 3) % field.modulus for x, y in zip(numbers, following, strict=True)]
    assert values(field, cubesum.compute(field, "r - a", {"a": a}, publics={"r": r}, context=cpu)) == [
        r - x for x in numbers
    ]
    assert values(field, cubesum.compute(field, "e^3", {"e": e}, context=cpu)) == [
        x**3 for x in values(field, e)
    ]


def test_compute_without_arrays(cpu):
    data = {"k": cubesum.Periodic([10, 20], rows=5)}
    result = cubesum.compute(KOALA, "k + row_index * s[1]", data, publics={"s[2]": [0, 2]}, context=cpu)
    assert result.tolist() == [10, 22, 14, 26, 18]


def test_invert(cpu, field):
    base, wide = words(field.name, 7, 2), ext(field, 7)
    expected = [[pow(cell, -1, field.modulus) for cell in row] for row in base.tolist()]
    assert cubesum.invert(field, base, context=cpu).tolist() == expected
    assert values(field, cubesum.invert(field, wide, context=cpu)) == [1 / x for x in values(field, wide)]
    assert cubesum.invert(field, [1, 0, -1], keep_zeros=True, context=cpu).tolist() == [
        1,
        0,
        field.modulus - 1,
    ]


@pytest.mark.parametrize(
    ("function", "arguments", "start"),
    [
        (cubesum.evaluate, ([1, 2, 3], [1]), "point: has 1 coordinates, and 3 rows take 2"),
        (cubesum.evaluate, ([1] * 16, KOALA(1)), "point: must be a list of values"),
        (cubesum.evaluate, ([1.5, 2], [1]), 'data "array": row 0'),
        (cubesum.evaluate, (cubesum.Periodic([1], rows=2), [1]), 'data "array": is only a Periodic'),
        (cubesum.fold, ([1, 2], [1, 2]), "challenges: are 2, and 2 rows have 1"),
        (cubesum.combine, ([[1, 2]], [1]), "weights: are 1, and the array has 2"),
        (cubesum.eq_table, ([1] * 41,), "point: has 41"),
        (cubesum.invert, ([1, 0],), "row 1, column 0: 0 has no inverse"),
        (cubesum.compute, ("b", {"a": [1]}), "expression: "),
        (cubesum.compute, ("a", [1]), "data: must be a dict"),
        (cubesum.compute, ("a", {"a": cubesum.Shape()}), "has only shapes"),
    ],
)
def test_bad_input(cpu, function, arguments, start):
    with pytest.raises(Invalid, match=f"^{re.escape(start)}"):
        function(KOALA, *arguments, context=cpu)
    with pytest.raises(Invalid, match=r"^field: "):
        function("mersenne", *arguments, context=cpu)


def test_no_rows(cpu):
    nothing = np.empty(0, int)
    assert cubesum.compute(KOALA, "a + 1", {"a": nothing}, context=cpu).shape == (0,)
    assert cubesum.invert(KOALA, nothing, context=cpu).shape == (0,)
