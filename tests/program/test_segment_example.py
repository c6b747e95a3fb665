"""examples/segment: its statements have the given shapes, and are true."""

import json
import os
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from scripts import MODULI, expect_proof, made, make
from support import ROOT, STATEMENT, Json, folder_contents

SHAPES = "shapes.jsonl"
INTERACTION_KEYS = ("buses", "interaction_message_lens", "interaction_count_weights")
# Each has a bus, a length and a weight.
INTERACTIONS = [(3, 2, 1)] * 12 + [(1, 7, 1), (1, 7, 1), (1, 0, 2), (0, 40, 1), (3, 2, 0)]


def air(
    height: int,
    width: int,
    constraints: int,
    degree: int,
    interactions: Sequence[Sequence[int]] = INTERACTIONS,
) -> Json:
    parts = {"preprocessed": None, "cached_mains": [width // 2], "common_main": width - width // 2}
    return {
        "air_name": "same name",
        "height": height,
        "width": parts | {"after_challenge": []},
        "num_constraints": constraints,
        "max_constraint_degree": degree,
        "num_interactions": len(interactions),
    } | {key: [entry[i] for entry in interactions] for i, key in enumerate(INTERACTION_KEYS)}


def write_shapes(*airs: Json) -> None:
    Path(SHAPES).write_text(json.dumps({"segment_idx": 7, "airs": airs}) + "\n")


def as_python(text: str) -> str:
    return re.sub(r"c(\[\d+\])'", r"next\1", text)


def on_random_line(table: Json, width: int, rng: random.Random) -> Callable[[str, int], int]:
    """Evaluates an expression with all its variables on one line, at a parameter."""
    lines = [(rng.getrandbits(64), rng.getrandbits(64)) for _ in range(2 * width + 3)]
    scopes = []
    for t in range(12):
        values = [start + t * slope for start, slope in lines]
        scope = dict(zip(("is_first", "is_last", "is_transition"), values[-3:], strict=True))
        scope |= {"c": values[:width], "next": values[width:]}
        scopes.append(scope | {name: eval(text, {}, scope) for name, text in table.get("let", {}).items()})
    return lambda text, t: eval(as_python(text), {}, scopes[t])


def true_degree(text: str, evaluate: Callable[[str, int], int], most: int, modulus: int) -> int:
    """By finite differences: -1 for the zero polynomial, and most + 1 for any degree above that."""
    values, degree = [evaluate(text, t) % modulus for t in range(most + 2)], -1
    while any(values):
        values, degree = [(b - a) % modulus for a, b in pairwise(values)], degree + 1
    return degree


def expect_shapes(statement: Json, airs: list[Json], max_rows: int, rng: random.Random) -> None:
    assert len({table["name"] for table in statement["tables"]}) == len(airs)
    for table, shape in zip(statement["tables"], airs, strict=True):
        width = sum(shape["width"]["cached_mains"]) + shape["width"]["common_main"]
        assert np.load(table["data"][0]["file"]).shape == (min(shape["height"], max_rows), width)
        constraints, degree = table.get("zero", []), shape["max_constraint_degree"]
        assert len(set(constraints)) == len(constraints) == shape["num_constraints"]
        evaluate = on_random_line(table, width, rng)
        degrees = [true_degree(text, evaluate, degree, MODULI[statement["field"]]) for text in constraints]
        assert not constraints or (min(degrees) >= 1 and max(degrees) == degree)


def expect_lookups(statement: Json, airs: list[Json]) -> None:
    """They have the given shapes, keep to their bounds, and balance with counts that are not all zero."""
    modulus = MODULI[statement["field"]]
    for table, shape in zip(statement["tables"], airs, strict=True):
        lookups = table.get("lookups", [])
        found = [(int(each["bus"]), len(each["values"]), each.get("max_count", 0)) for each in lookups]
        assert found == list(zip(*(shape[key] for key in INTERACTION_KEYS), strict=True))
        evaluate, totals = on_every_row(table, modulus), Counter[tuple[object, ...]]()
        for lookup in lookups:
            counts, values = evaluate(lookup["count"]), map(evaluate, lookup["values"])
            assert max(min(count, modulus - count) for count in counts) <= lookup.get("max_count", modulus)
            for count, *row in zip(counts, *values, strict=True):
                if count:
                    totals[(lookup["bus"], *row)] += count
        assert not any(total % modulus for total in totals.values())
        assert totals or not lookups or len(evaluate("0")) <= 8  # on so few rows, every flag may be off


def on_every_row(table: Json, modulus: int) -> Callable[[str], list[int]]:
    source = table["data"][0]
    columns = np.load(source["file"]).T.astype(object)
    width, rows = int(source["columns"][0][2:-1]), np.arange(columns.shape[1]).astype(object)
    scope = {"c": columns[:width], "m": columns[width:], "next": np.roll(columns, -1, axis=1)}
    scope |= {"is_first": 1 * (rows == 0), "is_last": 1 * (rows == rows[-1])}
    return lambda text: list((0 * rows + eval(as_python(text), {}, scope)) % modulus)


@pytest.mark.parametrize("field", MODULI)
def test_segment_of_odd_shapes(field: str, rng: random.Random) -> None:
    airs = [air(1, 1, 1, 1), air(2, 1, 9, 5), air(3, 2, 40, 2), air(5, 9, 30, 1), air(7, 4, 0, 0)]
    airs += [air(2500, 60, 90, 7), air(300, 200, 2, 3), air(1022, 30, 200, 3)]
    airs += [air(1, 20, 5, 2), air(9, 1, 3, 3), air(4099, 3, 0, 1, [(3, 2, 0)]), air(6, 5, 4, 2, [])]
    write_shapes(*airs)
    statement = made("segment", SHAPES, 7, ".", "--field", field)
    expect_shapes(statement, airs, 4099, rng)
    expect_lookups(statement, airs)
    expect_proof()


@pytest.mark.parametrize("segment", [94, 208])
def test_real_segment(segment: int, rng: random.Random) -> None:
    data = os.environ.get("CUBESUM_TEST_DATA")
    files = sorted(Path(data, "shapes").glob("*.jsonl")) if data else []
    if not files:
        pytest.skip("CUBESUM_TEST_DATA names no folder with shapes/")
    statement = made("segment", files[0], segment, ".", "--max-rows", 300)
    airs = json.loads(files[0].read_text().splitlines()[segment])["airs"]
    expect_shapes(statement, airs, 300, rng)
    expect_lookups(statement, airs)
    values = [text for table in statement["tables"] for each in table["lookups"] for text in each["values"]]
    assert 0.6 < sum(bool(re.fullmatch(r"c\[\d+\]", text)) for text in values) / len(values) < 0.9
    constraints = [text for table in statement["tables"] for text in table.get("zero", [])]
    assert 8 <= len(re.findall(r"[-+*]", "".join(constraints))) / len(constraints) <= 12
    read = sum(len(set(re.findall(r"c\[\d+", str(table.get("zero"))))) for table in statement["tables"])
    assert read > 0.9 * sum(np.load(table["data"][0]["file"]).shape[1] for table in statement["tables"])
    expect_proof(ranks=3)


def test_the_shapes_beside_the_script() -> None:
    made("segment", ROOT / "examples" / "segment" / SHAPES, 0, ".")
    expect_proof()


def test_segment_without_lookups(rng: random.Random) -> None:
    airs = [air(1, 1, 1, 1), air(3, 2, 40, 2), air(1500, 20, 30, 3)]
    write_shapes(
        *({key: value for key, value in each.items() if key not in INTERACTION_KEYS} for each in airs)
    )
    statement = made("segment", SHAPES, 7, ".", "--no-lookups")
    expect_shapes(statement, airs, 1500, rng)
    assert not any("lookups" in table for table in statement["tables"])
    expect_proof()


def test_segment_of_lookups_alone() -> None:
    write_shapes(air(2**31, 4, 0, 1))
    made("segment", SHAPES, 7, ".", "--max-rows", 5)
    expect_proof()


def test_leaving_out_short_tables_changes_no_other() -> None:
    write_shapes(air(63, 9, 9, 3), air(64, 9, 9, 3), air(2, 9, 9, 3), air(100, 9, 9, 3))
    whole, files = made("segment", SHAPES, 7, "."), folder_contents()
    assert made("segment", SHAPES, 7, ".", "--min-rows", 64)["tables"] == whole["tables"][1::2]
    assert folder_contents() | {STATEMENT: b""} == files | {STATEMENT: b""}
    assert made("segment", SHAPES, 7, ".", "--seed", 1) != whole


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ("", "has no segment 7: it is empty"),
        ('{"segment_idx": 3}', "its segments run from 3 to 3"),
        ("\n{", "line 2: not a segment's shapes"),
        ("[]", "line 1: not a segment's shapes"),
        ('{"segment_idx": 7}', "the key 'airs' is missing"),
        (air(0, 2, 2, 2), "height is 0"),
        (air(2, 0, 2, 2), "the total width is 0"),
        (air(2, 2, 2, 0), "max_constraint_degree is 0"),
        (air(2, 2, 0, 1, []), "has no constraints or lookups"),
        ({key: value for key, value in air(2, 2, 2, 2).items() if key != "buses"}, "'buses' is missing"),
        (air(2, 2, 2, 2) | {"buses": None}, "buses is null, not a list"),
        (air(2, 2, 2, 2) | {"num_interactions": 3}, "has 3 interactions, but buses has length 17"),
        (air(2, 2, 2, 2) | {"interaction_count_weights": [1]}, "interaction_count_weights has length 1"),
        (air(2, 2, 2, 2, [(0, -1, 1)]), "an entry of interaction_message_lens is -1"),
        (air(2, 2, 2, 2, [(0, 2**20, 1)]), "values and counts is 1048577"),
        (air(1, 2, 2, 2, [(5, 1, MODULI["babybear"])]), "bus 5: its weights times heights"),
    ],
)
def test_bad_shapes_are_named(shapes: str | Json, words: str) -> None:
    if isinstance(shapes, str):
        Path(SHAPES).write_text(shapes)
    else:
        write_shapes(shapes)
    result = make("segment", SHAPES, 7, "out")
    assert result.status == 2 and words in result.stderr, result.stderr
    assert not Path("out").exists()
