"""Lookups: the program against the Python prover and verifier."""

import json
from pathlib import Path
from random import Random

import pytest

from agreement import agree, agree_on_rounds
from buses import inline, lookup, machine, random_buses, range_check
from reference.field import FIELDS, Field
from reference.lookup_prover import LookupProver
from reference.proof import decode
from reference.soundness import soundness_bits
from reference.statement import build
from reference.verifier import bound_sponge
from reference.verifier import verify as reference_verify
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, both_orders, every_field, generated, statement, table
from support import PROOF, ROOT, Json, prove, run, try_prove, verify, write
from systems import counter

DIGITS = range_check([2, 0, 2, 1], [1, 1, 2])


def rotation(rows: int, pairs: int = 1) -> Json:
    """A table that balances by itself."""
    lookups = [lookup("step", "a"), lookup("step", "a'", count="-1")] * pairs
    return table(f"t{rows}", generated(rows, "a"), lookups=lookups)


@every_field
@both_orders
def test_ragged_random_systems(rng: Random, field: Field, order: str) -> None:
    shapes = zip(rng.sample([1, 2, 3, 4, 7], 5), rng.sample([0, 1, 2, 3, 5], 5), strict=True)
    agree(random_buses(rng, field, order, list(shapes)))


@every_field
@both_orders
@pytest.mark.parametrize(("rows", "lookups"), [(1, 1), (1, 6), (2, 1), (3, 3)])
def test_only_lookups(rng: Random, field: Field, order: str, rows: int, lookups: int) -> None:
    assert agree(random_buses(rng, field, order, [(rows, lookups)], mixed=False)).sums == []


@pytest.mark.parametrize(
    ("field", "order", "rows"),
    [("koalabear", "low", 257), ("babybear", "high", 300), ("goldilocks", "high", 449)],
)
def test_tall_random_tables(rng: Random, field: str, order: str, rows: int) -> None:
    # A proof that verifies has the true messages, so the slow Python prover would add nothing.
    document = random_buses(rng, FIELDS[field], order, [(rows, 5), (513, 3), (64, 9), (512, 1)])
    proof = prove(document)
    reference_verify(build(document, Path()), proof)
    assert verify(document, proof).status == 0


@both_orders
def test_same_bytes_above_256_rows(order: str) -> None:
    agree(statement(GOLDILOCKS, rotation(259), *DIGITS, order=order, lookup_pow_bits=1))


@both_orders
def test_every_height_to_34(order: str) -> None:
    tables = [rotation(rows, pairs=1 + rows % 3) for rows in range(1, 35)]
    document = statement(GOLDILOCKS, *tables, order=order, lookup_pow_bits=0)
    reference_verify(build(document, Path()), prove(document))


@every_field
def test_trees_of_one_leaf(field: Field) -> None:
    tables = [
        inline(name, [lookup("b", "a", count=count)], a=[5]) for name, count in (("t", "1"), ("u", "-1"))
    ]
    proof = agree(statement(field, *tables, lookup_pow_bits=2))
    assert (len(proof.gkr), proof.rounds) == (4, [])


@both_orders
def test_tallest_table_has_no_lookups(order: str) -> None:
    document = statement(BABYBEAR, *DIGITS, counter(BABYBEAR, "tall", 20), order=order, lookup_pow_bits=0)
    assert len(agree(document).rounds) == 5


@pytest.mark.parametrize(
    ("values", "count", "degree", "next_rows"),
    [
        ([], "0", 2, 0),
        (["k", "3"], "k - 7", 2, 0),
        (["a"], "0 * a^5", 6, 0),
        (["a' * 0"], "0", 2, 1),
        (["step"], "b' - b'", 2, 2),
        (["1"], "is_first - is_last", 2, 0),
        (["a^32"], "0", 33, 0),
    ],
)
def test_taken_as_written(values: list[str], count: str, degree: int, next_rows: int) -> None:
    lookups, lets = [lookup("b", *values, count=count)], {"step": "a' - a", "unused": "b'"}
    entry = table("t", generated(3, "a", "b"), lookups=lookups, let=lets)
    proof = agree(statement(BABYBEAR, entry, publics={"k": 7}, lookup_pow_bits=0))
    assert (proof.round_width, len(proof.evaluations)) == (degree + 1, 2 + next_rows)


def test_defaults() -> None:
    def with_count(**keys: object) -> Json:
        return inline("t", [lookup("b", "a", **keys), lookup("b", "a'", count="-1")], a=[1, 2, 3])

    assert prove(statement(KOALABEAR, with_count())) == prove(
        statement(KOALABEAR, with_count(count="1"), lookup_pow_bits=16)
    )
    plain = table("t", generated(5, "a"), "a")
    assert prove(statement(KOALABEAR, {**plain, "lookups": []}, lookup_pow_bits=30)) == prove(
        statement(KOALABEAR, plain)
    )


@every_field
@pytest.mark.parametrize("bits", [0, 1, 5, 9])
def test_witness_is_the_smallest(field: Field, bits: int) -> None:
    document = statement(field, *DIGITS, lookup_pow_bits=bits)
    proof = decode(prove(document, "--threads", 3))
    assert proof.witness == LookupProver(build(document, Path())).send_witness(bound_sponge(proof))


@pytest.mark.parametrize(
    ("field", "order", "rank_counts"),
    [("koalabear", "low", (2, 3)), ("babybear", "high", (3, 8)), ("goldilocks", "high", (4,))],
)
def test_same_bytes_at_any_rank_count(rng: Random, field: str, order: str, rank_counts: list[int]) -> None:
    document = random_buses(
        rng, FIELDS[field], order, [(257, 5), (1024, 1), (700, 3), (1, 2), (3, 1), (256, 2)]
    )
    document["tables"].append(rotation(4100, pairs=3))
    document["lookup_pow_bits"] = 14
    alone = prove(document, "--threads", 1)
    for threads in (2, 5):
        assert prove(document, "--threads", threads) == alone, f"{threads} threads"
    for ranks in rank_counts:
        assert prove(document, ranks=ranks) == alone, f"{ranks} ranks"
    assert verify(document, alone, ranks=3 if order == "low" else None).status == 0


@both_orders
def test_tall_machine(order: str) -> None:
    document = machine(KOALABEAR, order, 2**14 + 77)
    assert verify(document, prove(document)).status == 0


@every_field
@pytest.mark.parametrize(
    ("tables", "bits"),
    [
        ([table("t", generated(1, "a"), "a")], 16),
        ([table("t", generated(2, "a"), "a * a")], 16),
        (
            [table("t", generated(9, "a"), "a^3", zero=["0"] * 7), table("u", generated(2, "a"), zero=["0"])],
            16,
        ),
        ([inline("t", [lookup("b", count="0")], a=[1])], 0),
        ([inline("t", [lookup("b", count="0")], a=[1])], 3),
        (DIGITS, 0),
        ([rotation(300, pairs=3), *DIGITS], 0),
        ([rotation(300, pairs=3), {**rotation(5), "zero": ["0 * a^4"] * 30}], 5),
    ],
)
def test_soundness_bits(field: Field, tables: list[Json], bits: int) -> None:
    document = statement(field, *tables, lookup_pow_bits=bits)
    write(document)
    assert try_prove("--json").json()["soundness_bits"] == soundness_bits(build(document, Path()))


def test_what_prove_and_inspect_print() -> None:
    document = statement(BABYBEAR, DIGITS[0], DIGITS[1], rotation(3))
    write(document)
    assert try_prove().stdout.splitlines()[:-1] == [
        "digits: 4 rows",
        "digits: 1 lookup balances",
        "allowed: 3 rows",
        "allowed: 1 lookup balances",
        "t3: 3 rows",
        "t3: 2 lookups balance",
        f"soundness: {soundness_bits(build(document, Path())):.1f} bits",
    ]
    proof = reference_verify(build(document, Path()), Path(PROOF).read_bytes())
    assert proof.witness is not None
    assert run("inspect", PROOF, "--json").json()["lookups"] == {
        "witness": proof.witness.json()[0],
        "gkr": [message.json() for message in proof.gkr],
    }
    assert run("inspect", PROOF).status == 0


def test_rounds_leave_out_the_lookups() -> None:
    unbalanced = table("t", generated(3, "a", "b"), "a * a'", lookups=[lookup("bus", "b'")])
    (printed,) = agree_on_rounds(statement(KOALABEAR, unbalanced, rotation(9)), [5, 6])
    assert sorted(printed["finals"]) == ["a", "a'", "b"]


def test_example_in_the_docs() -> None:
    page = (ROOT / "docs" / "statements.md").read_text(encoding="utf-8")
    document = json.loads(page.split("## Lookups")[1].split("```json")[1].split("```")[0])
    proof = prove(document)
    reference_verify(build(document, Path()), proof)
    assert verify(document, proof).status == 0
    document["tables"][0]["data"][0]["values"][0] = [3]
    write(document)
    result = try_prove()
    result.expect_failure(1)
    assert f"    {result.messages[0]}\n" in page
