"""The univariate skip: the program against the Python prover and verifier."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from agreement import agree, agree_on_rounds, assert_rejected, assert_told_apart
from buses import machine, random_buses
from cheats import CHEATS, ConsistentRounds, FalseSums, MadeUpLastEvaluation
from reference.field import FIELDS, Value
from reference.proof import decode
from reference.prover import Prover
from reference.soundness import soundness_bits
from reference.statement import Statement, build
from reference.verifier import verify as reference_verify
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, both_orders, generated, statement, table
from support import CPU, PROOF, STATEMENT, Json, diagnosis, gpu_proof, prove, run, try_prove, verify, write
from systems import counter, fibonacci, random_system, spoil

ALL_FIELDS = list(FIELDS.values())


def with_skip(document: Json, skip: int) -> Json:
    return {**document, "skip": skip}


@both_orders
@pytest.mark.parametrize("skip", [1, 2, 3])
def test_ragged_random_systems(rng: Random, order: str, skip: int) -> None:
    document = random_system(rng, ALL_FIELDS[skip % 3], order, [1, 13, 2**skip, 3], [1, 2, 3], sums=1)
    proof = agree(with_skip(document, skip))
    assert proof.skip is not None
    assert (len(proof.skip.message), len(proof.skip.rounds)) == (4 * (2**skip - 1) + 1, 4 - skip)
    assert (proof.version, proof.rounds, proof.evaluations) == (2, [], [])


@both_orders
def test_sums_with_and_without_eq_on_short_and_tall_tables(order: str) -> None:
    tables = [table("idle", generated(40, "u")), counter(BABYBEAR, "t", 5)]
    for rows in (1, 3, 19):
        point = [[i + 2, 1, 0, rows] for i in range((rows - 1).bit_length())]
        sums = [{"of": "a * b' + 3", "eq": point}, {"of": "a^5 + is_last + 1"}]
        tables.append({**table(f"s{rows}", generated(rows, "a", "b")), "sums": sums})
    assert agree(statement(BABYBEAR, *tables, order=order, skip=3)).version == 2


def first_version(document: Json) -> Statement:
    """Its proofs have two sumchecks, as release 1.0.0 made them."""
    return replace(build(document, Path()), newest_version=1)


@both_orders
def test_two_sumchecks_still_verify(rng: Random, order: str) -> None:
    document = with_skip(random_buses(rng, KOALABEAR, order, [(5, 2), (2, 1), (9, 1)]), 2)
    document |= {"lookup_pow_bits": 2}
    old, new = Prover(first_version(document)).prove(), decode(prove(document))
    assert old.skip is not None and old.rounds and old.version == 1
    assert reference_verify(build(document, Path()), old.encode())
    assert verify(document, old.encode()).status == 0
    assert run("inspect", PROOF, "--json").json()["skip"]["quotient"] == [v.json() for v in old.skip.message]

    def bumped(values: list[Value]) -> list[Value]:
        return [*values[:-1], values[-1] + KOALABEAR(1)]

    for edited in (
        replace(old, version=2),
        replace(new, version=1),
        replace(new, version=3),
        replace(new, rounds=old.rounds, round_width=old.round_width, evaluations=old.evaluations),
        replace(old, evaluations=bumped(old.evaluations)),
        replace(old, rounds=[bumped(old.rounds[0]), *old.rounds[1:]]),
        replace(old, skip=replace(old.skip, message=bumped(old.skip.message))),
        replace(old, skip=replace(old.skip, evaluations=bumped(old.skip.evaluations))),
    ):
        assert_rejected(document, edited.encode())


@both_orders
@pytest.mark.parametrize("skip", [4, 5, 6])
def test_large_skips(rng: Random, order: str, skip: int) -> None:
    # A proof that verifies has the true messages, so the slow Python prover would add nothing.
    document = with_skip(random_system(rng, ALL_FIELDS[skip % 3], order, [259, 5, 64], [1, 2, 5]), skip)
    proof = prove(document)
    assert reference_verify(build(document, Path()), proof).evaluations == []
    assert verify(document, proof).status == 0


@both_orders
def test_selectors_and_padding_at_every_height_to_20(order: str) -> None:
    tables = [counter(GOLDILOCKS, f"t{rows}", rows) for rows in range(1, 21)]
    for entry in tables:
        entry["zero"].append("is_last + is_transition - 1")
    document = statement(GOLDILOCKS, *tables, order=order, skip=2)
    assert reference_verify(build(document, Path()), prove(document)).skip is not None


@both_orders
def test_with_lookups(rng: Random, order: str) -> None:
    document = with_skip(random_buses(rng, KOALABEAR, order, [(5, 2), (2, 1), (9, 1)]), 2)
    assert agree({**document, "lookup_pow_bits": 2}).gkr
    assert try_prove("--json").json()["soundness_bits"] == soundness_bits(
        build({**document, "lookup_pow_bits": 2}, Path())
    )


def test_linear_constraints_send_no_quotient() -> None:
    linear = table("t", {"values": [[2, 3]] * 5, "columns": ["a", "b"]}, zero=["a' + 1 - b"])
    proof = agree(statement(BABYBEAR, linear, skip=2))
    assert proof.skip is not None and proof.skip.message == [] and proof.version == 1


def test_same_bytes_on_ranks_and_under_a_limit() -> None:
    document = with_skip(machine(BABYBEAR, "high", 3000), 4)
    assert prove(document, ranks=3) == prove(document)
    tall = table("t", generated(2**18, "a", "b"), zero=["is_last * is_transition * b' * a * 0"])
    document = statement(BABYBEAR, tall, skip=4)
    expected = prove(document)
    assert try_prove("--memory-limit", "1M", "--json").json()["usage"]["streamed_bytes"] > 0
    assert Path(PROOF).read_bytes() == expected


def test_it_changes_nothing_but_constraints() -> None:
    constrained = statement(KOALABEAR, {**counter(KOALABEAR, "t", 9), "sums": [{"of": "i * cube"}]})
    assert prove(with_skip(constrained, 0)) == prove(constrained)
    summed = statement(KOALABEAR, table("t", generated(9, "a"), "a * a'"))
    assert prove(with_skip(summed, 3)) == prove(summed)
    assert agree_on_rounds(with_skip(constrained, 3), [5, 6, 7, 8]) == agree_on_rounds(
        constrained, [5, 6, 7, 8]
    )


CUBIC = ["is_first * is_last * c[0]"]


def skip_of(document: Json) -> int:
    skip = decode(prove(document)).skip
    return skip.variables if skip else 0


@both_orders
def test_a_large_statement_gets_one_by_itself(order: str) -> None:
    document = statement(BABYBEAR, table("t", generated(2**14, "c[64]"), zero=CUBIC), order=order)
    chosen, without = prove(document), prove(with_skip(document, 0))
    assert chosen == prove(with_skip(document, 5)) == prove(document, ranks=3) != without
    assert [verify(document, proof).status for proof in (chosen, without)] == [0, 0]
    verify(with_skip(document, 0), chosen).expect_failure(1, "another statement")


def test_it_is_chosen_only_where_it_pays() -> None:
    suited, short = (table("t", generated(rows, "c[128]"), zero=CUBIC) for rows in (2**13, 2**13 - 1))
    products = table("p", generated(2**13, "c[128]"), zero=["c[0] * c[1] - c[1] * c[0]"])
    wide = table("e", generated(2**13, "c[128]") | {"type": "ext"}, zero=CUBIC)
    summed = table("s", generated(2**13, "c[128]"), "c[0]^5")
    assert skip_of(statement(BABYBEAR, suited, summed)) == 5
    multiplied = table("m", generated(2**13, "c[128]"), "c[0] * c[1]")
    lookups = [{"bus": "b", "values": ["c[0]"], "count": count} for count in ("1", "-1")]
    looking = {**table("l", generated(2**13, "c[128]")), "lookups": lookups}
    assert skip_of(statement(BABYBEAR, short, looking)) == 5
    for tables in ([short], [products], [wide], [summed], [suited, wide], [suited, multiplied]):
        assert skip_of(statement(BABYBEAR, *tables)) == 0
    gathered = table("t", generated(2**15 + 1, "c[128]"), zero=CUBIC)
    assert [skip_of(statement(BABYBEAR, gathered, order=order)) for order in ("low", "high")] == [5, 0]


@pytest.mark.parametrize("skip", range(7))
def test_a_statement_that_names_none_accepts_any(skip: int) -> None:
    document = statement(KOALABEAR, {**counter(KOALABEAR, "t", 9), "sums": [{"of": "i"}]})
    data = prove(with_skip(document, skip))
    named_bits = try_prove("--json").json()["soundness_bits"]
    proof = reference_verify(build(document, Path()), data)
    assert verify(document, data).status == 0
    assert (
        try_prove("--json").json()["soundness_bits"] == soundness_bits(build(document, Path())) <= named_bits
    )
    if proof.skip:
        assert_rejected(document, replace(proof, skip=replace(proof.skip, variables=skip % 6 + 1)).encode())
        assert_rejected(document, replace(proof, skip=None).encode())
        assert_rejected(document, replace(proof, skip=None, version=1).encode())


@pytest.mark.parametrize("skips", [(0, 1), (2, 3), (6, 0)])
def test_it_is_bound(skips: tuple[int, int]) -> None:
    assert_told_apart([statement(KOALABEAR, counter(KOALABEAR, "t", 3), skip=skip) for skip in skips])


@both_orders
@pytest.mark.parametrize("rows", [3, 40])
def test_the_same_diagnosis(order: str, rows: int) -> None:
    document = statement(
        KOALABEAR, table("idle", generated(2, "u")), counter(KOALABEAR, "t", rows), order=order
    )
    spoil("t.npy", KOALABEAR, (2, 1))
    assert diagnosis(with_skip(document, 3)) == diagnosis(document)


@both_orders
@pytest.mark.parametrize(("cheat", "reason"), CHEATS)
@pytest.mark.parametrize("version", [1, 2])
def test_one_wrong_cell(order: str, cheat: type[FalseSums], reason: str, version: int) -> None:
    summed = table("summed", generated(3, "a"), "a * a'")
    document = statement(BABYBEAR, fibonacci(BABYBEAR, 6), summed, order=order, publics={"start": 1}, skip=2)

    def forged() -> bytes:
        return cheat(replace(build(document, Path()), newest_version=version)).prove().encode()

    assert verify(document, forged()).status == 0
    document["tables"][0]["data"][0]["values"][5][0] = 7
    assert_rejected(document, forged(), "the skip does not" if (version, cheat) == (2, FalseSums) else reason)


@pytest.mark.parametrize(
    ("cheat", "reason"), [(FalseSums, "the skip does not"), (ConsistentRounds, "last check")]
)
def test_a_false_sum(cheat: type[FalseSums], reason: str) -> None:
    document = statement(KOALABEAR, {**counter(KOALABEAR, "t", 9), "sums": [{"of": "i"}]}, skip=2)
    assert_rejected(document, cheat(build(document, Path()), KOALABEAR(1)).prove().encode(), reason)


def test_failures_that_cancel_over_the_subgroup() -> None:
    document = statement(
        KOALABEAR, table("t", {"values": [[1], [-1]], "columns": ["a"]}, zero=["a^3"]), skip=1
    )
    assert_rejected(document, FalseSums(build(document, Path())).prove().encode(), "last check")
    assert "row 0" in diagnosis(document)
    document["tables"][0]["sums"] = [{"of": "a"}]
    assert_rejected(document, FalseSums(build(document, Path())).prove().encode(), "the skip does not")
    assert "row 0" in diagnosis(document)


def test_made_up_next_row_evaluation() -> None:
    document = statement(GOLDILOCKS, counter(GOLDILOCKS, "t", 6), skip=2)
    spoil("t.npy", GOLDILOCKS, (3, 1))
    assert_rejected(
        document, MadeUpLastEvaluation(build(document, Path())).prove().encode(), "not the table's"
    )


class LongMessage(FalseSums):
    def send_skip(self, message: list[Value]) -> list[Value]:
        return [*message, self.statement.field(0)]


def test_edited_proofs() -> None:
    document = statement(KOALABEAR, table("t", generated(9, "a"), zero=["a' * a * 0"]), skip=2)
    summed = {**document, "tables": [{**document["tables"][0], "sums": [{"of": "a"}]}]}
    for each in (summed, document):
        assert_rejected(each, LongMessage(build(each, Path())).prove().encode(), "other sizes")
    proof = decode(prove(document))
    assert proof.skip is not None
    column, next_row = proof.skip.evaluations
    for edited, reason in (
        (replace(proof.skip, evaluations=[column + KOALABEAR(1), next_row]), "not the table's"),
        (replace(proof.skip, evaluations=[column, next_row + KOALABEAR(1)]), "not the table's"),
        (replace(proof.skip, evaluations=[column]), "other sizes"),
        (replace(proof.skip, rounds=proof.skip.rounds[1:]), "other sizes"),
        (replace(proof.skip, variables=3), "other sizes"),
        (replace(proof.skip, variables=64), "malformed"),
        (None, "other sizes"),
    ):
        assert_rejected(document, replace(proof, skip=edited).encode(), reason)
    assert_rejected(document, replace(proof, version=2).encode(), "other sizes")


def test_inspect() -> None:
    skip = decode(prove(statement(KOALABEAR, counter(KOALABEAR, "t", 20), skip=3))).skip
    assert skip is not None
    assert run("inspect", PROOF, "--json").json()["skip"] == {
        "variables": 3,
        "quotient": [value.json() for value in skip.message],
        "rounds": [[value.json() for value in polynomial] for polynomial in skip.rounds],
        "evaluations": [value.json() for value in skip.evaluations],
    }
    assert "3 variables, then 2 rounds of degree 4, and 3 evaluations" in run("inspect", PROOF).stdout
    summed = {**counter(KOALABEAR, "t", 20), "sums": [{"of": "i"}]}
    skip = decode(prove(statement(KOALABEAR, summed, skip=3))).skip
    assert skip is not None
    shown = run("inspect", PROOF, "--json").json()
    assert (shown["version"], shown["rounds"], shown["skip"]["quotient"]) == (2, [], [])
    assert shown["skip"]["polynomial"] == [value.json() for value in skip.message]


def test_bench_and_plan_override_the_key() -> None:
    wide = table("t", generated(64, "c[100]"), zero=[f"is_first * is_last * c[{i}]" for i in range(100)])
    write(statement(KOALABEAR, wide, skip=4))
    arguments = (STATEMENT, "--rows", 2**15, *CPU, "--json")
    skipping, plain = (run("bench", *arguments, *option).json() for option in ((), ("--skip", 0)))
    assert skipping["workspace_bytes"] <= 0.4 * plain["workspace_bytes"]
    assert run("plan", *arguments, "--skip", 0).json()["phases"]["prove"]["usage"] == plain["usage"]


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("field", "order", "skip"), [("koalabear", "low", 4), ("goldilocks", "high", 6)])
def test_same_bytes_on_the_gpu(rng: Random, field: str, order: str, skip: int) -> None:
    document = random_system(rng, FIELDS[field], order, [2**13 + 5, 2**14, 3], [1, 2, 3], sums=1)
    expected = prove(with_skip(document, skip))
    assert gpu_proof() == expected
    assert run("compile", STATEMENT).status == 0
    assert gpu_proof(ranks=2) == expected
