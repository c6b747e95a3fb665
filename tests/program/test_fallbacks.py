"""What was not asked for by name gives way if it does not start, on all ranks together."""

import os
from collections.abc import Mapping
from pathlib import Path

import pytest

from sabotage import sabotaged, usual_proof
from support import CUDA, PROOF, STATEMENT, Result, command, execute

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]

# The GPU's properties can be read, and none of the build's code can be loaded.
NO_CODE = ["CUDA_FORCE_PTX_JIT=1", "CUDA_DISABLE_PTX_JIT=1", "CUDA_CACHE_DISABLE=1"]


def with_no_code_on_rank_1(*arguments: object) -> Result:
    return execute([*command(*arguments, ranks=1), ":", "-np", "1", "env", *NO_CODE, *command(*arguments)])


def test_a_gpu_that_cannot_run_the_build() -> None:
    expected = usual_proof()
    Path(PROOF).unlink()
    with_no_code_on_rank_1("prove", STATEMENT, "-o", PROOF, *CUDA).expect_failure(3, "GPU", "rank 1")
    result = with_no_code_on_rank_1("prove", STATEMENT, "-o", PROOF, "--json")
    assert (result.json()["backend"], result.json()["ranks"]) == ("cpu", 2)
    (notice,) = result.messages
    assert "rank 1" in notice and "running on the CPU" in notice
    assert Path(PROOF).read_bytes() == expected
    problems = with_no_code_on_rank_1("doctor", "--json").json()["problems"]
    assert [(each["rank"], each["ranks"]) for each in problems if each["name"] == "no_gpu"] == [(1, 1)]


@pytest.fixture
def a_host_each(monkeypatch: pytest.MonkeyPatch) -> None:
    """Each rank then seems to have a GPU of its own, though it is the same one."""
    monkeypatch.setenv("SABOTAGE_HOSTS", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0])


def expect_sums_over(comm: str, plans: Mapping[int, str]) -> None:
    expected = usual_proof()
    with sabotaged(plans, [*CUDA, "--json"]) as job:
        result = job.end()
        assert result.json()["comm"] == comm
        assert ["over MPI" in notice for notice in result.messages] == ([True] if comm == "mpi" else [])
        assert (job.folder / "output" / "proof").read_bytes() == expected


@pytest.mark.usefixtures("a_host_each")
class TestNccl:
    def test_that_starts(self) -> None:
        expect_sums_over("nccl", {})

    def test_that_takes_two_gpus_for_one(self, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setenv("NCCL_HOSTID", "same")
        expect_sums_over("mpi", {})

    # The other rank is left waiting: within NCCL's start, for its connections, and in a kernel.
    @pytest.mark.parametrize(("victim", "call"), [(1, "nccl_start 1"), (0, "nccl 1"), (1, "nccl 2")])
    def test_that_fails_on_one_rank(self, victim: int, call: str) -> None:
        expect_sums_over("mpi", {victim: f"{call} fail"})

    def test_that_is_still_starting_when_the_job_ends(self) -> None:
        expect_sums_over("mpi", {0: "nccl_start 1 linger", 1: "nccl_start 1 fail"})

    def test_that_was_asked_for(self) -> None:
        usual_proof()
        with sabotaged({0: "nccl_start 1 linger", 1: "nccl_start 1 fail"}, [*CUDA, "--comm", "nccl"]) as job:
            job.failure().expect_failure(3, "starting NCCL", "rank 1")
