"""Making keys, and proving and verifying with them."""

import hashlib
import json
import os
from pathlib import Path

import numpy
import pytest

from keyed import KEY, PUBLICS, keygen, try_keygen, verify_by_key, witness
from samples import KOALABEAR, generated, statement, table
from support import (
    CPU,
    PROGRAM,
    PROOF,
    STATEMENT,
    Json,
    each_rank,
    execute,
    folder_contents,
    prove,
    run,
    try_prove,
    verify,
    write,
)

TRACE = witness({"file": "trace.npy", "columns": ["n"]})
VALUES = {"start": 7, "step": 2}


def counting(rows: int = 5, start: int = 7, trace: Json = TRACE, **keys: object) -> Json:
    """A witness that counts up from a public, beside a fixed table."""
    numpy.save("trace.npy", start + 2 * numpy.arange(rows))
    zero = ["is_first * (n - start)", "is_transition * (n' - n - step)"]
    fixed = table("fixed", {"values": [[3], [4]], "columns": ["f"]}, "f^2")
    counter = table("counter", trace, "n", **{"zero": zero, **keys})
    return statement(KOALABEAR, counter, fixed, publics=VALUES | {"start": start})


@pytest.fixture
def proved() -> Json:
    document = counting()
    keygen(document)
    prove(document, "--key", KEY)
    return document


def test_a_proof_is_verified_without_its_statement_and_trace() -> None:
    digest = hashlib.sha256(keygen(counting())).hexdigest()
    made = try_prove("--key", KEY, "--json").json()
    derived = run("verify", STATEMENT, PROOF, *CPU)
    Path("trace.npy").unlink()
    Path(STATEMENT).unlink()
    report = verify_by_key(VALUES, "--json").json()
    assert report.pop("verified") and report.items() <= made.items()
    assert report["tables"] == [{"name": "counter", "rows": 5}, {"name": "fixed", "rows": 2}]
    assert [(each["table"], each["sum"][0]) for each in report["sums"]] == [
        ("counter", "55"),
        ("fixed", "25"),
    ]
    assert report["key_digest"] == digest and 100 <= report["soundness_bits"] < 103
    text = verify_by_key(VALUES, "--backend", "cuda")
    assert text == derived and (text.status, text.stderr) == (0, "")
    facts = ["counter: 5 rows", "= [55, 0", f"commitment: {report['commitment']}", f"key digest: {digest}"]
    assert [fact for fact in facts if fact not in text.stdout] == []


def test_the_verifier_never_opens_a_witness(proved: Json) -> None:
    key, proof = Path(KEY).read_bytes(), Path(PROOF).read_bytes()
    Path("trace.npy").unlink()
    os.mkfifo("trace.npy")  # opening it would wait for ever
    assert keygen(proved) == key and verify(proved, proof, "--key", KEY).status == 0
    proved["tables"][0]["data"] = [witness({"columns": ["n"]})]
    assert keygen(proved) == key and verify(proved, proof).status == 0
    try_prove().expect_failure(2, "tables[0].data[0]", '"file"', "needs the witness")


def test_a_key_depends_on_the_claims_alone() -> None:
    key = keygen(counting())
    assert keygen(json.loads(json.dumps(counting(), sort_keys=True))) == key
    assert keygen(counting() | {"publics": {"step": 0, "start": -1}, "hash": "sha256", "slabs": 16}) == key
    assert keygen(counting(rows=3000)) == key
    zero = ["is_first * gap", "is_transition * (n' - n - step)"]
    assert keygen(counting(zero=zero, let={"unused": "n^3", "gap": "n - start"})) == key


def test_other_claims_have_other_keys() -> None:
    other_rows = counting()
    other_rows["tables"][1]["data"][0]["values"] = [[4], [3]]
    documents = [counting(), other_rows, counting(max_rows=9), counting(min_rows=2), counting(zero=["n - n"])]
    documents += [counting() | keys for keys in ({"hash": "poseidon2"}, {"slabs": 4}, {"order": "high"})]
    assert len({keygen(document) for document in documents}) == len(documents)


def test_one_key_serves_several_heights_and_publics() -> None:
    keygen(counting(min_rows=2, max_rows=1500))
    for rows in (2, 65, 1500):
        prove(counting(rows, start=rows, min_rows=2, max_rows=1500), "--key", KEY)
        assert verify_by_key(VALUES | {"start": rows}, "--json").json()["tables"][0]["rows"] == rows
        verify_by_key(VALUES).expect_failure(1, PROOF, "rejected", "start")
    for rows in (1, 1501):
        write(counting(rows, min_rows=2, max_rows=1500))
        try_prove().expect_failure(2, "tables[0]", "rows")


@pytest.mark.parametrize(
    ("coordinates", "keys", "bounds"),
    [(0, {}, (1, 1)), (1, {}, (2, 2)), (3, {}, (5, 8)), (3, {"min_rows": 6, "max_rows": 7}, (6, 7))],
)
def test_an_eq_point_narrows_the_heights(coordinates: int, keys: Json, bounds: tuple[int, int]) -> None:
    document = counting(bounds[1], **keys)
    document["tables"][0]["sums"][0]["eq"] = [1] * coordinates
    shown = try_keygen(document, "--json").json()["tables"][0]
    assert (shown["min_rows"], shown["max_rows"]) == bounds
    assert verify(document, prove(document, "--key", KEY)).status == 0


def test_a_key_commits_a_statement_without_a_witness() -> None:
    document = statement(KOALABEAR, table("t", generated(70, "a"), "a * a"))
    plain = prove(document)
    keygen(document)
    run("verify", "--key", KEY, PROOF).expect_failure(1, PROOF, "rejected")
    verify(document, plain, "--key", KEY).expect_failure(1, PROOF, "rejected")
    committed = prove(document, "--key", KEY)
    assert run("verify", "--key", KEY, PROOF, "--json").json()["commitment"] == "00" * 32
    assert verify(document, committed).status == 0
    document["tables"][0]["data"][0]["random"] = 2
    verify(document, committed).expect_failure(1, PROOF, "rejected")


def test_the_key_must_be_the_statements(proved: Json) -> None:
    proof = Path(PROOF).read_bytes()
    assert prove(proved) == proof
    proved["tables"][1]["data"][0]["values"] = [[4], [3]]
    verify(proved, proof, "--key", KEY).expect_failure(2, KEY, "not the key of")
    try_prove("--key", KEY).expect_failure(2, "key")
    assert Path(PROOF).read_bytes() == proof
    keygen(proved)
    verify_by_key(VALUES).expect_failure(1, PROOF, "key")


def test_ranks_need_the_same_key(proved: Json) -> None:
    Path(KEY).rename("first.key")
    keygen(proved | {"slabs": 2})
    write(proved)
    line = ["prove", STATEMENT, "-o", PROOF, *CPU, "--key"]
    execute(each_rank([*line, "first.key"], [*line, KEY])).expect_failure(2, KEY, "not the same as on rank 0")


@pytest.mark.usefixtures("proved")
def test_the_floor_of_soundness() -> None:
    verify_by_key(VALUES, "--min-bits", 110).expect_failure(2, "110")
    run("verify", STATEMENT, PROOF, *CPU, "--min-bits", 110).expect_failure(2, "110")
    assert verify_by_key(VALUES, "--min-bits", 101).status == 0


@pytest.mark.usefixtures("proved")
def test_ways_to_write_the_publics() -> None:
    Path(PUBLICS).write_text('\ufeff{"step": ["2", 0, 0, 0],\r\n "start": "0x7"}\r\n', encoding="utf-8")
    assert run("verify", PROOF, f"--publics={PUBLICS}", "--key", KEY).status == 0


def test_bad_publics(proved: Json) -> None:
    run("verify", "--key", KEY, PROOF).expect_failure(2, "--publics FILE", '"start"')
    for publics, words in [
        ({"start": 7}, '"step" is missing'),
        ({"strat": 7, "step": 2}, 'no public "strat"; did you mean "start"?'),
        (VALUES | {"other": 1}, 'no public "other"'),
        (VALUES | {"step": 2.5}, "step: must be an integer"),
        (VALUES | {"step": KOALABEAR.p + 2}, "out of range"),
        ([7, 2], "must be an object"),
        (proved, "looks like a statement"),
        ({"publics": VALUES}, 'under "publics"'),
    ]:
        verify_by_key(publics).expect_failure(2, PUBLICS, words)


@pytest.mark.usefixtures("proved")
def test_mistaken_files_and_lines() -> None:
    write(VALUES, PUBLICS)
    Path("cut.key").write_bytes(Path(KEY).read_bytes()[:-1])
    Path("cut.proof").write_bytes(Path(PROOF).read_bytes()[:-1])
    Path("link.npy").symlink_to("trace.npy")
    before = folder_contents()
    for line, status, words in [
        (f"verify --key {PROOF} {KEY}", 2, "is a proof, not a key"),
        (f"verify --key {KEY} {KEY} --publics {PUBLICS}", 1, "is a key, not a proof"),
        (f"verify --key {STATEMENT} {PROOF}", 2, "not a cubesum key"),
        (f"verify --key cut.key {PROOF}", 2, "cut.key"),
        (f"verify --key {KEY} cut.proof --publics {PUBLICS}", 1, "cut.proof"),
        (f"verify --key absent.key {PROOF}", 2, "absent.key"),
        (f"verify {KEY} {PROOF}", 2, "goes after --key"),
        (f"verify {PROOF} {STATEMENT}", 2, "is a proof, not JSON"),
        (f"verify {STATEMENT} {PROOF} --publics {PUBLICS}", 2, "its own publics"),
        (f"verify --key {KEY}", 2, "usage"),
        (f"keygen {STATEMENT}", 2, "-o KEY"),
        (f"keygen {STATEMENT} -o new.key --key {KEY}", 2, "prove and verify only"),
        (f"keygen {STATEMENT} -o {STATEMENT}", 2, "is an input"),
        (f"keygen {STATEMENT} -o trace.npy", 2, "may be a witness"),
        (f"keygen {STATEMENT} -o link.npy", 2, "may be a witness"),
        (f"prove {STATEMENT} --key {KEY} -o ./{KEY}", 2, "is the key"),
        (f"prove {STATEMENT} -o trace.npy", 2, "is an input"),
        ("inspect cut.key", 2, "cut.key"),
    ]:
        run(*line.split(), *CPU).expect_failure(status, words)
    assert folder_contents() == before


@pytest.mark.usefixtures("proved")
def test_a_proof_is_read_no_further_than_the_key_allows() -> None:
    most = run("inspect", KEY, "--json").json()["max_proof_bytes"]
    piped = f'"$0" verify --key {KEY} --publics {write(VALUES, PUBLICS)} <(cat {PROOF} "$@")'
    assert execute(["bash", "-c", piped, PROGRAM]).status == 0
    execute(["bash", "-c", piped, PROGRAM, "/dev/zero"]).expect_failure(1, f"more than {most} bytes")
    os.truncate(PROOF, most + 1)
    verify_by_key(VALUES).expect_failure(1, f"more than {most} bytes")


def test_inspect() -> None:
    document = counting(max_rows=99) | {"hash": "poseidon2", "slabs": 4}
    made, text = try_keygen(document, "--json").json(), try_keygen(document).stdout
    key = run("inspect", KEY, "--json").json()
    assert key.items() <= made.items() and key["bytes"] == Path(KEY).stat().st_size
    assert (key["hash"], key["slabs"], key["publics"]) == ("poseidon2", 4, ["start", "step"])
    assert key["tables"][0] == {"name": "counter", "min_rows": 1, "max_rows": 99, "sums": 1}
    lines = f"counter: 1 to 99 rows\nfixed: 2 rows\nkey digest: {key['key_digest']}\n"
    assert text == f"{lines}wrote {KEY}: {key['bytes']} bytes\n" and lines in run("inspect", KEY).stdout
    commitment = try_prove("--json").json()["commitment"]
    proof = run("inspect", PROOF, "--json").json()
    assert (proof["version"], proof["key_digest"], proof["commitment"]) == (3, key["key_digest"], commitment)
    assert (proof["heights"], [value[0] for value in proof["publics"]]) == ([5, 2], ["7", "2"])
    assert 0 < proof["opening_bytes"] < proof["bytes"] <= key["max_proof_bytes"]
    assert f"commitment   {commitment}\n" in run("inspect", PROOF).stdout


@pytest.mark.parametrize(
    ("top", "keys", "words"),
    [
        ({"hash": "sha-256"}, {}, 'did you mean "sha256"?'),
        *(({"slabs": slabs}, {}, "slabs") for slabs in (0, 3, 512, 2**32 + 16)),
        ({}, {"min_rows": -1}, "min_rows: must not be negative"),
        ({}, {"max_rows": 2**40 + 1}, "max_rows: must be from 1"),
        ({}, {"min_rows": 6, "max_rows": 5}, "min_rows is above max_rows"),
        ({}, {"trace": TRACE | {"witness": 1}}, "true or false"),
        ({}, {"trace": witness({"file": "trace.csv"})}, 'must declare its "columns"'),
        ({}, {"trace": TRACE | {"random": 1}}, "exactly one"),
        ({}, {"trace": {"columns": ["n"], "witness": False}}, "exactly one"),
    ],
)
def test_bad_statements(top: Json, keys: Json, words: str) -> None:
    try_keygen(counting(**keys) | top).expect_failure(2, STATEMENT, words)
    assert not Path(KEY).exists()


def test_a_plan_can_be_told_the_heights() -> None:
    line = ["plan", write(counting(5000)), *CPU, "--memory-limit", "1G", "--json"]
    opened = run(*line).json()
    Path("trace.npy").unlink()
    assert run(*line, "--rows", "counter=5000", "--rows=fixed=2").json() == opened
    run(*line).expect_failure(2, "trace.npy", "--rows counter=N")
    run(*line, "--rows", "conter=5").expect_failure(2, 'did you mean "counter"?')
    run(*line, "--rows", "counter=0").expect_failure(2, "--rows", "from 1")
    run(*line, "--rows", "counter=5", "--rows", "fixed=3").expect_failure(2, "fixed sources have 2 rows")
    run("bench", STATEMENT, "--rows", "counter=5").expect_failure(2, "for plan only")


def test_the_other_commands_take_a_witness() -> None:
    line = ["rounds", STATEMENT, "--challenges", write([3, 4, 5], "challenges.json"), *CPU]
    write(counting(trace=TRACE | {"witness": False}))
    expected = run(*line).json()
    write(counting(zero=[], max_rows=5))
    assert run(*line).json() == expected
    assert run("compile", STATEMENT, *CPU).status == 0
    assert run("bench", STATEMENT, "--rows", 100, *CPU, "--json").json()["checked"]
