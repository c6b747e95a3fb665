"""Long vectors in NumPy. The last axis has an element's coefficients: one in the base field, and else D."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy

from .field import Field, Value

Array = numpy.ndarray[Any, Any]


def array(field: Field, words: Any) -> Array:
    """Four products of 31-bit words add up within 64 bits. Longer words stay Python's integers."""
    return numpy.array(words, numpy.uint64 if field.word_bytes == 4 else object)


def reduced(words: Array, p: int) -> Array:
    """NumPy divides its own integers several times faster than it takes their remainders."""
    return words % p if words.dtype == object else words - words // p * p


def from_values(field: Field, values: Sequence[Value]) -> Array:
    return array(field, [value.words for value in values]).reshape(-1, field.degree)


def to_values(field: Field, vector: Array) -> list[Value]:
    return [field(*words) for words in vector.tolist()]


def to_bytes(field: Field, words: Array) -> bytes:
    return words.astype(f"<u{field.word_bytes}").tobytes()


def widen(vectors: Array, length: int) -> Array:
    """Fills each vector up with zeros."""
    *others, old_length, depth = vectors.shape
    return numpy.concatenate([vectors, numpy.zeros((*others, length - old_length, depth), vectors.dtype)], -2)


def scale(field: Field, vectors: Array, factors: Sequence[Value]) -> Array:
    """Vector i times factor i. One vector serves for all factors."""
    multiples = [from_values(field, factors)]  # by 1, x, x^2 and so on
    for _ in range(vectors.shape[-1] - 1):
        top = multiples[-1][:, -1:] * field.nonresidue % field.p
        multiples.append(numpy.concatenate([top, multiples[-1][:, :-1]], 1))
    return reduced(vectors @ numpy.stack(multiples, 1), field.p)


def combine(field: Field, vectors: Array, factors: Sequence[Value]) -> Array:
    return reduced(scale(field, vectors, factors).sum(0), field.p)


def inner(field: Field, left: Array, right: Array) -> Value:
    """The sum of the products, element by element. The right side is in the extension."""
    products = left.reshape(-1, left.shape[-1], 1) * right.reshape(-1, 1, field.degree) % field.p
    rows = to_values(field, products.sum(0))
    return sum((field(0, 1) ** i * row for i, row in enumerate(rows)), field(0))


def eq_vector(field: Field, point: Sequence[Value]) -> Array:
    vector = from_values(field, [field(1)])
    for z in point:
        vector = numpy.concatenate(list(scale(field, vector, [field(1) - z, z])))
    return vector


def halves(vectors: Array, high: bool) -> Array:
    """Where the top bit of the index, or bit 0, is 0 and where it is 1. All vectors are taken as one."""
    depth = vectors.shape[-1]
    return vectors.reshape(2, -1, depth) if high else vectors.reshape(-1, 2, depth).swapaxes(0, 1)


def fold(vectors: Array, r: Value, high: bool) -> Array:
    return combine(r.field, halves(vectors, high), [r.field(1) - r, r])


@cache
def reversal(bits: int) -> Array:
    return numpy.array([int(f"{j:0{bits}b}"[::-1], 2) for j in range(1 << bits)])


@cache
def subgroup(field: Field, bits: int) -> Array:
    generator = field.generator(bits).words[0]
    return array(field, [pow(generator, j, field.p) for j in range(1 << bits)])


def evaluate(field: Field, coefficients: Array, bits: int) -> Array:
    """Each polynomial at the powers, from the 0th on, of the generator of the subgroup of size 2^bits."""
    values = widen(coefficients, 1 << bits)[..., None, :, :]
    for done in range(bits):
        even, odd = numpy.split(values, 2, axis=-2)
        odd = odd * subgroup(field, done + 1)[: 1 << done, None, None] % field.p
        values = numpy.concatenate([even + odd, even + field.p - odd], -3) % field.p
    return values[..., 0, :]


def encode(field: Field, lanes: Array, bits: int) -> Array:
    """Their codewords of 2^bits positions."""
    return evaluate(field, lanes, bits)[..., reversal(bits), :]
