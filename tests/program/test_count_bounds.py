"""No bus balances only modulo p: its known bounds, and then its rows, must keep its counts from wrapping."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from agreement import agree, assert_rejected
from buses import inline, lookup
from reference.field import Field
from reference.proof import Rejected
from reference.prover import Prover
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import GOLDILOCKS, KOALABEAR, every_field, statement
from support import CUDA, PROOF, STATEMENT, Json, diagnosis, run, try_prove, verify, write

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
    """Two rows with that bound make p - 1. The lookup that balances them is free."""
    half = str(field.p // 2)
    keys, count = FORMS[form]
    bounded = lookup("full", **{key: text.replace("HALF", half) for key, text in keys.items()})
    user = {**inline("user", [bounded], on=[1, 1]), "let": {"u": "1 - half - 1"}}
    listing = inline(
        "listing", [lookup("full", count=f"-uses * {count.replace('HALF', half)}", free_count=True)], uses=[2]
    )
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


def unchecked_proof(document: Json) -> bytes:
    """The reference prover looks at no count."""
    return Prover(build(document, Path())).prove().encode()


def wrapping(field: Field, way: str) -> Json:
    """99 is in no table, and its counts add up to p, or to -p."""
    third = field.p // 3
    parts = [str(third), str(third), str(field.p - 2 * third)]
    counts = {
        "rows": ["n"],
        "negative": ["-n"],
        "next row": ["n'"],
        "lookups": [f"n * {selector}" for selector in ("is_first", "(is_transition - is_first)", "is_last")],
        "selectors": [f"{third} * is_transition", f"{parts[2]} * is_last"],
        "constant and rows": ["1", "n - 1"],
        "bounded and rows": ["is_first", "n - is_first"],
    }
    if way == "tables":
        users = [inline(f"t{i}", [lookup("full", "99", count="n")], n=[n]) for i, n in enumerate(parts)]
    else:
        users = [inline("t", [lookup("full", "99", count=count) for count in counts[way]], n=parts)]
    if way == "bounded and rows":
        users[0]["lookups"][0]["max_count"] = 1
    listing = inline("allowed", [lookup("full", "v", count="-m")], v=[0], m=[0])
    return statement(field, *users, listing, lookup_pow_bits=0)


WAYS = (
    "rows",
    "negative",
    "next row",
    "lookups",
    "tables",
    "selectors",
    "constant and rows",
    "bounded and rows",
)


@pytest.mark.parametrize("field", [KOALABEAR, GOLDILOCKS], ids=lambda field: field.name)
@pytest.mark.parametrize("way", WAYS)
def test_counts_that_add_up_to_p(field: Field, way: str) -> None:
    document = wrapping(field, way)
    refuse(document)
    proof = unchecked_proof(document)
    verify(document, proof).expect_failure(2, STATEMENT, 'bus "full"', "could wrap", "free_count")
    with pytest.raises(Rejected, match="could wrap"):
        reference_verify(build(document, Path()), proof)

    for entry in document["tables"]:
        entry["lookups"] = [{**each, "free_count": True} for each in entry["lookups"]]
    assert agree(document).encode() == proof


def test_a_free_listing_leaves_the_uses_bounded() -> None:
    document = wrapping(KOALABEAR, "rows")
    document["tables"][-1]["lookups"][0]["free_count"] = True
    refuse(document)


def test_each_sign_and_bus_has_its_own_total() -> None:
    lookups = [lookup(bus, count=count) for bus in "ab" for count in ("n", "-n")]
    agree(statement(KOALABEAR, inline("t", lookups, n=[KOALABEAR.p // 2] * 2), lookup_pow_bits=0))


def weighted(count: str, **keys: object) -> Json:
    lookups = [lookup("b", count=sign + count, **keys) for sign in ("", "-")]
    entry = inline("t", lookups, e=[[2, 0], [3, 4]])
    entry["data"][0]["type"] = "ext"
    return statement(GOLDILOCKS, entry, publics={"x": [0, 1], "large": "9" * 19}, lookup_pow_bits=0)


@pytest.mark.parametrize(
    ("count", "cause"),
    [
        ("e", "row 1, lookup 0: the count is [3, 4], which is no"),
        ("x", "no integer"),
        ("large", "could wrap"),
    ],
)
def test_a_field_weight_must_say_so(count: str, cause: str) -> None:
    write(weighted(count))
    try_prove().expect_failure(2, STATEMENT, cause, "free_count")
    agree(weighted(count, free_count=True))


def test_an_extension_column_may_hold_integers() -> None:
    agree(weighted("e * is_first", max_count=2))


@pytest.mark.parametrize("given", [1, "true", None])
def test_free_count_is_a_boolean(given: object) -> None:
    write(weighted("1", free_count=given))
    try_prove().expect_failure(2, "free_count", "true or false")


def exceeding(rows: int, **keys: object) -> Json:
    """The bus is balanced. The lowest row over its bound belongs to the later lookup."""
    n, m = [1, -1] * (rows // 2), [0] * rows
    n[-2:], m[-4:-2] = [3, -3], [-2, 2]
    lookups = [lookup("b", count=count, max_count=1, **keys) for count in ("n", "m")]
    return statement(KOALABEAR, inline("t", lookups, n=n, m=m), lookup_pow_bits=0)


def excess_in(rows: int) -> str:
    return f'table "t", row {rows - 4}, lookup 1: the count is -2, and its max_count 1'


@pytest.mark.parametrize("is_free", [False, True])
def test_rows_are_held_to_their_max_count(is_free: bool) -> None:
    document = exceeding(6, free_count=is_free)
    assert diagnosis(document) == excess_in(6)
    assert_rejected(document, unchecked_proof(document), "a count is too large")


def test_max_count_of_zero() -> None:
    entry = inline("uses", [lookup("range", "d", count="n", max_count=0)], d=[99, 99], n=[1, -1])
    assert diagnosis(statement(KOALABEAR, entry)).startswith('table "uses", row 0, lookup 0: the count is 1,')


def test_a_verifier_on_ranks_names_the_row() -> None:
    document = exceeding(300)
    verify(document, unchecked_proof(document), ranks=3).expect_failure(1, PROOF, excess_in(300))


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_verifier_on_the_gpu_names_the_row(ranks: int | None) -> None:
    document = exceeding(300)
    Path(PROOF).write_bytes(unchecked_proof(document))
    run("verify", write(document), PROOF, *CUDA, ranks=ranks).expect_failure(1, PROOF, excess_in(300))
