"""The limits of docs/statements.md: what is at one is proved, and what is just over it is refused."""

from collections.abc import Callable

import pytest

from reference.proof import decode
from samples import KOALABEAR, generated, statement, table
from support import STATEMENT, Json, prove, try_prove, verify, write

TWO = {"values": [[2]], "columns": ["a"]}


def summing(*claims: str, **keys: object) -> Json:
    return statement(KOALABEAR, table("t", TWO, *claims, **keys))


def with_tables(count: int) -> Json:
    return statement(KOALABEAR, *(table(f"t{i}", TWO, "a") for i in range(count)))


def with_columns(count: int) -> Json:
    return statement(KOALABEAR, table("t", [TWO, generated(1, f"c[{count - 1}]")], "a"))


def with_parts(count: int) -> Json:
    # The column's declaration is one of them.
    return summing("-" * (count % 2) + "1" + "+1" * ((count - 2) // 2))


def looking_up(*values: str, bus: str = "b") -> Json:
    return summing("a", lookups=[{"bus": bus, "values": values, "count": "0"}], let={"z": "a"})


# A statement of a given size, the limit, and a word of the refusal.
LIMITS: dict[str, tuple[Callable[[int], Json], int, str]] = {
    "columns": (with_columns, 2**20, "1048576 columns"),
    "tables": (with_tables, 4096, "4096 tables"),
    "sums": (lambda n: summing(*["a"] * n), 131072, "131072 sums"),
    "constraints": (lambda n: summing("a", zero=["z"] * n, let={"z": "a - 2"}), 2**20, "1048576 constraints"),
    "values and counts": (lambda n: looking_up(*["z"] * (n - 1)), 2**20, "1048576"),
    "publics": (
        lambda n: {**summing("a"), "publics": {f"k{i}": i for i in range(n)}},
        65536,
        "65536 publics",
    ),
    "power": (lambda n: summing(f"a^{n}"), 32, "degree"),
    "factors": (lambda n: summing("*".join("a" * n)), 32, "degree"),
    "degree through a let": (lambda n: summing(f"u * u * a^{n - 30}", let={"u": "a^15"}), 32, "degree"),
    "degree of a constraint": (
        lambda n: summing("a", zero=["0", f"is_transition * a'^{n - 1}"]),
        32,
        "degree",
    ),
    "degree of a lookup": (lambda n: looking_up("a", f"a'^{n}"), 32, "degree"),
    "parentheses": (lambda n: summing("(" * n + "a" + ")" * n), 1000, "nests"),
    "minus signs": (lambda n: summing("-" * n + "a"), 1000, "nests"),
    "declarations, integers and operators": (with_parts, 2**22, "4194304"),
    "name of a let": (lambda n: summing("u" * n, let={"u" * n: "a"}), 255, "255 bytes"),
    "name of a public": (lambda n: {**summing("k" * n), "publics": {"k" * n: 1}}, 255, "255 bytes"),
    "name of a column": (
        lambda n: statement(KOALABEAR, table("t", generated(1, "c" * n), "c" * n)),
        255,
        "255 bytes",
    ),
    "name of a bus": (lambda n: looking_up(bus="b" * n), 255, "255 bytes"),
    "name of a table": (lambda n: statement(KOALABEAR, table("t" * n, TWO, "a")), 255, "255 bytes"),
}


@pytest.mark.parametrize("what", LIMITS)
def test_at_the_limit(what: str) -> None:
    make, limit, _ = LIMITS[what]
    write(make(limit))
    assert try_prove("--json").json()["sums"]


@pytest.mark.parametrize("what", LIMITS)
def test_over_the_limit(what: str) -> None:
    make, limit, cause = LIMITS[what]
    write(make(limit + 1))
    try_prove().expect_failure(2, STATEMENT, cause)


@pytest.mark.parametrize(
    ("rows", "status", "cause"),
    [(2**40, 3, "memory limit"), (2**40 + 1, 2, "2^40"), (2**63, 2, "2^40"), (2**64 - 1, 2, "2^40")],
)
def test_rows(rows: int, status: int, cause: str) -> None:
    write(statement(KOALABEAR, table("t", {"random": 1, "rows": str(rows), "columns": ["a"]}, "a")))
    try_prove("--memory-limit", "1M").expect_failure(status, cause)


@pytest.mark.parametrize(("lookups", "status", "cause"), [(4, 3, "memory limit"), (5, 2, "2^40")])
def test_rows_times_lookups(lookups: int, status: int, cause: str) -> None:
    entry = table(
        "t", generated(2**37 + 1, "a"), lookups=[{"bus": "b", "values": [], "count": "a"}] * lookups
    )
    write(statement(KOALABEAR, entry))
    try_prove("--memory-limit", "1M").expect_failure(status, cause)


def test_tables_times_publics() -> None:
    write({**with_tables(17), "publics": {f"k{i}": i for i in range(65536)}})
    try_prove().expect_failure(2, "tables[16]", "tables times its publics", "1048576")


def test_sums_that_repeat_a_long_let() -> None:
    write(summing(*["u"] * 100000, let={"u": "+".join("a" * 2**12)}))
    try_prove().expect_failure(2, "sums[2048]", "8388608")


@pytest.mark.parametrize("expression", [f"a^{2**32}", f"(a^{2**32})^{2**32}", f"a^{2**63} * a^{2**63}"])
def test_degree_does_not_wrap(expression: str) -> None:
    write(summing(expression))
    try_prove().expect_failure(2, STATEMENT, "degree")


def test_long_chain_of_lets_is_computed_once() -> None:
    # Written out, the last would have 2^30000 terms.
    lets = {"u0": "a", **{f"u{i + 1}": f"u{i} + u{i}" for i in range(30000)}}
    document = summing("u30000", let=lets)
    proof = prove(document)
    assert decode(proof).sums == [KOALABEAR(2**30001)]
    assert verify(document, proof).status == 0
