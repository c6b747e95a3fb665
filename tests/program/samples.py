"""Statements and table files for the tests."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy
import pytest

from reference.field import FIELDS, Field
from support import Json

BABYBEAR, KOALABEAR, GOLDILOCKS = FIELDS.values()
FILE_KINDS = ("npy", "npy-fortran", "csv", "row-major", "column-major")
BINARY_KINDS = tuple(kind for kind in FILE_KINDS if kind != "csv")

every_field = pytest.mark.parametrize("field", FIELDS.values(), ids=list(FIELDS))
both_orders = pytest.mark.parametrize("order", ["low", "high"])


def statement(field: Field, *tables: Json, **keys: object) -> Json:
    return {"version": 1, "field": field.name, "tables": list(tables), **keys}


def table(name: str, data: Json | list[Json], *sums: str | Json, **keys: object) -> Json:
    claims = [{"of": claim} if isinstance(claim, str) else claim for claim in sums]
    return {"name": name, "data": data if isinstance(data, list) else [data], "sums": claims, **keys}


def generated(rows: int, *columns: str, seed: int | str = 1, **keys: object) -> Json:
    return {"random": seed, "rows": rows, "columns": list(columns), **keys}


def word(rng: Random, field: Field) -> int:
    """One in four is a boundary value."""
    edges = (0, 1, 2, field.p - 1, field.p - 2, field.p // 2, 2 ** (4 * field.word_bytes) - 1)
    return rng.choice(edges) if rng.random() < 0.25 else rng.randrange(field.p)


def value(rng: Random, field: Field) -> list[str]:
    return [str(word(rng, field)) for _ in range(field.degree)]


def point(rng: Random, field: Field, rows: int) -> list[Any]:
    """An eq point for a table of this height. Some coordinates are 0 or 1."""
    return [rng.choice([0, 1, *[value(rng, field)] * 4]) for _ in range((rows - 1).bit_length())]


def cells(rng: Random, field: Field, rows: int, columns: int, ext: bool = False) -> Any:
    """An array of shape (rows, columns), with a last axis of coefficients for ext."""
    shape = (rows, columns, field.degree) if ext else (rows, columns)
    words = [word(rng, field) for _ in range(int(numpy.prod(shape)))]
    return numpy.array(words, dtype=f"<u{field.word_bytes}").reshape(shape)


def generated_cells(field: Field, rows: int, columns: int, ext: bool = False) -> Any:
    """The cells of `generated` with its default seed. Unlike `cells`, this is fast enough for millions."""
    depth = field.degree if ext else 1
    z = numpy.arange(1, rows * columns * depth + 1, dtype="<u8") * numpy.uint64(0x9E3779B97F4A7C15) + 1
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        z = (z ^ z >> shift) * numpy.uint64(factor)
    words = (z % numpy.uint64(field.p)).astype(f"<u{field.word_bytes}")
    return words.reshape((columns, rows, depth) if ext else (columns, rows)).swapaxes(0, 1).copy()


def csv_text(array: Any) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in array.reshape(len(array), -1).tolist())


def source(kind: str, array: Any, *columns: str, stem: str = "cells") -> Json:
    """A source of these cells. Writes its file, if it has one."""
    keys: Json = {"columns": list(columns), **({"type": "ext"} if array.ndim == 3 else {})}
    if kind == "values":
        return {"values": array.astype(str).tolist(), **keys}
    if kind.startswith("npy"):
        numpy.save(f"{stem}.npy", numpy.asfortranarray(array) if kind == "npy-fortran" else array)
        return {"file": f"{stem}.npy", **keys}
    if kind == "csv":
        Path(f"{stem}.csv").write_text(csv_text(array))
        return {"file": f"{stem}.csv", "header": False, **keys}
    Path(f"{stem}.bin").write_bytes((array.swapaxes(0, 1) if kind == "column-major" else array).tobytes())
    return {"file": f"{stem}.bin", "layout": kind, **keys}


def mixed_statement(rng: Random, field: Field, order: str, heights: Sequence[int]) -> Json:
    """A table of each height, with sources of every kind and claims of every form in turn."""
    kinds = (*FILE_KINDS, "values")
    tables = []
    for i, rows in enumerate(heights):
        data = [
            source(kinds[i % 6], cells(rng, field, rows, 2), "a", "b", stem=f"base{i}"),
            source(kinds[(i + 3) % 6], cells(rng, field, rows, 1, ext=True), "e", stem=f"ext{i}"),
            generated(rows, "r", seed=i, type="ext" if i % 2 else "base"),
        ]
        claims: list[str | Json] = [
            "a * b",
            {"of": "a * b - r", "eq": point(rng, field, rows)},
            "shifted * e + 7",
            {"of": "e - k", "eq": point(rng, field, rows)},
            "e * r",
            "(a - 1)^2 * r",
            "a * e",
        ]
        chosen = [claims[(3 * i + j) % len(claims)] for j in range(3)]
        tables.append(table(f"t{i}", data, *chosen, let={"shifted": "b + k * two", "two": "2"}))
    tables.insert(1, {"name": "idle", "data": [generated(5, "u")], "next": "repeat"})
    return statement(field, *tables, order=order, publics={"k": value(rng, field), "Unused": -1})
