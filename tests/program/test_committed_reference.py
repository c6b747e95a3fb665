"""The program's keys and committed proofs against the Python reference's."""

from random import Random

import pytest

from buses import lookup, random_buses
from key_agreement import agree_with_key, assert_accepted
from keyed import KEY, keygen, witness
from reference.field import Field
from reference.keygen import layout_of, read_key, statement_at
from reference.levels import levels_of
from samples import (
    BABYBEAR,
    GOLDILOCKS,
    KOALABEAR,
    both_orders,
    every_field,
    generated,
    point,
    statement,
    table,
)
from support import Json, prove
from systems import random_system


def with_random_witness(rng: Random, document: Json, **keys: object) -> Json:
    for entry in document["tables"]:
        entry["data"] = [witness(source) if rng.random() < 0.6 else source for source in entry["data"]]
    return {**document, **keys}


@every_field
@pytest.mark.parametrize(("order", "hash_name", "skip"), [("low", "sha256", 2), ("high", "poseidon2", 0)])
def test_random_buses(rng: Random, field: Field, order: str, hash_name: str, skip: int) -> None:
    document = random_buses(rng, field, order, [(5, 2), (1, 0)])
    agree_with_key(with_random_witness(rng, document, hash=hash_name, skip=skip))


@both_orders
@pytest.mark.parametrize(("field", "skip", "sums"), [(BABYBEAR, 3, 0), (KOALABEAR, 1, 1), (GOLDILOCKS, 0, 1)])
def test_random_constraints(rng: Random, field: Field, order: str, skip: int, sums: int) -> None:
    document = random_system(rng, field, order, [66, 2], [2], sums)
    agree_with_key(with_random_witness(rng, document, slabs=1, skip=skip))


@both_orders
@pytest.mark.parametrize(
    ("slabs", "heights", "skip"), [(1, (63, 64, 129, 128), 0), (2, (127, 128, 257), 2), (4, (1, 300), 0)]
)
def test_split_and_common_tables(order: str, slabs: int, heights: tuple[int, ...], skip: int) -> None:
    tables = [
        table(f"t{h}", witness(generated(h, "a", "b", seed=h)), "a'", next=("wrap", "repeat")[h % 2])
        for h in heights
    ]
    tables[0]["zero"] = ["b - b"]
    agree_with_key(statement(KOALABEAR, *tables, order=order, slabs=slabs, skip=skip))


@pytest.mark.parametrize(
    ("field", "hash_name", "columns", "kappa"),
    [
        (BABYBEAR, "sha256", 64, 8),
        (BABYBEAR, "poseidon2", 65, 9),
        (KOALABEAR, "sha256", 400, 11),
        (GOLDILOCKS, "sha256", 33, 9),
    ],
)
def test_one_level(field: Field, hash_name: str, columns: int, kappa: int) -> None:
    wide = table("wide", witness(generated(3, f"c[{columns}]")), "c[0] * c[7]'")
    assert agree_with_key(statement(field, wide, hash=hash_name)).witness.layout.kappa == kappa


def test_two_levels() -> None:
    """Its slabs have five bits of rows, and the rounds of level 1 have work. Only the program proves it."""
    tall = table("tall", witness(generated(33000, "c[122]")), "c[0] * c[1]'")
    document = statement(KOALABEAR, tall, order="high")
    key = read_key(keygen(document))
    layout = layout_of(key, statement_at(key, [33000], {}), is_witness=True)
    assert (layout.part_rows(0), layout.kappa, len(levels_of(layout))) == (2176, 14, 3)
    assert_accepted(key, prove(document, "--key", KEY))


def test_fixed_columns_alone() -> None:
    prover = agree_with_key(statement(GOLDILOCKS, table("t", generated(1, "e", type="ext"), "e * e'")))
    assert not any(prover.prove().binding)


@pytest.mark.parametrize("is_witness", [False, True])
def test_commitment_of_which_nothing_is_evaluated(is_witness: bool) -> None:
    used, idle = (generated(3, "a", witness=flag) for flag in (not is_witness, is_witness))
    agree_with_key(statement(BABYBEAR, table("idle", idle), table("t", used, zero=["a^2 - a * a"]), skip=1))


@pytest.mark.parametrize(
    ("rows", "keys", "bounds"),
    [
        (1, {}, (1, 1)),
        (6, {}, (5, 8)),
        (6, {"min_rows": 6, "max_rows": 100}, (6, 8)),
        (6, {"max_rows": 7}, (5, 7)),
    ],
)
def test_an_eq_point_narrows_the_heights(rng: Random, rows: int, keys: Json, bounds: tuple[int, int]) -> None:
    entry = table("t", witness(generated(rows, "a")), {"of": "a", "eq": point(rng, BABYBEAR, rows)}, **keys)
    (narrowed,) = agree_with_key(statement(BABYBEAR, entry)).key.tables
    assert (narrowed.least, narrowed.greatest) == bounds


# Each count, its max_count, and the columns of bits that it adds.
COUNTS = [
    ("bit", 1, 0),
    ("-bit", 1, 0),
    ("bit * bit'", 1, 0),
    ("bit^3", 1, 1),
    ("zero", 0, 0),
    ("zero^5", 0, 0),
    ("bit + 2", 3, 0),
    ("n", 5, 3),
    ("-n", 5, 0),
    ("minus", 5, 0),
    ("same", 5, 0),
    ("n", 8, 4),
    ("-n * bit", 5, 3),
    ("--(-n * bit)", 5, 0),
    ("minus + n * bit", 7, 3),
    ("k * scale", 6, 3),
    ("e", 4, 3),
    ("k - 2", None, 0),
    ("-k' * is_first", 3, 0),
    ("scale * is_last - is_transition", None, 0),
    ("-scale", 2, 0),
]


@pytest.mark.parametrize(("field", "skip"), [(KOALABEAR, 0), (GOLDILOCKS, 1)])
def test_every_kind_of_count(field: Field, skip: int) -> None:
    data = [
        witness({"values": [[0, 1, 5], [0, 0, 4], [0, 1, 3]], "columns": ["zero", "bit", "n"]}),
        {"values": [[0], [1], [3]], "columns": ["k"]},
        witness({"values": [[4], [0], [3]], "columns": ["e"], "type": "ext"}),
    ]
    lookups = [lookup("b", count=c, **({} if m is None else {"max_count": m})) for c, m, _ in COUNTS]
    total = " + ".join(f"({count})" for count, _, _ in COUNTS)
    lookups.append(lookup("b", count=f"-({total})", free_count=True))
    lookups += [lookup("free", count=c, free_count=True, max_count=9) for c in ("n", "-n", "k", "-k")]
    entry = table("t", data, lookups=lookups, let={"minus": "-n", "same": "n"})
    prover = agree_with_key(statement(field, entry, publics={"scale": 2}, lookup_pow_bits=0, skip=skip))
    assert len(prover.statement.tables[0].columns) == 5 + sum(bits for _, _, bits in COUNTS) + 4
