"""PyTorch's and CuPy's device arrays."""

import importlib

import cubesum
import numpy as np
import program
import pytest
from cases import (
    DEGREE,
    FIELDS,
    MODULUS,
    ORDERS,
    circuit,
    example,
    play,
    single,
    tall_digits,
    uploaded,
    with_witness,
    words,
)
from cubesum import Columns, Context, Invalid, Rejected, Session, Statement, Transcript

pytestmark = pytest.mark.gpu

# About half a second of one thread's time.
SPIN = 'extern "C" __global__ void spin() { long long t = clock64(); while (clock64() - t < 1000000000); }'


class Torch:
    def __init__(self):
        self.torch = importlib.import_module("torch")

    def upload(self, array):
        return self.torch.from_numpy(array).cuda()

    def broadcast(self, array, rows):
        return array.expand(rows)

    def busy_stream(self):
        stream = self.torch.cuda.Stream()
        with self.torch.cuda.stream(stream):
            self.torch.cuda._sleep(10**9)
        return stream, self.torch.cuda.stream(stream)

    def bytes_allocated_by(self, work):
        before = self.torch.cuda.memory_allocated()
        self.torch.cuda.reset_peak_memory_stats()
        work()
        return self.torch.cuda.max_memory_allocated() - before


class CuPy:
    def __init__(self):
        self.cupy = importlib.import_module("cupy")

    def upload(self, array):
        return self.cupy.asarray(array)

    def broadcast(self, array, rows):
        return self.cupy.broadcast_to(array, (rows,))

    def busy_stream(self):
        stream = self.cupy.cuda.Stream(non_blocking=True)
        with stream:
            self.cupy.RawKernel(SPIN, "spin")((1,), (1,), ())
        return stream, stream

    def bytes_allocated_by(self, work):
        pool = self.cupy.cuda.MemoryPool()
        with self.cupy.cuda.using_allocator(pool.malloc):
            work()
        return pool.total_bytes()


@pytest.fixture(params=[Torch, CuPy])
def library(request):
    return request.param()


@pytest.fixture
def gpu():
    with Context(backend="cuda") as context:
        yield context


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("field", FIELDS)
def test_same_as_the_cpu(library, cpu, gpu, field, order):
    host = example(field, order, height=5000)
    device = uploaded(host, library.upload)
    expected = cubesum.prove(host, context=cpu)
    assert cubesum.prove(device) == cubesum.prove(host, context=gpu) == expected
    cubesum.verify(device, expected, context=gpu)
    with Session(device, context=gpu) as ours, Session(host, context=cpu) as theirs:
        assert play(ours, range(2, 15)) == play(theirs, range(2, 15))


@pytest.mark.parametrize(("field", "dtype"), [("babybear", "i4"), ("babybear", "i8"), ("goldilocks", "i8")])
def test_signed_and_strided(library, cpu, gpu, field, dtype):
    host = (words(field, 600, 40) >> (field == "goldilocks")).astype(dtype)
    device = library.upload(host)
    for view in (lambda a: a, lambda a: a.T, lambda a: a[1::2, 1::3], lambda a: a[:, 3], lambda a: a[5:6]):
        expected = cubesum.prove(single(view(host), field), context=cpu)
        assert cubesum.prove(single(view(device), field), context=gpu) == expected


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_no_copy(library, gpu, dtype):
    array = library.upload(np.ones((1 << 20, 4), dtype))
    statement = single(array[:, ::2], sums=["c[1]"])
    assert library.bytes_allocated_by(lambda: cubesum.prove(statement, context=gpu)) < 1 << 20
    array[7, 2] = 6
    assert cubesum.prove(statement, context=gpu).sums == ((2**20 + 5, 0, 0, 0),)


def test_waits_for_the_current_stream(library, gpu):
    array = library.upload(np.zeros(1 << 16, "i4"))
    statement = single(array, sums=["c"])
    # Loading a kernel or allocating may wait for all streams, so both happen here first.
    array += 1
    assert cubesum.prove(statement, context=gpu).sums == ((1 << 16, 0, 0, 0),)
    stream, as_current = library.busy_stream()
    with as_current:
        array += 1
        proof = cubesum.prove(statement, context=gpu)
    stream.synchronize()
    assert proof.sums == ((2 << 16, 0, 0, 0),)


def test_refusals(library, cpu, gpu):
    for field, host, message in [
        ("koalabear", np.array([[1, 2], [3, -4]]), r"row 1, column c\[1\]: -4 is negative"),
        ("koalabear", np.array([1, 2**32 + 1]), "row 1, column c: 4294967297 is out of range"),
        ("koalabear", np.array([1, MODULUS["koalabear"]], "i4"), 'table "t": .*not below p'),
        ("koalabear", np.array([1, -1], "i4"), 'table "t": .*not below p'),
        ("koalabear", np.array([1, 2], "f4"), "convert it to int32"),
        ("goldilocks", np.array([1, -(2**40)]), "view it as uint64"),
    ]:
        with pytest.raises(Invalid, match=message):
            cubesum.prove(single(library.upload(host), field), context=gpu)
    one = library.upload(np.ones(1, "i4"))
    with pytest.raises(Invalid, match="make it contiguous"):
        cubesum.prove(single(library.broadcast(one, 8)), context=gpu)
    with pytest.raises(Invalid, match="the context on the CPU"):
        cubesum.prove(single(one), context=cpu)


def test_cpu_tensors(cpu):
    host = np.array([[1, -2], [3, 4]])
    tensor = Torch().torch.from_numpy(host)
    assert cubesum.prove(single(tensor.T), context=cpu) == cubesum.prove(single(host.T), context=cpu)


def test_compiling_changes_no_byte(cpu, gpu):
    statement = example(kind="zero", height=5000)
    gpu.compile(statement)
    assert (gpu.description.device, gpu.description.cache_failure) == (0, None)
    assert cubesum.prove(statement, context=gpu) == cubesum.prove(statement, context=cpu)


def test_two_ranks():
    program.expect_done(2, "gpu")


def test_a_witness_on_the_device(library, gpu, cpu):
    statement = with_witness(example())
    key = cubesum.create_key(uploaded(statement, library.upload), context=gpu)
    proof = cubesum.prove(uploaded(statement, library.upload), context=gpu, key=key)
    assert proof == cubesum.prove(statement, context=cpu)
    assert key.verify(proof, statement.publics).sums == proof.sums


@pytest.mark.parametrize("field", FIELDS)
def test_booleans(library, cpu, gpu, field):
    flags = words(field, 600, 5) % 2 == 1
    for view in (lambda a: a, lambda a: a.T, lambda a: a[::2, 1]):
        expected = cubesum.prove(single(view(flags), field), context=cpu)
        assert cubesum.prove(single(view(library.upload(flags)), field), context=gpu) == expected


@pytest.mark.parametrize("field", FIELDS)
def test_toolkit(library, cpu, gpu, field):
    base, ext = words(field, 5000, 3), words(field, 5000, DEGREE[field])
    point = words(field, 13, DEGREE[field])

    def results(place, context):
        c, e, on = place(base), Columns(place(ext), type="ext"), {"context": context}
        folded = cubesum.fold(field, c, point[:3], order="high", **on)
        return cubesum.evaluate(field, c, point, **on), [
            folded.array,
            cubesum.fold(field, folded, point[3:5], **on).array,
            cubesum.eq_table(field, point, like=c, **on).array,
            cubesum.combine(field, c, point[:3], **on).array,
            cubesum.compute(field, "c[0] * c[1]' + row_index", {"c": c}, **on),
            cubesum.compute(field, "e * c[2] + r", {"c": c, "e": e}, publics={"r": point[0]}, **on).array,
            cubesum.invert(field, c, **on),
            cubesum.invert(field, e, **on).array,
            cubesum.invert(field, place(base > base[0]), keep_zeros=True, **on),
        ]

    values, arrays = results(np.asarray, cpu)
    for place, context in ((library.upload, gpu), (library.upload, None), (np.asarray, gpu)):
        our_values, ours = results(place, context)
        assert {type(array) for array in ours} == {type(place(base))}
        assert (our_values, [array.tolist() for array in ours]) == (
            values,
            [array.tolist() for array in arrays],
        )


@pytest.mark.parametrize("field", FIELDS)
def test_saving_and_observing(library, cpu, field):
    host, array = example(field), words(field, 9, 2)
    uploaded(host, library.upload).save("s.json")
    assert cubesum.prove(Statement.load("s.json"), context=cpu) == cubesum.prove(host, context=cpu)
    assert (
        Transcript(field).observe(library.upload(array)).sample() == Transcript(field).observe(array).sample()
    )


@pytest.mark.parametrize("field", FIELDS)
def test_counts_of_a_device_array(library, cpu, gpu, field):
    digits = tall_digits()
    for host in (digits, digits[:0]):
        expected = cubesum.prove(circuit(host, field), context=cpu)
        assert cubesum.prove(circuit(library.upload(host), field), context=gpu) == expected
    digits[1001] = 12
    with pytest.raises(Rejected, match=r'\(12\) is not listed .* "digits", row 1001'):
        cubesum.check(circuit(library.upload(digits), field))
