"""The GKR over trees of fractions, as prover and verifier both follow it."""

from collections.abc import Sequence
from typing import NamedTuple

from .field import Value
from .polynomial import horner
from .proof import require
from .sponge import Sponge


class Fraction(NamedTuple):
    p: Value
    q: Value


Children = tuple[Fraction, Fraction]


def parent(left: Fraction, right: Fraction) -> Fraction:
    return Fraction(left.p * right.q + right.p * left.q, left.q * right.q)


def flatten(fractions: Sequence[Fraction]) -> list[Value]:
    return [value for fraction in fractions for value in fraction]


def taking_part(depths: Sequence[int], layer: int) -> list[int]:
    return [tree for tree, depth in enumerate(depths) if depth > layer]


def message_count(depths: Sequence[int]) -> int:
    """The values that the GKR reads."""
    layers = range(max(depths, default=0))
    return 2 * len(depths) + sum(2 * layer + 4 * len(taking_part(depths, layer)) for layer in layers)


class Gkr:
    """What follows from the messages so far. It starts after the roots, and checks nothing."""

    def __init__(self, sponge: Sponge, depths: Sequence[int], roots: Sequence[Fraction]) -> None:
        self.sponge, self.depths = sponge, depths
        self.messages: list[Value] = []
        self.values = list(roots)  # each tree's P and Q
        self.points: list[list[Value]] = [[] for _ in depths]  # and its u
        self.observe(flatten(roots))

    def observe(self, values: Sequence[Value]) -> None:
        self.messages += values
        self.sponge.observe(values)

    def batch(self, fractions: Sequence[Fraction]) -> Value:
        return horner(flatten(fractions), self.weight)

    def start_layer(self, layer: int) -> None:
        self.trees = taking_part(self.depths, layer)
        self.u = self.points[self.trees[0]]
        self.weight: Value = self.sponge.sample()
        self.claim = self.batch([self.values[tree] for tree in self.trees])
        self.s: list[Value] = []

    def take_round(self, c1: Value, c2: Value) -> Value:
        self.observe([c1, c2])
        c0 = self.claim - self.u[len(self.s)] * (c1 + c2)
        self.s.append(self.sponge.sample())
        self.claim = horner([c0, c1, c2], self.s[-1])
        return self.s[-1]

    def gap(self, children: Sequence[Children]) -> Value:
        """What these children lack to give the claim."""
        return self.claim - self.batch([parent(*pair) for pair in children])

    def take_children(self, children: Sequence[Children]) -> None:
        self.observe(flatten([child for pair in children for child in pair]))
        mu = self.sponge.sample()
        for tree, (left, right) in zip(self.trees, children, strict=True):
            self.values[tree] = Fraction(left.p + mu * (right.p - left.p), left.q + mu * (right.q - left.q))
            self.points[tree] = [mu, *self.s]


def check_gkr(sponge: Sponge, depths: Sequence[int], messages: Sequence[Value]) -> Gkr:
    """There must be `message_count` messages."""
    zero, unread = sponge.field(0), iter(messages)

    def read() -> Fraction:
        return Fraction(next(unread), next(unread))

    roots = [read() for _ in depths]
    require(all(root.q != zero for root in roots), "a root's denominator is 0")
    gkr = Gkr(sponge, depths, roots)
    for layer in range(max(depths)):
        gkr.start_layer(layer)
        for _ in range(layer):
            gkr.take_round(next(unread), next(unread))
        children = [(read(), read()) for _ in gkr.trees]
        require(gkr.gap(children) == zero, f"layer {layer} does not follow from its children")
        gkr.take_children(children)
    require(sum((root.p / root.q for root in roots), zero) == zero, "the roots do not add up to 0")
    return gkr
