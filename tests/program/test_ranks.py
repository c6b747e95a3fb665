"""Results do not depend on how the work is divided."""

from pathlib import Path
from random import Random

import pytest

from reference.field import Field
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import (
    BABYBEAR,
    FILE_KINDS,
    GOLDILOCKS,
    KOALABEAR,
    both_orders,
    cells,
    every_field,
    generated,
    mixed_statement,
    source,
    statement,
    table,
    value,
)
from support import CPU, PROOF, STATEMENT, command, execute, prove, run, try_prove, verify, write

# Only tables above 256 rows are split. The first six are, and between them they have every kind of source.
HEIGHTS = [4099, 257, 1000, 2048, 513, 3001, 1, 2, 3, 7, 64, 65, 256]


@pytest.mark.parametrize(
    ("field", "order"),
    [(KOALABEAR, "low"), (BABYBEAR, "high"), (GOLDILOCKS, "low"), (GOLDILOCKS, "high")],
    ids=lambda parameter: getattr(parameter, "name", None),
)
def test_same_bytes_at_any_rank_count(rng: Random, field: Field, order: str) -> None:
    document = mixed_statement(rng, field, order, HEIGHTS)
    document["tables"].append(table("wide", generated(1100, "c[33]"), "c[0] * c[32] + 1"))
    alone = prove(document)
    if field is GOLDILOCKS:  # the cheapest in Python
        reference_verify(build(document, Path()), alone)
    for ranks, threads in ((1, 2), (2, 3), (3, 1), (4, 2), (8, 1)):
        assert prove(document, "--threads", threads, ranks=ranks) == alone, f"{ranks} ranks"


@every_field
@both_orders
def test_same_bytes_at_any_thread_count(rng: Random, field: Field, order: str) -> None:
    document = mixed_statement(rng, field, order, [300, 1, 65])
    data = [generated(40001, "a"), generated(40001, "e", type="ext")]
    weighted = {"of": "a * e + 1", "eq": [value(rng, field) for _ in range(16)]}
    document["tables"].append(table("tall", data, "a * e", weighted))
    assert len({prove(document, "--threads", threads) for threads in (1, 2, 3, 16)}) == 1


@pytest.mark.parametrize(
    ("heights", "order"), [((1, 1), "low"), ((3, 2), "high"), ((257, 1), "low"), ((5, 257), "high")]
)
def test_more_ranks_than_rows_or_runs(rng: Random, heights: tuple[int, int], order: str) -> None:
    document = mixed_statement(rng, KOALABEAR, order, heights)
    del document["tables"][1]  # the table without sums, which would set the number of rounds
    assert prove(document, ranks=8) == prove(document)


@both_orders
def test_untidy_files_are_split_by_rows(rng: Random, order: str) -> None:
    base, ext = cells(rng, BABYBEAR, 1500, 2), cells(rng, BABYBEAR, 1500, 2, ext=True)
    data = [source("values", base, "a", "b"), source("values", ext, "e[2]")]
    expected = prove(statement(BABYBEAR, table("t", data, "a * e[1] + b * e[0]"), order=order))

    lines = [f'{b}, "{hex(a)}"\r\n' + "\r\n" * rng.randrange(3) for a, b in base.tolist()]
    Path("untidy.csv").write_bytes(("\ufeffb,a\r\n" + "".join(lines).rstrip()).encode())
    montgomery = ((ext.astype("<u8") << 32) % BABYBEAR.p).astype("<u4")
    data = [
        {"file": "untidy.csv", "columns": ["a", "b"]},
        {**source("column-major", montgomery, "e[2]"), "form": "montgomery"},
    ]
    assert (
        prove(statement(BABYBEAR, table("t", data, "a * e[1] + b * e[0]"), order=order), ranks=3) == expected
    )


@pytest.mark.parametrize(("order", "ranks"), [("low", 3), ("high", 4)])
def test_verify(rng: Random, order: str, ranks: int) -> None:
    arrays = {kind: cells(rng, KOALABEAR, 2500, 1) for kind in FILE_KINDS}
    data = [source(kind, arrays[kind], f"c{i}", stem=kind) for i, kind in enumerate(FILE_KINDS)]
    document = statement(
        KOALABEAR, table("t", data, "c0 * c1"), table("u", generated(3, "a"), "a"), order=order
    )
    proof = prove(document)
    report = verify(document, proof, "--json", ranks=ranks).json()
    assert (report["verified"], report["ranks"]) == (True, ranks)

    arrays["csv"][-1, 0] = 12345
    source("csv", arrays["csv"], stem="csv")
    verify(document, proof, ranks=ranks).expect_failure(1, PROOF)


@pytest.mark.parametrize(("order", "ranks"), [("low", 4), ("high", 3)])
def test_rounds(rng: Random, order: str, ranks: int) -> None:
    write(mixed_statement(rng, GOLDILOCKS, order, [3000, 1, 300, 5]))
    challenges = write([0, 1, *(value(rng, GOLDILOCKS) for _ in range(8)), 1, 0], "r.json")
    arguments = ("rounds", STATEMENT, "--challenges", challenges, *CPU)
    assert run(*arguments, ranks=ranks).json() == run(*arguments).json()


def test_results_are_printed_once() -> None:
    write(statement(KOALABEAR, table("only", generated(1000, "a"), "a")))
    printed = try_prove(ranks=3)
    assert (printed.status, printed.stdout.count("only: sum"), printed.stdout.count(PROOF)) == (0, 1, 1)
    assert printed.messages == []
    report = try_prove("--json", ranks=3).json()
    assert (report["backend"], report["comm"], report["ranks"]) == ("cpu", "mpi", 3)


@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["inspect", PROOF]], ids=lambda a: a[0])
def test_commands_without_tables_print_once(arguments: list[str]) -> None:
    prove(statement(KOALABEAR, table("t", generated(4, "a"), "a")))
    assert run(*arguments, ranks=2).stdout == run(*arguments).stdout != ""


@pytest.mark.parametrize("launcher", [[], ["--bind-to", "none"]], ids=["default", "none"])
def test_core_binding(launcher: list[str]) -> None:
    alone = prove(statement(KOALABEAR, table("t", generated(50000, "a", "b"), "a * b")))
    result = execute(command("prove", STATEMENT, "-o", "bound.proof", *CPU, ranks=2, launcher=launcher))
    assert result.status == 0, result.stderr
    assert Path("bound.proof").read_bytes() == alone


def test_next_rows_that_cross_ranks_in_several_chunks() -> None:
    """With 4 ranks and 512 next-row columns, a chunk holds 128 periods of 256 rows."""
    summand = " + ".join(f"c[{i}]'" for i in range(512))
    wide = table("t", generated(129 * 256 + 70, "c[512]"), summand)
    document = statement(KOALABEAR, wide, order="high")
    assert prove(document, ranks=4) == prove(document)
