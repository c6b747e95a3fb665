"""What was released keeps working. Each release has a folder here, and nothing in one ever changes."""

import re
import subprocess
from pathlib import Path

import pytest
from interface import interface

from reference.statement import load
from reference.verifier import verify as reference_verify
from support import CPU, PROGRAM, run

HERE = Path(__file__).parent
STATEMENTS = sorted(HERE.glob("*/*.json"))
RELEASES = sorted(path.parent for path in HERE.glob("*/interface.txt"))
CORE, RANKS = (Path(PROGRAM).with_name(f"lib{name}.so.1") for name in ("cubesum", "cubesum_mpi"))

# Callers hold arrays of these, or get them by value. Any other struct may grow.
FIXED_STRUCTS = ("value", "error", "rows", "fraction", "tree_claim", "parcel")


@pytest.fixture(scope="module")
def current() -> list[str]:
    return interface()


def exported(library: Path) -> set[str]:
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", "--format=just-symbols", library], text=True
    )
    return {symbol for symbol in symbols.split() if symbol != "CUBESUM_1"}


def test_every_field_and_claim_kind_is_stored() -> None:
    fields, kinds = ("babybear", "koalabear", "goldilocks"), ("sum", "zero", "lookup", "skip")
    assert {path.stem for path in STATEMENTS} >= {f"{field}_{kind}" for field in fields for kind in kinds}


@pytest.mark.parametrize("statement", STATEMENTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_stored_proofs(statement: Path, tmp_path: Path) -> None:
    stored, fresh = statement.with_suffix(".proof"), tmp_path / "proof"
    assert run("verify", statement, stored, "--json", *CPU).json()["verified"]
    run("prove", statement, "-o", fresh, "--json", *CPU).json()
    before, now = (reference_verify(load(statement), path.read_bytes()) for path in (stored, fresh))
    assert (now.sums, now.binding) == (before.sums, before.binding)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_released_interfaces(release: Path, current: list[str]) -> None:
    released = (release / "interface.txt").read_text().splitlines()
    sizes = {line.split()[1]: int(line.split()[2]) for line in released if line.startswith("struct")}
    growing = [f"struct {name} " for name in sizes if name.removeprefix("cubesum_") not in FIXED_STRUCTS]
    assert [line for line in released if line not in current and not line.startswith(tuple(growing))] == []
    # A new member may not lie in what was padding, where an old caller has left anything.
    for line in set(current) - set(released):
        if added := re.match(r"member (\w+)\.\w+ (\d+)", line):
            assert int(added[2]) >= sizes.get(added[1], 0), line


def test_the_libraries_export_the_headers_and_nothing_else(current: list[str]) -> None:
    declared = {
        f"{name}@@CUBESUM_1" for name in re.findall(r"^function (\w+)", "\n".join(current), re.MULTILINE)
    }
    assert exported(CORE) | exported(RANKS) == declared
    ranks = ("comm_create_mpi", "comm_create_nccl", "replace_default_binding")
    assert exported(RANKS) == {f"cubesum_{name}@@CUBESUM_1" for name in ranks}


def test_the_core_links_neither_mpi_nor_a_driver() -> None:
    needed = subprocess.check_output(["readelf", "--dynamic", CORE], text=True)
    assert "libcubesum.so.1" in needed and not re.search("NEEDED.*(mpi|nccl|hwloc|jansson|libcuda)", needed)
