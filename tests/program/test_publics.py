"""Public arrays, public lookups and the names of claims, against the Python reference."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest

from agreement import agree, assert_rejected, assert_told_apart
from buses import inline, lookup
from key_agreement import (
    agree_with_key,
    assert_accepted,
    assert_malformed,
    assert_stopped,
    prover_of,
    with_table,
)
from keyed import KEY, PUBLICS, keygen, verify_by_key, witness
from opening_cheats import relabelled
from reference.expression import Node
from reference.field import Field
from reference.key import Key, Kind
from reference.prover import Prover
from reference.statement import build
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, generated, statement, table
from support import Json, diagnosis, prove, verify

OUT = [5, 6, 7]


def outputs(cells: list[int], claimed: list[int], field: Field = KOALABEAR, **keys: object) -> Json:
    """A witness that has to be the public array."""
    entry = inline("t", [lookup("io", "row_index", "a", count="-1")], a=cells)
    entry["data"] = [witness(entry["data"][0])]
    lookups = [lookup("io", str(i), f"out[{i}]") for i in range(len(claimed))]
    publics = {f"out[{len(claimed)}]": claimed}
    return statement(field, entry, publics=publics, lookups=lookups, lookup_pow_bits=0, **keys)


@pytest.mark.parametrize(
    ("field", "order", "skip"), [(BABYBEAR, "low", 0), (KOALABEAR, "high", 2), (GOLDILOCKS, "low", 1)]
)
def test_public_lookups_of_every_kind(field: Field, order: str, skip: int) -> None:
    """The bus `own` has no other table. Sorted by their bytes, out[10] comes before out[2]."""
    publics = {"out[11]": list(range(11)), "e[2]": [[1] * field.degree, 2], "out_": 3}
    lookups = [
        lookup("own", "e[0] * out_"),
        lookup("io", "out[10] - 1", "e[1]", count="out[2]"),
        lookup("io", count="-1"),
        lookup("own", "3 * e[0]", count="-1", max_count=1),
    ]
    entry = inline("t", [lookup("io", "a", "2", count="-1"), lookup("io", count="is_first")], a=[9, 9])
    entry["zero"] = ["a - out[9]"]
    document = statement(
        field, entry, order=order, skip=skip, publics=publics, lookups=lookups, lookup_pow_bits=2
    )
    agree(document)
    agree_with_key(document)


def test_public_lookups_alone() -> None:
    lookups = [lookup("b", "x"), lookup("b", "4", count="-1")]
    idle = table("idle", generated(3, "a"))
    document = statement(BABYBEAR, idle, publics={"x": 4}, lookups=lookups, lookup_pow_bits=0)
    agree(document)
    agree_with_key(document)


def test_an_empty_list_is_none() -> None:
    document = statement(BABYBEAR, table("t", generated(3, "a"), "a"))
    assert agree(document | {"lookups": []}).encode() == prove(document)


def test_one_key_serves_any_values() -> None:
    key = agree_with_key(outputs(OUT, OUT)).key
    assert_accepted(key, prove(outputs([1, 1, -1], [1, 1, -1]), "--key", KEY), {"out[3]": [1, 1, -1]})
    assert [each["name"] for each in verify_by_key({"out[3]": [1, 1, -1]}, "--json").json()["tables"]] == [
        "t"
    ]
    verify_by_key({"out[2]": [1, 1]}).expect_failure(2, PUBLICS, "out[2]")


def test_changed_public() -> None:
    changed = [5, 7, 6]
    honest = prover_of(outputs(OUT, OUT))
    key, publics = honest.key, {"out[3]": changed}
    assert_stopped(key, honest.prove(), "other publics", publics)
    assert_stopped(
        key, relabelled(honest, publics=list(map(KOALABEAR, changed))), "the last check fails", publics
    )
    assert_stopped(key, prover_of(outputs(OUT, changed)).prove(), "the roots do not add up to 0", publics)
    assert diagnosis(outputs(OUT, changed)).startswith('bus "io" is not balanced: the counts of (1, 6)')


def test_changed_public_without_a_key() -> None:
    def document(x: int, count: str = "1") -> Json:
        entry = inline("t", [lookup("b", "a", count="-1")], a=[4])
        return statement(
            KOALABEAR, entry, publics={"x": x}, lookups=[lookup("b", "x", count=count)], lookup_pow_bits=0
        )

    assert_told_apart([document(4), document(4, "x - 3")])
    assert_rejected(document(5), Prover(build(document(5), Path())).prove().encode(), "roots do not add up")


@pytest.mark.parametrize("height", [0, 1, 2])
def test_a_proof_has_no_height_for_them(height: int) -> None:
    prover = prover_of(outputs(OUT, OUT))
    assert_stopped(prover.key, relabelled(prover, heights=[3, height]), "other sizes", {"out[3]": OUT})


BAD_KEYS: dict[str, Callable[[Key], Key]] = {
    "no rows": lambda key: with_table(key, 1, least=0, greatest=0),
    "two rows": lambda key: with_table(key, 1, least=2, greatest=2),
    "not the last table": lambda key: replace(key, tables=key.tables[::-1]),
    "column": lambda key: with_table(key, 1, columns=[Kind(ext=False, witness=True)]),
    "constraint": lambda key: with_table(key, 1, constraints=[Node("integer")]),
}


@pytest.mark.parametrize("fault", BAD_KEYS)
def test_key_with_a_malformed_table_of_public_lookups(fault: str) -> None:
    prover = prover_of(outputs(OUT, OUT))
    assert_malformed(BAD_KEYS[fault](prover.key), prover.prove(), {"out[3]": OUT})


def test_no_key_or_proof_depends_on_the_names_of_claims() -> None:
    def document(**name: str) -> Json:
        entry = inline("t", [lookup("b", "a", count="-1", **name)], a=[4])
        entry["zero"] = [{"of": "a - 4", **name} if name else "a - 4"]
        return statement(KOALABEAR, entry, lookups=[lookup("b", "4", **name)], lookup_pow_bits=0)

    named = document(name="größe")
    assert verify(document(), agree(named).encode()).status == 0
    assert agree_with_key(named).key.encode() == keygen(document())
