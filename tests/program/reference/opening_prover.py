"""The prover's side of a commitment."""

from collections.abc import Sequence
from itertools import count

import numpy

from .field import Value
from .kernels import TableClaim
from .layout import Layout
from .levels import FOLD_BITS, Level, Tree, work_against
from .lookups import take_witness
from .opening import Opening
from .proof import encode_values
from .sponge import Sponge
from .vectors import Array, array, combine, fold, halves, inner, to_bytes, to_values


def smallest_nonce(sponge: Sponge, bits: int, start: int = 0) -> int:
    """Observing a word and sampling one take one permutation, which many nonces go through together."""
    batch = min(1 << bits, 4096)
    for first in count(start, batch):
        state = sponge.absorbed([*sponge.pending, 0])
        states = array(sponge.field, [state] * batch).T
        states[len(sponge.pending)] = range(first, first + batch)
        samples = sponge.permute.of_many(states)[sponge.rate - 1]
        if len(good := numpy.flatnonzero(samples % (1 << bits) == 0)):
            break
    return first + int(good[0])


class OpeningProver:
    """Honest as it stands, but it goes on if an evaluation is false. A cheat overrides the send_ methods."""

    opening: Opening  # once it is opened

    def commit(self, layout: Layout, tables: Sequence[Array]) -> bytes:
        """Each table has a word for each word column and row. Returns the root."""
        self.layout, self.field, self.lanes = layout, layout.field, layout.arrange(tables)
        self.trees = [self.send_tree(Level(layout, 0), self.lanes)]
        return self.trees[0].root

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        rows = level.rows(lanes)
        return Tree(level, rows, level.leaves(rows))

    def send_nonce(self, bits: int) -> int:
        return smallest_nonce(self.opening.sponge, bits)

    def send_round(self, c0: Value, c2: Value) -> list[Value]:
        return [c0, c2]

    def send_lane_values(self, values: list[Value]) -> list[Value]:
        return values

    def send_vector(self, f: Array) -> Array:
        """It is committed as the next level, or sent whole."""
        return f

    def send_positions(self, level: Level) -> list[int]:
        """The proof does not carry them, but it has the work before them and their rows."""
        self.work(level.work)
        return self.opening.draw_positions(level)

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        """With their siblings."""
        tree = self.trees[level.number]
        return to_bytes(self.field, tree.rows[positions]) + b"".join(tree.siblings(positions))

    def work(self, bits: int) -> None:
        if bits:
            nonce = self.send_nonce(bits)
            take_witness(self.opening.sponge, bits, nonce)
            self.data += self.field.encode([nonce])

    def write_by_hash(self, values: Sequence[Value]) -> None:
        self.data += encode_values(values)
        self.opening.observe_by_hash(values)

    def play_round(self, left: Array, right: Array, high: bool, bits: int) -> Value:
        field = self.field
        (a0, a1), (b0, b1) = halves(left, high), halves(right, high)
        slopes = (a1 + field.p - a0) % field.p, (b1 + field.p - b0) % field.p
        coefficients = self.send_round(inner(field, a0, b0), inner(field, *slopes))
        self.data += encode_values(coefficients)
        self.opening.sponge.observe(coefficients)
        self.work(bits)
        return self.opening.take_round(*coefficients)

    def play_queries(self, level: Level) -> list[int]:
        positions = self.send_positions(level)
        self.data += self.send_rows(level, positions)
        return positions

    def play_reduction(self) -> Array:
        """Returns f."""
        opening = self.opening
        opening.observe_by_hash(opening.evaluations)
        self.work(opening.lambda_work)
        opening.take_lambda()
        cells, weights = self.lanes, opening.weights()
        for _ in range(self.layout.kappa):
            u = self.play_round(cells, weights, False, 0)
            cells, weights = fold(cells, u, high=False), fold(weights, u, high=False)
        self.write_by_hash(values := self.send_lane_values(to_values(self.field, cells)))
        self.work(opening.mu_work)
        opening.take_mu(values)
        return combine(self.field, self.lanes, opening.lane_factors)

    def play_last(self, f: Array) -> None:
        self.write_by_hash(to_values(self.field, f))
        self.play_queries(self.opening.levels[-1])

    def open(self, claims: Sequence[TableClaim], sponge: Sponge) -> bytes:
        self.data = b""
        self.opening = opening = Opening(self.layout, claims, sponge)
        f = self.send_vector(self.play_reduction())
        for level, following in zip(opening.levels, opening.levels[1:], strict=False):
            self.trees.append(self.send_tree(following, f.reshape(1 << FOLD_BITS, -1, self.field.degree)))
            self.data += self.trees[-1].root
            self.layout.hash.observe(sponge, self.trees[-1].root)
            positions = self.play_queries(level)
            opening.take_gamma(level, positions, opening.answers(self.trees[level.number].rows[positions]))
            for bad in following.round_work:
                r = self.play_round(f, opening.v, True, work_against(self.field, bad))
                opening.take_level_round(r)
                f = fold(f, r, high=True)
            f = self.send_vector(f)
        self.play_last(f)
        return self.data
