"""The Poseidon2 permutations, with their constants from the Grain generator."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import islice

from .field import Field

# The S-box's power, the partial rounds, and the diagonal, whose length is the width.
PARAMETERS = {
    "babybear": (7, 13, "-2 1 2 1/2 3 4 -1/2 -3 -4 1/256 1/4 1/8 1/134217728 -1/256 -1/16 -1/134217728"),
    "koalabear": (3, 20, "-2 1 2 1/2 3 4 -1/2 -3 -4 1/256 1/8 1/16777216 -1/256 -1/8 -1/16 -1/16777216"),
    "goldilocks": (7, 22, "-2 1 2 1/2 3 -1/2 -3 -4"),
}
BLOCK = ((2, 3, 1, 1), (1, 2, 3, 1), (1, 1, 2, 3), (3, 1, 1, 2))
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
            f.numerator * pow(f.denominator, -1, self.p) for f in map(Fraction, diagonal.split())
        ]
        self.width = len(self.diagonal)
        constants = grain_constants(self.p, self.width, partial_rounds)
        half = [self.width] * (FULL_ROUNDS // 2)
        self.rounds = [list(islice(constants, count)) for count in half + [1] * partial_rounds + half]

    def external(self, state: list[int]) -> list[int]:
        blocks = [state[at : at + 4] for at in range(0, self.width, 4)]
        mixed = [sum(map(int.__mul__, row, block)) for block in blocks for row in BLOCK]
        return [(entry + sum(mixed[i % 4 :: 4])) % self.p for i, entry in enumerate(mixed)]

    def internal(self, state: list[int]) -> list[int]:
        total = sum(state)
        return [(total + d * entry) % self.p for d, entry in zip(self.diagonal, state, strict=True)]

    def __call__(self, state: list[int]) -> list[int]:
        state = self.external(state)
        for constants in self.rounds:
            for i, constant in enumerate(constants):
                state[i] = pow(state[i] + constant, self.power, self.p)
            state = self.external(state) if len(constants) == self.width else self.internal(state)
        return state


@cache
def permutation(field: Field) -> Permutation:
    return Permutation(field)
