"""OpenVM's AIRs as a statement of cubesum's own."""

import json
from pathlib import Path

import numpy
import pytest

from keyed import KEY, verify_by_key
from openvm_files import (
    CASE,
    RECORDED,
    VK,
    P,
    air,
    binary,
    constant,
    interaction,
    main,
    openvm,
    receiver_entry,
    recorded,
    small_case,
    small_key,
    trace,
    write_small,
)
from support import CPU, STATEMENT, Json, folder_contents, run, try_prove, write


def imported(name: str = STATEMENT) -> Json:
    result = openvm("import", "-o", name)
    assert result.status == 0, result.stderr
    return json.loads(Path(name).read_text())


def make_key() -> bytes:
    result = run("keygen", STATEMENT, "-o", KEY, *CPU)
    assert result.status == 0, result.stderr
    return Path(KEY).read_bytes()


def assert_proved(document: Json) -> None:
    result = try_prove("--key", KEY)
    assert result.status == 0, result.stderr
    assert verify_by_key(document["publics"], "--json").json()["verified"]


def spoil_a_constrained_cell(case: Json) -> str:
    """The first cell whose change OpenVM's phase refuses. Gives the start of that diagnosis."""
    for name in (each["common_main"] for each in case["airs"] if each["present"]):
        cells = numpy.load(name)
        for column in range(cells.shape[1]):
            spoiled = cells.copy()
            spoiled[0, column] = (int(cells[0, column]) + 1) % P
            numpy.save(name, spoiled)
            result = openvm("prove")
            if result.status == 1:
                return result.messages[0].removeprefix(f"cubesum: {CASE}: ").partition(", not 0")[0]
        numpy.save(name, cells)
    pytest.fail("no cell of a first row is constrained")


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_case_is_proved_and_refused_with_a_cell_changed(name: str) -> None:
    case, document = recorded(name), imported()
    make_key()
    assert_proved(document)
    diagnosis = spoil_a_constrained_cell(case)
    try_prove("--key", KEY).expect_failure(1, diagnosis)


def test_what_the_statement_has() -> None:
    write_small()
    document = imported()
    walker, receiver, absent = document["tables"]
    assert (document["field"], document["publics"]) == ("babybear", {"air0_public[1]": [5]})
    assert document["height_bounds"] == [{"weights": {"air0": 1, "air1": 2, "air2": 2}, "below": 70}]
    assert [(each["min_rows"], each["max_rows"]) for each in document["tables"]] == [
        (1, 64),
        (0, 34),
        (0, 34),
    ]
    assert walker["data"] == [
        {"file": "steps.npy", "columns": ["preprocessed[1]"]},
        {"file": "more.npy", "columns": ["cached0[1]"], "witness": True},
        {"file": "places.npy", "columns": ["main[1]"], "witness": True},
    ]
    assert walker["zero"] == [
        "is_first * (main[0] - air0_public[0])",
        "is_transition * (main[0]' - (main[0] + (preprocessed[0] + cached0[0])))",
    ]
    assert receiver["lookups"] == [
        {"bus": "3", "values": ["main[0]"], "count": "-main[1]", "free_count": True}
    ]
    assert absent["data"] == [{"values": [], "columns": ["main[2]"], "witness": True}]
    report = openvm("import", "-o", "again.json", "--json", ranks=2).json()
    assert report == {"tables": 3, "constraints": 2, "lookups": 3}
    assert Path("again.json").read_bytes() == Path(STATEMENT).read_bytes()


def test_one_key_serves_all_cases_with_the_same_preprocessed_traces() -> None:
    write_small()
    imported()
    key = make_key()
    case = small_case()
    case["airs"][0].update(public_values=[0], common_main=trace("other.npy", [0, 1, 4, 7]))
    case["airs"][1:] = receiver_entry(1, 1, 0, 1), receiver_entry(2, 3, 4, 7)
    write(case, CASE)
    document = imported()
    assert_proved(document)
    assert make_key() == key
    verify_by_key({"air0_public[1]": [5]}).expect_failure(1)
    trace("steps.npy", [1, 2, 3, 5])
    try_prove("--key", KEY).expect_failure(2, "other values of the fixed columns")


@pytest.mark.parametrize(("bits", "words"), [((5, 1), "not below 70"), ((6, 0), "max_rows")])
def test_heights_beyond_the_keys_bounds(bits: tuple[int, int], words: str) -> None:
    write(small_key(), VK)
    case = small_case()
    case["airs"][1:] = receiver_entry(1, bits[0], 5, 6, 9, 12), receiver_entry(2, bits[1])
    write(case, CASE)
    openvm("import", "-o", STATEMENT).expect_failure(2, words)
    assert not Path(STATEMENT).exists()


def write_one_air(only: Json, *columns: list[int]) -> None:
    key, case = small_key(), small_case()
    key["inner"].update(per_air=[only], trace_height_constraints=[])
    case["airs"] = [{**receiver_entry(0, 0), "common_main": trace("only.npy", *columns)}]
    write(key, VK)
    write(case, CASE)


def test_a_message_differs_from_one_with_a_zero_after_it() -> None:
    nodes = [main(0), constant(0), constant(1), constant(-1)]
    write_one_air(air(nodes, [], [interaction([0], 2), interaction([0, 1], 3)], 1), [4])
    openvm("prove").expect_failure(1, "not balanced")
    imported()
    try_prove().expect_failure(1, "not balanced")


def test_deep_and_shared_expressions_stay_short() -> None:
    """Subtracting from the right nests 2000 deep, and doubling 40 times has 2^40 terms."""
    nodes = [main(0), main(1), *(binary("Sub", 0, i) for i in range(1, 2001))]
    nodes += [binary("Add", i, i) for i in range(2001, 2041)]
    nodes += [constant(-(3 << 40) % P), binary("Add", 2041, 2042)]
    write_one_air(air(nodes, [2043], [], 2), [8], [3])
    assert openvm("prove").status == 0
    document = imported()
    assert Path(STATEMENT).stat().st_size < 50_000
    make_key()
    assert_proved(document)


def test_the_statement_finds_its_traces_from_any_folder() -> None:
    write_small()
    Path("inner").mkdir()
    assert imported("inner/s.json")["tables"][0]["data"][0]["file"] == str(Path("steps.npy").resolve())
    assert run("check", "inner/s.json", *CPU).status == 0


@pytest.mark.parametrize("name", [VK, CASE, "places.npy"])
def test_no_input_is_replaced(name: str) -> None:
    write_small()
    before = folder_contents()
    openvm("import", "-o", name).expect_failure(2, name)
    assert folder_contents() == before
