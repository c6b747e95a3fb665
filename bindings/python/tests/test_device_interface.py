"""What the binding makes of a device array, on a stand-in in host memory. test_gpu.py has the real ones."""

import cubesum
import numpy as np
import pytest
from cases import MODULUS, single, words
from cubesum import Columns, Invalid, _job, _multilinear, _sources


class StandIn(np.ndarray):
    streams = ()

    @property
    def __cuda_array_interface__(self):
        return self.__array_interface__

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, *, stream):
        self.streams += (stream,)


@pytest.fixture
def prove(cpu, monkeypatch):
    """Has the CPU read device sources."""
    for module in (_job, _multilinear):
        monkeypatch.setattr(module, "check_device", lambda *_: None)
    monkeypatch.setattr(_sources, "DEVICE", _sources.HOST)
    return lambda *arguments: cubesum.prove(single(*arguments), context=cpu)


@pytest.mark.parametrize("view", [lambda a: a, lambda a: a.T, lambda a: a[::2, 1:], lambda a: a[:, 0]])
@pytest.mark.parametrize("dtype", ["u4", "i4", "i8"])
def test_read_in_place_after_ordering_the_streams(prove, dtype, view):
    host = view(words("koalabear", 9, 5).astype(dtype))
    device = host.view(StandIn)
    assert prove(device) == prove(host)
    assert device.streams == (1,)


@pytest.mark.parametrize(
    ("field", "array", "message"),
    [
        ("koalabear", np.array([[1, 2], [3, -4]]), r"row 1, column c\[1\]: -4 is negative.*mod p"),
        ("koalabear", np.array([1, 2**32]), "row 1, column c: 4294967296 is out of range"),
        ("koalabear", np.array([1, -1], "i4"), '^table "t": .*not below p'),
        ("koalabear", np.array([1], "u8"), "convert it to int32"),
        ("koalabear", np.array([1], ">u4"), "convert it to int32"),
        ("koalabear", np.array([1], "f4"), "convert it to int32"),
        ("koalabear", np.array([1, 2], "u4")[::-1], "make it contiguous"),
        ("koalabear", np.broadcast_to(np.uint32(1), (4,)), "make it contiguous"),
        ("goldilocks", np.array([-(2**40)]), "is negative.*view it as uint64"),
        ("goldilocks", np.array([MODULUS["goldilocks"]], "u8"), '^table "t": .*not below p'),
        ("goldilocks", np.array([1], "u4"), "convert it to int64"),
    ],
)
def test_refused(prove, field, array, message):
    with pytest.raises(Invalid, match=message):
        prove(array.view(StandIn), field)


def test_coefficients_must_be_adjacent_words(prove):
    for array in (np.ones((3, 4), "i8"), np.ones((3, 4), "u4", order="F")):
        with pytest.raises(Invalid, match="on a GPU"):
            prove(Columns(array.view(StandIn), type="ext"))


def test_the_cpu_takes_none(cpu):
    with pytest.raises(Invalid, match="is on GPU 0, and the context on the CPU"):
        cubesum.prove(single(np.arange(3).view(StandIn)), context=cpu)


def test_booleans_become_words_on_the_device(prove):
    flags = words("koalabear", 9, 5) % 2 == 1
    for field in ("koalabear", "goldilocks"):
        assert prove(flags.T.view(StandIn), field) == prove(flags.T, field)


def test_results_stay_on_the_device(cpu, prove):
    host = words("koalabear", 8)
    for work in (
        lambda array: cubesum.fold("koalabear", array, [5], context=cpu).array,
        lambda array: cubesum.eq_table("koalabear", [5, 6], like=array, context=cpu).array,
        lambda array: cubesum.compute("koalabear", "a^2", {"a": array}, context=cpu),
        lambda array: cubesum.invert("koalabear", array, context=cpu),
    ):
        result = work(host.view(StandIn))
        assert isinstance(result, StandIn) and result.tolist() == work(host).tolist()


def test_saving_fetches_and_checks(cpu):
    host = words("koalabear", 4, 2)
    single(host.astype("i8").view(StandIn)).save("s.json")
    assert cubesum.Statement.load("s.json").tables[0].data["c"].tolist() == host.tolist()
    with pytest.raises(Invalid, match=r"row 1, column c: .* is out of range"):
        single(np.array([1, -1], "i4").view(StandIn)).save("t.json")
