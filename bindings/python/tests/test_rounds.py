"""Sessions, and the lifetimes of sessions and contexts."""

import copy
import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import cubesum
import numpy as np
import program
import pytest
from cases import DEGREE, FIELDS, ORDERS, example, play, single, words
from cubesum import Context, Invalid, Session

import support


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("field", FIELDS)
def test_same_as_the_program(cpu, field, order):
    statement, challenges = example(field, order), [-3, *words(field, 6, DEGREE[field]).tolist()]
    support.write(program.document(statement))
    support.write(program.in_json(challenges), "challenges.json")
    result = support.run("rounds", support.STATEMENT, "--challenges", "challenges.json", *support.CPU)
    with Session(statement, context=cpu) as session:
        assert session.rounds == 7
        sums, rounds, evaluations = play(session, challenges)
    ours = [
        {"table": name, "sum": sums[i], "rounds": [r[i] for r in rounds if r[i]], "finals": evaluations[name]}
        for i, name in enumerate(["tall", "tall", "short", "short"])
    ]
    assert program.in_json(ours) == result.json()["sums"]
    assert "c[2]'" in evaluations["tall"] and set(evaluations["counter"]) == {"n", "square"}


def test_sums_follow_the_rounds_and_mistakes_do_no_harm(cpu):
    with Session(single([1, 2, 3, 4], "goldilocks", sums=["c"]), context=cpu) as session:
        with pytest.raises(Invalid, match="left to bind"):
            session.evaluations()
        with pytest.raises(Invalid, match="challenge: .* out of range"):
            session.bind(2**64 + 1)
        assert session.sums == ((10, 0),)
        session.bind(1)
        assert session.sums == ((6, 0),)
        session.bind(np.array([0, 0]))
        with pytest.raises(Invalid, match="rounds are over"):
            session.bind(1)
        assert session.polynomials() == ((),)
        assert session.evaluations() == {"t": {"c": (2, 0)}}


def test_a_session_keeps_what_it_needs_until_it_ends():
    column, context = np.arange(4096, dtype=np.uint32), Context(backend="cpu", threads=1)
    session = Session(single(column, sums=["c"]), context=context)
    held = [weakref.ref(column), weakref.ref(context)]
    del column, context
    gc.collect()
    assert all(reference() is not None for reference in held)
    assert play(session, [1] * 12)[2] == {"t": {"c": (4095, 0, 0, 0)}}
    del session
    assert all(reference() is None for reference in held)


@pytest.mark.parametrize("closed", ["session", "context"])
def test_use_after_close(cpu, closed):
    session = Session(example(), context=cpu)
    for _ in range(2):
        (session if closed == "session" else cpu).close()
    for use in (lambda: session.sums, session.polynomials, lambda: session.bind(1), session.evaluations):
        with pytest.raises(Invalid, match="the session is closed"):
            use()
    session.close()
    cpu.close()
    for use in (lambda: cpu.description, lambda: cpu.rows(1), lambda: cubesum.prove(example(), context=cpu)):
        with pytest.raises(Invalid, match="the context is closed"):
            use()


def test_handles_are_not_copied(cpu):
    for owner in (cpu, Session(example(), context=cpu)):
        with pytest.raises(TypeError):
            copy.copy(owner)


def test_exit_with_everything_open():
    script = (
        "import cubesum as c, sys\n"
        "session = c.Session(c.Statement('babybear', [c.Table('t', {'a': [1, 2]}, sums=['a'])]))\n"
        "assert 'mpi4py' not in sys.modules and 'libmpi' not in open('/proc/self/maps').read()"
    )
    result = support.execute([sys.executable, "-c", script])
    assert (result.status, result.stderr) == (0, "")


def test_the_collector_may_end_a_session_within_the_first_close():
    """Each child collects at another allocation."""
    script = (
        "import cubesum as c, gc, os\n"
        "gc.disable()\n"
        "statement = c.Statement('babybear', [c.Table('t', {'a': [1, 2]}, sums=['a'])])\n"
        "cycle = [c.Session(statement, context=c.Context(backend='cpu', threads=1))]\n"
        "cycle.append(cycle); del cycle\n"
        "handle = c._library.Handle('statement')\n"
        "for delay in range(6):\n"
        "    if not os.fork():\n"
        "        gc.set_threshold(gc.get_count()[0] + delay); gc.enable(); handle.close(); os._exit(0)\n"
        "    assert os.wait()[1] == 0"
    )
    result = support.execute([sys.executable, "-c", script])
    assert result.status == 0, result.stderr


def test_threads_share_a_context(cpu):
    def work(height):
        with Session(example(height=height), context=cpu) as session:
            return cubesum.prove(example(height=height), context=cpu), play(session, range(9))

    heights = range(100, 108)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, heights))
    assert together == [work(height) for height in heights]


def test_description(cpu):
    found = cpu.description
    assert (found.backend, found.device, found.comm) == ("cpu", None, "none")
    assert (found.rank, found.ranks, found.threads) == (0, 1, 1)
    assert cpu.rows(5, "high").tolist() == [0, 1, 2, 3, 4]


def test_memory_limit():
    with Context(backend="cpu", memory_limit=1) as context, pytest.raises(cubesum.Failed, match="memory"):
        cubesum.prove(example(), context=context)


def test_a_false_sum_is_rejected(cpu):
    with pytest.raises(cubesum.Rejected, match=r"the sum is \[3, 0, 0, 0\], not \[4, 0, 0, 0\]"):
        Session(single([1, 2], sums=[cubesum.Sum("c", equals=4)]), context=cpu)
