"""Constraints on the GPU, interpreted and compiled, and the cache of compiled code."""

from pathlib import Path
from random import Random

import pytest

from reference.field import FIELDS
from samples import KOALABEAR, generated, statement, table
from support import CUDA, STATEMENT, Json, gpu_proof, prove, run, try_prove, write
from systems import counter, large_system, random_system, repeating_system, spoil

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]

CACHE = Path("cache")
TALL = 2**13 + 5  # enough rows for compiled code to be used


@pytest.fixture(autouse=True)
def cold_cache(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("CUBESUM_CACHE_DIR", str(tmp_path / CACHE))


def cached_files(folder: Path = CACHE) -> list[Path]:
    """Without the empty file that is only there to be locked."""
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size > 0)


def compile_ahead(ranks: int | None = None) -> None:
    result = run("compile", STATEMENT, *CUDA, ranks=ranks)
    assert result.status == 0, result.stderr


def small_system() -> Json:
    return statement(KOALABEAR, counter(KOALABEAR, "t", TALL))


@pytest.mark.parametrize(
    ("field", "order"), [("koalabear", "low"), ("babybear", "high"), ("goldilocks", "low")]
)
def test_same_bytes_as_the_cpu(rng: Random, field: str, order: str) -> None:
    expected = prove(random_system(rng, FIELDS[field], order, [TALL, 2**13], [1, 2, 3, 5], sums=1))
    assert gpu_proof() == expected
    assert cached_files()
    assert gpu_proof() == expected


@pytest.mark.parametrize("order", ["low", "high"])
@pytest.mark.parametrize("field", ["babybear", "goldilocks"])
def test_dense_base_columns(field: str, order: str) -> None:
    """They have code of their own in each order, which leaves padded groups to other code."""
    summand = "is_transition * (a' - 5) * b + a * b"
    tables = [table(f"t{rows}", generated(rows, "a", "b"), summand) for rows in (2**13, 2**13 - 3)]
    expected = prove(statement(FIELDS[field], *tables, counter(FIELDS[field], "c", 2**13), order=order))
    compile_ahead()
    assert gpu_proof() == expected


@pytest.mark.parametrize(
    ("field", "order", "rows", "skip"),
    [
        ("babybear", "low", 2**18, {}),
        ("goldilocks", "high", 2**16, {"skip": 0}),
        ("koalabear", "low", 2**16 + 64, {"skip": 0}),
    ],
)
def test_a_plain_run_fills_the_cache(field: str, order: str, rows: int, skip: Json) -> None:
    expected = prove(repeating_system(FIELDS[field], rows, order) | skip)
    assert gpu_proof() == expected
    filled = {path: path.stat().st_ino for path in cached_files()}
    assert len(filled) > 2
    assert gpu_proof() == expected
    compile_ahead()
    assert {path: path.stat().st_ino for path in cached_files()} == filled

    # The interpreter takes the pieces of the modules that are missing.
    for path in list(filled)[::2]:
        path.unlink()
    assert gpu_proof() == expected
    assert cached_files() == list(filled)


def test_ranks_fill_the_cache_together() -> None:
    expected = prove(repeating_system(KOALABEAR, 2**18, "low"))
    assert gpu_proof(ranks=2) == expected
    assert cached_files()
    assert gpu_proof(ranks=2) == expected


def test_short_tables_need_no_code() -> None:
    expected = prove(repeating_system(KOALABEAR, 64, "low"))
    compile_ahead()
    assert gpu_proof() == expected
    assert not CACHE.exists()


def test_ragged_batch_on_three_ranks(rng: Random) -> None:
    expected = prove(random_system(rng, KOALABEAR, "high", [2049, 257, 700, 1, 2, 3], [1, 3, 7], sums=2))
    assert gpu_proof(ranks=3) == expected


@pytest.mark.parametrize("field", FIELDS)
def test_10000_columns_and_120000_operations(rng: Random, field: str) -> None:
    expected = prove(large_system(rng, FIELDS[field], rows=67))
    assert gpu_proof() == expected


def test_damaged_cache() -> None:
    expected = prove(small_system())
    compile_ahead()
    entries = {path: path.read_bytes() for path in cached_files()}
    assert entries

    for path, data in entries.items():
        path.write_bytes(data[: len(data) // 2])
    assert gpu_proof() == expected

    # The start is left whole, so that a look at a header is not enough.
    garbled = {
        path: data[: len(data) // 2] + bytes(byte ^ 0x55 for byte in data[len(data) // 2 :])
        for path, data in entries.items()
    }
    for path, data in garbled.items():
        path.write_bytes(data)
    assert gpu_proof() == expected

    compile_ahead()
    assert {path: path.read_bytes() for path in cached_files()} != garbled


def test_cache_folder_that_cannot_be_made(monkeypatch: pytest.MonkeyPatch) -> None:
    expected = prove(small_system())
    monkeypatch.setenv("CUBESUM_CACHE_DIR", f"{STATEMENT}/cache")  # under a file, which stops root too
    assert gpu_proof() == expected
    assert run("bench", STATEMENT, *CUDA, "--json").json()["checked"] is True
    run("compile", STATEMENT, *CUDA).expect_failure(3, "cannot write to the cache folder")


def test_changed_publics_need_no_new_code() -> None:
    def with_step(step: int) -> Json:
        data = {"values": [[step * row] for row in range(TALL)], "columns": ["a"]}
        entry = table("t", data, zero=["is_transition * (a' - a - step)"])
        return statement(KOALABEAR, entry, publics={"step": step})

    write(with_step(3))
    compile_ahead()
    before = cached_files()
    expected = prove(with_step(5))
    compile_ahead()
    assert gpu_proof() == expected
    assert cached_files() == before != []


def test_same_diagnosis_as_the_cpu() -> None:
    write(small_system())
    spoil("t.npy", KOALABEAR, (4096, 0), (8000, 1))
    on_the_cpu = try_prove()
    on_the_cpu.expect_failure(1, "row 4095: constraint 1")
    arguments = ("prove", STATEMENT, "-o", "gpu.proof", *CUDA)
    interpreted = run(*arguments)
    compile_ahead()
    for result in (interpreted, run(*arguments)):
        assert (result.status, result.messages) == (1, on_the_cpu.messages)
    assert not Path("gpu.proof").exists()


def test_two_ranks_compile_at_once(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.delenv("CUBESUM_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / CACHE))
    monkeypatch.setenv("HOME", str(tmp_path))
    expected = prove(statement(KOALABEAR, counter(KOALABEAR, "t", 2 * TALL)))
    compile_ahead(ranks=2)
    assert cached_files(CACHE / "cubesum")
    assert gpu_proof(ranks=2) == expected
