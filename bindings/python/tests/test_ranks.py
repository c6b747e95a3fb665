"""Several ranks under mpirun; on_ranks.py has the checks."""

import program
import pytest


@pytest.mark.parametrize("ranks", [2, 3])
def test_same_results_and_shared_errors(ranks):
    program.expect_done(ranks, "work")


def test_an_uncaught_exception_ends_the_job():
    script = (
        "import cubesum as c; from mpi4py.MPI import COMM_WORLD as world\n"
        "context = c.Context(comm=world, backend='cpu', timeout=60)\n"
        "assert world.rank == 0, 'a mistake of the caller'\n"
        "c.prove(c.Statement('babybear', [c.Table('t', {'a': [1]}, sums=['a'])]), context=context)"
    )
    result = program.run_python(2, "-c", script)
    assert result.status != 0
    assert "a mistake of the caller" in result.stderr
    assert "a rank has closed its context (on rank 1)" in result.stderr
