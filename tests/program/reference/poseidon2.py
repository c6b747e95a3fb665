"""The Poseidon2 permutations, with their constants from the Grain generator."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice

import numpy

from .field import Field
from .vectors import Array, reduced

# The S-box's power, the partial rounds, and the diagonal, whose length is the width.
PARAMETERS = {
    "babybear": (7, 13, "-2 1 2 1/2 3 4 -1/2 -3 -4 1/256 1/4 1/8 1/134217728 -1/256 -1/16 -1/134217728"),
    "koalabear": (3, 20, "-2 1 2 1/2 3 4 -1/2 -3 -4 1/256 1/8 1/16777216 -1/256 -1/8 -1/16 -1/16777216"),
    "goldilocks": (7, 22, "-2 1 2 1/2 3 -1/2 -3 -4"),
}
FULL_ROUNDS = 8


def grain_bits(start: str) -> Iterator[int]:
    bits = [int(bit) for bit in start]
    while True:
        bits = [*bits[1:], bits[62] ^ bits[51] ^ bits[38] ^ bits[23] ^ bits[13] ^ bits[0]]
        yield bits[-1]


def grain_constants(p: int, width: int, partial_rounds: int) -> Iterator[int]:
    size = p.bit_length()
    start = f"{1:02b}{0:04b}{size:012b}{width:012b}{FULL_ROUNDS:010b}{partial_rounds:010b}" + "1" * 30
    bits = islice(grain_bits(start), 160, None)
    kept = (second for first, second in zip(bits, bits, strict=True) if first)
    while True:
        constant = int("".join(map(str, islice(kept, size))), 2)
        if constant < p:
            yield constant


class Permutation:
    def __init__(self, field: Field) -> None:
        self.p = field.p
        self.power, partial_rounds, diagonal = PARAMETERS[field.name]
        self.diagonal = [
            f.numerator * pow(f.denominator, -1, self.p) % self.p for f in map(Fraction, diagonal.split())
        ]
        self.width = len(self.diagonal)
        constants = grain_constants(self.p, self.width, partial_rounds)
        half = [self.width] * (FULL_ROUNDS // 2)
        self.rounds = [list(islice(constants, count)) for count in half + [1] * partial_rounds + half]
        self.remembered = lru_cache(4096)(self.of_one)  # a verifier repeats its prover's

    def external(self, state: list[int]) -> list[int]:
        mixed: list[int] = []
        for at in range(0, self.width, 4):
            a, b, c, d = state[at : at + 4]
            total = a + b + c + d
            mixed += total + a + 2 * b, total + b + 2 * c, total + c + 2 * d, total + d + 2 * a
        totals = [sum(mixed[i::4]) for i in range(4)] * (self.width // 4)
        return [(entry + total) % self.p for entry, total in zip(mixed, totals, strict=True)]

    def internal(self, state: list[int]) -> list[int]:
        total = sum(state)
        return [(total + d * entry) % self.p for d, entry in zip(self.diagonal, state, strict=True)]

    def of_one(self, *words: int) -> list[int]:
        state = self.external(list(words))
        for constants in self.rounds:
            for i, constant in enumerate(constants):
                state[i] = (state[i] + constant) ** self.power % self.p
            state = self.external(state) if len(constants) == self.width else self.internal(state)
        return state

    def __call__(self, state: list[int]) -> list[int]:
        return list(self.remembered(*state))

    def of_many(self, states: Array) -> Array:
        """The same, for a state in each column."""
        if states.shape[1] == 1:
            return numpy.array(self(states[:, 0].tolist()), states.dtype)[:, None]
        p, units = self.p, numpy.eye(self.width, dtype=int).tolist()
        external = numpy.array([self.external(unit) for unit in units], states.dtype).T
        diagonal = numpy.array(self.diagonal, states.dtype)[:, None]
        states = reduced(external @ states, p)
        for constants in self.rounds:
            x = reduced(states[: len(constants)] + numpy.array(constants, states.dtype)[:, None], p)
            square = reduced(x * x, p)
            for _ in range(self.power // 2):
                x = reduced(x * square, p)
            states[: len(x)] = x
            states = reduced(external @ states if len(x) > 1 else states.sum(0) + diagonal * states, p)
        return states


@cache
def permutation(field: Field) -> Permutation:
    return Permutation(field)
