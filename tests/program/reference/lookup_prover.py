"""The prover's side of the lookups. It stores whole trees; a node's first variable is bit 0 of its index."""

from collections.abc import Sequence
from itertools import count

from .field import Value
from .gkr import Children, Fraction, Gkr, parent
from .lookups import Fingerprint, leaf_claims, take_witness
from .polynomial import bind, dot, eq_table, interpolate
from .proof import Proof
from .sponge import Sponge
from .statement import Claim, Statement
from .table import Program, Table

Layer = list[Fraction]


def true_leaves(statement: Statement, table: Table, fingerprint: Fingerprint) -> Layer:
    field, n = statement.field, table.variables
    leaves = [Fraction(field(0), field(1))] * 2 ** statement.depth(table)
    for j, lookup in enumerate(statement.lookups[table.name]):
        offset, weights = fingerprint.offset(lookup), fingerprint.weights(lookup)
        for row, (numerator, *values) in enumerate(Program(table, lookup.nodes).rows()):
            place = int(f"{row:0{n}b}"[::-1], 2) if statement.high else row
            leaves[place + (j << n)] = Fraction(numerator, offset + dot(field, weights, values))
    return leaves


def build_tree(leaves: Layer) -> list[Layer]:
    layers = [leaves]
    while len(layers[0]) > 1:
        layers.insert(0, list(map(parent, layers[0][::2], layers[0][1::2])))
    return layers


def bind_second(layer: Layer, s: Value) -> Layer:
    """Fixes the first variable that two children have in common."""
    sides = [
        map(Fraction, *(bind(values, s, high=False) for values in zip(*layer[side::2], strict=True)))
        for side in (0, 1)
    ]
    return [child for pair in zip(*sides, strict=True) for child in pair]


def round_polynomial(gkr: Gkr, layers: Sequence[Layer]) -> list[Value]:
    field = gkr.sponge.field
    weights = eq_table(field, gkr.u[len(gkr.s) + 1 :])
    totals = []
    for x in range(3):
        bound = [bind_second(layer, field(x)) for layer in layers]
        terms = [gkr.batch([parent(*b[2 * y : 2 * y + 2]) for b in bound]) for y in range(len(weights))]
        totals.append(dot(field, weights, terms))
    return interpolate(totals)


class LookupProver:
    """Honest as it stands, but it goes on if a bus is not balanced. A cheat overrides the send_ methods."""

    gkr: Gkr  # once the roots are sent

    def __init__(self, statement: Statement) -> None:
        self.statement = statement

    def send_witness(self, sponge: Sponge) -> Value:
        bits = self.statement.pow_bits
        return sponge.field(next(word for word in count() if take_witness(sponge.copy(), bits, word)))

    def send_leaves(self, leaves: list[Layer]) -> list[Layer]:
        """The proof does not carry them, but the trees are built on them."""
        return leaves

    def send_roots(self, roots: list[Fraction]) -> list[Fraction]:
        return roots

    def send_children(self, children: list[Children]) -> list[Children]:
        return children

    def prove(self, proof: Proof, sponge: Sponge) -> dict[str, Claim]:
        """Fills in the proof's last two sections, and returns the leaf claims."""
        statement = self.statement
        if not statement.trees:
            return {}
        proof.witness = self.send_witness(sponge)
        take_witness(sponge, statement.pow_bits, proof.witness.words[0])
        fingerprint = Fingerprint(statement, sponge)
        leaves = self.send_leaves([true_leaves(statement, table, fingerprint) for table in statement.trees])
        trees = list(map(build_tree, leaves))

        self.gkr = gkr = Gkr(sponge, statement.depths, self.send_roots([tree[0][0] for tree in trees]))
        for layer in range(max(statement.depths)):
            gkr.start_layer(layer)
            below = [trees[tree][layer + 1] for tree in gkr.trees]
            for _ in range(layer):
                s = gkr.take_round(*round_polynomial(gkr, below)[1:])
                below = [bind_second(nodes, s) for nodes in below]
            gkr.take_children(self.send_children([(left, right) for left, right in below]))
        proof.gkr = gkr.messages
        return leaf_claims(statement, fingerprint, gkr)
