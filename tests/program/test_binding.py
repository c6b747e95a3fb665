"""A rank leaves mpirun's default binding for its share of the cores, and keeps one that was asked for."""

import os
from collections.abc import Sequence
from pathlib import Path

import pytest

from samples import KOALABEAR, generated, statement, table
from support import CPU, PROGRAM, PROOF, STATEMENT, command, execute, write

CPUS = os.sched_getaffinity(0)


def core_of(cpu: int) -> str:
    return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()


pytestmark = pytest.mark.skipif(len(set(map(core_of, CPUS))) < 2, reason="needs two cores")


def threads(
    launcher: Sequence[str] = (),
    wrapper: Sequence[str] = (),
    ranks: int = 1,
    cpus: set[int] = CPUS,
    **env: str,
) -> int:
    write(statement(KOALABEAR, table("t", generated(1000, "a"), "a")))
    line = command("prove", STATEMENT, "-o", PROOF, "--json", *CPU, ranks=ranks, launcher=launcher)
    at = line.index(PROGRAM)
    line[at:at] = wrapper
    return int(execute(line, env, lambda: os.sched_setaffinity(0, cpus)).json()["threads"])


pytestmark = pytest.mark.usefixtures("no_openmp_settings")


def test_one_rank_takes_every_core() -> None:
    assert threads() == len(CPUS)


def test_two_ranks_divide_the_cores() -> None:
    assert len(CPUS) // 2 <= threads(ranks=2) < len(CPUS)


@pytest.mark.parametrize("launcher", ["--bind-to hwthread", "--map-by hwthread"])
def test_binding_by_mpirun_is_kept(launcher: str) -> None:
    assert threads(launcher.split()) == 1


def test_binding_by_a_wrapper_is_kept() -> None:
    assert threads(wrapper=["taskset", "-c", str(max(CPUS))]) == 1


def test_binding_around_mpirun_is_kept() -> None:
    assert threads(cpus={max(CPUS)}) == 1


def test_openmp_settings_hold() -> None:
    assert threads(OMP_NUM_THREADS="1") == 1
    assert threads(["--bind-to", "none"], OMP_PLACES="threads", OMP_NUM_THREADS="2") == 2
