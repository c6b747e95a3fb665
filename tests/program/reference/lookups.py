"""From lookups to fractions, and from the end of the GKR to the leaf claims."""

from collections import Counter
from collections.abc import Callable, Iterable

from .field import Value
from .gkr import Gkr, check_gkr
from .polynomial import dot, eq_table
from .proof import Proof, require
from .sponge import Sponge
from .statement import Claim, Statement
from .table import Lookup, Program, Table


def take_witness(sponge: Sponge, bits: int, witness: int) -> bool:
    """Whether it is a valid one."""
    if bits == 0:
        return witness == 0
    sponge.observe_word(witness)
    return sponge.sample_word() % (1 << bits) == 0


class Fingerprint:
    """beta and gamma, which turn a tuple into a denominator."""

    def __init__(self, statement: Statement, sponge: Sponge) -> None:
        self.beta, self.gamma = sponge.sample(), sponge.sample()
        self.buses = statement.buses

    def offset(self, lookup: Lookup) -> Value:
        bus = self.beta.field(self.buses.index(lookup.bus))
        return self.gamma + bus + self.beta ** (len(lookup.values) + 1)

    def weights(self, lookup: Lookup) -> list[Value]:
        return [self.beta ** (i + 1) for i in range(len(lookup.values))]


def leaf_claims(statement: Statement, fingerprint: Fingerprint, gkr: Gkr) -> dict[str, Claim]:
    """By the table's name. This samples delta."""
    field, delta = statement.field, gkr.sponge.sample()
    one, claims = field(1), {}
    for table, u, (p, q) in zip(statement.trees, gkr.points, gkr.values, strict=True):
        lookups, point = statement.lookups[table.name], statement.point(table, u)
        e = eq_table(field, u[table.variables :])
        nodes, weights = [], []
        for e_j, lookup in zip(e, lookups, strict=False):
            nodes += lookup.nodes
            weights += [e_j, *(e_j * delta * weight for weight in fingerprint.weights(lookup))]
        real = one - table.closed_forms(point)[0]
        offsets = dot(field, e, [fingerprint.offset(lookup) - one for lookup in lookups])
        total = p + delta * (q - one - real * offsets)
        claims[table.name] = Claim(Program(table, nodes), point, weights=weights, total=total)
    return claims


def count_totals(lookup: Lookup, counts: Iterable[tuple[Value, int]]) -> list[int]:
    """The positive and the negative total that these counts add to their bus, each on so many rows."""
    totals = [0, 0]
    if lookup.free_count and lookup.max_count is None:
        return totals
    for count, rows in counts:
        p, (low, *higher) = count.field.p, count.words
        magnitude = min(low, p - low)
        require(not any(higher), "a count is no integer")
        require(lookup.max_count is None or magnitude <= lookup.max_count, "a count is too large")
        totals[low > p // 2] += 0 if lookup.free_count else magnitude * rows
    return totals


def summed_totals(table: Table, lookup: Lookup) -> list[int]:
    return count_totals(lookup, ((count, 1) for (count,) in Program(table, [lookup.count]).rows()))


def check_buses(statement: Statement, totals_of: Callable[[Table, Lookup], Iterable[int]]) -> None:
    totals: Counter[tuple[str, int]] = Counter()  # by bus and kind
    for table, lookup in statement.all_lookups:
        for kind, total in enumerate(totals_of(table, lookup)):
            totals[lookup.bus, kind] += total
    require(all(total < statement.field.p for total in totals.values()), "a bus could wrap")


def check_lookups(statement: Statement, proof: Proof, sponge: Sponge) -> dict[str, Claim]:
    """Returns the leaf claims."""
    if proof.witness is None:
        return {}
    witness, *higher = proof.witness.words
    require(not any(higher), "the witness is not a base element")
    require(take_witness(sponge, statement.pow_bits, witness), "the witness is not valid")
    fingerprint = Fingerprint(statement, sponge)
    return leaf_claims(statement, fingerprint, check_gkr(sponge, statement.depths, proof.gkr))
