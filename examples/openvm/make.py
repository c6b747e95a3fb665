#!/usr/bin/env python3
"""Writes a verifying key and a case in OpenVM's formats, with the work of its benchmark for one segment.

SHAPES has a segment on each line, as for ../segment/make.py. As in OpenVM's synthetic_runner, an AIR keeps
its height and its common width. Its constraints are distinct monomials of its degree, and its interactions
send its first columns. Column 0 is zero, and is their count and a factor of every monomial. The other columns
are random, unless there are too many monomials for that. The key has no commitments, so it serves only for
cubesum's commands.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

MODULUS = 2**31 - 2**27 + 1
Json = dict[str, Any]


class Graph:
    """Numbers each distinct node once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def add(self, kind: str, **members: object) -> int:
        return self.numbers.setdefault(json.dumps({kind: members}), len(self.numbers))

    def column(self, index: int, offset: int = 0) -> int:
        return self.add("Variable", entry={"Main": {"part_index": 0, "offset": offset}}, index=index)

    def monomial(self, number: int, width: int, degree: int) -> int:
        """Each digit of the number names a factor: a column, or its next row."""
        number, digit = divmod(number, 2 * width)
        product = self.column(digit % width, digit // width)
        for _ in range(1, degree):
            number, digit = divmod(number, 2 * width)
            product = self.add("Mul", left_idx=product, right_idx=self.column(digit % width, digit // width))
        return product

    def interaction(self, number: int, length: int, bus_count: int) -> Json:
        count = self.add("Neg", idx=self.column(0)) if number % 2 else self.column(0)
        message = [self.column(1 + index) for index in range(length)]
        return {"message": message, "count": count, "bus_index": number % bus_count, "count_weight": 0}


def width_of(shape: Json) -> int:
    return int(max(shape["width"]["common_main"], 1 + max(shape["interaction_message_lens"], default=0)))


def make_air(shape: Json) -> Json:
    graph, width, degree = Graph(), width_of(shape), shape["max_constraint_degree"]
    constraints = [graph.monomial(number, width, degree) for number in range(shape["num_constraints"])]
    interactions = [
        graph.interaction(number, length, len(shape["buses"]))
        for number, length in enumerate(shape["interaction_message_lens"])
    ]
    return {
        "params": {
            "width": {"preprocessed": None, "cached_mains": [], "common_main": width},
            "num_public_values": 0,
            "need_rot": len(constraints) > width,
        },
        "symbolic_constraints": {
            "constraints": {"nodes": list(map(json.loads, graph.numbers)), "constraint_idx": constraints},
            "interactions": interactions,
        },
    }


def make_trace(number: int, shape: Json, folder: Path) -> Json:
    width, log_height = width_of(shape), (max(shape["height"], 1) - 1).bit_length()
    columns = np.zeros((width, 2**log_height), np.uint32)
    if shape["num_constraints"] <= (2 * width) ** (shape["max_constraint_degree"] - 1):
        columns[1:] = np.random.default_rng(number).integers(MODULUS, size=columns[1:].shape, dtype=np.uint32)
    name = f"air{number}.npy"
    np.save(folder / name, columns.T)
    return {
        "air_id": number,
        "present": True,
        "log_height": log_height,
        "public_values": [],
        "common_main": name,
    }


def make(shapes: list[Json], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    degree = max(3, *(shape["max_constraint_degree"] for shape in shapes))
    params = {"l_skip": 4, "n_stack": 20, "max_constraint_degree": degree, "logup": {"pow_bits": 18}}
    key = {"params": params, "per_air": list(map(make_air, shapes)), "trace_height_constraints": []}
    airs = [make_trace(number, shape, folder) for number, shape in enumerate(shapes)]
    sponge = {"state": [0] * 16, "absorb_idx": 0, "sample_idx": 0}
    (folder / "vk.json").write_text(json.dumps({"inner": key}))
    (folder / "case.json").write_text(json.dumps({"airs": airs, "sponge_before": sponge}, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", metavar="SHAPES", type=Path, help="a .jsonl file")
    parser.add_argument("segment", metavar="SEGMENT", type=int, help="the segment_idx of one of its lines")
    parser.add_argument(
        "out_dir", metavar="OUT_DIR", type=Path, help="gets vk.json, case.json and the traces"
    )
    options = parser.parse_args()
    try:
        segments = map(json.loads, options.shapes.read_text(encoding="utf-8-sig").strip().splitlines())
        found = next((each for each in segments if each["segment_idx"] == options.segment), None)
        if found is None:
            parser.error(f"{options.shapes} has no segment {options.segment}")
        make([air for air in found["airs"] if air["num_constraints"] or air["buses"]], options.out_dir)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"{error!r}")


if __name__ == "__main__":
    main()
