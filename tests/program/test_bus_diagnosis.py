"""What `prove` and `check` say of a bus that is not balanced."""

import re
from pathlib import Path
from random import Random

from buses import Imbalance, imbalances, inline, lookup, machine, random_buses, range_check
from reference.field import Field
from samples import BABYBEAR, KOALABEAR, both_orders, every_field, generated, statement, table
from support import CPU, PROOF, STATEMENT, Json, diagnosis, prove, run, write
from systems import spoil


def quick(field: Field, *tables: Json, **keys: object) -> Json:
    return statement(field, *tables, lookup_pow_bits=0, **keys)


def shown_tuples(message: str, failures: list[Imbalance]) -> list[int]:
    """Which of them the message has, each with both of its places."""
    return [
        next(
            i
            for i, each in enumerate(failures)
            if re.match(rf"{re.escape(each.counts)}(, not 0)?; {each.first} .*, and {each.opposite}", part)
        )
        for part in re.split("(?=counts of )", message)[1:]
    ]


def test_earlier_proof_is_kept() -> None:
    proof = prove(quick(KOALABEAR, *range_check([2, 0, 2, 1], [1, 1, 2])))
    assert diagnosis(quick(KOALABEAR, *range_check([2, 0, 2, 1, 7, 7], [1, 1, 2]))) == (
        'bus "range" is not balanced: the counts of (7) add up to 2, not 0; '
        'table "digits", row 4, lookup 0 uses it as (d) with count 1, and no row has the other sign'
    )
    assert Path(PROOF).read_bytes() == proof


def test_entry_that_nothing_uses() -> None:
    assert diagnosis(quick(KOALABEAR, *range_check([0, 2], [1, 3, 1]))).endswith(
        'the counts of (1) add up to -3, not 0; table "allowed", row 1, lookup 0 uses it as (v) '
        "with count -uses = -3, and no row has the other sign"
    )


def test_names_and_both_sides_on_two_buses() -> None:
    sent = inline("out", [lookup("x", "a\n+ k[1]", name="send"), lookup("y")], a=[1, 2])
    taken = inline("in", [lookup("x", "b", count="-n", name="take")], b=[3, 2], n=[1, 2])
    document = quick(KOALABEAR, sent, taken, publics={"k[2]": [0, 1]}, lookups=[lookup("y", count="-1")])
    assert diagnosis(document) == (
        'bus "x" is not balanced: the counts of (2) add up to -1, not 0; '
        'table "out", row 0, lookup 0 "send" uses it as (a + k[1]) with count 1, '
        'and table "in", row 1, lookup 0 "take" as (b) with count -n = -2. '
        'Bus "y" is not balanced: the counts of () add up to 1, not 0; '
        'table "out", row 0, lookup 1 uses it as () with count 1, and public lookup 0 as () with count -1'
    )


@every_field
def test_sign_of_the_total(field: Field) -> None:
    half = field.p // 2
    for total, printed in ((half, half), (half + 1, -half)):
        entry = inline("t", [lookup("b", count="n")], n=[str(total)])
        assert f"the counts of () add up to {printed}, not 0" in diagnosis(quick(field, entry))


@every_field
def test_extension_values(field: Field) -> None:
    x = [0, 1, 0, 0][: field.degree]
    entry = inline("t", [lookup("b", "a", "x", "-1", count="a * x")], a=[0, 5])
    assert diagnosis(quick(field, entry, publics={"x": x})) == (
        f'bus "b" is not balanced: the counts of (5, {x}, {field.p - 1}) '
        f'add up to {[5 * k for k in x]}, not 0; table "t", row 1, lookup 0 uses it as (a, x, -1) '
        f"with count a * x = {[5 * k for k in x]}, and no row has the other sign"
    )


@both_orders
def test_place_is_by_table_then_row_then_lookup(order: str) -> None:
    lookups = [lookup("b", "7", count=name) for name in "xyz"]
    tables = (
        inline("unused", lookups, x=[0], y=[0], z=[0]),
        inline("other bus", [lookup("c", "7", count="x")], x=[1, -1]),
        inline("t", lookups, x=[0, 0, 1, 0, 1], y=[0, 1, 0, 0, 0], z=[0, 1, 0, 0, 0]),
        inline("later", lookups[:1], x=[1]),
    )
    message = diagnosis(quick(BABYBEAR, *tables, order=order))
    assert 'add up to 5, not 0; table "t", row 1, lookup 1 uses it' in message


def test_constraints_come_before_buses_and_sums_last() -> None:
    step = {"name": "step", "of": "row_index * k'"}
    sources = [generated(3, "a"), {"periodic": [[7], [0]], "columns": ["k"]}]
    false = {**table("false", sources[0], {"of": "a", "equals": 0}, zero=["0", step]), "data": sources}
    unbalanced, balanced = range_check([0], [2]), range_check([0], [1])
    read = "row_index * k', where row_index = 1, k' = 7"
    for tables, start in (
        ([*unbalanced, false], f'table "false", row 1: constraint 1 "step" is 7, not 0: {read}'),
        ([{**false, "zero": []}, *unbalanced], 'bus "range"'),
        ([*balanced, {**false, "zero": []}], 'table "false", sum 0'),
    ):
        message = diagnosis(quick(KOALABEAR, *tables))
        assert message.startswith(start)
        run("check", STATEMENT, *CPU, "--json").expect_failure(1, f"{STATEMENT}: {message}")


def test_check_of_a_true_statement() -> None:
    summed = table("summed", generated(5, "a"), {"of": "row_index", "eq": [1, 1, 0], "equals": 3}, zero=["0"])
    write(quick(KOALABEAR, *range_check([0, 1], [1, 1]), summed))
    assert run("check", STATEMENT, *CPU).stdout.splitlines() == [
        *("digits: 2 rows", "allowed: 2 rows", "summed: 5 rows"),
        f"{STATEMENT} holds: 1 sum, 1 constraint and 2 lookups",
    ]
    report = run("check", STATEMENT, *CPU, "--json", ranks=2).json()
    assert report["holds"] is True and report["tables"][2] == {"name": "summed", "rows": 5}


def test_long_tuple_is_cut() -> None:
    bus, name = "b" * 255, "t" * 255
    message = diagnosis(quick(KOALABEAR, inline(name, [lookup(bus, *["a"] * 2000)], a=[123456789])))
    assert message.startswith(f'bus "{bus}" is not balanced: the counts of (123456789, 123456789, ')
    assert f'...) add up to 1, not 0; table "{name}", row 0, lookup 0 uses it as (a, a, ' in message


@every_field
@both_orders
def test_random_systems_without_a_lookup(rng: Random, field: Field, order: str) -> None:
    document = random_buses(rng, field, order, [(9, 5), (3, 2), (1, 1)])
    next(entry for entry in document["tables"] if entry["name"] == "t0")["lookups"].pop()
    shown = shown_tuples(diagnosis(document), imbalances(document))
    assert shown in ([0], [0, 1], [0, 1, 2])


@both_orders
def test_one_tuple_on_any_rank_and_thread_count(order: str) -> None:
    # The tuple is on no row of rank 0, and its counts are on two other ranks.
    counts = [0] * 1024
    counts[767], counts[1022], counts[1023] = 2, 3, -9
    lonely = inline("lonely", [lookup("range", "n", count="0"), lookup("range", "300", count="n")], n=counts)
    document = machine(KOALABEAR, order, 700)
    document["tables"].append(lonely)
    expected = (
        'the counts of (300) add up to -4, not 0; table "lonely", row 767, lookup 1 uses it as (300) '
        'with count n = 2, and table "lonely", row 1023, lookup 1 as (300) with count n = -9'
    )
    for message in (
        diagnosis(document, "--threads", 1),
        diagnosis(document, "--threads", 7),
        diagnosis(document, ranks=3),
    ):
        assert message == f'bus "range" is not balanced: {expected}'


@both_orders
def test_thousands_of_tuples_fail(order: str) -> None:
    document = machine(BABYBEAR, order, 2500)
    spoil("sorted.npy", BABYBEAR, *((row, 1) for row in range(500, 2500)))
    failures = imbalances(document)
    assert len(failures) == 4000
    message = diagnosis(document, "--threads", 1)
    assert shown_tuples(message, failures)
    assert diagnosis(document, "--threads", 7) == diagnosis(document, ranks=3) == message
