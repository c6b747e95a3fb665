"""The steps of "Verifying"."""

from collections.abc import Mapping, Sequence

from .binding import data_binding, statement_digest
from .field import Value
from .gkr import message_count
from .lookups import check_lookups
from .polynomial import dot, eq, eq_table, horner
from .proof import Proof, decode, require
from .sponge import Sponge
from .statement import Claim, Statement


def bound_sponge(proof: Proof) -> Sponge:
    sponge = Sponge(proof.field)
    sponge.observe_digest(proof.digest)
    sponge.observe_digest(proof.binding)
    return sponge


class Transcript:
    """What prover and verifier both derive from the messages so far. It starts after the lookups."""

    def __init__(
        self, statement: Statement, sponge: Sponge, leaf_claims: Mapping[str, Claim], sums: Sequence[Value]
    ) -> None:
        self.statement, self.sponge = statement, sponge
        zero_claims = {}
        if statement.has_constraints:
            alpha = sponge.sample()
            zero_claims = statement.zero_claims(alpha, [sponge.sample() for _ in range(statement.variables)])
        self.claims = statement.claims(zero_claims, leaf_claims)
        sponge.observe(sums)
        self.weight = sponge.sample()
        carried = iter(sums)
        totals = [next(carried) if claim.total is None else claim.total for claim in self.claims]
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
            pad, selectors = table.closed_forms(point)
            weight = field(1) if claim.eq is None else eq(field, claim.eq, point)
            summand = claim.summand(inputs[table.name] | selectors, weight, pad)
            for r in self.challenges[table.variables :]:
                summand *= r
            summands.append(summand)
        return horner(summands, self.weight)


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
    sizes_of_lookups = (proof.witness is not None, len(proof.gkr))
    require(sizes_of_lookups == (bool(statement.trees), message_count(statement.depths)), "other sizes")
    for claim, total in zip(statement.sums, proof.sums, strict=True):
        require(claim.equals in (None, total), "a sum is not the claimed one")


def verify(statement: Statement, data: bytes) -> Proof:
    """Returns the decoded proof, or raises Rejected."""
    proof = decode(data)
    check_header(statement, proof)

    sponge = bound_sponge(proof)
    transcript = Transcript(statement, sponge, check_lookups(statement, proof, sponge), proof.sums)
    require(proof.round_width == transcript.round_width, "other sizes")
    for j, g in enumerate(proof.rounds):
        require(transcript.gap(g) == statement.field(0), f"round {j} does not add up")
        transcript.take_round(g)

    require(transcript.final_value(proof.evaluations) == transcript.claim, "the last check fails")
    expected = true_evaluations(statement, transcript.challenges)
    require(proof.evaluations == expected, "an evaluation is not the table's")
    return proof
