"""What each command prints, and how it is called."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from reference.field import Field
from reference.proof import decode
from reference.soundness import soundness_bits
from reference.statement import build
from reference.verifier import verify as reference_verify
from samples import KOALABEAR, both_orders, every_field, generated, mixed_statement, statement, table
from support import (
    CPU,
    PROOF,
    ROOT,
    STATEMENT,
    command,
    command_names,
    execute,
    prove,
    run,
    try_prove,
    verify,
    write,
)

SMALL = statement(KOALABEAR, table("t", generated(5, "a"), "a * a"))
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
PROVE = f"prove {STATEMENT} -o {PROOF}"
SHARED = "--backend --comm --threads --timeout --memory-limit"
SHAPES = "--vars --field --order --skip --rows --period"
OPTIONS = {
    "prove": f"{SHARED} --output --key --min-bits",
    "check": SHARED,
    "keygen": f"{SHARED} --output",
    "verify": f"{SHARED} --key --publics --min-bits",
    "rounds": f"{SHARED} --challenges",
    "inspect": "",
    "compile": SHARED,
    "bench": f"{SHARED} {SHAPES} --from --replay-ranks --latency --bandwidth",
    "plan": f"{SHARED} {SHAPES} --ranks --latency --bandwidth",
    "doctor": SHARED,
    "openvm prove": SHARED,
    "openvm import": f"{SHARED} --output",
    "openvm bench": SHARED,
}


def test_help() -> None:
    result = run("--help")
    assert (result.status, result.stderr) == (0, "")
    assert command_names(result.stdout) == list(OPTIONS)
    assert result == run("-h") == run("help") == run("frobnicate", "--help") == run("openvm", "--help")


@pytest.mark.parametrize("name", OPTIONS)
def test_each_command_has_its_own_help(name: str) -> None:
    words = name.split()
    result = run(*words, "--help")
    assert (result.status, result.stderr) == (0, "")
    assert command_names(result.stdout) == [name]
    assert set(re.findall(r"--[a-z-]+", result.stdout)) == {*OPTIONS[name].split(), "--json", "--help"}
    for operand in re.findall(
        r"(?<!-o )STATEMENT|(?<!-o )PROOF|WORKLOAD|VK|CASE", result.stdout.splitlines()[0]
    ):
        assert f"\n  {operand} " in result.stdout
    assert (
        result == run("help", *words) == run("--help", *words) == run(*words, "extra", "-h", "--frobnicate")
    )


def test_the_help_lists_the_workloads() -> None:
    listed = re.search(r"WORKLOAD +(product.*)", run("bench", "--help").stdout)
    assert listed and run("bench", "?").messages[0].endswith(f"workloads {listed[1]}")


@pytest.mark.parametrize(
    "line",
    [
        f"--backend=cpu --output={PROOF} prove {STATEMENT}",
        f"prove -o other -o {PROOF} --backend cpu -- -odd.json",
        f"prove {STATEMENT} --threads=1 --output {PROOF} --backend cpu --",
    ],
)
def test_ways_to_write_options(line: str) -> None:
    write(SMALL)
    write(SMALL, "./-odd.json")
    assert execute(command(*line.split()), {"POSIXLY_CORRECT": "1"}).status == 0
    assert run("inspect", PROOF, *CPU, "--comm", "none").status == 0


ABBREVIATED = ["--out=p", "--thread=1", "--thread", "--t=1", "--js", "--he", "--vers"]
MISTYPED = ["--json=1", "-output", "-order", "-op", "-o=p", "-help", "-ho", "-x", "---json"]


@pytest.mark.parametrize("word", ABBREVIATED + MISTYPED)
def test_only_whole_names_are_options(word: str) -> None:
    write(SMALL)
    run(*PROVE.split(), word).expect_failure(2, f"unknown option {word};")
    assert [path.name for path in Path().iterdir()] == [STATEMENT]


def test_version() -> None:
    result = run("--version")
    assert (result.status, result.stderr) == (0, "")
    assert re.fullmatch(r"cubesum \d+\.\d+\.\d+\n", result.stdout)


def test_example_in_the_docs() -> None:
    page = (ROOT / "docs" / "statements.md").read_text(encoding="utf-8")
    document = json.loads(page.split("```json")[1].split("```")[0])
    proof = prove(document)
    assert reference_verify(build(document, Path()), proof).sums == [KOALABEAR(9), KOALABEAR(35)]
    assert verify(document, proof).status == 0


@every_field
def test_prove_reports(rng: Random, field: Field) -> None:
    document = mixed_statement(rng, field, "low", [3, 9])
    write(document)
    report = try_prove("--json").json()
    bits = soundness_bits(build(document, Path()))
    assert report["soundness_bits"] == bits
    sums = [total.json() for total in decode(Path(PROOF).read_bytes()).sums]
    assert report["sums"] == [{"table": f"t{i // 3}", "sum": total} for i, total in enumerate(sums)]
    assert (report["backend"], report["comm"], report["ranks"]) == ("cpu", "none", 1)
    *phases, total_ms = report["timings_ms"].values()
    assert list(report["timings_ms"]) == [
        "join",
        "statement",
        "start",
        "load",
        "bind",
        "prove",
        "check",
        "finish",
        "total",
    ]
    assert min(phases) >= 0 and sum(phases) == pytest.approx(total_ms, rel=1e-4)

    text = try_prove()
    assert (text.status, text.stderr) == (0, "")
    assert all(f"[{', '.join(total)}]" in text.stdout for total in sums)
    assert text.stdout.splitlines()[-2] == f"soundness: {bits:.1f} bits"


def test_json_escapes_names() -> None:
    name = 'a "b" \\ \n größe'
    write(statement(KOALABEAR, table(name, generated(1, "a"), "a")))
    assert try_prove("--json").json()["sums"][0]["table"] == name


@every_field
@both_orders
def test_inspect(rng: Random, field: Field, order: str) -> None:
    data = prove(mixed_statement(rng, field, order, [3, 9]))
    proof = decode(data)
    assert run("inspect", PROOF, "--json").json() == {
        "version": 1,
        "bytes": len(data),
        "field": field.name,
        "order": order,
        "statement": proof.digest.hex(),
        "binding": proof.binding.hex(),
        "sums": [total.json() for total in proof.sums],
        "rounds": [[coefficient.json() for coefficient in g] for g in proof.rounds],
        "evaluations": [evaluation.json() for evaluation in proof.evaluations],
    }
    text = run("inspect", PROOF)
    assert (text.status, text.stderr) == (0, "")
    facts = [
        field.name,
        order,
        proof.digest.hex(),
        proof.binding.hex(),
        f"4, of degree {proof.round_width - 1}",
    ]
    facts += [", ".join(total.json()) for total in proof.sums]
    assert [fact for fact in facts if fact not in text.stdout] == []


def test_inspect_a_malformed_proof() -> None:
    Path("cut.proof").write_bytes(prove(SMALL)[:-1])
    run("inspect", "cut.proof").expect_failure(1, "cut.proof")
    run("inspect", STATEMENT).expect_failure(1, STATEMENT, "not a cubesum proof")


@pytest.mark.parametrize(
    ("challenges", "words"),
    [
        ([1, 2], ["2", "3"]),
        ({}, ["array"]),
        ([1, 2, KOALABEAR.p], ["[2]", "out of range"]),
        ([1, [2], 3], ["[1]"]),
    ],
)
def test_bad_challenges(challenges: object, words: list[str]) -> None:
    result = run("rounds", write(SMALL), "--challenges", write(challenges, "r.json"), *CPU)
    result.expect_failure(2, "r.json", *words)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "command"),
        ("frobnicate", "frobnicate"),
        (f"plot {STATEMENT}", "plot"),
        (f"doctor {STATEMENT}", "usage"),
        ("prove", "usage"),
        (f"prove {STATEMENT}", "-o PROOF"),
        (f"prove {STATEMENT} -o", "needs a value"),
        (f"{PROVE} --threads", "--threads needs a value"),
        (f"{PROVE} --threads=", "--threads needs a value"),
        (f"prove missing.json -o {PROOF}", "missing.json"),
        (f"{PROVE} extra", "usage"),
        (f"{PROVE} --frobnicate", "--frobnicate"),
        (f"{PROVE} --backend tpu", "tpu"),
        (f"{PROVE} --comm post", "post"),
        (f"{PROVE} --backend cpu --comm nccl", "nccl"),
        (f"{PROVE} --threads 0", "--threads"),
        (f"{PROVE} --threads 2x", "--threads"),
        (f"{PROVE} --timeout 0", "--timeout"),
        (f"{PROVE} --timeout nan", "--timeout"),
        (f"{PROVE} --memory-limit 1X", "--memory-limit"),
        (f"{PROVE} --memory-limit 99999999999999G", "--memory-limit"),
        (f"{PROVE} --order high", "--order"),
        (f"verify {STATEMENT}", "usage"),
        (f"verify {STATEMENT} missing.proof --backend cpu", "missing.proof"),
        ("inspect missing.proof", "missing.proof"),
        (f"rounds {STATEMENT}", "--challenges"),
        (f"rounds {STATEMENT} --challenges missing.json --backend cpu", "missing.json"),
        ("compile", "usage"),
        ("compile missing.json", "missing.json"),
        ("bench", "usage"),
        ("bench r1cs", "--vars"),
        ("bench fft --vars 3", "fft"),
        *((f"bench r1cs --vars {count}", "--vars") for count in (41, 63, 64, -1)),
        *(
            (f"bench r1cs --vars {bad}", "16..28:2")
            for bad in ("3..", "..3", "3-5", "3...5", "3:2", "3..5:", "3..5:-1", f"3..{2**32 + 5}")
        ),
        ("bench r1cs --vars 5..3", "backwards"),
        ("bench r1cs --vars 3..41", "40"),
        ("bench r1cs --vars 3..5:0", "step"),
        (f"bench {STATEMENT} --vars 3..5", "--vars"),
        ("bench r1cs --vars 3 --field m31", "m31"),
        ("bench r1cs --vars 3 --order middle", "middle"),
        ("bench r1cs --vars 3 --rows 4", "--rows"),
        ("bench r1cs --vars 3 --skip 7", "--skip"),
        ("bench ntt --vars 25 --backend cpu", "2^24"),
        ("bench ntt --vars 40 --backend cpu --memory-limit 1K", "2^24"),
        ("plan reduce --vars 3", "nothing to plan"),
        (f"bench {STATEMENT} --vars 3", "--vars"),
        (f"bench {STATEMENT} --rows 0", "--rows"),
        (f"bench {STATEMENT} --period 2", "--rows"),
        (f"bench {STATEMENT} --rows 9 --period 6 --backend cpu", "--period"),
    ],
)
def test_usage_errors(line: str, cause: str) -> None:
    write(SMALL)
    run(*line.split()).expect_failure(2, cause)
    assert not Path(PROOF).exists()


@pytest.mark.parametrize("ranks", [None, 3])
def test_fallback_to_the_cpu(ranks: int | None) -> None:
    expected = prove(SMALL)
    result = execute(command("prove", STATEMENT, "-o", "auto.proof", "--json", ranks=ranks), NO_GPU)
    assert result.json()["backend"] == "cpu"
    assert result.stderr.splitlines() == result.messages
    assert len(result.messages) == 1 and "CPU" in result.messages[0]
    assert Path("auto.proof").read_bytes() == expected


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize("option", ["--backend cuda", "--comm nccl"])
def test_no_fallback_when_a_gpu_is_asked_for(option: str, ranks: int | None) -> None:
    write(SMALL)
    execute(command(*PROVE.split(), *option.split(), ranks=ranks), NO_GPU).expect_failure(3, "GPU")
    assert not Path(PROOF).exists()
