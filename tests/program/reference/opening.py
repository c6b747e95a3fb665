"""An opening, as prover and verifier both follow it, and its checks."""

from collections.abc import Sequence

import numpy

from .field import Field, Value
from .hashes import DIGEST_BYTES
from .kernels import TableClaim, lane_weights
from .layout import Layout
from .levels import Level, levels_of, root_from, work_against
from .lookups import take_witness
from .polynomial import dot, eq_table, horner, powers
from .proof import decode_values, decode_words, require
from .sponge import Sponge
from .vectors import (
    Array,
    array,
    combine,
    encode,
    eq_vector,
    evaluate,
    fold,
    from_values,
    inner,
    reversal,
    to_values,
)


class Opening:
    """What follows from the messages so far. It checks nothing, and the work is the caller's."""

    def __init__(self, layout: Layout, claims: Sequence[TableClaim], sponge: Sponge) -> None:
        self.layout, self.claims, self.sponge, self.field = layout, claims, sponge, layout.field
        self.levels = levels_of(layout)
        self.evaluations = [value for claim in claims for value in claim.evaluations]
        self.lambda_work = work_against(self.field, len(self.evaluations) - 1)
        self.mu_work = work_against(self.field, (layout.lanes - 1) * 2 * layout.length)
        self.challenges: list[Value] = []  # of the rounds that are not yet used up

    def observe_by_hash(self, values: Sequence[Value]) -> None:
        words = from_values(self.field, values).reshape(1, -1)
        self.layout.hash.observe(self.sponge, self.layout.hash.hash(words)[0])

    def take_lambda(self) -> None:
        self.factors = powers(self.sponge.sample(), len(self.evaluations))
        self.claim = dot(self.field, self.factors, self.evaluations)

    def take_round(self, c0: Value, c2: Value) -> Value:
        """After they are observed."""
        self.challenges.append(self.sponge.sample())
        self.claim = horner([c0, self.claim - c0 - c0 - c2, c2], self.challenges[-1])
        return self.challenges[-1]

    def weights(self) -> Array:
        return lane_weights(self.layout, self.claims, self.factors)

    def weights_at_u(self) -> list[Value]:
        weights = self.weights()
        for u in self.challenges:
            weights = fold(weights, u, high=False)
        return to_values(self.field, weights)

    def take_mu(self, lane_values: Sequence[Value]) -> None:
        self.lane_factors = powers(self.sponge.sample(), self.layout.lanes)
        self.claim = dot(self.field, self.lane_factors, lane_values)
        self.v = eq_vector(self.field, self.challenges)

    def draw_positions(self, level: Level) -> list[int]:
        positions: list[int] = []
        while len(positions) < level.queries:
            if (word := self.sponge.sample_word()) != self.field.p - 1:
                positions.append(word % (1 << level.depth))
        return sorted(set(positions))

    def answers(self, rows: Array) -> Array:
        return combine(self.field, rows.swapaxes(0, 1), self.lane_factors)

    def take_gamma(self, level: Level, positions: Sequence[int], answers: Array) -> None:
        field = self.field
        factors = from_values(field, powers(self.sponge.sample(), len(positions) + 1)[1:])
        self.claim += inner(field, factors, answers)
        # With z = G^k, the sum of factor * z^x is a polynomial in G^x.
        polynomial = numpy.zeros((1 << level.depth, field.degree), factors.dtype)
        polynomial[reversal(level.depth)[positions]] = factors
        self.v = (self.v + evaluate(field, polynomial, level.depth)[: len(self.v)]) % field.p
        self.challenges = []

    def take_level_round(self, r: Value) -> None:
        self.v = fold(self.v, r, high=True)
        self.lane_factors = eq_table(self.field, self.challenges[::-1])


class Reader:
    def __init__(self, field: Field, data: bytes) -> None:
        self.field, self.data, self.at = field, data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        require(self.at <= len(self.data), "the openings end early")
        return self.data[self.at - size : self.at]

    def words(self, count: int) -> list[int]:
        return decode_words(self.field, self.take(count * self.field.word_bytes))

    def values(self, count: int) -> list[Value]:
        return decode_values(self.field, self.take(count * self.field.degree * self.field.word_bytes))

    def digest(self) -> bytes:
        return self.take(DIGEST_BYTES)


def check_opening(opening: Opening, root: bytes, reader: Reader) -> None:
    field, layout, sponge = opening.field, opening.layout, opening.sponge

    def check_work(bits: int) -> None:
        require(bits == 0 or take_witness(sponge, bits, *reader.words(1)), "the work is not done")

    def follow_round(bits: int) -> Value:
        sponge.observe(coefficients := reader.values(2))
        check_work(bits)
        return opening.take_round(*coefficients)

    def check_rows(level: Level, root: bytes) -> tuple[list[int], Array]:
        check_work(level.work)
        positions = opening.draw_positions(level)
        lanes, depth = level.row_shape
        rows = array(field, reader.words(len(positions) * lanes * depth)).reshape(-1, lanes, depth)
        is_committed = root_from(level, positions, rows, reader.digest) == root
        require(is_committed, f"the rows of level {level.number} are not the root's")
        return positions, opening.answers(rows)

    opening.observe_by_hash(opening.evaluations)
    check_work(opening.lambda_work)
    opening.take_lambda()
    for _ in range(layout.kappa):
        follow_round(0)
    opening.observe_by_hash(lane_values := reader.values(layout.lanes))
    require(dot(field, lane_values, opening.weights_at_u()) == opening.claim, "the lanes miss the claim")
    check_work(opening.mu_work)
    opening.take_mu(lane_values)

    for level, following in zip(opening.levels, opening.levels[1:], strict=False):
        layout.hash.observe(sponge, following_root := reader.digest())
        opening.take_gamma(level, *check_rows(level, root))
        for bad in following.round_work:
            opening.take_level_round(follow_round(work_against(field, bad)))
        root = following_root

    level = opening.levels[-1]
    opening.observe_by_hash(last := reader.values(1 << level.variables))
    positions, answers = check_rows(level, root)
    f = from_values(field, last)
    require((encode(field, f, level.depth)[positions] == answers).all(), "an answer is not the last vector's")
    require(inner(field, f, opening.v) == opening.claim, "the last vector misses the claim")
