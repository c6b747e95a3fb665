"""A small key and case in OpenVM's formats, and those that OpenVM's own prover wrote."""

import json
import os
import shutil
from pathlib import Path

import numpy
import pytest

from support import CPU, Json, Result, run, write

VK, CASE = "vk.json", "case.json"
P = 2**31 - 2**27 + 1
RECORDED = [
    "buses",
    "cached",
    "fibonacci",
    "keccak",
    "mixture",
    "poseidon2",
    "preprocessed",
    "random_degree3",
    "random_degree4",
    "random_skip2",
    "random_skip6",
    "short",
    "tall",
]


def recorded(name: str) -> Json:
    """Copies its files into the test's folder, and gives the case."""
    folder = os.environ.get("CUBESUM_TEST_DATA")
    if not folder or not Path(folder, "openvm").is_dir():
        pytest.skip("CUBESUM_TEST_DATA names no folder with openvm")
    for path in Path(folder, "openvm", name).iterdir():
        shutil.copyfile(path, path.name)
    return json.loads(Path(CASE).read_text())


def constant(value: int, modulus: int = P) -> Json:
    return {"Constant": (value << 32) % modulus}


def variable(entry: object, index: int = 0) -> Json:
    return {"Variable": {"entry": entry, "index": index, "_phantom": None}}


def main(index: int, part: int = 0, offset: int = 0) -> Json:
    return variable({"Main": {"part_index": part, "offset": offset}}, index)


def binary(name: str, left: int, right: int) -> Json:
    return {name: {"left_idx": left, "right_idx": right, "degree_multiple": 1}}


def interaction(message: list[int], count: int) -> Json:
    return {"message": message, "count": count, "bus_index": 3, "count_weight": 1}


def air(nodes: list[object], constraints: list[int], interactions: list[Json], width: int) -> Json:
    return {
        "preprocessed_data": None,
        "params": {
            "width": {"preprocessed": None, "cached_mains": [], "common_main": width},
            "num_public_values": 0,
            "need_rot": False,
        },
        "symbolic_constraints": {
            "constraints": {"nodes": nodes, "constraint_idx": constraints},
            "interactions": interactions,
        },
        "is_required": False,
    }


def walker() -> Json:
    """Walks from its public by a preprocessed and a cached step, and sends each place."""
    nodes = [
        main(0, part=1),
        variable("Public"),
        binary("Sub", 0, 1),
        "IsFirstRow",
        binary("Mul", 3, 2),
        main(0, part=1, offset=1),
        variable({"Preprocessed": {"offset": 0}}),
        main(0),
        binary("Add", 6, 7),
        binary("Add", 0, 8),
        binary("Sub", 5, 9),
        "IsTransition",
        binary("Mul", 11, 10),
        constant(1),
    ]
    width = {"preprocessed": 1, "cached_mains": [1], "common_main": 1}
    return {
        **air(nodes, [4, 12], [interaction([0], 13)], 1),
        "preprocessed_data": {"commit": [1] * 8, "hypercube_dim": -1, "stacking_width": 1},
        "params": {"width": width, "num_public_values": 1, "need_rot": True},
        "is_required": True,
    }


def receiver() -> Json:
    return air([main(0), main(1), {"Neg": {"idx": 1, "degree_multiple": 1}}], [], [interaction([0], 2)], 2)


def small_key() -> Json:
    params = {"l_skip": 3, "n_stack": 3, "logup": {"pow_bits": 2}, "max_constraint_degree": 2}
    bounds = [{"coefficients": [1, 2, 2], "threshold": 70}, {"coefficients": [0, 0, 0], "threshold": P}]
    airs = [walker(), receiver(), receiver()]
    return {
        "inner": {"params": params, "per_air": airs, "trace_height_constraints": bounds},
        "pre_hash": [2] * 8,
    }


def trace(name: str, *columns: list[int]) -> str:
    numpy.save(name, numpy.array(columns, numpy.uint32).T.copy())
    return name


def receiver_entry(air_id: int, log_height: int, *places: int) -> Json:
    rows = list(range(2**log_height))
    counts = [places.count(row) for row in rows]
    entry = {"air_id": air_id, "present": True, "log_height": log_height, "public_values": []}
    return {**entry, "common_main": trace(f"receiver{air_id}.npy", rows, counts)}


def small_case() -> Json:
    """Writes its traces."""
    first = {
        "air_id": 0,
        "present": True,
        "log_height": 2,
        "public_values": [5],
        "preprocessed": trace("steps.npy", [1, 2, 3, 4]),
        "cached_mains": [trace("more.npy", [0, 1, 0, 1])],
        "common_main": trace("places.npy", [5, 6, 9, 12]),
    }
    return {
        "airs": [first, receiver_entry(1, 4, 5, 6, 9, 12), {"air_id": 2, "present": False}],
        "sponge_before": {"state": list(range(16)), "absorb_idx": 3, "sample_idx": 0},
    }


def write_small() -> None:
    write(small_key(), VK)
    write(small_case(), CASE)


def openvm(verb: str, *options: object, ranks: int | None = None) -> Result:
    """On the CPU, unless the options say otherwise."""
    return run("openvm", verb, VK, CASE, *CPU, *options, ranks=ranks)
