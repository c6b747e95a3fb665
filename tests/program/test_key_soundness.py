"""A committed proof is held to its key, to its publics, and to the bounds on its heights and counts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pytest

from buses import inline, lookup
from key_agreement import (
    assert_accepted,
    assert_malformed,
    assert_stopped,
    program_verify,
    prover_of,
    reference_verify,
    under_the_key_of,
    with_table,
)
from keyed import witness
from opening_cheats import relabelled
from reference.binding import sha
from reference.committed_prover import CommittedProver
from reference.committed_verifier import keyed_sponge
from reference.expression import Node
from reference.field import Field
from reference.key import MAGIC, HeightBound, Key, Kind
from reference.keygen import keygen, layout_of, statement_at
from reference.levels import levels_of
from reference.proof import COMMITTED, Proof, Rejected, Section
from reference.prover import Prover
from reference.statement import Sumcheck, build
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, generated, statement, table
from support import PROOF, Json, verify

PUBLICS = {"idle": 1, "start": 5}
SIZES, ROUND_0, WRAP = "other sizes", "round 0 does not add up", "a bus could wrap"
LANES = "the lanes miss the claim"


def rows(**columns: Sequence[int]) -> Json:
    return inline("", [], **columns)["data"][0]


def sample(start: int = 5, listed: Sequence[int] = (5, 6, 7, 8), **keys: object) -> Json:
    """It has a proof with every section if it is given a skip."""
    steps = table(
        "steps",
        witness(rows(a=[start, start + 1, start + 2])),
        {"of": "a * a"},
        zero=["is_first * (a - start)", "is_transition * (a' - a - 1)"],
        lookups=[lookup("range", "a"), lookup("flags", count="0")],
        min_rows=2,
        max_rows=4,
    )
    uses = [int(start <= v < start + 3) for v in listed]
    allowed = table(
        "allowed",
        [rows(on=[1, 0, 1, 0], v=listed), witness(rows(uses=uses))],
        {"of": "on", "eq": [2, 3], "equals": -1},
        lookups=[lookup("range", "v", count="-uses", max_count=1)]
        + [lookup("flags", count=count) for count in ("on", "-on")],
    )
    publics = {**PUBLICS, "start": start}
    return statement(KOALABEAR, steps, allowed, **{"publics": publics, "lookup_pow_bits": 2, **keys})


@pytest.fixture(scope="module")
def honest() -> tuple[Key, Proof]:
    prover = prover_of(sample())
    return prover.key, prover.prove()


def with_sum(key: Key, **changes: object) -> Key:
    return with_table(key, 1, sums=[key.tables[1].sums[0]._replace(**changes)])


def with_lookup(key: Key, **changes: object) -> Key:
    first, *others = key.tables[1].lookups
    return with_table(key, 1, lookups=[replace(first, **changes), *others])


# None of these changes a proof's sizes, so only the transcript can tell it from the original.
KEY_CHANGES: dict[str, Callable[[Key], Key]] = {
    "slabs": lambda key: replace(key, slabs=8),
    "lookup_pow_bits": lambda key: replace(key, pow_bits=1),
    "skip": lambda key: replace(key, skip=0),
    "name of a table": lambda key: with_table(key, 0, name="other"),
    "next": lambda key: with_table(key, 1, repeat=True),
    "least height": lambda key: with_table(key, 0, least=1),
    "greatest height": lambda key: with_table(key, 0, greatest=5),
    "height bounds": lambda key: replace(key, height_bounds=[HeightBound([1, 1], 8)]),
    "order of constraints": lambda key: with_table(key, 0, constraints=key.tables[0].constraints[::-1]),
    "eq": lambda key: with_sum(key, eq=[KOALABEAR(2), KOALABEAR(4)]),
    "equals": lambda key: with_sum(key, equals=None),
    "max_count": lambda key: with_lookup(key, max_count=0),
    "free_count": lambda key: with_lookup(key, free_count=True),
    "root": lambda key: replace(key, fixed_root=sha(key.fixed_root)),
    "totals": lambda key: replace(key, totals=[3, *key.totals[1:]]),
}


def test_the_sample_is_accepted(honest: tuple[Key, Proof]) -> None:
    key, proof = honest
    assert_accepted(key, proof.encode(), PUBLICS)


@pytest.mark.parametrize("change", KEY_CHANGES)
def test_every_item_of_the_key_is_bound(honest: tuple[Key, Proof], change: str) -> None:
    key, proof = KEY_CHANGES[change](honest[0]), honest[1]
    forged = replace(proof, digest=sha(key.encode()))
    assert keyed_sponge(key, forged, 0).sample() != keyed_sponge(key, proof, 0).sample()
    with pytest.raises(Rejected):
        reference_verify(key, forged.encode(), PUBLICS)
    program_verify(key.encode(), forged.encode(), PUBLICS).expect_failure(1, PROOF)


def test_proof_for_another_key(honest: tuple[Key, Proof]) -> None:
    key, proof = honest
    assert_stopped(replace(key, slabs=8), proof, "another key", PUBLICS)
    assert_stopped(key, replace(proof, high=True), "another field or order", PUBLICS)


@pytest.mark.parametrize(
    ("asked", "used", "check"),
    [
        ({"lookup_pow_bits": 12}, {"lookup_pow_bits": 1}, "the witness is not valid"),
        ({"skip": 1}, {"skip": 0}, SIZES),
        ({"skip": 0}, {"skip": 1}, SIZES),
    ],
)
def test_parameters_that_the_prover_chooses(asked: Json, used: Json, check: str) -> None:
    assert_stopped(*under_the_key_of(sample(**asked), sample(**used)), check, PUBLICS)


def test_other_fixed_columns() -> None:
    key, proof = under_the_key_of(sample(), sample(listed=(5, 6, 7, 9)))
    assert_stopped(key, proof, "the rows of level 0 are not the root's", PUBLICS)


def test_fixed_column_moved_to_the_witness() -> None:
    moved = sample()
    moved["tables"][1]["data"][:1] = [rows(on=[1, 0, 1, 0]), witness(rows(v=[5, 6, 7, 9]))]
    assert_stopped(*under_the_key_of(sample(), moved), LANES, PUBLICS)


def test_root_without_witness_columns() -> None:
    prover = prover_of(statement(KOALABEAR, table("t", generated(3, "a"), "a")))
    assert_stopped(prover.key, relabelled(prover, binding=sha()), "a root without columns")


def test_other_publics(honest: tuple[Key, Proof]) -> None:
    key, proof = honest
    other = prover_of(sample(start=6))
    assert other.key == key
    assert_stopped(key, other.prove(), "other publics", PUBLICS)
    assert_stopped(key, proof, "other publics", {**PUBLICS, "idle": [1, 0, 0, 1]})
    assert_stopped(key, relabelled(other, publics=proof.publics), "the last check fails", PUBLICS)
    worked = prover_of(sample(lookup_pow_bits=8))  # so that the old nonce hardly passes by chance
    unused = replace(worked.prove(), publics=[KOALABEAR(3), *proof.publics[1:]])
    assert_stopped(worked.key, unused, "the witness is not valid", {**PUBLICS, "idle": 3})


def column(height: int, field: Field = KOALABEAR, **keys: object) -> Json:
    return statement(field, table("t", witness(generated(height, "a")), "a", **keys))


@pytest.mark.parametrize("height", [4, 8])
def test_height_outside_its_bounds(height: int) -> None:
    bounded = column(5, min_rows=5, max_rows=7)
    assert_stopped(*under_the_key_of(bounded, column(height)), "a height is out of bounds")


@pytest.mark.parametrize("heights", [(3, 3), (3, 5), (0, 4), (3 + KOALABEAR.p, 4), (3 + 2**32, 4), (4, 3)])
def test_heights_that_the_key_does_not_have(heights: tuple[int, int]) -> None:
    prover = prover_of(sample())
    assert_stopped(prover.key, relabelled(prover, heights=heights), "a height is out of bounds", PUBLICS)


@pytest.mark.parametrize(
    ("height", "check"), [(7, "round 1 does not add up"), (6 + KOALABEAR.p, SIZES), (6 + 2**32, SIZES)]
)
def test_the_same_root_at_another_height(height: int, check: str) -> None:
    prover = prover_of(column(6))
    assert_stopped(prover.key, replace(prover.prove(), heights=[height]), check)


def all_zero(key: Key, height: int) -> Proof:
    """The sumcheck of a table of zeros, without its opening."""
    zero, rounds = key.field(0), (height - 1).bit_length()
    messages = [zero], 2, [[zero] * 2] * rounds, [zero] * len(key.tables[0].columns)
    return Proof(key.field, False, sha(key.encode()), sha(), *messages, version=COMMITTED, heights=[height])


def test_no_height_takes_a_codeword_beyond_the_subgroups() -> None:
    key = with_table(keygen(column(1))[0], 0, columns=[Kind(ext=False, witness=True)] * 2)
    levels = levels_of(layout_of(key, statement_at(key, [2**39], {}), is_witness=True))
    assert max(level.depth for level in levels) == KOALABEAR.two_adicity
    assert_stopped(key, all_zero(key, 2**39), "the openings end early")
    assert_stopped(key, all_zero(key, 2**39 + 1), "too many cells")


def test_soundness_is_that_of_the_proofs_heights() -> None:
    key = keygen({**column(1, lookups=[lookup("b", "a", count="0")]), "lookup_pow_bits": 0})[0]
    with pytest.raises(Rejected, match="too little soundness"):
        reference_verify(key, all_zero(key, 2**24).encode(), {})
    program_verify(key.encode(), all_zero(key, 2**24).encode(), {}).expect_failure(2, "98.8")


def resized(section: Section, rows: int) -> Section:
    tag, old_rows, width, content = section
    row_bytes = width * (1 if tag > 10 else KOALABEAR.degree * KOALABEAR.word_bytes)
    return tag, rows, width, content[: rows * row_bytes] + bytes(max(rows - old_rows, 0) * row_bytes)


@pytest.mark.parametrize(("skip", "tags"), [(0, [2, 3]), (1, range(1, 12))])
def test_sections_of_other_lengths(skip: int, tags: Sequence[int]) -> None:
    """Each has a row of zeros more, a row fewer, and none."""
    prover = prover_of(sample(skip=skip))
    proof = prover.prove()
    for tag in tags:
        check = (
            "a malformed section"
            if tag in (4, 6)
            else "a second sumcheck"
            if skip and tag in (2, 3)
            else SIZES
        )
        section = next(each for each in proof.sections() if each[0] == tag)
        for count in {section[1] + 1, section[1] - 1, 0} - {section[1], -1}:
            edited = [resized(each, count) if each == section else each for each in proof.sections()]
            assert_stopped(prover.key, proof.encode(edited), check, PUBLICS)


class TwoSumchecks(CommittedProver):
    """Opens the second one's evaluations, and so leaves those of the constraints unproved."""

    def send_sumchecks(self, parts: list[Sumcheck]) -> list[Sumcheck]:
        return self.statement.sumchecks


def test_two_sumchecks() -> None:
    key, parsed = keygen(sample(skip=1))
    proof = TwoSumchecks(key, Prover(replace(parsed, newest_version=1))).prove()
    assert proof.rounds and proof.skip.rounds
    assert_stopped(key, proof, "a second sumcheck", PUBLICS)


def test_proof_that_is_not_committed() -> None:
    """Its binding is a hash of the tables, which nothing would open."""
    key = keygen(column(3))[0]
    proof = Prover(build(column(3), Path())).prove()
    assert_stopped(key, replace(proof, digest=sha(key.encode())), "not a committed proof")
    verify(column(3), proof.encode()).expect_failure(1, PROOF)


def counted(
    counts: Sequence[object], count: str, bound: int, field: Field = KOALABEAR, **keys: object
) -> Json:
    """The bus is balanced whatever the counts are."""
    lookups = [
        lookup("b", count=count, max_count=bound),
        lookup("b", count=f"0 - ({count})", free_count=True),
    ]
    data = witness({**rows(n=counts), **keys})
    return statement(field, table("t", data, lookups=lookups), lookup_pow_bits=0)


@pytest.mark.parametrize("bound", [0, 1, 3, 4, 5, 8])  # from 4 on it takes bits
@pytest.mark.parametrize("count", ["n", "-n"])
def test_count_out_of_range(count: str, bound: int) -> None:
    for outside in (bound + 1, -1):
        prover = prover_of(counted([bound, outside], count, bound))
        assert_stopped(prover.key, prover.prove(), ROUND_0)


@pytest.mark.parametrize("bound", [1, 5])
@pytest.mark.parametrize(("count", "cells"), [("0 - n", [0, 1]), ("-n + 1", [1, 0]), ("-1 * n", [0, -1])])
def test_count_whose_sign_is_not_the_written_one(count: str, cells: list[int], bound: int) -> None:
    prover = prover_of(counted(cells, count, bound))
    assert_stopped(prover.key, prover.prove(), ROUND_0)


@pytest.mark.parametrize("bound", [1, 5])
def test_count_in_the_extension(bound: int) -> None:
    prover = prover_of(counted([1, [1, 0, 0, 1]], "n", bound, type="ext"))
    assert_stopped(prover.key, prover.prove(), ROUND_0)


@pytest.mark.parametrize(
    ("cell", "bits"), [(6, (2, 1, 1)), (6, (0, 1, 1)), (6, (1, 1, 1)), (-1, (-1, 0, 0)), (6, (0, 0, 3))]
)
def test_forged_bits(cell: int, bits: tuple[int, ...]) -> None:
    """For a bound of 5 they weigh 1, 2 and 2."""
    prover = prover_of(counted([0, cell], "n", 5))
    for bit_column, bit in zip(prover.statement.tables[0].columns[1:], bits, strict=True):
        bit_column.cells[1] = KOALABEAR(bit)
    assert_stopped(prover.key, prover.prove(), ROUND_0)


def unlisted(field: Field, count: str, counts: Sequence[int], *others: Json, **keys: object) -> Json:
    """No table lists the tuple, so the bus balances only if the counts are 0 or wrap."""
    data = witness(rows(n=[str(each) for each in counts]))
    uses = table("uses", data, lookups=[lookup("b", count=count, **keys)])
    return statement(field, uses, *others, lookup_pow_bits=0)


@pytest.mark.parametrize(("field", "count"), [(BABYBEAR, "n"), (KOALABEAR, "-n"), (GOLDILOCKS, "n")])
def test_counts_that_add_up_to_p_at_the_proofs_height(field: Field, count: str) -> None:
    half = field.p // 2
    prover = prover_of(unlisted(field, count, [half, half, 1], max_count=str(half)))
    assert_stopped(prover.key, prover.prove(), WRAP)


def test_the_greatest_height_at_which_a_bus_cannot_wrap() -> None:
    prover = prover_of(unlisted(KOALABEAR, "n", [0, 0], max_count=KOALABEAR.p // 2))
    assert_accepted(prover.key, prover.prove().encode())


HALF = KOALABEAR.p // 2


@pytest.mark.parametrize(
    ("count", "height", "others"),
    [
        (f"{HALF} * is_transition + is_last", 3, []),
        (f"-{HALF} + {HALF - 1} * is_first", 3, []),
        ("1", 1, [inline("fixed", [lookup("b", count="k")], k=[HALF, HALF])]),
        ("-1", 1, [inline("fixed", [lookup("b", count="k'")], k=[-HALF, -HALF])]),
    ],
)
def test_known_and_summed_counts_that_add_up_to_p(count: str, height: int, others: list[Json]) -> None:
    prover = prover_of(unlisted(KOALABEAR, count, [0] * height, *others))
    assert_stopped(prover.key, prover.prove(), WRAP)


def test_the_known_bounds_of_a_bus() -> None:
    """A constant's is its magnitude, and a free count has one if it has a max_count."""
    prover = prover_of(unlisted(KOALABEAR, "0", [0] * 3, max_count=HALF))
    assert_accepted(prover.key, prover.prove().encode())
    prover = prover_of(unlisted(KOALABEAR, "n", [0] * 3, max_count=HALF, free_count=True))
    assert_stopped(prover.key, prover.prove(), WRAP)


def test_known_count_that_a_public_takes_out_of_range() -> None:
    document = {**counted([0, 0], "k * is_last", 1), "publics": {"k": 2}}
    prover = prover_of(document)
    assert_stopped(prover.key, prover.prove(), "a count is too large", document["publics"])


def spliced(key: Key, at: int, data: bytes) -> bytes:
    """In place of one byte, counted from the end of the magic."""
    return key.encode()[: len(MAGIC) + at] + data + key.encode()[len(MAGIC) + at + 1 :]


def with_constraint(key: Key, node: Node) -> Key:
    return with_table(key, 0, constraints=[node])


BAD_KEYS: dict[str, Callable[[Key], Key | bytes]] = {
    "cut short": lambda key: key.encode()[:-1],
    "byte more": lambda key: key.encode() + b"\0",
    "version": lambda key: spliced(key, 0, b"\2"),
    "number in a long form": lambda key: spliced(key, 0, b"\x81\0"),
    "number of 2^64": lambda key: with_lookup(key, max_count=2**64),
    "field": lambda key: spliced(key, 1, b"\4"),
    "order": lambda key: spliced(key, 2, b"\2"),
    "hash": lambda key: spliced(key, 3, b"\2"),
    "no slabs": lambda key: replace(key, slabs=0),
    "3 slabs": lambda key: replace(key, slabs=3),
    "512 slabs": lambda key: replace(key, slabs=512),
    "2^32 + 16 slabs": lambda key: replace(key, slabs=2**32 + 16),
    "31 bits of work": lambda key: replace(key, pow_bits=31),
    "32 bits of work": lambda key: replace(key, pow_bits=32),
    "skip": lambda key: replace(key, skip=7),
    "publics out of order": lambda key: replace(key, publics=key.publics[::-1]),
    "buses out of order": lambda key: replace(key, buses=key.buses[::-1]),
    "height above 2^40": lambda key: with_table(key, 0, greatest=2**40 + 1),
    "bounds crossed": lambda key: with_table(key, 0, least=5),
    "free height of fixed columns": lambda key: with_table(key, 1, least=3),
    "integer of p": lambda key: with_constraint(key, Node("integer", number=KOALABEAR.p)),
    "column that is not there": lambda key: with_constraint(key, Node("name", name="#1")),
    "witness count without a bound": lambda key: with_lookup(key, max_count=None),
}


@pytest.mark.parametrize("fault", BAD_KEYS)
def test_malformed_key(honest: tuple[Key, Proof], fault: str) -> None:
    key = BAD_KEYS[fault](honest[0])
    assert_malformed(key, honest[1], PUBLICS)
