"""The six steps of "Verifying"."""

from collections.abc import Sequence

from .binding import data_binding, statement_digest
from .field import Value
from .polynomial import dot, eq_table, horner
from .proof import Proof, decode, require
from .sponge import Sponge
from .statement import Statement


def open_transcript(proof: Proof) -> tuple[Sponge, Value]:
    """The sponge before the first round, and the first challenge: the batching weight."""
    sponge = Sponge(proof.field)
    sponge.observe_digest(proof.digest)
    sponge.observe_digest(proof.binding)
    sponge.observe(proof.sums)
    return sponge, sponge.sample()


def final_summands(
    statement: Statement, challenges: Sequence[Value], evaluations: Sequence[Value]
) -> list[Value]:
    """Each claim's summand at its final point, times the challenges that its table does not take."""
    field, one = statement.field, statement.field(1)
    given = iter(evaluations)
    cells = {table.name: {column.name: next(given) for column in table.columns} for table in statement.tables}
    summands = []
    for claim in statement.claims:
        table = claim.table
        point = statement.final_point(table, challenges)
        pad = sum(eq_table(field, point)[table.height :], field(0))
        eq = one
        for z, x in zip(claim.eq or [], point, strict=False):
            eq *= z * x + (one - z) * (one - x)
        summand = claim.summand(cells[table.name].__getitem__, eq, pad)
        for r in challenges[table.variables :]:
            summand *= r
        summands.append(summand)
    return summands


def true_evaluations(statement: Statement, challenges: Sequence[Value]) -> list[Value]:
    evaluations = []
    for table in statement.tables:
        weights = eq_table(statement.field, statement.final_point(table, challenges))
        evaluations += [dot(statement.field, column.cells, weights) for column in table.columns]
    return evaluations


def check_header(statement: Statement, proof: Proof) -> None:
    require((proof.field, proof.high) == (statement.field, statement.high), "another field or order")
    require(proof.digest == statement_digest(statement), "another statement")
    require(proof.binding == data_binding(statement), "other tables")
    columns = sum(len(table.columns) for table in statement.tables)
    sizes = (len(proof.sums), len(proof.rounds), proof.round_width, len(proof.evaluations))
    require(
        sizes == (len(statement.claims), statement.variables, statement.degree + 1, columns), "other sizes"
    )
    for claim, total in zip(statement.claims, proof.sums, strict=True):
        require(claim.equals in (None, total), "a sum is not the claimed one")


def verify(statement: Statement, data: bytes) -> Proof:
    """Returns the decoded proof, or raises Rejected."""
    field = statement.field
    proof = decode(data)
    check_header(statement, proof)

    sponge, weight = open_transcript(proof)
    claim = horner(proof.sums, weight)
    challenges = []
    for j, g in enumerate(proof.rounds):
        require(horner(g, field(0)) + horner(g, field(1)) == claim, f"round {j} does not add up")
        sponge.observe(g)
        challenges.append(sponge.sample())
        claim = horner(g, challenges[-1])

    summands = final_summands(statement, challenges, proof.evaluations)
    require(horner(summands, weight) == claim, "the last check fails")
    require(proof.evaluations == true_evaluations(statement, challenges), "an evaluation is not the table's")
    return proof
