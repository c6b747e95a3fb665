"""Host arrays of every integer dtype and layout."""

import tracemalloc
from collections import deque

import cubesum
import numpy as np
import program
import pytest
from cases import DEGREE, MODULUS, single, words
from cubesum import Columns, Invalid

WORD_SIZES = ("koalabear", "goldilocks")


def unaligned(array):
    shifted = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


LAYOUTS = {
    "fortran": np.asfortranarray,
    "every other row": lambda a: a[::2],
    "every other column": lambda a: a[:, ::2],
    "one column": lambda a: a[:, 1],
    "one row": lambda a: a[:1],
    "reversed rows": lambda a: a[::-1],
    "reversed last axis": lambda a: a[..., ::-1],
    "broadcast rows": lambda a: np.broadcast_to(a[:1], a.shape),
    "broadcast columns": lambda a: np.broadcast_to(a[:, :1], a.shape),
    "broadcast last axis": lambda a: np.broadcast_to(a[..., :1], a.shape),
    "columns first": lambda a: a.swapaxes(0, 1).copy().swapaxes(0, 1),
    "overlapping": lambda a: np.lib.stride_tricks.as_strided(a, strides=[a.itemsize] * a.ndim),
    "unaligned": unaligned,
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "objects": lambda a: a.astype(object),
    "lists": lambda a: a.tolist(),
    "nothing masked": lambda a: np.ma.array(a, mask=False),
    "rows with nothing masked": lambda a: list(np.ma.array(a, mask=False)),
}


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i2", "u2", "i4", ">i4", "u4", "i8", ">i8", "u8", ">u8"])
@pytest.mark.parametrize("field", WORD_SIZES)
def test_dtypes(cpu, field, dtype):
    limits, largest = np.iinfo(dtype), MODULUS[field] - 1
    low, high = max(limits.min, -largest), min(limits.max, largest)
    statement = single(np.array([[low, high], [0, 1], [low // 2, 100]], dtype), field, sums=["c[0] * c[1]"])
    assert bytes(cubesum.prove(statement, context=cpu)) == program.proof(statement)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", ["base", "ext"])
@pytest.mark.parametrize("field", WORD_SIZES)
def test_layouts(cpu, field, kind, layout):
    array = LAYOUTS[layout](words(field, 37, 4, *([DEGREE[field]] if kind == "ext" else [])))
    plain = np.array(array, words(field, 1).dtype, order="C")
    proofs = {cubesum.prove(single(Columns(a, type=kind), field), context=cpu) for a in (array, plain)}
    assert len(proofs) == 1


def test_a_list_may_mix_negatives_with_large_words(cpu):
    assert cubesum.prove(single([-1, 2**63 + 2], "goldilocks", sums=["c"]), context=cpu).sums == (
        (2**63 + 1, 0),
    )


def test_montgomery_form(cpu):
    plain = words("babybear", 20, 2)
    scaled = Columns((plain.astype(np.uint64) << 32) % MODULUS["babybear"], form="montgomery")
    assert len({cubesum.prove(single(array, "babybear"), context=cpu) for array in (plain, scaled)}) == 1


@pytest.mark.parametrize(
    "view", [lambda a: a, lambda a: a.view(np.int32), lambda a: a.T, lambda a: a[::2, 1:]]
)
def test_words_are_read_in_place(cpu, view):
    array = view(words("koalabear", 512, 256))
    tracemalloc.start()
    cubesum.Session(single(array), context=cpu).close()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 2


P = MODULUS["koalabear"]
MASKED = np.ma.array([[1, 2], [999, 4]], mask=[[0, 0], [1, 0]])


class Wrapper:
    """As a variable of a netCDF file is."""

    def __array__(self, dtype=None, copy=None):
        return MASKED


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([1.0, 2.0]), "holds float64"),
        (MASKED[:, 0], "row 1, column c: is masked"),
        (MASKED.T, "row 0, column c[1]: is masked"),
        (MASKED.astype(object), "row 1, column c[0]: is masked"),
        (tuple(MASKED), "row 1, column c[0]: is masked"),
        (deque(MASKED), "row 1, column c[0]: is masked"),
        (Wrapper(), "row 1, column c[0]: is masked"),
        ([1, np.ma.masked], "row 1, column c: is masked"),
        ([[1, np.ma.array(999, mask=True)]], "row 0, column c[1]: is masked"),
        (Columns([[np.ma.masked_equal([1, 2, 3, 4], 3)]], type="ext"), "row 0, column c[0]: is masked"),
        (np.array([1, np.nan]), "row 1, column c: is masked or missing"),
        ([1, None], "row 1, column c: is masked or missing"),
        ("12", "has the shape"),
        ([[1, 2], [3, 2.0]], "row 1, column c[1]: must be an integer, not 2.0"),
        ([[1, 2], [3]], "row 0, column c: must be an integer"),
        ([0, 2**70], f"row 1, column c: {2**70} is out of range"),
        (np.array([[0, 0], [0, 0], [P, 0]], np.uint32), f"row 2, column c[0]: {P} is out of range"),
        (np.array([[0, -P]]), f"row 0, column c[1]: {-P} is out of range"),
        (np.array([0, 2**32]), f"row 1, column c: {2**32} is out of range"),
        (Columns(np.array([[[0] * 4, [0, 0, P, 0]]]), type="ext"), "row 0, column c[1]: "),
        (np.zeros((2, 2, 4), int), "has the shape (2, 2, 4)"),
        (np.zeros((2, 0), int), "has 0 columns"),
        (Columns(np.zeros((2, 3), int), type="ext"), "has the shape (2, 3), not (rows, 4)"),
        (Columns([1], type="extension"), "type: must be 'base' or 'ext'"),
        (Columns([1], form=None), "form: must be"),
    ],
)
def test_bad_arrays(cpu, array, message):
    with pytest.raises(Invalid) as caught:
        cubesum.prove(single(array), context=cpu)
    assert str(caught.value).startswith(f'table "t": data "c": {message}')
