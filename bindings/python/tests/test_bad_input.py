"""Bad statements and options are refused, with their place."""

from dataclasses import replace

import cubesum
import pytest
from cases import MODULUS, single
from cubesum import Context, Invalid, Lookup, Sum

P = MODULUS["koalabear"]
GOOD = single([1, 2, 3], sums=["c"])


def refusal(function, *arguments, **options):
    with pytest.raises(Invalid) as caught:
        function(*arguments, **options)
    assert isinstance(caught.value, ValueError) and isinstance(caught.value, cubesum.Error)
    return str(caught.value)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("field", "mersenne", "must be 'babybear' or"),
        ("order", 1, "must be 'low' or 'high'"),
        ("skip", 2**32, "out of range"),
        ("skip", 7, "6"),
        ("skip", True, "must be an integer"),
        ("lookup_pow_bits", -1, "out of range"),
        ("publics", {"k": P}, "out of range"),
        ("publics", {"k": -P}, "out of range"),
        ("publics", {"k": [0, 2**64, 0, 0]}, "out of range"),
        ("publics", {"k": [1, 2]}, "has 2 coefficients"),
        ("publics", {"k": "1234"}, "must be an integer"),
        ("publics", {"k": 1.0}, "must be an integer"),
        ("publics", {"k\0": 1}, "NUL"),
        ("publics", [1], "must be a dict"),
        ("tables", GOOD.tables[0], "must be a list"),
        ("tables", [{}], "must be a Table"),
    ],
)
def test_statement(cpu, key, value, words):
    message = refusal(cubesum.prove, replace(GOOD, **{key: value}), context=cpu)
    assert message.startswith(key) and words in message


@pytest.mark.parametrize(
    ("change", "start"),
    [
        ({"data": {}}, "data: must hold"),
        ({"data": {"c": [1], "d": [1, 2]}}, 'data "d": has 2 rows, and "c" has 1'),
        ({"data": {"c d": [1]}}, 'data "c d": '),
        ({"data": {1: [1]}}, 'data "1": must be a string'),
        ({"data": {"c": []}}, ""),
        ({"data": {"c": []}, "rows": 3}, 'data "c": has 0 rows, and this rank holds 3'),
        ({"rows": 4}, 'data "c": has 3 rows, and this rank holds 4'),
        ({"rows": 2**64 + 3}, "rows: "),
        ({"next": "stop"}, "next: "),
        ({"let": {"x": "y"}}, 'let "x": '),
        ({"sums": "c"}, "sums: must be a list"),
        ({"sums": iter(["c"])}, "sums: must be a list"),
        ({"sums": ["c", "c\0 + 1"]}, "sums[1]: must be a string without NUL"),
        ({"sums": ["\ud800"]}, "sums[0]: must be valid Unicode"),
        ({"sums": [Sum("c", eq=[1])]}, "sums[0]: eq: has 1 coordinates, and 3 rows take 2"),
        ({"sums": [Sum("c", equals=P)]}, "sums[0]: equals: "),
        ({"zero": "c"}, "zero: must be a list"),
        ({"zero": ["c +"]}, "zero[0]: "),
        ({"lookups": [Lookup("b", "c")]}, "lookups[0]: values: must be a list"),
        ({"lookups": [Lookup("b", ["c"], max_count=-1)]}, "lookups[0]: max_count: "),
    ],
)
def test_table(cpu, change, start):
    statement = replace(GOOD, tables=[replace(GOOD.tables[0], **change)])
    assert refusal(cubesum.prove, statement, context=cpu).startswith(f'table "t": {start}')


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("backend", "gpu"),
        ("device", -1),
        ("threads", 2**32 + 1),
        ("threads", 5000),
        ("memory_limit", 1e9),
        ("comm", "world"),
        ("timeout", 5),
    ],
)
def test_context(key, value):
    assert refusal(Context, **{key: value}).startswith(key)


def test_other_arguments(cpu):
    assert refusal(cubesum.prove, {}).startswith("statement: ")
    assert refusal(cubesum.prove, GOOD, context="cpu").startswith("context: ")
    assert refusal(cubesum.prove, GOOD, context=cpu, commitment=32).startswith("commitment: ")
    assert "commitment" in refusal(cubesum.prove, GOOD, context=cpu, commitment=b"")
    assert refusal(cubesum.verify, GOOD, "a.proof", context=cpu).startswith("proof: ")
    assert refusal(cpu.rows, -1).startswith("height: ")
