"""OpenVM's constraint phase from its files: the messages, and what is refused."""

import json
from collections.abc import Callable
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from openvm_files import (
    CASE,
    RECORDED,
    VK,
    P,
    constant,
    openvm,
    recorded,
    small_case,
    small_key,
    trace,
    write_small,
)
from samples import KOALABEAR
from support import CPU, CUDA, STATEMENT, Json, run, write

MESSAGES = ["gkr_proof", "batch_constraint_proof", "r", "sponge_after"]
MISSING = object()


def assert_matches(name: str, *options: object, ranks: int | None) -> None:
    case = recorded(name)
    write({key: case[key] for key in ("airs", "sponge_before")}, CASE)
    assert openvm("prove", *options, ranks=ranks).json() == {key: case[key] for key in MESSAGES}


@pytest.mark.parametrize("name", RECORDED)
def test_the_messages_are_openvms(name: str) -> None:
    assert_matches(name, ranks=None)
    assert_matches(name, ranks=[2, 3, 8][RECORDED.index(name) % 3])


@pytest.mark.gpu
@pytest.mark.parametrize("name", RECORDED)
def test_the_messages_are_openvms_on_a_gpu(gpu: None, name: str) -> None:
    assert_matches(name, *CUDA, ranks=None)
    assert_matches(name, *CUDA, ranks=[3, 2][RECORDED.index(name) % 2])


def test_json_adds_the_timings() -> None:
    write_small()
    plain, report = openvm("prove").json(), openvm("prove", "--json", ranks=2).json()
    assert list(plain) == MESSAGES and plain == {key: report[key] for key in MESSAGES}
    *steps, total_ms = report["timings_ms"].values()
    assert list(report["timings_ms"]) == ["join", "key", "start", "load", "prove", "finish", "total"]
    assert min(steps) >= 0 and sum(steps) == pytest.approx(total_ms, rel=1e-4)
    assert (report["backend"], report["ranks"]) == ("cpu", 2)


def test_the_shape_of_the_messages() -> None:
    """The walker's 4 rows count as 8, so 24 leaves take 5 layers. The receiver is the taller, and first."""
    write_small()
    gkr, batch, point, _ = openvm("prove").json().values()
    assert [len(rounds) for rounds in gkr["sumcheck_polys"]] == [1, 2, 3, 4]
    assert [[len(part) for part in air] for air in batch["column_openings"]] == [[2], [2, 2, 2]]
    assert (len(batch["univariate_round_coeffs"]), len(point)) == (3 * 7 + 1, 2)


def test_bench() -> None:
    write_small()
    report = openvm("bench", "--json").json()
    assert report["ms"] == pytest.approx(sum(report["phases_ms"].values()), rel=1e-3)
    assert "the median of" in openvm("bench", ranks=2).stdout


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("verb", ["prove", "bench"])
def test_a_false_trace_is_diagnosed(verb: str, ranks: int | None) -> None:
    write_small()
    trace("more.npy", [0, 1, 7, 1])
    words = f'{CASE}: table "air0", row 2: constraint 1 is {P - 7}, not 0, where preprocessed[0] = 3'
    openvm(verb, ranks=ranks).expect_failure(1, words)


def test_an_unbalanced_bus_is_diagnosed() -> None:
    write_small()
    trace("receiver1.npy", [5, 6, 9, 13] + [0] * 12, [1] * 4 + [0] * 12)
    openvm("prove", "--json").expect_failure(1, 'bus "3" is not balanced', "(12)", '"air0", row 3')


def changed(document: Json, path: str, value: object) -> Json:
    *parents, last = (int(step) if step.isdigit() else step for step in path.split())
    parent = reduce(getitem, parents, document)
    if value is MISSING:
        del parent[last]
    else:
        parent[last] = value
    return document


WALKER = "inner per_air 0"
NODES = f"{WALKER} symbolic_constraints constraints nodes"
SENT = f"{WALKER} symbolic_constraints interactions 0"
OTHER_VERSION, OTHER_FIELD = "no verifying key of OpenVM's stark-backend 2.0", "of another field"


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("inner", MISSING, "inner: is missing"),
        ("inner log_up_pow_bits", 16, OTHER_VERSION),
        (f"{WALKER} quotient_degree", 2, OTHER_VERSION),
        (f"{WALKER} params width after_challenge", [], OTHER_VERSION),
        (f"{NODES} 0 Variable entry", {"Permutation": {"offset": 0}}, "Permutation"),
        ("pre_hash", [1] * 4, OTHER_FIELD),
        ("pre_hash 7", P, OTHER_FIELD),
        (f"{WALKER} preprocessed_data commit 0", [1, 2, 3, 4], OTHER_FIELD),
        (f"{NODES} 13", {"Constant": 2**40}, OTHER_FIELD),
        (f"{NODES} 13", constant(1, KOALABEAR.p), OTHER_FIELD),
        ("inner trace_height_constraints 1 threshold", KOALABEAR.p, OTHER_FIELD),
        ("inner params l_skip", 7, "l_skip"),
        ("inner params l_skip", 3.5, "l_skip: must be an integer"),
        ("inner params logup pow_bits", -1, "pow_bits: must not be negative"),
        ("inner params max_constraint_degree", 1, "AIR 0: constraint 0: node 4 has degree 2"),
        ("inner per_air", [], "from 1 to 4096 AIRs"),
        (f"{WALKER} preprocessed_data", None, "is missing for the preprocessed columns"),
        (f"{WALKER} params need_rot", False, "node 5: it reads at offset 1"),
        (f"{WALKER} params need_rot", 1, "must be true or false"),
        (f"{NODES} 2 Sub left_idx", 2, "node 2, which is not an earlier one"),
        (f"{NODES} 2 Sub left_idx", 2**32, "must be at most 4294967295"),
        (f"{NODES} 3", "IsFirst", "nodes[3]"),
        (f"{NODES} 3", {}, "must be a name, or an object with one key"),
        (f"{NODES} 13", "Constant", "is missing"),
        (f"{SENT} bus_index", 65536, "must be at most 65535"),
        (f"{SENT} message", [14], "it refers to node 14"),
    ],
)
def test_a_bad_key(path: str, value: object, words: str) -> None:
    write(small_case(), CASE)
    write(changed(small_key(), path, value), VK)
    openvm("prove").expect_failure(2, VK, words)
    openvm("import", "-o", STATEMENT).expect_failure(2, VK, words)
    assert not Path(STATEMENT).exists()


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("airs 2", MISSING, "has 2 AIRs, and the key 3"),
        ("airs 1 air_id", 2, "must be 1"),
        ("airs 0 present", False, "the key requires this AIR"),
        ("airs 0 log_height", 3, "is not that of the key's preprocessed columns"),
        ("airs 1 log_height", 3, "receiver1.npy has 16 rows, and log_height gives 8"),
        ("airs 1 log_height", 64, "must be at most"),
        ("airs 0 public_values", [], "has 0 values, and must have 1"),
        ("airs 0 public_values 0", P, "public_values[0]"),
        ("airs 0 cached_mains", [], "has 0 files, and the key 1"),
        ("airs 0 preprocessed", None, "preprocessed: must be a string"),
        ("airs 1 preprocessed", "steps.npy", "no preprocessed columns"),
        ("airs 0 common_main", "none.npy", "none.npy"),
        ("airs 1 common_main", "steps.npy", "steps.npy"),
        ("sponge_before", MISSING, "sponge_before: is missing"),
        ("sponge_before state", [0] * 24, "has 24 values, and must have 16"),
        ("sponge_before absorb_idx", 8, "absorb_idx must be below 8"),
    ],
)
def test_a_bad_case(path: str, value: object, words: str) -> None:
    write(small_key(), VK)
    write(changed(small_case(), path, value), CASE)
    openvm("prove").expect_failure(2, CASE, words)


def test_a_cell_that_is_not_below_p() -> None:
    write_small()
    trace("more.npy", [0, 1, 0, P])
    openvm("prove", ranks=2).expect_failure(2, "more.npy", "row 3")


@pytest.mark.parametrize("name", [VK, CASE])
@pytest.mark.parametrize(
    "save",
    [lambda text: f"\ufeff{text}\r\n".encode(), lambda text: json.dumps(json.loads(text), indent=2).encode()],
    ids=["with a mark", "indented"],
)
def test_files_as_people_save_them(name: str, save: Callable[[str], bytes]) -> None:
    write_small()
    expected = openvm("prove").json()
    Path(name).write_bytes(save(Path(name).read_text()))
    assert openvm("prove").json() == expected


def test_usage() -> None:
    write_small()
    run("openvm").expect_failure(2, "openvm prove|import|bench VK CASE")
    run("openvm", "verify", VK, CASE).expect_failure(2, '"openvm verify"')
    run("openvm", "prove", VK).expect_failure(2, "openvm prove VK CASE")
    run("openvm", "prove", CASE, VK, *CPU).expect_failure(2, CASE, "no verifying key")
    openvm("import").expect_failure(2, "-o STATEMENT")
    openvm("prove", "-o", "out").expect_failure(2, "--output")
