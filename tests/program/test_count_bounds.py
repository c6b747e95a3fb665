"""A bus is refused if the known bounds of its counts, times their tables' heights, add up to p or more."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from agreement import agree
from buses import inline, lookup
from reference.field import Field
from samples import GOLDILOCKS, KOALABEAR, every_field, statement
from support import PROOF, STATEMENT, Json, try_prove, verify, write

# How to write a bound of HALF, which is (p - 1) / 2, and the count that this gives where `on` is 1.
FORMS: dict[str, tuple[dict[str, str], str]] = {
    "constant": ({"count": "HALF"}, "HALF"),
    "negative constant": ({"count": "-HALF"}, "-HALF"),
    "constant above p / 2": ({"count": "HALF + 1"}, "-HALF"),
    "public": ({"count": "half"}, "HALF"),
    "let": ({"count": "u"}, "-HALF"),
    "constant at its max_count": ({"count": "-HALF", "max_count": "HALF"}, "-HALF"),
    "max_count": ({"count": "on", "max_count": "HALF"}, "1"),
}


def with_bound(field: Field, form: str, *others: Json) -> Json:
    """Two rows with that bound make p - 1. The lookup that balances them has no bound."""
    half = str(field.p // 2)
    keys, count = FORMS[form]
    bounded = lookup("full", **{key: text.replace("HALF", half) for key, text in keys.items()})
    user = {**inline("user", [bounded], on=[1, 1]), "let": {"u": "1 - half - 1"}}
    listing = inline("listing", [lookup("full", count=f"-uses * {count.replace('HALF', half)}")], uses=[2])
    return statement(field, user, listing, *others, publics={"half": half}, lookup_pow_bits=0)


def one_more(bus: str) -> Json:
    return inline("more", [lookup(bus, "a", count="a", max_count=1)], a=[0])


def refuse(document: Json) -> None:
    write(document)
    try_prove().expect_failure(2, STATEMENT, 'bus "full"')
    assert not Path(PROOF).exists()


@every_field
@pytest.mark.parametrize("form", FORMS)
def test_boundary(field: Field, form: str) -> None:
    refuse(with_bound(field, form, one_more("full")))
    write(with_bound(field, form, one_more("other")))
    assert try_prove().status == 0


def bounded(field: Field, rows: int, bounds: Sequence[int]) -> Json:
    lookups = [lookup("full", count="a", max_count=str(bound)) for bound in bounds]
    return statement(field, inline("t", lookups, a=[0] * rows), lookup_pow_bits=0)


@every_field
def test_largest_bound(field: Field) -> None:
    refuse(bounded(field, 1, [field.p]))
    agree(bounded(field, 1, [field.p - 1]))


@pytest.mark.parametrize("field", [KOALABEAR, GOLDILOCKS], ids=lambda field: field.name)
@pytest.mark.parametrize(
    ("rows", "bounds"), [(2, [2**63]), (1, [2**63] * 2), (16, [2**60]), (1, [1, 2**64 - 1])]
)
def test_total_does_not_wrap(field: Field, rows: int, bounds: list[int]) -> None:
    refuse(bounded(field, rows, bounds))


def test_verify_refuses_it_too() -> None:
    proof = agree(with_bound(KOALABEAR, "constant")).encode()
    verify(with_bound(KOALABEAR, "constant", one_more("full")), proof).expect_failure(
        2, STATEMENT, 'bus "full"'
    )


def test_a_constant_under_its_max_count_is_its_own_bound() -> None:
    lookups = [lookup("full", count=count, max_count=KOALABEAR.p - 1) for count in ("1", "-1")]
    agree(statement(KOALABEAR, inline("t", lookups, a=[0]), lookup_pow_bits=0))


def test_rows_are_not_compared_with_max_count() -> None:
    entry = inline("t", [lookup("b", count="a", max_count=1)], a=[5, -5])
    agree(statement(KOALABEAR, entry, lookup_pow_bits=0))
