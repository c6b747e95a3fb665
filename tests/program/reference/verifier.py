"""The steps of "Verifying"."""

from collections.abc import Sequence

from .binding import data_binding, statement_digest
from .expression import SELECTORS
from .field import Field, Value
from .polynomial import dot, eq_table, horner
from .proof import Proof, decode, require
from .sponge import Sponge
from .statement import Statement
from .table import Table


def bound_sponge(proof: Proof) -> Sponge:
    sponge = Sponge(proof.field)
    sponge.observe_digest(proof.digest)
    sponge.observe_digest(proof.binding)
    return sponge


class Transcript:
    """What prover and verifier both derive from the messages so far. It starts before the first round."""

    def __init__(self, statement: Statement, proof: Proof) -> None:
        self.statement, self.sponge = statement, bound_sponge(proof)
        self.claims = statement.sums
        if statement.has_constraints:
            alpha = self.sponge.sample()
            self.claims = statement.claims(alpha, [self.sponge.sample() for _ in range(statement.variables)])
        self.sponge.observe(proof.sums)
        self.weight = self.sponge.sample()
        sums = iter(proof.sums)
        totals = [next(sums) if claim.alpha is None else statement.field(0) for claim in self.claims]
        self.claim = horner(totals, self.weight)
        self.challenges: list[Value] = []

    @property
    def round_width(self) -> int:
        return max(claim.degree for claim in self.claims) + 1

    def gap(self, g: Sequence[Value]) -> Value:
        """What a round's polynomial lacks to add up to the claim."""
        field = self.statement.field
        return self.claim - horner(g, field(0)) - horner(g, field(1))

    def take_round(self, g: Sequence[Value]) -> Value:
        self.sponge.observe(g)
        self.challenges.append(self.sponge.sample())
        self.claim = horner(g, self.challenges[-1])
        return self.challenges[-1]

    def final_value(self, evaluations: Sequence[Value]) -> Value:
        """The batched summand after the last round, if these are the evaluations."""
        statement, field = self.statement, self.statement.field
        given = iter(evaluations)
        inputs = {t.name: {name: next(given) for name in statement.evaluated(t)} for t in statement.tables}
        summands = []
        for claim in self.claims:
            table = claim.table
            point = statement.point(table, self.challenges)
            pad, selectors = closed_forms(table, point)
            weight = field(1) if claim.eq is None else eq(field, claim.eq, point)
            summand = claim.summand(inputs[table.name] | selectors, weight, pad)
            for r in self.challenges[table.variables :]:
                summand *= r
            summands.append(summand)
        return horner(summands, self.weight)


def eq(field: Field, left: Sequence[Value], right: Sequence[Value]) -> Value:
    product = one = field(1)
    for z, x in zip(left, right, strict=True):
        product *= z * x + (one - z) * (one - x)
    return product


def closed_forms(table: Table, point: Sequence[Value]) -> tuple[Value, dict[str, Value]]:
    """pad and the selectors at a point."""
    field, n = table.field, table.variables
    bits = [field((table.height - 1) >> i & 1) for i in range(n)]
    above = [point[i] * eq(field, bits[i + 1 :], point[i + 1 :]) for i in range(n) if bits[i] == field(0)]
    pad, first, last = sum(above, field(0)), eq(field, [field(0)] * n, point), eq(field, bits, point)
    return pad, dict(zip(SELECTORS, (first, last, field(1) - pad - last), strict=True))


def true_evaluations(statement: Statement, challenges: Sequence[Value]) -> list[Value]:
    evaluations = []
    for table in statement.tables:
        weights = eq_table(statement.field, statement.point(table, challenges))
        evaluations += [dot(table.field, table.cells(name), weights) for name in statement.evaluated(table)]
    return evaluations


def check_header(statement: Statement, proof: Proof) -> None:
    require((proof.field, proof.high) == (statement.field, statement.high), "another field or order")
    require(proof.digest == statement_digest(statement), "another statement")
    require(proof.binding == data_binding(statement), "other tables")
    evaluations = sum(len(statement.evaluated(table)) for table in statement.tables)
    sizes = (len(proof.sums), len(proof.rounds), len(proof.evaluations))
    require(sizes == (len(statement.sums), statement.variables, evaluations), "other sizes")
    for claim, total in zip(statement.sums, proof.sums, strict=True):
        require(claim.equals in (None, total), "a sum is not the claimed one")


def verify(statement: Statement, data: bytes) -> Proof:
    """Returns the decoded proof, or raises Rejected."""
    proof = decode(data)
    check_header(statement, proof)

    transcript = Transcript(statement, proof)
    require(proof.round_width == transcript.round_width, "other sizes")
    for j, g in enumerate(proof.rounds):
        require(transcript.gap(g) == statement.field(0), f"round {j} does not add up")
        transcript.take_round(g)

    require(transcript.final_value(proof.evaluations) == transcript.claim, "the last check fails")
    expected = true_evaluations(statement, transcript.challenges)
    require(proof.evaluations == expected, "an evaluation is not the table's")
    return proof
