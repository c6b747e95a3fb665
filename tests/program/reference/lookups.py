"""From lookups to fractions, and from the end of the GKR to the leaf claims."""

from collections import Counter

from .field import Value
from .gkr import Gkr, check_gkr
from .polynomial import dot, eq_table
from .proof import Proof, require
from .sponge import Sponge
from .statement import Claim, Lookup, Statement
from .table import Program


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
        self.buses = list(dict.fromkeys(lookup.bus for each in statement.lookups.values() for lookup in each))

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


def check_counts(statement: Statement) -> None:
    p = statement.field.p
    totals: Counter[tuple[str, bool]] = Counter()  # by bus and sign
    for table in statement.trees:
        for lookup in statement.lookups[table.name]:
            if lookup.free_count and lookup.max_count is None:
                continue
            for (count,) in Program(table, [lookup.count]).rows():
                low, *higher = count.words
                magnitude = min(low, p - low)
                require(not any(higher), "a count is no integer")
                require(lookup.max_count is None or magnitude <= lookup.max_count, "a count is too large")
                totals[lookup.bus, low > p // 2] += 0 if lookup.free_count else magnitude
    require(all(total < p for total in totals.values()), "a bus could wrap")


def check_lookups(statement: Statement, proof: Proof, sponge: Sponge) -> dict[str, Claim]:
    """Returns the leaf claims."""
    if proof.witness is None:
        return {}
    witness, *higher = proof.witness.words
    require(not any(higher), "the witness is not a base element")
    require(take_witness(sponge, statement.pow_bits, witness), "the witness is not valid")
    fingerprint = Fingerprint(statement, sponge)
    return leaf_claims(statement, fingerprint, check_gkr(sponge, statement.depths, proof.gkr))
