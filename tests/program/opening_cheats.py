"""Provers that cheat at one point of a commitment or its opening, and are honest from there on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy

from reference.committed_prover import Claims, CommittedProver
from reference.field import Value
from reference.hashes import DIGEST_BYTES
from reference.layout import Layout
from reference.levels import CLEAR_BITS, Level, Tree
from reference.lookups import take_witness
from reference.opening import Opening
from reference.opening_prover import OpeningProver, smallest_nonce
from reference.polynomial import dot
from reference.proof import Proof
from reference.vectors import (
    Array,
    array,
    encode,
    from_values,
    inner,
    reversal,
    scale,
    subgroup,
    to_bytes,
    to_values,
    widen,
)

SPARE = bytes(DIGEST_BYTES)


def relabelled(prover: CommittedProver, **header: object) -> Proof:
    """Its proof under another header, which its transcript observes too."""
    prover.send_header = lambda proof: replace(proof, **header)
    return prover.prove()


class WitnessFirst(CommittedProver):
    def send_claims(self, claims: list[Claims]) -> list[Claims]:
        return claims[::-1]


class BentLane(OpeningProver):
    """Bends the first lane's value so that the lanes give a false claim."""

    def send_lane_values(self, values: list[Value]) -> list[Value]:
        weights = self.opening.weights_at_u()
        return [values[0] + (self.opening.claim - dot(self.field, values, weights)) / weights[0], *values[1:]]

    def bent(self, f: Array, direction: Array) -> Array:
        """Moves the vector along a base one, until it gives the claim."""
        field, v = self.field, self.opening.v
        step = (self.opening.claim - inner(field, f, v)) / inner(field, widen(direction, len(f)), v)
        return (f + scale(field, widen(direction, len(f)), [step])[0]) % field.p


class BentFirstVector(BentLane):
    """Also bends f, before it commits to it or sends it."""

    def send_vector(self, f: Array) -> Array:
        return self.bent(f, array(self.field, [[1]])) if len(f) == self.layout.length else f


class BentVectors(BentLane):
    def send_vector(self, f: Array) -> Array:
        self.last = self.bent(f, array(self.field, [[1]]))
        return self.last


class BentRows(BentVectors):
    """Also bends the rows of level 1 so that they give the last vector's answers."""

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        if level.number:
            field, rows = self.field, self.trees[1].rows
            gaps = encode(field, self.last, level.depth) + field.p - self.opening.answers(rows)
            steps = scale(field, gaps % field.p, [field(1) / self.opening.lane_factors[0]])[0]
            rows[:, 0] = (rows[:, 0] + steps) % field.p
        return super().send_rows(level, positions)


class VectorForThePositions(BentLane):
    """Learns the positions that follow the true last vector, and bends it only between those."""

    def send_vector(self, f: Array) -> Array:
        field, level, trial = self.field, self.opening.levels[0], OpeningProver()
        trial.field, trial.data = field, b""
        trial.opening = Opening(self.layout, self.opening.claims, self.opening.sponge.copy())
        trial.write_by_hash(to_values(field, f))
        vanishing = [1]
        for z in subgroup(field, level.depth)[reversal(level.depth)[trial.send_positions(level)]].tolist():
            vanishing = [(a - z * b) % field.p for a, b in zip([0, *vanishing], [*vanishing, 0], strict=True)]
        return self.bent(f, array(field, vanishing)[:, None])


class ShiftedLanes(OpeningProver):
    """Shifts three lanes' values so that both the claim and their combination by this mu stay."""

    def __init__(self, mu_powers: Sequence[Value]) -> None:
        self.mu_powers = mu_powers

    def send_lane_values(self, values: list[Value]) -> list[Value]:
        m, w = self.mu_powers, self.opening.weights_at_u()
        errors = [m[j] * w[k] - m[k] * w[j] for j, k in ((1, 2), (2, 0), (0, 1))]
        return [*map(Value.__add__, values, errors), *values[3:]]


class HighDegree(OpeningProver):
    """The first lane of the last level has one more coefficient, and the last vector is cut back."""

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        if len(lanes[0]) <= 1 << CLEAR_BITS:
            lanes = widen(lanes, len(lanes[0]) + 1)
            lanes[0, -1, 0] = 1
        return super().send_tree(level, lanes)


class LongVector(HighDegree):
    def play_last(self, f: Array) -> None:
        super().play_last(numpy.concatenate([f, from_values(self.field, self.opening.lane_factors[:1])]))


class ShortVector(OpeningProver):
    def play_last(self, f: Array) -> None:
        super().play_last(f[:-1])


class CancellingLanes(OpeningProver):
    """Two codewords have errors that would cancel if the lanes had equal weights."""

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        rows = level.rows(lanes)
        if level.number == 0:
            rows[:, :2] = (rows[:, :2] + array(self.field, [[1], [self.field.p - 1]])) % self.field.p
        return Tree(level, rows, level.leaves(rows))


class DeepTree(OpeningProver):
    """Its root stands above the true one and a spare digest, which it sends last."""

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        tree = super().send_tree(level, lanes)
        return Tree(level, tree.rows, tree.layers[0] + [SPARE] * len(tree.rows))


class UnevenTree(OpeningProver):
    """In place of each even leaf it has an inner node, above that leaf and a spare digest."""

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        rows = level.rows(lanes)
        leaves = level.leaves(rows)
        leaves[::2] = self.layout.hash.join(leaves[::2], [SPARE] * len(leaves[::2]))
        return Tree(level, rows, leaves)

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        tree, spares = self.trees[level.number], [SPARE for position in positions if position % 2 == 0]
        return to_bytes(self.field, tree.rows[positions]) + b"".join(spares + tree.siblings(positions))


class ShallowTree(OpeningProver):
    """Its root is the true one's first child, so its code has rate 1. It drops each position's top bit."""

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        rows = level.rows(lanes)[: 1 << level.depth - 1]
        return Tree(level, rows, level.leaves(rows))

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        tree = self.trees[level.number]
        low = [position % len(tree.rows) for position in positions]
        return to_bytes(self.field, tree.rows[low]) + b"".join(tree.siblings(low))


class OtherHalf(OpeningProver):
    """Opens each position's twin in the other half of the tree, with that twin's true path."""

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        return super().send_rows(level, [position ^ 1 << level.depth - 1 for position in positions])


class MovedBoundary(OpeningProver):
    """Hashes the first part's last word with the second part."""

    def send_tree(self, level: Level, lanes: Array) -> Tree:
        first, second = true_lanes = self.layout.part_lanes
        self.layout.part_lanes = [first - 1, second + 1]
        tree = super().send_tree(level, lanes)
        self.layout.part_lanes = true_lanes
        return tree


class ZeroWordMore(OpeningProver):
    """Poseidon2 fills a short row up with zeros, so these rows have the true leaves."""

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        tree = self.trees[0]
        tree.rows = widen(tree.rows, self.layout.lanes + 1)
        assert level.leaves(tree.rows) == tree.layers[0]
        return super().send_rows(level, positions)


class PositionFewer(OpeningProver):
    def send_positions(self, level: Level) -> list[int]:
        return super().send_positions(level)[1:]


class PositionTwice(OpeningProver):
    def send_positions(self, level: Level) -> list[int]:
        positions = super().send_positions(level)
        return positions[:1] + positions


class DistinctPositions(OpeningProver):
    """Draws on until as many as it should draw are left without repeats."""

    def send_positions(self, level: Level) -> list[int]:
        positions = set(super().send_positions(level))
        while len(positions) < level.queries:
            positions.add(self.opening.sponge.sample_word() % (1 << level.depth))
        return sorted(positions)


class LuckyNonce(OpeningProver):
    """This is no cheat: it sends a valid nonce that was found beforehand."""

    def __init__(self, nonce: int) -> None:
        self.nonce = nonce

    def send_nonce(self, bits: int) -> int:
        return self.nonce


class BiasedPositions(LuckyNonce):
    """Takes a position from the word p - 1 too."""

    def send_positions(self, level: Level) -> list[int]:
        self.work(level.work)
        words = [self.opening.sponge.sample_word() for _ in range(level.queries)]
        assert self.field.p - 1 in words
        return sorted({word % (1 << level.depth) for word in words})


class WorkAfterPositions(OpeningProver):
    def send_positions(self, level: Level) -> list[int]:
        positions = self.opening.draw_positions(level)
        self.work(level.work)
        return positions


class SecondNonce(OpeningProver):
    """This is no cheat: any valid nonce will do."""

    def send_nonce(self, bits: int) -> int:
        return smallest_nonce(self.opening.sponge, bits, start=super().send_nonce(bits) + 1)


class NonceNotObserved(OpeningProver):
    """Sends the second valid nonce, and keeps the positions of the first."""

    def work(self, bits: int) -> None:
        if bits:
            sponge = self.opening.sponge
            first = smallest_nonce(sponge, bits)
            self.data += self.field.encode([smallest_nonce(sponge, bits, start=first + 1)])
            take_witness(sponge, bits, first)


class WeakNonce(OpeningProver):
    """One of its nonces, counted from 0, lacks the last bit of work."""

    def __init__(self, which: int) -> None:
        self.before = which

    def send_nonce(self, bits: int) -> int:
        self.before -= 1
        if self.before != -1:
            return super().send_nonce(bits)
        sponge, nonce = self.opening.sponge, -1
        while nonce < 0 or take_witness(sponge.copy(), bits, nonce):
            nonce = smallest_nonce(sponge, bits - 1, start=nonce + 1)
        return nonce


class LongNonce(OpeningProver):
    def send_nonce(self, bits: int) -> int:
        return super().send_nonce(bits) + self.field.p


class LongDigest(OpeningProver):
    """The last sibling has p added to its last word."""

    def send_rows(self, level: Level, positions: list[int]) -> bytes:
        data, size = super().send_rows(level, positions), self.field.word_bytes
        return data[:-size] + self.field.encode([self.field.decode(data[-size:])[0] + self.field.p])


class OtherCells(OpeningProver):
    """Commits to these tables, whatever the sumcheck has."""

    def __init__(self, *tables: Array) -> None:
        self.tables = tables

    def commit(self, layout: Layout, tables: Sequence[Array]) -> bytes:
        return super().commit(layout, self.tables)
