"""Input past a limit is refused before it can take much memory, however little of it there is on disk."""

import os
import struct
from pathlib import Path

import pytest

from samples import KOALABEAR, generated, statement, table
from sanitizers import IS_SANITIZED
from support import CPU, PROOF, STATEMENT, Result, command, prove, started, try_prove, write

HUGE = 1 << 34
MOST_MIB = 400 if IS_SANITIZED else 150


def run_in_little_memory(*arguments: object) -> Result:
    with started(command(*arguments, *CPU)) as process:
        stdout, stderr = process.stdout.read(), process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert usage.ru_maxrss >> 10 < MOST_MIB
    return Result(os.waitstatus_to_exitcode(status), stdout, stderr)


def refuse(*words: str) -> None:
    run_in_little_memory("prove", STATEMENT, "-o", PROOF).expect_failure(2, *words)


def write_sparse(name: str, start: bytes, size: int = HUGE) -> None:
    Path(name).write_bytes(start)
    os.truncate(name, size)


def test_a_huge_statement() -> None:
    write_sparse(STATEMENT, b'{"version": 1')
    refuse("over 1 GiB")


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_json(opening: str) -> None:
    Path(STATEMENT).write_text(opening * 10**6)
    refuse("line 1", "depth")


@pytest.mark.parametrize(
    ("tables", "sources", "cause"), [(4096, 1, "4194304 columns"), (1, 4096, "1048576 columns")]
)
def test_many_wide_sources(tables: int, sources: int, cause: str) -> None:
    data = [generated(1, f"c{i}[1048576]") for i in range(sources)]
    write(statement(KOALABEAR, *(table(f"t{i}", data, "1") for i in range(tables))))
    refuse(cause)


def test_a_large_file_that_is_no_statement() -> None:
    write_sparse(STATEMENT, b"\x93NUMPY", 400 << 20)
    refuse("not valid JSON")


# Keys may be alike here, as they are counted before they are compared.
@pytest.mark.parametrize(
    ("outline", "item", "count", "cause"),
    [
        ('"tables": [ITEMS]', "{}", 2**21, "tables: a statement has at most 4096 tables"),
        ('"publics": {ITEMS}', '"k":1', 2**17, "65536 publics"),
        ("ITEMS", '"k":1', 2**17, "65536 values"),
        ('"tables": [{"let": {ITEMS}, "data": [{}]}]', '"u":"a"', 2**22, "4194304 declarations"),
        ('"tables": [{"let": {ITEMS}, "data": [{}]}]', '"u":"a+1"', 2**21, "4194304 declarations"),
        ('"tables": [{"zero": [ITEMS]}]', '"a"', 2**22, "tables[0].zero: a table has at most 1048576"),
        ('"tables": [{"sums": [ITEMS]}]', "{}", 2**21, "131072 sums"),
        ('"tables": [{"sums": [{"eq": [ITEMS]}]}]', "[]", 2**22, "sums[0].eq"),
        ('"tables": [{"lookups": [ITEMS]}]', "{}", 2**21, "1048576 values and counts"),
        ('"tables": [{"lookups": [{"values": [ITEMS]}]}]', '"a"', 2**22, "1048576 values and counts"),
        ('"tables": [{"data": [ITEMS]}]', "{}", 2**21, "1048576 columns"),
        ('"tables": [{"data": [{"columns": [ITEMS]}]}]', '"a"', 2**22, "1048576 columns"),
        ('"tables": [{"lets": [ITEMS]}]', "{}", 2**21, "tables[0].lets"),
    ],
)
def test_too_many_parts(outline: str, item: str, count: int, cause: str) -> None:
    Path(STATEMENT).write_text("{" + outline.replace("ITEMS", f"{item}," * (count - 1) + item) + "}")
    refuse(cause)


@pytest.mark.parametrize("key", ["values", r"v\u0061lues"])
def test_inline_values_are_not_limited(key: str) -> None:
    path = write(statement(KOALABEAR, table("t", {"values": [[1]] * 70000, "columns": ["a"]}, "a")))
    path.write_text(path.read_text().replace("values", key))
    assert try_prove("--json").json()["sums"]


def test_a_line_without_an_end() -> None:
    write_sparse("t.csv", b"1," * 4096)
    write(statement(KOALABEAR, table("t", {"file": "t.csv"}, "1")))
    refuse("line 1", "64 MiB")


def test_an_endless_device() -> None:
    write(statement(KOALABEAR, table("t", {"file": "/dev/zero", "columns": ["a"]}, "a")))
    refuse("/dev/zero", "device")


def test_a_shape_beyond_its_file() -> None:
    header = b"{'descr': '<u8', 'fortran_order': False, 'shape': (%d,)}" % 2**61
    Path("t.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
    write(statement(KOALABEAR, table("t", {"file": "t.npy", "columns": ["a"]}, "a")))
    refuse("cut off")


@pytest.mark.parametrize(
    ("kept", "size", "cause"),
    [
        (0, 400 << 20, "not a cubesum proof"),
        (84, HUGE, "over 512 MiB"),
        (84, 8 << 20, "no statement needs over"),
    ],
)
def test_a_huge_proof(kept: int, size: int, cause: str) -> None:
    header = prove(statement(KOALABEAR, table("t", generated(2, "a"), "a")))[:kept]
    write_sparse(PROOF, header + struct.pack("<IQQ", 1, 2**18, 1), size)
    run_in_little_memory("verify", STATEMENT, PROOF).expect_failure(1, cause)


def test_one_long_text_for_many_constraints() -> None:
    write(statement(KOALABEAR, table("t", generated(1, "a"), zero=[" " * 10**6 + "a'", *["a'"] * 2000])))
    run_in_little_memory("prove", STATEMENT, "-o", PROOF).expect_failure(1, "not 0: a', where")
