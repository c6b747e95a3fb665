"""The soundness that `prove` reports, in exact arithmetic."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from .expression import Node
from .gkr import taking_part
from .layout import Layout
from .levels import free_bits, levels_of, work_against
from .proof import MAX_SKIP
from .statement import Statement
from .table import Program, Table


def eq_degrees(statement: Statement, nodes_of: Callable[[Table], list[Node]]) -> list[int]:
    return [max(Program(t, nodes_of(t)).degree, 1) + 1 for t in statement.tables_with_rows if nodes_of(t)]


def bad_challenges(statement: Statement) -> Fraction:
    zero = eq_degrees(statement, lambda table: statement.constraints[table.name])
    others = [claim.degree for claim in statement.claimed_sums]
    others += eq_degrees(statement, statement.lookup_nodes)
    bad, parts, depths = Fraction(0), statement.sumchecks, statement.depths
    is_split = statement.variables_without_eq > 0
    for part, degrees in zip(parts, [zero, others] if is_split else [zero + others], strict=False):
        if degrees:
            skip_degree = (max(degrees) - is_split) * (2**part.skip - 1)
            bad += len(degrees) - 1 + part.rounds * max(degrees) + skip_degree
    if statement.has_constraints:
        bad += max(len(statement.constraints[t.name]) for t in statement.tables_with_rows) - 1
        bad += statement.z_count
    if depths:
        cells = sum(table.height * len(statement.lookup_nodes(table)) for table in statement.trees)
        bad += Fraction(cells, 2**statement.pow_bits)
        bad += 1 + sum(2 * (layer + len(taking_part(depths, layer))) for layer in range(max(depths)))
    return max(bad, Fraction(1))


def sumcheck_error(statement: Statement) -> Fraction:
    bad = max(bad_challenges(statement.with_skip(skip)) for skip in range(MAX_SKIP + 1))
    return bad / Fraction(statement.field.p) ** statement.field.degree


def opening_error(layout: Layout) -> Fraction:
    field, levels, others = layout.field, levels_of(layout), layout.lanes - 1

    def after_work(bad: int, against: int) -> Fraction:
        return Fraction(bad, 1 << work_against(field, against))

    bad = (1 << free_bits(field)) + 2 * layout.kappa
    bad_after_work = after_work(others * (2 * layout.length + 1), others * 2 * layout.length)
    for before, level in pairwise(levels):
        bad += before.queries
        bad_after_work += sum(after_work(against + 2, against) for against in level.round_work)
    misses = sum(level.agreement**level.queries / 2**level.work for level in levels)
    return (bad + bad_after_work) / Fraction(field.p) ** field.degree + misses


def bits(error: Fraction) -> float:
    """Rounded down to a tenth."""
    return (int(error**-10).bit_length() - 1) / 10


def soundness_bits(statement: Statement) -> float:
    versions = [replace(statement, newest_version=version) for version in (1, 2)]
    return bits(max(map(sumcheck_error, versions)))


def committed_soundness_bits(statement: Statement, layouts: Iterable[Layout]) -> float:
    return bits(sumcheck_error(statement) + sum(opening_error(layout) for layout in layouts if layout.parts))
