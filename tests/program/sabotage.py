"""Proving under mpirun while tests/ranks/saboteur.c strikes ranks at chosen calls. Linux only."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from samples import KOALABEAR, generated, statement, table
from support import CPU, PROGRAM, STATEMENT, TIMEOUT_S, Result, command, environment, finish, prove, started

SABOTEUR = Path(PROGRAM).parent / "tests" / "ranks" / "libsaboteur.so"

# A sum over MPI that comes after the ranks have joined, and before the proof is done.
MIDDLE = "sum 15"
# The same over NCCL, whose start takes eleven.
NCCL_MIDDLE = "nccl 13"


def usual_proof() -> bytes:
    """Writes the statement that a `Job` proves, and gives one rank's proof."""
    return prove(statement(KOALABEAR, table("t", generated(2**16, "a", "b"), "a * b")))


def wait_until(condition: Callable[[], object], what: str, seconds: float = TIMEOUT_S) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.02)


@dataclass
class Job:
    launcher: "subprocess.Popen[str]"
    folder: Path  # the job's own: its name is in the environment of each of its processes, and of no other

    def processes(self) -> list[int]:
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # processes come and go
                if f"SABOTAGE_FLAGS={self.folder}\0".encode() in (process / "environ").read_bytes():
                    found.append(int(process.name))
        return found

    def signal_all(self, how: signal.Signals) -> None:
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, how)

    def wait_until_held(self, rank: int) -> None:
        flag = self.folder / str(rank)
        wait_until(lambda: flag.exists() or self.launcher.poll() is not None, f"rank {rank} is held")
        assert flag.exists(), finish(self.launcher)

    def release(self, rank: int) -> None:
        (self.folder / str(rank)).unlink()

    def end(self) -> Result:
        result = finish(self.launcher)
        wait_until(lambda: not self.processes(), "no process is left", seconds=30)
        return result

    def proof(self) -> bytes:
        result = self.end()
        assert (result.status, result.messages) == (0, []), result.stderr
        return (self.folder / "output" / "proof").read_bytes()

    def failure(self) -> Result:
        result = self.end()
        assert result.status != 0
        assert list((self.folder / "output").iterdir()) == []
        return result


@contextmanager
def sabotaged(
    plans: Mapping[int, str],
    options: Sequence[object] = (*CPU, "--timeout", 1),
    ranks: int = 2,
    launcher: Sequence[str] = (),
    prefix: Sequence[str] = (),
) -> Iterator[Job]:
    """`plans` has the saboteur's plan for some ranks. `prefix` runs mpirun, and `launcher` is given to it."""
    if not SABOTEUR.exists():
        pytest.skip(f"{SABOTEUR} is not built")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "output").mkdir()
        arguments = ["prove", STATEMENT, "-o", f"{folder}/output/proof", "--threads", 1, *options]
        line = [
            *prefix,
            *command(*arguments, ranks=ranks, launcher=[*launcher, "-x", f"LD_PRELOAD={SABOTEUR}"]),
        ]
        variables = {f"SABOTAGE_{rank}": plan for rank, plan in plans.items()} | {
            "SABOTAGE_FLAGS": folder,
            "TMPDIR": folder,  # launchers that start together would race for one folder of sessions
            "ASAN_OPTIONS": f"{environment(line)['ASAN_OPTIONS']}:verify_asan_link_order=0",
        }
        with started(line, variables) as process:
            job = Job(process, Path(folder))
            try:
                yield job
            finally:
                job.signal_all(signal.SIGKILL)
