"""The program against the Python prover and verifier."""

import os
import sys
from pathlib import Path
from random import Random

import pytest

from agreement import agree, agree_on_rounds
from reference.field import Field
from samples import (
    BABYBEAR,
    KOALABEAR,
    both_orders,
    cells,
    every_field,
    generated,
    mixed_statement,
    point,
    source,
    statement,
    table,
    value,
    word,
)
from support import PROOF, STATEMENT, Json, execute, prove, write


def random_expression(rng: Random, field: Field, names: list[str], depth: int) -> str:
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*names, str(word(rng, field)), hex(word(rng, field))])
    a, b = (random_expression(rng, field, names, depth - 1) for _ in range(2))
    forms = [f"{a} + {b}", f"{a}-{b}", f"{a} - ({b})", f"({a}) * ({b})", f"{a}*{b}", f"-{a}"]
    return rng.choice([*forms, f"({a})^{rng.randrange(3)}"])


@every_field
@both_orders
def test_mixed_heights(rng: Random, field: Field, order: str) -> None:
    agree(mixed_statement(rng, field, order, [3, 130, 701, 65, 1, 2, 64]))


@every_field
@both_orders
@pytest.mark.parametrize("rows", [1, 2, 3])
def test_tiny_table_alone(rng: Random, field: Field, order: str, rows: int) -> None:
    claims: list[str | Json] = ["a * a + 3", {"of": "a + 1", "eq": point(rng, field, rows)}]
    proof = agree(statement(field, table("t", generated(rows, "a"), *claims), order=order))
    assert len(proof.rounds) == rows - 1


@both_orders
def test_every_height_to_66(order: str) -> None:
    tables = [table(f"t{rows}", generated(rows, "a", seed=rows), "a^2 + 1") for rows in range(1, 67)]
    agree(statement(BABYBEAR, *tables, order=order))


@every_field
@both_orders
def test_several_groups_of_columns(field: Field, order: str) -> None:
    data = [generated(70, "c[31]"), generated(70, "e[3]", type="ext"), generated(70, "d[31]", seed=2)]
    agree(statement(field, table("wide", data, "c[0] * e[1] + d[30] - c[30] * e[0]"), order=order))


@both_orders
def test_tallest_table_has_no_sums(order: str) -> None:
    tables = table("short", generated(3, "a"), "a * a"), table("tall", generated(300, "a"))
    assert len(agree(statement(KOALABEAR, *tables, order=order)).rounds) == 9


@every_field
@both_orders
@pytest.mark.parametrize("fill", [0, 1, -1])
def test_constant_tables(field: Field, order: str, fill: int) -> None:
    data: list[Json] = [
        {"values": [[fill]] * 37, "columns": ["a"]},
        {"values": [[[fill] * field.degree]] * 37, "columns": ["e"], "type": "ext"},
    ]
    claims: list[str | Json] = [
        {"of": "a * a", "equals": 37 * fill * fill},
        {"of": "a + 1", "equals": 37 * (fill + 1)},
        {"of": "e - e", "equals": 0},
        {"of": "e * e * a", "eq": [-1] * 6},
    ]
    agree(statement(field, table("t", data, *claims), order=order))


@every_field
@both_orders
def test_boolean_eq_point_picks_a_row(field: Field, order: str) -> None:
    claims = [{"of": "a + 1", "eq": [row >> i & 1 for i in range(3)]} for row in range(8)]
    data = {"values": [[10 * row] for row in range(6)], "columns": ["a"]}
    proof = agree(statement(field, table("t", data, *claims), order=order))
    assert proof.sums == [field(total) for total in (1, 11, 21, 31, 41, 51, 0, 0)]


@pytest.mark.parametrize(
    ("expression", "total", "degree"),
    [
        ("5", 15, 1),
        ("0 * a * a", 0, 2),
        ("a^0", 3, 1),
        ("0^0", 3, 1),
        ("-a^2", -13, 2),
        ("(-a)^2", 13, 2),
        ("--a", 5, 1),
        ("a * -a", -13, 2),
        ("10 - a - 1", 22, 1),
        ("a^2^3", 2**8 + 3**8, 8),
        ("a^(2^3)", 2**8 + 3**8, 8),
        ("(a^2)^3", 2**6 + 3**6, 6),
        ("a^(2)^0x2", 2**4 + 3**4, 4),
        ("a^31", 2**31 + 3**31, 31),
        ("a^32", 2**32 + 3**32, 32),
        ("2^63 + 2^64 * a", 3 * 2**63 + 5 * 2**64, 1),
        ("k^100 * a", 5 * 7**100, 1),
        ("010 + 0x1F", 123, 1),
        (" \t( c [ 1 ]\n*a ) ", 10, 2),
    ],
)
def test_grammar(expression: str, total: int, degree: int) -> None:
    data = {"values": [[0, 1, 2], [2, 1, 2], [3, 1, 2]], "columns": ["a", "c[2]"]}
    proof = agree(statement(KOALABEAR, table("t", data, expression), publics={"k": 7}))
    assert (proof.sums, proof.round_width) == ([KOALABEAR(total)], degree + 1)


@every_field
def test_highest_degree_with_eq(rng: Random, field: Field) -> None:
    claim = {"of": "(a + 1)^32", "eq": point(rng, field, 5)}
    assert agree(statement(field, table("t", generated(5, "a", type="ext"), claim))).round_width == 34


@every_field
@pytest.mark.parametrize("case", range(8))
def test_random_expressions(rng: Random, field: Field, case: int) -> None:
    rows = rng.randint(1, 20)
    names = ["a", "c[0]", "c[1]", "e", "k", "x"]
    lets = {"Z": random_expression(rng, field, names, 1)}
    lets["inner"] = f"Z + {random_expression(rng, field, names, 1)}"
    claims: list[Json] = [{"of": random_expression(rng, field, [*names, *lets], 3)} for _ in range(6)]
    for claim in claims[::2]:
        claim["eq"] = point(rng, field, rows)
    data = [source("values", cells(rng, field, rows, 3), "a", "c[2]"), generated(rows, "e", type="ext")]
    publics = {"k": str(word(rng, field)), "x": value(rng, field)}
    entry = table("t", data, *claims, let=dict(reversed(lets.items())))
    agree(statement(field, entry, publics=publics, order=("low", "high")[case % 2]))


@every_field
@both_orders
@pytest.mark.parametrize("kind", ["random", "zeros", "ones", "mixed"])
def test_rounds(rng: Random, field: Field, order: str, kind: str) -> None:
    document = mixed_statement(rng, field, order, [37, 1, 2, 3, 16])
    choices: dict[str, list[object]] = {
        "random": [value(rng, field) for _ in range(6)],
        "zeros": [0] * 6,
        "ones": [1] * 6,
        "mixed": [1, value(rng, field), 0, -1, 0, 1],
    }
    agree_on_rounds(document, choices[kind])


def test_reference_as_a_command() -> None:
    prove(statement(KOALABEAR, table("t", generated(5, "a"), "a")))
    line = [sys.executable, "-m", "reference", STATEMENT, PROOF]
    env = {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])}
    assert execute(line, env).status == 0
    write(statement(KOALABEAR, table("t", generated(5, "a", seed=2), "a")))
    result = execute(line, env)
    assert (result.status, result.stderr) == (1, "rejected: other tables\n")
