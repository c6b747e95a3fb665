"""A bad table file is status 2, with one message that names the file, the place and the cause."""

import gzip
import io
import pickle
from pathlib import Path
from random import Random
from typing import Any

import numpy
import pytest

from reference.field import Field
from samples import BABYBEAR, FILE_KINDS, GOLDILOCKS, KOALABEAR, cells, every_field, source, statement, table
from support import PROOF, STATEMENT, Json, try_prove, write


def npy(array: Any) -> bytes:
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


def refuse(field: Field, data: Json, *words: str) -> None:
    write(statement(field, table("t", data, "a")))
    try_prove().expect_failure(2, data.get("file", STATEMENT), *words)
    assert not Path(PROOF).exists()


GOOD_NPY = npy(numpy.ones((3, 2), dtype="<u4"))

# The file's name, its bytes, and words of the message. The columns are a and b.
CASES: list[tuple[str, bytes, list[str]]] = [
    ("t.bin", b"", ["no rows"]),
    ("t.bin", bytes(12), ["12 bytes", "whole rows"]),
    ("t.npy", b"", ["NumPy"]),
    ("t.npy", b"1,2\n3,4\n5,6\n7,8\n", ["NumPy"]),
    ("t.npy", GOOD_NPY[:-1], ["cut off"]),
    ("t.npy", GOOD_NPY[:40], ["header"]),
    ("t.npy", npy(numpy.ones((3, 2))), ["f8", "integer"]),
    ("t.npy", npy(numpy.ones((3, 2), dtype=bool)), ["b1", "integer"]),
    ("t.npy", npy(numpy.ones(3, dtype="i4,i4")), ["records"]),
    ("t.npy", npy(numpy.ones((2, 3), dtype=int)), ["(2, 3)", "(rows, 2)"]),
    ("t.npy", npy(numpy.ones((3, 2, 4), dtype=int)), ["(3, 2, 4)", "(rows, 2)"]),
    ("t.npy", npy(numpy.ones((0, 2), dtype=int)), ["no rows"]),
    ("t.npy", npy(numpy.array([[1, 2], [3, -KOALABEAR.p]])), ["row 1, column 1", "out of range"]),
    ("t.npy", npy(numpy.array([[1, 2], [2**32, 3]])), ["row 1, column 0", "out of range"]),
    ("t.npy", npy(numpy.array([[1, -(2**63)]])), ["row 0, column 1", "out of range"]),
    ("t.txt", b"1,2\n3,4\n", ["text", ".csv", '"layout"']),
    ("t.txt", b"1,2,3,45", ["text"]),
    ("t.txt", "caf\u00e9,b\n1,2\n3,4\n".encode(), ["text"]),
    ("t.txt", "a\tb\r\n1\t2\r\n5".encode("utf-16"), ["UTF-16"]),
    ("t.csv.gz", gzip.compress(b"1,2\n"), ["compressed"]),
    ("t.parquet", b"PAR1" + bytes(12), ["Parquet"]),
    ("t.pkl", pickle.dumps([[1, 2]], protocol=5), ["pickle"]),
    ("t.csv", "a,b\n1,2\n".encode("utf-16"), ["UTF-16"]),
    ("t.bin", GOOD_NPY, ["NumPy", ".npy"]),
    ("t.npz", b"PK\3\4" + bytes(12), ["archive"]),
    ("t.npy", GOOD_NPY[:9], ["cut off"]),
]


@pytest.mark.parametrize(("name", "content", "words"), CASES, ids=[" ".join([c[0], *c[2]]) for c in CASES])
def test_malformed_files(name: str, content: bytes, words: list[str]) -> None:
    Path(name).write_bytes(content)
    refuse(KOALABEAR, {"file": name, "columns": ["a", "b"]}, *words)


@pytest.mark.parametrize("name", ["t.bin", "t.npy", "t.csv"])
def test_unreadable_files(name: str) -> None:
    refuse(KOALABEAR, {"file": name, "columns": ["a"]}, "No such file")
    Path(name).mkdir()
    refuse(KOALABEAR, {"file": name, "columns": ["a"]}, "directory")


def test_coefficients_of_another_field(rng: Random) -> None:
    refuse(GOLDILOCKS, source("npy", cells(rng, BABYBEAR, 3, 2, ext=True), "a", "b"), "(rows, 2, 2)")


@every_field
@pytest.mark.parametrize("ext", [False, True], ids=["base", "ext"])
@pytest.mark.parametrize("kind", [*FILE_KINDS, "values"])
def test_words_of_p_or_more(rng: Random, field: Field, ext: bool, kind: str) -> None:
    all_ones = 2 ** (8 * field.word_bytes) - 1
    for word, row, column, k in (
        (field.p, 0, 0, 0),
        (field.p + 1, 64, 1, 1),
        (all_ones, 69, 1, field.degree - 1),
    ):
        array = cells(rng, field, 70, 2, ext)
        array[(row, column, k) if ext else (row, column)] = word
        places = {
            "values": f"values[{row}][{column}]",
            "csv": f"line {row + 1}, cell {column * field.degree + k + 1 if ext else column + 1}",
        }
        place = places.get(kind, f"row {row}, column {column}")
        refuse(field, source(kind, array, "a", "b"), place, str(word), "out of range")


@pytest.mark.parametrize("dtype", ["<i4", ">i4", ">u4", "<i8", ">i8", "<u8", ">u8"])
def test_integers_just_out_of_range(rng: Random, dtype: str) -> None:
    limits = numpy.iinfo(numpy.dtype(dtype))
    for number in (KOALABEAR.p, limits.max, *((-KOALABEAR.p, limits.min) if limits.min else ())):
        array, row = numpy.ones(100, dtype=dtype), rng.randrange(100)
        array[row] = number
        refuse(KOALABEAR, source("npy", array, "a"), f"row {row}, column 0", f" {number} is out of range")


@pytest.mark.parametrize("word", [BABYBEAR.p, BABYBEAR.p + 1, 2**32 - 1])
def test_montgomery_words_of_p_or_more(word: int) -> None:
    data = source("row-major", numpy.array([[1], [word]], dtype="<u4"), "a")
    refuse(BABYBEAR, {**data, "form": "montgomery"}, "row 1, column 0", "out of range")
