"""Every way to supply the same cells gives the same proof."""

import json
from pathlib import Path
from random import Random
from typing import Any

import numpy
import pytest

from reference.field import Field
from reference.sources import splitmix
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import (
    BABYBEAR,
    FILE_KINDS,
    GOLDILOCKS,
    KOALABEAR,
    cells,
    every_field,
    generated,
    mixed_statement,
    source,
    statement,
    table,
)
from support import CPU, PROOF, Json, prove, run, write

base_and_ext = pytest.mark.parametrize("ext", [False, True], ids=["base", "ext"])


def assert_same(field: Field, data: Json | list[Json], inline: Json) -> None:
    """The binding covers every cell and name, so one simple claim is enough."""
    document = statement(field, table("t", data, "a * a"))
    proof = prove(document)
    assert proof == prove(statement(field, table("t", inline, "a * a")))
    reference_verify(build(document, Path()), proof)


@every_field
@base_and_ext
@pytest.mark.parametrize("kind", FILE_KINDS)
def test_file_kinds(rng: Random, field: Field, ext: bool, kind: str) -> None:
    array = cells(rng, field, 70, 3, ext)
    assert_same(field, source(kind, array, "a", "c[2]"), source("values", array, "a", "c[2]"))


@pytest.mark.parametrize("field", [KOALABEAR, GOLDILOCKS], ids=lambda field: field.name)
@pytest.mark.parametrize("dtype", ["i1", "u1", *(e + k + s for e in "<>" for k in "iu" for s in "248")])
def test_npy_dtypes(rng: Random, field: Field, dtype: str) -> None:
    limits = numpy.iinfo(numpy.dtype(dtype))
    low, high = max(limits.min, 1 - field.p), min(limits.max, field.p - 1)
    rows = [[low, high], *([rng.randint(low, high) for _ in "ab"] for _ in range(70))]
    array = numpy.array(rows, dtype=dtype)
    assert_same(field, source("npy", array, "a", "b"), source("values", array, "a", "b"))


@base_and_ext
@pytest.mark.parametrize("kind", ["npy", "npy-fortran"])
def test_npy_without_a_column_axis(rng: Random, ext: bool, kind: str) -> None:
    array = cells(rng, BABYBEAR, 9, 1, ext)
    data = {**source(kind, array[:, 0], "a"), "type": "ext" if ext else "base"}
    assert_same(BABYBEAR, data, source("values", array, "a"))


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_npy_format_versions(rng: Random, version: tuple[int, int]) -> None:
    array = cells(rng, BABYBEAR, 9, 1)
    with open("t.npy", "wb") as file:
        numpy.lib.format.write_array(file, array, version)
    assert_same(BABYBEAR, {"file": "t.npy", "columns": ["a"]}, source("values", array, "a"))


def test_a_layout_vouches_for_words_that_look_like_text() -> None:
    Path("cells").write_bytes(b"1,2\n3,4\n")
    data = {"file": "cells", "columns": ["a"], "layout": "row-major"}
    assert_same(KOALABEAR, data, {"values": [[0x0A322C31], [0x0A342C33]], "columns": ["a"]})


def test_a_statement_with_a_byte_order_mark() -> None:
    document = statement(KOALABEAR, table("t", generated(5, "a"), "a"))
    expected = prove(document)
    Path("marked.json").write_text(json.dumps(document, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert run("prove", "marked.json", "-o", "marked.proof", *CPU).status == 0
    assert Path("marked.proof").read_bytes() == expected


def test_raw_defaults(rng: Random) -> None:
    array = cells(rng, KOALABEAR, 9, 2)
    Path("cells").write_bytes(array.tobytes())
    assert_same(KOALABEAR, {"file": "cells", "columns": ["a", "b"]}, source("values", array, "a", "b"))


@base_and_ext
@pytest.mark.parametrize("field", [BABYBEAR, KOALABEAR], ids=lambda field: field.name)
@pytest.mark.parametrize("layout", ["row-major", "column-major"])
def test_montgomery_form(rng: Random, ext: bool, field: Field, layout: str) -> None:
    array = cells(rng, field, 33, 2, ext)
    stored = ((array.astype("<u8") << 32) % field.p).astype("<u4")
    data = {**source(layout, stored, "a", "b"), "form": "montgomery"}
    assert_same(field, data, source("values", array, "a", "b"))


@every_field
@base_and_ext
@pytest.mark.parametrize("seed", [0, 2**64 - 1])
def test_random_source(field: Field, ext: bool, seed: int) -> None:
    depth = field.degree if ext else 1
    words = [splitmix(seed, j) % field.p for j in range(2 * 11 * depth)]
    array = numpy.array(words, dtype="<u8").reshape((2, 11, depth) if ext else (2, 11)).swapaxes(0, 1)
    data = generated(11, "a", "b", seed=hex(seed), type="ext" if ext else "base")
    assert_same(field, data, source("values", array, "a", "b"))


@every_field
def test_spellings_of_a_number(field: Field) -> None:
    spellings = [-2, "-2", "-0x2", str(field.p - 2), hex(field.p - 2), [-2] + [0] * (field.degree - 1)]
    keys = {"columns": ["a"], "type": "ext"}
    assert_same(field, {"values": [[s] for s in spellings], **keys}, {"values": [[-2]] * 6, **keys})


def test_columns_divided_among_sources(rng: Random) -> None:
    array = cells(rng, KOALABEAR, 70, 40)
    data = [
        source("csv", array[:, :1], "a"),
        source("column-major", array[:, 1:30], "b[29]"),
        source("npy", array[:, 30:39], "c[8]", "d"),
        source("values", array[:, 39:], "e"),
    ]
    assert_same(KOALABEAR, data, source("values", array, "a", "b[29]", "c[8]", "d", "e"))


def test_key_order(rng: Random) -> None:
    def reverse(pairs: list[tuple[str, Any]]) -> Json:
        return dict(reversed(pairs))

    document = mixed_statement(rng, KOALABEAR, "high", [3, 5])
    assert prove(json.loads(json.dumps(document), object_pairs_hook=reverse)) == prove(document)


def test_defaults_and_notation_leave_no_trace() -> None:
    plain = statement(KOALABEAR, table("t", generated(5, "a", "b"), "a*b+16"))
    entry = table("t", generated(5, "a", "b", type="base"), " ((a) * b) + 0x10", next="wrap", let={})
    assert prove(statement(KOALABEAR, entry, order="low", publics={})) == prove(plain)


@pytest.mark.parametrize("absolute", [False, True])
def test_file_names_and_folders(rng: Random, absolute: bool) -> None:
    array = cells(rng, KOALABEAR, 9, 1)
    expected = prove(statement(KOALABEAR, table("t", source("npy", array, "a"), "a")))
    Path("some folder/deeper").mkdir(parents=True)
    moved = Path("cells.npy").rename("some folder/größe 1.npy")
    data = {"file": str(moved.resolve()) if absolute else f"../{moved.name}", "columns": ["a"]}
    path = write(statement(KOALABEAR, table("t", data, "a")), "some folder/deeper/other name")
    Path(PROOF).unlink()
    assert run("prove", path, "-o", PROOF, *CPU).status == 0
    assert Path(PROOF).read_bytes() == expected
