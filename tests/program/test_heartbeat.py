"""A lost rank ends the job, with one message and no proof. A slow one does not."""

import signal
import time
from contextlib import ExitStack

import pytest

from sabotage import MIDDLE, NCCL_MIDDLE, sabotaged, usual_proof
from samples import KOALABEAR, generated, statement, table
from support import CUDA, prove, write

NCCL_TIMEOUT_S = 3
OVER_NCCL = (*CUDA, "--comm", "nccl", "--timeout", NCCL_TIMEOUT_S)


# Its digests are exchanged, then its next rows, and then the opening's vector, which is also gathered.
COMMITTED = statement(KOALABEAR, table("t", generated(2**14, "a", "b", witness=True), "a * b'"), slabs=2)


def silence_of(rank: int) -> str:
    return f"cubesum: timed out: rank {rank} has shown no sign of life"


@pytest.mark.parametrize(("victim", "call"), [(1, "start 1"), (0, MIDDLE), (1, MIDDLE), (1, "end 1")])
def test_killed_rank(victim: int, call: str) -> None:
    usual_proof()
    with sabotaged({victim: f"{call} kill"}) as job:
        assert job.failure().stdout == ""


def test_frozen_rank_at_any_stage() -> None:
    """The jobs run side by side, as they mostly sleep. A held rank stands for one in long local work."""
    usual_proof()
    cases = [
        (
            2,
            {0: "start 1 stop"},
            "MPI was starting; to run alone, as from inside another job, give --comm none",
        ),
        (2, {1: "sum 1 stop"}, "a peer did not answer"),
        (3, {2: f"{MIDDLE} stop", 0: f"{MIDDLE} hold", 1: f"{MIDDLE} hold"}, silence_of(2)),
        (3, {0: f"{MIDDLE} stop", 1: f"{MIDDLE} hold"}, silence_of(0)),
        (2, {1: "goodbye 1 stop"}, silence_of(1)),
        (2, {0: "goodbye 1 stop"}, silence_of(0)),
        (2, {1: "end 1 stop"}, "MPI was ending"),
    ]
    with ExitStack() as stack:
        jobs = []
        for ranks, plans, message in cases:
            jobs.append((stack.enter_context(sabotaged(plans, ranks=ranks)), message))
            time.sleep(0.3)  # all starting at once, they could starve each other
        for job, message in jobs:
            job.failure().expect_failure(3, message)


def test_frozen_rank_in_an_exchange_or_a_gather() -> None:
    write(COMMITTED)
    with ExitStack() as stack:
        jobs = []
        for number in (1, 2, 4):
            jobs.append(stack.enter_context(sabotaged({1: f"exchange {number} stop"})))
            time.sleep(0.3)
        for job in jobs:
            job.failure().expect_failure(3, silence_of(1))


def test_sum_that_never_finishes() -> None:
    usual_proof()
    with sabotaged({1: f"{MIDDLE} stall"}) as job:
        job.failure().expect_failure(3, "every rank lives")


def test_corrupted_sum() -> None:
    usual_proof()
    with sabotaged({1: f"{MIDDLE} corrupt"}, ranks=3) as job:
        job.failure().expect_failure(3, "corrupted")


def test_slow_rank_and_suspended_job() -> None:
    expected = usual_proof()
    with sabotaged({1: f"{MIDDLE} hold"}, ranks=3) as job:
        job.wait_until_held(1)
        time.sleep(2)
        assert len(job.processes()) >= 4
        job.signal_all(signal.SIGSTOP)
        time.sleep(1.5)
        job.signal_all(signal.SIGCONT)
        time.sleep(0.5)
        job.release(1)
        assert job.proof() == expected


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("victim", "call"), [(1, "nccl_start 1"), (1, "nccl 1"), (0, NCCL_MIDDLE)])
def test_frozen_rank_under_nccl(victim: int, call: str) -> None:
    usual_proof()
    with sabotaged({victim: f"{call} stop"}, OVER_NCCL) as job:
        job.failure().expect_failure(3, silence_of(victim))


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("victim", "call"), [(1, "nccl_send 1"), (0, "nccl_send 2"), (1, "nccl_gather 1")])
def test_frozen_rank_in_an_exchange_or_a_gather_under_nccl(victim: int, call: str) -> None:
    write(COMMITTED)
    with sabotaged({victim: f"{call} stop"}, OVER_NCCL) as job:
        job.failure().expect_failure(3, silence_of(victim))


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
def test_slow_rank_under_nccl() -> None:
    expected = prove(statement(KOALABEAR, table("t", generated(2**23, "a", "b"), "(a + b)^3")))
    with sabotaged({1: "nccl_again 1 hold"}, OVER_NCCL) as job:
        job.wait_until_held(1)
        time.sleep(3 * NCCL_TIMEOUT_S)
        job.release(1)
        assert job.proof() == expected
