"""A prover straight from the definition: it stores the padding, and takes no short cut."""

from collections.abc import Sequence

from .binding import data_binding, statement_digest
from .field import Value
from .lookup_prover import LookupProver
from .polynomial import bind, dot, eq_table, horner, interpolate
from .proof import Proof, Skip
from .skip import bind_skip, lagrange
from .sponge import Sponge
from .statement import Claim, Statement, Sumcheck
from .verifier import Transcript, bound_sponge, draw_claims

# Not identifiers, so no column has these names.
EQ, PAD = "(eq)", "(pad)"


class ClaimProver:
    """The sumcheck of one claim's summand, times the variables beyond its table's."""

    def __init__(self, claim: Claim, high: bool) -> None:
        table, field = claim.table, claim.table.field
        padding = 2 ** max(table.variables, claim.skip) - table.height
        self.claim, self.field, self.high = claim, field, high
        self.scale = field(1)
        self.vectors = {name: table.cells(name) + [field(0)] * padding for name in claim.program.inputs}
        self.vectors[PAD] = [field(0)] * table.height + [field(1)] * padding
        subcubes = 2 ** max(table.variables - claim.skip, 0)
        self.vectors[EQ] = [field(1)] * subcubes if claim.eq is None else eq_table(field, claim.eq)

    def total(self, vectors: dict[str, list[Value]] | None = None) -> Value:
        """The sum over the free variables."""
        vectors = vectors or self.vectors
        rows = (dict(zip(vectors, cells, strict=True)) for cells in zip(*vectors.values(), strict=True))
        summands = (self.claim.summand(row, row[EQ], row[PAD]) for row in rows)
        return self.scale * sum(summands, self.field(0))

    def bound(self, x: Value) -> dict[str, list[Value]]:
        return {name: bind(vector, x, self.high) for name, vector in self.vectors.items()}

    def skipped(self, weights: Sequence[Value]) -> dict[str, list[Value]]:
        """eq lacks those variables already."""
        return {
            name: v if name == EQ else bind_skip(v, weights, self.high) for name, v in self.vectors.items()
        }

    def polynomial(self) -> list[Value]:
        if len(self.vectors[PAD]) == 1:
            return [self.field(0), self.total()]
        return interpolate([self.total(self.bound(self.field(x))) for x in range(self.claim.degree + 1)])

    def take(self, challenge: Value) -> None:
        if len(self.vectors[PAD]) == 1:
            self.scale *= challenge
        else:
            self.vectors = self.bound(challenge)


def replay(statement: Statement, claim: Claim, challenges: Sequence[Value]) -> dict[str, object]:
    """One sum on its own, in the form that `cubesum rounds` prints."""
    table, prover = claim.table, ClaimProver(claim, statement.high)
    total = prover.total()
    rounds = []
    for challenge in challenges[: table.variables]:
        rounds.append([coefficient.json() for coefficient in prover.polynomial()])
        prover.take(challenge)
    weights = eq_table(table.field, statement.point(table, challenges))
    names = [*table.column_numbers, *table.next_row_columns(statement.sum_nodes(table))]
    finals = {name: dot(table.field, table.cells(name), weights).json() for name in names}
    return {"table": table.name, "sum": total.json(), "rounds": rounds, "finals": finals}


class Prover:
    """Honest as it stands, but it goes on if a constraint is false. Each send_ method is given the true
    message, and a cheat overrides it."""

    transcript: Transcript  # once the sums are sent

    def __init__(self, statement: Statement) -> None:
        self.statement, self.lookups = statement, LookupProver(statement)

    def send_sums(self, sums: list[Value]) -> list[Value]:
        return sums

    def send_skip(self, message: list[Value]) -> list[Value]:
        return message

    def send_round(self, polynomial: list[Value]) -> list[Value]:
        return polynomial

    def send_evaluations(self, evaluations: list[Value]) -> list[Value]:
        return evaluations

    def play_skip(self, provers: Sequence[ClaimProver]) -> list[Value]:
        """If a constraint is false, version 1's division leaves a remainder, which is dropped."""
        field, transcript = self.statement.field, self.transcript
        size = 2**transcript.part.skip
        nodes = [lagrange(transcript.part.skip, field(x)) for x in range(transcript.skip_degree + 1)]
        values = [
            horner(
                [p.claim.skip_factor(weights) * p.total(p.skipped(weights)) for p in provers],
                transcript.weight,
            )
            for weights in nodes
        ]
        s = interpolate(values)
        if self.statement.version == 1:
            s = [sum(s[i + size :: size], field(0)) for i in range(len(s) - size)]
        message = self.send_skip(s)
        transcript.take_skip(message)
        for prover in provers:
            prover.vectors = prover.skipped(transcript.skip_weights)
            prover.scale = prover.claim.skip_factor(transcript.skip_weights)
        return message

    def play(self, messages: Proof | Skip) -> None:
        field, transcript = self.statement.field, self.transcript
        messages.round_width = width = transcript.round_width
        provers = [ClaimProver(claim, self.statement.high) for claim in transcript.claims]
        if isinstance(messages, Skip):
            messages.message = self.play_skip(provers)
        for _ in range(transcript.part.rounds):
            parts = [prover.polynomial() + [field(0)] * width for prover in provers]
            g = [horner([part[k] for part in parts], transcript.weight) for k in range(width)]
            messages.rounds.append(self.send_round(g))
            challenge = transcript.take_round(messages.rounds[-1])
            for prover in provers:
                prover.take(challenge)
        if provers:
            messages.evaluations = self.send_evaluations(transcript.true_evaluations())

    def play_all(self, proof: Proof, sponge: Sponge, parts: Sequence[Sumcheck]) -> None:
        statement = self.statement
        proof.sums = self.send_sums([ClaimProver(claim, statement.high).total() for claim in statement.sums])
        claims = draw_claims(statement, sponge, self.lookups.prove(proof, sponge))
        for part in parts:
            if not part.skip and proof.skip:
                sponge.observe(proof.skip.evaluations)
            self.transcript = Transcript(statement, sponge, part, claims, proof.sums)
            skip = Skip(part.skip, [], 0, [], []) if part.skip else None
            proof.skip = proof.skip or skip
            self.play(skip or proof)

    def prove(self) -> Proof:
        statement = self.statement
        digest, binding = statement_digest(statement), data_binding(statement)
        proof = Proof(
            statement.field, statement.high, digest, binding, [], 1, [], [], version=statement.version
        )
        self.play_all(proof, bound_sponge(proof), statement.sumchecks)
        return proof
