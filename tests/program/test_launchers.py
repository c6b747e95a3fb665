"""Calls from inside another job, and launchers that MPI cannot join."""

import json
import shlex
from pathlib import Path

import pytest

from samples import KOALABEAR, generated, statement, table
from support import CPU, MPIRUN, PROGRAM, PROOF, STATEMENT, Result, command, execute, prove, run, write

SMALL = statement(KOALABEAR, table("t", generated(1000, "a"), "a * a"))
PROVE = ("prove", STATEMENT, "-o", "new.proof", *CPU)
ALONE = ("--comm", "none")

# What the second of two tasks finds in its environment.
SECOND_TASKS = {
    "mpich": {"PMI_RANK": "1", "PMI_SIZE": "2", "MPI_LOCALNRANKS": "2"},
    "mpich -pmi-port": {"PMI_ID": "1", "PMI_PORT": "127.0.0.1:0", "MPI_LOCALNRANKS": "2"},
    "srun": {
        "SLURM_JOBID": "7",
        "SLURM_STEP_ID": "0",
        "SLURM_NODELIST": "localhost",
        "SLURM_PROCID": "1",
        "SLURM_STEP_NUM_TASKS": "2",
    },
}


def in_two_tasks(script: str) -> Result:
    """Runs a shell script under mpirun, with `cubesum` for the program and $rank for the task's number."""
    prelude = f'cubesum() {{ {shlex.quote(PROGRAM)} "$@"; }}; rank=$OMPI_COMM_WORLD_RANK'
    return execute([*MPIRUN, "--oversubscribe", "-np", "2", "sh", "-c", f"{prelude}; {script}"])


def test_each_task_runs_commands_alone() -> None:
    expected = prove(SMALL)
    options = "--backend cpu --comm none --json"
    result = in_two_tasks(
        f"cubesum prove {STATEMENT} -o $rank.proof {options} > $rank.json && "
        f"cubesum verify {STATEMENT} $rank.proof {options}"
    )
    assert (result.status, result.stdout.count('"verified": true')) == (0, 2), result.stderr
    for rank in range(2):
        report = json.loads(Path(f"{rank}.json").read_text())
        assert (report["comm"], report["ranks"]) == ("none", 1)
        assert Path(f"{rank}.proof").read_bytes() == expected


def test_a_lone_process_keeps_its_binding() -> None:
    bound = execute([*MPIRUN, "-np", "1", "grep", "Cpus_allowed_list", "/proc/self/status"]).stdout.split()[1]
    assert run("doctor", *CPU, *ALONE, "--json", ranks=1).json()["ranks"][0]["cpus"] == bound


@pytest.mark.parametrize("launcher", SECOND_TASKS)
def test_any_task_prints_and_writes_alone(launcher: str) -> None:
    expected, task = prove(SMALL), SECOND_TASKS[launcher]
    assert execute(command(*PROVE, *ALONE, "--json"), task).json()["comm"] == "none"
    assert Path("new.proof").read_bytes() == expected
    execute(command("verify", STATEMENT, "missing", *CPU, *ALONE), task).expect_failure(2, "missing")
    for arguments in (["--version"], ["--help"], ["inspect", PROOF], ["prove", "--frobnicate"]):
        assert execute(command(*arguments), task) == run(*arguments)


@pytest.mark.parametrize("rank", [0, 1])
def test_one_rank_alone_gets_its_answers(rank: int) -> None:
    prove(SMALL)
    calls = ["--version", "--help", f"inspect {PROOF}", "prove --frobnicate"]
    result = in_two_tasks("".join(f"[ $rank = {rank} ] && cubesum {call}; " for call in calls) + "true")
    alone = [run(*call.split()) for call in calls]
    assert (result.status, result.stdout) == (0, "".join(each.stdout for each in alone))
    assert result.messages == alone[-1].messages


def test_one_of_several_programs_gets_its_answer() -> None:
    line = [*MPIRUN, "--oversubscribe", "-np", "1", "true", ":", "-np", "1", *command("--version")]
    assert execute(line).stdout == run("--version").stdout


def expect_no_start(result: Result) -> None:
    assert (result.status, Path("new.proof").exists()) == (3, False), result.stderr
    assert result.messages and all("--comm none" in message for message in result.messages)


def test_a_second_start_of_mpi() -> None:
    """Whether it can succeed depends on the version of PMIx."""
    write(SMALL)
    first = f"cubesum prove {STATEMENT} -o {PROOF} --backend cpu"
    result = in_two_tasks(f"{first} && cubesum {' '.join(PROVE)} --timeout 1")
    expected = Path(PROOF).read_bytes()
    if result.status == 0:
        assert Path("new.proof").read_bytes() == expected
    else:
        expect_no_start(result)


@pytest.mark.parametrize("ranks", [None, 2])
def test_mpi_that_is_set_up_wrongly(ranks: int | None) -> None:
    write(SMALL)
    expect_no_start(execute(command(*PROVE, "--comm", "mpi", ranks=ranks), {"OMPI_MCA_pml": "absent"}))


def test_srun_without_pmix() -> None:
    """Open MPI 4 does not start there, and Open MPI 5 starts each task as a job of its own."""
    write(SMALL)
    result = execute(command(*PROVE, "--comm", "auto"), SECOND_TASKS["srun"])
    result.expect_failure(2 if "did not join" in result.stderr else 3, "--mpi=pmix", "--comm none")


@pytest.mark.parametrize(
    "task",
    [
        {"PMI_RANK": "0", "PMI_SIZE": "2"},
        SECOND_TASKS["mpich"],
        {**SECOND_TASKS["mpich -pmi-port"], "PMI_ID": "0"},
        {**SECOND_TASKS["mpich -pmi-port"], "MPI_LOCALNRANKS": "1"},
    ],
    ids=["first", "second", "first by port", "on another host by port"],
)
def test_tasks_that_mpi_did_not_join(task: dict[str, str]) -> None:
    write(SMALL)
    execute(command(*PROVE, "--comm", "auto"), task).expect_failure(2, "this MPI's mpirun", "--comm none")
    assert not Path("new.proof").exists()


def test_the_only_task_of_another_launcher_runs() -> None:
    write(SMALL)
    task = {**SECOND_TASKS["mpich -pmi-port"], "PMI_ID": "0", "MPI_LOCALNRANKS": "1"}
    assert execute(command(*PROVE, "--comm", "auto", "--json"), task).json()["ranks"] == 1


def test_threads_that_cannot_start_reject_nothing() -> None:
    prove(statement(KOALABEAR, table("t", generated(2**16, "a"), "a * a")))
    result = execute(command("verify", STATEMENT, PROOF, *CPU, "--threads", 2), {"OMP_STACKSIZE": "1000000G"})
    assert (result.status, result.stdout) == (3, "")
