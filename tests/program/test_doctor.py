"""doctor's report, and through it where ranks end up."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import pytest

from support import CPU, CUDA, Json, command, execute

CPUS = os.sched_getaffinity(0)
CORES = {Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text() for cpu in CPUS}
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}

needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")

pytestmark = pytest.mark.usefixtures("no_openmp_settings")


def doctor(*options: object, ranks: int | None = None, launcher: Sequence[str] = (), **env: str) -> Json:
    report: Json = execute(command("doctor", "--json", *options, ranks=ranks, launcher=launcher), env).json()
    return report


def problems(report: Json) -> set[str]:
    """Without those that depend on the machine and its load."""
    return {problem["name"] for problem in report["problems"]} - {"slow_allreduce", "far_gpu", "few_cpus"}


def cpus_of(rank: Json) -> set[int]:
    runs = [[int(end) for end in run.split("-")] for run in rank["cpus"].split(",")]
    return {cpu for run in runs for cpu in range(run[0], run[-1] + 1)}


def test_a_machine_without_a_gpu_gets_a_warning() -> None:
    report = doctor(**NO_GPU)
    (rank,) = report["ranks"]
    assert (rank["host"], cpus_of(rank)) == (os.uname().nodename, CPUS)
    assert (rank["checked"], rank["gpu"]) == (True, None)
    assert all(rank["versions"][name] for name in ("cubesum", "mpi", "hwloc"))
    assert report["allreduce_us"] == {"mpi": None, "nccl": None}
    (problem,) = report["problems"]
    assert (problem["name"], problem["severity"]) == ("no_gpu", "warning")
    assert "--backend cpu" in problem["remedy"]


def test_text_is_printed_once() -> None:
    line = command("doctor", *CPU, ranks=2)
    result = execute(line, before=lambda: os.sched_setaffinity(0, {max(CPUS)}))
    assert (result.status, result.messages) == (0, [])
    rows = re.findall(r"^ +(\d) +\S+ +(\S+) +\S+ +(\d+) +ok ", result.stdout, re.MULTILINE)
    assert [(rank, threads) for rank, _, threads in rows] == [("0", "1"), ("1", "1")]
    assert len(re.findall(r"^allreduce mpi +[\d.]+ us$", result.stdout, re.MULTILINE)) == 1
    assert re.search(r"\nwarning: rank 0 on \S+ and 1 more: 2 ranks run on 1 .*\n  remedy: ", result.stdout)


@pytest.mark.parametrize(
    ("options", "env", "errors"),
    [
        (CUDA, NO_GPU, {"cuda_unusable"}),
        (CPU, {"CUBESUM_CPU": "abacus"}, {"start_failed", "cpu_check_failed"}),
    ],
    ids=["no GPU", "no kernels"],
)
def test_errors_still_give_a_report(options: Sequence[str], env: dict[str, str], errors: set[str]) -> None:
    result = execute(command("doctor", "--json", *options), env)
    assert (result.status, len(result.messages)) == (3, 1)
    found = json.loads(result.stdout)["problems"]
    assert {(each["name"], each["severity"]) for each in found} == {(name, "error") for name in errors}


def test_a_cache_that_cannot_be_written() -> None:
    Path("file").touch()
    cache = doctor(*CPU, CUBESUM_CACHE_DIR="file/\udcff")["ranks"][0]["code_cache"]
    if cache is None:
        pytest.skip("this build has no CUDA")
    assert cache == {"folder": "file/?", "writable": False}


@needs_two_cores
@pytest.mark.parametrize("launcher", ["", "--bind-to socket"], ids=["default", "shared"])
def test_ranks_get_cores_of_their_own(launcher: str) -> None:
    report = doctor(*CPU, ranks=2, launcher=launcher.split())
    first, second = map(cpus_of, report["ranks"])
    assert first and second and not first & second
    assert launcher or first | second == CPUS
    assert report["allreduce_us"]["mpi"] > 0
    assert problems(report) == set()


@needs_two_cores
def test_bind_to_none_moves_no_rank() -> None:
    report = doctor(*CPU, ranks=2, launcher=["--bind-to", "none"])
    assert [cpus_of(rank) for rank in report["ranks"]] == [CPUS, CPUS]
    assert sum(rank["threads"] for rank in report["ranks"]) <= len(CPUS)
    assert problems(report) == {"shared_cpus"}


def test_all_of_openmps_places_count() -> None:
    report = doctor(*CPU, OMP_PLACES="threads")
    assert (cpus_of(report["ranks"][0]), problems(report)) == (CPUS, set())


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
class TestOnGpu:
    def test_alone(self) -> None:
        report = doctor(*CUDA)
        (rank,) = report["ranks"]
        for each in (rank["gpu"], *report["other_gpus"]):
            assert each["checked"] and each["memory_bytes"] > 1 << 30
            assert re.fullmatch(r"GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", each["uuid"])
        assert all(rank["versions"][name] for name in ("cuda_driver", "cuda_runtime", "nvrtc"))
        assert rank["code_cache"]["writable"]
        assert problems(report) == set()

    @pytest.mark.parametrize("comm", ["auto", "nccl"])
    def test_two_ranks_on_one_gpu(self, comm: str) -> None:
        first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
        report = doctor("--comm", comm, ranks=2, CUDA_VISIBLE_DEVICES=first)
        assert [rank["gpu"]["checked"] for rank in report["ranks"]] == [True, True]
        assert problems(report) == {"shared_gpu"}
        assert (report["allreduce_us"]["nccl"] is not None) == (comm == "nccl")

    def test_a_cache_that_cannot_be_written(self) -> None:
        Path("file").touch()
        assert problems(doctor(CUBESUM_CACHE_DIR="file/cache")) == {"cache_not_writable"}
