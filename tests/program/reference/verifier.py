"""The steps of "Verifying"."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .binding import data_binding, statement_digest
from .field import Value
from .gkr import message_count
from .lookups import check_buses, check_lookups, summed_totals
from .polynomial import dot, eq, eq_table, horner
from .proof import COMMITTED, Proof, Skip, decode, require
from .skip import bind_skip, closed_forms, lagrange, vanishing
from .sponge import Sponge
from .statement import Claim, Statement, Sumcheck
from .table import Table


def bound_sponge(proof: Proof) -> Sponge:
    sponge = Sponge(proof.field)
    sponge.observe_digest(proof.digest)
    sponge.observe_digest(proof.binding)
    if proof.version > 1:
        sponge.observe_word(proof.version)
    return sponge


def draw_claims(statement: Statement, sponge: Sponge, leaf_claims: Mapping[str, Claim]) -> list[Claim]:
    """All of them. This comes after the lookups."""
    zero_claims = {}
    if statement.has_constraints:
        alpha = sponge.sample()
        z = [sponge.sample() for _ in range(statement.z_count)]
        zero_claims = statement.zero_claims(alpha, z)
    return statement.claims(zero_claims, leaf_claims)


class Transcript:
    """What prover and verifier both derive from a sumcheck's messages so far."""

    def __init__(
        self,
        statement: Statement,
        sponge: Sponge,
        part: Sumcheck,
        claims: Sequence[Claim],
        sums: Sequence[Value],
    ) -> None:
        self.statement, self.sponge, self.part = statement, sponge, part
        self.claims = [claim for claim in claims if claim.skip == part.skip]
        sums = [total for claim, total in zip(statement.sums, sums, strict=True) if claim.table.height]
        if not part.skip or statement.version == 2:
            sponge.observe(sums)
        self.weight = sponge.sample()
        carried = iter(sums)
        totals = [next(carried) if claim.total is None else claim.total for claim in self.claims]
        self.claim = horner(totals, self.weight)
        self.skip_weights = [statement.field(1)]
        self.challenges: list[Value] = []

    @property
    def round_width(self) -> int:
        return max((claim.degree for claim in self.claims), default=0) + 1

    @property
    def skip_degree(self) -> int:
        size: int = 2**self.part.skip
        return (self.round_width - 1 - (self.statement.version == 1)) * (size - 1)

    @property
    def skip_length(self) -> int:
        size: int = 2**self.part.skip
        return self.skip_degree + 1 - (size if self.statement.version == 1 else 0)

    def skip_gap(self, s: Sequence[Value]) -> Value:
        """What the skip's polynomial lacks to add up to the claim."""
        field, skip = self.statement.field, self.part.skip
        return self.claim - sum((horner(s, field.generator(skip) ** j) for j in range(2**skip)), field(0))

    def take_skip(self, message: Sequence[Value]) -> None:
        self.sponge.observe(message)
        r = self.sponge.sample()
        self.claim = horner(message, r)
        if self.statement.version == 1:
            self.claim *= vanishing(self.part.skip, r)
        self.skip_weights = lagrange(self.part.skip, r)

    def point(self, table: Table) -> list[Value]:
        return self.statement.point(table, self.challenges, self.part.skip)

    def gap(self, g: Sequence[Value]) -> Value:
        """What a round's polynomial lacks to add up to the claim."""
        field = self.statement.field
        return self.claim - horner(g, field(0)) - horner(g, field(1))

    def take_round(self, g: Sequence[Value]) -> Value:
        self.sponge.observe(g)
        self.challenges.append(self.sponge.sample())
        self.claim = horner(g, self.challenges[-1])
        return self.challenges[-1]

    def evaluate(self, table: Table, names: Sequence[str]) -> dict[str, Value]:
        """These inputs at their table's final point, from all its rows."""
        weights, values = eq_table(table.field, self.point(table)) if names else [], {}
        for name in names:
            cells = table.cells(name)
            folded = bind_skip(cells, self.skip_weights, self.statement.high) if self.part.skip else cells
            values[name] = dot(table.field, folded, weights)
        return values

    def final_value(self, evaluations: Sequence[Value]) -> Value:
        """The batched summand after the last round, if these are the evaluations."""
        statement, field = self.statement, self.statement.field
        given = iter(evaluations)
        inputs = {t.name: {name: next(given) for name in self.part.evaluated(t)} for t in self.part.tables}
        summands = []
        for claim in self.claims:
            table, point = claim.table, self.point(claim.table)
            if self.part.skip:
                pad, selectors = closed_forms(table, self.skip_weights, point, statement.high)
            else:
                pad, selectors = table.closed_forms(point)
            patterns = self.evaluate(table, list(filter(table.is_pattern, claim.program.inputs)))
            weight = field(1) if claim.eq is None else eq(field, claim.eq, point)
            weight *= claim.skip_factor(self.skip_weights)
            summand = claim.summand(inputs[table.name] | selectors | patterns, weight, pad)
            for r in self.challenges[len(point) :]:
                summand *= r
            summands.append(summand)
        return horner(summands, self.weight)

    def true_evaluations(self) -> list[Value]:
        evaluations: list[Value] = []
        for table in self.part.tables:
            evaluations += self.evaluate(table, self.part.evaluated(table)).values()
        return evaluations


def check_header(statement: Statement, proof: Proof) -> None:
    require((proof.field, proof.high) == (statement.field, statement.high), "another field or order")
    require(proof.digest == statement_digest(statement), "another statement")
    require(proof.binding == data_binding(statement), "other tables")
    require(proof.version == statement.version, "other sizes")


def check_sums_and_sizes(statement: Statement, proof: Proof) -> None:
    require((len(proof.sums), proof.skip_variables) == (len(statement.sums), statement.skip), "other sizes")
    sizes_of_lookups = (proof.witness is not None, len(proof.gkr))
    require(sizes_of_lookups == (bool(statement.trees), message_count(statement.depths)), "other sizes")
    for claim, total in zip(statement.sums, proof.sums, strict=True):
        require(claim.equals in (None, total), "a sum is not the claimed one")
        require(claim.table.height > 0 or total == statement.field(0), "an empty table has a sum")


def check_sumcheck(transcript: Transcript, messages: Proof | Skip) -> None:
    part = transcript.part
    sizes = (len(messages.rounds), messages.round_width, len(messages.evaluations))
    evaluations = sum(len(part.evaluated(table)) for table in part.tables)
    require(sizes == (part.rounds, transcript.round_width, evaluations), "other sizes")
    if isinstance(messages, Skip):
        require(len(messages.message) == transcript.skip_length, "other sizes")
        if transcript.statement.version == 2:
            gap = transcript.skip_gap(messages.message)
            require(gap == transcript.statement.field(0), "the skip does not add up")
        transcript.take_skip(messages.message)
    for j, g in enumerate(messages.rounds):
        require(transcript.gap(g) == transcript.statement.field(0), f"round {j} does not add up")
        transcript.take_round(g)
    require(transcript.final_value(messages.evaluations) == transcript.claim, "the last check fails")


def verify(statement: Statement, data: bytes) -> Proof:
    """Returns the decoded proof, or raises Rejected."""
    proof = decode(data)
    statement = replace(statement, newest_version=proof.version).with_skip(proof.skip_variables)
    require(proof.version != COMMITTED, "a committed proof")
    check_header(statement, proof)
    check_sums_and_sizes(statement, proof)
    sponge = bound_sponge(proof)
    claims = draw_claims(statement, sponge, check_lookups(statement, proof, sponge))
    for part in statement.sumchecks:
        messages = proof.skip if part.skip and proof.skip else proof
        transcript = Transcript(statement, sponge, part, claims, proof.sums)
        check_sumcheck(transcript, messages)
        require(messages.evaluations == transcript.true_evaluations(), "an evaluation is not the table's")
        sponge.observe(messages.evaluations)
    check_buses(statement, summed_totals)
    return proof
