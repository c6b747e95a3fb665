"""Running the program, alone or under mpirun."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
_named = os.environ.get("CUBESUM_PROGRAM", str(ROOT / "build" / "cubesum"))
PROGRAM = os.path.abspath(shutil.which(_named) or _named)
MPIRUN = shlex.split(os.environ.get("CUBESUM_MPIRUN", "mpirun"))
TIMEOUT_S = 240
CPU, CUDA = ("--backend", "cpu"), ("--backend", "cuda")
STATEMENT, PROOF = "statement.json", "out.proof"

# A sanitizer's default of 1 would pass for a rejected proof.
SANITIZER_STATUS = 99

LOCAL_JOB = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # containers forbid the others
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_IB_DISABLE": "1",
}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    is_json: bool = False  # as the line asked for

    @property
    def messages(self) -> list[str]:
        """The program's lines on standard error, without the launcher's."""
        return [line for line in self.stderr.splitlines() if line.startswith("cubesum:")]

    def json(self) -> Any:
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)

    def expect_failure(self, status: int, *words: str) -> None:
        """The run ended with this status, no results, and one message that has all these words."""
        assert self.status == status, self.stderr
        assert len(self.messages) == 1, self.stderr
        assert [word for word in words if word not in self.messages[0]] == [], self.messages[0]
        if not self.is_json:
            assert self.stdout == ""
            return
        failure = json.loads(self.stdout)
        assert failure.pop("verified", False) is False
        assert failure == {"error": self.messages[0].removeprefix("cubesum: "), "status": status}


def environment(line: Sequence[str]) -> dict[str, str]:
    starts_mpi = line[0] != PROGRAM or "--comm" in line
    variables = {**os.environ, **LOCAL_JOB}
    leaks = ":detect_leaks=0" if starts_mpi else ""  # Open MPI leaks
    for name, options in (("ASAN_OPTIONS", leaks), ("UBSAN_OPTIONS", ":halt_on_error=1")):
        variables[name] = f"{variables.get(name, '')}:exitcode={SANITIZER_STATUS}{options}".lstrip(":")
    return variables


def command(*arguments: object, ranks: int | None = None, launcher: Sequence[str] = ()) -> list[str]:
    prefix = [] if ranks is None else [*MPIRUN, "--oversubscribe", *launcher, "-np", str(ranks)]
    return [*prefix, PROGRAM, *map(str, arguments)]


def each_rank(*argument_lists: Sequence[object]) -> list[str]:
    """The command for a job in which every rank has its own arguments."""
    line = command(*argument_lists[0], ranks=1)
    for arguments in argument_lists[1:]:
        line += [":", "-np", "1", *command(*arguments)]
    return line


@contextmanager
def started(
    line: Sequence[str], env: Mapping[str, str] | None = None, before: Callable[[], None] | None = None
) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(
        line,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env={**environment(line), **(env or {})},
        preexec_fn=before,  # noqa: PLW1509 (the tests start no threads)
    ) as process:
        try:
            yield process
        finally:
            process.terminate()  # mpirun takes its ranks with it, which it cannot after SIGKILL
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


def finish(process: "subprocess.Popen[str]") -> Result:
    stdout, stderr = process.communicate(timeout=TIMEOUT_S)
    # Under mpirun another rank's status can hide the sanitizer's.
    assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
    assert process.returncode != SANITIZER_STATUS, stderr
    return Result(process.returncode, stdout, stderr, "--json" in " ".join(process.args).split())


def execute(
    line: Sequence[str], env: Mapping[str, str] | None = None, before: Callable[[], None] | None = None
) -> Result:
    with started(line, env, before) as process:
        return finish(process)


def run(*arguments: object, ranks: int | None = None) -> Result:
    return execute(command(*arguments, ranks=ranks))


def command_names(help_text: str) -> list[str]:
    return re.findall(r"^(?: |Usage:) cubesum ([a-z]+(?: [a-z]+)?)", help_text, re.MULTILINE)


def write(document: object, name: str = STATEMENT) -> Path:
    path = Path(name)
    path.write_text(json.dumps(document))
    return path


def try_prove(*options: object, statement: str = STATEMENT, ranks: int | None = None) -> Result:
    return run("prove", statement, "-o", PROOF, *CPU, *options, ranks=ranks)


def prove(document: Json, *options: object, ranks: int | None = None) -> bytes:
    write(document)
    Path(PROOF).unlink(missing_ok=True)
    result = try_prove(*options, ranks=ranks)
    assert result.status == 0, result.stderr
    return Path(PROOF).read_bytes()


def gpu_proof(ranks: int | None = None) -> bytes:
    report = run("prove", STATEMENT, "-o", "gpu.proof", *CUDA, "--json", ranks=ranks).json()
    assert report["backend"] == "cuda"
    return Path("gpu.proof").read_bytes()


def verify(document: Json, proof: bytes, *options: object, ranks: int | None = None) -> Result:
    write(document)
    Path(PROOF).write_bytes(proof)
    return run("verify", STATEMENT, PROOF, *CPU, *options, ranks=ranks)


def folder_contents() -> dict[str, bytes]:
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def diagnosis(document: Json, *options: object, ranks: int | None = None) -> str:
    """The message after the statement's name. The run must leave the folder as it was."""
    write(document)
    before = folder_contents()
    result = try_prove(*options, ranks=ranks)
    result.expect_failure(1)
    assert folder_contents() == before
    prefix = f"cubesum: {STATEMENT}: "
    assert result.messages[0].startswith(prefix)
    return result.messages[0].removeprefix(prefix)
