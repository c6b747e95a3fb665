"""Many proofs in one job: their names and bytes, failures among them, and running it again."""

import json
import os
import signal
import subprocess
from pathlib import Path
from random import Random

import pytest

from keyed import KEY, keygen, witness
from sabotage import wait_until
from samples import KOALABEAR, cells, generated, source, statement, table
from support import CPU, CUDA, Json, Result, command, finish, folder_contents, prove, run, started

FOLDER = "proofs"
ENDLESS = statement(KOALABEAR, table("t", generated(2**36, "a"), "a"))


def put(path: str, document: object) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(document))
    return path


def product(rows: int, is_witness: bool = False) -> Json:
    data = generated(rows, "a", "b")
    return statement(KOALABEAR, table("t", witness(data) if is_witness else data, "a * b"))


def total_of(rng: Random, stem: str) -> Json:
    return statement(KOALABEAR, table("t", source("npy", cells(rng, KOALABEAR, 9, 1), "a", stem=stem), "a"))


def prove_many(*words: object, ranks: int | None = None) -> Result:
    return run("prove", *words, "-o", FOLDER + "/", *CPU, "--json", ranks=ranks)


def outcomes(result: Result) -> list[str]:
    return [entry["outcome"] for entry in json.loads(result.stdout)["proofs"]]


def proof_of(path: str) -> bytes:
    return (FOLDER / Path(path).with_suffix(".proof")).read_bytes()


def check_same_bytes(backend: tuple[str, str], ranks: int | None) -> Json:
    documents = {f"{i}/statement.json": product(3000 + i, is_witness=i % 2 == 0) for i in range(7)}
    paths = [put(path, document) for path, document in documents.items()]
    report = run("prove", *paths, "-o", FOLDER, *backend, "--json", ranks=ranks).json()
    assert [proof_of(path) for path in paths] == [prove(document) for document in documents.values()]
    return report


@pytest.mark.parametrize("ranks", [None, 3])
def test_each_proof_is_that_of_a_single_prove(ranks: int | None) -> None:
    report = check_same_bytes(CPU, ranks)
    entries = report["proofs"]
    assert (report["proved"], report["kept"], report["failed"]) == (7, 0, 0)
    assert [entry["proof"] for entry in entries] == [f"{FOLDER}/{i}/statement.proof" for i in range(7)]
    assert [entry["rank"] for entry in entries[:6]] == [i % (ranks or 1) for i in range(6)]
    assert len(report["by_rank"]) == (ranks or 1)
    single = run("prove", "0/statement.json", "-o", "single.proof", *CPU, "--json").json()
    for key in ("tables", "sums", "commitment", "key_digest", "soundness_bits"):
        assert entries[0][key] == single[key]
    assert entries[0]["bytes"] == Path("single.proof").stat().st_size
    for step, summed in report["summed_ms"].items():
        assert summed == pytest.approx(sum(entry["timings_ms"][step] for entry in entries), rel=1e-4)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_gpu_gives_the_same_bytes(ranks: int | None) -> None:
    assert check_same_bytes(CUDA, ranks)["backend"] == "cuda"


@pytest.mark.parametrize("ranks", [None, 2])
def test_large_statements_are_split_and_failures_stop_no_other(
    ranks: int | None, monkeypatch: pytest.MonkeyPatch
) -> None:
    # The sanitizer would keep what earlier statements have freed, and that counts against the limit.
    monkeypatch.setenv("ASAN_OPTIONS", f"{os.environ.get('ASAN_OPTIONS', '')}:quarantine_size_mb=0")
    large, small = product(2**21), product(100)
    false_small = statement(KOALABEAR, table("t", generated(100, "a"), zero=["a"]))
    false_large = statement(KOALABEAR, table("t", generated(2**21, "a", "b"), {"of": "a * b", "equals": 1}))
    paths = [put(f"{i}.json", each) for i, each in enumerate([false_large, large, false_small, small, []])]
    result = prove_many(*paths, "absent.json", "--memory-limit", "16M", "--threads", 2, ranks=ranks)
    report = json.loads(result.stdout)
    entries = report["proofs"]
    assert [entry["status"] for entry in entries] == [1, 0, 1, 0, 2, 2]
    assert (result.status, report["status"], report["error"]) == (2, 2, "4 of 6 statements failed")
    errors = [entry["error"] for entry in entries if entry["status"]]
    assert [error.split(":")[0] for error in errors] == ["0.json", "2.json", "4.json", "absent.json"]
    assert sorted(result.messages) == sorted(f"cubesum: {error}" for error in [*errors, report["error"]])
    assert entries[1]["rank"] is None and entries[3]["rank"] is not None
    assert (entries[1]["usage"]["collectives"] > 0) == (ranks is not None)
    assert entries[1]["usage"]["memory_bytes"] <= 16 << 20
    assert sorted(path.name for path in Path(FOLDER).glob("*.proof")) == ["1.proof", "3.proof"]
    assert proof_of("1.json") == prove(large)
    assert proof_of("3.json") == prove(small)
    again = prove_many(*paths[1:4], ranks=ranks)
    assert (again.status, outcomes(again)) == (1, ["kept", "failed", "kept"])


def test_a_second_run_keeps_only_intact_proofs_of_unchanged_inputs(rng: Random) -> None:
    names = ["same", "rewritten", "cell", "claim", "damaged", "swapped", "deleted"]
    documents = {name: total_of(rng, name) for name in names}
    paths = [put(f"{name}.json", document) for name, document in documents.items()]
    first = prove_many(*paths).json()

    Path("rewritten.json").write_text(json.dumps(documents["rewritten"], indent=1))
    before = Path("cell.npy").stat()
    with Path("cell.npy").open("r+b") as file:
        file.seek(-8, os.SEEK_END)
        file.write(bytes(8))
    os.utime("cell.npy", ns=(before.st_atime_ns, before.st_mtime_ns))
    documents["claim"]["tables"][0]["sums"] = [{"of": "a * a"}]
    put("claim.json", documents["claim"])
    damaged = bytearray(proof_of("damaged"))
    damaged[-4] ^= 1
    Path(FOLDER, "damaged.proof").write_bytes(damaged)
    Path(FOLDER, "swapped.proof").write_bytes(proof_of("same"))
    Path(FOLDER, "deleted.proof").unlink()
    with Path(FOLDER, ".proved").open("a") as journal:
        journal.write('{"proof": "same.pro')

    second = prove_many(*paths, "--threads", 1)
    assert outcomes(second) == ["kept"] * 2 + ["proved"] * 5
    assert second.json()["proofs"][0]["sums"] == first["proofs"][0]["sums"]
    assert [proof_of(name) for name in names] == [prove(document) for document in documents.values()]
    assert outcomes(prove_many(*paths)) == ["kept"] * 7
    assert len(Path(FOLDER, ".proved").read_text().splitlines()) == 7

    assert outcomes(prove_many("same.json", "--min-bits", 128)) == ["failed"]
    keygen(documents["same"])
    assert outcomes(prove_many("same.json", "cell.json", "--key", KEY)) == ["proved", "failed"]
    assert proof_of("same") == prove(documents["same"], "--key", KEY)


def test_what_was_finished_before_a_kill_is_kept() -> None:
    paths = [put("first.json", product(5)), put("second.json", ENDLESS)]
    with started(command("prove", *paths, "-o", FOLDER, *CPU, "--memory-limit", "64M")) as job:
        assert job.stdout and job.stdout.readline().startswith(f"wrote {FOLDER}/first.proof: ")
        job.kill()
        assert finish(job).status == -signal.SIGKILL
    put("second.json", product(6))
    lines = run("prove", *paths, "-o", FOLDER, *CPU).stdout.splitlines()
    assert sorted(lines[:2]) == [
        f"kept {FOLDER}/first.proof: {len(proof_of('first'))} bytes",
        f"wrote {FOLDER}/second.proof: {len(proof_of('second'))} bytes",
    ]
    assert lines[2].startswith("1 proved, 1 kept and 0 failed, on 1 cpu rank in ")


def test_names_stay_within_the_folder(monkeypatch: pytest.MonkeyPatch) -> None:
    top = Path.cwd()
    for path in ("outer.json", "work/a.b.json", "work/deep/plain", "workshop/c.json"):
        put(path, product(3))
    monkeypatch.chdir("work")
    report = prove_many("../outer.json", top / "work/a.b.json", ".//deep/../deep/plain", "../workshop/c.json")
    names = [f"{top}/outer.proof"[1:], "a.b.proof", "deep/plain.proof", f"{top}/workshop/c.proof"[1:]]
    assert [entry["proof"] for entry in report.json()["proofs"]] == [f"{FOLDER}/{name}" for name in names]
    assert {str(path) for path in top.rglob("*.proof")} == {f"{top}/work/{FOLDER}/{name}" for name in names}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.json ./a.json -o proofs", "would both have the proof proofs/a.proof"),
        ("a.json a -o proofs", "would both have"),
        ("a.json b.json -o b.json", "is a file"),
        ("a.json b.json -o nowhere/proofs", "No such file"),
        ("a.json b.json -o one.proof", "-o FOLDER"),
        ("a.json b.json -o proofs --key a.json", "not a cubesum key"),
    ],
)
def test_a_bad_line_is_refused_before_any_work(line: str, cause: str) -> None:
    put("a.json", product(3))
    put("b.json", product(4))
    run("prove", *line.split(), *CPU).expect_failure(2, cause)
    assert sorted(os.listdir()) == ["a.json", "b.json"]


def test_no_input_is_replaced_and_no_link_followed() -> None:
    raw = {"file": f"{FOLDER}/a.proof", "columns": ["x"]}
    paths = [put(path, product(3)) for path in ("a.json", "b.json", "c/d.json", "e.json")]
    put("reader.json", statement(KOALABEAR, table("t", raw, "x")))
    os.mkfifo("pipe.json")
    Path(FOLDER).mkdir()
    Path(FOLDER, "a.proof").write_bytes(bytes(16))
    Path(FOLDER, "b.proof").symlink_to("../b.json")
    Path(FOLDER, "c").symlink_to("../c")
    Path(FOLDER, "e.proof").write_text("no input")
    before = folder_contents()
    result = prove_many(*paths, "reader.json", "pipe.json")
    assert (result.status, outcomes(result)) == (2, ["failed"] * 3 + ["proved"] * 2 + ["failed"])
    assert "is an input of this job" in json.loads(result.stdout)["proofs"][0]["error"]
    changed = {path for path, held in folder_contents().items() if before.get(path) != held}
    assert changed == {f"{FOLDER}/{name}" for name in (".proved", "e.proof", "reader.proof")}


def test_a_rank_may_work_alone_for_longer_than_the_timeout() -> None:
    """Rank 1 waits for its table for as long as the test likes."""
    os.mkfifo("slow.bin")
    slow = statement(KOALABEAR, table("t", {"file": "slow.bin", "columns": ["x"]}, "x"))
    paths = [put("quick.json", product(3)), put("slow.json", slow)]
    with started(command("prove", *paths, "-o", FOLDER, *CPU, "--json", "--timeout", 1, ranks=2)) as job:
        wait_until(lambda: Path(FOLDER, "quick.proof").exists() or job.poll() is not None, "one is proved")
        with pytest.raises(subprocess.TimeoutExpired):
            job.wait(1.5)
        Path("slow.bin").write_bytes((7).to_bytes(4, "little") * 3)
        report = finish(job).json()
    assert report["proofs"][1]["sums"][0]["sum"] == ["21", "0", "0", "0"]
    idle, busy = report["by_rank"]
    assert busy["work_ms"] > 1500 and idle["waiting_ms"] > busy["waiting_ms"]
