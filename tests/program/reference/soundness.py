"""The soundness that `prove` reports, in exact arithmetic."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from .expression import Node
from .gkr import taking_part
from .proof import MAX_SKIP
from .statement import Statement
from .table import Program, Table


def eq_degrees(statement: Statement, nodes_of: Callable[[Table], list[Node]]) -> list[int]:
    return [max(Program(t, nodes_of(t)).degree, 1) + 1 for t in statement.tables if nodes_of(t)]


def bad_challenges(statement: Statement) -> Fraction:
    zero = eq_degrees(statement, lambda table: statement.constraints[table.name])
    others = [claim.degree for claim in statement.sums] + eq_degrees(statement, statement.lookup_nodes)
    bad, parts, depths = Fraction(0), statement.sumchecks, statement.depths
    is_split = statement.variables_without_eq > 0
    for part, degrees in zip(parts, [zero, others] if is_split else [zero + others], strict=False):
        if degrees:
            skip_degree = (max(degrees) - is_split) * (2**part.skip - 1)
            bad += len(degrees) - 1 + part.rounds * max(degrees) + skip_degree
    if statement.has_constraints:
        bad += max(map(len, statement.constraints.values())) - 1 + statement.z_count
    if depths:
        cells = sum(table.height * len(statement.lookup_nodes(table)) for table in statement.trees)
        bad += Fraction(cells, 2**statement.pow_bits)
        bad += 1 + sum(2 * (layer + len(taking_part(depths, layer))) for layer in range(max(depths)))
    return max(bad, Fraction(1))


def soundness_bits(statement: Statement) -> float:
    """Rounded down to a tenth."""
    versions = [replace(statement, newest_version=version) for version in (1, 2)]
    bad = max(bad_challenges(each.with_skip(skip)) for each in versions for skip in range(MAX_SKIP + 1))
    odds = Fraction(statement.field.p) ** statement.field.degree / bad
    return (int(odds**10).bit_length() - 1) / 10
