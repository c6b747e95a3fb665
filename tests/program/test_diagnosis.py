"""What `prove` says of a false constraint."""

from pathlib import Path
from random import Random

import pytest

from reference.field import Field
from samples import BABYBEAR, KOALABEAR, both_orders, every_field, generated, statement, table
from support import CPU, PROOF, diagnosis, prove, run, write
from systems import counter, fibonacci, first_failure, random_system, spoil


def test_earlier_proof_is_kept() -> None:
    document = statement(KOALABEAR, fibonacci(KOALABEAR, 30), publics={"start": 1})
    proof = prove(document)
    document["publics"]["start"] = 3
    assert diagnosis(document) == (
        f'table "fib", row 0: constraint 0 is {KOALABEAR.p - 2}, not 0: is_first * (a - start), '
        "where a = 1, is_first = 1, start = 3"
    )
    assert Path(PROOF).read_bytes() == proof


def test_order_of_the_values() -> None:
    text = "k * u * is_transition + is_last + b' + is_first + z' + b + j"
    data = {"values": [[1, 2, 3], [4, 5, 6]], "columns": ["z", "idle", "b"]}
    entry = table("t", data, zero=["0", text, "1"], let={"u": "v", "v": "z", "unused": "idle + spare"})
    assert diagnosis(statement(KOALABEAR, entry, publics={"j": 10, "k": 100, "spare": 1})) == (
        f'table "t", row 0: constraint 1 is 124, not 0: {text}, where z = 1, b = 3, '
        "z' = 4, b' = 6, is_first = 1, is_last = 0, is_transition = 1, j = 10, k = 100"
    )


@every_field
def test_extension_values(field: Field) -> None:
    x = [0, 1, 0, 0][: field.degree]
    data = [{"values": [[0], [5]], "columns": ["a"]}, {"values": [[x]] * 2, "columns": ["e"], "type": "ext"}]
    assert diagnosis(statement(field, table("t", data, zero=["a * e"]))) == (
        f'table "t", row 1: constraint 0 is {[5 * k for k in x]}, not 0: a * e, where a = 5, e = {x}'
    )


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_constant_constraint(rows: int) -> None:
    document = statement(KOALABEAR, table("t", generated(rows, "a"), zero=["2 + 3"]))
    assert diagnosis(document) == 'table "t", row 0: constraint 0 is 5, not 0: 2 + 3'


@both_orders
@pytest.mark.parametrize("rows", [2, 3, 64, 300])
def test_last_row_under_the_other_rule(order: str, rows: int) -> None:
    document = statement(BABYBEAR, {**counter(BABYBEAR, "t", rows), "next": "repeat"}, order=order)
    last = rows - 1
    assert diagnosis(document) == (
        f'table "t", row {last}: constraint 2 is {last}, not 0: is_last * i\', '
        f"where i' = {last}, is_last = 1"
    )


def test_failures_that_cancel_in_a_plain_sum() -> None:
    data = {"values": [[0], [1], [-1], [0]], "columns": ["a"]}
    assert diagnosis(statement(KOALABEAR, table("t", data, zero=["a", "-a"]))).startswith(
        'table "t", row 1: constraint 0 is 1,'
    )


def long_diagnosis(name: str) -> str:
    text = " + ".join(f"c[{i}]" for i in range(2000))
    data = {"values": [[1] * 2000], "columns": ["c[2000]"]}
    return diagnosis(statement(KOALABEAR, table(name, data, zero=[text])))


def test_long_text_is_cut() -> None:
    message = long_diagnosis("t")
    assert message.startswith('table "t", row 0: constraint 0 is 2000, not 0: c[0] + c[1] + ')
    assert "..., where c[0] = 1, c[1] = 1, " in message


def test_long_list_is_cut() -> None:
    assert long_diagnosis("t").endswith(" = 1, ...")


def test_longest_table_name() -> None:
    assert long_diagnosis("t" * 255).startswith(f'table "{"t" * 255}", row 0: constraint 0 is 2000')


def test_false_sum_beside_true_constraints() -> None:
    entry = {**counter(KOALABEAR, "t", 4), "sums": [{"of": "i'", "equals": 7}]}
    assert diagnosis(statement(KOALABEAR, entry)).startswith('table "t", sum 0: the claim is false')


def test_bench_refuses_rows_that_do_not_repeat() -> None:
    path = write(statement(KOALABEAR, counter(KOALABEAR, "t", 5)))
    run("bench", path, "--rows", 20, *CPU).expect_failure(1, 'table "t", row 4: constraint 1')


@every_field
@both_orders
def test_random_systems_with_a_changed_public(rng: Random, field: Field, order: str) -> None:
    document = random_system(rng, field, order, [1, 3, 9, 33], [2, 3, 4, 5])
    document["publics"]["k"] = 12345
    expected = first_failure(document)
    assert expected is not None
    assert diagnosis(document).startswith(expected)


@pytest.mark.parametrize(("order", "rank_counts"), [("low", (2, 3)), ("high", (3, 4))])
def test_same_at_any_rank_and_thread_count(order: str, rank_counts: tuple[int, ...]) -> None:
    tables = [counter(KOALABEAR, name, rows) for name, rows in (("true", 600), ("first", 3000), ("later", 5))]
    spoil("later.npy", KOALABEAR, (0, 1))
    # Row 1535 ends a run, and fails only through the next. In high order, rank 0 has some of the later rows.
    spoil("first.npy", KOALABEAR, (1536, 0), (2048, 1), (2999, 1))
    document = statement(KOALABEAR, *tables, order=order)
    expected = (
        'table "first", row 1535: constraint 1 is 1, not 0: is_transition * (i\' - i - 1), '
        "where i = 1535, i' = 1537, is_transition = 1"
    )
    for threads in (1, 7):
        assert diagnosis(document, "--threads", threads) == expected
    for ranks in rank_counts:
        assert diagnosis(document, ranks=ranks) == expected


@both_orders
def test_only_the_last_rank_fails(order: str) -> None:
    document = statement(KOALABEAR, counter(KOALABEAR, "t", 1024), order=order)
    spoil("t.npy", KOALABEAR, (1023, 1))
    assert diagnosis(document, ranks=3) == (
        f'table "t", row 1023: constraint 0 is 1, not 0: cube - i^3, where i = 1023, cube = {1023**3 + 1}'
    )
