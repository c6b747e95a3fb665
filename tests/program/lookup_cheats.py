"""Provers that try to pass an unbalanced bus, or to save the proof of work."""

from collections.abc import Iterable
from itertools import count

from reference.field import Value
from reference.gkr import Children, Fraction
from reference.lookup_prover import Layer, LookupProver, build_tree
from reference.lookups import take_witness
from reference.sponge import Sponge
from reference.statement import Statement


def excess(roots: Iterable[Fraction]) -> Value:
    first, *others = (root.p / root.q for root in roots)
    return sum(others, first)


class ForgedLayers(LookupProver):
    """Forges the first root so that all add up to 0, and so many layers under it so that they follow."""

    def __init__(self, parsed: Statement, layers: int) -> None:
        super().__init__(parsed)
        self.layers = layers

    def send_roots(self, roots: list[Fraction]) -> list[Fraction]:
        p, q = roots[0]
        return [Fraction(p - excess(roots) * q, q), *roots[1:]]

    def send_children(self, children: list[Children]) -> list[Children]:
        if len(self.gkr.s) >= self.layers:
            return children
        left, right = children[0]
        return [(Fraction(left.p + self.gkr.gap(children) / right.q, left.q), right), *children[1:]]


class ForgedLeaf(LookupProver):
    """Changes the p or the q of one leaf of the first tree, so that the roots add up to 0."""

    def __init__(self, parsed: Statement, place: int, part: str) -> None:
        super().__init__(parsed)
        self.place, self.part = place, part

    def send_leaves(self, leaves: list[Layer]) -> list[Layer]:
        p, q = leaves[0][self.place]
        wanted = p / q - excess(build_tree(layer)[0][0] for layer in leaves)
        leaves[0][self.place] = Fraction(wanted * q, q) if self.part == "p" else Fraction(p, p / wanted)
        return leaves


class ZeroOverZeroLeaf(LookupProver):
    """It makes the root 0/0, and so the sum of all roots, if they are added without division."""

    def send_leaves(self, leaves: list[Layer]) -> list[Layer]:
        zero = self.statement.field(0)
        leaves[0][-1] = Fraction(zero, zero)
        return leaves


class ZeroOverZeroRoot(LookupProver):
    def send_roots(self, roots: list[Fraction]) -> list[Fraction]:
        zero = self.statement.field(0)
        return [*roots[:-1], Fraction(zero, zero)]


class OtherWitness(LookupProver):
    """Takes the first witness above 0 that is good for so many bits, and not for one more."""

    def __init__(self, parsed: Statement, bits: int) -> None:
        super().__init__(parsed)
        self.bits = bits

    def send_witness(self, sponge: Sponge) -> Value:
        def good_for(bits: int, word: int) -> bool:
            return bits == 0 or take_witness(sponge.copy(), bits, word)

        return sponge.field(
            next(w for w in count(1) if good_for(self.bits, w) and not good_for(self.bits + 1, w))
        )
