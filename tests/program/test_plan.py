"""plan, against what prove and bench then take."""

import pytest

from samples import KOALABEAR, both_orders, generated, statement, table
from support import CPU, CUDA, PROOF, STATEMENT, Json, prove, run, write

WORKLOADS = ("product-ext", "product-mixed", "product-base", "r1cs", "logup")


def plan(*arguments: object) -> Json:
    return run("plan", *arguments, "--json").json()


def largest_usage(report: Json) -> Json:
    assert report["usage"] == report["by_rank"][0]["usage"]
    return {name: max(rank["usage"][name] for rank in report["by_rank"]) for name in report["usage"]}


def expect_bench_as_planned(workload: str, ranks: int, *options: object) -> None:
    planned = plan(workload, *options, "--ranks", ranks)["phases"]["prove"]["usage"]
    assert largest_usage(run("bench", workload, *options, "--json", ranks=ranks).json()) == planned


@pytest.mark.parametrize(("workload", "ranks"), list(zip(WORKLOADS, (4, 2, 2, 1, 2), strict=True)))
def test_benchmarks(workload: str, ranks: int) -> None:
    expect_bench_as_planned(workload, ranks, "--vars", 14, *CPU)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("workload", "ranks"), [("product-base", 1), ("r1cs", 2), ("logup", 2)])
def test_benchmarks_on_the_gpu(workload: str, ranks: int) -> None:
    expect_bench_as_planned(workload, ranks, "--vars", 22, *CUDA)


def test_short_tables_add_no_pass_on_a_gpu() -> None:
    def collectives(*heights: int) -> int:
        tables = [
            table(f"t{height}", generated(height, "a"), zero=["is_first * is_last * a"]) for height in heights
        ]
        write(statement(KOALABEAR, *tables, skip=2))
        usage = plan(STATEMENT, *CUDA, "--memory-limit", "1G", "--ranks", 2)["phases"]["prove"]["usage"]
        return int(usage["collectives"])

    assert collectives(2**18, 4, 8, 16, 32, 64, 128, 256) == collectives(2**18, 4)


@pytest.mark.parametrize("limit", ["1G", "2M"])
def test_statement(limit: str) -> None:
    lookups = [{"bus": "b", "values": ["a'"], "count": count} for count in ("1", "-1")]
    tall = table("tall", generated(2**18, "a", "b"), "a * b", zero=["is_last * is_transition * b'"])
    write(statement(KOALABEAR, tall, table("t", generated(2**12, "a"), lookups=lookups), order="high"))
    options = (*CPU, "--memory-limit", limit, "--threads", 1)
    planned = plan(STATEMENT, *options, "--ranks", 2)
    used = largest_usage(run("prove", STATEMENT, "-o", PROOF, *options, "--json", ranks=2).json())
    # A stream also reads the row after each chunk.
    streamed = pytest.approx(used["streamed_bytes"], rel=0.01)
    assert planned["fits"] and planned["phases"]["total"]["usage"] == {**used, "streamed_bytes": streamed}
    assert (used["streamed_bytes"] > 0) == (limit == "2M")


@both_orders
def test_six_ranks_hold_no_more_of_a_short_wide_table_than_one(order: str) -> None:
    products = " + ".join(f"c[{i}] * c[{(i + 1) % 1000}]'" for i in range(1000))
    write(statement(KOALABEAR, table("t", generated(4096, "c[1000]"), products), order=order))
    one, six, eight = (plan(STATEMENT, *CUDA, "--ranks", n)["phases"]["total"]["usage"] for n in (1, 6, 8))
    assert six["memory_bytes"] < 0.7 * one["memory_bytes"]
    assert six["collective_bytes"] <= 2 * eight["collective_bytes"]


@pytest.mark.parametrize("rows", [200, 1024])
def test_small_tables_go_whole_to_different_ranks(rows: int) -> None:
    """Rank 0 reads all of a table of 200 rows, and half of one of 1,024. Either way half of that moves."""
    tables = [table(f"t{i}", generated(rows, "c[16]", seed=i), "c[0] * c[1]'") for i in range(40)]
    document = statement(KOALABEAR, *tables)
    assert prove(document, ranks=2) == prove(document)
    read_bytes = 40 * 16 * 4 * (rows if rows == 200 else rows // 2)
    moved = plan(STATEMENT, *CPU, "--ranks", 2)["phases"]["load"]["usage"]["collective_bytes"]
    assert moved == pytest.approx(read_bytes / 2, rel=0.01)


def test_hashing_takes_two_collectives_for_any_tables() -> None:
    write(statement(KOALABEAR, *(table(f"t{i}", generated(300 << i, "a"), "a") for i in range(9))))
    assert plan(STATEMENT, *CUDA, "--ranks", 8)["phases"]["bind"]["usage"]["collectives"] == 2


def test_a_large_product_on_8_gpus_takes_8_collectives() -> None:
    planned = plan("product-ext", "--vars", 28, "--ranks", 8, *CUDA)
    assert planned["backend"] == "cuda"
    assert planned["phases"]["prove"]["usage"]["collectives"] <= 8
    assert planned["fastest_ranks"] == 8


def test_says_when_fewer_gpus_would_be_faster() -> None:
    arguments = ("product-ext", "--vars", 16, "--ranks", 64, *CUDA)
    assert plan(*arguments)["fastest_ranks"] == 1
    assert "fewer GPUs would be faster" in run("plan", *arguments).stdout


def test_what_does_not_fit() -> None:
    arguments = ("logup", "--vars", 32, "--memory-limit", "40G", *CUDA)
    planned = plan(*arguments)
    assert (planned["fits"], planned["enough_ranks"], planned["phases"]) == (False, 8, None)
    assert planned["least_memory_bytes"] > 2**38
    assert "does not fit; 8 ranks would" in run("plan", *arguments).stdout
    assert plan(*arguments[:3], "--memory-limit", "1K")["enough_ranks"] is None


def test_under_a_launcher_it_plans_for_its_ranks() -> None:
    assert run("plan", "r1cs", "--vars", 20, *CUDA, "--json", ranks=2).json()["ranks"] == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("plan", "usage"),
        ("plan r1cs", "--vars"),
        ("plan r1cs --vars 4..8", "one size"),
        ("plan r1cs --vars 4 --ranks 0", "--ranks"),
        ("plan r1cs --vars 4 --ranks 8193", "8192"),
        ("plan r1cs --vars 4 --from host", "bench only"),
        ("bench r1cs --vars 4 --ranks 2", "plan only"),
        ("plan missing.json", "missing.json"),
    ],
)
def test_bad_usage(line: str, cause: str) -> None:
    run(*line.split()).expect_failure(2, cause)
