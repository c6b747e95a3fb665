"""What `prove` says of a bus that is not balanced."""

from pathlib import Path
from random import Random

from buses import imbalances, inline, lookup, machine, random_buses, range_check
from reference.field import Field
from samples import BABYBEAR, KOALABEAR, both_orders, every_field, generated, statement, table
from support import PROOF, Json, diagnosis, prove
from systems import spoil


def quick(field: Field, *tables: Json, **keys: object) -> Json:
    return statement(field, *tables, lookup_pow_bits=0, **keys)


def test_earlier_proof_is_kept() -> None:
    proof = prove(quick(KOALABEAR, *range_check([2, 0, 2, 1], [1, 1, 2])))
    assert diagnosis(quick(KOALABEAR, *range_check([2, 0, 2, 1, 7, 7], [1, 1, 2]))) == (
        'bus "range" is not balanced: the counts of (7) add up to 2, not 0; '
        'table "digits", row 4, lookup 0 uses it'
    )
    assert Path(PROOF).read_bytes() == proof


def test_entry_that_nothing_uses() -> None:
    assert diagnosis(quick(KOALABEAR, *range_check([0, 2], [1, 3, 1]))).endswith(
        'the counts of (1) add up to -3, not 0; table "allowed", row 1, lookup 0 uses it'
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
        f'add up to {[5 * k for k in x]}, not 0; table "t", row 1, lookup 0 uses it'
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
    assert diagnosis(quick(BABYBEAR, *tables, order=order)).endswith(
        'add up to 5, not 0; table "t", row 1, lookup 1 uses it'
    )


def test_buses_come_before_constraints_and_sums() -> None:
    false = table("false", generated(3, "a"), {"of": "a", "equals": 0}, zero=["1"])
    assert diagnosis(quick(KOALABEAR, false, *range_check([0], [2]))).startswith('bus "range"')
    balanced = range_check([0], [1])
    assert diagnosis(quick(KOALABEAR, *balanced, false)).startswith('table "false", row 0: constraint 0')
    assert diagnosis(quick(KOALABEAR, *balanced, {**false, "zero": []})).startswith('table "false", sum 0')


def test_long_tuple_is_cut() -> None:
    bus, name = "b" * 255, "t" * 255
    message = diagnosis(quick(KOALABEAR, inline(name, [lookup(bus, *["a"] * 2000)], a=[123456789])))
    assert message.startswith(f'bus "{bus}" is not balanced: the counts of (123456789, 123456789, ')
    assert message.endswith(f'...) add up to 1, not 0; table "{name}", row 0, lookup 0 uses it')


@every_field
@both_orders
def test_random_systems_without_a_lookup(rng: Random, field: Field, order: str) -> None:
    document = random_buses(rng, field, order, [(9, 5), (3, 2), (1, 1)])
    next(entry for entry in document["tables"] if entry["name"] == "t0")["lookups"].pop()
    assert diagnosis(document) in imbalances(document)


@both_orders
def test_one_tuple_on_any_rank_and_thread_count(order: str) -> None:
    # The tuple is on no row of rank 0, and its counts are on two other ranks.
    counts = [0] * 1024
    counts[767], counts[1022], counts[1023] = 2, 3, -9
    lonely = inline("lonely", [lookup("range", "n", count="0"), lookup("range", "300", count="n")], n=counts)
    document = machine(KOALABEAR, order, 700)
    document["tables"].append(lonely)
    expected = 'the counts of (300) add up to -4, not 0; table "lonely", row 767, lookup 1 uses it'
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
    assert message in failures
    assert diagnosis(document, "--threads", 7) == diagnosis(document, ranks=3) == message
