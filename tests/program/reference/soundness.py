"""The soundness that `prove` reports, in exact arithmetic."""

from fractions import Fraction

from .gkr import taking_part
from .statement import Statement
from .table import Program


def claim_degrees(statement: Statement) -> list[int]:
    degrees = [claim.degree for claim in statement.sums]
    for table in statement.tables:
        for nodes in (statement.constraints[table.name], statement.lookup_nodes(table)):
            if nodes:
                degrees.append(max(Program(table, nodes).degree, 1) + 1)
    return degrees


def bad_challenges(statement: Statement) -> Fraction:
    degrees, n, depths = claim_degrees(statement), statement.variables, statement.depths
    bad = Fraction(len(degrees) - 1 + n * max(degrees))
    if statement.has_constraints:
        bad += max(map(len, statement.constraints.values())) - 1 + n
    if depths:
        cells = sum(table.height * len(statement.lookup_nodes(table)) for table in statement.trees)
        bad += Fraction(cells, 2**statement.pow_bits)
        bad += 1 + sum(2 * (layer + len(taking_part(depths, layer))) for layer in range(max(depths)))
    return max(bad, Fraction(1))


def soundness_bits(statement: Statement) -> float:
    """Rounded down to a tenth."""
    odds = Fraction(statement.field.p) ** statement.field.degree / bad_challenges(statement)
    return (int(odds**10).bit_length() - 1) / 10
