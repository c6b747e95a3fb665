"""Whichever allocation fails, the outcome is the right one, or status 3 with one message and no trace.

CUBESUM_EVERY_ALLOCATION=1 tries them all also on two ranks, in committed proofs, and with sanitizers.
"""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random

import pytest

from openvm_files import CASE, VK, write_small
from samples import GOLDILOCKS, cells, generated, source, statement, table
from sanitizers import IS_SANITIZED
from support import (
    CPU,
    PROOF,
    STATEMENT,
    Result,
    command,
    environment,
    execute,
    folder_contents,
    write,
)

Starved = Callable[[int], Result]

OPTIONS = (*CPU, "--threads", "1")
COMMANDS = {
    "prove": ["prove", STATEMENT, "-o", "new.proof", "--json", *OPTIONS],
    "verify": ["verify", STATEMENT, PROOF, "--json", *OPTIONS],
    "rounds": ["rounds", STATEMENT, "--challenges", "challenges.json", *OPTIONS],
    "inspect": ["inspect", PROOF, "--json"],
    "plan": ["plan", "r1cs", "--vars", "2", "--memory-limit", "1G", "--json", *OPTIONS],
}
COMMITTED_COMMANDS = {
    "keygen": ["keygen", STATEMENT, "-o", "new.proof", *OPTIONS],
    "prove": [*COMMANDS["prove"], "--key", "old.key"],
    "verify": ["verify", "--key", "old.key", PROOF, "--publics", "publics.json", "--json"],
}


@pytest.fixture(autouse=True)
def job(inner_folder: None) -> None:
    """Every kind of source and claim, and a line that outgrows its buffer.

    Jansson's buffer first grows for a token's 16th letter, and is worst off without the one that ends the
    token. So the first long string has 14 letters, and the first long number 15 digits.
    """
    rng = Random(1)
    data = [
        source("npy", cells(rng, GOLDILOCKS, 3, 1), "a"),
        source("row-major", cells(rng, GOLDILOCKS, 3, 1), "b"),
        source("values", cells(rng, GOLDILOCKS, 3, 1), "c"),
        {"file": "named.csv"},
        {"file": "declared.csv", "columns": ["f", "g"]},
    ]
    Path("named.csv").write_text(f"on\n1\n0{' ' * 70000}\n1\n")
    Path("declared.csv").write_text("g,f\n1,2\n3,4\n5,6\n")
    uses = [{"bus": "x", "values": ["a"], "count": count} for count in ("on", "-on")]
    small = table(
        "fourteen chars",
        data,
        {"of": "a' * b + c * twice * k", "eq": [2, 3]},
        let={"twice": "f + g + f + g"},
        zero=["on^2 - on"],
        lookups=uses,
    )
    tall = table("tall", generated(300, "r[2]", seed=1234567890123456789), "r[0] * r[1]")
    write(statement(GOLDILOCKS, small, tall, publics={"k": 5}, lookup_pow_bits=1))
    write([10**14, *range(2, 10)], "challenges.json")
    proved = execute(command("prove", STATEMENT, "-o", PROOF, *OPTIONS), {"CUBESUM_REFUSE": "0"})
    assert proved.status == 0, proved.stderr


@contextmanager
def forking(arguments: Sequence[str]) -> Iterator[Starved]:
    line = command(*arguments)
    pipe = subprocess.PIPE
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, text=True, env=environment(line)) as server:

        def starved(allocation: int) -> Result:
            assert server.stdin and server.stdout
            print(allocation, file=server.stdin, flush=True)
            status = int(server.stdout.readline())
            return Result(status, Path("../stdout").read_text(), Path("../stderr").read_text())

        yield starved


def outcome(result: Result) -> tuple[str, dict[str, bytes]]:
    """What a run printed, but for its timings, and the files that it left. Takes its proof away."""
    files = folder_contents()
    Path("new.proof").unlink(missing_ok=True)
    return result.stdout.partition('"timings_ms"')[0], files


def check_allocations(starved: Starved, samples: int | None, seed: str) -> None:
    untouched, unstarved = folder_contents(), starved(0)
    assert unstarved.status == 0, unstarved.stderr
    right = outcome(unstarved)
    numbers: Sequence[int] = range(1, 1 + max(map(int, re.findall(r"allocations: (\d+)", unstarved.stderr))))
    if samples and "CUBESUM_EVERY_ALLOCATION" not in os.environ:
        numbers = Random(seed).sample(numbers, min(samples, len(numbers)))
    failures = 0
    for number in numbers:
        result = starved(number)
        where = f"allocation {number}: {result.stderr}"
        assert "leaked" not in result.stderr, where
        if result.status == 0:
            assert outcome(result) == right, where
        else:
            assert (result.status, len(result.messages)) == (3, 1), where
            assert "memory" in result.messages[0], where
            printed, files = outcome(result)
            assert printed == "" or json.loads(printed)["status"] == 3, where
            assert files == untouched, where
            failures += 1
    assert failures > 0


@pytest.mark.parametrize("name", COMMANDS)
def test_one_process(name: str) -> None:
    with forking(COMMANDS[name]) as starved:
        check_allocations(starved, 100 if IS_SANITIZED else None, name)


@pytest.mark.parametrize("name", COMMITTED_COMMANDS)
def test_a_committed_proof(name: str) -> None:
    """With a count of each kind, and one that takes digits."""
    counts = [("w", 1), ("-w", 100), ("f", 1), ("-f", 1), ("is_first", 1), ("-is_first", 1)]
    uses = [{"bus": "x", "values": [], "count": count, "max_count": most} for count, most in counts]
    data = [{"values": [[1], [0]], "columns": [name], "witness": name == "w"} for name in "wf"]
    only = table("t", data, "w' * k", lookups=uses)
    write(statement(GOLDILOCKS, only, publics={"k": 5}, lookup_pow_bits=1))
    write({"k": 5}, "publics.json")
    for first in (["keygen", STATEMENT, "-o", "old.key"], ["prove", STATEMENT, "-o", PROOF]):
        assert execute(command(*first, *OPTIONS), {"CUBESUM_REFUSE": "0"}).status == 0
    with forking(COMMITTED_COMMANDS[name]) as starved:
        check_allocations(starved, 30 if IS_SANITIZED else 150, name)


@pytest.mark.parametrize("words", [["prove"], ["import", "-o", "new.proof"]], ids=["prove", "import"])
def test_openvms_files(words: list[str]) -> None:
    write_small()
    with forking(["openvm", *words, VK, CASE, *OPTIONS]) as starved:
        check_allocations(starved, 30 if IS_SANITIZED else 150, words[0])


@pytest.mark.parametrize(("name", "victim"), [("prove", 0), ("prove", 1), ("verify", 1), ("rounds", 1)])
def test_one_of_two_ranks(name: str, victim: int) -> None:
    def starved(allocation: int) -> Result:
        first, second = (
            ["env", f"CUBESUM_REFUSE={allocation if rank == victim else 0}", *command(*COMMANDS[name])]
            for rank in range(2)
        )
        return execute([*command(ranks=1)[:-1], *first, ":", "-np", "1", *second])

    check_allocations(starved, 3, f"{name} {victim}")
